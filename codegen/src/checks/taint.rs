//! Follows each undefined value, by its [taint](TAINT_SITE_SHIFT), to where it is used.
//!
//! Reading memory that nothing has written is no fault in itself, and neither is a shuffle from an idle lane. Libraries move
//! whole tiles, and then pass over the items that lie beyond the input. A value is *used* when it decides a branch, is part
//! of an address, or is stored in global memory. One that comes from shared memory may go back there, and stays undefined.
//! A taint is lost in private memory, in a vote and in a call.

use super::objects::Object;
use super::report::{key, report};
use super::roots::Origin;
use super::{Carried, Checker, Plan, Source, bits_of, has_flag, number, when};
use crate::ssa::*;
use rosehip_image::checks::*;
use rustc_hash::FxHashMap;

pub struct Taints {
    is_possible: Vec<bool>,
    known: FxHashMap<Value, Value>,
}

impl Taints {
    pub fn new(source: &Source, plan: &Plan) -> Self {
        let Source { function, regions, roots, .. } = source;
        let mut is_possible = vec![false; function.value_count()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for value in function.values_in(&regions.cfg.order) {
                let inst = &function[value];
                let may_be = match inst.op {
                    Op::Load(_) => {
                        let is_private = function.accessed_space(inst) == Some(Space::Private);
                        plan.has(Checks::INIT) && !is_private && roots.origin(function, inst.args[0]) != Origin::Runtime
                    }
                    Op::Shuffle if plan.has(Checks::SYNC) => true,
                    Op::Atomic(_) | Op::Ballot | Op::Call(_) => false,
                    _ => inst.ty != Type::VOID && inst.args.iter().any(|arg| is_possible[arg.index()]),
                };
                changed |= std::mem::replace(&mut is_possible[value.index()], may_be) != may_be;
            }
        }
        Self { is_possible, known: FxHashMap::default() }
    }
}

fn either(b: &mut Builder, left: Value, right: Value) -> Value {
    match (b.known(left), b.known(right)) {
        _ if left == right => left,
        (Some(0), _) => right,
        (_, Some(0)) => left,
        _ => b.greatest(Compare::ULt, left, right),
    }
}

fn new_taint(b: &mut Builder, site: Value, payload: Value) -> Value {
    let site = b.unsigned(site, Type::I64);
    let high = b.shl(site, u64::from(TAINT_SITE_SHIFT));
    b.add(high, payload)
}

fn repeated(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Whether all of some bits are undefined, given their shadow.
fn is_undefined(b: &mut Builder, shadow: Value, bits: Value) -> Value {
    let (is_unwritten, is_poison) = (b.compare(Compare::Eq, shadow, 0), b.compare(Compare::Eq, bits, repeated(POISON)));
    let (is_fresh, is_marked) = (b.and(is_unwritten, is_poison), b.compare(Compare::Eq, shadow, repeated(UNDEFINED)));
    b.or(is_fresh, is_marked)
}

/// A store that is more aligned than it is wide is to a struct's field, and padding may follow. Nothing writes that, and
/// libraries copy it word by word.
fn define_padding(b: &mut Builder, object: Object, align: u32, bytes: u32) {
    if align > bytes {
        let position = object.position(b);
        let start = b.and(position, !(u64::from(align) - 1));
        let (shadow, written) = (b.add(object.shadow, start), b.constant(Type::integer(8 * align), repeated(WRITTEN)));
        b.store(shadow, written, Access::aligned(1));
    }
}

impl Checker<'_> {
    fn taint(&mut self, value: Value) -> Value {
        self.taints.known.get(&value).copied().unwrap_or_else(|| number(&mut self.b, 0))
    }

    fn taint_of_any(&mut self, values: &[Value]) -> Value {
        values.iter().fold(number(&mut self.b, 0), |all, &value| {
            let own = self.taint(value);
            either(&mut self.b, all, own)
        })
    }

    pub(super) fn carry_taint(&mut self, phi: Value, operand: Value) {
        if self.taints.is_possible[phi.index()] {
            let taint = self.taint(operand);
            self.carry(phi, Carried::Taint, taint);
        }
    }

    pub(super) fn receive_taint(&mut self, phi: Value) {
        if self.taints.is_possible[phi.index()] {
            let taint = self.receive(phi, Carried::Taint, Type::I64);
            self.taints.known.insert(phi, taint);
        }
    }

    /// For an instruction that only computes.
    pub(super) fn spread_taint(&mut self, value: Value) {
        if !self.taints.is_possible[value.index()] {
            return;
        }
        let function = &self.source.function;
        let inst = &function[value];
        let is_field =
            |part: &Value| matches!(function[*part].op, Op::Cast(Cast::ZExt) | Op::Binary(Binary::Shl | Binary::And));
        let taint = match (&inst.op, &inst.args[..]) {
            (Op::Shuffle, _) => self.shuffle_taint(value),
            (Op::Select, &[condition, yes, no]) => {
                let (choice, own, yes, no) =
                    (self.value(condition), self.taint(condition), self.taint(yes), self.taint(no));
                let chosen = self.b.select(choice, yes, no);
                either(&mut self.b, own, chosen)
            }
            // Bytes that are packed into a word may be taken apart again.
            (Op::Binary(Binary::Or), &[left, right]) if !inst.ty.is_bool() && inst.args.iter().all(is_field) => {
                let (left, right) = (self.taint(left), self.taint(right));
                self.b.least(Compare::ULt, left, right)
            }
            // An operand that is defined may settle the result by itself.
            (&Op::Binary(op @ (Binary::And | Binary::Or | Binary::Mul)), &[left, right]) => {
                let mut taint = self.taint_of_any(&inst.args);
                for (side, other) in [(left, right), (right, left)] {
                    let (bits, own, other) = (self.value(side), self.taint(side), self.taint(other));
                    let b = &mut self.b;
                    if b.known(other) != Some(0) {
                        let settles = match (op, inst.ty.is_bool()) {
                            (Binary::Or, true) => bits,
                            (_, true) => b.not(bits),
                            (_, false) => b.compare(Compare::Eq, bits, if op == Binary::Or { u64::MAX } else { 0 }),
                        };
                        let is_defined = b.compare(Compare::Eq, own, 0);
                        let (settles, none) = (b.and(settles, is_defined), number(b, 0));
                        taint = b.select(settles, none, taint);
                    }
                }
                taint
            }
            _ => self.taint_of_any(&inst.args),
        };
        self.taints.known.insert(value, taint);
    }

    fn shuffle_taint(&mut self, shuffle: Value) -> Value {
        let args = &self.source.function[shuffle].args;
        let (source, of_source, mut taint) = (self.value(args[1]), self.taint(args[1]), self.taint(args[0]));
        if self.b.known(taint) != Some(0) {
            let b = &mut self.b;
            let [low, high] = b.words(taint).map(|half| {
                let moved = b.emit(Op::Shuffle, Type::I32, &[half, source]);
                b.unsigned(moved, Type::I64)
            });
            let high = b.shl(high, 32);
            taint = b.or(high, low);
        }
        if self.plan.has(Checks::SYNC) {
            let (site, active) = (self.site(shuffle), self.active_lanes());
            let b = &mut self.b;
            let lane = b.and(source, u64::from(self.plan.warp_size) - 1);
            let lane = b.unsigned(lane, Type::I64);
            let (from_lane, payload) = (b.lshr(active, lane), b.add(lane, LEAST_ADDRESS));
            let (is_active, own) = (has_flag(b, from_lane, 1), new_taint(b, site, payload));
            taint = b.select(is_active, taint, own);
        }
        either(&mut self.b, taint, of_source)
    }

    fn report_taint(&mut self, taint: Value) {
        let is_tainted = self.b.is_set(taint);
        when(&mut self.b, is_tainted, |b| {
            let site = b.lshr(taint, u64::from(TAINT_SITE_SHIFT));
            let (site, offset) = (b.unsigned(site, Type::I32), b.and(taint, low_bits(TAINT_SITE_SHIFT)));
            let (key, nothing) = (key(b, site, Fault::Undefined), Object::nothing(b));
            report(b, self.plan, key, Object { offset, ..nothing }, nothing.size);
        });
    }

    pub(super) fn require_defined(&mut self, values: &[Value]) {
        let taint = self.taint_of_any(values);
        self.report_taint(taint);
    }

    /// Comes before an access. It has no object if its memory has no shadow.
    pub(super) fn require_defined_operands(&mut self, access: Value, object: Option<Object>) {
        let function = &self.source.function;
        let inst = &function[access];
        let (of_address, mut of_values) = (self.taint(inst.args[0]), self.taint_of_any(&inst.args[1..]));
        let b = &mut self.b;
        let none = number(b, 0);
        if function.accessed_space(inst) == Some(Space::Private) {
            of_values = none;
        } else if let Some(object) = object.filter(|_| b.known(of_values) != Some(0)) {
            let payload = b.and(of_values, low_bits(TAINT_SITE_SHIFT));
            let (is_from_shared, is_shared) =
                (b.compare(Compare::ULt, payload, LEAST_ADDRESS), has_flag(b, object.flags, SHARED));
            let (stays, is_private) = (b.and(is_from_shared, is_shared), has_flag(b, object.flags, PRIVATE));
            let is_kept = b.or(stays, is_private);
            of_values = b.select(is_kept, none, of_values);
        }
        let taint = either(b, of_address, of_values);
        self.report_taint(taint);
    }

    /// The address of an access's shadow, and the taint of what it reads if that is undefined.
    fn shadow_of(&mut self, access: Value, object: Object) -> (Value, Value) {
        let site = self.site(access);
        let b = &mut self.b;
        let (position, address, is_shared) = (object.position(b), object.address(b), has_flag(b, object.flags, SHARED));
        let payload = b.select(is_shared, object.offset, address);
        (b.add(object.shadow, position), new_taint(b, site, payload))
    }

    /// Comes before an access. An atomic operation that computes with what was there uses it.
    pub(super) fn check_update(&mut self, access: Value, object: Object, is_shadowed: Value) {
        let inst = &self.source.function[access];
        let Op::Atomic(Atomic { update, .. }) = inst.op else { return };
        if !self.plan.has(Checks::INIT) || matches!(update, Update::Store | Update::Exchange) {
            return;
        }
        let ty = Type::integer(inst.ty.bits());
        when(self, is_shadowed, |this| {
            let ((shadow, taint), pointer) = (this.shadow_of(access, object), this.value(inst.args[0]));
            let b = &mut this.b;
            let address = b.cast(Cast::PtrToInt, pointer, Type::I64);
            let [shadow, bits] = [shadow, address].map(|address| b.load(ty, address, Access::aligned(1)));
            let is_undefined = is_undefined(b, shadow, bits);
            let taint = b.select(is_undefined, taint, 0);
            this.report_taint(taint);
        });
    }

    /// Comes after an access.
    pub(super) fn shadow_access(&mut self, access: Value, object: Object, is_shadowed: Value, result: Option<Value>) {
        let inst = &self.source.function[access];
        if !self.plan.has(Checks::INIT) || self.b.known(is_shadowed) == Some(0) {
            return;
        }
        let ty = Type::integer(self.source.function.accessed_type(inst).bits());
        if inst.op.writes() {
            let stored = self.taint_of_any(&inst.args[1..]);
            self.if_then(is_shadowed, |this| {
                let (shadow, _) = this.shadow_of(access, object);
                let b = &mut this.b;
                if let Op::Store(Access { align, .. }) = inst.op {
                    define_padding(b, object, align.min(8), ty.bytes());
                }
                let (is_tainted, is_shared) = (b.is_set(stored), has_flag(b, object.flags, SHARED));
                let (stays, undefined) = (b.and(is_tainted, is_shared), b.constant(ty, repeated(UNDEFINED)));
                let state = b.select(stays, undefined, repeated(WRITTEN));
                b.store(shadow, state, Access::aligned(1));
            });
        } else if let Some(loaded) = result.filter(|_| self.taints.is_possible[access.index()]) {
            let taint = self.if_then_or(is_shadowed, |this| {
                let (shadow, taint) = this.shadow_of(access, object);
                let b = &mut this.b;
                let (shadow, bits) = (b.load(ty, shadow, Access::aligned(1)), bits_of(b, loaded));
                let is_undefined = is_undefined(b, shadow, bits);
                vec![(b.select(is_undefined, taint, 0), number(b, 0))]
            })[0];
            self.taints.known.insert(access, taint);
        }
    }
}
