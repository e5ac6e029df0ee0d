//! For [`Workarounds::FALSE_UNIFORMITY`](rosehip_image::Workarounds::FALSE_UNIFORMITY).

use super::OptimisationBarrier;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::analysis::strides::stepping;
use crate::ssa::*;

/// Hides that a counter starts from zero, in loops that threads leave at different times. The driver would keep one
/// copy of it across a barrier.
pub fn first_counts(b: &mut Builder, regions: &Regions, divergence: &Divergence) {
    let mut opaque = OptimisationBarrier::default();
    b.switch_to(BlockId::ENTRY);
    for (region, _) in regions.all.iter().zip(&divergence.regions).skip(OUTERMOST + 1).filter(|(_, flow)| flow.splits) {
        for phi in b.function.phis(region.blocks[0]).collect::<Vec<_>>() {
            if b.function[phi].incoming().any(|(from, _)| stepping(&b.function, phi, from).is_some()) {
                for (at, start) in b.function[phi].args.clone().into_iter().enumerate() {
                    if b.known(start) == Some(0) && b.ty(start).space().is_none() {
                        b.function[phi].args[at] = opaque.of(b, start);
                    }
                }
            }
        }
    }
}

/// Makes every way out of a loop seem to depend on the work-item, unless the whole block does go round it together.
///
/// The driver puts barriers of its own in a loop that it takes all work-items to leave together, and it takes too many
/// for that: one within a loop that some have left, or one that they enter with different counts.
pub fn exits(b: &mut Builder, regions: &Regions, partly_reached: &[bool]) {
    let mut opaque = OptimisationBarrier::default();
    for (_, region) in regions.loops().filter(|(_, region)| partly_reached[region.header().index()]) {
        for &block in &region.blocks {
            let end = &b.function[block].end;
            let leaves = end.successors().iter().any(|to| region.exits.contains(to));
            let Some(condition) = end.operand().filter(|_| leaves) else { continue };
            b.switch_to(block);
            let item = b.at_entry(Op::ThreadIndex(0), Type::I32);
            let zero = opaque.zero(b);
            let nothing = b.and(item, zero);
            let never = b.is_set(nothing);
            let hidden = b.or(condition, never);
            b.function[block].end.operand_mut().into_iter().for_each(|operand| *operand = hidden);
        }
    }
}
