//! The block form: a work-item runs whole blocks, as gangs of threads in the lanes of vectors.
//!
//! A gang runs as an AMD wavefront does: in lockstep, under a mask, with lanes that part meeting again at the first
//! place that they all reach. So warp operations need no waiting. Gangs change over at barriers, where a loop may wait,
//! and where one strides over the grid.
//!
//! | Pass | What it does |
//! |---|---|
//! | `accumulators` | Sinks the stores to a thread's own place in shared memory out of loops |
//! | `tiles` | Groups threads so that gangs lie along rows of memory |
//! | `axes` | Makes a block that runs along y or z run along x |
//! | `distribution` | Splits a loop whose sums outnumber the registers |
//! | `partial_sums` | Gives each worker its own copy of what threads add to atomically |
//! | `zero_updates` | Branches round atomic updates by zero |
//! | `butterflies` | Shows that a warp's sum or maximum is uniform |
//! | `selects` | Turns a divergent branch round a little arithmetic into selects |
//! | `strips` | Unrolls the loops in which each thread walks along its own row |
//! | `fields` | Brings together the stores to a struct's fields |
//! | `gang::linearise` | Turns divergent control flow into masks |
//! | `gang::fission` | Cuts the kernel into barrier regions |
//! | `prefetch` | Asks early for memory |
//! | `accesses` | Chooses how each masked access is made |
//! | `lanes` | Places the lanes in vectors |
//! | `masks` | Holds each mask in a scalar or in vectors |
//! | `turns` | Saves what a loop carries only when the gang's turn ends |
//! | `prologues` | Runs once for the block what each gang would load and work out alike after a barrier |
//! | `worker`, `gang_loops` | Put each region in a loop over gangs, and the whole in one over blocks |
//! | `carry` | Gets values from one region to another |
//! | `unrolled` | Unrolls a region's loop over gangs, where that makes each address a constant |
//! | `forwarding` | Gives the loads from those addresses what was stored there |
//! | `constant_divisions`, `divisions` | Divide vectors of integers by multiplying, or as doubles |
//! | `word_masks` | Holds vectors of booleans as words, where the CPU has no mask registers |
//!
//! `cpu` says which of its own instructions they may ask the CPU for, and `streams` which stores pass its cache by.

mod accesses;
mod accumulators;
mod axes;
mod butterflies;
mod carry;
mod constant_divisions;
mod cost;
mod counters;
mod cpu;
mod distribution;
mod divisions;
mod fields;
mod forwarding;
mod gang_loops;
mod lanes;
mod masks;
mod partial_sums;
mod prefetch;
mod prologues;
mod quotients;
mod residents;
mod selects;
mod spills;
mod streams;
mod strips;
mod tiles;
mod turns;
mod unrolled;
mod widths;
mod word_masks;
mod worker;
mod zero_updates;

use crate::analysis::block_uniform::broadcasts;
use crate::analysis::demands::Demands;
use crate::analysis::shape::{Group, Shape};
use crate::analysis::{Analysed, strides};
use crate::gang::{Shaped, fission, linearise, versions};
use crate::ssa::{Function, Op, Type, Value};
use crate::worker::frame::Frame;
use crate::{BlockShape, Lowered, Observer, Refused, Stage, Target, passes};
use accesses::Unrolling;
use cpu::Cpu;
use rosehip_image::{Features, Form, WorkerForm};
use rustc_hash::FxHashSet;
use streams::Streams;

/// Takes each function of a kernel from one thread's code to one gang's, callers first.
struct Pipeline<'a> {
    lanes: u32,
    shape: BlockShape,
    /// The threads in a row, if idle lanes follow them.
    padded_row: Option<u32>,
    cpu: Cpu,
    /// The size of the cache, or zero if no store may pass it by.
    cache_bytes: u32,
    frame: &'a Frame,
    /// For each function, the shapes that the calls so far have given its arguments.
    arguments: Vec<Vec<Shape>>,
    results: Vec<Vec<Type>>,
    observer: &'a mut dyn Observer,
}

/// A function whose accesses have been chosen.
struct Chosen {
    source: Shaped,
    unrolling: Unrolling,
}

pub fn lower(
    thread: &Analysed,
    callees: &[Function],
    demands: &Demands,
    target: &Target,
    observer: &mut dyn Observer,
) -> Result<Lowered, Refused> {
    let block_threads = thread.setting.shape.threads();
    let sunk = accumulators::sink(thread, &demands.meetings).map(|sunk| thread.with(sunk, "accumulators", observer));
    let thread = sunk.as_ref().unwrap_or(thread);
    let tiled = tiles::choose(thread, callees, demands, target);
    let (tiles, padded_row) = (tiled.as_ref().map(|own| own.tiles), tiled.as_ref().and_then(|own| own.padded_row));
    if target.fusable_axes.contains(&true) && tiles.is_none_or(|tiles| !tiles.are_fused) {
        return Err(Refused("its blocks are not to be fused".into()));
    }
    let thread = tiled.as_ref().map_or(thread, |own| &own.thread);
    tiles.inspect(|_| observer.function("tiles", Stage::Thread, &thread.function));
    let turned = axes::turn(thread).inspect(|turned| observer.function("axes", Stage::Thread, &turned.function));
    let thread = turned.as_ref().unwrap_or(thread);
    let (features, cpu) = (target.features, Cpu(target.features));
    let may_stream = cpu.streams() && ![&thread.function].into_iter().chain(callees).any(streams::may_signal);
    let lanes = widths::choose(thread, demands, cpu, padded_row.is_some());
    let changed = if demands.waiting_loop.is_some() {
        Some(thread.with(passes::yields::insert(thread), "yields", observer))
    } else if lanes < thread.setting.warp_size && !demands.allows_split_warps() {
        let mut function = thread.function.clone();
        passes::barriers::at_meetings(&mut function, demands);
        Some(thread.with(function, "barriers", observer))
    } else {
        None
    };
    let thread = changed.as_ref().unwrap_or(thread);
    let distributed = distribution::run(thread, lanes, cpu, &demands.meetings);
    let distributed = distributed.map(|function| thread.with(function, "distribution", observer));
    let thread = distributed.as_ref().unwrap_or(thread);
    // Checks follow every access to memory, and would not know of the tables.
    let privatised = target.checks.is_empty().then(|| partial_sums::privatise(thread, demands)).flatten();
    privatised.iter().for_each(|(function, _)| observer.function("partial_sums", Stage::Thread, function));
    let (mut kernel, tables) = privatised.unwrap_or_else(|| (thread.function.clone(), Vec::new()));
    let frame = &Frame::new(&mut kernel, lanes, thread.setting.parameter_bytes);
    let signatures = || [&thread.function].into_iter().chain(callees).map(|function| &function.signature);
    let mut pipeline = Pipeline {
        lanes,
        shape: thread.setting.shape,
        padded_row,
        cpu,
        cache_bytes: if may_stream && lanes > 1 { target.cache_bytes } else { 0 },
        frame,
        arguments: signatures().map(|signature| vec![Shape::Unknown; signature.parameters.len()]).collect(),
        results: signatures().map(|signature| signature.results.clone()).collect(),
        observer,
    };

    let (kernel, unrolling) = pipeline.with_runs(0, kernel, &demands.meetings);
    let turns = strides::turns(&kernel.function, &kernel.regions, block_threads.filter(|&threads| threads > 2 * lanes));
    let waits = kernel.function.any(|inst| inst.op == Op::Yield);
    let mut form = WorkerForm {
        lanes,
        tiles,
        suspends: turns.iter().any(Option::is_some) || kernel.function.any(|inst| inst.op.lets_others_run()),
        waits,
        waits_for_blocks: waits && demands.waiting_block.is_some(),
        fixed_bytes: frame.dynamic_shared,
        ..WorkerForm::default()
    };
    let broadcasts = broadcasts(thread);
    let mut masked = pipeline.linearise(0, &kernel, &turns, broadcasts.as_ref().unwrap_or(&FxHashSet::default()));
    fission::run(&mut masked, broadcasts.is_some());
    pipeline.observer.function("fission", Stage::Masked, &masked);
    if form.suspends || lanes > 1 {
        let source = pipeline.shaped(0, masked);
        masked = prefetch::insert(&source, &Streams::find(&source, pipeline.cache_bytes), form, pipeline.shape);
        pipeline.observer.function("prefetch", Stage::Masked, &masked);
    }
    let mut chosen = vec![pipeline.choose_accesses(0, masked, unrolling)];
    chosen.extend((1..).zip(callees).map(|(number, callee)| pipeline.callee(number, callee)));

    // Only now are the shapes of all arguments known.
    let mut gangs: Vec<_> =
        chosen.iter().enumerate().map(|(number, chosen)| pipeline.vectorise(number, chosen)).collect();
    if turns::save_at_ends(&mut gangs[0]) {
        pipeline.observer.function("turns", Stage::Gang, &gangs[0]);
    }
    axes::settle(&mut gangs[0], thread.setting.shape);
    if let Some(split) = prologues::split(&gangs[0]) {
        pipeline.observer.function("prologues", Stage::Gang, &split);
        gangs[0] = split;
    }
    gangs[0] =
        worker::Plan::new(&kernel, &gangs[0], frame, &tables, pipeline.shape, form).write(&mut form, pipeline.observer);
    gangs.iter_mut().filter(|_| cpu.multiplies_low_words()).for_each(constant_divisions::run);
    gangs.iter_mut().filter(|_| features.contains(Features::DOUBLE)).for_each(divisions::by_doubles);
    gangs.iter_mut().filter(|_| cpu.has_word_masks()).for_each(word_masks::run);
    Ok(Lowered::new(Form::Block(form), gangs.remove(0), gangs))
}

impl Pipeline<'_> {
    fn shaped(&self, number: usize, function: Function) -> Shaped {
        let Self { lanes, shape: block, frame, .. } = *self;
        let arguments = &self.arguments[number];
        Shaped::new(function, &Group::Gang { lanes, block, private_steps: &frame.private_steps, arguments })
    }

    /// Puts the accesses to consecutive words side by side. What that adds is no part of the budget for unrolling.
    fn with_runs(&mut self, number: usize, function: Function, meetings: &FxHashSet<Value>) -> (Shaped, Unrolling) {
        let mut thread = self.shaped(number, function);
        let unrolling = Unrolling::choose(&thread);
        if let Some(guarded) = zero_updates::skip(&thread.function, meetings) {
            self.observer.function("zero_updates", Stage::Thread, &guarded);
            thread = self.shaped(number, guarded);
        }
        if self.lanes > 1 {
            if let Some(broadcast) = self.shape.holds(self.lanes).then(|| butterflies::run(&thread)).flatten() {
                self.observer.function("butterflies", Stage::Thread, &broadcast);
                thread = self.shaped(number, broadcast);
            }
            if let Some(converted) = selects::run(&thread) {
                self.observer.function("selects", Stage::Thread, &converted);
                thread = self.shaped(number, converted);
            }
            if let Some(mined) = strips::run(&thread, self.shape, meetings) {
                self.observer.function("strips", Stage::Thread, &mined);
                thread = self.shaped(number, mined);
            }
            if let Some(gathered) = fields::run(&thread, meetings) {
                self.observer.function("fields", Stage::Thread, &gathered);
                thread = self.shaped(number, gathered);
            }
        }
        (thread, unrolling)
    }

    fn callee(&mut self, number: usize, function: &Function) -> Chosen {
        // Folding has removed every call.
        if self.arguments[number].contains(&Shape::Unknown) {
            self.arguments[number].fill(Shape::of_constant(0));
        }
        let (thread, unrolling) = self.with_runs(number, function.clone(), &FxHashSet::default());
        let masked = self.linearise(number, &thread, &vec![None; thread.regions.all.len()], &FxHashSet::default());
        self.choose_accesses(number, masked, unrolling)
    }

    fn linearise(
        &mut self,
        number: usize,
        thread: &Shaped,
        turns: &[Option<u8>],
        broadcasts: &FxHashSet<Value>,
    ) -> Function {
        let is_full = self.lanes == 1 || number == 0 && self.shape.holds(self.lanes) && self.padded_row.is_none();
        let options = linearise::Options {
            is_full,
            has_full_version: versions::find(thread, true),
            guards_loops: false,
            turns,
            broadcasts,
        };
        let masked = linearise::run(thread, &options);
        self.observer.function("linearise", Stage::Masked, &masked);
        masked
    }

    fn choose_accesses(&mut self, number: usize, masked: Function, unrolling: Unrolling) -> Chosen {
        let mut masked = self.shaped(number, masked);
        if let Some(widened) = accesses::widen(&masked) {
            self.observer.function("words", Stage::Masked, &widened);
            masked = self.shaped(number, widened);
        }
        // A callee cannot tell how often it runs.
        let streams = Streams::find(&masked, if number == 0 { self.cache_bytes } else { 0 });
        let chosen = accesses::choose(&masked, &streams, self.shape, self.cpu, unrolling);
        self.observer.function("accesses", Stage::Masked, &chosen);
        let source = self.shaped(number, chosen);
        self.note_calls(&source);
        Chosen { source, unrolling }
    }

    fn vectorise(&mut self, number: usize, &Chosen { ref source, unrolling }: &Chosen) -> Function {
        let Self { frame, shape, padded_row, cpu, ref arguments, ref results, .. } = *self;
        let options = lanes::Options { frame, shape, padded_row, cpu, unrolling, arguments, results, function: number };
        let mut gang = lanes::vectorise(source, &options);
        self.observer.function("lanes", Stage::Gang, &gang);
        masks::lower(&mut gang, self.lanes, cpu);
        self.observer.function("masks", Stage::Gang, &gang);
        gang
    }

    fn note_calls(&mut self, caller: &Shaped) {
        for inst in caller.function.values().map(|value| &caller[value]) {
            let Op::Call(callee) = inst.op else { continue };
            for (shape, &arg) in self.arguments[callee as usize].iter_mut().zip(&inst.args) {
                *shape = shape.join(caller.shape(arg)).if_exact();
            }
        }
    }
}
