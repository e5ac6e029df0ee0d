//! Half and bfloat16, which not every device has, as bits. Each operation is done in `float` and rounded at once.

use rosehip_codegen::features::half;
use rosehip_codegen::features::multiply_add::{sum_to_odd, to_odd};
use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Math, Type, Value};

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

/// A float that narrows as the double itself would.
pub fn from_double(b: &mut Builder, double: Value) -> Value {
    let nearest = b.cast(Cast::FloatToFloat, double, Type::F32);
    let back = b.cast(Cast::FloatToFloat, nearest, Type::F64);
    let error = b.binary(Binary::FSub, double, back);
    to_odd(b, nearest, error)
}

/// A float that narrows as `x * y + z` would. The product of two small floats is exact, but that of two bfloat16s may overflow.
pub fn fused(b: &mut Builder, small: Small, [x, y, z]: [Value; 3]) -> Value {
    let product = b.binary(Binary::FMul, x, y);
    let sum = b.math(if small == Small::Half { Math::mad } else { Math::fma }, &[x, y, z]);
    sum_to_odd(b, sum, [product, z])
}
