//! The worker of a kernel that may wait. It holds several blocks at once, so that they can wait for each other.
//!
//! Each block has a *slot* of scratch memory. After a round in which one of its gangs yields, the block is suspended and
//! goes to the back of the worker's queue. The worker admits another block when the queue is empty, or when many turns
//! have passed and none has finished. So blocks that seldom wait run one at a time, in one slot that stays in the cache.
//!
//! A worker has one slot of its own, and takes more from a pool. There are enough for any one worker to hold all the
//! blocks that are promised to be resident, so nothing depends on the driver running the workers at the same time.
//! But a block stays with its worker, so one takes more than its share only after a much longer wait.
//!
//! After each turn the worker writes a [`Pulse`], from which the host can tell that a launch does nothing but wait.

use crate::indices::{grid_size, volume};
use crate::ssa::*;
use crate::worker::spill;
use crate::worker::suspensions::{Resumable, Suspension};
use crate::worker::{counters, scratch, tickets};
use rosehip_image::launch::{COOPERATIVE, Counters, Header, Pulse, SCRATCH_ALIGNMENT};
use std::mem::offset_of;

/// The turns that must pass before a worker admits another block: some microseconds, or else some milliseconds.
const PATIENCE: u64 = 64;
const PATIENCE_BEYOND_SHARE: u64 = 1 << 16;

/// A slot starts with these fields, and then has the values that its block saves.
const NEXT: u64 = 0;
const STATE: u64 = 8;
const HAS_PROGRESSED: u64 = 12;
const SAVED_VALUES: u32 = 16;

/// A block's state is the number of the suspension at which it resumes, or one of these.
const NEW: u64 = 0;
const FINISHED: u64 = u32::MAX as u64;

/// The worker's variables. Lists are linked through their slots, and end at zero.
pub struct Scheduler {
    front: Variable,
    back: Variable,
    queued: Variable,
    free: Variable,
    /// The turns since a block was admitted or finished.
    stalls: Variable,
    share: Variable,
    has_tickets: Variable,
    has_pool: Variable,
    beats: Variable,
    /// The slot that has its turn, the state of its block, and a new block's ticket.
    slot: Variable,
    state: Variable,
    ticket: Variable,
}

/// A scheduler whose loop has been written up to the start of a block's code.
pub struct Open {
    scheduler: Scheduler,
    header: BlockId,
    resumable: Resumable,
    /// Stands for the size of the start of a slot, until that is known.
    own_bytes: Value,
    /// The address of the rest of the slot.
    pub memory: Value,
    pub ticket: Value,
    /// The address of a word that a gang sets when it has done more than wait.
    pub progress: Value,
}

fn load(b: &mut Builder, ty: Type, slot: Value, field: u64) -> Value {
    let address = b.add(slot, field);
    b.load(ty, address, Access::aligned(ty.bytes()))
}

fn store(b: &mut Builder, slot: Value, field: u64, value: Value) {
    let address = b.add(slot, field);
    b.store(address, value, Access::aligned(b.ty(value).bytes()));
}

fn is_zero(b: &mut Builder, variable: Variable) -> Value {
    let value = b.get(variable);
    b.compare(Compare::Eq, value, 0)
}

fn increase(b: &mut Builder, variable: Variable, step: u64) {
    let old = b.get(variable);
    let new = b.add(old, step);
    b.set(variable, new);
}

impl Scheduler {
    /// Leaves the builder where a new block starts. The worker goes to `exit` when it has no more to do.
    pub fn open(b: &mut Builder, exit: BlockId, may_trap: bool) -> Open {
        let scheduler = Self::new(b);
        let header = b.go_on();
        scheduler.choose(b, may_trap);
        let is_done = is_zero(b, scheduler.slot);
        let chosen = b.add_block();
        b.end(End::Branch(is_done, exit, chosen));
        b.switch_to(chosen);
        let slot = b.get(scheduler.slot);
        let own_bytes = b.emit(Op::Copy, Type::I64, &[slot]);
        let memory = b.add(slot, own_bytes);
        let progress = b.add(slot, HAS_PROGRESSED);
        let resumable = Resumable::begin(b);
        Open { ticket: b.get(scheduler.ticket), scheduler, header, resumable, own_bytes, memory, progress }
    }

    fn new(b: &mut Builder) -> Self {
        let [front, back, free, slot, share, beats] = [(); 6].map(|()| b.variable(Type::I64));
        let [queued, stalls, state, ticket] = [(); 4].map(|()| b.variable(Type::I32));
        let [has_tickets, has_pool] = [(); 2].map(|()| b.variable(Type::BOOL));
        let this = Self { front, back, queued, free, stalls, share, has_tickets, has_pool, beats, slot, state, ticket };
        b.set_to(has_tickets, 1);
        b.set_to(has_pool, 1);
        let worker = b.at_entry(Op::BlockIndex(0), Type::I32);
        let own = scratch::slot(b, worker);
        this.release(b, own);
        for offset in [0, size_of::<u64>()] {
            let word = b.parameter(offset_of!(Header, identity) + offset, Type::I64);
            write_to_pulse(b, offset_of!(Pulse, identity) + offset, word);
        }

        let grid = grid_size(b).map(|size| b.unsigned(size, Type::I64));
        let blocks = volume(b, grid);
        let workers = b.parameter(offset_of!(Header, workers), Type::I32);
        let workers = b.unsigned(workers, Type::I64);
        let others = b.sub(blocks, 1);
        let others_each = b.udiv(others, workers);
        let each = b.add(others_each, 1);
        b.set(share, each);
        this
    }

    /// Sets the slot and the state of the next turn. The slot is zero if there is none.
    fn choose(&self, b: &mut Builder, may_trap: bool) {
        b.set_to(self.slot, 0);
        let has_ended = counters::has_ended(b, may_trap);
        let goes_on = b.not(has_ended);
        b.if_then(goes_on, |b| {
            let wants_more = self.wants_more(b);
            b.if_then(wants_more, |b| self.admit(b));
            let has_none = is_zero(b, self.slot);
            let is_empty = is_zero(b, self.queued);
            let has_queue = b.not(is_empty);
            let resumes = b.and(has_none, has_queue);
            b.if_then(resumes, |b| self.dequeue(b));
        });
    }

    fn wants_more(&self, b: &mut Builder) -> Value {
        let [queued, stalls, share] = [self.queued, self.stalls, self.share].map(|variable| b.get(variable));
        // Each block of the queue has a turn first, unless they are known to wait for all the others.
        let flags = b.parameter(offset_of!(Header, flags), Type::I32);
        let cooperative = b.and(flags, u64::from(COOPERATIVE));
        let is_plain = b.compare(Compare::Eq, cooperative, 0);
        let usual = b.add(queued, PATIENCE);
        let usual = b.select(is_plain, usual, 0);
        let held = b.unsigned(queued, Type::I64);
        let is_within_share = b.compare(Compare::ULt, held, share);
        let patience = b.select(is_within_share, usual, PATIENCE_BEYOND_SHARE);
        let is_stalled = b.compare(Compare::ULe, patience, stalls);

        // After so long the other workers are evidently not running, and shares no longer matter.
        let keeps_share = b.compare(Compare::ULt, stalls, PATIENCE_BEYOND_SHARE);
        let share = b.select(keeps_share, share, u64::MAX);
        b.set(self.share, share);

        let is_empty = b.compare(Compare::Eq, queued, 0);
        let wants = b.or(is_empty, is_stalled);
        let has_tickets = b.get(self.has_tickets);
        b.and(wants, has_tickets)
    }

    /// Starts a new block, if there is a slot and a ticket for one.
    fn admit(&self, b: &mut Builder) {
        let lacks_slot = is_zero(b, self.free);
        let has_pool = b.get(self.has_pool);
        let asks_pool = b.and(lacks_slot, has_pool);
        b.if_then(asks_pool, |b| self.take_from_pool(b));
        let slot = b.get(self.free);
        let has_slot = b.is_set(slot);
        b.if_then(has_slot, |b| {
            let ticket = tickets::draw(b, false);
            let (_, exists) = tickets::Blocks::of_ticket(b, ticket);
            b.set(self.has_tickets, exists);
            b.if_then(exists, |b| {
                let next = load(b, Type::I64, slot, NEXT);
                b.set(self.free, next);
                b.set(self.slot, slot);
                b.set_to(self.state, NEW);
                b.set(self.ticket, ticket);
                let zero = b.constant(Type::I32, 0);
                store(b, slot, HAS_PROGRESSED, zero);
            });
        });
    }

    fn take_from_pool(&self, b: &mut Builder) {
        let taken = counters::take(b, offset_of!(Counters, spare_slots_taken));
        let spare = b.parameter(offset_of!(Header, spare_slots), Type::I32);
        let exists = b.compare(Compare::ULt, taken, spare);
        b.set(self.has_pool, exists);
        b.if_then(exists, |b| {
            let workers = b.parameter(offset_of!(Header, workers), Type::I32);
            let number = b.add(workers, taken);
            let slot = scratch::slot(b, number);
            self.release(b, slot);
        });
    }

    fn release(&self, b: &mut Builder, slot: Value) {
        let next = b.get(self.free);
        store(b, slot, NEXT, next);
        b.set(self.free, slot);
    }

    fn dequeue(&self, b: &mut Builder) {
        let slot = b.get(self.front);
        let next = load(b, Type::I64, slot, NEXT);
        b.set(self.front, next);
        increase(b, self.queued, u64::MAX);
        b.set(self.slot, slot);
        let state = load(b, Type::I32, slot, STATE);
        b.set(self.state, state);
    }

    fn enqueue(&self, b: &mut Builder, slot: Value, state: Value) {
        store(b, slot, STATE, state);
        let is_empty = is_zero(b, self.queued);
        let start = |b: &mut Builder| {
            b.set(self.front, slot);
            Vec::new()
        };
        b.if_else(is_empty, start, |b| {
            let back = b.get(self.back);
            store(b, back, NEXT, slot);
            Vec::new()
        });
        b.set(self.back, slot);
        increase(b, self.queued, 1);
    }

    /// Files the slot after a turn that has left its block in `state`.
    fn end_turn(&self, b: &mut Builder, state: Value) {
        let [slot, before, stalls] = [self.slot, self.state, self.stalls].map(|variable| b.get(variable));
        let was_resumed = b.compare(Compare::Ne, before, NEW);
        let is_finished = b.compare(Compare::Eq, state, FINISHED);
        let finished = |b: &mut Builder| {
            self.release(b, slot);
            // A block that has run straight through has cost the queue nothing, so another may follow it at once.
            let zero = b.constant(Type::I32, 0);
            vec![b.select(was_resumed, zero, stalls), b.boolean(true)]
        };
        let outcome = b.if_else(is_finished, finished, |b| {
            self.enqueue(b, slot, state);
            let more = b.add(stalls, 1);
            let flag = load(b, Type::I32, slot, HAS_PROGRESSED);
            let zero = b.constant(Type::I32, 0);
            store(b, slot, HAS_PROGRESSED, zero);
            vec![b.select(was_resumed, more, 0), b.is_set(flag)]
        });
        b.set(self.stalls, outcome[0]);

        let progress = b.constant(Type::I64, Pulse::PROGRESS);
        let step = b.select(outcome[1], progress, 1);
        let beats = b.get(self.beats);
        let beats = b.add(beats, step);
        b.set(self.beats, beats);
        write_pulse(b, beats);
    }
}

/// A pulse of zero says that the worker has stopped.
pub fn write_pulse(b: &mut Builder, beats: Value) {
    write_to_pulse(b, offset_of!(Pulse, beats), beats);
}

fn write_to_pulse(b: &mut Builder, field: usize, value: Value) {
    let pulses = b.parameter(offset_of!(Header, pulses), Type::I64);
    let is_watched = b.is_set(pulses);
    b.if_then(is_watched, |b| {
        let worker = b.at_entry(Op::BlockIndex(0), Type::I32);
        let worker = b.unsigned(worker, Type::I64);
        let offset = b.mul(worker, size_of::<Pulse>() as u64);
        let pulse = b.add(pulses, offset);
        let address = b.add(pulse, field as u64);
        b.store(address, value, Access { align: 8, volatile: true });
    });
}

impl Open {
    /// Says that the worker is running, since the block's first turn may be a long one.
    pub fn announce(&self, b: &mut Builder) {
        let beats = b.get(self.scheduler.beats);
        let beats = b.add(beats, Pulse::PROGRESS);
        b.set(self.scheduler.beats, beats);
        write_pulse(b, beats);
    }

    /// Closes the loop round a block's code, which ends at `end`. Gives the size of the start of a slot.
    ///
    /// Until now each suspension has gone straight on, so that what the gangs save could be settled first.
    pub fn close(self, function: &mut Function, end: BlockId, suspensions: &[Suspension]) -> u32 {
        let slot = function.edit(|b| {
            b.switch_to(self.resumable.dispatch);
            let slot = b.get(self.scheduler.slot);
            let target = b.get(self.scheduler.state);
            b.switch_to(end);
            let finished = b.constant(Type::I32, FINISHED);
            let state = self.resumable.finish(b, target, [finished; 2], |number, _| number, suspensions);
            self.scheduler.end_turn(b, state);
            b.end(End::Jump(self.header));
            slot
        });
        let end = spill::across_suspensions(function, &slot, SAVED_VALUES);
        let bytes = end.next_multiple_of(SCRATCH_ALIGNMENT as u32);
        function[self.own_bytes].args[0] = function.make(Op::Const(bytes.into()), Type::I64, &[]);
        function.promote_variables();
        bytes
    }
}
