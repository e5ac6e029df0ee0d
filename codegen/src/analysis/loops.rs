//! Recognises the loops in which a thread should not run on alone.

use super::regions::{OUTERMOST, Region, Regions};
use crate::ssa::{Binary, BlockId, Function, Inst, Op, Space, Update, Value};
use rosehip_image::launch::Header;
use rustc_hash::FxHashSet;
use std::mem::offset_of;

/// Each has an entry for every region.
pub struct Loops {
    /// The loop branches on memory that it reads as volatile, atomic or after a fence, so it may wait for another thread.
    pub polls: Vec<bool>,
    /// The loop polls by trying to exchange a value, as it would to take a lock.
    pub locks: Vec<bool>,
    /// The loop steps through global memory by a multiple of the grid's width.
    pub strides_grid: Vec<bool>,
}

impl Loops {
    pub fn new(function: &Function, regions: &Regions) -> Self {
        let each = |test: fn(&Function, &Region) -> bool| {
            regions.all.iter().enumerate().map(|(index, region)| index != OUTERMOST && test(function, region)).collect()
        };
        Self { polls: each(polls), locks: each(locks), strides_grid: each(strides_grid) }
    }
}

fn strides_grid(function: &Function, region: &Region) -> bool {
    fn has_grid_factor(function: &Function, value: Value) -> bool {
        let inst = &function[value];
        match inst.op {
            Op::Parameter(offset) => offset as usize == offset_of!(Header, grid),
            Op::Cast(_) | Op::Binary(Binary::Mul | Binary::Shl) => {
                inst.args.iter().any(|&arg| has_grid_factor(function, arg))
            }
            _ => false,
        }
    }
    let steps = |phi: Value| {
        function[phi].args.iter().map(|&next| &function[next]).any(|next| {
            matches!(next.op, Op::Offset | Op::Binary(Binary::Add))
                && next.args.contains(&phi)
                && next.args.iter().any(|&step| has_grid_factor(function, step))
        })
    };
    let mut insts = region.blocks.iter().flat_map(|&block| &function[block].insts).map(|&value| &function[value]);
    let is_global = |inst: &Inst| {
        matches!(inst.op, Op::Load(_) | Op::Store(_))
            && matches!(function[inst.args[0]].ty.space(), Some(Space::Global | Space::Generic))
    };
    let stops_anyway = region.blocks.iter().any(|&block| function.has_barrier(block));
    !stops_anyway && function.phis(region.blocks[0]).any(steps) && insts.any(is_global)
}

fn locks(function: &Function, region: &Region) -> bool {
    let exchanges = |&value: &Value| matches!(function[value].op, Op::Atomic(atomic) if matches!(atomic.update, Update::Exchange | Update::CompareExchange));
    region.blocks.iter().flat_map(|&block| &function[block].insts).any(exchanges) && polls(function, region)
}

fn polls(function: &Function, region: &Region) -> bool {
    let values: Vec<_> = region.blocks.iter().flat_map(|&block| function[block].insts.iter().copied()).collect();
    let carried = dependents(function, &values, function.phis(region.blocks[0]).collect());
    let is_fenced = values.iter().any(|&value| matches!(function[value].op, Op::Fence(..)));
    let watches = |&value: &Value| watches(function, &function[value], &carried, is_fenced);
    let watched = values.iter().copied().filter(watches).collect();
    let seen = dependents(function, &values, watched);
    let decides = |&block: &BlockId| function[block].end.operand().is_some_and(|condition| seen.contains(&condition));
    region.blocks.iter().any(decides)
}

fn watches(function: &Function, inst: &Inst, carried: &FxHashSet<Value>, is_fenced: bool) -> bool {
    match inst.op {
        Op::Load(access) => access.volatile || is_fenced,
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
