//! Division, square roots and `fma` are correctly rounded on a driver whose own are as rough as they may be.

mod numbers;

use rosehip_codegen::ssa::*;
use rosehip_codegen::{Kernel, Lowered, Target, Verifying};
use rosehip_image::{Dialect, Features, FormKind, Workarounds};

/// Spoils a normal number by up to two of a float's last places.
fn roughen(b: &mut Builder, number: Value) -> Value {
    let ty = b.ty(number);
    let (digits, exponents) = if ty == Type::F32 { (23, 0xff) } else { (52, 0x7ff) };
    let bits = b.cast(Cast::Bits, number, Type::integer(ty.bits()));
    let noise = b.and(bits, 3);
    let error = b.sub(noise, 2);
    let error = b.shl(error, digits - 23);
    let rough = b.add(bits, error);
    let exponent = b.lshr(bits, digits);
    let exponent = b.and(exponent, exponents);
    let above_least = b.sub(exponent, 2);
    let is_normal = b.compare(Compare::ULt, above_least, exponents - 3);
    let bits = b.select(is_normal, rough, bits);
    b.cast(Cast::Bits, bits, ty)
}

fn flush(b: &mut Builder, number: Value) -> Value {
    let ty = b.ty(number);
    let least = b.float(ty, if ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE });
    let (size, zero) = (b.math(Math::fabs, &[number]), b.float(ty, 0.0));
    let (is_denormal, signed_zero) = (b.compare(Compare::FLt, size, least), b.binary(Binary::FMul, number, zero));
    b.select(is_denormal, signed_zero, number)
}

fn lower(kernel: &Kernel, workarounds: Workarounds, flushes: bool) -> Lowered {
    let target = Target {
        dialect: Dialect::Vulkan,
        features: Features::DOUBLE,
        workarounds: workarounds | Workarounds::ROUGH_DIVISION,
        ..Target::new(FormKind::Native, numbers::SHAPE)
    };
    let mut lowered = kernel.lower(&target, &mut Verifying).unwrap();
    for function in &mut lowered.module.functions {
        function.expand(|b, inst| {
            let fault = if inst.ty == Type::F32 { Workarounds::UNFUSED_FMA } else { Workarounds::UNFUSED_DOUBLE_FMA };
            assert!(inst.op != Op::Math(Math::fma) || !workarounds.contains(fault));
            let is_rough = matches!(inst.op, Op::Binary(Binary::FDiv) | Op::Math(Math::sqrt));
            (is_rough || matches!(inst.op, Op::Binary(Binary::FMul) | Op::Math(Math::fma))).then(|| {
                let held = |b: &mut Builder, number| if flushes { flush(b, number) } else { number };
                let args: Vec<_> = inst.args.iter().map(|&arg| held(b, arg)).collect();
                let exact = b.emit(inst.op.clone(), inst.ty, &args);
                let result = if is_rough { roughen(b, exact) } else { exact };
                held(b, result)
            })
        });
    }
    lowered
}

/// Each has its faults, and whether it flushes denormals.
const FUSING: [(Workarounds, bool); 2] = [(Workarounds::empty(), false), (Workarounds::empty(), true)];
const UNFUSED: (Workarounds, bool) = (Workarounds::UNFUSED_FMA.union(Workarounds::UNFUSED_DOUBLE_FMA), false);
const ALL: &[(Workarounds, bool)] = &[FUSING[0], FUSING[1], (Workarounds::UNFUSED_FMA, true), UNFUSED];

fn check(drivers: &[(Workarounds, bool)], op: Op, ty: Type, operands: usize, host: impl Fn([f64; 3]) -> f64) {
    let write = |b: &mut Builder, all: [Value; 3]| {
        let args: Vec<_> = all[..operands].iter().map(|&number| b.cast(Cast::FloatToFloat, number, ty)).collect();
        let result = b.emit(op.clone(), ty, &args);
        b.cast(Cast::FloatToFloat, result, Type::F64)
    };
    let lower =
        |kernel: &Kernel| drivers.iter().map(|&(workarounds, flushes)| lower(kernel, workarounds, flushes)).collect();
    numbers::check_each(lower, write, |all| Some(host(all)));
}

#[test]
fn of_floats() {
    check(ALL, Op::Binary(Binary::FDiv), Type::F32, 2, |[x, y, _]| (x as f32 / y as f32).into());
    check(ALL, Op::Math(Math::sqrt), Type::F32, 1, |[x, ..]| (x as f32).sqrt().into());
}

#[test]
fn of_doubles() {
    check(ALL, Op::Binary(Binary::FDiv), Type::F64, 2, |[x, y, _]| x / y);
    check(ALL, Op::Math(Math::sqrt), Type::F64, 1, |[x, ..]| x.sqrt());
}

#[test]
fn a_product_is_rounded_only_where_that_is_allowed_and_saves_software() {
    let fused = |[x, y, z]: [f64; 3]| (x as f32).mul_add(y as f32, z as f32).into();
    check(&[UNFUSED], Op::Math(Math::fma), Type::F32, 3, fused);
    check(&[UNFUSED], Op::Math(Math::fma), Type::F64, 3, |[x, y, z]| x.mul_add(y, z));
    check(&FUSING[..1], Op::Math(Math::mad), Type::F32, 3, fused);
    check(&[UNFUSED], Op::Math(Math::mad), Type::F32, 3, |[x, y, z]| (x as f32 * y as f32 + z as f32).into());
    check(&[(Workarounds::UNFUSED_FMA, false)], Op::Math(Math::mad), Type::F64, 3, |[x, y, z]| x.mul_add(y, z));
}

/// Two numbers are shifted by some of the third's bits, so that quotients have every length.
#[test]
fn a_rough_estimate_gives_the_exact_quotient_of_wide_integers() {
    type Host = fn(u64, u64) -> Option<u64>;
    let operations: [(Binary, Host); 4] = [
        (Binary::UDiv, u64::checked_div),
        (Binary::URem, u64::checked_rem),
        (Binary::SDiv, |x, y| (x as i64).checked_div(y as i64).map(|quotient| quotient as u64)),
        (Binary::SRem, |x, y| (x as i64).checked_rem(y as i64).map(|remainder| remainder as u64)),
    ];
    // Each half is checked by itself, since all that look like NaN would pass for each other.
    for ((op, host), half) in operations.into_iter().flat_map(|operation| [(operation, 0), (operation, 32)]) {
        let write = |b: &mut Builder, all: [Value; 3]| {
            let [x, y, z] = all.map(|number| b.cast(Cast::Bits, number, Type::I64));
            let counts = [b.lshr(z, 46), b.lshr(z, 40)].map(|count| b.and(count, 63));
            let y = b.ashr(y, counts[0]);
            let is_odd = b.and(z, 1);
            let count = b.mul(counts[1], is_odd);
            let (x, y) = (b.ashr(x, count), b.greatest(Compare::ULt, y, 1));
            let result = b.binary(op, x, y);
            let result = b.lshr(result, half);
            b.and(result, low_bits(32))
        };
        let host = |all: [f64; 3]| {
            let [x, y, z] = all.map(|number| number.to_bits() as i64);
            host((x >> ((z >> 40 & 63) * (z & 1))) as u64, ((y >> (z >> 46 & 63)) as u64).max(1))
                .map(|result| f64::from_bits(result >> half & low_bits(32)))
        };
        numbers::check_each(|kernel| vec![lower(kernel, Workarounds::empty(), true)], write, host);
    }
}
