//! Tells whether threads miss barriers only by leaving the kernel with nothing more to do, as after `if (i >= n) return;`.
//!
//! A barrier waits for no thread that has left. The rest meet at each one, however they are grouped into warps.

use super::cfg::reaching;
use super::divergence::Divergence;
use super::regions::Regions;
use super::shape::Group;
use crate::passes::canonical;
use crate::ssa::*;

pub fn explain_missed_barriers(source: &Function) -> bool {
    let has_work = reaching(source, |block| source[block].insts.iter().any(|&value| source[value].has_effect()));
    let reaches_barrier = reaching(source, |block| source.has_barrier(block));
    let mut function = source.clone();
    for block in source.block_ids() {
        let End::Branch(_, yes, no) = source[block].end else { continue };
        let leaves =
            |&(way_out, way_on): &(BlockId, BlockId)| !has_work[way_out.index()] && reaches_barrier[way_on.index()];
        if let Some((way_out, way_on)) = [(yes, no), (no, yes)].into_iter().find(leaves) {
            function[block].end = End::Jump(way_on);
            function.retain_incoming(way_out, |from| from != block);
        }
    }
    canonical::run(&mut function);
    !has_divergent_barrier(&function)
}

pub fn has_divergent_barrier(function: &Function) -> bool {
    let regions = Regions::new(function);
    let partly_reached = Divergence::new(function, &regions, &Group::Block).partly_reached(&regions);
    function.block_ids().any(|block| partly_reached[block.index()] && function.has_barrier(block))
}
