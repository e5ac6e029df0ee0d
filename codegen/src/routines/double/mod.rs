//! `double` in integer arithmetic, for devices that have none. A value is held as its 64 bits.

mod arithmetic;
mod format;
mod integers;

use super::Routine;
use crate::ssa::*;
use format::{DOUBLE, SINGLE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Double {
    Add,
    Multiply,
    MultiplyAdd,
    /// The same for widened floats, rounded to odd, so that narrowing it rounds as if once.
    MultiplyAddToOdd,
    Divide,
    Root,
    Remainder,
    Scale,
    Power,
    Exponent,
    Round(Direction),
    /// These two give and take the bits of a float.
    Narrow,
    Widen,
    FromSigned,
    FromUnsigned,
    ToInteger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Inwards,
    Down,
    Up,
    TiesOutwards,
    TiesToEven,
}

impl Double {
    pub fn parameters(self) -> Vec<Type> {
        match self {
            Self::MultiplyAdd | Self::MultiplyAddToOdd => vec![Type::I64; 3],
            Self::Add | Self::Multiply | Self::Divide | Self::Remainder => vec![Type::I64; 2],
            Self::Scale | Self::Power => vec![Type::I64, Type::I32],
            Self::Widen => vec![Type::I32],
            _ => vec![Type::I64],
        }
    }

    pub fn result(self) -> Type {
        if matches!(self, Self::Exponent | Self::Narrow) { Type::I32 } else { Type::I64 }
    }

    pub(super) fn build(self, b: &mut Builder, args: &[Value]) -> Value {
        match self {
            Self::Add => arithmetic::add(b, args[0], args[1]),
            Self::Multiply => arithmetic::multiply(b, args[0], args[1]),
            Self::MultiplyAdd | Self::MultiplyAddToOdd => {
                arithmetic::multiply_add(b, [args[0], args[1], args[2]], self == Self::MultiplyAddToOdd)
            }
            Self::Divide => arithmetic::divide(b, args[0], args[1]),
            Self::Root => arithmetic::square_root(b, args[0]),
            Self::Remainder => arithmetic::remainder(b, args[0], args[1]),
            Self::Scale => arithmetic::scale(b, args[0], args[1]),
            Self::Power => arithmetic::power(b, args[0], args[1]),
            Self::Exponent => integers::exponent(b, args[0]),
            Self::Round(direction) => integers::round(b, args[0], direction),
            Self::Narrow => SINGLE.convert(b, DOUBLE, args[0]),
            Self::Widen => DOUBLE.convert(b, SINGLE, args[0]),
            Self::FromSigned | Self::FromUnsigned => integers::from_integer(b, args[0], self == Self::FromSigned),
            Self::ToInteger => integers::to_integer(b, args[0]),
        }
    }

    /// Calls the routine for each lane.
    fn call(self, b: &mut Builder, args: &[Value]) -> Value {
        let op = Op::Routine(Routine::Double(self));
        let lanes = b.ty(args[0]).lanes;
        if lanes == 1 {
            return b.emit(op, self.result(), args);
        }
        let in_lane = |lane: u8| {
            let scalars: Vec<_> = args.iter().map(|&arg| b.extract(arg, u64::from(lane))).collect();
            b.emit(op.clone(), self.result(), &scalars)
        };
        let results: Vec<_> = (0..lanes).map(in_lane).collect();
        b.emit(Op::Gather, self.result().times(lanes), &results)
    }
}

/// Takes every `double` out of a function. The error names a function of OpenCL's that has no routine.
pub fn substitute(function: &mut Function) -> Result<(), Math> {
    let is_double = |ty: Type| ty.scalar == Scalar::F64;
    let mut missing = None;
    function.expand(|b, inst| {
        let computes = matches!(inst.op, Op::Binary(_) | Op::Negate | Op::Compare(_) | Op::Cast(_) | Op::Math(_));
        let has_double = is_double(inst.ty) || inst.args.iter().any(|&arg| is_double(b.ty(arg)));
        if !computes || !has_double || inst.op == Op::Cast(Cast::Bits) {
            return None;
        }
        in_software(b, inst).map_err(|function| missing = Some(function)).ok()
    });
    function.change_types(|ty| if is_double(ty) { Type::I64.times(ty.lanes) } else { ty });
    function.expand(|b, inst| (inst.op == Op::Cast(Cast::Bits) && b.ty(inst.args[0]) == inst.ty).then(|| inst.args[0]));
    missing.map_or(Ok(()), Err)
}

/// Does one operation with routines. A function of floats is done on doubles.
pub fn in_software(b: &mut Builder, inst: &Inst) -> Result<Value, Math> {
    let widens = matches!(inst.op, Op::Math(_)) && b.ty(inst.args[0]).scalar == Scalar::F32;
    let as_bits = |&arg: &Value| {
        let bits = b.cast(Cast::Bits, arg, Type::integer(b.ty(arg).bits()));
        if widens && b.ty(arg).is_float() { Double::Widen.call(b, &[bits]) } else { bits }
    };
    let args: Vec<_> = inst.args.iter().map(as_bits).collect();
    let mut bits = match inst.op {
        Op::Math(Math::fma) if widens => Double::MultiplyAddToOdd.call(b, &args),
        _ => on_bits(b, inst, &args)?,
    };
    if widens && inst.ty.is_float() {
        bits = Double::Narrow.call(b, &[bits]);
    }
    Ok(b.cast(Cast::Bits, bits, inst.ty))
}

fn on_bits(b: &mut Builder, inst: &Inst, args: &[Value]) -> Result<Value, Math> {
    let routine = match inst.op {
        Op::Negate => return Ok(b.xor(args[0], DOUBLE.sign())),
        Op::Math(Math::fabs) => return Ok(DOUBLE.magnitude(b, args[0])),
        Op::Compare(order) => return Ok(compare(b, order, [args[0], args[1]])),
        Op::Math(Math::fmin) => return Ok(unless_beaten(b, args, [args[1], args[0]])),
        Op::Math(Math::fmax) => return Ok(unless_beaten(b, args, [args[0], args[1]])),
        Op::Binary(Binary::FSub) => {
            let negated = b.xor(args[1], DOUBLE.sign());
            return Ok(Double::Add.call(b, &[args[0], negated]));
        }
        Op::Cast(Cast::SignedToFloat) => {
            let wide = b.resize(Cast::SExt, args[0], Type::I64);
            return Ok(Double::FromSigned.call(b, &[wide]));
        }
        Op::Cast(Cast::UnsignedToFloat) => {
            let wide = b.unsigned(args[0], Type::I64);
            return Ok(Double::FromUnsigned.call(b, &[wide]));
        }
        Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned) => {
            let wide = Double::ToInteger.call(b, args);
            return Ok(b.unsigned(wide, inst.ty));
        }
        Op::Cast(_) if inst.ty.scalar == Scalar::F32 => Double::Narrow,
        Op::Cast(_) => Double::Widen,
        Op::Binary(Binary::FAdd) => Double::Add,
        Op::Binary(Binary::FMul) => Double::Multiply,
        Op::Binary(_) => Double::Divide,
        Op::Math(Math::fma) => Double::MultiplyAdd,
        Op::Math(Math::sqrt) => Double::Root,
        Op::Math(Math::fmod) => Double::Remainder,
        Op::Math(Math::ldexp) => Double::Scale,
        Op::Math(Math::pown) => Double::Power,
        Op::Math(Math::ilogb) => Double::Exponent,
        Op::Math(Math::trunc) => Double::Round(Direction::Inwards),
        Op::Math(Math::floor) => Double::Round(Direction::Down),
        Op::Math(Math::ceil) => Double::Round(Direction::Up),
        Op::Math(Math::round) => Double::Round(Direction::TiesOutwards),
        Op::Math(Math::rint) => Double::Round(Direction::TiesToEven),
        Op::Math(other) => return Err(other),
        _ => unreachable!("it computes"),
    };
    Ok(routine.call(b, args))
}

/// A magnitude with its sign is an integer that orders as the double does, and is the same for both zeros.
fn compare(b: &mut Builder, order: Compare, operands: [Value; 2]) -> Value {
    let [left, right] = operands.map(|bits| {
        let magnitude = DOUBLE.magnitude(b, bits);
        let negated = b.negate(magnitude);
        let is_negative = b.compare(Compare::SLt, bits, 0);
        b.select(is_negative, negated, magnitude)
    });
    let order = match order {
        Compare::FEq => Compare::Eq,
        Compare::FNe => Compare::Ne,
        Compare::FLt => Compare::SLt,
        _ => Compare::SLe,
    };
    let holds = b.compare(order, left, right);
    let [left, right] = operands.map(|bits| DOUBLE.is_nan(b, bits));
    let are_unordered = b.or(left, right);
    let are_ordered = b.not(are_unordered);
    b.and(holds, are_ordered)
}

/// The first of `args`, unless it is a NaN or `ascending` is so.
fn unless_beaten(b: &mut Builder, args: &[Value], ascending: [Value; 2]) -> Value {
    let is_beaten = compare(b, Compare::FLt, ascending);
    let is_nan = DOUBLE.is_nan(b, args[0]);
    let takes_second = b.or(is_beaten, is_nan);
    b.select(takes_second, args[1], args[0])
}
