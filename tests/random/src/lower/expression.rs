//! Expressions, with the meanings that `scalar` gives them.

use super::{Lowering, machine_type};
use crate::scalar::{self, Binary as Arithmetic, Comparison, Unary};
use crate::syntax::{Expression, Given, INPUTS, OUTPUTS, Operator};
use rosehip_codegen::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

/// Whether it may be worked out where C++ would not.
fn is_harmless(expression: &Expression) -> bool {
    !expression
        .any(&|part| matches!(part.operator, Operator::Load(_) | Operator::Binary(Arithmetic::Div | Arithmetic::Rem)))
}

impl Lowering<'_> {
    pub fn convert(&mut self, value: Value, from: scalar::Type, to: scalar::Type) -> Value {
        match to {
            _ if from == to => value,
            scalar::BOOL => self.b.is_set(value),
            _ => self.b.resize(if from.signed { Cast::SExt } else { Cast::ZExt }, value, machine_type(to)),
        }
    }

    pub fn converted(&mut self, expression: &Expression, to: scalar::Type) -> Value {
        let value = self.value(expression);
        self.convert(value, expression.ty, to)
    }

    pub fn value(&mut self, expression: &Expression) -> Value {
        let Expression { ty, operator, ref operands } = *expression;
        match operator {
            Operator::Constant(value) => self.b.constant(machine_type(ty), value as u64),
            Operator::Variable(variable) => self.b.get(self.variables[variable]),
            Operator::Given(given) => self.given(given, machine_type(ty)),
            Operator::Cast => self.converted(&operands[0], ty),
            Operator::Select => self.select(operands),
            Operator::Load(array) => {
                let address = self.element(array, &operands[0]);
                self.b.load(machine_type(ty), address, self.access(array))
            }
            Operator::Unary(op) => {
                let value = self.value(&operands[0]);
                unary(&mut self.b, op, value)
            }
            Operator::Binary(op) => {
                let values = [0, 1].map(|at| self.value(&operands[at]));
                binary(&mut self.b, op, ty.signed, values)
            }
            Operator::Compare(comparison) => {
                let values = [0, 1].map(|at| self.value(&operands[at]));
                compare(&mut self.b, comparison, operands[0].ty.signed, values)
            }
        }
    }

    fn select(&mut self, operands: &[Expression]) -> Value {
        let [condition, yes, no] = operands else { unreachable!("it has three operands") };
        let condition = self.value(condition);
        if is_harmless(yes) && is_harmless(no) {
            let [yes, no] = [yes, no].map(|side| self.value(side));
            return self.b.select(condition, yes, no);
        }
        // C++ chooses between two elements' addresses, which may lie in different kinds of memory.
        let arrays = [yes, no].map(|side| if let Operator::Load(array) = side.operator { Some(array) } else { None });
        let [Some(first), Some(second)] = arrays else {
            return self.if_else(condition, |this| vec![this.value(yes)], |this| vec![this.value(no)])[0];
        };
        let element = |array, side: &Expression| {
            let index = side.operands[0].clone();
            move |this: &mut Self| vec![this.element(array, &index)]
        };
        let address = self.if_else(condition, element(first, yes), element(second, no))[0];
        self.b.load(machine_type(yes.ty), address, self.access(first))
    }

    fn given(&mut self, given: Given, ty: Type) -> Value {
        let mut of = |given| self.given(given, ty);
        match given {
            Given::ThreadIndex(axis) => self.b.at_entry(Op::ThreadIndex(axis as u8), ty),
            Given::BlockIndex(axis) => self.b.at_entry(Op::BlockIndex(axis as u8), ty),
            Given::BlockSize(axis) => self.b.parameter(offset_of!(Header, block) + 4 * axis, ty),
            Given::GridSize(axis) => self.b.parameter(offset_of!(Header, grid) + 4 * axis, ty),
            Given::Lane => self.b.at_entry(Op::Lane, ty),
            Given::Argument(number) => self.argument(INPUTS + OUTPUTS + number, ty),
            Given::Id => {
                let [block, threads, thread] = [Given::Block, Given::Threads, Given::Thread].map(&mut of);
                let first = self.b.mul(block, threads);
                self.b.add(first, thread)
            }
            Given::Thread => self.number(Given::ThreadIndex, Given::BlockSize),
            Given::Block => self.number(Given::BlockIndex, Given::GridSize),
            Given::Threads => {
                let [width, height, depth] = [0, 1, 2].map(Given::BlockSize).map(&mut of);
                let plane = self.b.mul(width, height);
                if self.kernel.flat { width } else { self.b.mul(plane, depth) }
            }
        }
    }

    fn number(&mut self, index: fn(usize) -> Given, size: fn(usize) -> Given) -> Value {
        let last = if self.kernel.flat { 0 } else { 2 };
        (0..last).rev().fold(self.given(index(last), Type::I32), |outer, axis| {
            let [index, size] = [index(axis), size(axis)].map(|given| self.given(given, Type::I32));
            let first = self.b.mul(size, outer);
            self.b.add(index, first)
        })
    }
}

fn unary(b: &mut Builder, op: Unary, value: Value) -> Value {
    let ty = b.ty(value);
    match op {
        Unary::Not => b.not(value),
        Unary::CountOnes => b.math(Math::popcount, &[value]),
        Unary::LeadingZeros => b.math(Math::clz, &[value]),
        Unary::Root => {
            let float = b.cast(Cast::UnsignedToFloat, value, Type::F32);
            let root = b.math(Math::sqrt, &[float]);
            let root = b.cast(Cast::FloatToUnsigned, root, Type::I64);
            b.unsigned(root, ty)
        }
        // Swaps bits, then pairs, and so on.
        Unary::ReverseBits => (0..ty.bits().ilog2()).map(|power| 1u64 << power).fold(value, |value, run| {
            let low_runs = u64::MAX / ((1 << run) + 1);
            let low = b.and(value, low_runs);
            let low = b.shl(low, run);
            let high = b.lshr(value, run);
            let high = b.and(high, low_runs);
            b.or(low, high)
        }),
    }
}

fn binary(b: &mut Builder, op: Arithmetic, signed: bool, [left, right]: [Value; 2]) -> Value {
    let ty = b.ty(left);
    let either = |signed_op, unsigned_op| if signed { signed_op } else { unsigned_op };
    let less = if signed { Compare::SLt } else { Compare::ULt };
    let to_float = if signed { Cast::SignedToFloat } else { Cast::UnsignedToFloat };
    let op = match op {
        Arithmetic::Min => return b.least(less, left, right),
        Arithmetic::Max => return b.greatest(less, left, right),
        Arithmetic::MulHigh => return b.math(if signed { Math::s_mul_hi } else { Math::u_mul_hi }, &[left, right]),
        Arithmetic::FloatRatio => {
            let [left, right] = [left, b.or(right, 1)].map(|value| b.cast(to_float, value, Type::F32));
            let ratio = b.binary(Binary::FDiv, left, right);
            let bits = b.cast(Cast::Bits, ratio, Type::I32);
            return b.unsigned(bits, ty);
        }
        Arithmetic::DoubleProduct => {
            let [left, right] = [left, right].map(|value| b.cast(to_float, value, Type::F64));
            let product = b.binary(Binary::FMul, left, right);
            let bits = b.cast(Cast::Bits, product, Type::I64);
            let high = b.lshr(bits, 32);
            let mixed = b.xor(bits, high);
            return b.unsigned(mixed, ty);
        }
        // C++ divides narrow numbers as `int`s, where the lowest by minus one does not overflow.
        Arithmetic::Div | Arithmetic::Rem if signed && ty.bits() < 32 => {
            let wide = [left, right].map(|value| b.cast(Cast::SExt, value, Type::I32));
            let result = binary(b, op, signed, wide);
            return b.unsigned(result, ty);
        }
        Arithmetic::Add => Binary::Add,
        Arithmetic::Sub => Binary::Sub,
        Arithmetic::Mul => Binary::Mul,
        Arithmetic::Div => either(Binary::SDiv, Binary::UDiv),
        Arithmetic::Rem => either(Binary::SRem, Binary::URem),
        Arithmetic::And => Binary::And,
        Arithmetic::Or => Binary::Or,
        Arithmetic::Xor => Binary::Xor,
        Arithmetic::Shl => Binary::Shl,
        Arithmetic::Shr => either(Binary::AShr, Binary::LShr),
    };
    b.binary(op, left, right)
}

fn compare(b: &mut Builder, comparison: Comparison, signed: bool, [left, right]: [Value; 2]) -> Value {
    let [less, at_most] = if signed { [Compare::SLt, Compare::SLe] } else { [Compare::ULt, Compare::ULe] };
    match comparison {
        Comparison::Equal => b.compare(Compare::Eq, left, right),
        Comparison::Unequal => b.compare(Compare::Ne, left, right),
        Comparison::Less => b.compare(less, left, right),
        Comparison::AtMost => b.compare(at_most, left, right),
        Comparison::Greater => b.compare(less, right, left),
        Comparison::AtLeast => b.compare(at_most, right, left),
    }
}
