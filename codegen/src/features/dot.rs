//! Dot products of bytes, for a device that has no instruction for them.

use crate::ssa::*;

pub fn write_out(b: &mut Builder, signs: Signs, words: [Value; 2]) -> Value {
    let are_signed = signs.of_operands();
    let mut sum = b.constant(b.ty(words[0]), 0);
    for at in [0, 8, 16, 24] {
        let [left, right] = [0, 1].map(|side| {
            let top = b.shl(words[side], 24 - at);
            if are_signed[side] { b.ashr(top, 24) } else { b.lshr(top, 24) }
        });
        let product = b.mul(left, right);
        sum = b.add(sum, product);
    }
    sum
}
