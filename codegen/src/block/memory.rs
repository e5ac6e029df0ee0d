//! Loads, stores and atomics for a gang: as whole vectors where lanes are neighbours, and otherwise lane by lane.

use super::gang::{Gang, Held, machine_type};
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

/// Lanes this many elements apart are still read as whole vectors, and picked out.
const WIDEST_STEP: i64 = 4;

impl Gang<'_> {
    /// Whether the memory is the worker's own. No other worker sees it, and its margins make a vector's idle lanes
    /// safe to read and to write back.
    fn is_scratch(&self, address: Value) -> bool {
        matches!(self.source[address].ty.space(), Some(Space::Shared | Space::Private))
    }

    /// How many elements of type `ty` lie from one lane's address to the next.
    fn element_step(&self, address: Value, ty: Type) -> Option<i64> {
        let (step, bytes) = (self.stride(address)?.step, i64::from(ty.bytes()));
        (step % bytes == 0).then_some(step / bytes)
    }

    fn plain_if_scratch(&self, access: Access, address: Value) -> Access {
        Access { volatile: access.volatile && !self.is_scratch(address), ..access }
    }

    pub fn load(&mut self, access: Access, ty: Type, address: Value) -> Held {
        let access = self.plain_if_scratch(access, address);
        if self.is_uniform(address) {
            let address = self.base(address);
            let value = self.b.load(ty, address, access);
            return self.exactly(value);
        }
        let gather = |this: &mut Self, is_likely| {
            let indexed = this.indexed(address);
            this.lanewise(Action::Load(access), ty, &indexed, &[], is_likely)
        };
        let is_near =
            |step: &i64| (-1..=1).contains(step) || ((2..=WIDEST_STEP).contains(step) && self.expands_accesses);
        let Some(step) = self.element_step(address, ty).filter(is_near) else {
            return Held::Vectors(gather(self, true));
        };
        let (base, mut usable) = self.strided(address);
        if step != 0 && !(step.abs() == 1 && self.is_scratch(address)) {
            let full = self.is_full();
            usable = self.b.and(usable, full);
        }
        let whole =
            |this: &mut Self| this.parts().map(|part| load_spaced(this.b, access, ty, base, step, part)).collect();
        Held::Vectors(self.if_else(usable, whole, |this| gather(this, false)))
    }

    pub fn store(&mut self, access: Access, address: Value, value: Value) {
        let access = self.plain_if_scratch(access, address);
        if self.is_uniform(address) {
            let (address, value) = (self.base(address), self.last_active(value));
            return self.b.store(address, value, access);
        }
        let (ty, values) = (machine_type(self.source[value].ty), self.vectors(value));
        let scatter = |this: &mut Self, is_likely| {
            let indexed = this.indexed(address);
            this.lanewise(Action::Store(access), ty, &indexed, std::slice::from_ref(&values), is_likely)
        };
        let Some(step) = self.element_step(address, ty).filter(|step| step.abs() == 1) else {
            scatter(self, true);
            return;
        };
        let ((base, guard), blends) = (self.strided(address), self.is_scratch(address));
        let full = self.is_full();
        let usable = if blends { guard } else { self.b.and(guard, full) };
        let whole = |this: &mut Self| {
            let mut values = values.clone();
            if blends {
                let merge = |this: &mut Self| {
                    let flags = this.flags(this.mask);
                    let merge_part = |part: usize| {
                        let old = load_spaced(this.b, access, ty, base, step, part);
                        this.b.select(flags[part], values[part], old)
                    };
                    (0..flags.len()).map(merge_part).collect()
                };
                values = this.if_else(full, |_| values.clone(), merge);
            }
            for (part, value) in values.into_iter().enumerate() {
                let value = if step < 0 { this.b.permute(value, value, (0..WIDTH.into()).rev()) } else { value };
                let start = vector_start(this.b, ty, base, step, part);
                this.b.store(start, value, element_access(access, ty));
            }
            Vec::new()
        };
        self.if_else(usable, whole, |this| scatter(this, false));
    }

    /// The value in the highest active lane, whose store is the one that lasts.
    fn last_active(&mut self, value: Value) -> Value {
        if self.is_uniform(value) {
            return self.base(value);
        }
        let (vectors, above) = (self.vectors(value), self.b.math(Math::clz, &[self.mask]));
        let above = self.b.unsigned(above, Type::I32);
        let lane = self.b.xor(above, 63);
        self.lane_of(&vectors, lane)
    }

    /// Gives nothing if the operation has no result, or none that is used.
    pub fn atomic(&mut self, atomic: Atomic, value: Value) -> Option<Held> {
        let inst = &self.source[value];
        let (address, operands) = (inst.args[0], &inst.args[1..]);
        let ty = operands.first().map_or(inst.ty, |&operand| self.source[operand].ty);
        let action = if self.is_scratch(address) { Action::Unshared(atomic.update) } else { Action::Atomic(atomic) };
        if self.is_uniform(address) {
            let address = self.base(address);
            if self.is_uniform(value) {
                let operands: Vec<_> = operands.iter().map(|&operand| self.base(operand)).collect();
                let old = action.perform(self.b, ty, address, &operands);
                return Some(self.exactly(old));
            }
            if let Some((update, neutral)) = combination(atomic.update, ty).filter(|_| !self.plan.used[value.index()]) {
                let total = self.reduce(update, neutral, operands[0]);
                action.perform(self.b, ty, address, &[total]);
                return None;
            }
        }
        let operands: Vec<_> = operands.iter().map(|&operand| self.vectors(operand)).collect();
        let indexed = self.indexed(address);
        let results = self.lanewise(action, ty, &indexed, &operands, matches!(action, Action::Unshared(_)));
        (!results.is_empty()).then_some(Held::Vectors(results))
    }

    /// Combines the active lanes of `value`, so that a single atomic operation does the work of them all.
    fn reduce(&mut self, update: Update, neutral: u64, value: Value) -> Value {
        let (vectors, flags) = (self.vectors(value), self.flags(self.mask));
        let b = &mut *self.b;
        let active: Vec<_> =
            flags.into_iter().zip(vectors).map(|(flags, vector)| b.select(flags, vector, neutral)).collect();
        lanewise::reduce(b, update, &active)
    }

    /// An access by each active lane. `is_likely` says that this is not just the fallback of a faster way.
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
        let arrays = self.b.add(self.place.worker_memory, u64::from(self.plan.frame.lane_arrays));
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
            let (base, zero) = (self.base(value), self.b.constant(Type::I32, 0));
            return Indexed { base, scale: stride.step as u64, index: Index::Unsigned32, indices: self.ramp(zero, 1) };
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

/// How the operands of several updates combine into one, and the operand that changes nothing.
fn combination(update: Update, ty: Type) -> Option<(Update, u64)> {
    let sign = 1 << (ty.bits() - 1);
    Some(match update {
        Update::Add | Update::Sub => (Update::Add, 0),
        Update::Or | Update::Xor | Update::UMax => (update, 0),
        Update::And | Update::UMin => (update, u64::MAX),
        Update::SMin => (update, sign - 1),
        Update::SMax | Update::FAdd => (update, sign),
        _ => return None,
    })
}

/// A vector is only as aligned as every one of its elements.
fn element_access(access: Access, ty: Type) -> Access {
    Access { align: access.align.min(ty.bytes()), ..access }
}

/// The lowest address of one vector's lanes, which lie `step` elements apart.
fn vector_start(b: &mut Builder, ty: Type, base: Value, step: i64, part: usize) -> Value {
    let lane = part as i64 * i64::from(WIDTH) + if step < 0 { i64::from(WIDTH) - 1 } else { 0 };
    b.add(base, (lane * step * i64::from(ty.bytes())) as u64)
}

/// Loads one vector's lanes, reading nothing beyond the first and the last of them.
fn load_spaced(b: &mut Builder, access: Access, ty: Type, base: Value, step: i64, part: usize) -> Value {
    let (start, access) = (vector_start(b, ty, base, step, part), element_access(access, ty));
    if step == 0 {
        let value = b.load(ty, start, access);
        return b.splat(value, WIDTH);
    }
    let (width, spacing) = (u32::from(WIDTH), step.unsigned_abs() as u32);
    let mut lanes = b.constant(ty.times(WIDTH), 0);
    for chunk in 0..spacing {
        let first = (chunk * width).min((width - 1) * (spacing - 1));
        let address = b.add(start, u64::from(first * ty.bytes()));
        let elements = b.load(ty.times(WIDTH), address, access);
        if step == 1 {
            return elements;
        }
        let pick = |lane: u32| match if step < 0 { width - 1 - lane } else { lane * spacing } {
            element if (first..first + width).contains(&element) => width + element - first,
            _ => lane,
        };
        lanes = b.permute(lanes, elements, (0..width).map(pick));
    }
    lanes
}
