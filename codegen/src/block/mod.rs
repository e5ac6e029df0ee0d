//! The block form: a work-item runs whole blocks, as gangs of threads in the lanes of vectors.
//!
//! A gang runs as an AMD wavefront does: in lockstep, under a mask, with lanes that part meeting again at the first
//! place that they all reach. So warp operations need no waiting. Gangs take turns, and change over at barriers, where
//! a loop polls memory, and where one strides over the grid.

mod arithmetic;
mod control;
mod gang;
mod memory;
mod scattered;
mod schedule;
mod warp;
mod widths;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::loops::Loops;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::ssa::{Function, Op};
use crate::worker::frame::Frame;
use rosehip_image::WorkerForm;

/// What is known about one variant before it is written.
struct Plan<'a> {
    /// The kernel, with its private variables laid out for a gang.
    source: Function,
    regions: &'a Regions,
    divergence: Divergence,
    /// For each region, whether it is a loop that lets the other gangs run after each round.
    yields: Vec<bool>,
    frame: Frame,
    lanes: u32,
    /// For each value, whether it is used.
    used: Vec<bool>,
}

/// The kernel's variants, the fastest first. The last suits any block.
pub fn variants(kernel: &Kernel, regions: &Regions, loops: &Loops) -> Vec<(Function, WorkerForm)> {
    let lower = |(lanes, whole_rows)| {
        let plan = Plan::new(kernel, regions, loops, lanes, whole_rows);
        let suspends = plan.yields.contains(&true) || plan.source.any(|inst| inst.op == Op::Barrier);
        let (polls, fixed_bytes) = (loops.polls.contains(&true), plan.frame.dynamic_shared);
        let mut form = WorkerForm { lanes, whole_rows, suspends, polls, fixed_bytes, gang_bytes: 0 };
        (schedule::worker(&plan, &mut form), form)
    };
    widths::choose(kernel, regions, loops).into_iter().map(lower).collect()
}

impl<'a> Plan<'a> {
    fn new(kernel: &Kernel, regions: &'a Regions, loops: &Loops, lanes: u32, whole_rows: bool) -> Self {
        let mut source = kernel.function.clone();
        let frame = Frame::new(&mut source, lanes, kernel.parameter_bytes);
        let group = Group::Gang { lanes, whole_rows, private_steps: &frame.private_steps };
        let divergence = Divergence::new(&source, regions, &group);
        // Gangs that go round a grid-stride loop together read adjacent memory. One alone would leap over it.
        let yields = loops.polls.iter().zip(&loops.strides_grid).map(|(polls, strides)| polls | strides).collect();
        Self { used: source.used(), source, regions, divergence, yields, frame, lanes }
    }
}
