//! Finds the loops that step by a multiple of the grid's size, up to an argument.
//!
//! Most launches have a thread for each element. The counter starts at zero or more, so its first step then takes it
//! to the bound. That holds only if nothing wraps, which a limit on the grid ensures.

use super::about;
use crate::BlockShape;
use crate::analysis::bounds::Limits;
use crate::analysis::strides::stepping;
use crate::indices::{block_axis, grid_axis};
use crate::ssa::*;
use rosehip_image::premises::{Claim, GridStep, Premise};

/// How many instructions back a counter's start and its step are followed.
const DEPTH: u32 = 8;

pub struct GridLoop {
    pub premise: Premise,
    header: BlockId,
    latch: BlockId,
    exit: BlockId,
}

pub fn find(kernel: &Function, order: &[BlockId]) -> impl Iterator<Item = GridLoop> {
    let homes = kernel.homes();
    order.iter().filter_map(move |&latch| GridLoop::with_latch(kernel, &homes, latch))
}

impl GridLoop {
    fn with_latch(function: &Function, homes: &[Option<BlockId>], latch: BlockId) -> Option<Self> {
        let End::Branch(condition, yes, no) = function[latch].end else { return None };
        let (tested, bound, header, exit) = match (&function[condition].op, &function[condition].args[..]) {
            (Op::Compare(Compare::ULt | Compare::SLt), &[tested, bound]) => (tested, bound, yes, no),
            (Op::Compare(Compare::ULe | Compare::SLe), &[bound, tested]) => (tested, bound, no, yes),
            _ => return None,
        };
        let next = unconverted(function, tested);
        let is_counter = |arg: &&Value| function[**arg].is_phi() && homes[arg.index()] == Some(header);
        let &counter = function[next].args.iter().find(is_counter)?;
        let (stepped, step) = stepping(function, counter, latch)?;
        let is_wide = [tested, next].iter().all(|&value| function[value].ty.bits() >= 32);
        (stepped == next && function[next].op == Op::Binary(Binary::Add) && is_wide).then_some(())?;
        let [(_, start)] = Vec::from_iter(function[counter].incoming().filter(|&(from, _)| from != latch))[..] else {
            return None;
        };

        let cannot_wrap = |&blocks: &u32| {
            let limits = Limits { shape: BlockShape::ANY, blocks: Some(blocks) };
            let bounds = [start, step].map(|value| limits.upper_bound(function, value, DEPTH));
            matches!(bounds, [Some(start), Some(step)] if start + step <= i32::MAX as u64)
        };
        let most_blocks = (0..31).rev().map(|bits| 1 << bits).find(cannot_wrap)?;
        let claim = Claim::Covered(as_grid_step(function, step, most_blocks)?);
        let premise = about(&function[unconverted(function, bound)], claim)?;
        Some(Self { premise, header, latch, exit })
    }

    pub fn leave_after_one_round(&self, function: &mut Function) {
        function[self.latch].end = End::Jump(self.exit);
        function.retain_incoming(self.header, |from| from != self.latch);
    }
}

/// The step has an upper bound, so none of its products wraps.
fn as_grid_step(function: &Function, step: Value, most_blocks: u32) -> Option<GridStep> {
    let (mut grid_axes, mut block_axes, mut factor) = (Vec::new(), Vec::new(), 1u16);
    let mut pending = vec![step];
    while let Some(value) = pending.pop() {
        let inst = &function[unconverted(function, value)];
        match inst.op {
            Op::Const(number) => factor = factor.checked_mul(number.try_into().ok()?)?,
            Op::Binary(Binary::Mul) => pending.extend(&inst.args),
            Op::Binary(Binary::Shl) => {
                factor = factor.checked_mul(1u16.checked_shl(function.constant(inst.args[1])? as u32)?)?;
                pending.push(inst.args[0]);
            }
            _ if grid_axis(inst).is_some() => grid_axes.extend(grid_axis(inst)),
            _ => block_axes.push(block_axis(inst)?),
        }
    }
    let [axis] = grid_axes[..] else { return None };
    let counts_threads = block_axes == [axis];
    (counts_threads || block_axes.is_empty()).then_some(GridStep {
        axis: axis as u8,
        factor,
        counts_threads,
        most_blocks,
    })
}

/// The integer that a value is a conversion of, with no step through fewer than 32 bits.
fn unconverted(function: &Function, mut value: Value) -> Value {
    while let Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) = function[value].op
        && function[function[value].args[0]].ty.bits() >= 32
    {
        value = function[value].args[0];
    }
    value
}
