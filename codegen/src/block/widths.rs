//! Chooses how many lanes a kernel's gangs have, from what its demands allow.

use super::accesses::guesses::is_worth_testing;
use super::{accesses, strips};
use crate::BlockShape;
use crate::analysis::demands::Demands;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::analysis::shape::Group;
use crate::analysis::{Analysed, strides};
use crate::gang::Shaped;
use crate::gang::versions::{is_bounded, is_short};
use crate::routines::lanewise::WIDTH;
use crate::ssa::{Binary, Cast, Op, Value};
use crate::worker::frame::Frame;
use rustc_hash::FxHashSet;
use std::cmp::Ordering;

/// The rounds that a loop is assumed to make.
const ROUNDS: f64 = 8.0;
/// The share of a gang's lanes that is assumed to be at work in a loop which they leave at different times.
const BUSY_LANES: f64 = 0.5;
/// The share of tests for a contiguous access that is assumed to fail.
const WRONG_GUESSES: f64 = 0.5;
/// How many times as much work a gang may do for not lying along a row, if it can then be twice as wide.
const ROWS_GAIN: f64 = 1.25;

const IN_A_ROW: Cost = Cost { alone: 1.0, in_gang: 0.4 };
const CHANGE_OVER: Cost = Cost { alone: 16.0, in_gang: 2.0 };

const NARROWEST: u32 = WIDTH as u32;
/// A mask has a bit for each lane.
const WIDEST: u32 = u64::BITS;

/// A gang narrower than a warp needs the kernel's meetings, if it has any, to become barriers.
pub fn choose(thread: &Analysed, demands: &Demands) -> u32 {
    let is_alone = thread.setting.shape.threads() == Some(1) && demands.allows_split_warps();
    if is_alone || demands.wants_single_lanes() {
        1
    } else if thread.function.uses_shared_memory() || !demands.allows_split_warps() {
        round_a_warp(thread, demands)
    } else {
        by_cost(thread)
    }
}

/// For a kernel whose threads work together.
fn round_a_warp(thread: &Analysed, demands: &Demands) -> u32 {
    let Analysed { function, setting, .. } = thread;
    let is_allowed = |lanes: u32| match lanes.cmp(&setting.warp_size) {
        // Short regions cost little but the change from gang to gang.
        Ordering::Greater => is_short(function) && function.uses_shared_memory() && demands.allows_fused_warps(),
        Ordering::Equal => true,
        Ordering::Less => demands.allows_split_warps() || demands.allows_barriers_for_meetings(),
    };
    // A gang that spans rows gathers all that it reads, so a narrow block does better with a gang for each row.
    let mut in_rows = [WIDEST, 2 * NARROWEST, NARROWEST].into_iter().filter(|&lanes| setting.shape.rows_hold(lanes));
    let otherwise = if demands.allows_split_warps() { NARROWEST } else { setting.warp_size };
    in_rows.find(|&lanes| is_allowed(lanes)).unwrap_or(otherwise)
}

/// For a kernel that cannot tell. No gang is wider than the narrowest warp.
fn by_cost(thread: &Analysed) -> u32 {
    let shape = thread.setting.shape;
    let cost = |shape| {
        let mut function = thread.function.clone();
        let frame = Frame::new(&mut function, NARROWEST, thread.setting.parameter_bytes);
        let source = Shaped::new(function, &Group::gang(NARROWEST, shape, &frame.private_steps));
        let walks = strips::find(&source, shape, &FxHashSet::default()).into_iter().flat_map(|walk| walk.walking);
        let turns = strides::turns(&source.function, &source.regions, shape.threads());
        Cost::of_region(&source, &walks.chain(accesses::in_rows(&source)).collect(), &turns, OUTERMOST)
    };
    let narrow = cost(shape);
    let wide = 2 * NARROWEST;
    let may_be_wide = is_short(&thread.function) && shape.threads().is_none_or(|threads| threads > NARROWEST);
    // Where rows gain little, the second vector is worth more: it fills the waits of a chain of arithmetic.
    let keeps_rows = || shape.is_along_rows(wide) || cost(BlockShape::ANY).in_gang <= ROWS_GAIN * narrow.in_gang;
    match narrow.pays() {
        false => 1,
        true if may_be_wide && keeps_rows() => wide,
        true => NARROWEST,
    }
}

/// Rough machine instructions for each thread.
#[derive(Default)]
struct Cost {
    alone: f64,
    in_gang: f64,
}

impl Cost {
    fn pays(&self) -> bool {
        self.in_gang <= self.alone
    }

    /// The accesses `in_rows` will be made as rows. `turns` has those of each loop in which gangs change over.
    fn of_region(source: &Shaped, in_rows: &FxHashSet<Value>, turns: &[Option<u8>], region: usize) -> Self {
        let mut total = Self::default();
        let mut add = |cost: Self, times: f64| {
            total.alone += cost.alone * times;
            total.in_gang += cost.in_gang * times;
        };
        for node in &source.regions.all[region].nodes {
            match node.kind {
                Kind::Block => {
                    for &value in &source.function[node.block].insts {
                        add(if in_rows.contains(&value) { IN_A_ROW } else { Self::of(source, value) }, 1.0);
                    }
                }
                Kind::Loop(inner) => add(Self::of_region(source, in_rows, turns, inner), ROUNDS),
                Kind::Leave => {}
            }
        }
        add(CHANGE_OVER, turns[region].map_or(0.0, |rounds| 1.0 / f64::from(rounds)));
        let has_idle_lanes = source.divergence.regions[region].splits && !is_bounded(source, region);
        total.in_gang /= if has_idle_lanes { BUSY_LANES } else { 1.0 };
        total
    }

    fn of(source: &Shaped, value: Value) -> Self {
        let inst = &source[value];
        let stride = |value| source.stride(value);
        let is_constant = |at: usize| source.function.constant(inst.args[at]).is_some();
        let alone = match inst.op {
            // These end up in an address or a register.
            Op::Phi(_) | Op::Offset | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc | Cast::Bits) => 0.0,
            Op::Binary(Binary::Mul) if is_constant(1) => 0.0,
            _ if inst.args.is_empty() && inst.op != Op::Barrier => 0.0,
            Op::Barrier => 30.0,
            Op::Binary(op) if op.divides() && !is_constant(1) => 8.0,
            Op::Binary(Binary::FDiv) => 8.0,
            Op::Atomic(_) => 20.0,
            // Arithmetic on floats waits longer for its operands.
            _ if inst.ty.is_float() && !matches!(inst.op, Op::Load(_)) => 2.0,
            _ => 1.0,
        };
        let lanes = f64::from(source.lanes);
        let in_gang = match inst.op {
            Op::Load(_) | Op::Store(_) | Op::Atomic(_) => match stride(inst.args[0]) {
                Some(stride) if stride.step.unsigned_abs() <= 8 && !matches!(inst.op, Op::Atomic(_)) => 2.0 / lanes,
                Some(_) => alone + 0.5,
                None if !matches!(inst.op, Op::Atomic(_)) && is_worth_testing(source, inst.args[0]) => {
                    (alone + 1.5) * WRONG_GUESSES
                }
                None => alone + 1.5,
            },
            _ if stride(value).is_some() => alone / lanes,
            Op::Binary(op) if op.divides() && !is_constant(1) => alone + 1.5,
            _ => alone * f64::from(inst.ty.bytes().max(4)) / 2.0 / lanes,
        };
        Self { alone, in_gang }
    }
}
