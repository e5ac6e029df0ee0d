//! The loops round a block's code: over a worker's tickets, and their blocks.

use super::gang::Gang;
use super::phases::{Phase, Phases};
use super::{Plan, handover, masks};
use crate::indices::{advance, block_size};
use crate::ssa::*;
use crate::worker::scratch::Scratch;
use crate::worker::tickets::{self, Blocks};
use rosehip_image::WorkerForm;

/// How many blocks have their rows run together: enough for long streams, and few enough that a stencil finds the row
/// above in the nearest cache.
const SWEPT_BLOCKS: u64 = 256;

struct Worker<'a> {
    plan: &'a Plan<'a>,
    form: WorkerForm,
    scratch: Scratch<'a>,
    phases: Option<Vec<Phase>>,
}

/// The whole entry point, unless the kernel might wait for ever in the phases that the plan gives it. Sets the size of
/// a gang's memory in `form`.
pub fn worker(plan: &Plan<'_>, form: &mut WorkerForm) -> Option<Function> {
    let mut builder = Builder::default();
    let b = &mut builder;
    let scratch = Scratch::new(b, &plan.frame);
    scratch.copy_parameter(b);
    let mut worker = Worker { plan, form: *form, scratch, phases: None };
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
    let (mut function, phases) = (builder.function, worker.phases?);
    masks::lower(&mut function, plan.lanes);
    let end = handover::run(&mut function, &phases, plan.frame.saved_values);
    form.gang_bytes = scratch.finish(&mut function, &plan.source, end);
    Some(function)
}

impl Worker<'_> {
    /// Whether the kernel is a map over rows of memory, whose blocks need not run one at a time. A block's rows are short
    /// and far apart, and a CPU prefetches only long ones.
    fn sweeps_rows(&self) -> bool {
        let (source, divergence) = (&self.plan.source, &self.plan.divergence);
        let leaves_rows =
            |inst: &Inst| inst.op.is_access() && divergence.shape(source, inst.args[0]).stride().is_none();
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
        let phases = Phases::new(b, self.scratch, self.form, row);
        self.phases = Gang::run(b, self.plan, self.scratch, block, phases);
    }
}
