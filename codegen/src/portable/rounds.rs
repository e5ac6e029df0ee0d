//! The loops round a thread's code: over a worker's blocks, their rounds, and a work-item's threads.
//!
//! No barrier is under a condition, as drivers are least reliable there.

use super::Plan;
use super::board::{AT_BARRIER, Board, RETURNED, Table, is_free};
use super::thread::{Place, Thread};
use crate::indices::{block_size, volume};
use crate::ssa::*;
use crate::worker::counters;
use crate::worker::scratch::{self, GangBytes, Scratch};
use crate::worker::spill::{self, Saver};
use crate::worker::suspensions::Resumable;
use crate::worker::tickets::{self, Blocks};

struct Worker<'a> {
    plan: &'a Plan<'a>,
    scratch: Scratch<'a>,
    gang_bytes: GangBytes,
    board: Board,
    saver: Option<ThreadSaver>,
}

/// Where the running thread saves its values. Both are known wherever a turn starts.
struct ThreadSaver {
    memory: Value,
    lane: (Value, u32),
}

impl Saver for ThreadSaver {
    fn memory(&self, _: BlockId) -> Value {
        self.memory
    }

    fn lane(&self) -> Option<(Value, u32)> {
        Some(self.lane)
    }
}

/// What is the same for all threads in a round.
#[derive(Clone, Copy)]
struct Round {
    number: Value,
    block: [Value; 3],
    threads: Value,
    is_first: Value,
    /// Some team has yet to reach a barrier, so those at one stay there.
    holding: Value,
}

/// The whole entry point, and the size of a warp's scratch memory.
pub fn worker(plan: &Plan<'_>) -> (Function, u32) {
    let mut builder = Builder::default();
    let b = &mut builder;
    let memory = scratch::own_slot(b);
    let scratch = Scratch::new(b, &plan.frame, memory);
    let gang_bytes = GangBytes::new(b);
    let board = Board::new(b, plan);
    let ticket = Table::new(b, Type::I32, 1);
    let (item, zero) = (b.at_entry(Op::ThreadIndex(0), Type::I32), b.constant(Type::I32, 0));
    let (leads, size, first_round) = (b.compare(Compare::Eq, item, 0), block_size(b), board.clear(b));
    let threads = volume(b, size);
    b.if_then(leads, |b| scratch.copy_parameter(b));

    let mut worker = Worker { plan, scratch, gang_bytes, board, saver: None };
    // The number of the next round goes through memory, to spare the loops over blocks from carrying it.
    let next_round = b.private(Slot { bytes: 4, align: 4 }, Type::pointer(Space::Private));
    b.store(next_round, first_round, Access::aligned(4));
    b.repeat(&[], |b, _| {
        b.if_then(leads, |b| {
            let drawn = tickets::draw(b, plan.may_trap);
            ticket.set(b, zero, drawn);
        });
        barrier(b);
        let drawn = ticket.get(b, zero);
        let (blocks, exist) = Blocks::of_ticket(b, drawn);
        let threads = b.select(exist, threads, 0);
        blocks.each(b, |b, block| {
            let first = b.load(Type::I32, next_round, Access::aligned(4));
            let next = worker.run_block(b, block, threads, first);
            b.store(next_round, next, Access::aligned(4));
        });
        (Vec::new(), exist)
    });
    b.if_then(leads, counters::sign_off);
    let (mut function, saver) = (builder.function, worker.saver.expect("a block has a thread"));
    // A kernel may never return.
    function.remove_unreachable_blocks();
    function.remove_dead_code_but(&[saver.memory, saver.lane.0]);
    let end = spill::across_suspensions(&mut function, &saver, plan.frame.saved_values);
    let gang_bytes = gang_bytes.settle(&mut function, &plan.source, end);
    (function, gang_bytes)
}

fn barrier(b: &mut Builder) {
    b.effect(Op::Barrier);
}

/// Deals the numbers below `count` out among the work-items.
fn share_out(b: &mut Builder, count: Value, run: impl FnOnce(&mut Builder, Value)) {
    let (item, items) = (b.at_entry(Op::ThreadIndex(0), Type::I32), b.at_entry(Op::GroupSize, Type::I32));
    let has_any = b.compare(Compare::ULt, item, count);
    b.if_then(has_any, |b| {
        b.repeat(&[item], |b, now| {
            run(b, now[0]);
            let next = b.add(now[0], items);
            (vec![next], b.compare(Compare::ULt, next, count))
        });
    });
}

impl Worker<'_> {
    /// Runs rounds, numbered from `first`, until every thread has returned. Gives the next number.
    fn run_block(&mut self, b: &mut Builder, block: [Value; 3], threads: Value, first: Value) -> Value {
        let (board, team_size) = (self.board, u64::from(self.board.team_size));
        let beyond = b.add(threads, team_size - 1);
        let teams = b.udiv(beyond, team_size);
        let (lanes, yes, no) = (b.mul(teams, team_size), b.boolean(true), b.boolean(false));
        b.repeat(&[first, yes, no], |b, now| {
            let round = Round { number: now[0], block, threads, is_first: now[1], holding: now[2] };
            share_out(b, lanes, |b, thread| {
                let state = self.take_turn(b, round, thread);
                board.states.set(b, thread, state);
                if team_size == 1 {
                    board.report(b, state, round.number);
                }
            });
            barrier(b);
            if team_size > 1 {
                share_out(b, teams, |b, warp| board.settle(b, warp, round.number));
                barrier(b);
            }
            let (next, holding) = (b.add(round.number, 1), board.busy.is_raised(b, round.number));
            (vec![next, no, holding], board.goes_on(b, round.number))
        })[0]
    }

    /// Runs a thread to its next stop, if it may go on. Gives its new state.
    fn take_turn(&mut self, b: &mut Builder, round: Round, number: Value) -> Value {
        let (board, lanes) = (self.board, self.plan.warp_size);
        let (team, start) = (b.udiv(number, u64::from(board.team_size)), b.constant(Type::I32, 0));
        let (saved, front) = (board.states.get(b, number), board.fronts.get(b, team));
        let exists = b.compare(Compare::ULt, number, round.threads);
        let initial = b.select(exists, start, RETURNED);
        let (state, front) = (b.select(round.is_first, initial, saved), b.select(round.is_first, start, front));
        let (leads, is_free, released) =
            (b.compare(Compare::Eq, state, front), is_free(b, state), b.not(round.holding));
        let (is_free, stop) = (b.or(is_free, released), b.lshr(state, 1));
        let goes_on = b.and(leads, is_free);
        let target = b.select(goes_on, stop, RETURNED);

        let place = Place::new(b, self.scratch, self.gang_bytes, lanes, round.block, number);
        self.saver = Some(ThreadSaver { memory: place.memory, lane: (b.unsigned(place.lane, Type::I64), lanes) });
        let returned = b.constant(Type::I32, RETURNED);
        let stopped = |stop, yields| 2 * stop + if yields { 0 } else { AT_BARRIER };
        let resumable = Resumable::begin(b);
        let stops = Thread::run(b, self.plan, self.scratch, board, place, round.number);
        resumable.finish(b, target, [state, returned], stopped, &stops)
    }
}
