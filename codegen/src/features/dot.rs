//! Dot products of bytes, for a device that has no instruction for them, and for vectors.

use crate::ssa::*;

/// For a whole vector. LLVM joins the quarters again, into instructions as wide as the CPU has.
pub fn by_pairs(b: &mut Builder, signs: Signs, words: [Value; 2]) -> Value {
    let quarters = [0, 4, 8, 12].map(|first| {
        let halfwords = words.map(|all| {
            let quarter = b.permute(all, all, first..first + 4);
            b.emit(Op::Cast(Cast::Bits), Type::I16.times(8), &[quarter])
        });
        let [even, odd] = [8, 0].map(|above| {
            let bytes = extended_bytes(b, signs, halfwords, above);
            b.intrinsic(Intrinsic::PairProducts, Type::I32.times(4), &bytes)
        });
        b.add(even, odd)
    });
    b.concatenate(&quarters)
}

/// In each lane of each operand, the byte that has so many bits above it.
fn extended_bytes(b: &mut Builder, signs: Signs, operands: [Value; 2], above: u64) -> [Value; 2] {
    let are_signed = [signs != Signs::Neither, signs == Signs::Both];
    [0, 1].map(|side| {
        let (top, below) = (b.shl(operands[side], above), u64::from(b.ty(operands[side]).bits()) - 8);
        if are_signed[side] { b.ashr(top, below) } else { b.lshr(top, below) }
    })
}

pub fn write_out(b: &mut Builder, signs: Signs, words: [Value; 2]) -> Value {
    let mut sum = b.constant(b.ty(words[0]), 0);
    for above in [24, 16, 8, 0] {
        let [left, right] = extended_bytes(b, signs, words, above);
        let product = b.mul(left, right);
        sum = b.add(sum, product);
    }
    sum
}
