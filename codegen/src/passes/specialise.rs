//! Puts in what is known of the block's size, and folds all that follows from it.

use crate::BlockShape;
use crate::indices::block_axis;
use crate::ssa::*;

pub fn run(source: &Function, shape: BlockShape) -> Function {
    let mut b = Builder::with_variables_of(source);
    b.append(source, &mut |b: &mut Builder, inst: Inst| {
        let known = match inst.op {
            Op::ThreadIndex(axis) => (shape.size(axis.into()) == Some(1)).then_some(0),
            _ => block_axis(&inst).and_then(|axis| shape.size(axis)),
        };
        match known {
            Some(number) => b.constant(Type::I32, number.into()),
            None => b.copy(inst),
        }
    });
    b.function
}
