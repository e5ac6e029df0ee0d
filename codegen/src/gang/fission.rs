//! Cuts a linearised kernel into *barrier regions*: stretches that every gang of a block runs before any starts the next.
//!
//! Each barrier is a cut. So is each edge of the branches and loops round one, which then run once for the block. A
//! broadcast is a region by itself. A region starts at a [`Gang::StartRegion`], or at the entry, and ends on an edge to
//! another. Only phis lie between the two.
//!
//! Where the kernel cannot be cut, its barriers stay. They are then suspension points, as yields always are.

use crate::analysis::regions::Regions;
use crate::ssa::*;

fn is_cut(op: &Op) -> bool {
    matches!(op, Op::Barrier | Op::Gang(Gang::Broadcast(_)))
}

/// `is_block_uniform` says that all of a block's threads reach each barrier and each broadcast together.
pub fn run(function: &mut Function, is_block_uniform: bool) {
    let regions = Regions::new(function);
    let starts = starts_of_control_flow(function, &regions);
    if !is_block_uniform || may_hang(function, &regions, &starts) {
        return function.change_operations(|inst| match inst.op {
            Op::Gang(Gang::Broadcast(access)) => Some(Op::Load(access)),
            _ => None,
        });
    }
    for block in function.block_ids() {
        for at in (0..function[block].insts.len()).rev() {
            let op = function[function[block].insts[at]].op.clone();
            if is_cut(&op) {
                cut(function, block, at + 1);
                if op == Op::Barrier { _ = function[block].insts.pop() } else { cut(function, block, at) }
            }
        }
        if starts[block.index()] {
            start_region(function, block);
        }
    }
}

fn cut(function: &mut Function, block: BlockId, at: usize) {
    let rest = function.split_block(block, at);
    start_region(function, rest);
}

fn start_region(function: &mut Function, block: BlockId) {
    let marker = function.make(Op::Gang(Gang::StartRegion), Type::VOID, &[]);
    let phis = function.phis(block).count();
    function[block].insts.insert(phis, marker);
}

/// For each block, whether a branch or a loop round some cut leads to it.
///
/// The control flow is structured. So in reverse post-order, a conditional's body is all that lies between its branch
/// and its join, and a loop is all from its header to its latch.
fn starts_of_control_flow(function: &Function, regions: &Regions) -> Vec<bool> {
    let cfg = &regions.cfg;
    let mut cuts_before = vec![0];
    for (place, &block) in cfg.order.iter().enumerate() {
        let cuts = function[block].insts.iter().filter(|&&value| is_cut(&function[value].op)).count();
        cuts_before.push(cuts_before[place] + cuts);
    }
    let mut starts = vec![false; function.block_count()];
    for &block in &cfg.order {
        let End::Branch(_, inside, after) = function[block].end else { continue };
        if cuts_before[cfg.place(inside)] < cuts_before[cfg.place(after)] {
            starts[inside.index()] = true;
            starts[after.index()] = true;
        }
    }
    starts
}

/// Whether a region with a loop that may wait would end anywhere but at a barrier.
///
/// What the loop waits for might then be done in the next region, which no gang starts until the loop has ended. At a
/// barrier, the program itself has that order. A loop that is itself cut does no harm: the whole block goes round it.
fn may_hang(function: &Function, regions: &Regions, starts: &[bool]) -> bool {
    let mut waits = false;
    for &block in &regions.cfg.order {
        if waits && starts[block.index()] {
            return true;
        }
        for &value in &function[block].insts {
            match function[value].op {
                Op::Yield => waits |= !starts[regions.all[regions.innermost(block)].header().index()],
                Op::Barrier => waits = false,
                Op::Gang(Gang::Broadcast(_)) if waits => return true,
                _ => {}
            }
        }
    }
    false
}
