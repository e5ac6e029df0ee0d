//! The block form: a work-item runs whole blocks, as gangs of threads in the lanes of vectors.
//!
//! A gang runs as an AMD wavefront does: in lockstep, under a mask, with lanes that part meeting again at the first
//! place that they all reach. So warp operations need no waiting. Gangs take turns, and change over at barriers and
//! where a loop polls memory.

mod arithmetic;
mod control;
mod frame;
mod gang;
mod memory;
mod schedule;
mod spill;
mod warp;

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::routines::lanewise::WIDTH;
use crate::ssa::{Function, Inst, Op};
use frame::Frame;
use rosehip_image::BlockForm;

/// What all of a kernel's block variants have in common.
pub struct Plan<'a> {
    /// The kernel, with its private variables laid out for a gang.
    source: Function,
    regions: &'a Regions,
    /// For each region, whether it is a loop that polls.
    polling: &'a [bool],
    frame: Frame,
    lanes: u32,
    /// For each value, whether it is used.
    used: Vec<bool>,
}

impl<'a> Plan<'a> {
    pub fn new(kernel: &Kernel, regions: &'a Regions, polling: &'a [bool]) -> Self {
        let sees_warps = |inst: &Inst| match inst.op {
            Op::Load(access) | Op::Store(access) => access.volatile,
            ref op => op.is_warp_operation(),
        };
        // Where a kernel cannot tell, one vector is better: it needs fewer registers and fits narrower blocks.
        let lanes = if kernel.function.any(sees_warps) { kernel.warp_size } else { WIDTH.into() };
        let mut source = kernel.function.clone();
        let frame = Frame::new(&mut source, lanes, kernel.parameter_bytes);
        Self { used: source.used(), source, regions, polling, frame, lanes }
    }

    pub fn lower(&self, whole_rows: bool) -> (Function, BlockForm) {
        let lanes = self.lanes;
        let group = Group::Gang { lanes, whole_rows, private_steps: &self.frame.private_steps };
        let divergence = Divergence::new(&self.source, self.regions, &group);
        let polls = self.polling.contains(&true);
        let suspends = polls || self.source.any(|inst| inst.op == Op::Barrier);
        let mut form =
            BlockForm { lanes, whole_rows, suspends, polls, fixed_bytes: self.frame.dynamic_shared, gang_bytes: 0 };
        let function = schedule::worker(self, &divergence, &mut form);
        (function, form)
    }
}
