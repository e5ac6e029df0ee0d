//! Floating-point comparisons, conversions and functions, for one lane.

use super::integers::Int;
use super::small_floats::{self, Small};
use crate::ir::{self, RealPredicate, TypeKind};
use rosehip_codegen::ssa::{Binary, Builder, Cast, Compare, Math, Op, Type, Value, low_bits};

/// A floating-point type of LLVM's.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Small(Small),
    Float,
    Double,
}

impl Format {
    pub fn of(ty: ir::Type<'_>) -> Option<Self> {
        Some(match ty.scalar().kind() {
            TypeKind::LLVMHalfTypeKind => Self::Small(Small::Half),
            TypeKind::LLVMBFloatTypeKind => Self::Small(Small::Brain),
            TypeKind::LLVMFloatTypeKind => Self::Float,
            TypeKind::LLVMDoubleTypeKind => Self::Double,
            _ => return None,
        })
    }

    /// The type in which arithmetic is done.
    pub fn working_type(self) -> Type {
        if self == Self::Double { Type::F64 } else { Type::F32 }
    }

    fn fraction_bits(self) -> u32 {
        match self {
            Self::Small(Small::Half) => 10,
            Self::Small(Small::Brain) => 7,
            Self::Float => 23,
            Self::Double => 52,
        }
    }

    /// A value in the working type.
    pub fn widen(self, b: &mut Builder, value: Value) -> Value {
        if let Self::Small(small) = self { small.widen(b, value) } else { value }
    }

    /// Rounds a float or a double to this format.
    pub fn round(self, b: &mut Builder, value: Value) -> Value {
        let Self::Small(small) = self else { return b.cast(Cast::FloatToFloat, value, self.working_type()) };
        let float = if b.ty(value) == Type::F64 { small_floats::from_double(b, value) } else { value };
        small.narrow(b, float)
    }

    /// LLVM's `is.fpclass`. From the lowest, the bits of `classes` are the two NaNs and then -inf to +inf.
    pub fn is_in_classes(self, b: &mut Builder, value: Value, classes: u64) -> Value {
        let (bits, sign) = bits_and_sign(b, value);
        let (size, negative) = (b.and(bits, sign - 1), b.compare(Compare::SLt, bits, 0));
        let (positive, any_sign) = (b.not(negative), b.boolean(true));
        let normal = 1 << self.fraction_bits();
        let (infinity, quiet) = (sign - normal, sign - normal / 2);
        let has = |class: u32| classes >> class & 1 != 0;
        let ranges = [
            (0, 1, 5, 6),
            (1, normal, 4, 7),
            (normal, infinity, 3, 8),
            (infinity, infinity + 1, 2, 9),
            (infinity + 1, quiet, 0, 0),
            (quiet, sign, 1, 1),
        ];
        let mut result = b.boolean(false);
        for (start, end, if_negative, if_positive) in ranges {
            let signs = match (has(if_negative), has(if_positive)) {
                (false, false) => continue,
                (true, false) => negative,
                (false, true) => positive,
                (true, true) => any_sign,
            };
            let offset = b.sub(size, start);
            let within = b.compare(Compare::ULt, offset, end - start);
            let matches = b.and(within, signs);
            result = b.or(result, matches);
        }
        result
    }
}

fn bits_and_sign(b: &mut Builder, value: Value) -> (Value, u64) {
    let width = b.ty(value).bits();
    (b.cast(Cast::Bits, value, Type::integer(width)), 1 << (width - 1))
}

/// The size of `value` with the sign of `from`, or with none.
pub fn copy_sign(b: &mut Builder, value: Value, from: Option<Value>) -> Value {
    let (bits, sign) = bits_and_sign(b, value);
    let mut result = b.and(bits, sign - 1);
    if let Some(from) = from {
        let (bits, _) = bits_and_sign(b, from);
        let sign = b.and(bits, sign);
        result = b.or(result, sign);
    }
    b.cast(Cast::Bits, result, b.ty(value))
}

pub fn negate(b: &mut Builder, value: Value) -> Value {
    if b.ty(value).is_float() { b.emit(Op::Negate, b.ty(value), &[value]) } else { b.xor(value, 0x8000) }
}

fn are_ordered(b: &mut Builder, x: Value, y: Value) -> Value {
    let (first, second) = (b.compare(Compare::FEq, x, x), b.compare(Compare::FEq, y, y));
    b.and(first, second)
}

pub fn compare(b: &mut Builder, predicate: RealPredicate, x: Value, y: Value) -> Value {
    use RealPredicate::*;
    // Each unordered predicate is the opposite of an ordered one.
    let ordered = match predicate {
        LLVMRealPredicateFalse | LLVMRealPredicateTrue => b.boolean(false),
        LLVMRealOEQ | LLVMRealUNE => b.compare(Compare::FEq, x, y),
        LLVMRealONE | LLVMRealUEQ => b.compare(Compare::FNe, x, y),
        LLVMRealOLT | LLVMRealUGE => b.compare(Compare::FLt, x, y),
        LLVMRealOLE | LLVMRealUGT => b.compare(Compare::FLe, x, y),
        LLVMRealOGT | LLVMRealULE => b.compare(Compare::FLt, y, x),
        LLVMRealOGE | LLVMRealULT => b.compare(Compare::FLe, y, x),
        LLVMRealORD | LLVMRealUNO => are_ordered(b, x, y),
    };
    if predicate as u32 >= LLVMRealUNO as u32 { b.not(ordered) } else { ordered }
}

/// IEEE 754's minimum or maximum, which keeps a NaN and puts -0 below +0.
pub fn extreme(b: &mut Builder, is_minimum: bool, x: Value, y: Value) -> Value {
    let plain = if is_minimum { b.least(Compare::FLt, x, y) } else { b.greatest(Compare::FLt, x, y) };
    let (x_bits, y_bits) = (bits_and_sign(b, x).0, bits_and_sign(b, y).0);
    let tie = b.binary(if is_minimum { Binary::Or } else { Binary::And }, x_bits, y_bits);
    let (tie, equal) = (b.cast(Cast::Bits, tie, b.ty(x)), b.compare(Compare::FEq, x, y));
    let (number, nan, ordered) = (b.select(equal, tie, plain), b.binary(Binary::FAdd, x, y), are_ordered(b, x, y));
    b.select(ordered, number, nan)
}

/// Converts to an integer of up to 64 bits as AMD's GPUs do: beyond the range gives its end, and NaN gives zero.
pub fn to_integer(b: &mut Builder, value: Value, bits: u32, signed: bool) -> Int {
    let (from, to) = (b.ty(value), Type::integer(bits.max(32)));
    let size = 2f64.powi((bits - u32::from(signed)) as i32);
    let (lowest, beyond) = (b.float(from, if signed { -size } else { 0.0 }), b.float(from, size));
    let raised = b.greatest(Compare::FLt, value, lowest);
    let (fits, is_beyond) = (b.compare(Compare::FLt, raised, beyond), b.compare(Compare::FLe, beyond, value));
    let safe = b.select(fits, raised, 0);
    let converted = b.cast(if signed { Cast::FloatToSigned } else { Cast::FloatToUnsigned }, safe, to);
    let highest = b.constant(to, low_bits(bits - u32::from(signed)));
    let result = b.select(is_beyond, highest, converted);
    Int::of(b, result).resize(b, bits, false)
}

pub fn from_integer(b: &mut Builder, value: &Int, signed: bool, to: Format) -> Value {
    // A narrow unsigned number is also a signed 32-bit one, which CPUs convert faster.
    let cast = if signed || value.bits < 32 { Cast::SignedToFloat } else { Cast::UnsignedToFloat };
    let wide = value.resize(b, if value.bits <= 32 { 32 } else { 64 }, signed).low();
    let converted = b.cast(cast, wide, to.working_type());
    to.round(b, converted)
}

/// The fraction and the exponent. Zero, infinity and NaN give themselves and zero.
pub fn frexp(b: &mut Builder, value: Value) -> [Value; 2] {
    let (size, infinity) = (copy_sign(b, value, None), b.float(b.ty(value), f64::INFINITY));
    let (finite, nonzero) = (b.compare(Compare::FLt, size, infinity), b.compare(Compare::FNe, size, 0));
    let ordinary = b.and(finite, nonzero);
    let exponent = b.emit(Op::Math(Math::ilogb), Type::I32, &[value]);
    let exponent = b.add(exponent, 1);
    let exponent = b.select(ordinary, exponent, 0);
    let down = b.negate(exponent);
    [b.math(Math::ldexp, &[value, down]), exponent]
}

/// The fraction and the whole part, both with the sign of the number.
pub fn modf(b: &mut Builder, value: Value) -> [Value; 2] {
    let whole = b.math(Math::trunc, &[value]);
    let (fraction, is_whole) = (b.binary(Binary::FSub, value, whole), b.compare(Compare::FEq, value, whole));
    let zero = b.constant(b.ty(value), 0);
    let fraction = b.select(is_whole, zero, fraction);
    [copy_sign(b, fraction, Some(value)), whole]
}
