//! Accesses whose lanes fall into *segments*: equal runs of lanes that lie side by side in memory, or all at one address.
//!
//! A gang that loads several rows of a tile has a segment for each, as in `a[(top + thread / 8) * pitch + thread % 8]`.
//! The segments are guessed from `analysis::samples`, and the code then tests the guess.

use super::Choice;
use crate::analysis::samples;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

/// Shorter segments gain nothing on a gather.
const LEAST_WORDS: u32 = 4;

/// Where the lanes are, while `guard` is true.
pub struct Segments {
    pub guard: Value,
    /// Each lane's distance from the first of its segment.
    pub offsets: Box<[u32]>,
}

impl Choice<'_> {
    /// For lanes that each access so many `words`, at the `addresses` that are given as numbers.
    pub fn segments(&self, b: &mut Builder, addresses: Value, words: u32) -> Option<Segments> {
        let sample = samples::of(self.source, self.patterns, self.address)?;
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
}
