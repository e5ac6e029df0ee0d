//! Block-uniform control flow: that which leads to barriers that all of a block's threads reach, and which the block can
//! therefore follow as one.

use super::Analysed;
use super::regions::{Kind, Regions};
use crate::ssa::{BlockId, Function, Inst, Op, Space, Value};
use rustc_hash::FxHashSet;

/// The loads that are made once for the block. Gives nothing if the kernel has no barrier, or one that some threads may
/// miss.
///
/// They include those on which the block-uniform control flow depends, since a write between two threads' reads would
/// part them.
pub fn broadcasts(analysed: &Analysed) -> Option<FxHashSet<Value>> {
    let Analysed { function, regions, divergence, partly_reached, .. } = analysed;
    function.find(|inst| inst.op == Op::Barrier)?;
    let mut loads = after_barriers(analysed);
    loop {
        let is_cut = |block: BlockId| {
            function.has_barrier(block) || function[block].insts.iter().any(|value| loads.contains(value))
        };
        if regions.cfg.order.iter().any(|&block| partly_reached[block.index()] && is_cut(block)) {
            return None;
        }
        let forks = forks(regions, &regions.leading_to(&is_cut));
        let conditions = forks.into_iter().filter_map(|block| function[block].end.operand());
        let uniform = conditions.filter(|&condition| divergence.shape(function, condition).is_uniform());
        let found = loads_behind(function, uniform.collect());
        if found.is_subset(&loads) {
            return Some(loads);
        }
        loads.extend(found);
    }
}

/// The reads of shared memory that all threads make straight after a barrier. Programs often write there again with no
/// further barrier, and get away with it on a GPU, whose warps have all read by then.
fn after_barriers(analysed: &Analysed) -> FxHashSet<Value> {
    let function = &analysed.function;
    let is_uniform = |value| analysed.divergence.shape(function, value).is_uniform();
    let cfg = &analysed.regions.cfg;
    // The blocks that threads leave together, having done nothing of their own since a barrier.
    let (mut fresh, mut found) = (FxHashSet::default(), FxHashSet::default());
    for &block in &cfg.order {
        let before = cfg.predecessors(block);
        let mut is_fresh = before.iter().any(|from| fresh.contains(from))
            && before.iter().all(|&from| cfg.place(from) < cfg.place(block))
            && !analysed.partly_reached[block.index()];
        for &value in function[block].insts.iter().filter(|&&value| !function[value].is_phi()) {
            let Inst { op, args, .. } = &function[value];
            is_fresh = *op == Op::Barrier || is_fresh && !function[value].has_effect() && is_uniform(value);
            if is_fresh && matches!(op, Op::Load(_)) && function[args[0]].ty.space() == Some(Space::Shared) {
                found.insert(value);
            }
        }
        if is_fresh && function[block].end.operand().is_none_or(is_uniform) {
            fresh.insert(block);
        }
    }
    found
}

/// The blocks whose branches may decide whether a marked node runs, or a loop with one goes round again.
fn forks(regions: &Regions, marked: &[Vec<bool>]) -> Vec<BlockId> {
    let mut found = Vec::new();
    for (region, marked) in regions.all.iter().zip(marked).filter(|(_, marked)| marked[0]) {
        for node in region.nodes.iter().filter(|node| node.kind == Kind::Block) {
            // The nodes that this one may or may not lead to lie before its post-dominator.
            let mut ahead: Vec<_> = node.successors.clone();
            let mut seen = FxHashSet::default();
            while let Some(at) = ahead.pop() {
                if Some(at) == node.post_dominator || !seen.insert(at) {
                    continue;
                } else if marked[at] || region.nodes[at].kind == Kind::Leave {
                    found.push(node.block);
                    break;
                }
                ahead.extend(&region.nodes[at].successors);
            }
        }
    }
    found
}

fn loads_behind(function: &Function, mut pending: Vec<Value>) -> FxHashSet<Value> {
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            pending.extend(&function[value].args);
        }
    }
    seen.retain(|&value| matches!(function[value].op, Op::Load(_)));
    seen
}
