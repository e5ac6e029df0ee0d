//! Accesses that go lane by lane: unrolled, by a routine that loops over the active lanes, or by the CPU's own instruction.

use super::Vectoriser;
use super::contiguous::Contiguous;
use crate::block::masks::part_of;
use crate::routines::Routine;
use crate::routines::lanewise::{self, Lanewise, WIDTH};
use crate::ssa::*;
use crate::worker::scratch::machine_type;

/// The operands of a [`Gang::Scattered`].
pub struct Operands {
    /// The type of what each lane reads or writes.
    pub ty: Type,
    pub base: Value,
    pub scale: Value,
    pub indices: Indices,
    pub values: Vec<Vec<Value>>,
    pub mask: Value,
    pub is_unused: bool,
}

pub enum Indices {
    /// Lane 0's, of 32 bits, and the step to the next. Vectors made of them just for a fallback would slow the rest.
    Ramp(Value, i64),
    /// A value of the source. Its vectors are made only if they are asked for, since a masked instruction needs few lanes.
    Source(Value),
    Vectors(Vec<Value>),
}

impl Vectoriser<'_> {
    pub fn scattered(&mut self, scattered: Scattered, value: Value) -> Vec<Value> {
        let (source, inst) = (self.source, &self.source[value]);
        let &[base, scale, index, ref values @ .., mask] = &inst.args[..] else { unreachable!("it has been verified") };
        let operands = Operands {
            ty: machine_type(values.first().map_or(inst.ty, |&value| source[value].ty)),
            base: self.scalar(base),
            scale: self.scalar(scale),
            indices: match source.exact_stride(index).filter(|_| source[index].ty == Type::I32) {
                Some(stride) => Indices::Ramp(self.strided(index).0, stride.step),
                None => Indices::Source(index),
            },
            values: values.iter().map(|&value| self.vectors(value)).collect(),
            mask: self.scalar(mask),
            is_unused: inst.ty != Type::VOID && !self.used[value.index()],
        };
        self.access_each_lane(scattered, &operands)
    }

    pub fn access_each_lane(&mut self, scattered: Scattered, at: &Operands) -> Vec<Value> {
        let Scattered { action, index, manner } = scattered;
        let is_ramp = matches!(at.indices, Indices::Ramp(..));
        let has_batches = manner == Manner::InBatches;
        let routine = Lanewise { action, ty: at.ty, index, is_ramp, has_batches, is_unused: at.is_unused };
        match manner {
            Manner::InLoop | Manner::InBatches => self.in_a_loop(routine, at),
            Manner::Gathered => self.gathered(action, index, at),
            Manner::Consecutive | Manner::ByHalves => self.masked(manner, index, at),
            Manner::Unrolled => self.unrolled(routine, at),
            Manner::Windowed => self.windowed(index, at),
        }
    }

    fn unrolled(&mut self, routine: Lanewise, at: &Operands) -> Vec<Value> {
        let indices = self.indices(at);
        let part = |part: usize| [&indices].into_iter().chain(&at.values).map(|all| all[part]).collect::<Vec<_>>();
        let mut results = Vec::new();
        let parts = self.parts();
        let b = &mut self.b;
        for number in parts.clone() {
            let lanes = low_bits(WIDTH.into()) << (number * usize::from(WIDTH));
            let vectors = part(number);
            let [is_full, mask] = [Mask::Every(lanes), Mask::Bits].map(|op| b.on_mask(op, at.mask));
            let any = if parts.len() == 1 { b.boolean(true) } else { b.on_mask(Mask::Any(lanes), at.mask) };
            results.extend(b.if_then_or(any, |b| {
                let vectors = b.if_else(is_full, |_| vectors.clone(), |b| only_active(b, mask, number, &vectors));
                let loaded = routine.all_lanes(b, at.base, at.scale, &vectors);
                loaded.into_iter().map(|loaded| (loaded, b.constant(b.ty(loaded), 0))).collect()
            }));
        }
        results
    }

    pub fn indices(&mut self, at: &Operands) -> Vec<Value> {
        match &at.indices {
            &Indices::Ramp(first, step) => self.ramp(first, step),
            &Indices::Source(index) => self.vectors(index),
            Indices::Vectors(vectors) => vectors.clone(),
        }
    }

    /// That of the first lane in one vector.
    pub fn first_index(&mut self, at: &Operands, part: usize) -> Value {
        let lane = part as u32 * u32::from(WIDTH);
        match &at.indices {
            &Indices::Ramp(first, step) => self.b.add(first, (step as u64).wrapping_mul(lane.into())),
            &Indices::Source(index) => self.in_lane(index, lane),
            Indices::Vectors(vectors) => self.b.extract(vectors[part], 0),
        }
    }

    pub fn lane_arrays(&mut self) -> Value {
        self.b.add(self.place.scratch, u64::from(self.options.frame.lane_arrays))
    }

    fn in_a_loop(&mut self, routine: Lanewise, at: &Operands) -> Vec<Value> {
        let arrays = self.lane_arrays();
        let mut args = vec![self.b.on_mask(Mask::Bits, at.mask), at.base, at.scale, arrays];
        match &at.indices {
            &Indices::Ramp(first, step) => args.extend([first, self.b.constant(Type::I32, step as u64)]),
            _ => {
                let vectors = self.indices(at);
                self.store_array(arrays, &vectors);
            }
        }
        for (array, vectors) in (1..).zip(&at.values) {
            let array = self.b.add(arrays, array * u64::from(lanewise::ARRAY_BYTES));
            self.store_array(array, vectors);
        }
        self.b.emit(Op::Routine(Routine::Lanewise(routine)), Type::VOID, &args);
        let results = self.b.add(arrays, u64::from(lanewise::ARRAY_BYTES));
        let parts = if routine.has_result() { self.parts().len() } else { 0 };
        Contiguous::array(&mut self.b, results).load(&mut self.b, Access::aligned(at.ty.bytes()), at.ty, parts)
    }

    /// Stores every lane, the idle ones too, to scratch memory.
    pub fn store_array(&mut self, array: Value, vectors: &[Value]) {
        let access = Access::aligned(self.b.ty(vectors[0]).element().bytes());
        Contiguous::array(&mut self.b, array).store(&mut self.b, access, vectors.to_vec());
    }
}

/// Makes the idle lanes copy the last active one. All can then do their access, with no branch and the same result.
fn only_active(b: &mut Builder, mask: Value, part: usize, vectors: &[Value]) -> Vec<Value> {
    let mask = part_of(b, mask, part);
    let (active, above) = (lanewise::flags(b, mask), b.math(Math::clz, &[mask]));
    let last = b.xor(above, 31);
    let fill = |&vector: &Value| {
        let copied = b.extract(vector, last);
        let copied = b.splat(copied, WIDTH);
        b.select(active, vector, copied)
    };
    vectors.iter().map(fill).collect()
}
