//! Accesses whose lanes fall into *segments*: equal runs of lanes that lie side by side in memory, or all at one address.
//!
//! A gang that loads several rows of a tile has a segment for each, as in `a[(top + thread / 8) * pitch + thread % 8]`.
//! The segments are guessed from `analysis::samples`, and the code then tests the guess.

use super::Choice;
use super::scattered::Indexed;
use crate::analysis::samples;
use crate::routines::lanewise::Index;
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
    /// For lanes that each access so many `words`.
    pub fn segments(&self, b: &mut Builder, words: u32) -> Option<Segments> {
        let sample = samples::of(self.source, self.patterns, self.address)?;
        let (lanes, step) = samples::runs(&sample)?;
        let is_shared = step == 0 && words == 1 && self.operands.is_empty();
        let suits = is_shared || step == words * self.ty.bytes();
        (suits && lanes * words >= LEAST_WORDS && !samples::is_even(&sample, self.source.lanes, step)).then_some(())?;

        let at = self.indexed(b);
        let (guard, _) = self.keeps_step(b, &at, lanes, step)?;
        Some(Segments { guard, offsets: (0..lanes).map(|lane| lane * step).collect() })
    }

    /// Whether each lane's address is `step` beyond the last one's, within segments of so many `lanes`. Also gives the
    /// index of each segment's first lane.
    ///
    /// It compares the indices, which are mostly half as wide as the addresses, and shared by neighbouring accesses.
    pub fn keeps_step(&self, b: &mut Builder, at: &Indexed, lanes: u32, step: u32) -> Option<(Value, Value)> {
        let spacing = u64::from(step) / at.scale.max(1);
        (spacing * at.scale == step.into()).then_some(())?;
        let index = b.as_number(at.index);
        let leader = if lanes == self.source.lanes { Gang::Base } else { Gang::Leader(lanes as u8) };
        let (lane, first) = (b.emit(Op::Lane, Type::I32, &[]), b.gang(leader, b.ty(index), &[index]));
        let place = b.and(lane, u64::from(lanes) - 1);
        let place = b.unsigned(place, b.ty(index));
        let distance = b.mul(place, spacing);
        let expected = b.add(first, distance);
        let mut agrees = b.compare(Compare::Eq, index, expected);
        if at.kind != Index::Wide {
            let last = b.add(first, spacing * u64::from(lanes - 1));
            let has_not_wrapped = b.compare(at.kind.at_most(), first, last);
            agrees = b.and(agrees, has_not_wrapped);
        }
        let agreeing = b.on_mask(Mask::Where, agrees);
        Some((self.source.every(b, agreeing), first))
    }
}
