//! Estimates what a thread costs by itself, and as a lane of the narrowest gang.

use super::accesses::guesses::is_worth_testing;
use super::widths::NARROWEST;
use super::{accesses, strips};
use crate::BlockShape;
use crate::analysis::patterns::Patterns;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::analysis::shape::Group;
use crate::analysis::{Analysed, samples, strides};
use crate::gang::Shaped;
use crate::gang::versions::is_bounded;
use crate::ssa::{Atomic, Binary, Cast, Op, Value};
use crate::worker::frame::Frame;
use rustc_hash::{FxHashMap, FxHashSet};

/// The rounds that a loop is assumed to make.
const ROUNDS: f64 = 8.0;
/// The share of a gang's lanes that is assumed to be at work in a loop which they leave at different times.
const BUSY_LANES: f64 = 0.5;
/// The share of tests for a contiguous access that is assumed to fail.
const WRONG_GUESSES: f64 = 0.5;

const IN_A_ROW: Cost = Cost { alone: 1.0, in_gang: 0.4 };
const CHANGE_OVER: Cost = Cost { alone: 16.0, in_gang: 2.0 };

/// Rough machine instructions for each thread.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub alone: f64,
    pub in_gang: f64,
}

impl Cost {
    pub fn pays(&self) -> bool {
        self.in_gang <= self.alone
    }

    /// Counts only the strides that hold across so many lanes.
    pub fn of_kernel(thread: &Analysed, shape: BlockShape, lanes: u32) -> Self {
        let mut function = thread.function.clone();
        let frame = Frame::new(&mut function, lanes, thread.setting.parameter_bytes);
        let source = Shaped::new(function, &Group::gang(lanes, shape, &frame.private_steps));
        let walks = strips::find(&source, shape, &FxHashSet::default()).into_iter().flat_map(|walk| walk.walking);
        let turns = strides::turns(&source.function, &source.regions, shape.threads());
        let in_rows = walks.chain(accesses::in_rows(&source)).map(|access| (access, IN_A_ROW));
        let strided = across_rows(&source, shape).into_iter().map(|value| (value, Self::as_strided(&source, value)));
        Self::of_region(&source, &in_rows.chain(strided).collect(), &turns, OUTERMOST)
    }

    /// `known` has the costs that shapes do not show. `turns` has those of each loop in which gangs change over.
    fn of_region(source: &Shaped, known: &FxHashMap<Value, Self>, turns: &[Option<u8>], region: usize) -> Self {
        let mut total = Self::default();
        let mut add = |cost: Self, times: f64| {
            total.alone += cost.alone * times;
            total.in_gang += cost.in_gang * times;
        };
        for node in &source.regions.all[region].nodes {
            match node.kind {
                Kind::Block => {
                    for &value in &source.function[node.block].insts {
                        add(known.get(&value).copied().unwrap_or_else(|| Self::of(source, value)), 1.0);
                    }
                }
                Kind::Loop(inner) => add(Self::of_region(source, known, turns, inner), ROUNDS),
                Kind::Leave => {}
            }
        }
        add(CHANGE_OVER, turns[region].map_or(0.0, |rounds| 1.0 / f64::from(rounds)));
        let has_idle_lanes = source.divergence.regions[region].splits && !is_bounded(source, region);
        total.in_gang /= if has_idle_lanes { BUSY_LANES } else { 1.0 };
        total
    }

    fn as_strided(source: &Shaped, value: Value) -> Self {
        let alone = Self::of(source, value).alone;
        Self { alone, in_gang: alone * if source[value].op.is_access() { 2.0 } else { 1.0 } / f64::from(NARROWEST) }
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
        let lanes = f64::from(NARROWEST);
        let in_gang = match inst.op {
            Op::Atomic(Atomic { update, .. })
                if source.is_uniform(inst.args[0]) && accesses::combines(update, inst.ty) =>
            {
                alone / lanes + 0.5
            }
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

/// What is as good as strided in a gang that spans rows: patterns, and accesses by a thread's number in its block.
fn across_rows(source: &Shaped, shape: BlockShape) -> Vec<Value> {
    if shape.is_along_rows(NARROWEST) {
        return Vec::new();
    }
    let patterns = Patterns::new(source, shape);
    let is_contiguous = |&access: &Value| {
        let (address, bytes) = (source[access].args[0], source.function.accessed_type(&source[access]).bytes());
        let lanes = samples::of(source, &patterns, address).filter(|_| source.stride(address).is_none());
        lanes.is_some_and(|lanes| lanes.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == bytes.into()))
    };
    let is_cheap = |value: &Value| match source[*value].op {
        Op::Load(_) | Op::Store(_) => is_contiguous(value),
        _ => patterns.of(*value).is_some(),
    };
    source.function.values_in(&source.regions.cfg.order).filter(is_cheap).collect()
}
