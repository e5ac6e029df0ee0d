//! Loads, stores and atomics for a gang: as whole vectors where lanes are neighbours, and otherwise by `scattered`.

use super::gang::{Gang, Held};
use crate::routines::lanewise::{self, Action};
use crate::ssa::*;
use crate::worker::scratch::machine_type;

/// Lanes this many elements apart are still read as whole vectors, and picked out.
const WIDEST_STEP: i64 = 4;

impl Gang<'_> {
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
        let expands = self.expands_accesses;
        let is_near = |step: i64| (-1..=1).contains(&step) || ((2..=WIDEST_STEP).contains(&step) && expands);
        let Some(window) = self.window(address, ty).filter(|window| is_near(window.step)) else {
            return Held::Vectors(gather(self, true));
        };
        self.prefetch(address, window, ty);
        let readable = match window.step.abs() {
            0 => self.b.boolean(true),
            1 if self.is_scratch(address) => self.b.boolean(true),
            _ if access.volatile => self.is_full(),
            _ => self.is_readable(window, ty),
        };
        let (usable, parts) = (self.b.and(window.guard, readable), self.parts().len());
        Held::Vectors(self.if_else(usable, |this| window.load(this.b, access, ty, parts), |this| gather(this, false)))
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
        let Some(window) = self.window(address, ty).filter(|window| window.step.abs() == 1) else {
            scatter(self, true);
            return;
        };
        self.prefetch(address, window, ty);
        let (blends, full) = (self.is_scratch(address), self.is_full());
        let usable = if blends { window.guard } else { self.b.and(window.guard, full) };
        let merge = |this: &mut Self| {
            let (flags, old) = (this.flags(this.mask), window.load(this.b, access, ty, values.len()));
            (0..values.len()).map(|part| this.b.select(flags[part], values[part], old[part])).collect()
        };
        let whole = |this: &mut Self| {
            let values = if blends { this.if_else(full, |_| values.clone(), merge) } else { values.clone() };
            window.store(this.b, access, values);
            Vec::new()
        };
        self.if_else(usable, whole, |this| scatter(this, false));
    }

    /// The value in the highest active lane, whose store is the one that lasts.
    fn last_active(&mut self, value: Value) -> Value {
        if self.is_uniform(value) {
            return self.base(value);
        }
        let (vectors, active) = (self.vectors(value), self.on_mask(Mask::Bits, self.mask));
        let above = self.b.math(Math::clz, &[active]);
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
