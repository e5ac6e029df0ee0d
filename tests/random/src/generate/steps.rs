//! The steps of a scan, a reduction or a butterfly in shared memory, whose indices follow from the thread's alone.

use super::statement::{thread, threads};
use super::{Generator, Level};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::*;

impl Generator {
    /// In each, some threads read an element, and after a barrier some write one.
    pub(super) fn steps(&mut self) -> Option<Vec<Statement>> {
        self.loop_has_met = true;
        let array =
            self.array(|space, layout| matches!(space, Space::Shared | Space::DynamicShared) && layout.has_owners())?;
        let mut statements = vec![self.barrier()];
        for _ in 0..self.rng.u8(2..6) {
            let target = self.target(Level::Thread);
            let read = self.step(array, target, |this, index| this.accumulate(target, this.load(array, index)));
            let write = self.step(array, target, |this, index| {
                let value = this.variable(target).cast(this.kernel.arrays[array].ty);
                this.simple(Action::Store(array), [index, value])
            });
            statements.extend([read, self.barrier(), write, self.barrier()]);
        }
        Some(statements)
    }

    /// An access under a guard. Two threads seldom have the same index, and a store is then dropped.
    fn step(
        &mut self,
        array: usize,
        variable: usize,
        access: impl FnOnce(&mut Self, Expression) -> Statement,
    ) -> Statement {
        let number = |value| Expression::constant(U32, value);
        let distance = self.pick(&[1, 2, 3, 4, 8, 15, 16, 17, 32, 64]);
        let other = match self.rng.u8(..9) {
            8 => thread().with(And, self.lanes() - 1),
            0 | 1 => thread().with(Add, distance),
            2 => thread().with(Sub, distance),
            3 => thread().with(Xor, distance),
            4 | 5 => thread().with(Mul, self.pick(&[2, 3, 4, 8, 17])).with(Add, self.pick(&[0, 1, 3])),
            _ => thread(),
        };
        let guard = match self.rng.u8(..7) {
            0 | 1 => thread().compare(Less, number(distance)),
            2 => thread().with(Rem, 2 * distance).compare(Equal, number(0)),
            3 => self.variable(variable).with(And, 3).cast(BOOL),
            _ => Expression::constant(BOOL, 1),
        };
        let guard = guard.select(other.clone().compare(Less, threads()), Expression::constant(BOOL, 0));
        let index = self.home(array, other);
        let access = access(self, index);
        self.compound(Action::If, guard, [vec![access], vec![]])
    }
}
