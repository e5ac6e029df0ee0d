//! Where a gang stops for the others: within a phase, or at its end.

use super::gang::{Gang, Held};
use crate::ssa::*;

impl Gang<'_> {
    /// Lets the other gangs run.
    pub fn suspend(&mut self, yields: bool) {
        self.phases.suspend(self.b, yields);
        self.forget_conversions();
    }

    pub fn barrier(&mut self) {
        if self.plan.skeleton.is_none() {
            return self.suspend(false);
        }
        self.polls = false;
        self.between_phases(true, |_| ());
    }

    /// Loads once for all gangs, from an address that is the same for them all.
    pub fn load_for_block(&mut self, access: Access, ty: Type, address: Value) -> Held {
        let address = self.base(address);
        let value = self.between_phases(true, |this| {
            let value = this.in_phase(true, |this| this.b.load(ty, address, access));
            this.phases.done.last_mut().expect("a phase has just ended").common_load = Some(value);
            value
        });
        self.exactly(value)
    }

    /// If it `applies`, runs `body` once for the block, after every gang has come this far.
    pub fn between_phases<T>(&mut self, applies: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.end_phase(applies);
        let result = body(self);
        self.begin_phase(applies);
        result
    }

    /// Goes back to running code for each gang, within [`Self::between_phases`].
    pub fn in_phase<T>(&mut self, applies: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.begin_phase(applies);
        let result = body(self);
        self.end_phase(applies);
        result
    }

    fn begin_phase(&mut self, applies: bool) {
        if applies {
            self.phases.begin(self.b);
            self.forget_conversions();
        }
    }

    fn end_phase(&mut self, applies: bool) {
        if applies {
            self.may_hang |= self.polls;
            self.phases.end(self.b);
        }
    }
}
