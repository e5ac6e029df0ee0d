//! Makes a thread that is bound for a trap get there before its warp goes on.
//!
//! The path to a failed `assert` leaves every loop round it, and lanes that leave a loop wait at its exit for the rest.
//! Those would pass barriers meanwhile, or wait for ever. So [`rejoin`] leads each such path back to the place where it
//! branched off. No thread takes that edge, since a trap ends the launch. But the path is now an `if` like any other:
//! it runs at once, and the barriers after it are still reached by the whole block.

use super::canonical;
use crate::analysis::Analysed;
use crate::analysis::cfg::reaching;
use crate::ssa::*;
use rustc_hash::FxHashMap;

fn position(function: &Function, block: BlockId) -> Option<usize> {
    function[block].insts.iter().position(|&value| function[value].op == Op::Trap)
}

/// Drops whatever follows a trap.
pub fn end_blocks(function: &mut Function) {
    for block in function.block_ids() {
        if let Some(at) = position(function, block) {
            function.split_block(block, at + 1);
            function[block].end = End::Return(None);
        }
    }
    function.remove_unreachable_blocks();
}

pub fn rejoin(analysed: &Analysed) -> Function {
    let mut function = analysed.function.clone();
    let waits: Vec<_> = analysed.waits.iter().map(|wait| analysed.regions.all[wait.region].header()).collect();
    let goes_on = reaching(&function, |block| {
        let returns = matches!(function[block].end, End::Return(_)) && position(&function, block).is_none();
        returns || function.has_barrier(block) || waits.contains(&block)
    });
    for &block in &analysed.regions.cfg.order {
        let End::Branch(_, yes, no) = function[block].end else { continue };
        let (doomed, other) = match [yes, no].map(|to| goes_on[to.index()]) {
            [false, true] => (yes, no),
            [true, false] => (no, yes),
            _ => continue,
        };
        let join = function.split_edge(block, other);
        copy_path(&mut function, block, doomed, join);
    }
    canonical::run(&mut function);
    function
}

/// Gives the edge from `from` to `first` its own copy of all that follows, which ends at `join`.
pub fn copy_path(function: &mut Function, from: BlockId, first: BlockId, join: BlockId) {
    let mut blocks = FxHashMap::default();
    let mut values = FxHashMap::default();
    let mut pending = vec![first];
    while let Some(block) = pending.pop() {
        if blocks.contains_key(&block) {
            continue;
        }
        let copy = function.add_block();
        blocks.insert(block, copy);
        function[copy] = function[block].clone();
        for at in 0..function[copy].insts.len() {
            let value = function[block].insts[at];
            function[copy].insts[at] = *values.entry(value).or_insert_with(|| function.duplicate(value));
        }
        pending.extend(function[block].end.successors());
    }
    let renamed = |value: &mut Value| *value = values.get(value).copied().unwrap_or(*value);
    for (&original, &copy) in &blocks {
        function.retain_incoming(copy, |source| blocks.contains_key(&source) || source == from && original == first);
        for value in function[copy].insts.clone() {
            function[value].args.iter_mut().for_each(renamed);
            if let Op::Phi(sources) = &mut function[value].op {
                sources.iter_mut().filter(|source| **source != from).for_each(|source| *source = blocks[source]);
            }
        }
        let end = &mut function[copy].end;
        end.operand_mut().into_iter().for_each(renamed);
        end.successors_mut().into_iter().for_each(|to| *to = blocks[to]);
        if let End::Return(_) = end {
            *end = End::Jump(join);
        }
    }
    function.redirect(from, first, blocks[&first]);
    function.retain_incoming(first, |source| source != from);
}
