//! The words that all of a launch's workers share.

use crate::ssa::*;
use rosehip_image::launch::{Counters, Header};
use std::mem::offset_of;

pub fn address(b: &mut Builder, offset: usize) -> Value {
    let scratch = b.parameter(offset_of!(Header, scratch), Type::I64);
    b.add(scratch, offset as u64)
}

/// Adds one to the counter at this offset, and gives what it was.
pub fn take(b: &mut Builder, offset: usize) -> Value {
    let operands = [address(b, offset), b.constant(Type::I32, 1)];
    b.relaxed(Update::Add, Type::I32, &operands)
}

pub fn end_launch(b: &mut Builder) {
    let operands = [address(b, offset_of!(Counters, ended)), b.constant(Type::I32, 1)];
    b.relaxed(Update::Store, Type::I32, &operands);
}

/// Whether a thread has trapped.
pub fn has_ended(b: &mut Builder, may_trap: bool) -> Value {
    if !may_trap {
        return b.boolean(false);
    }
    let address = address(b, offset_of!(Counters, ended));
    let ended = b.relaxed(Update::Load, Type::I32, &[address]);
    b.is_set(ended)
}

/// Says that a worker has finished. The last to do so clears the counters for the next launch.
pub fn sign_off(b: &mut Builder) {
    let operands = [address(b, offset_of!(Counters, finished)), b.constant(Type::I32, 1)];
    let add = Atomic { update: Update::Add, order: Order::AcquireRelease, scope: Scope::Device };
    let before = b.emit(Op::Atomic(add), Type::I32, &operands);
    let count = b.add(before, 1);
    let workers = b.parameter(offset_of!(Header, workers), Type::I32);
    let is_last = b.compare(Compare::Eq, count, workers);
    b.if_then(is_last, |b| {
        for offset in (0..size_of::<Counters>()).step_by(size_of::<u32>()) {
            let operands = [address(b, offset), b.constant(Type::I32, 0)];
            b.relaxed(Update::Store, Type::I32, &operands);
        }
    });
}
