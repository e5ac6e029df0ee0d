//! Drops a block's axes of size one, so that a gang's lanes lie along x. Kokkos's blocks are one thread wide, and run along y.

use crate::BlockShape;
use crate::analysis::{Analysed, Setting};
use crate::indices::block_axis;
use crate::ssa::*;

/// Gives nothing if no axis would move. The function has been specialised, and so reads no size, nor an axis of size one.
pub fn turn(thread: &Analysed) -> Option<Analysed> {
    let BlockShape::Exactly(size) = thread.setting.shape else { return None };
    let mut axes = [0, 1, 2];
    axes.sort_by_key(|&axis| size[axis] == 1);
    let mut function = (axes != [0, 1, 2]).then(|| thread.function.clone())?;
    function.change_operations(|inst| {
        let Op::ThreadIndex(old) = inst.op else { return None };
        axes.iter().position(|&axis| axis == old.into()).map(|new| Op::ThreadIndex(new as u8))
    });
    let shape = BlockShape::Exactly(axes.map(|axis| size[axis]));
    Some(Analysed::new(function, Setting { shape, ..thread.setting.clone() }))
}

/// Puts the block's size into a gang's code. The launch's header has it with the axes unmoved.
pub fn settle(gang: &mut Function, shape: BlockShape) {
    let BlockShape::Exactly(size) = shape else { return };
    gang.expand(|b, inst| block_axis(inst).map(|axis| b.constant(Type::I32, size[axis].into())));
}
