//! Decides whether a work-item for each thread, on the driver's own barriers, gives HIP's results.

use crate::analysis::divergence::Divergence;
use crate::analysis::lockstep;
use crate::analysis::loops::Loops;
use crate::analysis::regions::{Kind, OUTERMOST, Regions};
use crate::analysis::shape::Group;
use crate::ssa::{Function, Op};

/// What makes the native form wrong for this kernel, if anything does.
pub fn obstacle(function: &Function, regions: &Regions, loops: &Loops) -> Option<&'static str> {
    if let Some(reason) = lockstep::reason(function) {
        Some(reason)
    } else if loops.polls.contains(&true) {
        Some("it has a loop that may wait for another thread")
    } else if function.any(|inst| matches!(inst.op, Op::IsShared | Op::IsPrivate)) {
        Some("it asks at run time which memory a pointer points into")
    } else if function.any(|inst| inst.op == Op::Barrier) {
        let divergence = Divergence::new(function, regions, &Group::Block);
        let is_partial = has_partial_barrier(function, regions, &divergence, OUTERMOST, true);
        is_partial.then_some("it has a barrier that some of a block's threads may not reach")
    } else {
        None
    }
}

/// Whether some loop can go round without reaching one of its barriers.
pub fn skips_barriers(function: &Function, regions: &Regions) -> bool {
    regions.all[OUTERMOST + 1..].iter().any(|region| {
        let latches = || regions.cfg.predecessors(region.blocks[0]).iter().filter(|from| region.blocks.contains(from));
        let mut barriers = region.blocks.iter().filter(|&&block| function.has_barrier(block));
        barriers.any(|&block| latches().any(|&latch| !regions.cfg.dominates(block, latch)))
    })
}

/// `whole` says whether all of a block's threads enter the region together.
fn has_partial_barrier(
    function: &Function,
    regions: &Regions,
    divergence: &Divergence,
    region: usize,
    whole: bool,
) -> bool {
    let flow = &divergence.regions[region];
    regions.all[region].nodes.iter().enumerate().any(|(at, node)| {
        let whole = whole && !flow.splits && flow.whole[at];
        match node.kind {
            Kind::Block => !whole && function.has_barrier(node.block),
            Kind::Loop(inner) => has_partial_barrier(function, regions, divergence, inner, whole),
            Kind::Leave => false,
        }
    })
}
