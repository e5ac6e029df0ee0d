//! Where a gang stops for the others: within a phase, or at its end.

use super::gang::{Gang, Held};
use super::phases::Stop;
use crate::ssa::*;

impl Gang<'_> {
    /// Lets the other gangs run, in a loop that steps over the grid.
    pub fn change_over(&mut self) {
        let has_progressed = self.b.boolean(true);
        self.phases.report(self.b, has_progressed);
        self.suspend(Stop::ChangeOver);
    }

    /// Lets the other gangs and blocks run, in the loop `region` that may wait for them.
    pub fn wait(&mut self, region: usize, progress: Value) {
        let lanes = self.bits(progress);
        let lanes = self.active(lanes);
        let has_progressed = self.any(lanes);
        self.phases.report(self.b, has_progressed);
        // The whole block goes round a loop of the skeleton, so no gang is kept from what this one waits for.
        self.waits |= !self.plan.is_skeleton(region, 0);
        self.suspend(Stop::Wait);
    }

    pub fn barrier(&mut self) {
        if self.plan.skeleton.is_none() {
            return self.suspend(Stop::Barrier);
        }
        self.waits = false;
        self.between_phases(true, |_| ());
    }

    fn suspend(&mut self, stop: Stop) {
        self.phases.suspend(self.b, stop);
        self.forget_conversions();
    }

    /// Loads once for all gangs, from an address that is the same for them all.
    pub fn load_for_block(&mut self, access: Access, ty: Type, address: Value) -> Held {
        let address = self.base(address);
        let value = self.between_phases(true, |this| {
            let value = this.in_phase(true, |this| this.b.load(ty, address, access));
            this.phases.done.phases.last_mut().expect("a phase has just ended").common_load = Some(value);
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
            self.may_hang |= self.waits;
            self.phases.end(self.b);
        }
    }
}
