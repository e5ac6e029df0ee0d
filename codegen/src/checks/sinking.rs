//! Moves a read of shared memory into the one arm of a branch that uses it, so that the other threads do not race on it.
//!
//! A function often takes a word of shared memory by value, and lets one warp use it and then overwrite it. The other warps'
//! reads may see either value, and nothing can depend on which.

use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Use {
    By(Value),
    /// By a block's end, or by a phi on an edge from it.
    AtEnd(BlockId),
}

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut homes = FxHashMap::default();
    let mut uses = FxHashMap::<Value, Vec<Use>>::default();
    for &block in &cfg.order {
        for &value in &function[block].insts {
            homes.insert(value, block);
            let inst = &function[value];
            if inst.is_phi() {
                inst.incoming().for_each(|(from, operand)| uses.entry(operand).or_default().push(Use::AtEnd(from)));
            } else {
                inst.args.iter().for_each(|&operand| uses.entry(operand).or_default().push(Use::By(value)));
            }
        }
        function[block].end.operand().into_iter().for_each(|own| uses.entry(own).or_default().push(Use::AtEnd(block)));
    }

    for &block in &cfg.order {
        let is_shared_read =
            |inst: &Inst| matches!(inst.op, Op::Load(_)) && function.accessed_space(inst) == Some(Space::Shared);
        let can_pass = |value: &&Value| !function[**value].has_effect() && !function[**value].is_phi();
        let can_move = |value: &&Value| {
            let inst = &function[**value];
            is_shared_read(inst)
                || inst.is_repeatable()
                    && !inst.args.is_empty()
                    && !inst.op.is_warp_operation()
                    && !matches!(inst.op, Op::Field(_))
        };
        let last_first: Vec<_> =
            function[block].insts.iter().rev().take_while(can_pass).filter(can_move).copied().collect();
        if !last_first.iter().any(|&value| is_shared_read(&function[value])) {
            continue;
        }
        for arm in function[block].end.successors().into_iter().filter(|&arm| cfg.predecessors(arm) == [block]) {
            let first = function.phis(arm).count();
            for &value in &last_first {
                let is_in_arm = |&used: &Use| match used {
                    Use::By(user) => cfg.dominates(arm, homes[&user]),
                    Use::AtEnd(end) => cfg.dominates(arm, end),
                };
                if homes[&value] == block && uses.get(&value).is_some_and(|uses| uses.iter().all(is_in_arm)) {
                    homes.insert(value, arm);
                    function[arm].insts.insert(first, value);
                }
            }
        }
        function[block].insts.retain(|value| homes[value] == block);
    }
}
