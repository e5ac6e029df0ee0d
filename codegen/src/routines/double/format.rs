//! Takes a float's bits apart, and rounds the parts back into bits.

use crate::ssa::*;

#[derive(Clone, Copy)]
pub struct Format {
    bits: Type,
    fraction: u64,
    bias: u64,
}

pub const SINGLE: Format = Format { bits: Type::I32, fraction: 23, bias: 127 };
pub const DOUBLE: Format = Format { bits: Type::I64, fraction: 52, bias: 1023 };

/// The exponent of zero. It is so low that zero is the smaller in any sum, even once it has been multiplied.
const LOWEST: i64 = -100_000;

/// A finite number. It is `significand * 2^(exponent - 63)`.
///
/// The lowest bit of an inexact significand is *sticky*: it is set if anything was dropped from there down.
#[derive(Clone, Copy)]
pub struct Number {
    pub is_negative: Value,
    /// It has 32 bits, and a sign.
    pub exponent: Value,
    pub significand: Value,
}

/// What some bits hold.
#[derive(Clone, Copy)]
pub struct Unpacked {
    pub bits: Value,
    /// The highest bit of its significand is set, unless it is zero.
    pub number: Number,
    pub is_zero: Value,
    pub is_infinite: Value,
    pub is_nan: Value,
}

impl Format {
    pub const fn sign(self) -> u64 {
        (2 * self.bias + 2) << self.fraction
    }

    pub const fn infinity(self) -> u64 {
        (2 * self.bias + 1) << self.fraction
    }

    /// The NaN that an invalid operation makes.
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction - 1)
    }

    pub fn magnitude(self, b: &mut Builder, bits: Value) -> Value {
        b.and(bits, self.sign() - 1)
    }

    pub fn is_nan(self, b: &mut Builder, bits: Value) -> Value {
        let magnitude = self.magnitude(b, bits);
        let infinity = b.constant(b.ty(bits), self.infinity());
        b.compare(Compare::ULt, infinity, magnitude)
    }

    pub fn with_sign(self, b: &mut Builder, magnitude: Value, is_negative: Value) -> Value {
        let negated = b.or(magnitude, self.sign());
        b.select(is_negative, negated, magnitude)
    }

    pub fn unpack(self, b: &mut Builder, bits: Value) -> Unpacked {
        let magnitude = self.magnitude(b, bits);
        let is_zero = b.compare(Compare::Eq, magnitude, 0);
        let field = b.lshr(magnitude, self.fraction);
        let field = b.unsigned(field, Type::I32);
        let is_normal = b.is_set(field);
        let fraction = b.and(bits, low_bits(self.fraction as u32));
        let with_one = b.or(fraction, 1 << self.fraction);
        let significand = b.select(is_normal, with_one, fraction);
        let significand = b.unsigned(significand, Type::I64);
        let field = b.select(is_normal, field, 1);
        let exponent = b.add(field, (63 - self.fraction).wrapping_sub(self.bias));
        let is_negative = b.compare(Compare::SLt, bits, 0);
        let mut number = Number { is_negative, exponent, significand }.normalised(b);
        let lowest = b.constant(Type::I32, LOWEST as u64);
        number.exponent = b.select(is_zero, lowest, number.exponent);
        let is_infinite = b.compare(Compare::Eq, magnitude, self.infinity());
        Unpacked { bits, number, is_zero, is_infinite, is_nan: self.is_nan(b, bits) }
    }

    /// Rounds to nearest, with ties to even. An inexact significand must have two bits more than the format keeps.
    pub fn pack(self, b: &mut Builder, number: Number) -> Value {
        let Number { is_negative, exponent, significand } = number.normalised(b);
        // One less than the field, which the leading bit of a normal number then makes up, as does a carry.
        let field = b.add(exponent, self.bias - 1);
        let shortfall = b.negate(field);
        let shortfall = b.greatest(Compare::SLt, shortfall, 0);
        let aligned = shift_sticky(b, significand, shortfall);
        let field = b.greatest(Compare::SLt, field, 0);
        let field = b.least(Compare::SLt, field, 2 * self.bias + 1);
        let field = b.unsigned(field, Type::I64);
        let field = b.shl(field, self.fraction);

        let dropped = 63 - self.fraction;
        let kept = b.lshr(aligned, dropped);
        let rest = b.and(aligned, low_bits(dropped as u32));
        let odd = b.and(kept, 1);
        let rest = b.add(rest, odd);
        let rest = b.add(rest, low_bits(dropped as u32 - 1));
        let carry = b.lshr(rest, dropped);
        let rounded = b.add(kept, carry);
        let magnitude = b.add(field, rounded);
        let magnitude = b.least(Compare::ULt, magnitude, self.infinity());
        let is_ordinary = b.is_set(significand);
        let magnitude = b.select(is_ordinary, magnitude, 0);
        let magnitude = b.unsigned(magnitude, self.bits);
        self.with_sign(b, magnitude, is_negative)
    }

    /// Another format's number in this one. A NaN keeps the top of its payload.
    pub fn convert(self, b: &mut Builder, from: Self, bits: Value) -> Value {
        let source = from.unpack(b, bits);
        let ordinary = self.pack(b, source.number);
        let payload = b.unsigned(bits, Type::I64);
        let payload = b.shl(payload, 64 - from.fraction);
        let payload = b.lshr(payload, 64 - self.fraction);
        let payload = b.unsigned(payload, self.bits);
        let nan = b.or(payload, self.nan());
        let special = b.select(source.is_nan, nan, self.infinity());
        let special = self.with_sign(b, special, source.number.is_negative);
        let is_special = b.or(source.is_nan, source.is_infinite);
        b.select(is_special, special, ordinary)
    }
}

impl Number {
    fn normalised(self, b: &mut Builder) -> Self {
        let zeros = leading_zeros(b, self.significand);
        let narrow = b.unsigned(zeros, Type::I32);
        Self { significand: b.shl(self.significand, zeros), exponent: b.sub(self.exponent, narrow), ..self }
    }
}

/// At most 63, so that it can be the count of a shift.
pub fn leading_zeros(b: &mut Builder, word: Value) -> Value {
    let never_zero = b.or(word, 1);
    b.math(Math::clz, &[never_zero])
}

/// Sets the lowest bit of `word` if `dropped` is not zero.
pub fn stick(b: &mut Builder, word: Value, dropped: Value) -> Value {
    let is_inexact = b.is_set(dropped);
    let sticky = b.unsigned(is_inexact, Type::I64);
    b.or(word, sticky)
}

/// Shifts right by any count of 32 bits.
pub fn shift_sticky(b: &mut Builder, word: Value, count: Value) -> Value {
    let count = b.least(Compare::ULt, count, 63);
    let count = b.unsigned(count, Type::I64);
    let shifted = b.lshr(word, count);
    let back = b.shl(shifted, count);
    let dropped = b.xor(word, back);
    stick(b, shifted, dropped)
}
