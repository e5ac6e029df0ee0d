//! The block form: a work-item runs whole blocks, as gangs of threads in the lanes of vectors.
//!
//! A gang runs as an AMD wavefront does: in lockstep, under a mask, with lanes that part meeting again at the first
//! place that they all reach. So warp operations need no waiting. Gangs change over at barriers, where a loop polls
//! memory, and where one strides over the grid.

mod arithmetic;
mod control;
mod gang;
mod handover;
mod loops;
mod masks;
mod memory;
mod phases;
mod prefetch;
mod scattered;
mod schedule;
mod stops;
mod versions;
mod warp;
mod widths;
mod window;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::loops::Loops;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::analysis::skeleton::Skeleton;
use crate::ssa::{Function, Op};
use crate::worker::frame::Frame;
use rosehip_image::WorkerForm;
use scattered::Expansion;

/// What is known about one variant before it is written.
struct Plan<'a> {
    /// The kernel, with its private variables laid out for a gang.
    source: Function,
    regions: &'a Regions,
    divergence: Divergence,
    loops: &'a Loops,
    /// What runs between phases. Without it the kernel is one phase.
    skeleton: Option<&'a Skeleton>,
    frame: Frame,
    expansion: Expansion,
    lanes: u32,
    whole_rows: bool,
    /// Gangs stop for each other somewhere.
    suspends: bool,
    /// For each value, whether it is used.
    used: Vec<bool>,
}

/// The kernel's variants, the fastest first. The last suits any block.
pub fn variants(kernel: &Kernel, regions: &Regions, loops: &Loops) -> Vec<(Function, WorkerForm)> {
    let skeleton = Skeleton::new(&kernel.function, regions);
    let lower = |(lanes, whole_rows)| {
        let mut plan = Plan::new(kernel, regions, loops, lanes, whole_rows);
        let (polls, fixed_bytes) = (loops.polls.contains(&true), plan.frame.dynamic_shared);
        let mut form = WorkerForm { lanes, whole_rows, suspends: plan.suspends, polls, fixed_bytes, gang_bytes: 0 };
        let function = [skeleton.as_ref(), None].into_iter().find_map(|skeleton| {
            plan.skeleton = skeleton;
            schedule::worker(&plan, &mut form)
        });
        (function.expect("a single phase suits every kernel"), form)
    };
    widths::choose(kernel, regions, loops).into_iter().map(lower).collect()
}

impl<'a> Plan<'a> {
    fn new(kernel: &Kernel, regions: &'a Regions, loops: &'a Loops, lanes: u32, whole_rows: bool) -> Self {
        let mut source = kernel.function.clone();
        let frame = Frame::new(&mut source, lanes, kernel.parameter_bytes);
        let group = Group::Gang { lanes, whole_rows, private_steps: &frame.private_steps };
        let divergence = Divergence::new(&source, regions, &group);
        let suspends = [&loops.polls, &loops.strides_grid].iter().any(|loops| loops.contains(&true))
            || source.any(|inst| inst.op == Op::Barrier);
        let expansion = Expansion::choose(&source, regions, &divergence, lanes);
        Self {
            expansion,
            used: source.used(),
            suspends,
            source,
            regions,
            divergence,
            loops,
            skeleton: None,
            frame,
            lanes,
            whole_rows,
        }
    }

    /// Whether a region is a loop that lets the other gangs run after each round.
    fn yields(&self, region: usize) -> bool {
        // Gangs that go round a grid-stride loop together read adjacent memory. One alone would leap over it.
        self.loops.polls[region] || self.loops.strides_grid[region]
    }

    /// Whether the whole block decides between phases whether a node runs.
    fn is_skeleton(&self, region: usize, at: usize) -> bool {
        self.skeleton.is_some_and(|skeleton| skeleton.nodes[region][at])
    }
}
