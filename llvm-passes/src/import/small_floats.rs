//! Half and bfloat16, which not every device has, as bits. Each operation is done in `float` and rounded at once.

use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Small {
    Half,
    Brain,
}

const INFINITY: u64 = 0x7f80_0000;
/// The difference between the exponent biases of float and half, in a float's bits.
const REBIAS: u64 = (127 - 15) << 23;

fn as_float(b: &mut Builder, bits: Value) -> Value {
    b.cast(Cast::Bits, bits, Type::F32)
}

fn as_bits(b: &mut Builder, float: Value) -> Value {
    b.cast(Cast::Bits, float, Type::I32)
}

/// Drops the low `count` bits, to nearest and ties to even.
fn round_off(b: &mut Builder, bits: Value, count: u64) -> Value {
    let kept = b.lshr(bits, count);
    let odd = b.and(kept, 1);
    let bias = b.add(odd, (1 << (count - 1)) - 1);
    let rounded = b.add(bits, bias);
    b.lshr(rounded, count)
}

impl Small {
    pub fn widen(self, b: &mut Builder, bits: Value) -> Value {
        let bits = b.unsigned(bits, Type::I32);
        let top = b.shl(bits, 16);
        if self == Self::Brain {
            return as_float(b, top);
        }
        let (sign, size) = (b.and(top, 1 << 31), b.and(bits, 0x7fff));
        let moved = b.shl(size, 13);
        let (normal, special) = (b.add(moved, REBIAS), b.or(moved, INFINITY));
        // By way of an integer, so that a device which flushes denormal floats still keeps denormal halves.
        let (units, unit) = (b.cast(Cast::SignedToFloat, size, Type::F32), b.float(Type::F32, 2f64.powi(-24)));
        let denormal = b.binary(Binary::FMul, units, unit);
        let denormal = as_bits(b, denormal);
        let (is_denormal, is_finite) = (b.compare(Compare::SLt, size, 0x400), b.compare(Compare::SLt, size, 0x7c00));
        let size = b.select(is_finite, normal, special);
        let size = b.select(is_denormal, denormal, size);
        let bits = b.or(size, sign);
        as_float(b, bits)
    }

    pub fn narrow(self, b: &mut Builder, float: Value) -> Value {
        let bits = as_bits(b, float);
        let (top, size) = (b.lshr(bits, 16), b.and(bits, 0x7fff_ffff));
        let is_number = b.compare(Compare::SLe, size, INFINITY);
        let result = if self == Self::Brain {
            let (rounded, quiet) = (round_off(b, bits, 16), b.or(top, 0x40));
            b.select(is_number, rounded, quiet)
        } else {
            let rebiased = b.sub(size, REBIAS);
            let normal = round_off(b, rebiased, 13);
            let normal = b.least(Compare::SLt, normal, 0x7c00);
            // The last place of one half is a half's smallest denormal, so the addition does the rounding.
            let (magnitude, half) = (as_float(b, size), b.float(Type::F32, 0.5));
            let sum = b.binary(Binary::FAdd, magnitude, half);
            let sum = as_bits(b, sum);
            let denormal = b.sub(sum, u64::from(0.5f32.to_bits()));
            let is_denormal = b.compare(Compare::SLt, size, REBIAS + (1 << 23));
            let size = b.select(is_denormal, denormal, normal);
            let (size, sign) = (b.select(is_number, size, 0x7e00), b.and(top, 0x8000));
            b.or(size, sign)
        };
        b.unsigned(result, Type::I16)
    }
}

/// Of the two floats round a number, the one with an odd last bit. Rounding that again is as good as rounding once.
/// `nearest` is the nearest float, and `error` has the sign of what it lacks.
fn to_odd(b: &mut Builder, nearest: Value, error: Value) -> Value {
    let (bits, zero) = (as_bits(b, nearest), b.constant(b.ty(error), 0));
    let (inexact, lacks_less) = (b.compare(Compare::FNe, error, zero), b.compare(Compare::FLt, error, zero));
    let is_negative = b.compare(Compare::SLt, bits, 0);
    let is_too_large = b.xor(lacks_less, is_negative);
    let back = b.unsigned(is_too_large, Type::I32);
    let truncated = b.sub(bits, back);
    let odd = b.or(truncated, 1);
    let bits = b.select(inexact, odd, bits);
    as_float(b, bits)
}

/// A float that narrows as the double itself would.
pub fn from_double(b: &mut Builder, double: Value) -> Value {
    let nearest = b.cast(Cast::FloatToFloat, double, Type::F32);
    let back = b.cast(Cast::FloatToFloat, nearest, Type::F64);
    let error = b.binary(Binary::FSub, double, back);
    to_odd(b, nearest, error)
}

/// A float that narrows as `x * y + z` would. The product of two small floats is exact.
pub fn fused(b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
    let product = b.binary(Binary::FMul, x, y);
    let sum = b.emit(Op::Math(rosehip_codegen::ssa::Math::fma), Type::F32, &[x, y, z]);
    // Knuth's two-sum gives the error of the addition exactly.
    let from_z = b.binary(Binary::FSub, sum, product);
    let from_product = b.binary(Binary::FSub, sum, from_z);
    let errors = [b.binary(Binary::FSub, product, from_product), b.binary(Binary::FSub, z, from_z)];
    let error = b.binary(Binary::FAdd, errors[0], errors[1]);
    to_odd(b, sum, error)
}
