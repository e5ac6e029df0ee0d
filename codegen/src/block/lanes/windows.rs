//! Loads whose lanes lie in one window for each vector.

use super::Vectoriser;
use super::contiguous::Contiguous;
use super::scattered::Operands;
use crate::routines::lanewise::{Index, WIDTH, WINDOW_BYTES, pick};
use crate::ssa::*;

impl Vectoriser<'_> {
    /// For [`Manner::Windowed`].
    pub fn windowed(&mut self, kind: Index, at: &Operands) -> Vec<Value> {
        self.indices(at).into_iter().map(|indices| load(&mut self.b, kind, at, indices)).collect()
    }
}

fn load(b: &mut Builder, kind: Index, at: &Operands, indices: Value) -> Value {
    let first = b.extract(indices, 0);
    let (start, vectors) = (kind.address(b, at.base, first, at.scale), (WINDOW_BYTES / LINE) as usize);
    let window = Contiguous::array(b, start).load(b, Access::aligned(1), Type::I32, vectors);

    let [first, scale] = [first, at.scale].map(|scalar| b.unsigned(scalar, Type::I32));
    let [first, scale] = [first, scale].map(|scalar| b.splat(scalar, WIDTH));
    let indices = b.unsigned(indices, Type::I32);
    let distances = b.sub(indices, first);
    let offsets = b.mul(distances, scale);
    let numbers = b.lshr(offsets, 2);
    let mut bits = pick(b, &window, numbers);
    if at.ty.bytes() < 4 {
        let within = b.and(offsets, 3);
        let shift = b.shl(within, 3);
        bits = b.lshr(bits, shift);
    }
    bits = b.unsigned(bits, Type::integer(at.ty.bits()));
    if at.ty.bytes() == 8 {
        let next = b.add(numbers, 1);
        let high = pick(b, &window, next);
        let high = b.unsigned(high, Type::I64);
        let high = b.shl(high, 32);
        bits = b.or(bits, high);
    }
    b.cast(Cast::Bits, bits, at.ty)
}
