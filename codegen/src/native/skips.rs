//! Finds the barriers that a block may skip, which some drivers mishandle.

use crate::analysis::cfg::reaching;
use crate::analysis::regions::{Kind, Node, OUTERMOST, Regions};
use crate::ssa::Function;

pub fn skips_barriers(function: &Function, regions: &Regions) -> bool {
    skips_in_loop(function, regions) || skips_to_barrier(function, regions) || skips_by_exit(function, regions)
}

/// Whether some loop has one exit that leads to a barrier, and one that does not.
fn skips_by_exit(function: &Function, regions: &Regions) -> bool {
    let reaches = reaching(function, |block| function.has_barrier(block));
    regions
        .loops()
        .any(|(_, region)| region.exits.windows(2).any(|pair| reaches[pair[0].index()] != reaches[pair[1].index()]))
}

/// Whether some loop can go round without reaching one of its barriers.
fn skips_in_loop(function: &Function, regions: &Regions) -> bool {
    regions.all[OUTERMOST + 1..].iter().any(|region| {
        let latches = || regions.cfg.predecessors(region.blocks[0]).iter().filter(|from| region.blocks.contains(from));
        let mut barriers = region.blocks.iter().filter(|&&block| function.has_barrier(block));
        barriers.any(|&block| latches().any(|&latch| !regions.cfg.dominates(block, latch)))
    })
}

/// Whether some barrier can be reached both by way of an earlier one and around it. A loop may have no rounds.
fn skips_to_barrier(function: &Function, regions: &Regions) -> bool {
    regions.all.iter().any(|region| {
        let waits = |node: &Node| match node.kind {
            Kind::Block => function.has_barrier(node.block),
            Kind::Loop(inner) => regions.all[inner].blocks.iter().any(|&block| function.has_barrier(block)),
            Kind::Leave => false,
        };
        let nodes = &region.nodes;
        (0..nodes.len()).filter(|&at| nodes[at].kind == Kind::Block && waits(&nodes[at])).any(|first| {
            let mut follows = vec![false; nodes.len()];
            follows[first] = true;
            (first..nodes.len()).any(|at| {
                if follows[at] {
                    nodes[at].successors.iter().for_each(|&next| follows[next] = true);
                }
                follows[at] && waits(&nodes[at]) && !regions.cfg.dominates(nodes[first].block, nodes[at].block)
            })
        })
    })
}
