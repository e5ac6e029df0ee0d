//! Random signals between warps and between blocks, and locks.

use super::statement::{Place, thread, threads};
use super::{DIGEST, Generator, Layout, Level};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::syntax::*;

const LOCKS: i128 = 4;

/// Those who signal each other: a block's warps, or a grid's blocks.
struct Parties {
    signal: Signal,
    own: Expression,
    count: Expression,
    /// The index of the first one's signal.
    first: Expression,
    /// Which of a party's threads act for it, if not all.
    leader: Option<Expression>,
}

impl Generator {
    fn shared_signals(&mut self) -> Option<usize> {
        self.array(|_, layout| matches!(layout, Layout::Signals))
    }

    /// Takes so many pairs of elements, and gives the index of the first. Locks have the start of each array.
    fn take_signals(&mut self, array: usize, count: usize) -> Option<i128> {
        let end = if array == DIGEST { (ZEROS.end - OUTPUT_ORIGIN) / 8 } else { self.kernel.arrays[array].length };
        let first = self.unused_signals[array] + 2 * LOCKS;
        self.unused_signals[array] += 2 * count as i128;
        (first as usize + 2 * count <= end).then_some(first)
    }

    fn parties(&mut self) -> Option<Parties> {
        use Spelling::*;
        let are_blocks = self.chance(35);
        let array = self.shared_signals().filter(|_| !are_blocks && self.chance(65)).unwrap_or(DIGEST);
        let block = Expression::given(Given::Block);
        let [width, height, depth] = [0, 1, 2].map(|axis| Expression::given(Given::GridSize(axis)));
        let warps = threads().with(Add, self.lanes() - 1).with(Div, self.lanes());
        let needed = |launch: &Launch| match (are_blocks, array) {
            (true, _) => launch.blocks(),
            (_, DIGEST) => launch.blocks() * launch.threads().div_ceil(self.kernel.lanes),
            _ => launch.threads().div_ceil(self.kernel.lanes),
        };
        let needed = self.kernel.launches.iter().map(needed).max()?;
        let mut first = Expression::constant(U32, self.take_signals(array, needed)?);
        if array == DIGEST && !are_blocks {
            first = first.binary(Add, block.clone().binary(Mul, warps.clone()).with(Mul, 2));
        }
        let spelling = self.pick(&[AddZero, OrZero, CompareExchange, Acquire, Relaxed, Volatile, Clobbered, Fenced]);
        let member = if are_blocks { thread() } else { thread().with(Rem, self.lanes()) };
        Some(Parties {
            signal: Signal { array, spelling, has_mailbox: self.chance(35) },
            own: if are_blocks { block } else { self.warp() },
            count: if are_blocks { width.binary(Mul, height).binary(Mul, depth) } else { warps },
            first,
            leader: self.chance(60).then(|| member.compare(Equal, Expression::constant(U32, 0))),
        })
    }

    fn guarded(&mut self, guard: Option<Expression>, body: Vec<Statement>) -> Vec<Statement> {
        match guard {
            Some(guard) => vec![self.compound(Action::If, guard, [body, vec![]])],
            None => body,
        }
    }

    fn post(&mut self, parties: &Parties) -> Vec<Statement> {
        let index = parties.first.clone().binary(Add, parties.own.clone().with(Mul, 2));
        let post = self.simple(Action::Post(parties.signal), [index]);
        self.guarded(parties.leader.clone(), vec![post])
    }

    /// Waits for another party, if there is one of that number.
    fn wait_for(&mut self, parties: &Parties, other: Expression) -> Vec<Statement> {
        let index = parties.first.clone().binary(Add, other.clone().with(Mul, 2));
        let result = (self.kernel.arrays[parties.signal.array].ty, Level::Thread);
        let wait = self.keep(result, |result| Action::Await(parties.signal, result), vec![index]);
        let wait = self.guarded(parties.leader.clone(), wait);
        self.guarded(Some(other.compare(Less, parties.count.clone())), wait)
    }

    pub(super) fn relay(&mut self, place: &Place) -> Option<Vec<Statement>> {
        let parties = self.parties()?;
        let own = || parties.own.clone();
        let between = |this: &mut Self| if this.chance(40) && this.budget > 0 { this.body(place, 1) } else { vec![] };
        Some(match self.rng.u8(..4) {
            // A chain, in either direction.
            0 | 1 => {
                let neighbour = own().with(self.pick(&[Add, Sub]), 1);
                [self.wait_for(&parties, neighbour), self.post(&parties), between(self)].concat()
            }
            2 => {
                let next = own().with(Add, 1).binary(Rem, parties.count.clone());
                [self.post(&parties), between(self), self.wait_for(&parties, next)].concat()
            }
            // A handshake, with each side in its own branch.
            _ => {
                let answering = [self.wait_for(&parties, own().with(Xor, 1)), self.post(&parties)].concat();
                let calling = [self.post(&parties), self.wait_for(&parties, own().with(Xor, 1))].concat();
                let side = own().with(And, 1).compare(self.pick(&[Equal, Unequal]), Expression::constant(U32, 0));
                vec![self.compound(Action::If, side, [answering, calling])]
            }
        })
    }

    pub(super) fn locked(&mut self) -> Option<Vec<Statement>> {
        let array = self.shared_signals().filter(|_| self.chance(50)).unwrap_or(DIGEST);
        let first = if array == DIGEST { (ZEROS.start / 8) as i128 } else { 0 };
        let level = self.pick(&[Level::Block, Level::Warp, Level::Thread]);
        let index = self.below_constant(LOCKS, level).with(Mul, 2).with(Add, first);
        let value = self.expression(self.kernel.arrays[array].ty, Level::Thread, 1);
        let lock = Lock { array, compares: self.chance(60), is_enclosed: self.chance(40) };
        let section = self.simple(Action::Locked(lock), [index, value]);
        // Each lane that contends adds a round for the whole warp.
        let spacing = self.pick(&[5, 16, self.lanes()]);
        Some(
            self.guarded(Some(thread().with(Rem, spacing).compare(Equal, Expression::constant(U32, 0))), vec![section]),
        )
    }

    /// Brings what was added under the locks in shared memory into the result.
    pub(super) fn read_shared_locks(&mut self) -> Vec<Statement> {
        let Some(array) = self.shared_signals().filter(|_| self.chance(70)) else { return vec![] };
        let sum = self.load(array, thread().with(Rem, LOCKS).with(Mul, 2).with(Add, 1));
        vec![self.barrier(), self.accumulate(self.assignable - 1, sum)]
    }
}
