//! The operations that only compute. A lane holds its value's bits, extended with zeros.
//!
//! None of this is shared with the folder in `rosehip_codegen`, so that each checks the other.

use crate::Problem;
use crate::code::{Instruction, Operand};
use half::f16;
use rosehip_codegen::ssa::*;

/// What an undefined operation gives.
pub const RUBBISH: u64 = 0xa5c3_96e1_d287_b4f9;

fn to_float(ty: Type, bits: u64) -> f64 {
    if ty.scalar == Scalar::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounding twice does no harm to a sum, a product, a quotient or a root.
fn from_float(ty: Type, number: f64) -> u64 {
    if ty.scalar == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

struct Lanes<'a> {
    registers: &'a mut [u64],
    inst: &'a Instruction,
}

impl Lanes<'_> {
    #[inline(always)]
    fn map<const N: usize>(&mut self, lane: impl Fn([u64; N]) -> u64) {
        let mut operands = [0; N];
        for at in 0..usize::from(self.inst.ty.lanes) {
            for (operand, arg) in operands.iter_mut().zip(&self.inst.args[..N]) {
                *operand = self.registers[arg.register + at];
            }
            self.registers[self.inst.result + at] = lane(operands) & self.inst.ones;
        }
    }

    fn fill(&mut self, lane: impl Fn(&[u64], usize) -> u64) {
        for at in 0..usize::from(self.inst.ty.lanes) {
            self.registers[self.inst.result + at] = lane(self.registers, at);
        }
    }

    fn floats<const N: usize>(&mut self, lane: impl Fn([f64; N]) -> f64) {
        let ty = self.inst.ty;
        self.map(|args| from_float(ty, lane(args.map(|bits| to_float(ty, bits)))));
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary) -> Result<(), Problem> {
        let ty = self.inst.ty;
        let width = u64::from(ty.bits());
        if op.divides() && (0..ty.lanes.into()).any(|lane| self.traps(op, lane)) {
            return Err(Problem::Division);
        }
        match op {
            Binary::Add => self.map(|[a, b]| a.wrapping_add(b)),
            Binary::Sub => self.map(|[a, b]| a.wrapping_sub(b)),
            Binary::Mul => self.map(|[a, b]| a.wrapping_mul(b)),
            Binary::UDiv => self.map(|[a, b]| a / b),
            Binary::URem => self.map(|[a, b]| a % b),
            Binary::SDiv => self.map(|[a, b]| (ty.signed(a) / ty.signed(b)) as u64),
            Binary::SRem => self.map(|[a, b]| (ty.signed(a) % ty.signed(b)) as u64),
            Binary::Shl => self.map(|[a, b]| if b < width { a << b } else { RUBBISH }),
            Binary::LShr => self.map(|[a, b]| if b < width { a >> b } else { RUBBISH }),
            Binary::AShr => self.map(|[a, b]| if b < width { (ty.signed(a) >> b) as u64 } else { RUBBISH }),
            Binary::And => self.map(|[a, b]| a & b),
            Binary::Or => self.map(|[a, b]| a | b),
            Binary::Xor => self.map(|[a, b]| a ^ b),
            Binary::FAdd => self.floats(|[a, b]| a + b),
            Binary::FSub => self.floats(|[a, b]| a - b),
            Binary::FMul => self.floats(|[a, b]| a * b),
            Binary::FDiv => self.floats(|[a, b]| a / b),
        }
        Ok(())
    }

    fn traps(&self, op: Binary, lane: usize) -> bool {
        let [dividend, divisor] = [0, 1].map(|at| self.registers[self.inst.args[at].register + lane]);
        let overflows = dividend == 1 << (self.inst.ty.bits() - 1) && divisor == self.inst.ty.ones();
        divisor == 0 || overflows && matches!(op, Binary::SDiv | Binary::SRem)
    }

    #[inline(always)]
    fn compare(&mut self, op: Compare, ty: Type) {
        match op {
            Compare::Eq => self.map(|[a, b]| (a == b).into()),
            Compare::Ne => self.map(|[a, b]| (a != b).into()),
            Compare::ULt => self.map(|[a, b]| (a < b).into()),
            Compare::ULe => self.map(|[a, b]| (a <= b).into()),
            Compare::SLt => self.map(|[a, b]| (ty.signed(a) < ty.signed(b)).into()),
            Compare::SLe => self.map(|[a, b]| (ty.signed(a) <= ty.signed(b)).into()),
            Compare::FEq | Compare::FNe | Compare::FLt | Compare::FLe => self.map(|[a, b]| {
                let holds = |order: std::cmp::Ordering| match op {
                    Compare::FEq => order.is_eq(),
                    Compare::FNe => order.is_ne(),
                    Compare::FLt => order.is_lt(),
                    _ => order.is_le(),
                };
                to_float(ty, a).partial_cmp(&to_float(ty, b)).is_some_and(holds).into()
            }),
        }
    }

    fn cast(&mut self, cast: Cast, from: Type) {
        let to = self.inst.ty;
        let from_integer = |number: i128| {
            if to.scalar == Scalar::F32 { (number as f32).to_bits().into() } else { (number as f64).to_bits() }
        };
        let to_integer = |bits, lowest: i128| {
            let number = to_float(from, bits);
            let fits = !number.is_nan() && (lowest..lowest + (1 << to.bits())).contains(&(number as i128));
            if fits { number as i128 as u64 } else { RUBBISH }
        };
        let first = self.inst.args[0].register;
        match cast {
            Cast::Bits if from.lanes != to.lanes => self.fill(|all, lane| {
                let [source, size] = [from, to].map(|ty| ty.element().bytes() as usize);
                let byte = |at: usize| all[first + at / source] >> (at % source * 8) & 0xff;
                (lane * size..(lane + 1) * size).rev().fold(0, |bits, at| bits << 8 | byte(at))
            }),
            Cast::Trunc | Cast::ZExt | Cast::Bits | Cast::PtrToInt | Cast::IntToPtr => self.map(|[a]| a),
            Cast::SExt => self.map(|[a]| from.signed(a) as u64),
            Cast::FloatToFloat => self.map(|[a]| from_float(to, to_float(from, a))),
            Cast::FromHalf => self.map(|[a]| f16::from_bits(a as u16).to_f32().to_bits().into()),
            Cast::ToHalf => self.map(|[a]| f16::from_f32(f32::from_bits(a as u32)).to_bits().into()),
            Cast::FloatToUnsigned => self.map(|[a]| to_integer(a, 0)),
            Cast::FloatToSigned => self.map(|[a]| to_integer(a, -1 << (to.bits() - 1))),
            Cast::UnsignedToFloat => self.map(|[a]| from_integer(a.into())),
            Cast::SignedToFloat => self.map(|[a]| from_integer(from.signed(a).into())),
        }
    }

    /// The functions whose results are exact.
    fn math(&mut self, function: Math) -> Result<(), Problem> {
        let ty = self.inst.ty;
        let width = ty.bits();
        let narrow = |bits: u64| f32::from_bits(bits as u32);
        match function {
            Math::popcount => self.map(|[a]| a.count_ones().into()),
            Math::clz => self.map(|[a]| (a.leading_zeros() + width - 64).into()),
            Math::ctz => self.map(|[a]| a.trailing_zeros().min(width).into()),
            Math::u_max => self.map(|[a, b]| a.max(b)),
            Math::u_mul_hi => self.map(|[a, b]| ((u128::from(a) * u128::from(b)) >> width) as u64),
            Math::s_mul_hi => {
                self.map(|[a, b]| ((i128::from(ty.signed(a)) * i128::from(ty.signed(b))) >> width) as u64)
            }
            Math::fma if width == 32 => self.map(|[a, b, c]| narrow(a).mul_add(narrow(b), narrow(c)).to_bits().into()),
            Math::fma => self.floats(|[a, b, c]| a.mul_add(b, c)),
            Math::sqrt => self.floats(|[a]| a.sqrt()),
            Math::fabs => self.floats(|[a]| a.abs()),
            Math::floor => self.floats(|[a]| a.floor()),
            Math::trunc => self.floats(|[a]| a.trunc()),
            Math::rint => self.floats(|[a]| a.round_ties_even()),
            Math::fmin => self.floats(|[a, b]| a.min(b)),
            Math::fmax => self.floats(|[a, b]| a.max(b)),
            _ => return Err(Problem::Unsupported),
        }
        Ok(())
    }
}

#[inline(always)]
pub fn run(inst: &Instruction, registers: &mut [u64]) -> Result<(), Problem> {
    let mut lanes = Lanes { registers, inst };
    let args = &inst.args[..];
    let Some(&Operand { register: first, ty }) = args.first() else { return Err(Problem::Unsupported) };
    let width = usize::from(ty.lanes);
    match &inst.op {
        Op::Copy => lanes.map(|[a]| a),
        Op::Offset => lanes.map(|[a, b]| a.wrapping_add(b)),
        Op::Binary(op) => lanes.binary(*op)?,
        Op::Negate => lanes.map(|[a]| a ^ 1 << (ty.bits() - 1)),
        Op::Compare(op) => lanes.compare(*op, ty),
        Op::Select if width == 1 => lanes.fill(|all, at| all[args[if all[first] != 0 { 1 } else { 2 }].register + at]),
        Op::Select => lanes.map(|[condition, yes, no]| if condition != 0 { yes } else { no }),
        Op::Cast(cast) => lanes.cast(*cast, ty),
        Op::Math(function) => lanes.math(*function)?,
        Op::Intrinsic(Intrinsic::Opaque) => lanes.map(|[word]| word),
        Op::Intrinsic(Intrinsic::Pick) => lanes.fill(|all, at| {
            let index = all[args[2].register + at] as usize;
            all[args[index / width % 2].register + index % width]
        }),
        Op::Intrinsic(Intrinsic::SignBits) => {
            lanes.fill(|all, _| (0..width).map(|at| all[first + at] >> 7 << at).sum())
        }
        Op::Dot(signs) => lanes.map(|[a, b]| {
            let byte = |word: u64, at, is_signed| {
                if is_signed { Type::I8.signed(word >> at & 0xff) } else { (word >> at & 0xff) as i64 }
            };
            let product = |at: u32| byte(a, at, *signs != Signs::Neither) * byte(b, at, *signs == Signs::Both);
            [0, 8, 16, 24].map(product).iter().sum::<i64>() as u64
        }),
        Op::Splat => lanes.fill(|all, _| all[first]),
        Op::Gather => lanes.fill(|all, at| all[args[at].register]),
        Op::Extract => lanes.fill(|all, _| match all[args[1].register] as usize {
            lane if lane < width => all[first + lane],
            _ => RUBBISH & ty.ones(),
        }),
        Op::Permute(picks) => {
            lanes.fill(|all, at| all[args[picks[at] as usize / width].register + picks[at] as usize % width])
        }
        _ => return Err(Problem::Unsupported),
    }
    Ok(())
}
