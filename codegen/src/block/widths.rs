//! Chooses how many lanes a kernel's gangs have. Only a kernel that can observe its warps has no choice.

use super::Plan;
use crate::Kernel;
use crate::analysis::lockstep;
use crate::analysis::loops::Loops;
use crate::analysis::regions::{Kind, OUTERMOST, Regions};
use crate::routines::lanewise::WIDTH;
use crate::ssa::{Binary, Cast, Function, Inst, Op, Value};

/// The rounds that a loop is assumed to make.
const ROUNDS: f64 = 8.0;
/// The share of a gang's lanes that is assumed to be at work in a loop which they leave at different times.
const BUSY_LANES: f64 = 0.5;
/// How many times as much work a gang may do for not lying along a row, if it can then be twice as wide.
const ROWS_GAIN: f64 = 1.25;
/// A longer kernel has work enough for each gang to hide the cost of scheduling it, and is slow to build when wide.
const SHORT_INSTRUCTIONS: usize = 400;

/// The lanes of each variant, and whether it needs whole rows.
pub fn choose(kernel: &Kernel, regions: &Regions, loops: &Loops) -> Vec<(u32, bool)> {
    // In lockstep, the lane that wins a lock could not release it until the others of its gang had won it too.
    if loops.locks.contains(&true) && lockstep::reason(&kernel.function).is_none() {
        return vec![(1, true)];
    }
    let sees_warps = |Inst { op, .. }: &Inst| op.is_volatile() || op.is_warp_operation() || matches!(op, Op::Fence(..));
    if kernel.function.any(sees_warps) {
        return vec![(kernel.warp_size, true), (kernel.warp_size, false)];
    }
    let narrow = u32::from(WIDTH);
    // Old code leans on lockstep in shared memory without saying so. That is undefined, but works on AMD's GPUs.
    if kernel.function.uses_shared_memory() {
        // Short phases cost little but the change from gang to gang.
        let widest = is_short(&kernel.function).then_some((4 * narrow, true));
        return widest.into_iter().chain([(2 * narrow, true), (narrow, true), (narrow, false)]).collect();
    }
    let cost = |whole_rows| Cost::of_region(&Plan::new(kernel, regions, loops, narrow, whole_rows), OUTERMOST);
    let (in_rows, in_any) = (cost(true), cost(false));
    let wide = if is_short(&kernel.function) { 2 * narrow } else { narrow };
    // Where rows gain little, the second vector is worth more: it fills the waits of a chain of arithmetic.
    if in_any.pays() && in_any.in_gang <= ROWS_GAIN * in_rows.in_gang {
        return vec![(wide, true), (wide, false)];
    }
    let mut variants = if in_rows.pays() { vec![(wide, true), (narrow, true)] } else { Vec::new() };
    variants.dedup();
    // One lane is a whole number of rows in any block.
    variants.push(if in_any.pays() { (narrow, false) } else { (1, true) });
    variants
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
