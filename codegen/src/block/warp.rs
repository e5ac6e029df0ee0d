//! Votes and shuffles. A kernel that has them runs in gangs that are exactly its warps.

use super::gang::{Gang, Held};
use super::scattered::{Indexed, Indices};
use crate::routines::lanewise::{Action, Index, WIDTH};
use crate::ssa::*;

impl Gang<'_> {
    pub fn ballot(&mut self, vote: Value) -> Held {
        let votes = self.bits(vote);
        let [active, votes] = [self.mask, votes].map(|mask| self.on_mask(Mask::Bits, mask));
        let active = self.b.and(active, votes);
        self.exactly(active)
    }

    pub fn shuffle(&mut self, value: Value, source: Value) -> Held {
        let (values, flags) = (self.vectors(value), self.flags(self.mask));
        let values: Vec<_> =
            flags.into_iter().zip(values).map(|(flags, value)| self.b.select(flags, value, 0)).collect();
        let top = u64::from(self.lanes()) - 1;
        if self.is_uniform(source) {
            let lane = self.base(source);
            let lane = self.b.and(lane, top);
            let value = self.lane_of(&values, lane);
            return self.exactly(value);
        }
        let sources = match (self.residue(source, self.lanes().ilog2()), self.stride(source)) {
            (Some(low), Some(stride)) => {
                let low = self.b.constant(Type::I32, low);
                self.ramp(low, stride.step)
            }
            _ => self.vectors(source),
        };
        let sources: Vec<_> = sources.into_iter().map(|lanes| self.b.and(lanes, top)).collect();
        let known: Option<Vec<_>> = sources.iter().map(|&lanes| self.b.function.constant_lanes(lanes)).collect();
        Held::Vectors(match known {
            Some(known) => known.iter().map(|picks| permute(self.b, &values, picks)).collect(),
            None => self.shuffle_through_memory(&values, sources),
        })
    }

    fn shuffle_through_memory(&mut self, values: &[Value], indices: Vec<Value>) -> Vec<Value> {
        let (base, access) =
            (self.b.add(self.place.scratch.start, u64::from(self.plan.frame.exchange)), Access::aligned(4));
        self.store_array(base, values);
        // Every lane's index is in range, so the idle ones may read too.
        let indexed = Indexed { base, scale: 4, index: Index::Unsigned32, indices: Indices::Vectors(indices) };
        self.with_every_lane(|this| this.lanewise(Action::Load(access), Type::I32, &indexed, &[], true))
    }
}

/// One vector of lanes picked from all the vectors of a warp.
fn permute(b: &mut Builder, vectors: &[Value], picks: &[u64]) -> Value {
    let (width, picks) = (u32::from(WIDTH), picks.iter().map(|&pick| pick as u32));
    let mut result = b.permute(vectors[0], vectors[1], picks.clone().map(|pick| pick % (2 * width)));
    for (part, &vector) in (0..).zip(vectors).skip(2) {
        let merged =
            (0..).zip(picks.clone()).map(|(lane, pick)| if pick / width == part { width + pick % width } else { lane });
        result = b.permute(result, vector, merged);
    }
    result
}
