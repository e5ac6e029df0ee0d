//! Products that are added: `fma`, which must round once, and `mad`, which a program has allowed to round twice.

use crate::Target;
use crate::ssa::*;
use rosehip_image::Features;

/// Leaves no `mad`. It is fused, as on AMD's GPUs, unless that would have to be done in software.
pub(crate) fn settle(function: &mut Function, target: &Target) {
    function.change_operations(|inst| {
        (inst.op == Op::Math(Math::mad) && target.fuses(inst.ty)).then_some(Op::Math(Math::fma))
    });
    if target.fuses(Type::F32) && target.fuses(Type::F64) {
        return;
    }
    function.expand(|b, inst| match (&inst.op, &inst.args[..]) {
        (Op::Math(Math::mad), &[x, y, z]) => {
            let product = b.binary(Binary::FMul, x, y);
            Some(b.binary(Binary::FAdd, product, z))
        }
        (Op::Math(Math::fma), &[x, y, z]) if inst.ty == Type::F32 && !target.fuses(inst.ty) => {
            target.features.contains(Features::DOUBLE).then(|| through_doubles(b, [x, y, z]))
        }
        _ => None,
    });
}

/// The product of two floats is exact as a double.
fn through_doubles(b: &mut Builder, floats: [Value; 3]) -> Value {
    let [x, y, z] = floats.map(|float| b.cast(Cast::FloatToFloat, float, Type::F64));
    let product = b.binary(Binary::FMul, x, y);
    let sum = b.binary(Binary::FAdd, product, z);
    let odd = sum_to_odd(b, sum, [product, z]);
    b.cast(Cast::FloatToFloat, odd, Type::F32)
}

/// [`to_odd`] for the nearest `sum` of two terms. Knuth's two-sum gives its error exactly.
pub fn sum_to_odd(b: &mut Builder, sum: Value, [first, second]: [Value; 2]) -> Value {
    let from_second = b.binary(Binary::FSub, sum, first);
    let from_first = b.binary(Binary::FSub, sum, from_second);
    let errors = [b.binary(Binary::FSub, first, from_first), b.binary(Binary::FSub, second, from_second)];
    let error = b.binary(Binary::FAdd, errors[0], errors[1]);
    to_odd(b, sum, error)
}

/// Of the two neighbours of a number, the one with an odd last bit. Narrowing that is as good as rounding once.
/// `nearest` is the nearer of them, and `error` has the sign of what it lacks.
pub fn to_odd(b: &mut Builder, nearest: Value, error: Value) -> Value {
    let ty = b.ty(nearest);
    let word = Type::integer(ty.bits());
    let (bits, zero) = (b.cast(Cast::Bits, nearest, word), b.constant(b.ty(error), 0));
    let (inexact, lacks_less) = (b.compare(Compare::FNe, error, zero), b.compare(Compare::FLt, error, zero));
    let is_negative = b.compare(Compare::SLt, bits, 0);
    let is_too_large = b.xor(lacks_less, is_negative);
    let back = b.unsigned(is_too_large, word);
    let truncated = b.sub(bits, back);
    let odd = b.or(truncated, 1);
    let bits = b.select(inexact, odd, bits);
    b.cast(Cast::Bits, bits, ty)
}
