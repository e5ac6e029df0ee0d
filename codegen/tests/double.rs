//! Doubles in software give the host's results, bit for bit.

mod numbers;

use rosehip_codegen::ssa::*;
use rosehip_codegen::{Kernel, Target, Verifying};
use rosehip_image::{Features, FormKind};

fn check(write: impl Fn(&mut Builder, [Value; 3]) -> Value, host: impl Fn([f64; 3]) -> Option<f64>) {
    let lower = |kernel: &Kernel, form| {
        let target = Target { features: Features::empty(), ..Target::new(form, numbers::SHAPE) };
        let lowered = kernel.lower(&target, &mut Verifying).unwrap();
        assert!(!lowered.module.any(|inst| inst.ty.scalar == Scalar::F64));
        lowered
    };
    numbers::check_each(
        |kernel| [FormKind::Native, FormKind::Block].map(|form| lower(kernel, form)).into(),
        write,
        host,
    );
}

fn check_math(function: Math, operands: usize, host: impl Fn([f64; 3]) -> f64) {
    check(|b, all| b.math(function, &all[..operands]), |all| Some(host(all)));
}

#[test]
fn arithmetic() {
    check(|b, [x, y, _]| b.binary(Binary::FAdd, x, y), |[x, y, _]| Some(x + y));
    check(|b, [x, y, _]| b.binary(Binary::FSub, x, y), |[x, y, _]| Some(x - y));
    check(|b, [x, y, _]| b.binary(Binary::FMul, x, y), |[x, y, _]| Some(x * y));
    check(|b, [x, y, _]| b.binary(Binary::FDiv, x, y), |[x, y, _]| Some(x / y));
    check_math(Math::fma, 3, |[x, y, z]| x.mul_add(y, z));
    check_math(Math::sqrt, 1, |[x, ..]| x.sqrt());
    check_math(Math::fmod, 2, |[x, y, _]| x % y);
}

#[test]
fn whole_numbers() {
    check_math(Math::trunc, 1, |[x, ..]| x.trunc());
    check_math(Math::floor, 1, |[x, ..]| x.floor());
    check_math(Math::ceil, 1, |[x, ..]| x.ceil());
    check_math(Math::round, 1, |[x, ..]| x.round());
    check_math(Math::rint, 1, |[x, ..]| x.round_ties_even());
}

#[test]
fn comparisons() {
    type Test = fn(&f64, &f64) -> bool;
    let differ: Test = |x, y| x.partial_cmp(y).is_some_and(|order| order.is_ne());
    for (order, host) in
        [(Compare::FEq, f64::eq as Test), (Compare::FNe, differ), (Compare::FLt, f64::lt), (Compare::FLe, f64::le)]
    {
        let write = |b: &mut Builder, [x, y, _]: [Value; 3]| {
            let holds = b.compare(order, x, y);
            b.unsigned(holds, Type::I64)
        };
        check(write, |[x, y, _]| Some(f64::from_bits(host(&x, &y).into())));
    }
    check(|b, [x, y, _]| b.math(Math::fmin, &[x, y]), |[x, y, _]| (x != y).then(|| x.min(y)));
    check(|b, [x, y, _]| b.math(Math::fmax, &[x, y]), |[x, y, _]| (x != y).then(|| x.max(y)));
}

#[test]
fn conversions() {
    let through = |steps: &'static [(Cast, Type)]| {
        move |b: &mut Builder, [x, ..]: [Value; 3]| steps.iter().fold(x, |value, &(cast, ty)| b.cast(cast, value, ty))
    };
    check(through(&[(Cast::FloatToFloat, Type::F32), (Cast::FloatToFloat, Type::F64)]), |[x, ..]| {
        Some(f64::from(x as f32))
    });
    check(through(&[(Cast::Bits, Type::I64), (Cast::SignedToFloat, Type::F64)]), |[x, ..]| {
        Some(x.to_bits() as i64 as f64)
    });
    check(through(&[(Cast::Bits, Type::I64), (Cast::UnsignedToFloat, Type::F64)]), |[x, ..]| Some(x.to_bits() as f64));
    let signed = |[x, ..]: [f64; 3]| (x.abs() < 2f64.powi(63)).then(|| f64::from_bits(x as i64 as u64));
    check(through(&[(Cast::FloatToSigned, Type::I64)]), signed);
    let unsigned = |[x, ..]: [f64; 3]| (0.0..2f64.powi(64)).contains(&x).then(|| f64::from_bits(x as u64));
    check(through(&[(Cast::FloatToUnsigned, Type::I64)]), unsigned);
}

#[test]
fn exponents() {
    let with_count = |function, count: i32| {
        move |b: &mut Builder, [x, ..]: [Value; 3]| {
            let count = b.constant(Type::I32, count as u64);
            b.math(function, &[x, count])
        }
    };
    check(with_count(Math::ldexp, -1020), |[x, ..]| Some(x * 2f64.powi(-1020)));
    check(with_count(Math::ldexp, 1000), |[x, ..]| Some(x * 2f64.powi(1000)));
    check(with_count(Math::pown, -3), |[x, ..]| Some(1.0 / (x * (x * x))));
    let normalised = |b: &mut Builder, [x, ..]: [Value; 3]| {
        let exponent = b.emit(Op::Math(Math::ilogb), Type::I32, &[x]);
        let down = b.negate(exponent);
        b.math(Math::ldexp, &[x, down])
    };
    check(normalised, |[x, ..]| x.is_normal().then(|| f64::from_bits(x.to_bits() & !(0x7ff << 52) | 0x3ff << 52)));
}
