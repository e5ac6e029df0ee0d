//! Which of the guarantees of AMD's GPUs a kernel may depend on.
//!
//! A kernel has every guarantee unless this analysis proves that it cannot tell. No form decides that for itself.
//!
//! | Guarantee | It is not demanded only if |
//! |---|---|
//! | Lanes move in step | There is no warp operation, and no hazard between two lanes: see `lockstep` |
//! | A warp gets on while another waits | No loop may wait, and the whole block reaches each barrier together |
//! | A block gets on while another waits | No loop may wait on global memory |

use super::facts::{self, Fact};
use super::waits::Wait;
use super::{Analysed, exits, lockstep};
use crate::ssa::*;
use rustc_hash::FxHashSet;

/// Why a guarantee is demanded.
#[derive(Clone, Copy)]
pub struct Demand {
    clause: &'static str,
    /// The instruction that shows it. An endless loop may have none.
    at: Option<Value>,
}

pub struct Demands {
    /// An operation whose result depends on which threads make up a warp.
    pub warp_operation: Option<Demand>,
    pub lockstep: Option<Demand>,
    /// A form that gives lockstep need do so only just before these instructions.
    pub meetings: FxHashSet<Value>,
    /// A form whose control flow is in step already need order the lanes' accesses only just before these.
    pub orderings: FxHashSet<Value>,
    pub waiting_loop: Option<Demand>,
    pub divergent_barrier: Option<Demand>,
    pub waiting_block: Option<Demand>,
    /// A loop in which several lanes may try for a lock.
    lock: Option<Demand>,
    /// A meeting that some of the block's threads may miss.
    divergent_meeting: Option<Demand>,
}

impl Demand {
    /// A clause about the kernel, with the file and line if those are known.
    pub fn explain(self, function: &Function) -> String {
        self.at.map_or(self.clause.into(), |at| function.locations.cite(self.clause, at))
    }
}

impl Demands {
    pub fn new(analysed: &Analysed) -> Self {
        let function = &analysed.function;
        let lockstep::Meetings { all: meetings, orderings } = lockstep::meetings(analysed);
        let blocks = &analysed.regions.cfg.order;
        let divergent: Vec<_> = blocks.iter().copied().filter(|block| analysed.partly_reached[block.index()]).collect();
        let first = |clause, blocks: &[BlockId], test: &dyn Fn(Value) -> bool| {
            function.values_in(blocks).find(|&value| test(value)).map(|at| Demand { clause, at: Some(at) })
        };
        let first_wait = |clause, test: &dyn Fn(&Wait) -> bool| {
            analysed.waits.iter().find(|wait| test(wait)).map(|wait| Demand { clause, at: wait.polls.first().copied() })
        };
        let meets = |value| meetings.contains(&value);
        let sees_warp = |value: Value| matches!(function[value].op, Op::Lane | Op::Ballot | Op::Shuffle);
        let is_barrier = |value: Value| function[value].op == Op::Barrier;
        let may_contend = |wait: &Wait| {
            wait.attempts(function).next().is_some()
                && !is_for_one_thread(analysed, analysed.regions.all[wait.region].header())
        };
        let warp_operation = first("it uses warp operations", blocks, &sees_warp);
        Self {
            warp_operation,
            lockstep: warp_operation
                .or_else(|| first("its lanes may pass values to each other in step", blocks, &meets)),
            waiting_loop: first_wait("it has a loop that may wait for another thread", &|_| true),
            divergent_barrier: first(
                "it has a barrier that some of a block's threads may not reach",
                &divergent,
                &is_barrier,
            ),
            waiting_block: first_wait("it has a loop that may wait for another block", &|wait| {
                wait.is_global(function)
            }),
            lock: first_wait("it has a loop that may take a lock", &may_contend),
            divergent_meeting: first("its lanes meet where some of a block may not be", &divergent, &meets),
            meetings,
            orderings,
        }
    }

    /// Why each warp must be able to get on by itself.
    pub fn independent_warps(&self) -> Option<Demand> {
        self.waiting_loop.or(self.divergent_barrier)
    }

    /// A gang has one program counter. If it held two warps, one could not wait for the other.
    pub fn allows_fused_warps(&self, function: &Function) -> bool {
        self.warp_operation.or(self.waiting_loop).is_none()
            && (self.divergent_barrier.is_none() || exits::explain_missed_barriers(function))
    }

    /// The parts of a warp would run one after the other.
    pub fn allows_split_warps(&self) -> bool {
        self.lockstep.is_none()
    }

    /// A barrier is a meeting of every warp's lanes, and so can stand for one wherever the whole block comes. But it
    /// also holds back a warp for which another may be waiting.
    pub fn allows_barriers_for_meetings(&self) -> bool {
        self.warp_operation.or(self.independent_warps()).or(self.divergent_meeting).is_none()
    }

    /// In lockstep, the lane that wins a lock could not release it until the others of its gang had won it too.
    pub fn wants_single_lanes(&self) -> bool {
        self.lock.is_some() && self.allows_split_warps()
    }

    /// A line for each guarantee that is demanded, and one for each meeting.
    pub fn describe(&self, function: &Function) -> String {
        let guarantees = [
            ("lockstep", self.lockstep),
            ("independent warps", self.independent_warps()),
            ("resident blocks", self.waiting_block),
        ];
        let line = |(name, demand): (&str, Option<Demand>)| {
            let place = demand?.at.map_or(String::new(), |at| format!(", at {}", function.line(at)));
            Some(format!("{name}: {}{place}\n", demand?.clause))
        };
        let meetings = function.values().filter(|value| self.meetings.contains(value));
        let meetings = meetings.map(|value| format!("meeting: {}\n", function.line(value)));
        guarantees.into_iter().filter_map(line).chain(meetings).collect()
    }
}

/// Whether the branches on the way to some code have fixed the thread's index, as `threadIdx.x == 0` does.
fn is_for_one_thread(Analysed { function, regions, setting, .. }: &Analysed, block: BlockId) -> bool {
    let is_fixed = |fact: &Fact| {
        fact.compare == if fact.holds { Compare::Eq } else { Compare::Ne } && function.constant(fact.right).is_some()
    };
    let indices = |fact: Fact| match &function[fact.left] {
        Inst { op: Op::Binary(Binary::Or), args, .. } if function.constant(fact.right) == Some(0) => args.to_vec(),
        _ => vec![fact.left],
    };
    let fixed =
        Vec::from_iter(facts::in_block(function, &regions.cfg, block).into_iter().filter(is_fixed).flat_map(indices));
    let is_known = |axis: u8| fixed.iter().any(|&index| function[index].op == Op::ThreadIndex(axis));
    (0..3).all(|axis| setting.shape.size(axis.into()) == Some(1) || is_known(axis))
}
