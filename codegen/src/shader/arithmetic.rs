//! The arithmetic that Vulkan lacks, or for which it promises less than HIP does.

use crate::routines::double;
use crate::ssa::*;
use crate::{Refused, Target};
use rosehip_image::Workarounds;

/// Calls the routines for `double` wherever a result must be exact and the driver's might not be.
pub fn call_routines(function: &mut Function, target: &Target) -> Result<(), Refused> {
    let mut missing = None;
    function.expand(|b, inst| {
        let is_rough = match inst.op {
            Op::Math(Math::fma) => !target.fuses(inst.ty),
            Op::Math(Math::ceil | Math::floor | Math::rint) if target.has(Workarounds::ROUGH_ROUNDING) => true,
            Op::Math(Math::ceil | Math::floor | Math::rint | Math::round | Math::trunc) => {
                inst.ty == Type::F64 && target.has(Workarounds::UNROUNDED_DOUBLES)
            }
            Op::Math(Math::fabs | Math::fmin | Math::fmax | Math::sqrt) => false,
            Op::Math(_) => b.ty(inst.args[0]).is_float(),
            _ => false,
        };
        is_rough.then(|| double::in_software(b, inst).map_err(|name| missing = Some(name)).ok())?
    });
    missing.map_or(Ok(()), |name| Err(Refused(format!("it calls OpenCL's own `{name:?}`, which Vulkan lacks"))))
}

/// Leaves only the functions that are one instruction each. Those that count bits take 32.
pub fn write_out(function: &mut Function) {
    function.expand(|b, inst| {
        Some(match (&inst.op, &inst.args[..]) {
            // Vulkan leaves a remainder undefined if either operand is negative.
            (Op::Binary(Binary::SRem), &[left, right]) => {
                let quotient = b.binary(Binary::SDiv, left, right);
                b.remainder([left, right], quotient)
            }
            (Op::Math(Math::round), &[number]) => round(b, number),
            (Op::Math(what @ (Math::clz | Math::ctz | Math::popcount)), &[bits]) if inst.ty != Type::I32 => {
                count(b, *what, bits)
            }
            (Op::Math(Math::s_abs), &[number]) => {
                let negated = b.negate(number);
                b.greatest(Compare::SLt, number, negated)
            }
            (Op::Math(Math::s_min), &[left, right]) => b.least(Compare::SLt, left, right),
            (Op::Math(Math::u_min), &[left, right]) => b.least(Compare::ULt, left, right),
            (Op::Math(Math::s_max), &[left, right]) => b.greatest(Compare::SLt, left, right),
            (Op::Math(Math::u_max), &[left, right]) => b.greatest(Compare::ULt, left, right),
            (Op::Math(what @ (Math::s_clamp | Math::u_clamp)), &[number, low, high]) => {
                let order = if *what == Math::s_clamp { Compare::SLt } else { Compare::ULt };
                let raised = b.greatest(order, number, low);
                b.least(order, raised, high)
            }
            (Op::Math(Math::u_upsample), &[high, low]) => {
                let [high, low] = [high, low].map(|half| b.unsigned(half, Type::I64));
                let high = b.shl(high, 32);
                b.or(high, low)
            }
            (Op::Math(Math::u_mul_hi), &[left, right]) => high_product(b, left, right),
            (Op::Math(Math::s_mul_hi), &[left, right]) => {
                // Read without a sign, a negative factor is too large by the modulus.
                [(left, right), (right, left)].into_iter().fold(high_product(b, left, right), |high, (own, other)| {
                    let is_negative = b.compare(Compare::SLt, own, 0);
                    let excess = b.select(is_negative, other, 0);
                    b.sub(high, excess)
                })
            }
            _ => return None,
        })
    });
    function.remove_dead_code();
}

/// With ties away from zero.
fn round(b: &mut Builder, number: Value) -> Value {
    let ty = b.ty(number);
    let whole = b.math(Math::trunc, &[number]);
    let fraction = b.binary(Binary::FSub, number, whole);
    let [half, less_half, one] = [0.5, -0.5, 1.0].map(|constant| b.float(ty, constant));
    let (goes_up, goes_down) = (b.compare(Compare::FLe, half, fraction), b.compare(Compare::FLe, fraction, less_half));
    let [above, below] = [Binary::FAdd, Binary::FSub].map(|step| b.binary(step, whole, one));
    let otherwise = b.select(goes_down, below, whole);
    b.select(goes_up, above, otherwise)
}

fn count(b: &mut Builder, what: Math, bits: Value) -> Value {
    let ty = b.ty(bits);
    let total = if ty == Type::I64 {
        let [low, high] = b.words(bits).map(|half| b.math(what, &[half]));
        let both = b.add(low, high);
        let nearer = if what == Math::clz { high } else { low };
        let runs_on = if what == Math::popcount { b.boolean(true) } else { b.compare(Compare::Eq, nearer, 32) };
        b.select(runs_on, both, nearer)
    } else {
        let word = b.unsigned(bits, Type::I32);
        let in_word = b.math(what, &[word]);
        match what {
            Math::clz => b.sub(in_word, u64::from(32 - ty.bits())),
            _ => b.least(Compare::ULt, in_word, u64::from(ty.bits())),
        }
    };
    b.unsigned(total, ty)
}

/// The high half of the product of two numbers with no sign.
fn high_product(b: &mut Builder, left: Value, right: Value) -> Value {
    let product = |b: &mut Builder, factors: [Value; 2]| {
        let [left, right] = factors.map(|factor| b.unsigned(factor, Type::I64));
        b.mul(left, right)
    };
    let ty = b.ty(left);
    if ty != Type::I64 {
        let whole = product(b, [left, right]);
        let high = b.lshr(whole, u64::from(ty.bits()));
        return b.unsigned(high, ty);
    }
    // A product of halves has room for two more halves, so no sum here carries.
    let [left, right] = [left, right].map(|factor| b.words(factor));
    let [low, first, second, high] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| product(b, [left[i], right[j]]));
    let carry = b.lshr(low, 32);
    let first = b.add(first, carry);
    let carry = b.and(first, low_bits(32));
    let second = b.add(second, carry);
    [first, second].into_iter().fold(high, |sum, middle| {
        let carry = b.lshr(middle, 32);
        b.add(sum, carry)
    })
}
