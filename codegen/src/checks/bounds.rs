//! Guards each access, so that a bad one is reported and not made.
//!
//! An access that is aligned and lies in its pointer's object is good. Any other has yet to be *settled* by its own address,
//! since its root may lie outside the allocation that it is meant for. Shadows are read only in the first case.

use super::objects::{Locals, Object};
use super::report::{key, report};
use super::roots::Origin;
use super::{Checker, Plan, for_each, has_flag, heap, number, when};
use crate::ssa::*;
use rosehip_image::checks::*;

/// An access that is not plainly good. The sizes have 64 bits.
#[derive(Clone, Copy)]
struct Doubt {
    site: Value,
    bytes: Value,
    /// The bits that must be zero in its address.
    low_bits: Value,
    writes: Value,
    object: Object,
}

fn is_aligned(b: &mut Builder, object: Object, low_bits: Value) -> Value {
    let address = object.address(b);
    let odd = b.and(address, low_bits);
    b.compare(Compare::Eq, odd, 0)
}

impl Checker<'_> {
    pub(super) fn access(&mut self, access: Value) -> Value {
        let source = self.source;
        let inst = &source.function[access];
        let origin = source.roots.origin(&source.function, inst.args[0]);
        if origin == Origin::Runtime || !self.plan.has(!Checks::SYNC) {
            self.require_defined_operands(access, None);
            return self.copy(access);
        }
        let bytes = source.function.accessed_type(inst).bytes();
        let align =
            if let Op::Load(Access { align, .. }) | Op::Store(Access { align, .. }) = inst.op { align } else { bytes };
        let (object, site) = (self.object(inst.args[0]), self.site(access));
        let b = &mut self.b;
        let [bytes, low_bits] = [bytes, align - 1].map(|count| number(b, count.into()));
        let doubt = Doubt { site, bytes, low_bits, writes: b.boolean(inst.op.writes()), object };
        let (is_inside, is_aligned) = (object.holds(b, bytes), is_aligned(b, object, low_bits));
        let is_plain = b.and(is_inside, is_aligned);
        let (is_doubtful, always) = (b.not(is_plain), b.boolean(true));

        let is_good = if origin == Origin::Variable {
            when(b, is_doubtful, |b| doubt.report(b, self.plan, is_inside));
            is_plain
        } else {
            // A call's result counts as differing between threads, which would make barriers after a uniform load divergent.
            let is_uniform = source.is_kernel && source.divergence.shape(&source.function, inst.args[0]).is_uniform();
            let settle = if is_uniform { Doubt::settle } else { Doubt::call };
            b.if_then_or(is_doubtful, |b| vec![(settle(doubt, b, self.plan, self.locals), always)])[0]
        };
        let has_shadow = b.is_set(object.shadow);
        let is_shadowed = b.and(is_plain, has_shadow);

        self.require_defined_operands(access, Some(object));
        self.check_race(access, object, is_shadowed);
        self.check_update(access, object, is_shadowed);
        let is_made = if self.plan.has(Checks::MEMORY) { is_good } else { always };
        let result = self.if_then_or(is_made, |this| {
            let result = this.copy(access);
            Vec::from_iter((inst.ty != Type::VOID).then(|| (result, this.b.constant(this.b.ty(result), 0))))
        });
        self.check_simultaneous_writes(access, object, is_shadowed);
        self.shadow_access(access, object, is_shadowed, result.first().copied());
        result.first().copied().unwrap_or(always)
    }
}

impl Doubt {
    fn report(self, b: &mut Builder, plan: &Plan, is_inside: Value) {
        if plan.has(Checks::MEMORY) {
            let [misaligned, outside] = [Fault::Misaligned, Fault::Outside].map(|fault| key(b, self.site, fault));
            let (key, nothing) = (b.select(is_inside, misaligned, outside), number(b, 0));
            report(b, plan, key, self.object, nothing);
        }
    }

    /// Gives whether the access is good.
    fn settle(self, b: &mut Builder, plan: &Plan, locals: Option<Locals>) -> Value {
        let hint = self.object;
        let (address, is_strict) = (hint.address(b), has_flag(b, hint.flags, STRICT));
        let found = Object::find(b, address, locals);
        let found = heap::block_or(b, address, found);
        let (is_held, is_of_heap) = (found.holds(b, self.bytes), has_flag(b, found.flags, HEAP));
        let is_better = b.or(is_held, is_of_heap);
        let is_lenient = b.not(is_strict);
        let is_taken = b.and(is_better, is_lenient);
        let object = Object::choose(b, is_taken, found, hint);

        let (is_held, is_freed) = (object.holds(b, self.bytes), has_flag(b, object.flags, FREED));
        let is_live = b.not(is_freed);
        let (is_inside, is_aligned) = (b.and(is_held, is_live), is_aligned(b, object, self.low_bits));
        let is_good = b.and(is_inside, is_aligned);
        let is_bad = b.not(is_good);
        b.if_then(is_bad, |b| Self { object, ..self }.report(b, plan, is_inside));
        if plan.has(Checks::INIT) {
            let (has_shadow, is_written) = (b.is_set(object.shadow), b.and(is_inside, self.writes));
            let marks = b.and(has_shadow, is_written);
            when(b, marks, |b| {
                let position = object.position(b);
                let first = b.add(object.shadow, position);
                let range = [first, b.add(first, self.bytes), number(b, 1)];
                for_each(b, range, |b, address| {
                    let written = b.constant(Type::I8, WRITTEN.into());
                    b.store(address, written, Access::aligned(1));
                });
            });
        }
        is_good
    }

    fn call(self, b: &mut Builder, plan: &Plan, locals: Option<Locals>) -> Value {
        let mut args = vec![self.site, self.bytes, self.low_bits, self.writes];
        args.extend(self.object.fields());
        args.extend(locals.iter().flat_map(|locals| [locals.table, locals.count]));
        b.call(plan.settle, &args, &[Type::BOOL])[0]
    }
}

/// What [`Doubt::call`] calls.
pub fn settling_function(plan: &Plan) -> Function {
    let mut builder = Builder::default();
    let b = &mut builder;
    let [site, bytes, low_bits, writes] = [Type::I32, Type::I64, Type::I64, Type::BOOL].map(|ty| b.add_parameter(ty));
    let object = Object::of(&Object::nothing(b).fields().map(|_| b.add_parameter(Type::I64)));
    let locals =
        (plan.locals > 0).then(|| Locals { table: b.add_parameter(Type::PTR), count: b.add_parameter(Type::I64) });
    b.function.signature.results = vec![Type::BOOL];
    b.function.signature.is_cold = true;
    b.go_on();
    let is_good = Doubt { site, bytes, low_bits, writes, object }.settle(b, plan, locals);
    b.give(&[is_good]);
    builder.function
}
