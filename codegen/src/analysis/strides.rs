//! Recognises counters, and the loops that step through global memory by a multiple of the grid's width, or by the block's.

use super::regions::{OUTERMOST, Region, Regions};
use crate::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

/// If `counter` is a phi that moves by a step on the way from `latch`, its value then, and the step.
pub fn stepping(function: &Function, counter: Value, latch: BlockId) -> Option<(Value, Value)> {
    let (_, next) = function[counter].incoming().find(|&(from, _)| from == latch)?;
    match (&function[next].op, &function[next].args[..]) {
        (Op::Binary(Binary::Add | Binary::Sub) | Op::Offset, &[old, step]) if old == counter => Some((next, step)),
        (Op::Binary(Binary::Add), &[step, old]) if old == counter => Some((next, step)),
        _ => None,
    }
}

/// For each region that is such a loop with no barrier, how many rounds a gang makes before the others have a turn.
/// `block` is the block's size, if that is to count.
///
/// A longer turn spares a gang saving its state. But rounds that are a grid apart then contend for the same sets of a cache.
pub fn turns(function: &Function, regions: &Regions, block: Option<u32>) -> Vec<Option<u8>> {
    let turn = |(index, region): (usize, &Region)| {
        let by_step = |phi| {
            let (_, step) = stepping(function, phi, regions.latch(index))?;
            let is_block = block.is_some_and(|size| function.constant(step) == Some(size.into()));
            if is_block { Some(4) } else { has_grid_factor(function, step).then_some(1) }
        };
        let is_global = |value: Value| {
            matches!(function[value].op, Op::Load(_) | Op::Store(_))
                && matches!(function.accessed_space(&function[value]), Some(Space::Global | Space::Generic))
        };
        let suits = index != OUTERMOST
            && !region.blocks.iter().any(|&block| function.has_barrier(block))
            && function.values_in(&region.blocks).any(is_global);
        suits.then(|| function.phis(region.header()).filter_map(by_step).min())?
    };
    regions.all.iter().enumerate().map(turn).collect()
}

fn has_grid_factor(function: &Function, value: Value) -> bool {
    /// A step is a product of a few sizes.
    const DEPTH: u32 = 8;
    fn search(function: &Function, value: Value, depth: u32) -> bool {
        let inst = &function[value];
        match inst.op {
            Op::Parameter(offset) => {
                [offset_of!(Header, grid), offset_of!(Header, untiled_grid)].contains(&(offset as usize))
            }
            Op::Cast(_) | Op::Binary(Binary::Mul | Binary::Shl) if depth > 0 => {
                inst.args.iter().any(|&arg| search(function, arg, depth - 1))
            }
            _ => false,
        }
    }
    search(function, value, DEPTH)
}
