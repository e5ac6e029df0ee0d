//! Gives a thread's function the form that the analyses need: each cycle is a loop with one header and one latch, and a
//! value leaves its loop only through a phi.
//!
//! A pass that changes the control flow runs this afterwards, and so need not keep definitions above their uses.

use crate::analysis::cfg::Cfg;
use crate::analysis::regions::Regions;
use crate::ssa::*;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn run(function: &mut Function) {
    function.remove_unreachable_blocks();
    if Cfg::new(function).irreducible_entry().is_some() {
        give_cycles_one_entry(function);
    }
    merge_latches(function);
    let cfg = Cfg::new(function);
    if function.demote(&cfg, |home, at| !cfg.dominates(home, at)) {
        function.promote_variables();
    }
    close_loops(function);
    function.remove_dead_code();
}

/// A cycle with several entries gets a new header, which sends each thread on to the entry that it came for.
///
/// The entry that is first in the source stays the top of the loop: only the edges back to it, and those from outside,
/// go through the new header. A thread on its way to any other entry from inside gets there in the same round, so the
/// lanes of a warp go round together just as they would if no `goto` led into the loop.
fn give_cycles_one_entry(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut predecessors: FxHashMap<_, _> = cfg.order.iter().map(|&to| (to, cfg.predecessors(to).to_vec())).collect();
    let mut pending = cycles(function, &cfg.order);
    while let Some(mut cycle) = pending.pop() {
        let inside: FxHashSet<_> = cycle.iter().copied().collect();
        let is_entry = |block: &BlockId| predecessors[block].iter().any(|from| !inside.contains(from));
        let entries: Vec<_> = cycle.iter().copied().filter(is_entry).collect();
        let top = entries[0];
        if entries.len() > 1 {
            let mut edges = Vec::new();
            for &entry in &entries {
                let sources = predecessors[&entry].iter().filter(|from| entry == top || !inside.contains(from));
                edges.extend(sources.map(|&from| (from, entry)));
            }
            let old_blocks = function.block_count();
            function.funnel(&edges);
            for entry in &entries {
                predecessors.entry(*entry).and_modify(|all| all.retain(|from| *entry != top && inside.contains(from)));
            }
            for new in function.blocks_from(old_blocks) {
                function[new].end.successors().iter().for_each(|to| predecessors.entry(*to).or_default().push(new));
            }
        }
        cycle.retain(|&block| block != top);
        pending.extend(cycles(function, &cycle));
    }
}

/// The strongly connected components among some blocks that have more than one, each in the order of the source.
fn cycles(function: &Function, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
    let members: FxHashSet<_> = blocks.iter().collect();
    let edges = blocks.iter().flat_map(|&from| function[from].end.successors().into_iter().map(move |to| (from, to)));
    let mut components = kosaraju_scc(&DiGraphMap::<_, ()>::from_edges(edges.filter(|(_, to)| members.contains(to))));
    components.retain(|component| component.len() > 1);
    components.iter_mut().for_each(|component| component.sort());
    components
}

fn merge_latches(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &header in &cfg.order {
        let edges: Vec<_> = cfg.latches(header).map(|latch| (latch, header)).collect();
        if edges.len() > 1 {
            function.funnel(&edges);
        }
    }
}

/// Lanes that leave a loop in different rounds each keep their own copy of its values. A phi at the exit is where the
/// analyses see that, and where the block form makes it so.
fn close_loops(function: &mut Function) {
    let regions = Regions::new(function);
    if function.demote(&regions.cfg, |home, at| !regions.contains(regions.innermost(home), at)) {
        let exits = |block| regions.loops_round(block).flat_map(|region| regions.all[region].exits.clone()).collect();
        function.promote_with_phis_at(exits);
    }
}
