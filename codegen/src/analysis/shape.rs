//! How a value differs among the threads of a group that run together.

use super::bounds::upper_bound;
use super::clamps::Clamp;
use crate::BlockShape;
use crate::indices::block_axis;
use crate::ssa::{Atomic, Binary, Cast, Compare, Function, Gang, Inst, Mask, Op, Type, Update, Value, low_bits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Not reached yet.
    Unknown,
    Strided(Stride),
    Varying,
}

/// Lane `n` holds a base plus `n` steps, wrapping as its type does. That holds for idle lanes too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stride {
    pub step: i64,
    /// How many low bits of the base are known to be zero.
    pub zeros: u32,
    /// Otherwise the value is only likely to be strided, and a guard says at run time whether it is.
    pub exact: bool,
}

/// The threads that run together.
pub enum Group<'a> {
    /// All of a block's threads, in no particular order.
    Block,
    /// Consecutive threads in the lanes of a vector.
    Gang {
        lanes: u32,
        block: BlockShape,
        /// For each private variable, the distance from one lane's to the next. It is empty if they lie anywhere.
        private_steps: &'a [u32],
        /// The shapes of the function's own arguments.
        arguments: &'a [Shape],
    },
}

impl Shape {
    const UNIFORM: Self = Self::exact(0, 0);

    const fn exact(step: i64, zeros: u32) -> Self {
        Self::Strided(Stride { step, zeros, exact: true })
    }

    pub fn of_constant(bits: u64) -> Self {
        Self::exact(0, bits.trailing_zeros())
    }

    pub fn stride(self) -> Option<Stride> {
        match self {
            Self::Strided(stride) => Some(stride),
            _ => None,
        }
    }

    pub fn is_uniform(self) -> bool {
        self.stride().is_some_and(Stride::is_uniform)
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, shape) | (shape, Self::Unknown) => shape,
            (Self::Strided(a), Self::Strided(b)) if a.step == b.step => {
                Self::Strided(Stride { step: a.step, zeros: a.zeros.min(b.zeros), exact: a.exact && b.exact })
            }
            _ => Self::Varying,
        }
    }

    /// A guard does not pass through a choice between values, which would need the whole vector of each.
    pub fn if_exact(self) -> Self {
        if self.stride().is_some_and(|stride| !stride.exact) { Self::Varying } else { self }
    }
}

impl Stride {
    pub fn is_uniform(self) -> bool {
        self.step == 0 && self.exact
    }

    /// The last lane less the first, if that is under half the range of `ty`.
    pub fn span(self, lanes: u32, ty: Type) -> Option<i64> {
        self.step.checked_mul(i64::from(lanes) - 1).filter(|span| span.unsigned_abs() <= ty.ones() / 2)
    }

    /// The bits in which lanes differ, if alignment proves that nothing carries out of them.
    pub fn lane_bits(self, lanes: u32, ty: Type) -> Option<u64> {
        let width = 64 - u64::try_from(self.span(lanes, ty)?).ok()?.leading_zeros();
        (width <= self.zeros).then(|| low_bits(width) & !low_bits(self.step.trailing_zeros()))
    }
}

impl<'a> Group<'a> {
    /// A gang that runs a kernel.
    pub fn gang(lanes: u32, block: BlockShape, private_steps: &'a [u32]) -> Self {
        Self::Gang { lanes, block, private_steps, arguments: &[] }
    }

    /// The shape of an instruction, given those of its operands.
    pub fn shape(&self, function: &Function, value: Value, shape_of: impl Fn(Value) -> Shape) -> Shape {
        let inst = &function[value];
        let args: Vec<_> = inst.args.iter().map(|&arg| shape_of(arg)).collect();
        let is_gang = matches!(self, Group::Gang { .. });
        let uniform_if = |holds: bool| if holds { Shape::UNIFORM } else { Shape::Varying };
        match &inst.op {
            Op::Phi(_) => args.into_iter().fold(Shape::Unknown, Shape::join).if_exact(),
            Op::Gang(Gang::Undefined) => Shape::Unknown,
            _ if matches!(self, Group::Gang { lanes: 1, .. }) => Shape::UNIFORM,
            // A loop's exit keeps an undefined value, until a select puts the first real one in its place.
            Op::Select if args[0].is_uniform() && args.contains(&Shape::Unknown) => args[1].join(args[2]).if_exact(),
            _ if args.contains(&Shape::Unknown) => Shape::Unknown,
            Op::Copy => args[0].if_exact(),
            Op::Call(_) | Op::Rows(_) | Op::Mask(Mask::Has) => Shape::Varying,
            Op::Gang(
                Gang::Contiguous { .. }
                | Gang::Flatten
                | Gang::Unflatten
                | Gang::Column(_)
                | Gang::Leader(_)
                | Gang::Prefix
                | Gang::Scattered(_),
            ) => Shape::Varying,
            Op::Mask(_) | Op::Gang(_) => Shape::UNIFORM,
            Op::Masked(action) => uniform_if(action.update() == Update::Load && args[0].is_uniform()),
            Op::Select => match (args[1].join(args[2]).if_exact(), self) {
                (either @ Shape::Strided(_), _) if args[0].is_uniform() => either,
                (_, &Group::Gang { lanes, .. }) => Clamp::of(function, value, lanes, shape_of)
                    .map_or(Shape::Varying, |clamp| Shape::Strided(clamp.stride)),
                _ => Shape::Varying,
            },
            Op::Ballot => uniform_if(is_gang),
            Op::Shuffle => uniform_if(is_gang && args[1].is_uniform()),
            Op::Load(access) => uniform_if(args[0].is_uniform() && (is_gang || !access.volatile)),
            Op::Atomic(Atomic { update, .. }) => uniform_if(is_gang && *update == Update::Load && args[0].is_uniform()),
            _ if args.is_empty() => self.source(inst),
            _ => match args.iter().map(|arg| arg.stride()).collect::<Option<Vec<_>>>() {
                Some(strides) => self.combine(function, value, &strides).map_or(Shape::Varying, Shape::Strided),
                None => Shape::Varying,
            },
        }
    }

    fn source(&self, inst: &Inst) -> Shape {
        let op = &inst.op;
        let &Group::Gang { lanes, block, private_steps, arguments } = self else {
            return if matches!(op, Op::ThreadIndex(_) | Op::Lane | Op::Private(_)) {
                Shape::Varying
            } else {
                Shape::UNIFORM
            };
        };
        match *op {
            Op::Lane => Shape::exact(1, 64),
            Op::Argument(at) => arguments[at as usize],
            Op::Private(slot) => {
                private_steps.get(slot as usize).map_or(Shape::Varying, |&step| Shape::exact(step.into(), 0))
            }
            Op::ThreadIndex(_) if !block.is_along_rows(lanes) => Shape::Varying,
            Op::ThreadIndex(0) => Shape::exact(1, lanes.ilog2()),
            _ if block_axis(inst) == Some(0) => Shape::exact(0, block.row_unit().trailing_zeros()),
            _ => Shape::UNIFORM,
        }
    }

    fn combine(&self, function: &Function, value: Value, args: &[Stride]) -> Option<Stride> {
        let inst = &function[value];
        let constant = inst.args.get(1).and_then(|&arg| function.constant(arg));
        let zeros = known_zeros(&inst.op, args, constant);
        let exact = args.iter().all(|arg| arg.exact);
        if args.iter().all(|arg| arg.is_uniform()) {
            return Some(Stride { step: 0, zeros, exact });
        }
        let Group::Gang { lanes, .. } = *self else { return None };
        if exact && is_same_in_all_lanes(function, value, args, lanes) {
            return Some(Stride { step: 0, zeros: 0, exact });
        } else if inst.ty.is_bool() || inst.ty.is_float() {
            return None;
        }
        let (step, proven) = match linear_step(&inst.op, args, constant, inst.ty) {
            Some(step) => (step, true),
            None => piecewise_step(&inst.op, args, constant, function[inst.args[0]].ty, lanes)?,
        };
        let proven = proven || (matches!(inst.op, Op::Cast(_)) && upper_bound(function, inst.args[0], 8).is_some());
        Some(Stride { step: inst.ty.signed(step as u64), zeros, exact: exact && proven })
    }
}

/// Whether `value` orders a stride against a bound that alignment keeps from between its lanes, as `threadIdx.x < 32` does.
fn is_same_in_all_lanes(function: &Function, value: Value, args: &[Stride], lanes: u32) -> bool {
    let inst = &function[value];
    let is_strict = match inst.op {
        Op::Compare(Compare::ULt | Compare::SLt) => true,
        Op::Compare(Compare::ULe | Compare::SLe) => false,
        _ => return false,
    };
    let Some(bound) = args.iter().position(|arg| arg.step == 0) else { return false };
    // Lanes below some boundary give one answer, and those from it on give the other.
    let zeros = match function.constant(inst.args[bound]) {
        _ if is_strict == (bound == 1) => args[bound].zeros,
        Some(last_below) => last_below.trailing_ones(),
        None => 0,
    };
    args[1 - bound].lane_bits(lanes, function[inst.args[0]].ty).is_some_and(|bits| bits & !low_bits(zeros) == 0)
}

fn known_zeros(op: &Op, args: &[Stride], constant: Option<u64>) -> u32 {
    let zeros = match (op, args) {
        (Op::Offset | Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor), [a, b]) => a.zeros.min(b.zeros),
        (Op::Binary(Binary::Mul), [a, b]) => a.zeros + b.zeros,
        (Op::Binary(Binary::And), [a, b]) => a.zeros.max(b.zeros),
        (Op::Binary(Binary::Shl), [a, _]) => a.zeros + constant.unwrap_or(0) as u32,
        (Op::Binary(Binary::LShr | Binary::AShr), [a, _]) => constant.map_or(0, |by| a.zeros.saturating_sub(by as u32)),
        (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt), [a]) => a.zeros,
        _ => 0,
    };
    zeros.min(64)
}

/// The step of an operation that keeps a stride however its operands wrap.
pub fn linear_step(op: &Op, args: &[Stride], constant: Option<u64>, ty: Type) -> Option<i64> {
    Some(match (op, args) {
        (Op::Offset | Op::Binary(Binary::Add), [a, b]) => a.step.wrapping_add(b.step),
        (Op::Binary(Binary::Sub), [a, b]) => a.step.wrapping_sub(b.step),
        (Op::Binary(_) | Op::Cast(Cast::ZExt | Cast::SExt), _) if args.iter().all(|arg| arg.step == 0) => 0,
        (Op::Binary(Binary::Mul), [a, _]) => a.step.wrapping_mul(constant? as i64),
        (Op::Binary(Binary::Shl), [a, _]) => a.step.wrapping_shl(constant? as u32),
        (Op::Binary(Binary::Xor), [a, _]) if constant == Some(ty.ones()) => a.step.wrapping_neg(),
        (Op::Cast(Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr), [a]) => a.step,
        _ => return None,
    })
}

/// The step of an operation that keeps a stride only while the lanes of its first operand, of type `ty`, stay on one
/// side of some boundary; and whether alignment proves that they do.
pub fn piecewise_step(op: &Op, args: &[Stride], constant: Option<u64>, ty: Type, lanes: u32) -> Option<(i64, bool)> {
    let step = args[0].step;
    let span = args[0].span(lanes, ty)?;
    let lane_bits = args[0].lane_bits(lanes, ty);
    let within = |size: u64| span.unsigned_abs() < size;
    let Op::Binary(op) = op else {
        return matches!(op, Op::Cast(Cast::ZExt | Cast::SExt)).then_some((step, lane_bits.is_some()));
    };
    if args[1].step != 0 {
        return None;
    }
    match (op, constant) {
        (Binary::LShr | Binary::AShr, Some(by)) if u64::from(step.trailing_zeros()) >= by => {
            Some((step >> by, lane_bits.is_some()))
        }
        (Binary::LShr | Binary::AShr, Some(by)) if within(1 << by) => Some((0, lane_bits.is_some())),
        (Binary::And, Some(mask)) => match lane_bits {
            Some(bits) if mask & bits == bits => Some((step, true)),
            Some(bits) if mask & bits == 0 => Some((0, true)),
            _ if mask < u64::MAX && (mask + 1).is_power_of_two() && within(mask + 1) => Some((step, false)),
            _ if mask != 0 && mask | (mask - 1) == ty.ones() && within(1 << mask.trailing_zeros()) => Some((0, false)),
            _ => None,
        },
        (Binary::And | Binary::Or | Binary::Xor, _) => {
            let leaves_lanes = lane_bits? & !low_bits(args[1].zeros) == 0;
            // An exclusive or that does not leave them in order at least leaves them together.
            let may_leave_lanes =
                (*op == Binary::Xor || *op == Binary::Or && constant.is_none()) && step.count_ones() == 1;
            (leaves_lanes || may_leave_lanes).then_some((if *op == Binary::And { 0 } else { step }, leaves_lanes))
        }
        (Binary::UDiv | Binary::SDiv, _) if step > 0 && constant.is_none_or(within) => Some((0, false)),
        (Binary::URem | Binary::SRem, _) if step > 0 && constant.is_none_or(within) => Some((step, false)),
        _ => None,
    }
}
