//! Loads, stores and atomics for a gang: as whole vectors where lanes are neighbours, and otherwise by `scattered`.

use super::gang::{Gang, Held};
use crate::routines::lanewise::{self, Action, WIDTH};
use crate::ssa::*;
use crate::worker::scratch::machine_type;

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
        let gather = |this: &mut Self, is_likely| this.scattered(Action::Load(access), ty, address, &[], is_likely);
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
        let operands = std::slice::from_ref(&values);
        let scatter =
            |this: &mut Self, is_likely| this.scattered(Action::Store(access), ty, address, operands, is_likely);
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
        let results = self.scattered(action, ty, address, &operands, matches!(action, Action::Unshared(_)));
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
pub fn vector_start(b: &mut Builder, ty: Type, base: Value, step: i64, part: usize) -> Value {
    let lane = part as i64 * i64::from(WIDTH) + if step < 0 { i64::from(WIDTH) - 1 } else { 0 };
    b.add(base, (lane * step * i64::from(ty.bytes())) as u64)
}

/// Loads one vector's lanes, reading nothing beyond the first and the last of them.
pub fn load_spaced(b: &mut Builder, access: Access, ty: Type, base: Value, step: i64, part: usize) -> Value {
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
