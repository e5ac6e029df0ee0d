//! Warps as the driver's sub-groups. OpenCL defines a sub-group's operations only if all of it takes part, so every
//! meeting of lanes must be reached by whole warps.
//!
//! A thread's number comes from its place in its sub-group, since a driver may deal work-items out in any order.

use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::analysis::divergence::Divergence;
use crate::analysis::shape::Group;
use crate::indices::thread_index;
use crate::ssa::*;
use rosehip_image::Warps;
use rosehip_image::launch::SUB_GROUP_SIZE;

pub fn lower(thread: &Analysed, demands: &Demands) -> Result<(Function, Warps), String> {
    let Analysed { kernel, regions, .. } = thread;
    let source = &kernel.function;
    // A driver may read such a value once for each lane, and then the lanes could part where the analysis sees no way.
    let watches_memory = |inst: &Inst| match inst.op {
        Op::Load(access) => access.volatile && source[inst.args[0]].ty.space() != Some(Space::Shared),
        Op::Atomic(atomic) => atomic.update == Update::Load,
        _ => false,
    };
    if kernel.warp_size != SUB_GROUP_SIZE {
        return Err("its warps have 64 lanes".into());
    } else if let Some(read) = source.find(watches_memory) {
        return Err(source.locations.cite("its warps watch memory that other threads change", read));
    }
    let meetings = &demands.meetings;
    let private_steps = &vec![1; source.privates.len()];
    let partial_meeting = |whole_rows| {
        let group = Group::Gang { lanes: SUB_GROUP_SIZE, whole_rows, private_steps };
        let partly_reached = Divergence::new(source, regions, &group).partly_reached(regions);
        let blocks: Vec<_> = source.block_ids().filter(|block| partly_reached[block.index()]).collect();
        source.values_in(&blocks).find(|value| meetings.contains(value))
    };
    let warps = match partial_meeting(false).map(|_| partial_meeting(true)) {
        None => Warps::Full,
        Some(None) => Warps::AlongRows,
        Some(Some(meeting)) => {
            return Err(source.locations.cite("its lanes meet where some of a warp may not be", meeting));
        }
    };

    let mut b = Builder::editing(source.clone());
    for block in source.block_ids() {
        b.switch_to(block);
        // What `at_entry` has added stays.
        b.function[block].insts.drain(..source[block].insts.len());
        for &value in &source[block].insts {
            rewrite(&mut b, value, meetings.contains(&value));
        }
    }
    Ok((b.function, warps))
}

/// Appends `value` to the current block, in the terms of sub-groups.
fn rewrite(b: &mut Builder, value: Value, meets: bool) {
    let Inst { op, ty, args } = b.function[value].clone();
    let copy_of = |b: &mut Builder, result| b.function[value] = Inst { op: Op::Copy, ty, args: [result][..].into() };
    match op {
        Op::ThreadIndex(axis) => {
            let (warp, lane) = (b.at_entry(Op::SubGroup, Type::I32), b.at_entry(Op::Lane, Type::I32));
            let first = b.mul(warp, u64::from(SUB_GROUP_SIZE));
            let number = b.add(first, lane);
            let index = thread_index(b, number, axis);
            copy_of(b, index);
        }
        Op::Ballot => {
            let (vote, lane) = (b.unsigned(args[0], Type::I32), b.at_entry(Op::Lane, Type::I32));
            let bit = b.shl(vote, lane);
            let bits = b.emit(Op::SubGroupSum, Type::I32, &[bit]);
            let bits = b.unsigned(bits, ty);
            copy_of(b, bits);
        }
        Op::Shuffle => b.function[value].args[1] = b.and(args[1], u64::from(SUB_GROUP_SIZE) - 1),
        _ => {}
    }
    // A vote or a shuffle orders memory too, as a wavefront's does.
    if meets && op != Op::WarpBarrier {
        b.effect(Op::WarpBarrier);
    }
    let block = b.block();
    b.function[block].insts.push(value);
}
