//! Finds what makes a kernel depend on the lanes of a warp running in step, and where they must meet.

use super::divergence::Divergence;
use super::regions::{Kind, Regions};
use crate::ssa::{BlockId, Function, Inst, Op, Scope, Space, Value};
use rustc_hash::FxHashSet;

/// The first reason, as a clause.
pub fn reason(function: &Function) -> Option<&'static str> {
    if function.any(|inst| inst.op.is_warp_operation()) {
        Some("it uses warp operations")
    } else if function.any(|inst| inst.op.is_volatile() && may_be_shared(function, inst)) {
        Some("its lanes may exchange values through volatile shared memory")
    } else if function.uses_shared_memory() && function.any(|inst| matches!(inst.op, Op::Fence(_, Scope::Block))) {
        Some("its lanes may exchange values through shared memory with only a fence")
    } else {
        None
    }
}

fn may_be_shared(function: &Function, access: &Inst) -> bool {
    matches!(function[access.args[0]].ty.space(), Some(Space::Shared | Space::Generic))
}

/// The instructions that a lane may start only when the other active lanes have done all that comes before.
pub fn meetings(function: &Function) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    for block in function.block_ids() {
        // Whether no lane has touched memory since they last met, and whether one has made a volatile access.
        let (mut together, mut after_volatile) = (false, false);
        for &value in &function[block].insts {
            let inst = &function[value];
            let is_access = inst.op.is_access() && function[inst.args[0]].ty.space() != Some(Space::Private);
            let meets = match inst.op {
                Op::Ballot | Op::Shuffle => true,
                Op::WarpBarrier | Op::Fence(..) => !together,
                _ if is_access && !together => inst.op.is_volatile() || after_volatile && may_be_shared(function, inst),
                _ => false,
            };
            if meets {
                found.insert(value);
            }
            together = !is_access && (together || meets || inst.op == Op::Barrier);
            after_volatile = is_access && inst.op.is_volatile() || after_volatile && !meets;
        }
    }
    found
}

/// Whether only some of the threads that enter `region` together may reach a block that is `marked`, at one time.
pub fn is_partly_reached(
    regions: &Regions,
    divergence: &Divergence,
    region: usize,
    marked: &dyn Fn(BlockId) -> bool,
) -> bool {
    let flow = &divergence.regions[region];
    regions.all[region].nodes.iter().zip(&flow.whole).any(|(node, &whole)| match node.kind {
        Kind::Block => (flow.splits || !whole) && marked(node.block),
        Kind::Loop(inner) if flow.splits || !whole => regions.all[inner].blocks.iter().any(|&block| marked(block)),
        Kind::Loop(inner) => is_partly_reached(regions, divergence, inner, marked),
        Kind::Leave => false,
    })
}
