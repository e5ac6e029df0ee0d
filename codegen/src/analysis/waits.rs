//! Finds the loops that may wait for another thread.
//!
//! A loop waits only if its end depends on memory that another thread changes meanwhile. So the search starts from the
//! loop's exits, takes the backward slice of all that decides them, and looks there for *polls*: the reads that are
//! meant to see such a change. A bounded loop counts too, since it may be a wait with a time limit.
//!
//! | Read | It is a poll |
//! |---|---|
//! | Atomic or volatile | Always |
//! | Plain, or a call | If the loop has a fence, an acquiring atomic or a compiler barrier, or if nothing else could end it |
//! | Plain, of shared memory | Not if each round has a barrier, which lets the block's other threads run anyway |

use super::facts::{self, Fact};
use super::regions::{Region, Regions};
use crate::ssa::*;
use rustc_hash::FxHashSet;

pub struct Wait {
    pub region: usize,
    /// It is empty only for a loop with no exit, which can end only with the launch.
    pub polls: Vec<Value>,
    /// Something of its own may end it too, such as a count of its rounds.
    pub advances: bool,
}

impl Wait {
    /// Whether a thread of another block, or the host, could end it.
    pub fn is_global(&self, function: &Function) -> bool {
        self.polls.is_empty()
            || self.polls.iter().any(|&poll| function.accessed_space(&function[poll]) != Some(Space::Shared))
    }

    /// The polls that try to take a lock.
    pub fn attempts(&self, function: &Function) -> impl Iterator<Item = Value> {
        self.polls.iter().copied().filter(|&poll| match function[poll].op {
            Op::Atomic(Atomic { update: Update::Exchange | Update::CompareExchange, .. }) => true,
            Op::Atomic(Atomic { update: Update::Or, .. }) => function.constant(function[poll].args[1]) != Some(0),
            _ => false,
        })
    }
}

pub fn find(function: &Function, regions: &Regions) -> Vec<Wait> {
    let homes = function.homes();
    let examine = |(index, region)| {
        let body = Loop { function, regions, homes: &homes, index, region, latch: regions.latch(index) };
        (!body.is_lock_free()).then(|| body.wait()).filter(|wait| !wait.polls.is_empty() || region.exits.is_empty())
    };
    regions.loops().filter_map(examine).collect()
}

struct Loop<'a> {
    function: &'a Function,
    regions: &'a Regions,
    homes: &'a [Option<BlockId>],
    index: usize,
    region: &'a Region,
    latch: BlockId,
}

impl Loop<'_> {
    fn values(&self) -> impl Iterator<Item = Value> {
        self.function.values_in(&self.region.blocks)
    }

    fn home(&self, value: Value) -> Option<BlockId> {
        self.homes[value.index()].filter(|&home| self.regions.contains(self.index, home))
    }

    fn is_carried(&self, value: Value) -> bool {
        self.function[value].is_phi() && self.home(value) == Some(self.region.header())
    }

    fn is_in_every_round(&self, block: BlockId) -> bool {
        self.regions.cfg.dominates(block, self.latch)
    }

    fn wait(&self) -> Wait {
        let function = self.function;
        let slice = self.slice_of_exits();
        let is_fenced = self.values().any(|value| match function[value].op {
            Op::Atomic(atomic) => !matches!(atomic.order, Order::Relaxed | Order::Release),
            ref op => matches!(op, Op::Fence(..) | Op::Clobber | Op::WarpBarrier),
        });
        let sets_variable = |inst: &Inst| inst.op.writes() && function.accessed_space(inst) == Some(Space::Private);
        let advances = slice.iter().any(|&value| self.is_carried(value) || sets_variable(&function[value]));
        let has_barrier = self.region.blocks.iter().any(|&at| function.has_barrier(at) && self.is_in_every_round(at));
        let is_poll = |&value: &Value| {
            let inst = &function[value];
            match (&inst.op, function.accessed_space(inst)) {
                (Op::Call(_), _) => is_fenced || !advances,
                (_, None | Some(Space::Private)) => false,
                (Op::Load(Access { volatile: false, .. }), Some(space)) => {
                    (is_fenced || !advances) && !(has_barrier && space == Space::Shared)
                }
                (op, _) => op.reads(),
            }
        };
        let used: FxHashSet<_> = self.region.blocks.iter().flat_map(|&block| function.uses_in(block)).collect();
        let decides =
            |value: &Value| slice.contains(value) && (used.contains(value) || function[*value].ty == Type::TUPLE);
        Wait { region: self.index, polls: self.values().filter(decides).filter(is_poll).collect(), advances }
    }

    /// The loop's values that may decide when a thread leaves it.
    ///
    /// Control dependence is coarse: whatever does not happen in every round is taken to depend on all the loop's
    /// branches. A read is taken to depend on every write of the loop to the same kind of memory.
    fn slice_of_exits(&self) -> FxHashSet<Value> {
        let function = self.function;
        let condition = |block: &BlockId| function[*block].end.operand();
        let leaves =
            |block: &&BlockId| function[**block].end.successors().iter().any(|to| self.region.exits.contains(to));
        let exiting = || self.region.blocks.iter().filter(leaves);

        let mut slice = FxHashSet::default();
        let mut pending: Vec<_> = exiting().filter_map(condition).collect();
        let mut branches: Vec<_> = self.region.blocks.iter().filter_map(condition).collect();
        let is_call = |value: Value| matches!(function[value].op, Op::Call(_));
        let space_of =
            |value| if is_call(value) { Some(Space::Generic) } else { function.accessed_space(&function[value]) };
        let mut writes: Vec<_> = self.values().filter(|&value| is_call(value) || function[value].op.writes()).collect();
        let mut spaces_read = FxHashSet::default();
        if !exiting().all(|&block| self.is_in_every_round(block)) {
            pending.append(&mut branches);
        }
        while let Some(value) = pending.pop() {
            let Some(home) = self.home(value).filter(|_| slice.insert(value)) else { continue };
            let inst = &function[value];
            pending.extend(&inst.args);
            let may_write = is_call(value) || inst.op.writes();
            if inst.is_phi() && !self.is_carried(value) || may_write && !self.is_in_every_round(home) {
                pending.append(&mut branches);
            }
            if let Some(space) =
                space_of(value).filter(|&space| (is_call(value) || inst.op.reads()) && spaces_read.insert(space))
            {
                let may_alias = |write: &mut Value| space_of(*write).is_some_and(|other| other.may_be(space));
                pending.extend(writes.extract_if(.., may_alias));
            }
        }
        slice
    }

    /// Whether the loop goes round only when a compare-and-swap has failed, though it expected what the thread last saw
    /// there. Another thread has then got on, and a thread that runs alone leaves within two rounds.
    fn is_lock_free(&self) -> bool {
        let function = self.function;
        let is_retry = |seen: Value, expected: Value| {
            let Inst { op: Op::Atomic(Atomic { update: Update::CompareExchange, .. }), args, .. } = &function[seen]
            else {
                return false;
            };
            let source = &function[expected];
            let is_last_seen = match source.op {
                Op::Phi(_) => {
                    let is_fixed = self.home(args[0]).is_none();
                    is_fixed && self.is_carried(expected) && self.bits(source.operand_from(self.latch)) == seen
                }
                Op::Load(_) | Op::Atomic(Atomic { update: Update::Load, .. }) => {
                    self.home(expected).is_some() && source.args[0] == args[0]
                }
                _ => false,
            };
            is_last_seen && self.home(seen).is_some() && self.bits(args[2]) == expected
        };
        let shows_failure = |fact: &Fact| {
            let [left, right] = [fact.left, fact.right].map(|value| self.bits(value));
            let differ = match fact.compare {
                Compare::Eq | Compare::FEq => !fact.holds,
                Compare::Ne | Compare::FNe => fact.holds,
                _ => false,
            };
            differ && (is_retry(left, right) || is_retry(right, left))
        };
        facts::on_edge(function, &self.regions.cfg, self.latch, self.region.header()).iter().any(shows_failure)
    }

    /// The value whose bits these are.
    fn bits(&self, mut value: Value) -> Value {
        while matches!(self.function[value].op, Op::Copy | Op::Cast(Cast::Bits | Cast::PtrToInt | Cast::IntToPtr)) {
            value = self.function[value].args[0];
        }
        value
    }
}
