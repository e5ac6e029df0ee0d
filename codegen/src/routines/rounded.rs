//! Correctly rounded `float` division and square roots, as HIP and the math library need, where a driver has only
//! OpenCL's 2.5 and 3 ULP. Its estimate is put right with integer remainders, which are small enough to survive wrapping.

use super::{Routine, double};
use crate::Target;
use crate::ssa::*;
use rosehip_image::{Dialect, Features};

const INFINITY: u64 = 0x7f80_0000;
const SIGN: u64 = 1 << 31;
const BIAS: u64 = 127;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounded {
    Quotient,
    Root,
}

/// Makes a function call these routines, or the quicker ones that fall back on them, for each lane of a vector.
/// OpenCL's doubles need neither.
pub fn substitute(function: &mut Function, target: &Target) {
    let refines_doubles = target.fuses(Type::F64) && target.features.contains(Features::DOUBLE);
    function.expand(|b, inst| {
        let what = [Rounded::Quotient, Rounded::Root].into_iter().find(|what| what.operation() == inst.op)?;
        let ty = inst.ty.element();
        let call = Op::Routine(match ty {
            Type::F32 if !target.fuses(ty) => Routine::Rounded(what),
            Type::F64 if target.dialect != Dialect::Vulkan => return None,
            Type::F64 if !refines_doubles => return double::in_software(b, inst).ok(),
            _ => Routine::Refined { what, ty },
        });
        if inst.ty.lanes == 1 {
            return Some(b.emit(call, ty, &inst.args));
        }
        let lane = |lane: u64| {
            let args: Vec<_> = inst.args.iter().map(|&arg| b.extract(arg, lane)).collect();
            b.emit(call.clone(), ty, &args)
        };
        let lanes: Vec<_> = (0..inst.ty.lanes.into()).map(lane).collect();
        Some(b.emit(Op::Gather, inst.ty, &lanes))
    });
}

impl Rounded {
    pub fn operands(self) -> usize {
        if self == Self::Quotient { 2 } else { 1 }
    }

    pub fn operation(self) -> Op {
        if self == Self::Quotient { Op::Binary(Binary::FDiv) } else { Op::Math(Math::sqrt) }
    }

    pub fn build(self, b: &mut Builder, args: &[Value]) -> Value {
        let bits: Vec<_> = args.iter().map(|&arg| b.cast(Cast::Bits, arg, Type::I32)).collect();
        let sizes: Vec<_> = bits.iter().map(|&bits| b.and(bits, !SIGN)).collect();
        // Every driver is right for zeros, infinities, NaN and the roots of negative numbers. Beside one of those only an
        // ordinary number's sign matters, so one stands in for it: a driver may flush it, or its reciprocal, to zero.
        let mut stand_ins = Vec::new();
        let mut is_needed = if self == Self::Root { b.compare(Compare::ULt, bits[0], SIGN) } else { b.boolean(true) };
        for (&size, &bits) in sizes.iter().zip(&bits) {
            let below = b.sub(size, 1);
            let is_ordinary = b.compare(Compare::ULt, below, INFINITY - 1);
            is_needed = b.and(is_needed, is_ordinary);
            let sign = b.and(bits, SIGN);
            let one = b.or(sign, BIAS << 23);
            let stand_in = b.select(is_ordinary, one, bits);
            stand_ins.push(b.cast(Cast::Bits, stand_in, Type::F32));
        }
        let plain = self.by_driver(b, &stand_ins);
        b.if_then_or(is_needed, |b| {
            let parts: Vec<_> = sizes.iter().map(|&size| unpack(b, size)).collect();
            let result = match self {
                Self::Root => root(b, parts[0]),
                Self::Quotient => {
                    let (size, signs) = (quotient(b, parts[0], parts[1]), b.xor(bits[0], bits[1]));
                    let sign = b.and(signs, SIGN);
                    b.or(size, sign)
                }
            };
            vec![(b.cast(Cast::Bits, result, Type::F32), plain)]
        })[0]
    }

    fn by_driver(self, b: &mut Builder, args: &[Value]) -> Value {
        b.emit(self.operation(), Type::F32, args)
    }

    /// The driver's result for integers, times `scale` and rounded down.
    fn estimate(self, b: &mut Builder, args: &[Value], scale: f64) -> Value {
        let args: Vec<_> = args.iter().map(|&arg| b.cast(Cast::SignedToFloat, arg, Type::F32)).collect();
        let result = self.by_driver(b, &args);
        let scaled = b.scale(result, scale);
        let whole = b.math(Math::floor, &[scaled]);
        b.cast(Cast::FloatToSigned, whole, Type::I32)
    }
}

/// The 24 digits of a positive number, the first of them set, and its biased exponent.
fn unpack(b: &mut Builder, bits: Value) -> (Value, Value) {
    let (field, fraction) = (b.lshr(bits, 23), b.and(bits, low_bits(23)));
    let (is_normal, with_one) = (b.is_set(field), b.or(fraction, 1 << 23));
    let (digits, exponent) = (b.select(is_normal, with_one, fraction), b.select(is_normal, field, 1));
    let zeros = b.math(Math::clz, &[digits]);
    let shift = b.sub(zeros, 8);
    (b.shl(digits, shift), b.sub(exponent, shift))
}

/// The greatest whole number with no negative remainder, from one a few units off, with its last bit set if any remains.
/// `measure` gives a number's remainder, and by how much that falls for the next number.
fn settle(b: &mut Builder, guess: Value, measure: impl Fn(&mut Builder, Value) -> (Value, Value)) -> Value {
    let (remainder, step) = measure(b, guess);
    let error = Rounded::Quotient.estimate(b, &[remainder, step], 1.0);
    let near = b.add(guess, error);
    let (remainder, step) = measure(b, near);
    let (is_over, is_under) = (b.compare(Compare::SLt, remainder, 0), b.compare(Compare::SLe, step, remainder));
    let (down, up) = (b.unsigned(is_over, Type::I32), b.unsigned(is_under, Type::I32));
    let change = b.sub(up, down);
    let exact = b.add(near, change);
    let (remainder, _) = measure(b, exact);
    let remains = b.is_set(remainder);
    let sticky = b.unsigned(remains, Type::I32);
    b.or(exact, sticky)
}

fn quotient(b: &mut Builder, (top, top_exponent): (Value, Value), (bottom, bottom_exponent): (Value, Value)) -> Value {
    let (guess, scaled) = (Rounded::Quotient.estimate(b, &[top, bottom], f64::from(1 << 26)), b.shl(top, 26));
    let digits = settle(b, guess, |b, quotient| {
        let product = b.mul(quotient, bottom);
        (b.sub(scaled, product), bottom)
    });
    let difference = b.sub(top_exponent, bottom_exponent);
    let exponent = b.add(difference, BIAS - 1);
    pack(b, digits, exponent)
}

fn root(b: &mut Builder, (digits, exponent): (Value, Value)) -> Value {
    // The digits take one or two places from the exponent, whichever leaves it even.
    let twice = b.add(exponent, BIAS);
    let odd = b.and(twice, 1);
    let shift = b.add(odd, 1);
    let digits = b.shl(digits, shift);
    let (guess, scaled) = (Rounded::Root.estimate(b, &[digits], f64::from(1 << 13)), b.shl(digits, 26));
    let digits = settle(b, guess, |b, root| {
        let (square, double) = (b.mul(root, root), b.shl(root, 1));
        (b.sub(scaled, square), b.add(double, 1))
    });
    let exponent = b.lshr(twice, 1);
    pack(b, digits, exponent)
}

/// Rounds 26 or 27 digits to the nearest `float`, ties to even. `exponent` is the biased one of the digit worth 2^25.
fn pack(b: &mut Builder, digits: Value, exponent: Value) -> Value {
    let extra = b.lshr(digits, 26);
    let wanted = b.add(exponent, extra);
    let normal = b.greatest(Compare::SLt, wanted, 1);
    let lost = b.sub(normal, exponent);
    let shift = b.add(lost, 2);
    let shift = b.least(Compare::SLt, shift, 30);
    let (kept, one) = (b.lshr(digits, shift), b.constant(Type::I32, 1));
    let (odd, unit) = (b.and(kept, 1), b.shl(one, shift));
    let half = b.lshr(unit, 1);
    let (below_half, digits) = (b.sub(half, 1), b.add(digits, odd));
    let raised = b.add(digits, below_half);
    let rounded = b.lshr(raised, shift);
    // The leading digit adds the one that is taken from the exponent here.
    let field = b.least(Compare::SLt, normal, 255);
    let field = b.sub(field, 1);
    let field = b.shl(field, 23);
    let bits = b.add(field, rounded);
    b.least(Compare::ULt, bits, INFINITY)
}
