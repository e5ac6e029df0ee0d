//! Moves a block's shared and private memory to a slot of scratch memory, after which every pointer is a global one.
//!
//! A slot holds static and then dynamic shared memory, and each thread's private variables.

use super::{Plan, element, groups};
use crate::analysis::spaces;
use crate::indices::{known_block_size, thread_number, volume};
use crate::passes::canonical;
use crate::shader::{self, MOST_PRIVATE_BYTES};
use crate::ssa::*;
use crate::{Target, worker};
use rosehip_image::launch::{Header, SCRATCH_ALIGNMENT};
use rosehip_image::{ScratchSlot, Workarounds};
use std::mem::offset_of;

const GLOBAL: Type = Type::pointer(Space::Global);

/// Whether that is known without lowering the kernel.
pub fn is_needed(function: &Function, target: &Target) -> bool {
    let bytes = |slots: &[Slot]| lay_out(0, slots.iter().copied()).1;
    let mixes_spaces = || spaces::escapes(function, Space::Shared) || spaces::escapes(function, Space::Private);
    function.uses_shared_memory() && bytes(&function.shared).max(1) > target.layout.local_bytes
        || bytes(&function.privates) > MOST_PRIVATE_BYTES
        || function.any(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate))
        || target.has(Workarounds::NO_GENERIC_POINTERS) && mixes_spaces()
        || target.has(Workarounds::FAULTY_VECTORISER) && spaces::escapes(function, Space::Private)
        || shader::obstacle(function, target).is_some()
}

/// The kernel comes first. Its callees have no variables of their own.
pub fn relocate(functions: &mut [Function], plan: &Plan) -> ScratchSlot {
    functions.iter_mut().for_each(|function| function.change_types(|ty| ty.space().map_or(ty, |_| GLOBAL)));
    let kernel = &mut functions[0];
    let thread_alignment = kernel.privates.iter().map(|slot| slot.align).max().unwrap_or(1);
    let (shared, shared_end) = lay_out(0, std::mem::take(&mut kernel.shared));
    let (privates, privates_end) = lay_out(0, std::mem::take(&mut kernel.privates));
    let slot = ScratchSlot {
        fixed_bytes: shared_end.next_multiple_of(SCRATCH_ALIGNMENT as u32),
        thread_bytes: privates_end.next_multiple_of(thread_alignment),
    };

    let body = kernel.split_block(BlockId::ENTRY, 0);
    let parts = kernel.edit(|b| {
        let parts = Parts::find(b, slot, plan);
        b.end(End::Jump(body));
        parts
    });
    kernel.expand(|b, inst| match inst.op {
        Op::Shared(at) => Some(b.offset(parts.start, u64::from(shared[at as usize]))),
        Op::DynamicShared => Some(b.offset(parts.start, u64::from(slot.fixed_bytes))),
        Op::Private(at) => Some(b.offset(parts.own, u64::from(privates[at as usize]))),
        Op::IsShared => Some(is_between(b, inst.args[0], parts.start, parts.privates)),
        Op::IsPrivate => Some(is_between(b, inst.args[0], parts.privates, parts.end)),
        _ => None,
    });
    canonical::run(kernel);
    slot
}

/// Addresses in a block's slot.
struct Parts {
    start: Value,
    /// Those of all the threads, and the running thread's.
    privates: Value,
    own: Value,
    end: Value,
}

impl Parts {
    fn find(b: &mut Builder, slot: ScratchSlot, plan: &Plan) -> Self {
        let number = groups::number_in_batch(b);
        let start = worker::scratch::slot(b, number);
        let start = b.cast(Cast::IntToPtr, start, GLOBAL);
        let dynamic = b.parameter(offset_of!(Header, dynamic_shared_bytes), Type::I32);
        let dynamic = b.unsigned(dynamic, Type::I64);
        let shared_end = b.add(dynamic, u64::from(slot.fixed_bytes) + SCRATCH_ALIGNMENT - 1);
        let shared_end = b.and(shared_end, !(SCRATCH_ALIGNMENT - 1));
        let privates = b.offset(start, shared_end);
        let size = known_block_size(b, plan.shape);
        let threads = volume(b, size);
        let thread = thread_number(b, plan.shape);
        let [own, end] = [thread, threads].map(|index| element(b, privates, index, slot.thread_bytes));
        Self { start, privates, own, end }
    }
}

fn is_between(b: &mut Builder, pointer: Value, start: Value, end: Value) -> Value {
    let [address, start, end] = [pointer, start, end].map(|pointer| b.cast(Cast::PtrToInt, pointer, Type::I64));
    let [offset, bytes] = [address, end].map(|address| b.sub(address, start));
    b.compare(Compare::ULt, offset, bytes)
}
