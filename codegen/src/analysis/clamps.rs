//! Recognises the choices that keep an index within an array: clamping it, wrapping it round, or mirroring it.
//!
//! Only the gangs at a border have lanes on both sides of such a choice. So it is taken to keep its stride, under a guard.

use super::shape::{Shape, Stride};
use crate::ssa::*;

/// How many instructions back an index is followed.
const DEPTH: u32 = 8;

/// A select whose condition compares an index with a bound.
pub struct Clamp {
    pub compare: Compare,
    /// The operands of the comparison, and which of them is the index.
    pub sides: [Value; 2],
    pub index: usize,
    /// What the condition must be for the stride to hold. Either will do if both arms have the same step.
    pub wanted: Option<bool>,
    pub stride: Stride,
}

impl Clamp {
    pub fn of(function: &Function, value: Value, lanes: u32, shape_of: impl Fn(Value) -> Shape) -> Option<Self> {
        let (Op::Select, &[condition, yes, no]) = (&function[value].op, &function[value].args[..]) else { return None };
        let (&Op::Compare(compare), &[left, right]) = (&function[condition].op, &function[condition].args[..]) else {
            return None;
        };
        let (sides, ty) = ([left, right], function[left].ty);
        let bound = sides.iter().position(|&side| shape_of(side).is_uniform())?;
        let index = sides[1 - bound];
        let rises = shape_of(index).stride()?.span(lanes, ty)? > 0;
        let [yes, no] = [shape_of(yes).stride()?, shape_of(no).stride()?];
        let (wanted, step) = match (yes.step > 0, no.step > 0) {
            (true, true) if yes.step == no.step => (None, yes.step),
            (true, false) => (Some(true), yes.step),
            (false, true) => (Some(false), no.step),
            _ => return None,
        };
        let stride = Stride { step, zeros: 0, exact: false };
        (rises && ty.is_integer() && spans_blocks(function, index, DEPTH)).then_some(Self {
            compare,
            sides,
            index: 1 - bound,
            wanted,
            stride,
        })
    }
}

/// An index within a block or a warp is at its bound in too many gangs.
fn spans_blocks(function: &Function, value: Value, depth: u32) -> bool {
    let inst = &function[value];
    let inherits = |args: &[Value]| depth > 0 && args.iter().any(|&arg| spans_blocks(function, arg, depth - 1));
    match inst.op {
        Op::BlockIndex(0) => true,
        Op::Select => inherits(&inst.args[1..]),
        Op::Phi(_) => inherits(&inst.args[..inst.args.len().min(2)]),
        Op::Copy
        | Op::Cast(_)
        | Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl | Binary::URem | Binary::SRem) => {
            inherits(&inst.args)
        }
        _ => false,
    }
}
