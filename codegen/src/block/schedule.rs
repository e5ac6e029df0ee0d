//! The loops round a gang's code: over tickets, the blocks of a ticket, the rounds of a block, and its gangs.

use super::frame::LINE;
use super::gang::{Gang, Place};
use super::{Plan, spill};
use crate::ssa::*;
use rosehip_image::BlockForm;
use rosehip_image::launch::{Header, SCRATCH_ALIGNMENT, SCRATCH_COUNTER_BYTES};
use std::mem::offset_of;

/// A gang's state is the number of the place at which it resumes, or this once it has returned.
const RETURNED: u64 = 0x3fff_ffff;
/// Added to the state of a gang that stopped to let others run, and not at a barrier.
const YIELDED: u64 = 0x4000_0000;

struct Worker<'a> {
    plan: &'a Plan<'a>,
    form: BlockForm,
    /// The address of this worker's scratch memory.
    memory: Value,
    first_gang: Value,
    /// Stands for the size of a gang's memory until that is known.
    gang_bytes: Value,
    /// The address of the running gang's memory.
    gang_memory: Option<Value>,
}

/// The whole entry point. Sets the size of a gang's memory in `form`.
pub fn worker(plan: &Plan<'_>, form: &mut BlockForm) -> Function {
    let mut builder = Builder::default();
    let b = &mut builder;
    let scratch = b.parameter(offset_of!(Header, scratch), Type::I64);
    let (number, size) =
        (b.at_entry(Op::BlockIndex(0), Type::I32), b.parameter(offset_of!(Header, worker_bytes), Type::I64));
    let number = b.unsigned(number, Type::I64);
    let (parts, offset) = (b.add(scratch, SCRATCH_COUNTER_BYTES), b.mul(number, size));
    let memory = b.add(parts, offset);

    let dynamic = b.parameter(offset_of!(Header, dynamic_shared_bytes), Type::I32);
    let dynamic = b.unsigned(dynamic, Type::I64);
    let end = b.add(dynamic, u64::from(form.fixed_bytes) + SCRATCH_ALIGNMENT - 1);
    let end = b.and(end, !(SCRATCH_ALIGNMENT - 1));
    let first_gang = b.add(memory, end);
    if let Some((copy, bytes)) = plan.frame.parameter {
        for offset in (0..bytes).step_by(8) {
            let (word, to) = (b.parameter(offset as usize, Type::I64), b.add(memory, u64::from(copy + offset)));
            b.store(to, word, Access::aligned(8));
        }
    }
    let gang_bytes = b.emit(Op::Copy, Type::I64, &[size]);

    let mut worker = Worker { plan, form: *form, memory, first_gang, gang_bytes, gang_memory: None };
    each_ticketed_block(b, scratch, |b, block| worker.run_block(b, block));
    let mut function = builder.function;
    function.remove_dead_code();
    let gang_memory = worker.gang_memory.expect("a block has a gang");
    let end = spill::across_suspensions(&mut function, gang_memory, plan.frame.saved_values);
    let align = plan.source.privates.iter().map(|slot| slot.align).fold(LINE, u32::max);
    form.gang_bytes = end.next_multiple_of(align);
    function[gang_bytes].args[0] = function.make(Op::Const(form.gang_bytes.into()), Type::I64, &[]);
    function
}

fn dimensions(b: &mut Builder, offset: usize) -> [Value; 3] {
    [0, 4, 8].map(|axis| b.parameter(offset + axis, Type::I32))
}

fn volume(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let area = b.mul(x, y);
    b.mul(area, z)
}

/// The index that follows `index` in a box of the given size, `step` further along x.
fn advance(b: &mut Builder, index: [Value; 3], size: [Value; 3], step: u64) -> [Value; 3] {
    let mut carry = b.constant(Type::I32, step);
    [0, 1, 2].map(|axis| {
        let next = b.add(index[axis], carry);
        let wraps = b.compare(Compare::Eq, next, size[axis]);
        carry = b.unsigned(wraps, Type::I32);
        let zero = b.constant(Type::I32, 0);
        b.select(wraps, zero, next)
    })
}

/// Workers take blocks in order from a common counter, so a block that waits for an earlier one finds it running.
fn each_ticketed_block(b: &mut Builder, counters: Value, run: impl FnOnce(&mut Builder, [Value; 3])) {
    let atomic = |update, order| Op::Atomic(Atomic { update, order, scope: Scope::Device });
    let (zero, one) = (b.constant(Type::I32, 0), b.constant(Type::I32, 1));
    let grid = dimensions(b, offset_of!(Header, grid));
    let wide = grid.map(|size| b.unsigned(size, Type::I64));
    let blocks = volume(b, wide);
    let per_ticket = b.parameter(offset_of!(Header, blocks_per_ticket), Type::I64);
    b.repeat(&[], |b, _| {
        let ticket = b.emit(atomic(Update::Add, Order::Relaxed), Type::I32, &[counters, one]);
        let ticket = b.unsigned(ticket, Type::I64);
        let first = b.mul(ticket, per_ticket);
        let more = b.compare(Compare::ULt, first, blocks);
        b.if_then(more, |b| {
            let left = b.sub(blocks, first);
            let count = b.least(Compare::ULt, left, per_ticket);
            let row = b.udiv(first, wide[0]);
            let index = [b.urem(first, wide[0]), b.urem(row, wide[1]), b.udiv(row, wide[1])];
            let [x, y, z] = index.map(|index| b.unsigned(index, Type::I32));
            b.repeat(&[count, x, y, z], |b, now| {
                let index = [now[1], now[2], now[3]];
                run(b, index);
                let (left, [x, y, z]) = (b.sub(now[0], 1), advance(b, index, grid, 1));
                (vec![left, x, y, z], b.is_set(left))
            });
        });
        (Vec::new(), more)
    });

    // The last worker to finish clears the counters for the next launch.
    let finished = b.add(counters, 4);
    let before = b.emit(atomic(Update::Add, Order::AcquireRelease), Type::I32, &[finished, one]);
    let (count, workers) = (b.add(before, 1), b.parameter(offset_of!(Header, workers), Type::I32));
    let is_last = b.compare(Compare::Eq, count, workers);
    b.if_then(is_last, |b| {
        for counter in [counters, finished] {
            b.emit(atomic(Update::Store, Order::Relaxed), Type::VOID, &[counter, zero]);
        }
    });
}

impl Worker<'_> {
    fn run_block(&mut self, b: &mut Builder, block: [Value; 3]) {
        if !self.form.suspends {
            self.each_gang(b, block, &[], |this, b, place, _| {
                Gang::run(b, this.plan, place);
                Vec::new()
            });
            return;
        }
        // A round gives each gang a turn. While any gang has only yielded, those at a barrier stay there.
        let (yes, no) = (b.boolean(true), b.boolean(false));
        b.repeat(&[yes, no], |b, round| {
            let (is_first, holding) = (round[0], if self.plan.yields.contains(&true) { round[1] } else { no });
            let outcome = self.each_gang(b, block, &[no, no], |this, b, place, so_far| {
                let state = this.take_turn(b, place, is_first, holding);
                let (runs, yielded) = (b.compare(Compare::Ne, state, RETURNED), has_yielded(b, state));
                vec![b.or(so_far[0], runs), b.or(so_far[1], yielded)]
            });
            (vec![no, outcome[1]], outcome[0])
        });
    }

    /// Folds `run` over the gangs of a block.
    fn each_gang(
        &mut self,
        b: &mut Builder,
        block: [Value; 3],
        initial: &[Value],
        run: impl FnOnce(&Self, &mut Builder, Place, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let size = dimensions(b, offset_of!(Header, block));
        let threads = volume(b, size);
        let (zero, lanes) = (b.constant(Type::I32, 0), u64::from(self.form.lanes));
        let own = [self.first_gang, zero, zero, zero, zero];
        let mut last = b.repeat(&[&own, initial].concat(), |b, now| {
            let (memory, first_thread, index) = (now[0], now[1], [now[2], now[3], now[4]]);
            self.gang_memory = Some(memory);
            let place = Place {
                worker_memory: self.memory,
                first_gang: self.first_gang,
                memory,
                block,
                block_size: size,
                threads,
                first_thread,
                row: self.form.whole_rows.then_some(index),
            };
            let folded = run(self, b, place, &now[own.len()..]);
            let memory = if self.form.suspends { b.add(memory, self.gang_bytes) } else { memory };
            let (next, [x, y, z]) = (b.add(first_thread, lanes), advance(b, index, size, lanes));
            ([vec![memory, next, x, y, z], folded].concat(), b.compare(Compare::ULt, next, threads))
        });
        last.split_off(own.len())
    }

    /// Runs a gang from where it stopped to where it stops next. Gives its new state.
    fn take_turn(&self, b: &mut Builder, place: Place, is_first: Value, holding: Value) -> Value {
        let (saved, start) = (b.load(Type::I32, place.memory, Access::aligned(4)), b.constant(Type::I32, 0));
        let state = b.select(is_first, start, saved);
        let (yielded, released) = (has_yielded(b, state), b.not(holding));
        let (may_run, resume) = (b.or(yielded, released), b.and(state, !YIELDED));
        let target = b.select(may_run, resume, RETURNED);

        let (dispatch, entry, after) = (b.block(), b.add_block(), b.add_block());
        b.switch_to(entry);
        let suspensions = Gang::run(b, self.plan, place);
        let mut stops = vec![(dispatch, state), (b.block(), b.constant(Type::I32, RETURNED))];
        for (number, suspension) in (1..).zip(&suspensions) {
            stops.push((suspension.from, b.constant(Type::I32, number + if suspension.yields { YIELDED } else { 0 })));
        }
        b.switch_to(after);
        let state = b.phi(Type::I32);
        for (from, value) in stops {
            b.function[from].end = End::Jump(after);
            b.add_incoming(state, from, value);
        }
        let resumes = suspensions.iter().map(|suspension| suspension.resume);
        b.function[dispatch].end = End::Switch(target, [entry].into_iter().chain(resumes).chain([after]).collect());
        b.store(place.memory, state, Access::aligned(4));
        state
    }
}

fn has_yielded(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, YIELDED);
    b.is_set(bit)
}
