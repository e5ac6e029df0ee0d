//! The native form: a work-item for each thread, on the driver's own barriers and sub-groups, where that gives HIP's
//! results.

mod sub_groups;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::lockstep::{self, is_partly_reached};
use crate::analysis::loops::Loops;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::analysis::shape::Group;
use crate::analysis::spaces;
use crate::ssa::{Function, Op};
use rosehip_image::{NativeForm, Warps};

/// The kernel in this form, or else what would make that wrong, as a clause.
pub fn variant(kernel: &Kernel, regions: &Regions, loops: &Loops) -> Result<(Function, NativeForm), &'static str> {
    let function = &kernel.function;
    if loops.polls.contains(&true) {
        return Err("it has a loop that may wait for another thread");
    } else if function.any(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate)) {
        return Err("it asks at run time which memory a pointer points into");
    } else if has_partial_barrier(function, regions) {
        return Err("it has a barrier that some of a block's threads may not reach");
    }
    let dynamic_shared = function.any(|inst| inst.op == Op::DynamicShared);
    let (skips_barriers, mixes_spaces) = (skips_barriers(function, regions), spaces::are_mixed(function));
    let form = |warps| NativeForm { dynamic_shared, skips_barriers, mixes_spaces, warps };
    Ok(match lockstep::reason(function) {
        None => (function.clone(), form(Warps::Unseen)),
        Some(_) => sub_groups::lower(kernel, regions).map(|(function, warps)| (function, form(warps)))?,
    })
}

fn has_partial_barrier(function: &Function, regions: &Regions) -> bool {
    function.any(|inst| inst.op == Op::Barrier) && {
        let divergence = Divergence::new(function, regions, &Group::Block);
        is_partly_reached(regions, &divergence, OUTERMOST, &|block| function.has_barrier(block))
    }
}

/// Whether some loop can go round without reaching one of its barriers.
fn skips_barriers(function: &Function, regions: &Regions) -> bool {
    regions.all[OUTERMOST + 1..].iter().any(|region| {
        let latches = || regions.cfg.predecessors(region.blocks[0]).iter().filter(|from| region.blocks.contains(from));
        let mut barriers = region.blocks.iter().filter(|&&block| function.has_barrier(block));
        barriers.any(|&block| latches().any(|&latch| !regions.cfg.dominates(block, latch)))
    })
}
