//! Between the bits of doubles and whole numbers.

use super::Direction;
use super::format::{DOUBLE, Number};
use crate::ssa::*;

const ONE: u64 = 1f64.to_bits();
const HALF: u64 = 0.5f64.to_bits();
const FRACTION: u64 = 52;

/// From 64 bits.
pub fn from_integer(b: &mut Builder, integer: Value, is_signed: bool) -> Value {
    let is_negative = if is_signed { b.compare(Compare::SLt, integer, 0) } else { b.boolean(false) };
    let negated = b.negate(integer);
    let significand = b.select(is_negative, negated, integer);
    let exponent = b.constant(Type::I32, 63);
    DOUBLE.pack(b, Number { is_negative, exponent, significand })
}

/// To 64 bits, with or without a sign. The result for a number out of range means nothing.
pub fn to_integer(b: &mut Builder, bits: Value) -> Value {
    let Number { is_negative, exponent, significand } = DOUBLE.unpack(b, bits).number;
    let is_in_range = b.compare(Compare::ULt, exponent, 64);
    let count = b.not(exponent);
    let count = b.and(count, 63);
    let count = b.unsigned(count, Type::I64);
    let magnitude = b.lshr(significand, count);
    let magnitude = b.select(is_in_range, magnitude, 0);
    let negated = b.negate(magnitude);
    b.select(is_negative, negated, magnitude)
}

/// As C's `ilogb`.
pub fn exponent(b: &mut Builder, bits: Value) -> Value {
    let operand = DOUBLE.unpack(b, bits);
    let [least, greatest] = [i32::MIN, i32::MAX].map(|limit| b.constant(Type::I32, limit as u64));
    let is_beyond = b.or(operand.is_infinite, operand.is_nan);
    let exponent = b.select(is_beyond, greatest, operand.number.exponent);
    b.select(operand.is_zero, least, exponent)
}

/// Adds something to the magnitude's bits, and clears those below the point. A carry into the exponent is right as it is.
pub fn round(b: &mut Builder, bits: Value, direction: Direction) -> Value {
    let magnitude = DOUBLE.magnitude(b, bits);
    let is_negative = b.compare(Compare::SLt, bits, 0);
    let whole_bits = b.sub(magnitude, ONE);
    let whole_bits = b.lshr(whole_bits, FRACTION);
    let whole_bits = b.least(Compare::ULt, whole_bits, FRACTION);
    let fraction = b.constant(Type::I64, low_bits(FRACTION as u32));
    let below_point = b.lshr(fraction, whole_bits);
    let unit = b.add(below_point, 1);
    let half = b.lshr(unit, 1);

    // The second says whether a magnitude under one goes to one.
    let (increment, becomes_one) = match direction {
        Direction::Inwards => (b.constant(Type::I64, 0), b.boolean(false)),
        Direction::Down | Direction::Up => {
            let goes_outwards = b.xor(is_negative, u64::from(direction == Direction::Up));
            let is_not_zero = b.is_set(magnitude);
            (b.select(goes_outwards, below_point, 0), b.and(goes_outwards, is_not_zero))
        }
        Direction::TiesOutwards => {
            let is_under_half = b.compare(Compare::ULt, magnitude, HALF);
            (half, b.not(is_under_half))
        }
        Direction::TiesToEven => {
            let last_bit = b.and(magnitude, unit);
            let is_odd = b.is_set(last_bit);
            let under_half = b.lshr(below_point, 1);
            let is_half_at_most = b.compare(Compare::ULe, magnitude, HALF);
            (b.select(is_odd, half, under_half), b.not(is_half_at_most))
        }
    };
    let raised = b.add(magnitude, increment);
    let above_point = b.not(below_point);
    let large = b.and(raised, above_point);
    let one = b.constant(Type::I64, ONE);
    let small = b.select(becomes_one, one, 0);
    let is_small = b.compare(Compare::ULt, magnitude, ONE);
    let rounded = b.select(is_small, small, large);
    DOUBLE.with_sign(b, rounded, is_negative)
}
