//! Bounds the integers that a thread works out from its indices.

use super::strides::stepping;
use crate::BlockShape;
use crate::indices::{block_axis, grid_axis};
use crate::ssa::*;
use rosehip_image::launch::MAX_THREADS;

/// What is known of a launch's sizes.
#[derive(Clone, Copy)]
pub struct Limits {
    pub shape: BlockShape,
    /// The most blocks along any axis of the grid.
    pub blocks: Option<u32>,
}

/// See [`Limits::upper_bound`], for any launch.
pub fn upper_bound(function: &Function, value: Value, depth: u32) -> Option<u64> {
    Limits { shape: BlockShape::ANY, blocks: None }.upper_bound(function, value, depth)
}

impl Limits {
    /// The most that a value can be in any lane, if a look `depth` instructions back shows that it is never negative.
    pub fn upper_bound(self, function: &Function, value: Value, depth: u32) -> Option<u64> {
        let inst = &function[value];
        let of = |at: usize| self.upper_bound(function, inst.args[at], depth.checked_sub(1)?);
        let constant = || function.constant(inst.args[1]);
        let size = |axis: usize| u64::from(self.shape.size(axis).unwrap_or(MAX_THREADS));
        let all_bits = |bound: u64| low_bits(64 - bound.leading_zeros());
        let bound = match inst.op {
            Op::Const(number) => number,
            Op::Lane => (MAX_THREADS - 1).into(),
            Op::ThreadIndex(axis) => size(axis.into()) - 1,
            Op::BlockIndex(_) => u64::from(self.blocks?) - 1,
            Op::Parameter(_) if grid_axis(inst).is_some() => self.blocks?.into(),
            Op::Parameter(_) => size(block_axis(inst)?),
            Op::Binary(Binary::Add) => of(0)?.checked_add(of(1)?)?,
            Op::Binary(Binary::Mul) => of(0)?.checked_mul(of(1)?)?,
            Op::Binary(Binary::Shl) => of(0)?.checked_mul(1u64.checked_shl(constant()? as u32)?)?,
            Op::Binary(Binary::And) => match (of(0), constant()) {
                (Some(bound), Some(mask)) => bound.min(all_bits(bound) & mask),
                (bound, _) => of(1).or(bound)?,
            },
            Op::Binary(Binary::Or | Binary::Xor) => all_bits(of(0)? | of(1)?),
            Op::Binary(Binary::URem) => constant()?.checked_sub(1)?,
            Op::Binary(Binary::LShr) => of(0)? >> constant().filter(|&count| count < 64).unwrap_or(0),
            Op::Binary(Binary::UDiv) => of(0)?.checked_div(constant()?)?,
            Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) => of(0)?,
            Op::Phi(_) => last_count(function, value)?,
            _ => return None,
        };
        (bound <= inst.ty.ones() / 2).then_some(bound)
    }
}

/// A bound on a counter that starts at a constant, and rises by a constant for as long as it is below another.
fn last_count(function: &Function, phi: Value) -> Option<u64> {
    let small = |value: Value| function.constant(value).filter(|&number| number <= function[phi].ty.ones() / 4);
    let of_way_round = |[(_, start), (latch, _)]: [(BlockId, Value); 2]| {
        let (next, step) = stepping(function, phi, latch)?;
        let End::Branch(test, header, exit) = function[latch].end else { return None };
        let (Op::Compare(Compare::ULt | Compare::SLt), &[tested, limit]) =
            (&function[test].op, &function[test].args[..])
        else {
            return None;
        };
        let goes_on_while_below = header != exit && function.phis(header).any(|own| own == phi);
        let rises = function[next].op == Op::Binary(Binary::Add) && [phi, next].contains(&tested);
        (goes_on_while_below && rises).then_some(small(start)?.max(small(limit)? + small(step)?))
    };
    let [first, second] = Vec::from_iter(function[phi].incoming())[..] else { return None };
    of_way_round([first, second]).or_else(|| of_way_round([second, first]))
}
