//! Finds the lanes that miss a barrier, or a `_sync` call whose mask names them.
//!
//! A thread that has returned is not waited for, so a lane's absence from a barrier is no fault at the time. It is one if
//! that lane later rejoins those that passed the barrier, and does anything more with them.

use super::objects::Object;
use super::report::{key, report};
use super::{Checker, Plan, Source, number};
use crate::BlockShape;
use crate::indices::{block_size, thread_number, volume};
use crate::ssa::*;
use rosehip_image::checks::{Checks, Fault};

pub struct Absences {
    /// The last barrier that the thread passed without the whole of its warp, and the lanes that were absent.
    site: Variable,
    lanes: Variable,
    /// For each block, whether only some threads may reach it, and whether such a barrier may come before it.
    partly_reached: Vec<bool>,
    may_follow: Vec<bool>,
}

impl Absences {
    /// Gives nothing if the whole block reaches each barrier.
    pub fn new(b: &mut Builder, source: &Source, plan: &Plan) -> Option<Self> {
        let Source { function, regions, divergence, .. } = source;
        let partly_reached = divergence.partly_reached(regions);
        let is_doubtful = |block: &BlockId| partly_reached[block.index()] && function.has_barrier(*block);
        let mut pending: Vec<_> = regions.cfg.order.iter().copied().filter(is_doubtful).collect();
        if pending.is_empty() || !plan.has(Checks::SYNC) {
            return None;
        }
        let mut may_follow = vec![false; function.block_count()];
        while let Some(block) = pending.pop() {
            pending.extend(
                function[block]
                    .end
                    .successors()
                    .into_iter()
                    .filter(|to| !std::mem::replace(&mut may_follow[to.index()], true)),
            );
        }
        Some(Self { site: b.variable(Type::I32), lanes: b.variable(Type::I64), partly_reached, may_follow })
    }
}

impl Checker<'_> {
    pub(super) fn active_lanes(&mut self) -> Value {
        let all = self.b.boolean(true);
        self.b.emit(Op::Ballot, Type::I64, &[all])
    }

    /// The lanes that the block has threads for, and that are not active.
    fn absent_lanes(&mut self) -> Value {
        let (active, warp_size) = (self.active_lanes(), u64::from(self.plan.warp_size));
        let b = &mut self.b;
        let (thread, size) = (thread_number(b, BlockShape::ANY), block_size(b));
        let (first, threads) = (b.and(thread, !(warp_size - 1)), volume(b, size));
        let left = b.sub(threads, first);
        let (count, all) = (b.least(Compare::ULt, left, warp_size), number(b, u64::MAX));
        let count = b.unsigned(count, Type::I64);
        let spare = number(b, 64);
        let spare = b.sub(spare, count);
        let (existing, idle) = (b.lshr(all, spare), b.not(active));
        b.and(existing, idle)
    }

    fn report_lanes(&mut self, site: Value, fault: Fault, lanes: Value) {
        let any = self.b.is_set(lanes);
        self.b.if_then(any, |b| {
            let (key, nothing) = (key(b, site, fault), Object::nothing(b));
            report(b, self.plan, key, nothing, lanes);
        });
    }

    pub(super) fn check_mask(&mut self, call: Value) -> Value {
        let mask = self.operands(call)[0];
        if self.plan.has(Checks::SYNC) {
            let (site, absent) = (self.site(call), self.absent_lanes());
            let named = self.b.and(mask, absent);
            self.report_lanes(site, Fault::AbsentLane, named);
        }
        mask
    }

    pub(super) fn note_absences(&mut self, block: BlockId, barrier: Value) {
        let is_barrier = self.source.function[barrier].op == Op::Barrier;
        let Some(&Absences { site, lanes, .. }) =
            self.absences.as_ref().filter(|own| is_barrier && own.partly_reached[block.index()])
        else {
            return;
        };
        let (here, absent) = (self.site(barrier), self.absent_lanes());
        self.b.set(site, here);
        self.b.set(lanes, absent);
    }

    /// Comes before a block's first access, call or barrier.
    pub(super) fn check_rejoined(&mut self, block: BlockId) {
        let Some(&Absences { site, lanes, .. }) = self.absences.as_ref().filter(|own| own.may_follow[block.index()])
        else {
            return;
        };
        let (active, site, absent) = (self.active_lanes(), self.b.get(site), self.b.get(lanes));
        let back = self.b.and(absent, active);
        self.report_lanes(site, Fault::PartialBarrier, back);
        let still_absent = self.b.xor(absent, back);
        self.b.set(lanes, still_absent);
    }
}
