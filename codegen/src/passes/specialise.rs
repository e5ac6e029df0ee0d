//! Puts in what is known of the block's size, and folds all that follows from it.
//!
//! It also drops what only checks need: the masks of `_sync` functions, and an alignment beyond an access's size. AMD's
//! GPUs forgive a misaligned `float4`, where a driver that believed the alignment might not. And a fetch that has
//! found no image by now has no answer.

use crate::BlockShape;
use crate::indices::block_axis;
use crate::ssa::*;

pub fn run(source: &Function, shape: BlockShape) -> Function {
    source.translated(|b, mut inst| {
        let bytes = b.function.accessed_type(&inst).bytes();
        match &mut inst.op {
            Op::Load(access) | Op::Store(access) => access.align = access.align.min(bytes),
            Op::SyncMask => return inst.args[0],
            _ => {}
        }
        let known = match inst.op {
            Op::ThreadIndex(axis) => (shape.size(axis.into()) == Some(1)).then_some(0),
            Op::Fetch(_) => Some(0),
            _ => block_axis(&inst).and_then(|axis| shape.size(axis)),
        };
        match known {
            Some(number) => b.constant(Type::I32, number.into()),
            None => b.copy(inst),
        }
    })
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
