//! Random cycles with several entries.

use super::statement::Place;
use super::{Generator, Level};
use crate::scalar::*;
use crate::syntax::*;

impl Generator {
    /// If lanes enter a cycle at different places, nothing says where in it they meet.
    fn in_cycle(&mut self, place: &Place) -> (Level, Place) {
        let level = self.control_level();
        let mut inside = place.inside(level);
        inside.lanes_meet &= level < Level::Thread;
        (level, inside)
    }

    /// A `goto` or a `switch` into a loop, and into the loops and branches inside it.
    pub(super) fn entered_loop(&mut self, place: &Place) -> Vec<Statement> {
        let (level, inside) = self.in_cycle(place);
        let count = self.pick(&[1, 1, 2, 3]);
        let choice = self.below_constant(count + 1, level);
        let mut entered = self.repeat(&inside);
        let labels = (0..count).map(|_| self.place_label(&mut entered.bodies[0])).collect();
        vec![self.simple(Action::Goto(labels), [choice]), entered]
    }

    fn place_label(&mut self, body: &mut Vec<Statement>) -> u32 {
        let at = self.rng.usize(..body.len().max(1));
        match body.get_mut(at) {
            Some(inner) if matches!(inner.action, Action::Loop { .. } | Action::If) && self.chance(70) => {
                self.place_label(&mut inner.bodies[0])
            }
            _ => {
                let label = self.simple(Action::Label, []);
                let at = self.rng.usize(..=body.len());
                body.insert(at, label);
                body[at].id
            }
        }
    }

    pub(super) fn machine(&mut self, place: &Place) -> Statement {
        let (level, mut inside) = self.in_cycle(place);
        inside.is_in_machine = true;
        let states = self.rng.i128(2..5);
        let counter = self.declare(U32, inside.level);
        let fuel = self.variable(counter);
        let choice = |this: &mut Self| {
            let number = this.expression(U32, level, 1).binary(Binary::Add, fuel.clone());
            number.with(Binary::Rem, states + 1)
        };
        let operands = (0..=states).map(|_| choice(self)).collect();
        let bodies = (0..states).map(|_| self.body(&inside, 1)).collect();
        Statement { id: self.new_id(), action: Action::Machine(counter), operands, bodies }
    }
}
