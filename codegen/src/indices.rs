//! Arithmetic on the sizes of blocks and grids, and on indices within them.

use crate::BlockShape;
use crate::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

fn dimensions(b: &mut Builder, offset: usize) -> [Value; 3] {
    [0, 4, 8].map(|axis| b.parameter(offset + axis, Type::I32))
}

pub fn grid_size(b: &mut Builder) -> [Value; 3] {
    dimensions(b, offset_of!(Header, grid))
}

/// In a kernel that runs as tiles, the size of the program's own grid.
pub fn untiled_grid_size(b: &mut Builder) -> [Value; 3] {
    dimensions(b, offset_of!(Header, untiled_grid))
}

pub fn block_size(b: &mut Builder) -> [Value; 3] {
    dimensions(b, offset_of!(Header, block))
}

/// The same, with constants where the shape gives them.
pub fn known_block_size(b: &mut Builder, shape: BlockShape) -> [Value; 3] {
    let read = block_size(b);
    [0, 1, 2].map(|axis| shape.size(axis).map_or(read[axis], |size| b.constant(Type::I32, size.into())))
}

/// In one thread's code, its number in its block.
pub fn thread_number(b: &mut Builder, shape: BlockShape) -> Value {
    let size = known_block_size(b, shape);
    (0..3).rev().filter(|&axis| shape.size(axis) != Some(1)).fold(b.constant(Type::I32, 0), |outer, axis| {
        let index = b.at_entry(Op::ThreadIndex(axis as u8), Type::I32);
        let before = b.mul(outer, size[axis]);
        b.add(before, index)
    })
}

/// The axis along which an instruction reads the block's size, if it does.
pub fn block_axis(inst: &Inst) -> Option<usize> {
    axis_of(inst, offset_of!(Header, block))
}

/// The same for the grid's.
pub fn grid_axis(inst: &Inst) -> Option<usize> {
    axis_of(inst, offset_of!(Header, grid))
}

fn axis_of(inst: &Inst, field: usize) -> Option<usize> {
    let Op::Parameter(offset) = inst.op else { return None };
    let axis = (offset as usize).checked_sub(field)? / size_of::<u32>();
    (axis < 3 && inst.ty == Type::I32).then_some(axis)
}

pub fn volume(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let area = b.mul(x, y);
    b.mul(area, z)
}

/// The index that follows `index` in a box of the given size, `step` further along x.
pub fn advance(b: &mut Builder, index: [Value; 3], size: [Value; 3], step: u64) -> [Value; 3] {
    let mut carry = b.constant(Type::I32, step);
    [0, 1, 2].map(|axis| {
        let next = b.add(index[axis], carry);
        let wraps = b.compare(Compare::Eq, next, size[axis]);
        carry = b.unsigned(wraps, Type::I32);
        let zero = b.constant(Type::I32, 0);
        b.select(wraps, zero, next)
    })
}

/// The index along `axis` of the thread with this number in its block, or of each in a vector of numbers.
pub fn thread_index(b: &mut Builder, block: [Value; 3], number: Value, axis: u8) -> Value {
    let mut rest = number;
    for (at, size) in (0..2).zip(block) {
        // For numbers and sizes up to 1,024, this rounded-up reciprocal gives the exact quotient.
        let scale = b.add(size, (1 << 20) - 1);
        let reciprocal = b.udiv(scale, size);
        let [size, reciprocal] = [size, reciprocal].map(|value| b.splat_like(value, number));
        let scaled = b.mul(rest, reciprocal);
        let quotient = b.lshr(scaled, 20);
        if at == axis {
            let whole = b.mul(quotient, size);
            return b.sub(rest, whole);
        }
        rest = quotient;
    }
    rest
}
