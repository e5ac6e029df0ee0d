//! Gives the stacks of a kernel that recurses the size that the program has asked for.

use crate::ssa::*;
use rosehip_image::launch::{Header, LEAST_STACK_BYTES};
use std::mem::offset_of;

fn reads_size(inst: &Inst) -> bool {
    inst.op == Op::Parameter(offset_of!(Header, stack_bytes) as u32) && inst.ty == Type::I32
}

pub fn are_unsized(kernel: &Function) -> bool {
    kernel.any(reads_size)
}

/// An array that happens to have the size of a stack grows too, which does no harm.
pub fn size(kernel: &mut Function, bytes: u32) {
    kernel.privates.iter_mut().filter(|slot| slot.bytes == LEAST_STACK_BYTES).for_each(|stack| stack.bytes = bytes);
    kernel.expand(|b, inst| reads_size(inst).then(|| b.constant(Type::I32, bytes.into())));
}
