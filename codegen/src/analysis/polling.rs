//! Finds loops that may wait for another thread to change memory. Such a loop must let the others run.

use super::regions::{OUTERMOST, Region, Regions};
use crate::ssa::{BlockId, Function, Inst, Op, Update, Value};
use rustc_hash::FxHashSet;

/// For each region, whether it is a loop that branches on memory which it reads as volatile or atomic.
pub fn polling_loops(function: &Function, regions: &Regions) -> Vec<bool> {
    regions.all.iter().enumerate().map(|(index, region)| index != OUTERMOST && polls(function, region)).collect()
}

fn polls(function: &Function, region: &Region) -> bool {
    let values: Vec<_> = region.blocks.iter().flat_map(|&block| function[block].insts.iter().copied()).collect();
    let carried = dependents(function, &values, function.phis(region.blocks[0]).collect());
    let watched = values.iter().copied().filter(|&value| watches(function, &function[value], &carried)).collect();
    let seen = dependents(function, &values, watched);
    let decides = |&block: &BlockId| function[block].end.operand().is_some_and(|condition| seen.contains(&condition));
    region.blocks.iter().any(decides)
}

fn watches(function: &Function, inst: &Inst, carried: &FxHashSet<Value>) -> bool {
    match inst.op {
        Op::Load(access) => access.volatile,
        // A retry that expects what it last saw needs no other thread to move, unlike one that waits for a lock.
        Op::Atomic(atomic) if atomic.update == Update::CompareExchange => {
            !(carried.contains(&inst.args[1]) && carried.contains(&inst.args[2]) && function[inst.args[2]].is_phi())
        }
        Op::Atomic(atomic) => atomic.update != Update::Store,
        _ => false,
    }
}

/// `found`, and those of `values` that are computed from them, also by way of memory.
fn dependents(function: &Function, values: &[Value], mut found: FxHashSet<Value>) -> FxHashSet<Value> {
    let mut stored = false;
    let mut count = 0;
    while std::mem::replace(&mut count, found.len()) != found.len() {
        for &value in values {
            let inst = &function[value];
            if inst.args.iter().any(|arg| found.contains(arg)) || (stored && matches!(inst.op, Op::Load(_))) {
                found.insert(value);
                stored |= matches!(inst.op, Op::Store(_));
            }
        }
    }
    found
}
