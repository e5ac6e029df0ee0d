//! Runs some arithmetic on awkward numbers in the interpreter, and compares it with the host's.

use fastrand::Rng;
use rosehip_codegen::ssa::*;
use rosehip_codegen::{BlockShape, Kernel, Lowered};
use rosehip_image::launch::Header;
use rosehip_interpreter::{Driver, Launch, Memory};

const BLOCK: u32 = 64;
pub const SHAPE: BlockShape = BlockShape::Exactly([BLOCK, 1, 1]);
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
pub fn check_each(
    lower: impl Fn(&Kernel) -> Vec<Lowered>,
    write: impl Fn(&mut Builder, [Value; 3]) -> Value,
    host: impl Fn([f64; 3]) -> Option<f64>,
) {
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

    for (seed, lowered) in (0..).zip(lower(&kernel)) {
        let mut random = Rng::with_seed(seed);
        let case = |_| {
            let x = number(&mut random, 1.0);
            let y = number(&mut random, x);
            [x, y, number(&mut random, x * y)]
        };
        let cases: Vec<_> = (0..CASES).map(case).collect();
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
