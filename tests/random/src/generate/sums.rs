//! Loops that keep many sums, as a kernel does that is tiled for a GPU's registers.

use super::statement::{Place, threads};
use super::{Generator, Level};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::*;

impl Generator {
    /// Each sum adds a product of two of a few loads. Now and then it adds another sum instead, which ties the two.
    pub(super) fn many_sums(&mut self, place: &Place, may_meet: bool) -> Vec<Statement> {
        let level = self.control_level();
        let rounds = match self.chance(60) {
            true => Expression::constant(I32, self.rng.i128(4..9)),
            false => self.below_constant(7, level).cast(I32),
        };
        let counter = self.declare(I32, place.level.max(level));
        let (at, ty) = (self.variable(counter), self.pick(&[U32, U32, U64, U16]));
        let factors = Vec::from_iter((0..self.rng.u8(3..7)).map(|_| self.factor(&at, may_meet).cast(ty)));
        let sums = Vec::from_iter((0..self.rng.u8(10..28)).map(|_| self.declare(ty, Level::Thread)));
        let mut body = vec![];
        for &sum in &sums {
            let [left, right] = [(); 2].map(|()| factors[self.rng.usize(..factors.len())].clone());
            let other = self.pick(&sums);
            let term = if self.chance(10) { self.variable(other) } else { left.wrapping(Mul, right) };
            body.push(self.accumulate(sum, term));
        }
        let operands = [Expression::constant(I32, 0), at.clone().compare(Less, rounds), at.with(Add, 1)];
        let tests_first = self.chance(50);
        let repeat = Statement { bodies: vec![body], ..self.simple(Action::Loop { counter, tests_first }, operands) };
        if may_meet { vec![self.barrier(), repeat, self.barrier()] } else { vec![repeat] }
    }

    /// A load that moves with the round. Between barriers it may be of another thread's element.
    fn factor(&mut self, round: &Expression, may_meet: bool) -> Expression {
        let level = self.pick(&[Level::Block, Level::Thread, Level::Thread]);
        let step = round.clone().cast(U32).with(Mul, self.pick(&[1, 1, 4, 16, 64]));
        let index = self.below_constant(64, level).binary(Add, step);
        match self.array(|space, layout| space == Space::Shared && layout.has_owners()) {
            Some(array) if may_meet && self.chance(75) => {
                let index = self.home(array, index.binary(Rem, threads()));
                self.load(array, index)
            }
            _ => self.load(0, index),
        }
    }
}
