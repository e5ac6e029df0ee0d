//! Code that stops for others to run, and later goes on from there.

use crate::ssa::*;

/// The end of block `from`, after which others run before this code goes on at `resume`.
pub struct Suspension {
    from: BlockId,
    resume: BlockId,
    /// Otherwise it waits at a barrier.
    yields: bool,
}

impl Suspension {
    /// Ends the current block, and leaves the builder where the code goes on.
    pub fn new(b: &mut Builder, yields: bool) -> Self {
        let (from, resume) = (b.block(), b.add_block());
        b.switch_to(resume);
        Self { from, resume, yields }
    }
}

/// A turn of the code that `write` writes, from the suspension numbered `target`. They count from one, zero is the
/// start, and any other number skips the turn. Gives the new state: `idle` if skipped, `returned` at the end, or else
/// what `stopped` makes of a suspension's number and whether it yields.
pub fn take(
    b: &mut Builder,
    target: Value,
    [idle, returned]: [Value; 2],
    stopped: impl Fn(u64, bool) -> u64,
    write: impl FnOnce(&mut Builder) -> Vec<Suspension>,
) -> Value {
    let (dispatch, entry, after) = (b.block(), b.add_block(), b.add_block());
    b.switch_to(entry);
    let suspensions = write(b);
    let mut ends = vec![(dispatch, idle), (b.block(), returned)];
    for (number, suspension) in (1..).zip(&suspensions) {
        ends.push((suspension.from, b.constant(Type::I32, stopped(number, suspension.yields))));
    }
    b.switch_to(after);
    let state = b.phi(Type::I32);
    for (from, value) in ends {
        b.function[from].end = End::Jump(after);
        b.add_incoming(state, from, value);
    }
    let resumes = suspensions.iter().map(|suspension| suspension.resume);
    b.function[dispatch].end = End::Switch(target, [entry].into_iter().chain(resumes).chain([after]).collect());
    state
}
