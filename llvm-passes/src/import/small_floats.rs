//! Half and bfloat16, which not every device has, as bits. Each operation is done in `float` and rounded at once.

use rosehip_codegen::features::half;
use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Op, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Small {
    Half,
    Brain,
}

const INFINITY: u64 = 0x7f80_0000;

fn as_float(b: &mut Builder, bits: Value) -> Value {
    b.cast(Cast::Bits, bits, Type::F32)
}

fn as_bits(b: &mut Builder, float: Value) -> Value {
    b.cast(Cast::Bits, float, Type::I32)
}

impl Small {
    pub fn widen(self, b: &mut Builder, bits: Value) -> Value {
        if self == Self::Half {
            return b.cast(Cast::FromHalf, bits, Type::F32);
        }
        let bits = b.unsigned(bits, Type::I32);
        let top = b.shl(bits, 16);
        as_float(b, top)
    }

    pub fn narrow(self, b: &mut Builder, float: Value) -> Value {
        if self == Self::Half {
            return b.cast(Cast::ToHalf, float, Type::I16);
        }
        let bits = as_bits(b, float);
        let (top, size) = (b.lshr(bits, 16), b.and(bits, 0x7fff_ffff));
        let is_number = b.compare(Compare::SLe, size, INFINITY);
        let (rounded, quiet) = (half::round_off(b, bits, 16), b.or(top, 0x40));
        let result = b.select(is_number, rounded, quiet);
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
