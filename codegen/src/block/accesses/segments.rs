//! Accesses whose lanes fall into *segments*: equal runs of lanes that lie side by side in memory, or all at one address.
//!
//! A gang that loads several rows of a tile has a segment for each, as in `a[(top + thread / 8) * pitch + thread % 8]`.
//! The segments are guessed, by working the address out for made-up arguments. The code then tests the guess.

use super::Choice;
use crate::routines::lanewise::{Action, WIDTH};
use crate::ssa::*;

/// How many instructions an address may be made of.
const BUDGET: u32 = 64;
/// Shorter segments gain nothing on a gather.
const LEAST_WORDS: u32 = 4;

/// Where the lanes are, while `guard` is true.
pub struct Segments {
    pub guard: Value,
    /// Each lane's distance from the first of its segment.
    pub offsets: Box<[u32]>,
}

/// Stands for a value that only a launch decides. It is aligned, as sizes usually are, and differs for each `seed`.
fn made_up(seed: u64) -> u64 {
    (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54 | 1) << 10
}

impl Choice<'_> {
    /// For lanes that each access so many `words`, at the `addresses` that are given as numbers.
    pub fn segments(&self, b: &mut Builder, addresses: Value, words: u32) -> Option<Segments> {
        let sample = self.sample(self.address, &mut { BUDGET })?;
        let holds = |lanes: u32, step: u32| {
            let is_even = |pair: &[u64]| pair[1].wrapping_sub(pair[0]) == step.into();
            sample.chunks(lanes as usize).all(|segment| segment.windows(2).all(is_even))
        };
        let step = (sample[1].wrapping_sub(sample[0])).try_into().ok()?;
        let is_shared = step == 0 && words == 1 && self.operands.is_empty();
        let lanes = (1..=WIDTH.ilog2()).rev().map(|bits| 1 << bits).find(|&lanes| holds(lanes, step))?;
        let suits = is_shared || step == words * self.ty.bytes();
        (suits && lanes * words >= LEAST_WORDS && !holds(self.source.lanes, step)).then_some(())?;

        let (lane, first) =
            (b.emit(Op::Lane, Type::I32, &[]), b.gang(Gang::Leader(lanes as u8), Type::I64, &[addresses]));
        let place = b.and(lane, u64::from(lanes) - 1);
        let place = b.unsigned(place, Type::I64);
        let offset = b.mul(place, u64::from(step));
        let expected = b.add(first, offset);
        let agrees = b.compare(Compare::Eq, addresses, expected);
        let agreeing = b.on_mask(Mask::Where, agrees);
        Some(Segments { guard: self.source.every(b, agreeing), offsets: (0..lanes).map(|lane| lane * step).collect() })
    }

    /// What each lane of a block's first gang might hold.
    fn sample(&self, value: Value, budget: &mut u32) -> Option<Vec<u64>> {
        let (source, lanes) = (self.source, self.source.lanes as usize);
        let inst = &source[value];
        if source.is_uniform(value) {
            return Some(vec![source.function.constant(value).unwrap_or_else(|| made_up(value.index() as u64)); lanes]);
        } else if let Some(pattern) = self.patterns.of(value) {
            return Some(pattern.into());
        }
        *budget = budget.checked_sub(1)?;
        let mut of = |at: usize| self.sample(inst.args[at], budget);
        let op = match inst.op {
            // The way into a loop, or the first way to a join, stands for the others.
            Op::Phi(_) | Op::Copy | Op::Cast(Cast::PtrToInt | Cast::IntToPtr) => return of(0),
            Op::Select => return of(if source.is_uniform(inst.args[1]) { 2 } else { 1 }),
            Op::Masked(Action::Load(_)) => return Some(of(0)?.into_iter().map(made_up).collect()),
            Op::Offset => &Op::Binary(Binary::Add),
            ref op => op,
        };
        let args: Vec<_> = (0..inst.args.len()).map(of).collect::<Option<_>>()?;
        let ty = source[*inst.args.first()?].ty;
        let result = |lane| Some(evaluate(op, ty, &Vec::from_iter(args.iter().map(|arg| arg[lane])))? & inst.ty.ones());
        (0..lanes).map(result).collect()
    }
}
