//! What a worker's work-items tell each other, in local memory.
//!
//! A *team* is the threads that keep in step: a warp, or one thread if the kernel has no meetings of lanes.

use super::Plan;
use crate::ssa::*;
use rosehip_image::launch::MAX_THREADS;

/// A thread's state is twice the number of its stop, plus this if the stop is a barrier. It starts at zero.
pub const AT_BARRIER: u64 = 1;
/// The state of a thread that has returned, which is after every stop.
pub const RETURNED: u64 = 0xffff_fffe;

#[derive(Clone, Copy)]
pub struct Table {
    start: Value,
    ty: Type,
}

impl Table {
    pub fn new(b: &mut Builder, ty: Type, length: u32) -> Self {
        b.function.shared.push(Slot { bytes: ty.bytes() * length, align: ty.bytes() });
        let slot = Op::Shared(b.function.shared.len() as u32 - 1);
        Self { start: b.at_entry(slot, Type::pointer(Space::Shared)), ty }
    }

    fn address(self, b: &mut Builder, index: Value) -> Value {
        let index = b.unsigned(index, Type::I64);
        let bytes = b.mul(index, u64::from(self.ty.bytes()));
        b.offset(self.start, bytes)
    }

    pub fn get(self, b: &mut Builder, index: Value) -> Value {
        let address = self.address(b, index);
        b.load(self.ty, address, Access::aligned(self.ty.bytes()))
    }

    pub fn set(self, b: &mut Builder, index: Value, value: Value) {
        let address = self.address(b, index);
        b.store(address, value, Access::aligned(self.ty.bytes()));
    }
}

/// Says whether any work-item raised it in a round. It holds the round's number, so it never needs lowering, and odd
/// and even rounds have a word each, so one can be read while the next is raised.
#[derive(Clone, Copy)]
pub struct Flag(Table);

impl Flag {
    pub fn raise(self, b: &mut Builder, round: Value) {
        let parity = b.and(round, 1);
        let store = Op::Atomic(Atomic { update: Update::Store, order: Order::Relaxed, scope: Scope::Block });
        let address = self.0.address(b, parity);
        b.emit(store, Type::VOID, &[address, round]);
    }

    pub fn is_raised(self, b: &mut Builder, round: Value) -> Value {
        let parity = b.and(round, 1);
        let last = self.0.get(b, parity);
        b.compare(Compare::Eq, last, round)
    }
}

/// The tables of votes and shuffles.
#[derive(Clone, Copy)]
pub struct Exchange {
    /// For each thread, what it brought to its stop.
    pub sent: Table,
    /// For each thread, that value if the thread is about to go on, or else zero. Threads that go on may send again
    /// while others still read this.
    pub held: Table,
    /// For each warp, a bit for each held value that is not zero.
    pub votes: Table,
}

#[derive(Clone, Copy)]
pub struct Board {
    pub team_size: u32,
    pub states: Table,
    /// For each team, the lowest of its states.
    pub fronts: Table,
    pub exchange: Option<Exchange>,
    /// Some thread has not returned.
    pub alive: Flag,
    /// Some team can go on without passing a barrier.
    pub busy: Flag,
    /// In a kernel that may trap: a thread has done so, or has seen that one of another block has.
    pub ended: Option<Flag>,
}

impl Board {
    pub fn new(b: &mut Builder, plan: &Plan<'_>) -> Self {
        let team_size = if plan.meetings.is_empty() { 1 } else { plan.warp_size };
        let (states, teams) = (Table::new(b, Type::I32, MAX_THREADS), MAX_THREADS / team_size);
        let fronts = if team_size == 1 { states } else { Table::new(b, Type::I32, teams) };
        let exchange = plan.source.any(|inst| matches!(inst.op, Op::Ballot | Op::Shuffle)).then(|| Exchange {
            sent: Table::new(b, Type::I32, MAX_THREADS),
            held: Table::new(b, Type::I32, MAX_THREADS),
            votes: Table::new(b, Type::I64, teams),
        });
        let [alive, busy] = [(); 2].map(|()| Flag(Table::new(b, Type::I32, 2)));
        let ended = plan.may_trap.then(|| Flag(Table::new(b, Type::I32, 2)));
        Self { team_size, states, fronts, exchange, alive, busy, ended }
    }

    /// Lowers the flags, and gives the number of the first round.
    pub fn clear(self, b: &mut Builder) -> Value {
        for round in [0, 1].map(|round| b.constant(Type::I32, round)) {
            [self.alive, self.busy].into_iter().chain(self.ended).for_each(|flag| flag.raise(b, round));
        }
        b.constant(Type::I32, 2)
    }

    /// Whether the block needs another round after this one.
    pub fn goes_on(self, b: &mut Builder, round: Value) -> Value {
        let is_alive = self.alive.is_raised(b, round);
        let Some(ended) = self.ended else { return is_alive };
        let has_ended = ended.is_raised(b, round);
        let is_allowed = b.not(has_ended);
        b.and(is_alive, is_allowed)
    }

    /// Raises the flags that a team with this front calls for.
    pub fn report(self, b: &mut Builder, front: Value, round: Value) {
        let is_alive = b.compare(Compare::Ne, front, RETURNED);
        b.if_then(is_alive, |b| {
            self.alive.raise(b, round);
            let is_free = is_free(b, front);
            b.if_then(is_free, |b| self.busy.raise(b, round));
        });
    }

    /// Finds which lanes of a warp go on in the next round, and holds their values.
    pub fn settle(self, b: &mut Builder, warp: Value, round: Value) {
        let (first, returned) = (b.mul(warp, u64::from(self.team_size)), b.constant(Type::I32, RETURNED));
        let front = self.fold_lanes(b, first, returned, |b, thread, _, front| {
            let state = self.states.get(b, thread);
            b.least(Compare::ULt, state, front)
        });
        self.fronts.set(b, warp, front);
        self.report(b, front, round);
        let Some(Exchange { sent, held, votes }) = self.exchange else { return };
        let none = b.constant(Type::I64, 0);
        let all = self.fold_lanes(b, first, none, |b, thread, lane, votes| {
            let (state, value) = (self.states.get(b, thread), sent.get(b, thread));
            let goes_on = b.compare(Compare::Eq, state, front);
            let value = b.select(goes_on, value, 0);
            held.set(b, thread, value);
            let vote = b.is_set(value);
            let [vote, lane] = [vote, lane].map(|value| b.unsigned(value, Type::I64));
            let bit = b.shl(vote, lane);
            b.or(votes, bit)
        });
        votes.set(b, warp, all);
    }

    /// `step` takes a thread, its lane and the value so far.
    fn fold_lanes(
        self,
        b: &mut Builder,
        first: Value,
        initial: Value,
        step: impl FnOnce(&mut Builder, Value, Value, Value) -> Value,
    ) -> Value {
        let zero = b.constant(Type::I32, 0);
        b.repeat(&[zero, initial], |b, now| {
            let (thread, next) = (b.add(first, now[0]), b.add(now[0], 1));
            (vec![next, step(b, thread, now[0], now[1])], b.compare(Compare::ULt, next, u64::from(self.team_size)))
        })[1]
    }
}

/// Whether a state is not that of a barrier.
pub fn is_free(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, AT_BARRIER);
    b.compare(Compare::Eq, bit, 0)
}
