//! The value that one lane of a gang has.

use super::Vectoriser;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::machine_type;

/// How many instructions back an index is followed.
const DEPTH: u32 = 10;

impl Vectoriser<'_> {
    /// An index or an address is worked out again in scalars, since often only a fallback needs it in the other lanes.
    pub fn in_lane(&mut self, value: Value, lane: u32) -> Value {
        self.worked_out(value, lane, DEPTH)
    }

    fn worked_out(&mut self, value: Value, lane: u32, depth: u32) -> Value {
        let inst = &self.source[value];
        if let Some(stride) = self.source.stride(value).filter(|stride| stride.exact || lane == 0) {
            let (base, distance) = (self.strided(value).0, (stride.step as u64).wrapping_mul(lane.into()));
            return if distance == 0 { base } else { self.b.add(base, distance) };
        }
        let is_index = match inst.op {
            Op::ThreadIndex(axis) => return self.index_across_rows(axis, lane),
            Op::Binary(op) => !op.divides() && !inst.ty.is_float() && !inst.ty.is_bool(),
            Op::Offset | Op::Cast(Cast::PtrToInt | Cast::IntToPtr) => true,
            Op::Cast(Cast::ZExt | Cast::SExt) => self.source[inst.args[0]].ty == Type::I32,
            _ => false,
        };
        if is_index && depth > 0 {
            let terms = Vec::from_iter(inst.args.iter().map(|&term| self.worked_out(term, lane, depth - 1)));
            return self.apply(&inst.op, machine_type(inst.ty), &terms);
        }
        self.extracted(value, lane)
    }

    /// Takes it from the value's vectors.
    pub fn extracted(&mut self, value: Value, lane: u32) -> Value {
        let vector = self.vectors(value)[(lane / u32::from(WIDTH)) as usize];
        self.b.extract(vector, u64::from(lane % u32::from(WIDTH)))
    }

    pub fn last_active(&mut self, value: Value, mask: Value) -> Value {
        let vectors = self.vectors(value);
        let mask = self.scalar(mask);
        let active = self.b.on_mask(Mask::Bits, mask);
        let above = self.b.math(Math::clz, &[active]);
        let above = self.b.unsigned(above, Type::I32);
        let lane = self.b.xor(above, 63);
        self.lane_of(&vectors, lane)
    }

    /// The value in one lane, chosen at run time.
    pub fn lane_of(&mut self, vectors: &[Value], lane: Value) -> Value {
        let within = self.b.and(lane, u64::from(WIDTH) - 1);
        let part = self.b.udiv(lane, u64::from(WIDTH));
        let mut value = self.b.extract(vectors[0], within);
        for (number, &vector) in (0..).zip(vectors).skip(1) {
            let is_here = self.b.compare(Compare::Eq, part, number);
            let here = self.b.extract(vector, within);
            value = self.b.select(is_here, here, value);
        }
        value
    }
}
