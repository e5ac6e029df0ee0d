//! The global memory that a gang's access moves as whole vectors.

use crate::analysis::patterns::Patterns;
use crate::analysis::samples;
use crate::block::accesses::contiguous_step;
use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;
use std::ops::RangeInclusive;

/// A gang with shorter segments would make many requests for each line that it gains.
const LEAST_SEGMENT_BYTES: u32 = LINE / 2;

/// Segments of equal length, each as far from the one before. A gang that lies along one row has only one.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// In each segment.
    pub bytes: u32,
    lanes: u32,
}

impl Footprint {
    pub fn of(source: &Shaped, patterns: &Patterns, inst: &Inst) -> Option<Self> {
        let (ty, steps) = element(source, inst)?;
        if source.stride(inst.args[0]).is_some() {
            return contiguous_bytes(source, inst).map(|bytes| Self { bytes, lanes: source.lanes });
        }
        let (lanes, step) = samples::runs(&samples::of(source, patterns, inst.args[0])?)?;
        let is_dense = steps.contains(&step.div_ceil(ty.bytes()).into());
        (is_dense && lanes * step >= LEAST_SEGMENT_BYTES).then(|| Self { bytes: lanes * step, lanes })
    }

    /// Asks for the memory that lies `distance` beyond that at `address`.
    pub fn ask(self, source: &Shaped, b: &mut Builder, address: Value, distance: Value) {
        let base = source.base(b, address);
        // If the lanes straddle lines, the last is the one that neighbours have not brought in.
        let start = b.add(base, u64::from(self.bytes.min(LINE)) - 1);
        let mut start = b.add(start, distance);
        b.emit(Op::Prefetch(self.bytes), Type::VOID, &[start]);
        for _ in 1..source.lanes / self.lanes {
            let number = b.as_number(address);
            let second = b.gang(Gang::InLane(self.lanes as u8), Type::I64, &[number]);
            let pitch = b.sub(second, base);
            start = b.add(start, pitch);
            b.emit(Op::Prefetch(self.bytes), Type::VOID, &[start]);
        }
    }
}

/// The size of the footprint, if it is one segment.
pub fn contiguous_bytes(source: &Shaped, inst: &Inst) -> Option<u32> {
    let (ty, steps) = element(source, inst)?;
    let step = contiguous_step(source, inst.args[0], ty).filter(|step| steps.contains(step))?;
    Some(step as u32 * ty.bytes() * source.lanes)
}

/// For an access to global memory: what each lane moves, and how many of those apart lanes in a segment may be.
fn element(source: &Shaped, inst: &Inst) -> Option<(Type, RangeInclusive<i64>)> {
    let element = match inst.op {
        Op::Masked(Action::Load(_)) => (inst.ty, 1..=4),
        Op::Masked(Action::Store(_)) => (source[inst.args[1]].ty, 1..=1),
        _ => return None,
    };
    (!source[inst.args[0]].ty.points_within_block()).then_some(element)
}
