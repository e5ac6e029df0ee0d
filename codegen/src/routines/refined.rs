//! Correctly rounded division and square roots from a driver's estimate and a few `fma`s, which must be fused.
//!
//! Newton's step nearly always gives the right result. That is then proved from its remainder, so nothing rests on how good
//! the estimate was, or on whether the device flushes denormals. What is not proved goes to the routines in integers.
//!
//! Let `h` be half the distance from a result to its neighbour towards zero. A quotient `q` of `a / b` is right if
//! `|a - b q| < |b| h`. A root `s` of `x` is right if `|x - s s| < 2 s h`: the exact bounds differ from that by `h h`, and both
//! sides are multiples of four times as much. An `fma` rounds the remainder, but rounding is monotonic. So the test is sound
//! if the bound is exact, as a normal multiple of a power of two is. A zero, an infinity or a NaN anywhere fails it.

use super::rounded::Rounded;
use super::{Routine, double};
use crate::ssa::*;

pub(super) fn build(b: &mut Builder, what: Rounded, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    let (epsilon, least_normal, exponent_bits, steps) = match ty {
        Type::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into(), f32::INFINITY.to_bits().into(), 1),
        // Vulkan promises a double only a float's precision.
        _ => (f64::EPSILON, f64::MIN_POSITIVE, f64::INFINITY.to_bits(), 2),
    };
    let over = |b: &mut Builder, top: f64, value| {
        let top = b.float(ty, top);
        b.binary(Binary::FDiv, top, value)
    };
    let remainder = |b: &mut Builder, result| {
        let negated = b.emit(Op::Negate, ty, &[result]);
        b.math(Math::fma, &[negated, args.get(1).copied().unwrap_or(result), args[0]])
    };

    let (mut result, reciprocal) = match what {
        Rounded::Quotient => {
            let reciprocal = over(b, 1.0, args[1]);
            (b.binary(Binary::FMul, args[0], reciprocal), reciprocal)
        }
        Rounded::Root => {
            let root = b.math(Math::sqrt, args);
            (root, over(b, 0.5, root))
        }
    };
    for _ in 0..steps {
        let left = remainder(b, result);
        result = b.math(Math::fma, &[left, reciprocal, result]);
    }

    let neighbour = b.scale(result, 1.0 - epsilon / 2.0);
    let bits = b.cast(Cast::Bits, neighbour, Type::integer(ty.bits()));
    let bits = b.and(bits, exponent_bits);
    let binade = b.cast(Cast::Bits, bits, ty);
    let (slope, step) = match what {
        Rounded::Quotient => (b.math(Math::fabs, &[args[1]]), b.scale(binade, epsilon / 2.0)),
        Rounded::Root => (result, b.scale(binade, epsilon)),
    };
    let bound = b.binary(Binary::FMul, slope, step);
    let left = remainder(b, result);
    let below = [b.math(Math::fabs, &[left]), b.float(ty, least_normal)];
    let [is_near, is_exact] = below.map(|less| b.compare(Compare::FLt, less, bound));
    let is_proved = b.and(is_near, is_exact);
    let is_in_doubt = b.not(is_proved);
    b.if_then_or(is_in_doubt, |b| vec![(in_integers(b, what, args), result)])[0]
}

fn in_integers(b: &mut Builder, what: Rounded, args: &[Value]) -> Value {
    match b.ty(args[0]) {
        Type::F32 => b.emit(Op::Routine(Routine::Rounded(what)), Type::F32, args),
        ty => double::in_software(b, &Inst { op: what.operation(), ty, args: args.into() }).expect("it has a routine"),
    }
}
