//! Runs once for the block what each gang would load and work out alike, at the start of a barrier region.
//!
//! Such is the end of a block's reduction, in which every warp adds up the warps' sums. It is one long chain.
//!
//! A region's *prologue* is the straight code before its first effect. Gangs may run in any order, so all may make the
//! loads of their prologues before any goes further. Those from one address then give one value.
//!
//! But a load and a store may together stand for one access: an atomic update of shared memory, or a store that writes back
//! its idle lanes. No other gang may come between those two. So a region that stores to a common address is left alone.

use super::lanes::Place;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Makes the common part of each prologue a region of its own, which `carry` runs for one gang. Gives nothing if
/// there is none.
pub fn split(source: &Function) -> Option<Function> {
    source.find(|inst| inst.op == Op::Gang(Gang::StartRegion))?;
    // Masks that follow from the lane alone have left branches on constants.
    let mut gang = source.translated(|b, inst| b.copy(inst));
    // The loads of a region that is left alone are not common after all, nor is what follows from them.
    let (_, updating) = find(&gang, &FxHashSet::default());
    let (prologues, _) = find(&gang, &updating);
    let mut is_moved = vec![false; gang.value_count()];
    prologues.values().flatten().for_each(|value| is_moved[value.index()] = true);
    gang.block_ids().for_each(|block| gang[block].insts.retain(|value| !is_moved[value.index()]));
    for (&block, values) in &prologues {
        let rest = gang.split_block(block, gang.phis(block).count() + 1);
        let marker = gang.make(Op::Gang(Gang::StartRegion), Type::VOID, &[]);
        gang[rest].insts.insert(0, marker);
        gang[block].insts.extend(values);
        for &value in values {
            if let Op::Load(access) = gang[value].op {
                gang[value].op = Op::Gang(Gang::Broadcast(access));
            }
        }
    }
    (!prologues.is_empty()).then_some(gang)
}

/// The common instructions of each prologue that has a common load, and the regions that store to a common address.
/// A region is known by the block that starts it.
fn find(gang: &Function, left_alone: &FxHashSet<BlockId>) -> (BTreeMap<BlockId, Vec<Value>>, FxHashSet<BlockId>) {
    let (cfg, mut is_common) = (Cfg::new(gang), vec![false; gang.value_count()]);
    let (mut prologues, mut updating) = (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default());
    // For each block, the start of the region in which it ends, and whether it then jumps on in that one's prologue.
    let mut at_ends = vec![(BlockId::ENTRY, false); gang.block_count()];
    for &block in &cfg.order {
        let ways_in = cfg.predecessors(block);
        let (mut start, mut is_prologue) = ways_in.first().map_or(at_ends[0], |from| at_ends[from.index()]);
        is_prologue &= ways_in.len() == 1;
        for &value in &gang[block].insts {
            let inst = &gang[value];
            let has_common_operands = inst.args.iter().all(|&arg| is_common[arg.index()] || gang.is_constant(arg));
            is_common[value.index()] = match inst.op {
                Op::Argument(number) => Place::is_common(number),
                Op::Gang(Gang::Broadcast(_)) => true,
                Op::Load(access) => is_prologue && !access.volatile && has_common_operands,
                _ => inst.is_repeatable() && has_common_operands,
            };
            match inst.op {
                Op::Gang(Gang::StartRegion) => (start, is_prologue) = (block, !left_alone.contains(&block)),
                Op::Prefetch(_) => {}
                _ if is_prologue && is_common[value.index()] => prologues.entry(start).or_default().push(value),
                _ => is_prologue &= !inst.has_effect(),
            }
            if inst.op.writes() && is_common[inst.args[0].index()] {
                updating.insert(start);
            }
        }
        at_ends[block.index()] = (start, is_prologue && matches!(gang[block].end, End::Jump(_)));
    }
    prologues.retain(|_, values| values.iter().any(|&value| matches!(gang[value].op, Op::Load(_))));
    (prologues, updating)
}
