//! Chooses how a CPU makes each masked access: once for the gang, as whole vectors, or lane by lane.
//!
//! Where the best way depends on the mask or on a stride's guard, the code tests for it and falls back on a slower one.

mod scattered;
mod spans;

pub use scattered::Unrolling;
pub use spans::contiguous_step;

use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;

/// Lanes this many elements apart are still read as whole vectors, and picked out.
const WIDEST_STEP: i64 = 4;

/// One masked access.
struct Choice<'a> {
    source: &'a Shaped,
    action: Action,
    /// The type of what each lane reads or writes.
    ty: Type,
    address: Value,
    operands: &'a [Value],
    mask: Value,
    /// Whether accesses that go lane by lane may be unrolled here.
    may_unroll: bool,
}

pub fn choose(source: &Shaped, unrolling: Unrolling) -> Function {
    let used = source.function.used();
    let homes = source.function.homes();
    let mut function = source.function.clone();
    function.expand_values(|b, value| {
        let inst = &source[value];
        let (&Op::Masked(action), &[address, ref operands @ .., mask]) = (&inst.op, &inst.args[..]) else {
            return None;
        };
        let choice = Choice {
            source,
            action: if source[address].ty.points_within_block() { action.unshared() } else { action },
            ty: operands.first().map_or(inst.ty, |&operand| source[operand].ty),
            address,
            operands,
            mask,
            may_unroll: unrolling.applies(&source.regions, homes[value.index()]?),
        };
        let result = match choice.action {
            Action::Load(access) => Some(choice.load(b, access)),
            Action::Store(access) => choice.store(b, access),
            _ => choice.atomic(b, source.is_uniform(value), used[value.index()]),
        };
        Some(result.unwrap_or(address))
    });
    function.remove_dead_code();
    function
}

impl Choice<'_> {
    /// Whether the memory is the worker's own. No other worker sees it, and its margins make a vector's idle lanes
    /// safe to read and to write back.
    fn is_scratch(&self) -> bool {
        self.source[self.address].ty.points_within_block()
    }

    fn is_full(&self, b: &mut Builder) -> Value {
        self.source.every(b, self.mask)
    }

    /// The access, made once for the gang.
    fn once(&self, b: &mut Builder, operands: &[Value]) -> Value {
        self.action.perform(b, self.ty, self.address, operands)
    }

    fn load(&self, b: &mut Builder, access: Access) -> Value {
        if self.source.is_uniform(self.address) {
            return self.once(b, &[]);
        }
        let is_near = |step: i64| (-1..=1).contains(&step) || ((2..=WIDEST_STEP).contains(&step) && self.may_unroll);
        let Some(span) = self.span(b, is_near) else { return self.scattered(b, true)[0] };
        let is_readable = match span.step.abs() {
            0 => b.boolean(true),
            1 if self.is_scratch() => b.boolean(true),
            _ if access.volatile => self.is_full(b),
            _ => self.is_readable(b, span),
        };
        let is_usable = b.and(span.guard, is_readable);
        b.if_else(is_usable, |b| vec![span.access(b, access, self.ty, &[])], |b| self.scattered(b, false))[0]
    }

    fn store(&self, b: &mut Builder, access: Access) -> Option<Value> {
        let value = self.operands[0];
        if self.source.is_uniform(self.address) {
            let last = match self.source.is_uniform(value) {
                true => value,
                false => b.gang(Gang::LastActive, self.ty, &[value, self.mask]),
            };
            return Some(self.once(b, &[last]));
        }
        let Some(span) = self.span(b, |step| step.abs() == 1) else { return self.scattered(b, true).pop() };
        let is_full = self.is_full(b);
        let blend = |b: &mut Builder| {
            let is_active = b.on_mask(Mask::Has, self.mask);
            let old = span.access(b, access, self.ty, &[]);
            vec![b.select(is_active, value, old)]
        };
        let whole = |b: &mut Builder| {
            let all = if self.is_scratch() { b.if_else(is_full, |_| vec![value], blend) } else { vec![value] };
            span.access(b, access, Type::VOID, &all);
            Vec::new()
        };
        let is_usable = if self.is_scratch() { span.guard } else { b.and(span.guard, is_full) };
        b.if_else(is_usable, whole, |b| self.scattered(b, false)).pop()
    }

    /// `is_uniform` and `is_used` are about the result.
    fn atomic(&self, b: &mut Builder, is_uniform: bool, is_used: bool) -> Option<Value> {
        if self.source.is_uniform(self.address) {
            if is_uniform {
                return Some(self.once(b, self.operands));
            }
            if let Some((update, neutral)) = combination(self.action.update(), self.ty).filter(|_| !is_used) {
                let is_active = b.on_mask(Mask::Has, self.mask);
                let own = b.select(is_active, self.operands[0], neutral);
                let total = b.gang(Gang::Reduce(update), self.ty, &[own]);
                return Some(self.once(b, &[total]));
            }
        }
        self.scattered(b, self.is_scratch()).pop()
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
