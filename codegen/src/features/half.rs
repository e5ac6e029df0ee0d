//! Conversions between half and float in integer arithmetic, for a device that has no instruction for them.

use crate::ssa::*;

const INFINITY: u64 = 0x7f80_0000;
/// The difference between the exponent biases of float and half, in a float's bits.
const REBIAS: u64 = (127 - 15) << 23;

/// Drops the low `count` bits, to nearest and ties to even.
pub fn round_off(b: &mut Builder, bits: Value, count: u64) -> Value {
    let kept = b.lshr(bits, count);
    let odd = b.and(kept, 1);
    let bias = b.add(odd, (1 << (count - 1)) - 1);
    let rounded = b.add(bits, bias);
    b.lshr(rounded, count)
}

pub(super) fn widen(b: &mut Builder, half: Value) -> Value {
    let bits = b.unsigned(half, Type::I32);
    let top = b.shl(bits, 16);
    let (sign, size) = (b.and(top, 1 << 31), b.and(bits, 0x7fff));
    let moved = b.shl(size, 13);
    let (normal, special) = (b.add(moved, REBIAS), b.or(moved, INFINITY));
    // By way of an integer, so that a device which flushes denormal floats still keeps denormal halves.
    let units = b.cast(Cast::SignedToFloat, size, Type::F32);
    let denormal = b.binary(Binary::FMul, units, u64::from(2f32.powi(-24).to_bits()));
    let denormal = b.cast(Cast::Bits, denormal, Type::I32);
    let (is_denormal, is_finite) = (b.compare(Compare::SLt, size, 0x400), b.compare(Compare::SLt, size, 0x7c00));
    let size = b.select(is_finite, normal, special);
    let size = b.select(is_denormal, denormal, size);
    let bits = b.or(size, sign);
    b.cast(Cast::Bits, bits, Type::F32)
}

pub(super) fn narrow(b: &mut Builder, float: Value) -> Value {
    let bits = b.cast(Cast::Bits, float, Type::I32);
    let (top, size) = (b.lshr(bits, 16), b.and(bits, 0x7fff_ffff));
    let is_number = b.compare(Compare::SLe, size, INFINITY);
    let rebiased = b.sub(size, REBIAS);
    let normal = round_off(b, rebiased, 13);
    let normal = b.least(Compare::SLt, normal, 0x7c00);
    // The last place of one half is a half's smallest denormal, so the addition does the rounding.
    let (magnitude, one_half) = (b.cast(Cast::Bits, size, Type::F32), u64::from(0.5f32.to_bits()));
    let sum = b.binary(Binary::FAdd, magnitude, one_half);
    let sum = b.cast(Cast::Bits, sum, Type::I32);
    let denormal = b.sub(sum, one_half);
    let is_denormal = b.compare(Compare::SLt, size, REBIAS + (1 << 23));
    let size = b.select(is_denormal, denormal, normal);
    let (size, sign) = (b.select(is_number, size, 0x7e00), b.and(top, 0x8000));
    let bits = b.or(size, sign);
    b.unsigned(bits, Type::I16)
}
