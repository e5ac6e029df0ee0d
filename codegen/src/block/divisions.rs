//! Divides vectors of integers as doubles, since a CPU would divide them lane by lane.
//!
//! A double holds the quotient of two 32-bit numbers closely enough that dropping its fraction is exact. Wider numbers
//! take that way if all are that small, as indices are.
//!
//! If the lanes share their divisor `d`, they multiply by its reciprocal, raised by one part in 2^40. That outweighs every
//! rounding, so a whole quotient is not missed. It adds less than `1 / d` to a quotient, so no other reaches a whole number.

use crate::routines::lanewise;
use crate::ssa::*;

const RAISED_ONE: f64 = 1.0 + 1.0 / (1u64 << 40) as f64;

pub fn by_doubles(function: &mut Function) {
    let is_slow = |function: &Function, inst: &Inst| {
        let divides = matches!(inst.op, Op::Binary(op) if op.divides());
        divides && inst.ty.lanes > 1 && function.constant_lanes(inst.args[1]).is_none()
    };
    if !function.any(|inst| is_slow(function, inst)) {
        return;
    }
    function.expand(|b, inst| {
        let (Op::Binary(op), true) = (&inst.op, is_slow(&b.function, inst)) else { return None };
        let (dividend, divisor) = (inst.args[0], inst.args[1]);
        if inst.ty.bits() <= 32 {
            return Some(divide(b, *op, dividend, b.unsplat(divisor)));
        }
        Some(in_words_if_small(b, *op, [dividend, divisor], divide))
    });
}

/// A division of 64-bit vectors. If all their lanes are below 2^31, `narrow` does a signed one of words.
pub fn in_words_if_small(
    b: &mut Builder,
    op: Binary,
    [dividend, divisor]: [Value; 2],
    narrow: fn(&mut Builder, Binary, Value, Value) -> Value,
) -> Value {
    let both = b.or(dividend, divisor);
    let all = lanewise::reduce(b, Update::Or, &[both]);
    let are_small = b.compare(Compare::ULt, all, 1 << 31);
    let in_words = |b: &mut Builder| {
        let [dividend, divisor] = [dividend, b.unsplat(divisor)].map(|wide| b.unsigned(wide, Type::I32));
        let signed = if matches!(op, Binary::UDiv | Binary::SDiv) { Binary::SDiv } else { Binary::SRem };
        let result = narrow(b, signed, dividend, divisor);
        vec![b.unsigned(result, Type::I64)]
    };
    b.if_else(are_small, in_words, |b| vec![b.binary(op, dividend, divisor)])[0]
}

/// The divisor is not zero, and the quotient fits. The divisor may be a scalar.
fn divide(b: &mut Builder, op: Binary, dividend: Value, divisor: Value) -> Value {
    let ty = b.ty(dividend);
    let [extension, there, back] = match op {
        Binary::SDiv | Binary::SRem => [Cast::SExt, Cast::SignedToFloat, Cast::FloatToSigned],
        _ => [Cast::ZExt, Cast::UnsignedToFloat, Cast::FloatToUnsigned],
    };
    let [top, bottom] = [dividend, divisor].map(|number| {
        let word = b.resize(extension, number, Type::I32);
        b.cast(there, word, Type::F64)
    });
    let close = if b.ty(bottom).lanes > 1 {
        b.binary(Binary::FDiv, top, bottom)
    } else {
        let one = b.float(Type::F64, RAISED_ONE);
        let reciprocal = b.binary(Binary::FDiv, one, bottom);
        let reciprocals = b.splat_like(reciprocal, top);
        b.binary(Binary::FMul, top, reciprocals)
    };
    let whole = b.cast(back, close, Type::I32);
    let quotient = b.unsigned(whole, ty);
    if matches!(op, Binary::UDiv | Binary::SDiv) {
        return quotient;
    }
    let divisors = b.splat_like(divisor, quotient);
    let multiple = b.mul(quotient, divisors);
    b.sub(dividend, multiple)
}
