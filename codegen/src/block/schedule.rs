//! The loops round a gang's code: over the rounds of a block, and its gangs.

use super::Plan;
use super::gang::{Gang, Place};
use crate::indices::{advance, block_size, volume};
use crate::ssa::*;
use crate::worker::scratch::Scratch;
use crate::worker::spill::Saver;
use crate::worker::tickets::{self, Blocks};
use crate::worker::turns;
use rosehip_image::WorkerForm;

/// A gang's state is the number of the place at which it resumes, or this once it has returned.
const RETURNED: u64 = 0x3fff_ffff;
/// Added to the state of a gang that stopped to let others run, and not at a barrier.
const YIELDED: u64 = 0x4000_0000;

/// How many blocks have their rows run together: enough for long streams, and few enough that a stencil finds the row
/// above in the nearest cache.
const SWEPT_BLOCKS: u64 = 32;

struct Worker<'a> {
    plan: &'a Plan<'a>,
    form: WorkerForm,
    scratch: Scratch<'a>,
    /// The address of the running gang's memory.
    gang_memory: Option<Value>,
}

/// The whole entry point. Sets the size of a gang's memory in `form`.
pub fn worker(plan: &Plan<'_>, form: &mut WorkerForm) -> Function {
    let mut builder = Builder::default();
    let b = &mut builder;
    let scratch = Scratch::new(b, &plan.frame);
    scratch.copy_parameter(b);
    let mut worker = Worker { plan, form: *form, scratch, gang_memory: None };
    b.repeat(&[], |b, _| {
        let ticket = tickets::draw(b, scratch.counters);
        let (blocks, exist) = Blocks::of_ticket(b, ticket);
        b.if_then(exist, |b| {
            if worker.sweeps_rows() {
                blocks.in_runs_of(b, SWEPT_BLOCKS, |b, blocks| worker.sweep_rows(b, blocks));
            } else {
                blocks.each(b, |b, block| worker.run_block(b, block, None));
            }
        });
        (Vec::new(), exist)
    });
    tickets::sign_off(b, scratch.counters);
    let saver = Saver { memory: worker.gang_memory.expect("a block has a gang"), lane: None };
    form.gang_bytes = scratch.finish(&mut builder.function, &plan.source, saver);
    builder.function
}

impl<'a> Worker<'a> {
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
        let ([_, height, depth], zero) = (block_size(b), b.constant(Type::I32, 0));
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
        run: impl FnOnce(&Self, &mut Builder, Place<'a>, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let size = block_size(b);
        let threads = if row.is_some() { size[0] } else { volume(b, size) };
        let (zero, lanes) = (b.constant(Type::I32, 0), u64::from(self.form.lanes));
        let [y, z] = row.unwrap_or([zero; 2]);
        let own = [self.scratch.first_gang, zero, zero, y, z];
        let mut last = b.repeat(&[&own, initial].concat(), |b, now| {
            let (memory, first_thread, index) = (now[0], now[1], [now[2], now[3], now[4]]);
            self.gang_memory = Some(memory);
            let row = self.form.whole_rows.then_some(index);
            let place = Place { scratch: self.scratch, memory, block, threads, first_thread, row };
            let folded = run(self, b, place, &now[own.len()..]);
            let memory = if self.form.suspends { b.add(memory, self.scratch.gang_bytes) } else { memory };
            let (next, [x, y, z]) = (b.add(first_thread, lanes), advance(b, index, size, lanes));
            ([vec![memory, next, x, y, z], folded].concat(), b.compare(Compare::ULt, next, threads))
        });
        last.split_off(own.len())
    }

    /// Runs a gang from where it stopped to where it stops next. Gives its new state.
    fn take_turn(&self, b: &mut Builder, place: Place<'a>, is_first: Value, holding: Value) -> Value {
        let (saved, start) = (b.load(Type::I32, place.memory, Access::aligned(4)), b.constant(Type::I32, 0));
        let state = b.select(is_first, start, saved);
        let (yielded, released) = (has_yielded(b, state), b.not(holding));
        let (may_run, resume) = (b.or(yielded, released), b.and(state, !YIELDED));
        let target = b.select(may_run, resume, RETURNED);

        let returned = b.constant(Type::I32, RETURNED);
        let stopped = |number, yields| number + if yields { YIELDED } else { 0 };
        let state = turns::take(b, target, [state, returned], stopped, |b| Gang::run(b, self.plan, place));
        b.store(place.memory, state, Access::aligned(4));
        state
    }
}

fn has_yielded(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, YIELDED);
    b.is_set(bit)
}
