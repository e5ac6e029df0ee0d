//! The block form: a work-item runs whole blocks, as gangs of threads in the lanes of vectors.
//!
//! A gang runs as an AMD wavefront does: in lockstep, under a mask, with lanes that part meeting again at the first
//! place that they all reach. So warp operations need no waiting. Gangs change over at barriers, where a loop may wait,
//! and where one strides over the grid.

mod arithmetic;
mod control;
mod gang;
mod handover;
mod loops;
mod masks;
mod memory;
mod phases;
mod prefetch;
mod residents;
mod scattered;
mod schedule;
mod stops;
mod versions;
mod warp;
mod widths;
mod window;

use crate::analysis::demands::Demands;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::analysis::skeleton::Skeleton;
use crate::analysis::{Analysed, strides};
use crate::ssa::{Function, Op};
use crate::worker::frame::Frame;
use crate::{Observer, Stage, Variant, passes};
use rosehip_image::{Form, WorkerForm};
use scattered::Expansion;
use widths::Width;

/// What is known about one variant before it is written.
struct Plan<'a> {
    /// The kernel, with its private variables laid out for a gang.
    source: Function,
    regions: &'a Regions,
    divergence: Divergence,
    /// For each region, whether it is a grid-stride loop. Gangs that go round one together read adjacent memory, where
    /// one alone would leap over it, so they change over after each round.
    strides_grid: Vec<bool>,
    /// What runs between phases. Without it the kernel is one phase.
    skeleton: Option<&'a Skeleton>,
    frame: Frame,
    expansion: Expansion,
    lanes: u32,
    whole_rows: bool,
    /// A loop may wait for other threads.
    waits: bool,
    /// Gangs stop for each other somewhere.
    suspends: bool,
    /// For each value, whether it is used.
    used: Vec<bool>,
}

/// The kernel's variants, the fastest first. The last suits any block. `demands` are those for any shape.
pub fn variants(thread: &Analysed, demands: &Demands, observer: &mut dyn Observer) -> Vec<Variant> {
    let yielding = demands.waiting_loop.map(|_| thread.with(passes::yields::insert(thread), "yields", observer));
    let mut variants = Vec::new();
    for width in widths::choose(thread, demands) {
        let separated = width.barriers_for.as_ref().map(|narrow| {
            let mut function = thread.kernel.function.clone();
            passes::barriers::at_meetings(&mut function, narrow);
            thread.with(function, "barriers", observer)
        });
        let source = separated.as_ref().or(yielding.as_ref()).unwrap_or(thread);
        variants.push(variant(source, demands, &width, observer));
    }
    variants
}

fn variant(source: &Analysed, demands: &Demands, width: &Width, observer: &mut dyn Observer) -> Variant {
    let skeleton = Skeleton::new(source);
    let mut plan = Plan::new(source, width.lanes, width.whole_rows);
    let mut form = WorkerForm {
        lanes: plan.lanes,
        whole_rows: plan.whole_rows,
        suspends: plan.suspends,
        waits: demands.waiting_loop.is_some(),
        waits_for_blocks: demands.waiting_block.is_some(),
        block_bytes: 0,
        fixed_bytes: plan.frame.dynamic_shared,
        gang_bytes: 0,
    };
    let function = [skeleton.as_ref(), None].into_iter().find_map(|skeleton| {
        plan.skeleton = skeleton;
        schedule::worker(&plan, &mut form, observer)
    });
    let function = function.expect("a single phase suits every kernel");
    let rows = if plan.whole_rows { "rows" } else { "any" };
    observer.function(&format!("block-{rows}-{}", plan.lanes), Stage::Machine, &function);
    Variant { form: Form::Block(form), shapes: width.shapes, function }
}

impl<'a> Plan<'a> {
    fn new(thread: &'a Analysed, lanes: u32, whole_rows: bool) -> Self {
        let regions = &thread.regions;
        let mut source = thread.kernel.function.clone();
        let frame = Frame::new(&mut source, lanes, thread.kernel.parameter_bytes);
        let group = Group::Gang { lanes, whole_rows, private_steps: &frame.private_steps };
        let divergence = Divergence::new(&source, regions, &group);
        let strides_grid = strides::grid_stride_loops(&source, regions);
        let waits = source.any(|inst| inst.op == Op::Yield);
        Self {
            suspends: waits || strides_grid.contains(&true) || source.any(|inst| inst.op == Op::Barrier),
            expansion: Expansion::choose(&source, regions, &divergence, lanes),
            used: source.used(),
            skeleton: None,
            source,
            regions,
            divergence,
            strides_grid,
            frame,
            lanes,
            whole_rows,
            waits,
        }
    }

    /// Whether the whole block decides between phases whether a node runs.
    fn is_skeleton(&self, region: usize, at: usize) -> bool {
        self.skeleton.is_some_and(|skeleton| skeleton.nodes[region][at])
    }
}
