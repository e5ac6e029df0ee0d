//! The portable form: a work-group of any size runs whole blocks, with nothing from the driver but barriers that all
//! of it reaches.
//!
//! The kernel is cut at its *stops*: barriers, meetings of a warp's lanes, and the ends of some loops' rounds. In a
//! *round*, each work-item runs its share of the threads to their next stops, and the work-group then waits at a
//! barrier. Stops are numbered in the order in which a wavefront would come to them, and of a warp's lanes only those at
//! the lowest go on. So lanes that part meet again where they would on AMD's GPUs.

mod board;
mod rounds;
mod thread;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::lockstep::{self, is_partly_reached};
use crate::analysis::loops::Loops;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::analysis::shape::Group;
use crate::ssa::{BlockId, Function, Value};
use crate::worker::frame::Frame;
use rosehip_image::WorkerForm;
use rustc_hash::FxHashSet;

/// What is known about the kernel before it is written.
struct Plan<'a> {
    /// The kernel, with its private variables laid out for a warp.
    source: Function,
    regions: &'a Regions,
    frame: Frame,
    warp_size: u32,
    /// The instructions before which a warp's lanes stop for each other. If there is none, each thread goes on alone.
    meetings: FxHashSet<Value>,
    /// For each region, whether it is a loop that stops after each round.
    stops_each_round: Vec<bool>,
}

pub fn variant(kernel: &Kernel, regions: &Regions, loops: &Loops) -> (Function, WorkerForm) {
    let (mut source, lanes) = (kernel.function.clone(), kernel.warp_size);
    let meetings = lockstep::reason(&source).map(|_| lockstep::meetings(&source)).unwrap_or_default();
    let frame = Frame::new(&mut source, lanes, kernel.parameter_bytes);
    let mut stops_each_round = loops.polls.clone();
    if !meetings.is_empty() {
        // A lane that misses a stop in one round must not pass those that are at it, and reach it in the next.
        let group = Group::Gang { lanes, whole_rows: false, private_steps: &frame.private_steps };
        let divergence = Divergence::new(&source, regions, &group);
        let stops = |block: BlockId| {
            source.has_barrier(block) || source[block].insts.iter().any(|value| meetings.contains(value))
        };
        for (region, stops_each_round) in stops_each_round.iter_mut().enumerate().skip(OUTERMOST + 1) {
            *stops_each_round |= is_partly_reached(regions, &divergence, region, &stops);
        }
    }
    let (polls, fixed_bytes) = (loops.polls.contains(&true), frame.dynamic_shared);
    let (function, gang_bytes) =
        rounds::worker(&Plan { source, regions, frame, warp_size: lanes, meetings, stops_each_round });
    (function, WorkerForm { lanes, whole_rows: false, suspends: true, polls, fixed_bytes, gang_bytes })
}
