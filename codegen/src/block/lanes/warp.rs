//! Shuffles. A kernel that has them runs in gangs that are exactly its warps, whose idle lanes hold zero.

use super::held::Held;
use super::scattered::{Indices, Operands};
use super::{Vectoriser, transposes};
use crate::routines::lanewise::{self, Action, Index};
use crate::ssa::*;

impl Vectoriser<'_> {
    pub fn shuffle(&mut self, value: Value, source: Value) -> Held {
        let values = self.vectors(value);
        let top = u64::from(self.source.lanes) - 1;
        if self.source.is_uniform(source) {
            let lane = self.scalar(source);
            let lane = self.b.and(lane, top);
            let value = self.lane_of(&values, lane);
            return self.exactly(value);
        }
        let sources = match (self.residue(source, self.source.lanes.ilog2()), self.source.stride(source)) {
            (Some(low), Some(stride)) => {
                let low = self.b.constant(Type::I32, low);
                self.ramp(low, stride.step)
            }
            _ => self.vectors(source),
        };
        let sources: Vec<_> = sources.into_iter().map(|lanes| self.b.and(lanes, top)).collect();
        let known: Option<Vec<_>> = sources.iter().map(|&lanes| self.b.function.constant_lanes(lanes)).collect();
        Held::Vectors(match known {
            Some(known) => known
                .iter()
                .map(|picks| transposes::pick(&mut self.b, &values, |lane| picks[lane as usize] as u32))
                .collect(),
            None if self.options.cpu.permutes() => {
                sources.iter().map(|&lanes| lanewise::pick(&mut self.b, &values, lanes)).collect()
            }
            None => self.shuffle_through_memory(&values, sources),
        })
    }

    fn shuffle_through_memory(&mut self, values: &[Value], indices: Vec<Value>) -> Vec<Value> {
        let base = self.b.add(self.place.scratch, u64::from(self.options.frame.exchange));
        self.store_array(base, values);
        let operands = Operands {
            ty: Type::I32,
            base,
            scale: self.b.constant(Type::I64, 4),
            indices: Indices::Vectors(indices),
            values: Vec::new(),
            // Every lane's index is in range, so the idle ones may read too.
            mask: self.b.constant(Type::I64, self.source.every_lane()),
        };
        let is_unrolled = self.options.unrolling.applies(&self.source.regions, self.block);
        let manner = if is_unrolled { Manner::Unrolled } else { Manner::InBatches };
        let action = Action::Load(Access::aligned(4));
        self.access_each_lane(Scattered { action, index: Index::Unsigned32, manner }, &operands)
    }
}
