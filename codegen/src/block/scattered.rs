//! Accesses that go lane by lane: written out in place where they are likely and the kernel is short, else in a loop.

use super::gang::Gang;
use super::memory::{load_spaced, vector_start};
use crate::routines::Routine;
use crate::routines::lanewise::{self, Action, Index, Lanewise, WIDTH};
use crate::ssa::*;

/// The lanes' addresses, as `base + index * scale`. Indices of 32 bits take half the registers of addresses.
pub struct Indexed {
    pub base: Value,
    pub scale: u64,
    pub index: Index,
    pub indices: Vec<Value>,
}

impl Gang<'_> {
    /// An access by each active lane. `is_likely` says that this is not just the fallback of a faster way.
    pub fn scattered(
        &mut self,
        action: Action,
        ty: Type,
        address: Value,
        operands: &[Vec<Value>],
        is_likely: bool,
    ) -> Vec<Value> {
        let in_general = |this: &mut Self, is_likely| {
            let indexed = this.indexed(address);
            this.lanewise(action, ty, &indexed, operands, is_likely)
        };
        if !is_likely {
            return in_general(self, self.is_guess(address));
        }
        let Some(stride) = self.stride(address).filter(|stride| !stride.exact && self.expands_accesses) else {
            return in_general(self, true);
        };
        let (guard, full) = (self.strided(address).1, self.is_full());
        let usable = self.b.and(guard, full);
        let by_stride = |this: &mut Self| {
            let indexed = this.by_stride(address, stride.step);
            this.with_every_lane(|this| this.lanewise(action, ty, &indexed, operands, true))
        };
        self.if_else(usable, by_stride, |this| in_general(this, this.is_guess(address)))
    }

    /// Whether a stride's guard may well fail. Most fail only if an index wraps, but that of `lane ^ n` does for small `n`.
    fn is_guess(&self, value: Value) -> bool {
        let inst = &self.source[value];
        self.stride(value).is_some_and(|stride| !stride.exact)
            && (matches!(inst.op, Op::Binary(Binary::Xor | Binary::Or))
                || inst.args.iter().any(|&arg| self.is_guess(arg)))
    }

    pub fn with_every_lane<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let every = self.b.constant(Type::I64, self.every_lane());
        let mask = std::mem::replace(&mut self.mask, every);
        let result = body(self);
        self.mask = mask;
        result
    }

    fn by_stride(&mut self, value: Value, step: i64) -> Indexed {
        let (base, zero) = (self.base(value), self.b.constant(Type::I32, 0));
        Indexed { base, scale: step as u64, index: Index::Unsigned32, indices: self.ramp(zero, 1) }
    }

    pub fn lanewise(
        &mut self,
        action: Action,
        ty: Type,
        at: &Indexed,
        operands: &[Vec<Value>],
        is_likely: bool,
    ) -> Vec<Value> {
        let (routine, scale) = (Lanewise { action, ty, index: at.index }, self.b.constant(Type::I64, at.scale));
        let all: Vec<&[Value]> = [&at.indices].into_iter().chain(operands).map(Vec::as_slice).collect();
        let part = |part: usize| all.iter().map(|vectors| vectors[part]).collect::<Vec<_>>();
        if !(is_likely && self.expands_accesses) {
            return self.in_a_loop(routine, at.base, scale, &all);
        }
        let varies = self.b.function.constant_lanes(at.indices[0]).is_none();
        let may_repeat = matches!(action, Action::Load(access) | Action::Store(access) if !access.volatile);
        if !(varies && may_repeat) {
            let full = self.is_full();
            let straight = |this: &mut Self| {
                this.parts().filter_map(|number| routine.all_lanes(this.b, at.base, scale, &part(number))).collect()
            };
            return self.if_else(full, straight, |this| this.in_a_loop(routine, at.base, scale, &all));
        }
        let mut results = Vec::new();
        for number in self.parts() {
            let (mask, vectors) = (self.part_of(self.mask, number), part(number));
            let full = self.b.compare(Compare::Eq, mask, low_bits(WIDTH.into()));
            let any = if self.parts().len() == 1 { self.b.boolean(true) } else { self.b.is_set(mask) };
            results.extend(self.b.if_then_or(any, |b| {
                let vectors = b.if_else(full, |_| vectors.clone(), |b| only_active(b, mask, &vectors));
                let loaded = routine.all_lanes(b, at.base, scale, &vectors);
                loaded.into_iter().map(|loaded| (loaded, b.constant(b.ty(loaded), 0))).collect()
            }));
        }
        results
    }

    /// Calls the routine on `all`: the vectors of indices, and those of each operand.
    fn in_a_loop(&mut self, routine: Lanewise, base: Value, scale: Value, all: &[&[Value]]) -> Vec<Value> {
        let arrays = self.b.add(self.place.scratch.start, u64::from(self.plan.frame.lane_arrays));
        for (offset, vectors) in (0..).step_by(lanewise::ARRAY_BYTES as usize).zip(all) {
            let array = self.b.add(arrays, offset as u64);
            self.store_array(array, vectors);
        }
        self.b.emit(Op::Call(Routine::Lanewise(routine)), Type::VOID, &[self.mask, base, scale, arrays]);
        let results = self.b.add(arrays, u64::from(lanewise::ARRAY_BYTES));
        let access = Access::aligned(routine.ty.bytes());
        self.parts()
            .filter(|_| routine.has_result())
            .map(|part| load_spaced(self.b, access, routine.ty, results, 1, part))
            .collect()
    }

    /// Stores every lane, the idle ones too, to scratch memory.
    pub fn store_array(&mut self, array: Value, vectors: &[Value]) {
        for (part, &vector) in vectors.iter().enumerate() {
            let ty = self.b.ty(vector).element();
            let address = vector_start(self.b, ty, array, 1, part);
            self.b.store(address, vector, Access::aligned(ty.bytes()));
        }
    }

    /// Takes the uniform terms and constant factors off a 64-bit value.
    fn indexed(&mut self, value: Value) -> Indexed {
        let source = self.source;
        let inst = &source[value];
        if let Some(stride) = self.stride(value).filter(|stride| stride.exact) {
            return self.by_stride(value, stride.step);
        }
        let factor = match (&inst.op, inst.args.get(1).and_then(|&arg| source.constant(arg))) {
            (Op::Binary(Binary::Mul), factor) => factor,
            (Op::Binary(Binary::Shl), count) => count.map(|count| 1 << count),
            _ => None,
        };
        let zero = self.b.constant(Type::I64, 0);
        match (&inst.op, &inst.args[..], factor) {
            (_, &[inner, _], Some(factor)) => {
                let inner = self.indexed(inner);
                Indexed { base: self.b.mul(inner.base, factor), scale: inner.scale.wrapping_mul(factor), ..inner }
            }
            (Op::Offset | Op::Binary(Binary::Add), &[a, b], _) if self.is_uniform(a) || self.is_uniform(b) => {
                let (term, inner) = if self.is_uniform(a) { (a, b) } else { (b, a) };
                let (term, inner) = (self.base(term), self.indexed(inner));
                Indexed { base: self.b.add(inner.base, term), ..inner }
            }
            (Op::Cast(Cast::PtrToInt | Cast::IntToPtr), &[inner], _) => self.indexed(inner),
            (&Op::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[narrow], _) => {
                let indices = self.vectors(narrow).into_iter().map(|part| self.b.cast(cast, part, Type::I32)).collect();
                let index = if cast == Cast::SExt { Index::Signed32 } else { Index::Unsigned32 };
                Indexed { base: zero, scale: 1, index, indices }
            }
            _ => Indexed { base: zero, scale: 1, index: Index::Wide, indices: self.vectors(value) },
        }
    }
}

/// Makes the idle lanes copy the last active one. All can then do their access, with no branch and the same result.
fn only_active(b: &mut Builder, mask: Value, vectors: &[Value]) -> Vec<Value> {
    let (active, above) = (lanewise::flags(b, mask), b.math(Math::clz, &[mask]));
    let last = b.xor(above, 31);
    let fill = |&vector: &Value| {
        let copied = b.extract(vector, last);
        let copied = b.splat(copied, WIDTH);
        b.select(active, vector, copied)
    };
    vectors.iter().map(fill).collect()
}
