//! Warps as the driver's sub-groups. OpenCL defines a sub-group's operations only if all of it takes part, so every
//! meeting of lanes must be reached by whole warps.
//!
//! A thread's number comes from its place in its sub-group, since a driver may deal work-items out in any order.

use crate::Target;
use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::analysis::divergence::Divergence;
use crate::analysis::shape::Group;
use crate::indices::thread_index;
use crate::ssa::*;
use rosehip_image::launch::SUB_GROUP_SIZE;

/// The error says why sub-groups cannot serve, as a clause.
pub fn check(thread: &Analysed, demands: &Demands, target: &Target) -> Result<(), String> {
    let Analysed { function: source, regions, setting, .. } = thread;
    // A driver may read such a value once for each lane, and then the lanes could part where the analysis sees no way.
    let watches_memory = |inst: &Inst| match inst.op {
        Op::Load(access) => access.volatile && source[inst.args[0]].ty.space() != Some(Space::Shared),
        Op::Atomic(atomic) => atomic.update == Update::Load,
        _ => false,
    };
    if setting.warp_size != SUB_GROUP_SIZE {
        return Err("its warps have 64 lanes".into());
    } else if let Some(read) = source.find(watches_memory) {
        return Err(source.locations.cite("its warps watch memory that other threads change", read));
    }
    let private_steps = &vec![1; source.privates.len()];
    let group = Group::gang(SUB_GROUP_SIZE, setting.shape, private_steps);
    let partly_reached = Divergence::new(source, regions, &group).partly_reached(regions);
    let blocks: Vec<_> = source.block_ids().filter(|block| partly_reached[block.index()]).collect();
    if let Some(meeting) = source.values_in(&blocks).find(|value| demands.meetings.contains(value)) {
        Err(source.locations.cite("its lanes meet where some of a warp may not be", meeting))
    } else if !setting.shape.holds(SUB_GROUP_SIZE) {
        Err("its blocks are not whole warps".into())
    } else if !target.sub_groups {
        Err("this device has no sub-groups that can serve as its warps".into())
    } else {
        Ok(())
    }
}

pub fn lower(function: &mut Function, demands: &Demands) {
    function.edit(|b| {
        for block in b.function.block_ids() {
            b.switch_to(block);
            for value in std::mem::take(&mut b.function[block].insts) {
                rewrite(b, value, demands.meetings.contains(&value));
            }
        }
    });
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
