//! Code with suspension points, at which it lets others run and later resumes.

use crate::ssa::*;

/// The end of block `from`, after which others run before this code goes on at `resume`.
pub struct Suspension {
    from: BlockId,
    resume: BlockId,
    /// Otherwise it waits at a barrier.
    pub yields: bool,
}

impl Suspension {
    /// Ends the current block, and leaves the builder where the code goes on. Until [`Resumable::finish`], it does so at once.
    pub fn new(b: &mut Builder, yields: bool) -> Self {
        Self { from: b.block(), resume: b.go_on(), yields }
    }
}

/// The start of some code that may be suspended.
pub struct Resumable {
    /// The block that decides where it resumes.
    pub dispatch: BlockId,
    entry: BlockId,
}

impl Resumable {
    /// Leaves the builder where the code starts.
    pub fn begin(b: &mut Builder) -> Self {
        Self { dispatch: b.block(), entry: b.go_on() }
    }

    /// Ends the code, and makes it resume at the suspension numbered `target`. They count from one, zero is the
    /// start, and any other number skips it. Gives the new state: `idle` if skipped, `returned` at the end, or
    /// else what `stopped` makes of a suspension's number and whether it yields.
    pub fn finish(
        &self,
        b: &mut Builder,
        target: Value,
        [idle, returned]: [Value; 2],
        stopped: impl Fn(u64, bool) -> u64,
        suspensions: &[Suspension],
    ) -> Value {
        let mut ends = vec![(self.dispatch, idle), (b.block(), returned)];
        for (number, suspension) in (1..).zip(suspensions) {
            ends.push((suspension.from, b.constant(Type::I32, stopped(number, suspension.yields))));
        }
        let (after, state) = (b.go_on(), b.phi(Type::I32));
        for (from, value) in ends {
            b.function[from].end = End::Jump(after);
            b.add_incoming(state, from, value);
        }
        let cases = [self.entry].into_iter().chain(suspensions.iter().map(|suspension| suspension.resume));
        b.function[self.dispatch].end = End::Switch(target, cases.chain([after]).collect());
        state
    }
}
