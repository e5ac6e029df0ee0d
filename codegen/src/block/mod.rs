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
use crate::{BlockShape, Observer, passes};
use rosehip_image::{Form, WorkerForm};
use scattered::Expansion;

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
    shape: BlockShape,
    /// A loop may wait for other threads.
    waits: bool,
    /// Gangs stop for each other somewhere.
    suspends: bool,
    /// For each value, whether it is used.
    used: Vec<bool>,
}

pub fn lower(thread: &Analysed, demands: &Demands, observer: &mut dyn Observer) -> (Form, Function) {
    let lanes = widths::choose(thread, demands);
    let changed = if demands.waiting_loop.is_some() {
        Some(thread.with(passes::yields::insert(thread), "yields", observer))
    } else if lanes < thread.setting.warp_size && !demands.allows_split_warps() {
        let mut function = thread.function.clone();
        passes::barriers::at_meetings(&mut function, demands);
        Some(thread.with(function, "barriers", observer))
    } else {
        None
    };
    let source = changed.as_ref().unwrap_or(thread);
    let skeleton = Skeleton::new(source);
    let mut plan = Plan::new(source, lanes, thread.setting.shape);
    let mut form = WorkerForm {
        lanes,
        suspends: plan.suspends,
        waits: demands.waiting_loop.is_some(),
        waits_for_blocks: demands.waiting_block.is_some(),
        fixed_bytes: plan.frame.dynamic_shared,
        ..WorkerForm::default()
    };
    let function = [skeleton.as_ref(), None].into_iter().find_map(|skeleton| {
        plan.skeleton = skeleton;
        schedule::worker(&plan, &mut form, observer)
    });
    (Form::Block(form), function.expect("a single phase suits every kernel"))
}

impl<'a> Plan<'a> {
    fn new(thread: &'a Analysed, lanes: u32, shape: BlockShape) -> Self {
        let regions = &thread.regions;
        let mut source = thread.function.clone();
        let frame = Frame::new(&mut source, lanes, thread.setting.parameter_bytes);
        let group = Group::Gang { lanes, block: shape, private_steps: &frame.private_steps };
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
            shape,
            waits,
        }
    }

    /// Whether the whole block decides between phases whether a node runs.
    fn is_skeleton(&self, region: usize, at: usize) -> bool {
        self.skeleton.is_some_and(|skeleton| skeleton.nodes[region][at])
    }
}
