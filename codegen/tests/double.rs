//! Doubles in software give the host's results, bit for bit.

use fastrand::Rng;
use rosehip_codegen::ssa::*;
use rosehip_codegen::{BlockShape, Kernel, Target, Verifying};
use rosehip_image::launch::Header;
use rosehip_image::{Features, FormKind};
use rosehip_interpreter::{Driver, Launch, Memory};

const BLOCK: u32 = 64;
const CASES: u32 = 200 * BLOCK;
const WORD: Access = Access { align: 8, volatile: false };

/// Numbers near the ends of the range, with few or many bits set, and close to an earlier one so that they cancel.
fn number(random: &mut Rng, earlier: f64) -> f64 {
    let (low, high) = (random.u32(..=52), random.u32(..=52));
    let fraction = match random.u32(..4) {
        0 => low_bits(low) ^ low_bits(high),
        1 => random.u64(..) & !low_bits(low),
        _ => random.u64(..),
    } & low_bits(52);
    let exponent = match random.u32(..10) {
        0 => random.u64(..3),
        1 => random.u64(2045..2048),
        2 => random.u64(..2048),
        3 => random.u64(480..560),
        4 => random.u64(860..900),
        5 => {
            return f64::from_bits(
                earlier.to_bits().wrapping_add(random.u64(..5)).wrapping_sub(2) ^ random.u64(..2) << 63,
            );
        }
        6 => random.u64(1020..1090),
        _ => random.u64(1020..1027),
    };
    f64::from_bits(random.u64(..2) << 63 | exponent << 52 | fraction)
}

/// Each thread replaces the first of its three numbers with the 64 bits that `write` makes of them. A case for which the
/// host gives nothing is not defined.
fn check(write: impl Fn(&mut Builder, [Value; 3]) -> Value, host: impl Fn([f64; 3]) -> Option<f64>) {
    let mut b = Builder::default();
    let [block, thread] = [Op::BlockIndex(0), Op::ThreadIndex(0)].map(|op| b.at_entry(op, Type::I32));
    let first = b.mul(block, u64::from(BLOCK));
    let index = b.add(first, thread);
    let index = b.unsigned(index, Type::I64);
    let bytes = b.mul(index, 24);
    let all = b.parameter(size_of::<Header>(), Type::PTR);
    let own = b.offset(all, bytes);
    let operands = [0, 8, 16].map(|bytes: u64| {
        let address = b.offset(own, bytes);
        b.load(Type::F64, address, WORD)
    });
    let result = write(&mut b, operands);
    b.store(own, result, WORD);
    let parameter_bytes = size_of::<Header>() as u32 + 8;
    let kernel = Kernel { name: "k".into(), functions: vec![b.function], warp_size: 32, parameter_bytes };

    for (seed, form) in (0..).zip([FormKind::Native, FormKind::Block]) {
        let mut random = Rng::with_seed(seed);
        let case = |_| {
            let x = number(&mut random, 1.0);
            let y = number(&mut random, x);
            [x, y, number(&mut random, x * y)]
        };
        let cases: Vec<_> = (0..CASES).map(case).collect();
        let target = Target { features: Features::empty(), ..Target::new(form, BlockShape::Exactly([BLOCK, 1, 1])) };
        let lowered = kernel.lower(&target, &mut Verifying).unwrap();
        assert!(!lowered.module.any(|inst| inst.ty.scalar == Scalar::F64));
        let mut memory = Memory::default();
        let buffer =
            memory.allocate(Vec::from_iter(cases.as_flattened().iter().flat_map(|number| number.to_le_bytes())));
        let header = Header { grid: [CASES / BLOCK, 1, 1], block: [BLOCK, 1, 1], ..Header::default() };
        let launch = Launch { header, arguments: &buffer.to_le_bytes(), driver: Driver::default() };
        rosehip_interpreter::run(&lowered, &launch, &mut memory).unwrap();
        for (&case, &bytes) in cases.iter().zip(memory.bytes(buffer).as_chunks().0.iter().step_by(3)) {
            let got = f64::from_le_bytes(bytes);
            let is_right = |wanted: f64| wanted.to_bits() == got.to_bits() || wanted.is_nan() && got.is_nan();
            assert!(host(case).is_none_or(is_right), "{case:?} gave {got:?}, not {:?}", host(case));
        }
    }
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
