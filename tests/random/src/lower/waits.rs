//! Signals and locks, as `host.h` spells them.

use super::{Lowering, machine_type};
use crate::syntax::*;
use rosehip_codegen::ssa::{Access, Atomic, Compare, Op, Order, Scope, Structured, Type, Update, Value};

const FENCE: Op = Op::Fence(Order::Sequential, Scope::Device);

fn atomic(update: Update, order: Order) -> Op {
    Op::Atomic(Atomic { update, order, scope: Scope::Device })
}

impl Lowering<'_> {
    fn next_element(&mut self, address: Value, ty: Type) -> Value {
        self.b.offset(address, u64::from(ty.bytes()))
    }

    pub fn post(&mut self, Signal { array, spelling, has_mailbox }: Signal, index: &Expression) {
        let flag = self.element(array, index);
        let value = self.converted(index, self.kernel.arrays[array].ty);
        let value = self.b.mul(value, SIGNAL_FACTOR as u64);
        let value = self.b.or(value, 1);
        let ty = self.b.ty(value);
        if has_mailbox {
            let mailbox = self.next_element(flag, ty);
            self.b.store(mailbox, value, self.access(array));
            self.b.effect(FENCE);
        }
        let (op, result) = match spelling {
            Spelling::Acquire => (atomic(Update::Store, Order::Release), Type::VOID),
            Spelling::Relaxed => (atomic(Update::Store, Order::Relaxed), Type::VOID),
            Spelling::Volatile | Spelling::Clobbered | Spelling::Fenced => {
                (Op::Store(Access { volatile: true, ..self.access(array) }), Type::VOID)
            }
            _ => (atomic(Update::Exchange, Order::Relaxed), ty),
        };
        self.b.emit(op, result, &[flag, value]);
    }

    pub fn wait(&mut self, Signal { array, spelling, has_mailbox }: Signal, index: &Expression) -> Value {
        let flag = self.element(array, index);
        let ty = machine_type(self.kernel.arrays[array].ty);
        let access = self.access(array);
        let seen = self.until(|this| {
            let b = &mut this.b;
            let zero = b.constant(ty, 0);
            let seen = match spelling {
                Spelling::AddZero => b.relaxed(Update::Add, ty, &[flag, zero]),
                Spelling::OrZero => b.relaxed(Update::Or, ty, &[flag, zero]),
                Spelling::CompareExchange => b.relaxed(Update::CompareExchange, ty, &[flag, zero, zero]),
                Spelling::Acquire => b.emit(atomic(Update::Load, Order::Acquire), ty, &[flag]),
                Spelling::Relaxed => b.relaxed(Update::Load, ty, &[flag]),
                Spelling::Volatile => b.load(ty, flag, Access { volatile: true, ..access }),
                Spelling::Clobbered | Spelling::Fenced => {
                    b.effect(if spelling == Spelling::Fenced { FENCE } else { Op::Clobber });
                    b.load(ty, flag, access)
                }
            };
            (seen, b.is_set(seen))
        });
        if !has_mailbox {
            return seen;
        }
        self.b.effect(FENCE);
        let mailbox = self.next_element(flag, ty);
        self.b.load(ty, mailbox, access)
    }

    pub fn locked(&mut self, Lock { array, compares, is_enclosed }: Lock, operands: &[Expression]) {
        let lock = self.element(array, &operands[0]);
        let value = self.converted(&operands[1], self.kernel.arrays[array].ty);
        let ty = self.b.ty(value);
        let [free, held] = [0, 1].map(|bits| self.b.constant(ty, bits));
        let section = |this: &mut Self| {
            let address = this.next_element(lock, ty);
            this.b.effect(FENCE);
            let sum = this.b.load(ty, address, this.access(array));
            let sum = this.b.add(sum, value);
            this.b.store(address, sum, this.access(array));
            this.b.effect(FENCE);
            this.b.relaxed(Update::Exchange, ty, &[lock, free]);
        };
        self.until(|this| {
            let old = if compares {
                this.b.relaxed(Update::CompareExchange, ty, &[lock, held, free])
            } else {
                this.b.relaxed(Update::Exchange, ty, &[lock, held])
            };
            let has_won = this.b.compare(Compare::Eq, old, free);
            is_enclosed.then(|| this.if_then(has_won, section));
            (old, has_won)
        });
        (!is_enclosed).then(|| section(self));
    }
}
