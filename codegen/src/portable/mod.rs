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

use crate::Lowered;
use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::ssa::{BlockId, Function, Inst, Op, Update, Value};
use crate::worker::frame::Frame;
use crate::worker::scratch::{machine_operation, machine_type};
use rosehip_image::{Form, WorkerForm};
use rustc_hash::FxHashSet;

/// What is known about the kernel before it is written.
struct Plan<'a> {
    /// The kernel, with its private variables laid out for a warp.
    source: Function,
    regions: &'a Regions,
    frame: Frame,
    warp_size: u32,
    /// The instructions before which a warp's lanes stop for each other. If there is none, each thread goes on alone.
    meetings: &'a FxHashSet<Value>,
    /// For each region, whether it is a loop that may wait, and whether it is one that stops after each round.
    waits: Vec<bool>,
    stops_each_round: Vec<bool>,
    may_trap: bool,
}

pub fn lower(thread: &Analysed, callees: Vec<Function>, demands: &Demands) -> Lowered {
    let Analysed { regions, setting, .. } = thread;
    let lanes = setting.warp_size;
    let meetings = &demands.meetings;
    let mut source = thread.function.clone();
    let frame = Frame::new(&mut source, lanes, setting.parameter_bytes);
    let mut waits = vec![false; regions.all.len()];
    thread.waits.iter().for_each(|wait| waits[wait.region] = true);
    let mut stops_each_round = waits.clone();
    if !meetings.is_empty() {
        // A lane that misses a stop in one round must not pass those that are at it, and reach it in the next.
        let group = Group::gang(lanes, setting.shape, &frame.private_steps);
        let divergence = Divergence::new(&source, regions, &group);
        let stops = |block: BlockId| {
            let meets = source[block].insts.iter().any(|value| meetings.contains(value));
            meets || source.has_barrier(block) || waits[regions.innermost(block)]
        };
        // The analysis takes a warp to read an address at one moment. Here its lanes read in turn, so if another thread
        // changes that memory, they may part anywhere.
        let watches = |inst: &Inst| match inst.op {
            Op::Load(access) => access.volatile,
            Op::Atomic(atomic) => atomic.update == Update::Load,
            _ => false,
        };
        let may_part_unseen = !thread.waits.is_empty() || source.any(watches);
        for (index, region) in regions.loops() {
            stops_each_round[index] |= match may_part_unseen {
                true => region.blocks.iter().copied().any(stops),
                false => divergence.is_partly_reached(regions, index, &stops),
            };
        }
    }
    let fixed_bytes = frame.dynamic_shared;
    let may_trap = source.any(|inst| inst.op == Op::Trap);
    let plan = Plan { source, regions, frame, warp_size: lanes, meetings, waits, stops_each_round, may_trap };
    let (function, gang_bytes) = rounds::worker(&plan);
    let form = WorkerForm {
        lanes,
        by_address: false,
        suspends: true,
        waits: demands.waiting_loop.is_some(),
        waits_for_blocks: demands.waiting_block.is_some(),
        block_bytes: 0,
        fixed_bytes,
        gang_bytes,
    };
    Lowered::new(Form::Portable(form), function, callees.into_iter().map(with_integer_addresses))
}

/// A called function has no suspension point, so this is all that it needs.
fn with_integer_addresses(mut callee: Function) -> Function {
    callee.change_types(machine_type);
    callee.expand(|b, inst| machine_operation(b, &inst.op, &inst.args));
    callee
}
