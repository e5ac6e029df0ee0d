//! Turns a GPU's form into what a Vulkan shader may say.
//!
//! | Pass | What it does |
//! |---|---|
//! | `arithmetic` | Writes out the functions of `OpenCL.std` that `GLSL.std.450` lacks, or promises less of |
//! | `memory` | Leaves only aligned accesses, to one kind of memory each, in widths that the device has there |
//! | `structure` | Nests the control flow |
//!
//! `spirv::shader` then writes pointers as numbers, and narrow integers as words.

pub mod arithmetic;
mod memory;
mod structure;

pub use memory::{PRIVATE_APERTURE, SHARED_APERTURE};
pub use structure::{Merge, Merges};

use crate::analysis::spaces;
use crate::ssa::*;
use crate::workarounds::{WEAK_ORDERS, hide_masks, memory_model};
use crate::{Lowered, Observer, Stage, Target, routines};
use rosehip_image::launch::DYNAMIC_SHARED_ALIGNMENT;
use rosehip_image::{Dialect, Features, Workarounds};

/// Drivers limit a work-item's private memory, and one work-item may carry many threads.
pub const MOST_PRIVATE_BYTES: u32 = 4096;

/// Why the kernel cannot keep its shared and private memory in the device's own, as a clause.
pub fn obstacle(kernel: &Function, target: &Target) -> Option<&'static str> {
    if target.dialect != Dialect::Vulkan {
        return None;
    }
    let escapes = spaces::escapes(kernel, Space::Shared);
    let may_need_wide_atomics = kernel.any(|inst| match (&inst.op, kernel.accessed_space(inst)) {
        (Op::Call(_), _) => escapes,
        (Op::Atomic(_), Some(space)) if kernel.accessed_type(inst).bits() == 64 => {
            space == Space::Shared || space == Space::Generic && escapes
        }
        _ => false,
    });
    if local_bytes(kernel, target) > target.layout.local_bytes {
        Some("it needs more shared memory than the device has")
    } else if lay_out(0, kernel.privates.iter().copied()).1 > MOST_PRIVATE_BYTES {
        Some("its private memory is too large for a shader")
    } else if may_need_wide_atomics && !target.features.contains(Features::SHARED_ATOMICS_64) {
        Some("the device has no 64-bit atomics in shared memory")
    } else {
        None
    }
}

/// The offset of each of a kernel's shared variables, that of its dynamic shared memory, and the size of them all.
pub fn lay_out_shared(kernel: &Function, target: &Target) -> (Vec<u32>, u32, u32) {
    let (offsets, end) = lay_out(0, kernel.shared.iter().copied());
    let start = end.next_multiple_of(DYNAMIC_SHARED_ALIGNMENT);
    let is_dynamic = kernel.any(|inst| inst.op == Op::DynamicShared);
    (offsets, start, if is_dynamic { start + target.layout.dynamic_bytes } else { end })
}

pub fn local_bytes(kernel: &Function, target: &Target) -> u32 {
    lay_out_shared(kernel, target).2
}

/// The module holds all its routines, and no `double` unless the device has it.
pub fn finish(lowered: &mut Lowered, target: &Target, observer: &mut dyn Observer) {
    let module = &mut lowered.module;
    memory::run(module, target.features);
    module.functions.iter_mut().for_each(routines::wide_division::substitute);
    routines::link(module, target.features);
    observer.module("words", Stage::Machine, &module.functions);
    let target = Target { workarounds: target.workarounds | WEAK_ORDERS, ..*target };
    for function in &mut module.functions {
        memory_model::weaken_orders(function, &target);
        arithmetic::write_out(function);
        if target.has(Workarounds::FAULTY_HALVES) {
            hide_masks(function);
        }
    }
    lowered.merges = module.functions.iter_mut().map(structure::run).collect();
    observer.module("structure", Stage::Reducible, &module.functions);
}
