//! Makes a kernel that indexes its arguments read them from global memory, where the runtime puts a copy.
//!
//! A GPU has its parameter in registers. To index that, its compiler would copy all of it for each thread.

use crate::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

pub fn are_indexed(kernel: &Function) -> bool {
    kernel.any(|inst| inst.op == Op::ParameterAddress)
}

pub fn read_from_memory(kernel: &mut Function) {
    kernel.expand(|b, inst| {
        (inst.op == Op::ParameterAddress).then(|| {
            let arguments = b.parameter(offset_of!(Header, arguments), inst.ty);
            b.offset(arguments, (size_of::<Header>() as u64).wrapping_neg())
        })
    });
}
