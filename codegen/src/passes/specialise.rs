//! Puts in what is known of the block's size, and folds all that follows from it.
//!
//! It also drops what only checks need: the masks of `_sync` functions, and an alignment beyond an access's size. AMD's
//! GPUs forgive a misaligned `float4`, where a driver that believed the alignment might not. And a fetch that has
//! found no image by now has no answer.

use crate::BlockShape;
use crate::analysis::bounds::Limits;
use crate::indices::block_axis;
use crate::ssa::*;

/// How many instructions back an index is followed.
const DEPTH: u32 = 6;

pub fn run(source: &Function, shape: BlockShape) -> Function {
    source.translated(|b, mut inst| {
        let bytes = b.function.accessed_type(&inst).bytes();
        match &mut inst.op {
            Op::Load(access) | Op::Store(access) => access.align = access.align.min(bytes),
            Op::SyncMask => return inst.args[0],
            // Such a counter wraps as any integer does, and devices have an instruction for that.
            Op::Atomic(Atomic { update: update @ (Update::Increment | Update::Decrement), .. })
                if b.known(inst.args[1]) == Some(inst.ty.ones()) =>
            {
                *update = if *update == Update::Increment { Update::Add } else { Update::Sub };
                inst.args[1] = b.constant(inst.ty, 1);
            }
            _ => {}
        }
        let known = match inst.op {
            Op::ThreadIndex(axis) => (shape.size(axis.into()) == Some(1)).then_some(0),
            Op::Fetch(_) => Some(0),
            _ => block_axis(&inst).and_then(|axis| shape.size(axis)),
        };
        match known {
            Some(number) => b.constant(Type::I32, number.into()),
            None => by_bounds(b, &inst, Limits { shape, blocks: None }).unwrap_or_else(|| b.copy(inst)),
        }
    })
}

/// Simplifies an operation on a constant and on an index that is never negative.
fn by_bounds(b: &mut Builder, inst: &Inst, limits: Limits) -> Option<Value> {
    let (Op::Compare(_) | Op::Binary(_), &[left, right]) = (&inst.op, &inst.args[..]) else { return None };
    let ty = b.ty(left);
    let constant = |value| b.known(value).filter(|&bits| ty.is_integer() && bits <= ty.ones() / 2);
    let bound = |value| limits.upper_bound(&b.function, value, DEPTH);
    // An index that has a bound does not wrap, so it is at least the constant that has been added to it.
    let addend = |value: Value| match (&b.function[value].op, &b.function[value].args[..]) {
        (Op::Binary(Binary::Add), &[rest, added]) => Some((rest, constant(added)?)),
        _ => None,
    };
    let least = |value| addend(value).map_or(0, |(_, added)| added);
    match inst.op {
        Op::Binary(Binary::Add) => {
            let ((rest, earlier), later) = (addend(left)?, constant(right)?);
            Some(b.add(rest, earlier + later))
        }
        Op::Compare(compare @ (Compare::ULt | Compare::SLt | Compare::ULe | Compare::SLe)) => {
            // The answer changes once at most between the bounds.
            let ends = match (constant(left), constant(right)) {
                (Some(known), _) => [[known, least(right)], [known, bound(right)?]],
                (_, known) => [[least(left), known?], [bound(left)?, known?]],
            };
            let [least, most] = ends.map(|operands| evaluate(&Op::Compare(compare), ty, &operands));
            least.filter(|_| least == most).map(|truth| b.boolean(truth != 0))
        }
        Op::Binary(op) if op.divides() => {
            let divisor = constant(right).filter(|&divisor| divisor > 0)?;
            let (is_below, is_quotient) = (bound(left)? < divisor, matches!(op, Binary::UDiv | Binary::SDiv));
            Some(match (is_quotient, is_below, divisor.is_power_of_two()) {
                (true, true, _) => b.constant(ty, 0),
                (true, _, true) => b.lshr(left, u64::from(divisor.ilog2())),
                (true, ..) => b.udiv(left, right),
                (_, true, _) => left,
                (_, _, true) => b.and(left, divisor - 1),
                _ => b.urem(left, right),
            })
        }
        Op::Binary(Binary::And) => {
            let mask = constant(right).filter(|mask| (mask + 1).is_power_of_two())?;
            (bound(left)? <= mask).then_some(left)
        }
        _ => None,
    }
}

/// A copy in which some instructions are constants.
pub fn with_constants(source: &Function, known: impl Fn(&Builder, &Inst) -> Option<u64>) -> Function {
    let mut function = source.translated(|b, inst| match known(b, &inst) {
        Some(bits) => b.constant(inst.ty, bits),
        None => b.copy(inst),
    });
    function.remove_dead_code();
    function
}
