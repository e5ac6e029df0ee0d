//! The loops round a gang's code: over the rounds of a block, and its gangs.

use super::frame::LINE;
use super::gang::{Gang, Place};
use super::tickets::{Blocks, advance, dimensions, each_ticket, volume};
use super::{Plan, spill};
use crate::ssa::*;
use rosehip_image::BlockForm;
use rosehip_image::launch::{Header, SCRATCH_ALIGNMENT, SCRATCH_COUNTER_BYTES};
use std::mem::offset_of;

/// A gang's state is the number of the place at which it resumes, or this once it has returned.
const RETURNED: u64 = 0x3fff_ffff;
/// Added to the state of a gang that stopped to let others run, and not at a barrier.
const YIELDED: u64 = 0x4000_0000;

/// How many blocks have their rows run together: enough for long streams, and few enough that a stencil finds the row
/// above in the nearest cache.
const SWEPT_BLOCKS: u64 = 32;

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
    each_ticket(b, scratch, |b, blocks| {
        if worker.sweeps_rows() {
            blocks.in_runs_of(b, SWEPT_BLOCKS, |b, blocks| worker.sweep_rows(b, blocks));
        } else {
            blocks.each(b, |b, block| worker.run_block(b, block, None));
        }
    });
    let mut function = builder.function;
    function.remove_dead_code();
    let gang_memory = worker.gang_memory.expect("a block has a gang");
    let end = spill::across_suspensions(&mut function, gang_memory, plan.frame.saved_values);
    let align = plan.source.privates.iter().map(|slot| slot.align).fold(LINE, u32::max);
    form.gang_bytes = end.next_multiple_of(align);
    function[gang_bytes].args[0] = function.make(Op::Const(form.gang_bytes.into()), Type::I64, &[]);
    function
}

impl Worker<'_> {
    /// Whether the kernel is a map over rows of memory, whose blocks need not run one at a time. A block's rows are short
    /// and far apart, and a CPU prefetches only long ones.
    fn sweeps_rows(&self) -> bool {
        let (source, divergence) = (&self.plan.source, &self.plan.divergence);
        let leaves_rows = |inst: &Inst| {
            matches!(inst.op, Op::Load(_) | Op::Store(_) | Op::Atomic(_))
                && divergence.shape(source, inst.args[0]).stride().is_none()
        };
        let is_simple = !self.form.suspends && !source.uses_shared_memory() && self.plan.regions.all.len() == 1;
        let is_vector = self.form.whole_rows && self.form.lanes > 1;
        is_simple && is_vector && source.any(|inst| inst.op == Op::ThreadIndex(1)) && !source.any(leaves_rows)
    }

    /// Runs the first row of every block, then the second, and so on. Gives the index of the next block.
    fn sweep_rows(&mut self, b: &mut Builder, blocks: Blocks) -> [Value; 3] {
        let ([_, height, depth], zero) = (dimensions(b, offset_of!(Header, block)), b.constant(Type::I32, 0));
        let mut next = blocks.first;
        b.repeat(&[zero, zero], |b, row| {
            next = blocks.each(b, |b, block| self.run_block(b, block, Some([row[0], row[1]])));
            let [y, z, finished] = advance(b, [row[0], row[1], zero], [height, depth, zero], 1);
            (vec![y, z], b.compare(Compare::Eq, finished, 0))
        });
        next
    }

    /// Runs a block, or only its row with the given y and z.
    fn run_block(&mut self, b: &mut Builder, block: [Value; 3], row: Option<[Value; 2]>) {
        if !self.form.suspends {
            self.each_gang(b, block, row, &[], |this, b, place, _| {
                Gang::run(b, this.plan, place);
                Vec::new()
            });
            return;
        }
        // A round gives each gang a turn. While any gang has only yielded, those at a barrier stay there.
        let (yes, no) = (b.boolean(true), b.boolean(false));
        b.repeat(&[yes, no], |b, round| {
            let (is_first, holding) = (round[0], if self.plan.yields.contains(&true) { round[1] } else { no });
            let outcome = self.each_gang(b, block, row, &[no, no], |this, b, place, so_far| {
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
        row: Option<[Value; 2]>,
        initial: &[Value],
        run: impl FnOnce(&Self, &mut Builder, Place, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let size = dimensions(b, offset_of!(Header, block));
        let threads = if row.is_some() { size[0] } else { volume(b, size) };
        let (zero, lanes) = (b.constant(Type::I32, 0), u64::from(self.form.lanes));
        let [y, z] = row.unwrap_or([zero; 2]);
        let own = [self.first_gang, zero, zero, y, z];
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
