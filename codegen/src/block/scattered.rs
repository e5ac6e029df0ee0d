//! Accesses that go lane by lane: written out in place where they are likely and few, else in a loop.

use super::gang::Gang;
use super::masks::part_of;
use super::window::Window;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::routines::Routine;
use crate::routines::lanewise::{self, Action, Index, Lanewise, WIDTH};
use crate::ssa::*;
use std::collections::BTreeSet;

/// Drivers take longer than linear time to build a long function, so only this many vectors are accessed in place.
const EXPANDED_ACCESSES: usize = 64;

/// Where a kernel's accesses are written out in place.
#[derive(Clone, Copy, PartialEq)]
pub enum Expansion {
    Everywhere,
    InLoops,
    Nowhere,
}

impl Expansion {
    pub fn choose(source: &Function, regions: &Regions, divergence: &Divergence, lanes: u32) -> Self {
        let is_scattered = |inst: &Inst| {
            inst.op.is_access()
                && divergence.shape(source, inst.args[0]).stride().is_none_or(|stride| stride.step.unsigned_abs() > 8)
        };
        let are_few = |blocks: BTreeSet<&BlockId>| {
            let values = blocks.into_iter().flat_map(|&block| &source[block].insts);
            values.filter(|&&value| is_scattered(&source[value])).count() * (lanes / u32::from(WIDTH)) as usize
                <= EXPANDED_ACCESSES
        };
        if are_few(regions.cfg.order.iter().collect()) {
            Self::Everywhere
        } else if are_few(regions.all[OUTERMOST + 1..].iter().flat_map(|region| &region.blocks).collect()) {
            Self::InLoops
        } else {
            Self::Nowhere
        }
    }
}

/// The lanes' addresses, as `base + index * scale`. Indices of 32 bits take half the registers of addresses.
pub struct Indexed {
    pub base: Value,
    pub scale: u64,
    pub index: Index,
    pub indices: Indices,
}

pub enum Indices {
    /// Lane 0's, of 32 bits, and the step to the next. Vectors made of them just for a fallback would slow the rest.
    Ramp(Value, i64),
    Vectors(Vec<Value>),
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
        let (base, guard) = self.unwrapped(address);
        let full = self.is_full();
        let usable = self.b.and(guard, full);
        let by_stride = |this: &mut Self| {
            let indexed = this.by_stride(base, stride.step);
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

    fn by_stride(&mut self, base: Value, step: i64) -> Indexed {
        let zero = self.b.constant(Type::I32, 0);
        Indexed { base, scale: step as u64, index: Index::Unsigned32, indices: Indices::Ramp(zero, 1) }
    }

    pub fn lanewise(
        &mut self,
        action: Action,
        ty: Type,
        at: &Indexed,
        operands: &[Vec<Value>],
        is_likely: bool,
    ) -> Vec<Value> {
        let routine = Lanewise { action, ty, index: at.index, is_ramp: matches!(at.indices, Indices::Ramp(..)) };
        if !(is_likely && self.expands_accesses) {
            return self.in_a_loop(routine, at, operands);
        }
        let indices = match &at.indices {
            &Indices::Ramp(first, step) => self.ramp(first, step),
            Indices::Vectors(vectors) => vectors.clone(),
        };
        let part = |part: usize| [&indices].into_iter().chain(operands).map(|all| all[part]).collect::<Vec<_>>();
        let place = [at.base, self.b.constant(Type::I64, at.scale), self.lane_arrays()];
        let varies = self.b.function.constant_lanes(indices[0]).is_none();
        let may_repeat = matches!(action, Action::Load(access) | Action::Store(access) if !access.volatile);
        if !(varies && may_repeat) {
            let full = self.is_full();
            let straight = |this: &mut Self| {
                this.parts().filter_map(|number| routine.all_lanes(this.b, place, &part(number))).collect()
            };
            return self.if_else(full, straight, |this| this.in_a_loop(routine, at, operands));
        }
        let mut results = Vec::new();
        for number in self.parts() {
            let (lanes, vectors) = (low_bits(WIDTH.into()) << (number * usize::from(WIDTH)), part(number));
            let [full, mask] = [Mask::Every(lanes), Mask::Bits].map(|op| self.on_mask(op, self.mask));
            let any =
                if self.parts().len() == 1 { self.b.boolean(true) } else { self.on_mask(Mask::Any(lanes), self.mask) };
            results.extend(self.b.if_then_or(any, |b| {
                let vectors = b.if_else(full, |_| vectors.clone(), |b| only_active(b, mask, number, &vectors));
                let loaded = routine.all_lanes(b, place, &vectors);
                loaded.into_iter().map(|loaded| (loaded, b.constant(b.ty(loaded), 0))).collect()
            }));
        }
        results
    }

    fn lane_arrays(&mut self) -> Value {
        self.b.add(self.place.scratch.start, u64::from(self.plan.frame.lane_arrays))
    }

    fn in_a_loop(&mut self, routine: Lanewise, at: &Indexed, operands: &[Vec<Value>]) -> Vec<Value> {
        let (mask, arrays) = (self.on_mask(Mask::Bits, self.mask), self.lane_arrays());
        let mut args = vec![mask, at.base, self.b.constant(Type::I64, at.scale), arrays];
        match &at.indices {
            &Indices::Ramp(first, step) => args.extend([first, self.b.constant(Type::I32, step as u64)]),
            Indices::Vectors(vectors) => self.store_array(arrays, vectors),
        }
        for (array, vectors) in (1..).zip(operands) {
            let array = self.b.add(arrays, array * u64::from(lanewise::ARRAY_BYTES));
            self.store_array(array, vectors);
        }
        self.b.emit(Op::Routine(Routine::Lanewise(routine)), Type::VOID, &args);
        let results = self.b.add(arrays, u64::from(lanewise::ARRAY_BYTES));
        let parts = if routine.has_result() { self.parts().len() } else { 0 };
        Window::untwisted(self.b, results).load(self.b, Access::aligned(routine.ty.bytes()), routine.ty, parts)
    }

    /// Stores every lane, the idle ones too, to scratch memory.
    pub fn store_array(&mut self, array: Value, vectors: &[Value]) {
        let access = Access::aligned(self.b.ty(vectors[0]).element().bytes());
        Window::untwisted(self.b, array).store(self.b, access, vectors.to_vec());
    }

    /// Takes the uniform terms and constant factors off a 64-bit value.
    fn indexed(&mut self, value: Value) -> Indexed {
        let source = self.source;
        let inst = &source[value];
        if let Some(stride) = self.stride(value).filter(|stride| stride.exact) {
            let base = self.base(value);
            return self.by_stride(base, stride.step);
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
                let indices = match self.stride(narrow).filter(|stride| stride.exact && source[narrow].ty == Type::I32)
                {
                    Some(stride) => Indices::Ramp(self.base(narrow), stride.step),
                    None => Indices::Vectors(
                        self.vectors(narrow).into_iter().map(|part| self.b.cast(cast, part, Type::I32)).collect(),
                    ),
                };
                let index = if cast == Cast::SExt { Index::Signed32 } else { Index::Unsigned32 };
                Indexed { base: zero, scale: 1, index, indices }
            }
            _ => Indexed { base: zero, scale: 1, index: Index::Wide, indices: Indices::Vectors(self.vectors(value)) },
        }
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
