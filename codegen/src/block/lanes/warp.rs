//! Shuffles. A kernel that has them runs in gangs that are exactly its warps, whose idle lanes hold zero.

use super::held::Held;
use super::scattered::{Indices, Operands};
use super::{Vectoriser, transposes};
use crate::gang::Shaped;
use crate::routines::lanewise::{self, Action, Index};
use crate::ssa::*;
use rustc_hash::FxHashSet;

impl Vectoriser<'_> {
    pub fn shuffle(&mut self, value: Value, source: Value) -> Held {
        let top = u64::from(self.source.lanes) - 1;
        if self.source.is_uniform(source) {
            let (values, lane) = (self.vectors(value), self.scalar(source));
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
        if let Some(known) = known {
            return Held::Vectors(self.by_constants(value, &known));
        }
        let values = self.vectors(value);
        Held::Vectors(match self.options.cpu.permutes() {
            true => sources.iter().map(|&lanes| lanewise::pick(&mut self.b, &values, lanes)).collect(),
            false => self.shuffle_through_memory(&values, sources),
        })
    }

    /// A value of 64 bits is shuffled as two words, and put together again. If each word is taken from one permute of
    /// the whole, all but that permute folds away.
    fn by_constants(&mut self, value: Value, sources: &[Vec<u64>]) -> Vec<Value> {
        let source = self.source;
        let (word, condition) = match (&source[value].op, &source[value].args[..]) {
            (Op::Select, &[condition, word, idle]) if source.function.constant(idle) == Some(0) => {
                (word, Some(condition))
            }
            _ => (value, None),
        };
        let (whole, shift) = self.whole_of(word).map_or((value, None), |(whole, shift)| (whole, Some(shift)));
        let mut values = self.vectors(whole);
        if let Some(condition) = condition.filter(|_| shift.is_some()) {
            let flags = self.vectors(condition);
            values = flags.into_iter().zip(values).map(|(flags, own)| self.b.select(flags, own, 0)).collect();
        }
        let permuted = |picks: &Vec<u64>| {
            let all = transposes::pick(&mut self.b, &values, |lane| picks[lane as usize] as u32);
            let low = self.b.lshr(all, shift.unwrap_or(0));
            self.b.unsigned(low, Type::I32)
        };
        sources.iter().map(permuted).collect()
    }

    /// The 64 bits of which a word is one half, and how far up it lies. The low half counts only if the high one is taken too.
    fn whole_of(&self, word: Value) -> Option<(Value, u64)> {
        let source = self.source;
        let (Op::Cast(Cast::Trunc), &[wide]) = (&source[word].op, &source[word].args[..]) else { return None };
        let high_half_of = high_half_of(source, wide).map(|whole| (whole, 32));
        high_half_of.or_else(|| self.halved.contains(&wide).then_some((wide, 0)))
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
            is_unused: false,
        };
        let is_unrolled = self.options.unrolling.applies(&self.source.regions, self.block);
        let manner = if is_unrolled { Manner::Unrolled } else { Manner::InBatches };
        let action = Action::Load(Access::aligned(4));
        self.access_each_lane(Scattered { action, index: Index::Unsigned32, manner }, &operands)
    }
}

fn high_half_of(source: &Shaped, value: Value) -> Option<Value> {
    let is_half = source[value].op == Op::Binary(Binary::LShr) && source.second_constant(value) == Some(32);
    is_half.then(|| source[value].args[0])
}

/// The values whose high halves are taken.
pub fn halved(source: &Shaped) -> FxHashSet<Value> {
    source.function.values().filter_map(|value| high_half_of(source, value)).collect()
}
