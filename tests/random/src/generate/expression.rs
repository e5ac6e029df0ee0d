//! Random expressions, with a bias towards what a vectoriser's analysis of thread indices may get wrong.

use super::{COUNTERS, Generator, Layout, Level, TYPES};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::{Expression, Given, INPUTS, Operator, Space};

const N: Given = Given::Argument(0);
const SMALL: Given = Given::Argument(1);
const EDGE: Given = Given::Argument(2);
const WIDE: Given = Given::Argument(3);

impl Generator {
    pub(super) fn variable(&self, variable: usize) -> Expression {
        Expression::new(self.kernel.variables[variable], Operator::Variable(variable), [])
    }

    pub(super) fn load(&self, array: usize, index: Expression) -> Expression {
        Expression::new(self.kernel.arrays[array].ty, Operator::Load(array), [index])
    }

    fn constant(&mut self, ty: Type) -> Expression {
        let value = match self.rng.u8(..4) {
            0 => self.rng.i128(..),
            1 => (1 << self.rng.u32(..=ty.bits)) - self.rng.i128(0..3),
            _ => self.rng.i128(-4..40),
        };
        Expression::constant(ty, value)
    }

    fn axis(&mut self) -> usize {
        if self.kernel.flat { 0 } else { self.pick(&[0, 0, 1, 1, 2]) }
    }

    /// A uniform number of a few thousand at most.
    fn modest_uniform(&mut self) -> Expression {
        let axis = self.axis();
        let givens = [N, SMALL, SMALL, Given::Threads, Given::BlockSize(axis), Given::BlockIndex(axis), Given::Block];
        match self.rng.u8(..10) {
            0..4 => Expression::constant(I32, self.rng.i128(0..70)),
            4 => Expression::given(Given::GridSize(axis)),
            _ => Expression::given(self.pick(&givens)),
        }
    }

    /// A uniform number just under a place where `ty`, or a narrower type, wraps.
    fn near_limit(&mut self, ty: Type) -> Expression {
        match self.rng.u8(..4) {
            0 => Expression::constant(ty, (1 << (ty.bits - self.rng.u32(..2))) - self.rng.i128(1..40)),
            1 if ty.bits == 64 => Expression::given(WIDE).cast(ty),
            1 => Expression::given(SMALL).cast(ty),
            _ => Expression::given(EDGE).cast(ty),
        }
    }

    fn thread_number(&mut self) -> Given {
        let lane = if self.has_warps() { Given::Lane } else { Given::Thread };
        let axis = self.axis();
        self.pick(&[Given::Thread, Given::Thread, Given::Id, Given::Id, Given::ThreadIndex(axis), lane])
    }

    /// A function of a thread's number that stays small.
    fn tame_index(&mut self, number: Given) -> Expression {
        let mut index = Expression::given(number).cast(self.pick(&[I32, I32, U32, I64]));
        for _ in 0..self.rng.u8(..3) {
            index = match self.rng.u8(..10) {
                0..3 => index.cast(I32).binary(Add, self.modest_uniform()),
                3 => self.modest_uniform().cast(I32).binary(Sub, index),
                4 => index.with(Mul, self.pick(&[2, 3, 4])),
                5 => index.with(self.pick(&[Div, Rem]), self.pick(&[2, 3, 8, 16, 24, 32, 64])),
                6 => index.with(Shr, self.rng.i128(1..7)),
                7 => index.with(self.pick(&[And, And, Or, Xor]), self.pick(&[1, 7, 15, 16, 31, 32, 48, 63, 255])),
                8 => index.binary(Add, Expression::given(Given::ThreadIndex(self.axis()))),
                _ => index.binary(self.pick(&[Min, Max]), self.modest_uniform().cast(U32).with(And, 63)),
            };
        }
        index
    }

    /// A function of a thread's number that may wrap between one lane and the next, in any width.
    fn wild_index(&mut self, number: Given) -> Expression {
        let mut index = self.tame_index(number);
        for _ in 0..self.rng.u8(1..4) {
            index = index.cast(self.pick(&TYPES));
            let limit = self.near_limit(index.ty);
            index = match self.rng.u8(..10) {
                0..4 => index.wrapping(Add, limit),
                4 => index.wrapping(Sub, limit),
                5 => limit.wrapping(Sub, index),
                6 => index.wrapping(Mul, limit),
                7 => {
                    let count = self.rng.u32(1..index.ty.bits);
                    index.with(self.pick(&[Shl, Shl, Shr]), count.into())
                }
                8 => index.with(self.pick(&[Div, Rem]), self.pick(&[2, 5, 16, 32, 64])),
                _ => index.with(And, self.pick(&[-2, -16, -32, 0xff, 0xffff, 0x7fff_ffff, 0xffff_ffff])),
            };
        }
        index
    }

    fn index(&mut self, number: Given) -> Expression {
        if self.chance(50) { self.tame_index(number) } else { self.wild_index(number) }
    }

    /// A number below `bound`.
    pub(super) fn below(&mut self, bound: Expression, level: Level) -> Expression {
        let number = self.thread_number();
        let value = if level == Level::Thread && self.chance(60) {
            self.tame_index(number)
        } else {
            self.expression(U32, level, 1)
        };
        value.cast(U32).binary(Rem, bound)
    }

    pub(super) fn below_constant(&mut self, bound: i128, level: Level) -> Expression {
        self.below(Expression::constant(U32, bound), level)
    }

    /// The index of the element that belongs to `thread`, of this block.
    pub(super) fn home(&mut self, array: usize, thread: Expression) -> Expression {
        let (threads, id) = (Expression::given(Given::Threads), Expression::given(Given::Id));
        let within = match self.layouts[array] {
            Layout::Reversed => threads.clone().with(Sub, 1).binary(Sub, thread),
            Layout::Rotated => thread.binary(Add, Expression::given(N)).binary(Rem, threads.clone()),
            _ => thread,
        };
        let slot = match self.kernel.arrays[array].space {
            Space::Output if within.operator == Operator::Given(Given::Thread) => id,
            Space::Output => Expression::given(Given::Block).binary(Mul, threads).binary(Add, within),
            _ => within,
        };
        let slot = slot.cast(self.pick(&[U32, U32, I32, I32, U64, U16]));
        match self.layouts[array] {
            Layout::Strided(stride) => slot.with(Mul, stride),
            Layout::Shifted => slot.cast(I32).binary(Add, Expression::given(SMALL)),
            _ => slot,
        }
    }

    pub(super) fn own_element(&mut self, array: usize) -> Expression {
        let description = self.kernel.arrays[array];
        if description.space == Space::Private {
            let level = self.pick(&[Level::Block, Level::Thread, Level::Thread]);
            self.below_constant(description.length as i128, level)
        } else {
            self.home(array, Expression::given(Given::Thread))
        }
    }

    pub(super) fn counter_index(&mut self) -> Expression {
        let level = self.pick(&[Level::Block, Level::Warp, Level::Thread, Level::Thread]);
        self.below_constant(COUNTERS, level)
    }

    /// Whether `index` is in `0..length`, asked in the index's own type where that can hold the length.
    pub(super) fn in_bounds(&mut self, index: &Expression, length: i128) -> Expression {
        let ty = index.ty;
        if ty.bits < 32 || self.chance(25) {
            return index.clone().cast(U64).compare(Less, Expression::constant(U64, length));
        }
        let below = index.clone().compare(Less, Expression::constant(ty, length));
        let positive = index.clone().compare(AtLeast, Expression::constant(ty, 0));
        if ty.signed { positive.select(below, Expression::constant(BOOL, 0)) } else { below }
    }

    fn input(&mut self, level: Level, depth: u32) -> Expression {
        let array = self.rng.usize(..INPUTS);
        let number = self.thread_number();
        let index = match self.rng.u8(..if level == Level::Thread { 10 } else { 1 }) {
            0 => {
                let index = self.expression(U32, level, depth).with(And, 0xfff);
                return self.load(array, index);
            }
            1..4 => self.tame_index(number),
            4 => self.tame_index(number).cast(I32).binary(Add, self.leaf(Level::Block).cast(U8)),
            // The newest variable often counts the innermost loop.
            5 | 6 => self.variable(self.levels.len() - 1),
            _ => self.wild_index(number),
        };
        let is_tame = index.ty.bits < 32 || !index.tree().iter().any(|part| may_be_large(part));
        if is_tame {
            return self.load(array, index);
        }
        let length = self.pick(&[20, 300, 70000]);
        self.in_bounds(&index, length).select(self.load(array, index), self.leaf(level))
    }

    fn leaf(&mut self, level: Level) -> Expression {
        let variables: Vec<_> = (0..self.levels.len()).filter(|&v| self.levels[v] <= level).collect();
        let ty = self.pick(&TYPES);
        match (self.rng.u8(..10), level) {
            (0..5, _) => {
                let variable = self.pick(&variables);
                self.variable(variable)
            }
            (5..8, Level::Thread) => {
                let number = self.thread_number();
                self.index(number)
            }
            (5..8, Level::Warp) => self.warp(),
            (5 | 8, _) => self.modest_uniform(),
            (6, _) => self.near_limit(ty),
            _ => self.constant(ty),
        }
    }

    /// An expression that varies no more finely than `level`.
    pub(super) fn expression(&mut self, ty: Type, level: Level, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf(level).cast(ty);
        }
        let inner = if self.chance(25) { self.pick(&TYPES) } else { ty };
        let operand = |this: &mut Self| {
            let (level, depth) = (if this.chance(20) { Level::Block } else { level }, this.rng.u32(..depth));
            this.expression(inner, level, depth)
        };
        let result = match self.rng.u8(..20) {
            0..7 => operand(self).wrapping(self.pick(&[Add, Add, Add, Sub, Mul, Xor, Xor]), operand(self)),
            7 | 8 => {
                operand(self).binary(self.pick(&[And, Or, Min, Max, MulHigh, FloatRatio, DoubleProduct]), operand(self))
            }
            9 => operand(self).binary(self.pick(&[Shl, Shr]), operand(self).with(And, i128::from(inner.bits) - 1)),
            10 => {
                // Idle lanes hold zero divisors, which must not trap.
                let divisor = operand(self).with(And, self.pick(&[3, 63, -1]));
                let quotient = operand(self).binary(self.pick(&[Div, Rem]), divisor.clone());
                divisor.compare(Greater, Expression::constant(inner, 0)).select(quotient, operand(self))
            }
            11 => {
                let unary =
                    self.pick(&[Unary::Not, Unary::Root, Unary::CountOnes, Unary::LeadingZeros, Unary::ReverseBits]);
                Expression::new(inner, Operator::Unary(unary), [operand(self)])
            }
            12 => self.condition(level).select(operand(self), operand(self)),
            13 => self.condition(level),
            14 | 15 if level == Level::Thread => {
                let readable =
                    |space, layout: Layout| !matches!(space, Space::Input | Space::Lockstep) && layout.has_owners();
                let array = self.array(readable).unwrap_or(0);
                let index = self.own_element(array);
                match self.twin(array) {
                    Some(twin) if self.chance(50) => {
                        // C++ chooses between the addresses, which may lie in different address spaces.
                        let other = self.own_element(twin);
                        self.condition(level).select(self.load(array, index), self.load(twin, other))
                    }
                    _ => self.load(array, index),
                }
            }
            _ => self.input(level, depth - 1),
        };
        result.cast(ty)
    }

    /// A condition that often holds for some threads and not for others.
    pub(super) fn condition(&mut self, level: Level) -> Expression {
        let order = self.pick(&[Less, Less, AtMost, Greater, AtLeast]);
        let any = self.pick(&[order, order, order, Equal, Unequal]);
        let number = self.thread_number();
        match (self.rng.u8(..12), level) {
            (0, _) => {
                let (first, second) = (self.condition(level), self.condition(level));
                let (yes, no) = (Expression::constant(BOOL, 1), Expression::constant(BOOL, 0));
                if self.chance(50) { first.select(second, no) } else { first.select(yes, second) }
            }
            (1 | 2, Level::Thread) => self.tame_index(number).compare(any, self.modest_uniform()),
            (3 | 4, Level::Thread) => {
                // The same function of a uniform number puts the threshold among the threads' values.
                let index = self.index(number);
                let threshold = index.substitute(Operator::Given(number), &self.modest_uniform().cast(U8));
                index.compare(any, threshold)
            }
            (5 | 6, Level::Thread) => {
                let index = self.wild_index(number);
                let limit = self.near_limit(index.ty);
                if self.chance(50) { index.compare(order, limit) } else { limit.compare(order, index) }
            }
            (7, Level::Thread) => Expression::given(Given::Id).cast(I32).compare(Less, Expression::given(N)),
            (8 | 9, _) => {
                let ty = self.pick(&TYPES);
                self.expression(ty, level, 1).compare(order, self.leaf(level))
            }
            _ => {
                let bits = self.expression(U32, level, 1).with(And, self.pick(&[1, 1, 2, 3, 5, 32]));
                bits.compare(self.pick(&[Equal, Unequal]), Expression::constant(U32, 0))
            }
        }
    }
}

fn may_be_large(part: &Expression) -> bool {
    match part.operator {
        Operator::Variable(_) => true,
        Operator::Given(given) => given == EDGE || given == WIDE,
        Operator::Constant(value) => !(0..0x1000).contains(&value),
        Operator::Binary(operator) => operator == Shl || !part.ty.signed && matches!(operator, Sub | Mul | Add),
        Operator::Cast => !part.ty.signed && part.operands[0].ty.signed,
        _ => false,
    }
}
