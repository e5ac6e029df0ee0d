//! Chooses how many lanes a kernel's gangs have, from what its demands allow.

use super::Plan;
use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::routines::lanewise::WIDTH;
use crate::ssa::{Binary, Cast, Function, Op, Value};
use rosehip_image::Shapes;

/// The rounds that a loop is assumed to make.
const ROUNDS: f64 = 8.0;
/// The share of a gang's lanes that is assumed to be at work in a loop which they leave at different times.
const BUSY_LANES: f64 = 0.5;
/// How many times as much work a gang may do for not lying along a row, if it can then be twice as wide.
const ROWS_GAIN: f64 = 1.25;
/// A longer kernel has work enough for each gang to hide the cost of scheduling it, and is slow to build when wide.
const SHORT_INSTRUCTIONS: usize = 400;

const NARROWEST: u32 = WIDTH as u32;
/// A mask has a bit for each lane.
const WIDEST: u32 = u64::BITS;

/// The gangs of one variant.
pub struct Width {
    pub lanes: u32,
    /// Each of the block's rows must be whole gangs.
    pub whole_rows: bool,
    pub shapes: Shapes,
    /// The gangs are narrower than a warp, so the meetings of these demands must become barriers.
    pub barriers_for: Option<Demands>,
}

impl Width {
    fn rows(lanes: u32) -> Self {
        Self { lanes, whole_rows: true, shapes: Shapes::Any, barriers_for: None }
    }

    fn any(lanes: u32) -> Self {
        Self { whole_rows: false, ..Self::rows(lanes) }
    }
}

/// The fastest comes first, and the last suits any block. `demands` are those for any shape.
pub fn choose(thread: &Analysed, demands: &Demands) -> Vec<Width> {
    let function = &thread.kernel.function;
    if demands.wants_single_lanes() {
        vec![Width::rows(1)]
    } else if function.uses_shared_memory() || !demands.allows_split_warps() {
        round_a_warp(thread, demands)
    } else {
        by_cost(thread)
    }
}

/// For a kernel whose threads work together.
fn round_a_warp(thread: &Analysed, demands: &Demands) -> Vec<Width> {
    let function = &thread.kernel.function;
    let warp = thread.kernel.warp_size;
    let mut widths = Vec::new();
    // Short phases cost little but the change from gang to gang.
    if warp < WIDEST && is_short(function) && function.uses_shared_memory() && demands.allows_fused_warps() {
        widths.push(Width::rows(WIDEST));
    }
    widths.push(Width::rows(warp));
    // A gang that spans rows gathers all that it reads, so a narrow block does better with a gang for each row.
    for lanes in [2 * NARROWEST, NARROWEST].into_iter().filter(|&lanes| lanes < warp) {
        if demands.allows_split_warps() {
            widths.push(Width::rows(lanes));
        } else if demands.warp_operation.is_none() {
            widths.extend(for_narrow_blocks(thread, lanes));
        }
    }
    widths.push(Width::any(if demands.allows_split_warps() { NARROWEST } else { warp }));
    widths
}

/// Knowing the width of the block, analysis may find that its rows need no lockstep, or only where barriers will do.
fn for_narrow_blocks(thread: &Analysed, lanes: u32) -> Option<Width> {
    let shapes = Shapes::Width(lanes);
    let demands = Demands::new(thread, shapes);
    let width = Width { shapes, ..Width::rows(lanes) };
    if demands.allows_split_warps() {
        return Some(width);
    }
    demands.allows_barriers_for_meetings().then_some(Width { barriers_for: Some(demands), ..width })
}

/// For a kernel that cannot tell. No gang is wider than the narrowest warp.
fn by_cost(thread: &Analysed) -> Vec<Width> {
    let [in_rows, in_any] = [true, false].map(|rows| Cost::of_region(&Plan::new(thread, NARROWEST, rows), OUTERMOST));
    let wide = if is_short(&thread.kernel.function) { 2 * NARROWEST } else { NARROWEST };
    // Where rows gain little, the second vector is worth more: it fills the waits of a chain of arithmetic.
    if in_any.pays() && in_any.in_gang <= ROWS_GAIN * in_rows.in_gang {
        return vec![Width::rows(wide), Width::any(wide)];
    }
    let mut widths = if in_rows.pays() { vec![Width::rows(wide), Width::rows(NARROWEST)] } else { Vec::new() };
    widths.dedup_by_key(|width| width.lanes);
    // One lane is a whole number of rows in any block.
    widths.push(if in_any.pays() { Width::any(NARROWEST) } else { Width::rows(1) });
    widths
}

pub fn is_short(function: &Function) -> bool {
    function.values().count() <= SHORT_INSTRUCTIONS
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

    fn of_region(plan: &Plan<'_>, region: usize) -> Self {
        let mut total = Self::default();
        let mut add = |cost: Self, times: f64| {
            total.alone += cost.alone * times;
            total.in_gang += cost.in_gang * times;
        };
        for node in &plan.regions.all[region].nodes {
            match node.kind {
                Kind::Block => plan.source[node.block].insts.iter().for_each(|&value| add(Self::of(plan, value), 1.0)),
                Kind::Loop(inner) => add(Self::of_region(plan, inner), ROUNDS),
                Kind::Leave => {}
            }
        }
        total.in_gang /= if plan.divergence.regions[region].splits { BUSY_LANES } else { 1.0 };
        total
    }

    fn of(plan: &Plan<'_>, value: Value) -> Self {
        let inst = &plan.source[value];
        let stride = |value| plan.divergence.shape(&plan.source, value).stride();
        let is_constant = |at: usize| plan.source.constant(inst.args[at]).is_some();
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
        let lanes = f64::from(plan.lanes);
        let in_gang = match inst.op {
            Op::Load(_) | Op::Store(_) | Op::Atomic(_) => match stride(inst.args[0]) {
                Some(stride) if stride.step.unsigned_abs() <= 8 && !matches!(inst.op, Op::Atomic(_)) => 2.0 / lanes,
                Some(_) => alone + 0.5,
                None => alone + 1.5,
            },
            _ if stride(value).is_some() => alone / lanes,
            Op::Binary(op) if op.divides() && !is_constant(1) => alone + 1.5,
            _ => alone * f64::from(inst.ty.bytes().max(4)) / 2.0 / lanes,
        };
        Self { alone, in_gang }
    }
}
