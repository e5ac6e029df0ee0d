//! Divides vectors of words by constants as products with magic numbers. Intel's driver would call its library.

use super::divisions::in_words_if_small;
use crate::routines::lanewise::half_product;
use crate::ssa::*;

/// For a divisor that is no power of two, `dividend / divisor` is `dividend * factor >> 32 >> shift`.
struct Magic {
    /// It may have 33 bits.
    factor: u64,
    shift: u32,
}

pub fn run(function: &mut Function) {
    let is_wanted = |function: &Function, inst: &Inst| {
        let suits = |divisor: u64| match inst.ty.bits() {
            32 => divisor != 0,
            64 => (1..1 << 31).contains(&divisor) && !divisor.is_power_of_two(),
            _ => false,
        };
        let divides = matches!(inst.op, Op::Binary(op) if op.divides());
        divides && inst.ty.lanes > 1 && function.constant(inst.args[1]).is_some_and(suits)
    };
    if !function.any(|inst| is_wanted(function, inst)) {
        return;
    }
    function.expand(|b, inst| {
        let (&Op::Binary(op), true) = (&inst.op, is_wanted(&b.function, inst)) else { return None };
        Some(match inst.ty.bits() {
            32 => divide(b, op, inst.args[0], inst.args[1]),
            _ => in_words_if_small(b, op, [inst.args[0], inst.args[1]], divide),
        })
    });
}

fn divide(b: &mut Builder, op: Binary, dividend: Value, divisor: Value) -> Value {
    let divisor = b.known(divisor).expect("it is a constant") as u32;
    let quotient = if matches!(op, Binary::UDiv | Binary::URem) {
        unsigned(b, dividend, u32::MAX, divisor)
    } else {
        let (size, signs) = (negated_by(b, dividend, dividend), b.xor(dividend, u64::from(divisor)));
        let size = unsigned(b, size, 1 << 31, divisor.cast_signed().unsigned_abs());
        negated_by(b, size, signs)
    };
    if matches!(op, Binary::UDiv | Binary::SDiv) {
        return quotient;
    }
    let multiple = b.mul(quotient, u64::from(divisor));
    b.sub(dividend, multiple)
}

/// Negates the lanes in which `signs` is negative.
fn negated_by(b: &mut Builder, words: Value, signs: Value) -> Value {
    let ones = b.ashr(signs, 31);
    let inverted = b.xor(words, ones);
    b.sub(inverted, ones)
}

/// No dividend is above `greatest`.
fn unsigned(b: &mut Builder, dividend: Value, greatest: u32, divisor: u32) -> Value {
    if divisor.is_power_of_two() {
        return b.lshr(dividend, u64::from(divisor.ilog2()));
    }
    let Magic { factor, shift } = Magic::new(greatest, divisor);
    let low = b.constant(b.ty(dividend), factor);
    let high = half_product(b, [dividend, low], true);
    if factor <= u32::MAX.into() {
        return b.lshr(high, u64::from(shift));
    }
    // The factor's top bit adds the dividend. Their mean cannot overflow.
    let gap = b.sub(dividend, high);
    let half = b.lshr(gap, 1);
    let mean = b.add(high, half);
    b.lshr(mean, u64::from(shift) - 1)
}

impl Magic {
    /// The factor is a power of two over the divisor, rounded up. It serves if what the rounding adds to the greatest
    /// dividend's quotient is less than one over the divisor.
    fn new(greatest: u32, divisor: u32) -> Self {
        let with_shift = |shift: u32| {
            let power = 1u128 << (32 + shift);
            let factor = power.div_ceil(divisor.into());
            let excess = factor * u128::from(divisor) - power;
            (excess * u128::from(greatest) < power).then_some(Self { factor: factor as u64, shift })
        };
        (0..=32).find_map(with_shift).expect("a shift by the divisor's length serves")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_magic_number_is_right_beside_the_greatest_multiple() {
        let divisors = (3..5000).chain([1 << 31, u32::MAX].into_iter().flat_map(|top| top - 5000..=top));
        for divisor in divisors.filter(|divisor| !divisor.is_power_of_two()) {
            for greatest in [1 << 31, u32::MAX] {
                let Magic { factor, shift } = Magic::new(greatest, divisor);
                assert!(factor < 1 << 33 && (shift > 0 || factor < 1 << 32));
                let multiple = greatest / divisor * divisor;
                for dividend in [greatest, multiple, multiple.saturating_sub(1)] {
                    let product = u128::from(dividend) * u128::from(factor);
                    assert_eq!(product >> (32 + shift), (dividend / divisor).into(), "{dividend} / {divisor}");
                }
            }
        }
    }
}
