//! Division of 64-bit integers, for shaders.
//!
//! No GPU has an instruction for it, and Mesa's drivers write out all 64 steps of long division, in about 900 instructions.
//! But it is nearly always an index that is divided, and both numbers then fit in a word.

use super::Routine;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;

const WORD: f64 = (1u64 << 32) as f64;
/// An estimate's roundings come to less than 9 parts in 2^23, whichever way they go. With this factor it is never too large.
const CAUTION: f64 = 1.0 - 1.0 / (1 << 19) as f64;

/// Leaves the driver only constant divisors, for which it multiplies. A remainder shares its quotient's call.
pub fn substitute(function: &mut Function) {
    let is_wanted = |function: &Function, Inst { op, ty, args }: &Inst| {
        matches!(op, Op::Binary(op) if op.divides()) && *ty == Type::I64 && function.constant(args[1]).is_none()
    };
    if !function.any(|inst| is_wanted(function, inst)) {
        return;
    }
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let mut latest = FxHashMap::<_, (BlockId, Value)>::default();
    function.expand_values(|b, value| {
        let inst = Some(&b.function[value]).filter(|inst| is_wanted(&b.function, inst))?.clone();
        let (operands, home) = ([inst.args[0], inst.args[1]], homes[value.index()]?);
        let op = if matches!(inst.op, Op::Binary(Binary::SDiv | Binary::SRem)) { Binary::SDiv } else { Binary::UDiv };
        let earlier = latest.get(&(op, operands)).copied().filter(|&(block, _)| cfg.dominates(block, home));
        let (block, quotient) =
            earlier.unwrap_or_else(|| (home, b.emit(Op::Routine(Routine::WideQuotient(op)), Type::I64, &operands)));
        latest.insert((op, operands), (block, quotient));
        Some(if inst.op == Op::Binary(op) { quotient } else { b.remainder(operands, quotient) })
    });
}

pub(super) fn build(b: &mut Builder, operands: [Value; 2], is_signed: bool) -> Value {
    let either = b.or(operands[0], operands[1]);
    let high = b.lshr(either, 32);
    let is_wide = b.is_set(high);
    let in_words = |b: &mut Builder| {
        let [top, bottom] = operands.map(|number| b.unsigned(number, Type::I32));
        let quotient = b.udiv(top, bottom);
        vec![b.unsigned(quotient, Type::I64)]
    };
    b.if_else(is_wide, |b| vec![if is_signed { with_signs(b, operands) } else { by_estimates(b, operands) }], in_words)
        [0]
}

fn with_signs(b: &mut Builder, operands: [Value; 2]) -> Value {
    let negated_if = |b: &mut Builder, number, sign| {
        let (is_negative, negated) = (b.compare(Compare::SLt, sign, 0), b.negate(number));
        b.select(is_negative, negated, number)
    };
    let sizes = operands.map(|number| negated_if(b, number, number));
    let (size, sign) = (by_estimates(b, sizes), b.xor(operands[0], operands[1]));
    negated_if(b, size, sign)
}

/// Takes off as many divisors as floats say will surely go, which settles 18 bits in each round. Zero goes no times.
fn by_estimates(b: &mut Builder, [top, bottom]: [Value; 2]) -> Value {
    let (caution, rough_bottom) = (b.float(Type::F32, CAUTION), to_float(b, bottom));
    let reciprocal = b.binary(Binary::FDiv, caution, rough_bottom);
    let (zero, too_small) = (b.constant(Type::I64, 0), b.sub(bottom, 1));
    let goes = b.compare(Compare::ULt, too_small, top);
    b.if_then_or(goes, |b| {
        let last = b.repeat(&[zero, top], |b, state| {
            let rough_rest = to_float(b, state[1]);
            let estimate = b.binary(Binary::FMul, rough_rest, reciprocal);
            let times = to_integer(b, estimate);
            let times = b.greatest(Compare::ULt, times, 1);
            let taken = b.mul(times, bottom);
            let (quotient, rest) = (b.add(state[0], times), b.sub(state[1], taken));
            (vec![quotient, rest], b.compare(Compare::ULt, too_small, rest))
        });
        vec![(last[0], zero)]
    })[0]
}

/// By words, since a driver's own conversions of 64 bits are long.
fn to_float(b: &mut Builder, number: Value) -> Value {
    let [low, high] = b.words(number).map(|word| b.cast(Cast::UnsignedToFloat, word, Type::F32));
    let high = b.scale(high, WORD);
    b.binary(Binary::FAdd, high, low)
}

fn to_integer(b: &mut Builder, number: Value) -> Value {
    let words = b.scale(number, 1.0 / WORD);
    let high = b.math(Math::trunc, &[words]);
    let whole_words = b.scale(high, WORD);
    let low = b.binary(Binary::FSub, number, whole_words);
    let halves = [high, low].map(|half| b.cast(Cast::FloatToUnsigned, half, Type::I32));
    b.emit(Op::Math(Math::u_upsample), Type::I64, &halves)
}
