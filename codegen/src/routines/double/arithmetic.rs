//! The operations that round, on the bits of doubles. Each is correctly rounded, subnormal results included.

use super::format::{DOUBLE, Number, Unpacked, leading_zeros, shift_sticky, stick};
use crate::ssa::*;

/// The bits of a quotient or a root that are worked out: those of a double, and enough more to round by.
const DIGITS: u64 = 57;
/// The bits of a significand that lie below a double's.
const SPARE: u64 = 11;
/// No two finite doubles have exponents further apart.
const WIDEST_GAP: u64 = 2100;

/// A significand of 128 bits.
#[derive(Clone, Copy)]
struct Wide {
    high: Value,
    low: Value,
}

/// What overrides an ordinary result.
struct Special<'a> {
    operands: &'a [Unpacked],
    is_invalid: Value,
    is_infinite: Value,
    is_negative: Value,
}

impl Special<'_> {
    /// A NaN among the operands comes first, and is made quiet.
    fn or(self, b: &mut Builder, ordinary: Value) -> Value {
        let infinity = b.constant(Type::I64, DOUBLE.infinity());
        let infinity = DOUBLE.with_sign(b, infinity, self.is_negative);
        let result = b.select(self.is_infinite, infinity, ordinary);
        let nan = b.constant(Type::I64, DOUBLE.nan());
        let result = b.select(self.is_invalid, nan, result);
        self.operands.iter().rev().fold(result, |result, operand| {
            let quiet = b.or(operand.bits, DOUBLE.nan());
            b.select(operand.is_nan, quiet, result)
        })
    }
}

pub fn add(b: &mut Builder, left: Value, right: Value) -> Value {
    let [left_size, right_size] = [left, right].map(|bits| DOUBLE.magnitude(b, bits));
    let swaps = b.compare(Compare::ULt, left_size, right_size);
    let ordered = [b.select(swaps, right, left), b.select(swaps, left, right)];
    let operands @ [large, small] = ordered.map(|bits| DOUBLE.unpack(b, bits));
    // Each makes room for a carry.
    let first = b.lshr(large.number.significand, 1);
    let gap = b.sub(large.number.exponent, small.number.exponent);
    let gap = b.add(gap, 1);
    let second = shift_sticky(b, small.number.significand, gap);
    let subtracts = b.xor(large.number.is_negative, small.number.is_negative);
    let negated = b.negate(second);
    let second = b.select(subtracts, negated, second);
    let significand = b.add(first, second);
    let is_negative = sign_of_sum(b, significand, large.number.is_negative, subtracts);
    let exponent = b.add(large.number.exponent, 1);
    let ordinary = DOUBLE.pack(b, Number { is_negative, exponent, significand });
    let is_invalid = b.and(small.is_infinite, subtracts);
    let is_negative = large.number.is_negative;
    Special { operands: &operands, is_invalid, is_infinite: large.is_infinite, is_negative }.or(b, ordinary)
}

/// Terms that cancel exactly give a positive zero.
fn sign_of_sum(b: &mut Builder, significand: Value, is_negative: Value, subtracts: Value) -> Value {
    let is_zero = b.compare(Compare::Eq, significand, 0);
    let cancels = b.and(is_zero, subtracts);
    let keeps_sign = b.not(cancels);
    b.and(is_negative, keeps_sign)
}

/// The special cases of a product.
fn special_product<'a>(b: &mut Builder, operands: &'a [Unpacked]) -> Special<'a> {
    let [left, right] = [operands[0], operands[1]];
    let is_infinite = b.or(left.is_infinite, right.is_infinite);
    let has_zero = b.or(left.is_zero, right.is_zero);
    let is_negative = b.xor(left.number.is_negative, right.number.is_negative);
    Special { operands, is_invalid: b.and(is_infinite, has_zero), is_infinite, is_negative }
}

pub fn multiply(b: &mut Builder, left: Value, right: Value) -> Value {
    let operands @ [left, right] = [left, right].map(|bits| DOUBLE.unpack(b, bits));
    let special = special_product(b, &operands);
    let product = Wide::product(b, left.number.significand, right.number.significand);
    let significand = stick(b, product.high, product.low);
    let exponent = b.add(left.number.exponent, right.number.exponent);
    let exponent = b.add(exponent, 1);
    let ordinary = DOUBLE.pack(b, Number { is_negative: special.is_negative, exponent, significand });
    special.or(b, ordinary)
}

/// Each term leaves the highest of its 128 bits clear, for a carry or a sign. A term loses bits only if it is shifted so
/// far that the other cannot cancel it.
pub fn multiply_add(b: &mut Builder, operands: [Value; 3], rounds_to_odd: bool) -> Value {
    let operands @ [left, right, addend] = operands.map(|bits| DOUBLE.unpack(b, bits));
    let product = special_product(b, &operands);
    let halved = b.lshr(right.number.significand, 1);
    let first = Wide::product(b, left.number.significand, halved);
    let first_exponent = b.add(left.number.exponent, right.number.exponent);
    let first_exponent = b.add(first_exponent, 2);
    let second = Wide { high: b.lshr(addend.number.significand, 1), low: b.constant(Type::I64, 0) };
    let second_exponent = b.add(addend.number.exponent, 1);
    let exponent = b.greatest(Compare::SLt, first_exponent, second_exponent);
    let [first, second] = [(first, first_exponent), (second, second_exponent)].map(|(term, own)| {
        let gap = b.sub(exponent, own);
        term.shift_sticky(b, gap)
    });

    let subtracts = b.xor(product.is_negative, addend.number.is_negative);
    let second = second.negated_if(b, subtracts);
    let sum = first.add(b, second);
    let has_top_bit = b.compare(Compare::SLt, sum.high, 0);
    let flips = b.and(subtracts, has_top_bit);
    let is_negative = b.xor(product.is_negative, flips);
    let mut number = sum.negated_if(b, flips).narrow(b, is_negative, exponent);
    number.is_negative = sign_of_sum(b, number.significand, is_negative, subtracts);
    if rounds_to_odd {
        let (kept, dropped) = (b.lshr(number.significand, SPARE), b.and(number.significand, low_bits(SPARE as u32)));
        let odd = stick(b, kept, dropped);
        number.significand = b.shl(odd, SPARE);
    }
    let ordinary = DOUBLE.pack(b, number);

    let are_both_infinite = b.and(product.is_infinite, addend.is_infinite);
    let cancel = b.and(are_both_infinite, subtracts);
    let subtracts_finite = b.and(addend.is_infinite, subtracts);
    let special = Special {
        operands: &operands,
        is_invalid: b.or(product.is_invalid, cancel),
        is_infinite: b.or(product.is_infinite, addend.is_infinite),
        is_negative: b.xor(product.is_negative, subtracts_finite),
    };
    special.or(b, ordinary)
}

/// Takes `divisor` from `remainder` if it goes. Gives what is left, and the digit.
fn subtract_if_it_goes(b: &mut Builder, remainder: Value, divisor: Value) -> [Value; 2] {
    let goes = b.compare(Compare::ULe, divisor, remainder);
    let less = b.sub(remainder, divisor);
    [b.select(goes, less, remainder), b.unsigned(goes, Type::I64)]
}

/// Works out [`DIGITS`] bits, one in each round. `step` takes the digits so far and its own two words, and gives the next
/// digit and those words. The first of them is the remainder.
fn digits(
    b: &mut Builder,
    words: [Value; 2],
    step: impl FnOnce(&mut Builder, Value, [Value; 2]) -> [Value; 3],
) -> Value {
    let initial = [b.constant(Type::I32, DIGITS), b.constant(Type::I64, 0), words[0], words[1]];
    let last = b.repeat(&initial, |b, now| {
        let [digit, remainder, other] = step(b, now[1], [now[2], now[3]]);
        let earlier = b.shl(now[1], 1);
        let left = b.sub(now[0], 1);
        (vec![left, b.or(earlier, digit), remainder, other], b.is_set(left))
    });
    stick(b, last[1], last[2])
}

pub fn divide(b: &mut Builder, left: Value, right: Value) -> Value {
    let operands @ [left, right] = [left, right].map(|bits| DOUBLE.unpack(b, bits));
    let words = operands.map(|operand| b.lshr(operand.number.significand, SPARE));
    let significand = digits(b, words, |b, _, [remainder, divisor]| {
        let [remainder, digit] = subtract_if_it_goes(b, remainder, divisor);
        [digit, b.shl(remainder, 1), divisor]
    });
    let is_finite = b.not(right.is_infinite);
    let significand = b.select(is_finite, significand, 0);
    let exponent = b.sub(left.number.exponent, right.number.exponent);
    let exponent = b.add(exponent, 64 - DIGITS);
    let is_negative = b.xor(left.number.is_negative, right.number.is_negative);
    let ordinary = DOUBLE.pack(b, Number { is_negative, exponent, significand });
    let are_zero = b.and(left.is_zero, right.is_zero);
    let are_infinite = b.and(left.is_infinite, right.is_infinite);
    let is_invalid = b.or(are_zero, are_infinite);
    let is_infinite = b.or(left.is_infinite, right.is_zero);
    Special { operands: &operands, is_invalid, is_infinite, is_negative }.or(b, ordinary)
}

pub fn square_root(b: &mut Builder, bits: Value) -> Value {
    let operand = DOUBLE.unpack(b, bits);
    let Number { is_negative, exponent, significand } = operand.number;
    // With an even exponent, the top two bits of the radicand are a number from one to three.
    let parity = b.and(exponent, 1);
    let is_odd = b.is_set(parity);
    let halved = b.lshr(significand, 1);
    let words = [b.constant(Type::I64, 0), b.select(is_odd, significand, halved)];
    let significand = digits(b, words, |b, root, [remainder, radicand]| {
        let pair = b.lshr(radicand, 62);
        let remainder = b.shl(remainder, 2);
        let remainder = b.or(remainder, pair);
        let trial = b.shl(root, 2);
        let trial = b.or(trial, 1);
        let [remainder, digit] = subtract_if_it_goes(b, remainder, trial);
        [digit, remainder, b.shl(radicand, 2)]
    });
    let exponent = b.ashr(exponent, 1);
    let exponent = b.add(exponent, 64 - DIGITS);
    let ordinary = DOUBLE.pack(b, Number { is_negative, exponent, significand });
    let is_not_zero = b.not(operand.is_zero);
    let is_invalid = b.and(is_negative, is_not_zero);
    Special { operands: &[operand], is_invalid, is_infinite: operand.is_infinite, is_negative }.or(b, ordinary)
}

/// As C's `fmod`, which is exact.
pub fn remainder(b: &mut Builder, left: Value, right: Value) -> Value {
    let operands @ [left, right] = [left, right].map(|bits| DOUBLE.unpack(b, bits));
    let [dividend, divisor] = operands.map(|operand| b.lshr(operand.number.significand, SPARE));
    let gap = b.sub(left.number.exponent, right.number.exponent);
    let is_smaller = b.compare(Compare::SLt, gap, 0);
    let keeps_left = b.or(is_smaller, right.is_infinite);
    let rounds = b.greatest(Compare::SLt, gap, 0);
    let rounds = b.least(Compare::SLt, rounds, WIDEST_GAP);
    let last = b.repeat(&[rounds, dividend], |b, now| {
        let [remainder, _] = subtract_if_it_goes(b, now[1], divisor);
        (vec![b.sub(now[0], 1), b.shl(remainder, 1)], b.is_set(now[0]))
    });
    let exponent = b.add(right.number.exponent, SPARE - 1);
    let reduced = DOUBLE.pack(b, Number { exponent, significand: last[1], ..left.number });
    let ordinary = b.select(keeps_left, left.bits, reduced);
    let is_invalid = b.or(left.is_infinite, right.is_zero);
    let never = b.boolean(false);
    Special { operands: &operands, is_invalid, is_infinite: never, is_negative: never }.or(b, ordinary)
}

/// As C's `ldexp`.
pub fn scale(b: &mut Builder, bits: Value, count: Value) -> Value {
    let operand = DOUBLE.unpack(b, bits);
    let count = b.least(Compare::SLt, count, 2 * WIDEST_GAP);
    let count = b.greatest(Compare::SLt, count, (2 * WIDEST_GAP).wrapping_neg());
    let exponent = b.add(operand.number.exponent, count);
    let ordinary = DOUBLE.pack(b, Number { exponent, ..operand.number });
    let Unpacked { is_infinite, number: Number { is_negative, .. }, .. } = operand;
    Special { operands: &[operand], is_invalid: b.boolean(false), is_infinite, is_negative }.or(b, ordinary)
}

/// By repeated squaring, as LLVM's `powi` is on AMD's GPUs. It rounds at each step.
pub fn power(b: &mut Builder, base: Value, count: Value) -> Value {
    let one = b.constant(Type::I64, 1f64.to_bits());
    let inverts = b.compare(Compare::SLt, count, 0);
    let negated = b.negate(count);
    let count = b.select(inverts, negated, count);
    let last = b.repeat(&[one, base, count], |b, now| {
        let bit = b.and(now[2], 1);
        let counts = b.is_set(bit);
        let product = multiply(b, now[0], now[1]);
        let left = b.lshr(now[2], 1);
        (vec![b.select(counts, product, now[0]), multiply(b, now[1], now[1]), left], b.is_set(left))
    });
    b.if_then_or(inverts, |b| vec![(divide(b, one, last[0]), last[0])])[0]
}

impl Wide {
    fn product(b: &mut Builder, left: Value, right: Value) -> Self {
        Self { high: b.math(Math::u_mul_hi, &[left, right]), low: b.mul(left, right) }
    }

    fn add(self, b: &mut Builder, other: Self) -> Self {
        let low = b.add(self.low, other.low);
        let carries = b.compare(Compare::ULt, low, self.low);
        let carry = b.unsigned(carries, Type::I64);
        let high = b.add(self.high, other.high);
        Self { high: b.add(high, carry), low }
    }

    fn negated_if(self, b: &mut Builder, condition: Value) -> Self {
        let ones = b.cast(Cast::SExt, condition, Type::I64);
        let flipped = Self { high: b.xor(self.high, ones), low: b.xor(self.low, ones) };
        let one = Self { high: b.constant(Type::I64, 0), low: b.unsigned(condition, Type::I64) };
        flipped.add(b, one)
    }

    fn shift_sticky(self, b: &mut Builder, count: Value) -> Self {
        let count = b.least(Compare::ULt, count, 127);
        let is_short = b.compare(Compare::ULt, count, 64);
        let moved = stick(b, self.high, self.low);
        let low = b.select(is_short, self.low, moved);
        let high = b.select(is_short, self.high, 0);
        let count = b.and(count, 63);
        let low = shift_sticky(b, low, count);
        let count = b.unsigned(count, Type::I64);
        // Two shifts, since one of 64 is not defined.
        let rest = b.xor(count, 63);
        let crossing = b.shl(high, 1);
        let crossing = b.shl(crossing, rest);
        Self { high: b.lshr(high, count), low: b.or(low, crossing) }
    }

    /// `exponent` is that of the highest of the 128 bits.
    fn narrow(self, b: &mut Builder, is_negative: Value, exponent: Value) -> Number {
        let is_long = b.is_set(self.high);
        let high = b.select(is_long, self.high, self.low);
        let low = b.select(is_long, self.low, 0);
        let lower = b.sub(exponent, 64);
        let exponent = b.select(is_long, exponent, lower);
        let zeros = leading_zeros(b, high);
        let rest = b.xor(zeros, 63);
        let crossing = b.lshr(low, 1);
        let crossing = b.lshr(crossing, rest);
        let [high, dropped] = [high, low].map(|word| b.shl(word, zeros));
        let high = b.or(high, crossing);
        let zeros = b.unsigned(zeros, Type::I32);
        Number { is_negative, exponent: b.sub(exponent, zeros), significand: stick(b, high, dropped) }
    }
}
