//! Guesses how a gang's lanes lie in memory, by working an address out for made-up arguments.

use super::patterns::Patterns;
use crate::gang::Shaped;
use crate::routines::lanewise::{Action, WIDTH};
use crate::ssa::*;

/// How many instructions an address may be made of.
const BUDGET: u32 = 64;

/// Stands for a value that only a launch decides. It is aligned, as sizes usually are, and differs for each `seed`.
fn made_up(seed: u64) -> u64 {
    (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54 | 1) << 10
}

/// If an address seems to rise evenly within equal runs of a vector's lanes: their length, and the step.
pub fn runs(sample: &[u64]) -> Option<(u32, u32)> {
    let step = sample[1].wrapping_sub(sample[0]).try_into().ok()?;
    let mut lengths = (1..=WIDTH.ilog2()).rev().map(|bits| 1 << bits);
    lengths.find(|&lanes| is_even(sample, lanes, step)).map(|lanes| (lanes, step))
}

/// Whether it rises by `step` within each run of so many lanes.
pub fn is_even(sample: &[u64], lanes: u32, step: u32) -> bool {
    let steps = |pair: &[u64]| pair[1].wrapping_sub(pair[0]) == step.into();
    sample.chunks(lanes as usize).all(|run| run.windows(2).all(steps))
}

/// What each lane of a block's first gang might hold.
pub fn of(source: &Shaped, patterns: &Patterns, value: Value) -> Option<Vec<u64>> {
    sample(source, patterns, value, &mut { BUDGET })
}

fn sample(source: &Shaped, patterns: &Patterns, value: Value, budget: &mut u32) -> Option<Vec<u64>> {
    let (inst, lanes) = (&source[value], source.lanes as usize);
    if source.is_uniform(value) {
        return Some(vec![source.function.constant(value).unwrap_or_else(|| made_up(value.index() as u64)); lanes]);
    } else if let Some(pattern) = patterns.of(value) {
        return Some(pattern.into());
    }
    *budget = budget.checked_sub(1)?;
    let mut of = |value: Value| sample(source, patterns, value, budget);
    let op = match inst.op {
        // The way into a loop, or the first way to a join, stands for the others.
        Op::Phi(_) => return of(inst.incoming().min_by_key(|&(from, _)| source.regions.cfg.place(from))?.1),
        Op::Copy | Op::Cast(Cast::PtrToInt | Cast::IntToPtr) => return of(inst.args[0]),
        Op::Select => return of(inst.args[if source.is_uniform(inst.args[1]) { 2 } else { 1 }]),
        Op::Load(_) | Op::Masked(Action::Load(_)) => return Some(of(inst.args[0])?.into_iter().map(made_up).collect()),
        Op::Offset => &Op::Binary(Binary::Add),
        ref op => op,
    };
    let args: Vec<_> = inst.args.iter().copied().map(of).collect::<Option<_>>()?;
    let ty = source[*inst.args.first()?].ty;
    let result = |lane| Some(evaluate(op, ty, &Vec::from_iter(args.iter().map(|arg| arg[lane])))? & inst.ty.ones());
    (0..lanes).map(result).collect()
}
