//! The native form: a work-item for each thread, on the driver's own barriers and sub-groups, where that gives HIP's
//! results.

mod skips;
mod sub_groups;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::lockstep::{self, is_partly_reached};
use crate::analysis::loops::Loops;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::analysis::shape::Group;
use crate::analysis::spaces;
use crate::disguise;
use crate::ssa::*;
use rosehip_image::{NativeForm, Warps};

/// The kernel in this form, or else what would make that wrong, as a clause.
pub fn variant(kernel: &Kernel, regions: &Regions, loops: &Loops) -> Result<(Function, NativeForm), &'static str> {
    let function = &kernel.function;
    if loops.polls.contains(&true) {
        return Err("it has a loop that may wait for another thread");
    } else if function.any(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate)) {
        return Err("it asks at run time which memory a pointer points into");
    }
    let divergence = Divergence::new(function, regions, &Group::Block);
    if is_partly_reached(regions, &divergence, OUTERMOST, &|block| function.has_barrier(block)) {
        return Err("it has a barrier that some of a block's threads may not reach");
    }
    let dynamic_shared = function.any(|inst| inst.op == Op::DynamicShared);
    let skips_barriers = skips::skips_barriers(function, regions);
    let mixes_spaces = spaces::are_mixed(function);
    let (mut function, warps) = match lockstep::reason(function) {
        None => {
            let mut function = function.clone();
            if function.any(|inst| inst.op == Op::Barrier) {
                function.edit(|b| disguise::first_counts(b, regions, &divergence));
            }
            function.edit(|b| disguise::inner_loops(b, regions, &divergence));
            (function, Warps::Unseen)
        }
        Some(_) => sub_groups::lower(kernel, regions)?,
    };
    disguise::shifted_indices(&mut function);
    function.edit(mark_private_arrays);
    Ok((function, NativeForm { dynamic_shared, skips_barriers, mixes_spaces, warps }))
}

/// Starts each private array with a byte that differs between threads. Intel's CPU driver loses the zeros, or any other
/// repeated byte, with which all threads fill an array that they write in no other way.
fn mark_private_arrays(b: &mut Builder) {
    b.switch_to(BlockId::ENTRY);
    for array in b.function[BlockId::ENTRY].insts.clone() {
        if matches!(b.function[array].op, Op::Private(_)) {
            let thread = b.at_entry(Op::ThreadIndex(0), Type::I32);
            let byte = b.unsigned(thread, Type::I8);
            b.store(array, byte, Access { align: 1, volatile: true });
        }
    }
}
