//! The loops round a block's code: over a worker's tickets, and their blocks.

use super::gang_loops::{Block, Region, Written};
use super::partial_sums::Table;
use super::residents::{self, Scheduler};
use super::spills::Spills;
use super::{carry, forwarding, unrolled};
use crate::gang::Shaped;
use crate::indices::{advance, known_block_size};
use crate::ssa::*;
use crate::worker::counters;
use crate::worker::frame::Frame;
use crate::worker::scratch::{self, GangBytes, Scratch};
use crate::worker::tickets::{self, Blocks};
use crate::{BlockShape, Observer, Stage, outline};
use rosehip_image::launch::{Header, STACK_MARK};
use rosehip_image::{FormKind, WorkerForm};
use std::mem::offset_of;

/// How many blocks have their rows run together: enough for long streams, and few enough that a stencil finds the row
/// above in the nearest cache.
const SWEPT_BLOCKS: u64 = 256;

pub struct Plan<'a> {
    thread: &'a Function,
    gang: &'a Function,
    frame: &'a Frame,
    tables: &'a [Table],
    sweeps_rows: bool,
    shape: BlockShape,
}

struct Worker<'a> {
    plan: &'a Plan<'a>,
    form: WorkerForm,
    scratch: Scratch<'a>,
    gang_bytes: GangBytes,
    /// Where a gang says that it has done more than wait, in a kernel that may wait.
    progress: Option<Value>,
    written: Written,
}

impl<'a> Plan<'a> {
    /// Takes a kernel as one thread's code, and as one gang's.
    pub fn new(
        thread: &'a Shaped,
        gang: &'a Function,
        frame: &'a Frame,
        tables: &'a [Table],
        shape: BlockShape,
        form: WorkerForm,
    ) -> Self {
        let is_vector = shape.rows_hold(form.lanes) && form.lanes > 1;
        Self {
            thread: &thread.function,
            gang,
            frame,
            tables,
            sweeps_rows: is_vector && !form.suspends && maps_rows(thread),
            shape,
        }
    }

    /// The whole entry point. Sets the sizes of scratch memory in `form`.
    pub fn write(&self, form: &mut WorkerForm, observer: &mut dyn Observer) -> Function {
        let mut builder = Builder::default();
        builder.function.locations = self.gang.locations.tables();
        let b = &mut builder;
        let may_trap = self.gang.any(|inst| inst.op == Op::Trap);
        let exit = b.add_block();
        // This also makes Intel's driver align the frame, whose spilled vectors would otherwise straddle lines.
        let mark = b.private(Slot { bytes: 16, align: LINE }, Type::pointer(Space::Private));
        let name = b.parameter(offset_of!(Header, identity), Type::I64);
        let disguised = b.xor(name, STACK_MARK);
        write_mark(b, mark, [name, disguised]);
        let scheduler = form.waits.then(|| Scheduler::open(b, exit, may_trap));
        let memory = scheduler.as_ref().map_or_else(|| scratch::own_slot(b), |open| open.memory);
        let scratch = Scratch::new(b, self.frame, memory);
        scratch.copy_parameter(b);
        self.tables.iter().for_each(|table| table.clear(b, scratch));
        let gang_bytes = GangBytes::new(b);
        let progress = scheduler.as_ref().map(|open| open.progress);
        let mut worker = Worker { plan: self, form: *form, scratch, gang_bytes, progress, written: Written::default() };
        match &scheduler {
            Some(open) => {
                open.announce(b);
                let (blocks, _) = Blocks::of_ticket(b, open.ticket);
                worker.run_block(b, blocks.first, None);
            }
            None => worker.run_tickets(b, may_trap),
        }
        let end = b.block();
        b.end(End::Jump(exit));
        b.switch_to(exit);
        if form.waits {
            let stopped = b.constant(Type::I64, 0);
            residents::write_pulse(b, stopped);
        }
        self.tables.iter().for_each(|table| table.flush(b, scratch));
        let nothing = b.constant(Type::I64, 0);
        write_mark(b, mark, [nothing; 2]);
        counters::sign_off(b);

        let Written { regions, suspensions } = worker.written;
        let mut function = builder.function;
        observer.function("gang-loops", Stage::Worker, &function);
        let spilled_end = carry::run(&mut function, &regions, self.frame.saved_values);
        observer.function("carry", Stage::Worker, &function);
        form.gang_bytes = gang_bytes.settle(&mut function, self.thread, spilled_end);
        if form.suspends && self.shape.threads().is_some() {
            let spills = Spills::new(&regions, scratch, form.gang_bytes);
            function = in_registers(&function, &regions, &spills, observer).unwrap_or(function);
        }
        if let Some(open) = scheduler {
            form.block_bytes = open.close(&mut function, end, &suspensions);
        }
        leave_at_traps(&mut function, exit);
        function
    }
}

/// Keeps what short regions pass to each other in registers. To be cut into pieces would cost a function more than that gains.
fn in_registers(
    worker: &Function,
    regions: &[Region],
    spills: &Spills<'_>,
    observer: &mut dyn Observer,
) -> Option<Function> {
    let fits = |function: &Function| !outline::is_too_long(function, FormKind::Block);
    let mut function = fits(worker).then(|| unrolled::run(worker, regions, spills))??;
    observer.function("unrolled", Stage::Worker, &function);
    forwarding::run(&mut function, spills);
    observer.function("forwarding", Stage::Worker, &function);
    Some(function).filter(fits)
}

/// See [`STACK_MARK`]. It is one vector, or a driver would give each word a variable of its own.
fn write_mark(b: &mut Builder, mark: Value, words: [Value; 2]) {
    let both = b.concatenate(&words);
    b.store(mark, both, Access { align: 8, volatile: true });
}

/// Whether the kernel is a map over rows of memory, whose blocks need not run one at a time. A block's rows are short
/// and far apart, and a CPU prefetches only long ones.
fn maps_rows(thread: &Shaped) -> bool {
    let function = &thread.function;
    let leaves_rows = |inst: &Inst| inst.op.is_access() && thread.stride(inst.args[0]).is_none();
    let is_simple = !function.uses_shared_memory() && thread.regions.all.len() == 1;
    is_simple && function.any(|inst| inst.op == Op::ThreadIndex(1)) && !function.any(leaves_rows)
}

/// Makes a gang that traps end the launch, and abandon its worker's blocks.
fn leave_at_traps(function: &mut Function, exit: BlockId) {
    function.edit(|b| {
        for block in b.function.block_ids() {
            let Some(at) = b.function[block].insts.iter().position(|&value| b.function[value].op == Op::Trap) else {
                continue;
            };
            b.function.split_block(block, at);
            b.switch_to(block);
            counters::end_launch(b);
            b.end(End::Jump(exit));
        }
    });
    function.remove_unreachable_blocks();
}

impl Worker<'_> {
    fn run_tickets(&mut self, b: &mut Builder, may_trap: bool) {
        b.repeat(&[], |b, _| {
            let ticket = tickets::draw(b, may_trap);
            let (blocks, exist) = Blocks::of_ticket(b, ticket);
            b.if_then(exist, |b| {
                if self.plan.sweeps_rows {
                    blocks.in_runs_of(b, SWEPT_BLOCKS, |b, blocks| self.sweep_rows(b, blocks));
                } else {
                    blocks.each(b, |b, block| self.run_block(b, block, None));
                }
            });
            (Vec::new(), exist)
        });
    }

    /// Runs the first row of every block, then the second, and so on. Gives the index of the next block.
    fn sweep_rows(&mut self, b: &mut Builder, blocks: Blocks) -> [Value; 3] {
        let ([_, height, depth], zero) = (known_block_size(b, self.plan.shape), b.constant(Type::I32, 0));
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
        let Self { form, scratch, gang_bytes, progress, .. } = *self;
        let Plan { shape, gang, .. } = *self.plan;
        self.written = Block { index: block, row, shape, form, scratch, gang_bytes, progress }.write(b, gang);
    }
}
