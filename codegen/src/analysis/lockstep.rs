//! Finds where the lanes of a warp must *meet*: the instructions that a lane may start only when the others have done
//! all that comes before.
//!
//! Votes, shuffles and warp barriers are meetings by their nature. Any other is the later half of a *hazard*: two
//! accesses with no barrier or meeting between them, of which one writes, and with which two lanes may touch the same
//! byte. A wavefront makes them in order, so a program can rely on that without saying so. Through plain global memory
//! that would be a race, so there a hazard also needs a volatile access, or a fence between the two, or that both belong
//! to `redundant` updates.
//!
//! A call counts as a write to anywhere. There is no hazard within one: `llvm-passes` inlines what could hold any.
//!
//! The search is a forward dataflow over the accesses that nothing has yet ordered. A barrier or a meeting empties that
//! set, unless some lanes may go round it and come back. For those lanes it has ordered nothing.

use super::cfg::reaching;
use super::{Analysed, overlap, redundant, spaces};
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Beyond this many unordered accesses, only their kinds are kept. Beyond this many questions to `overlap`, the answer
/// is taken to be yes. Both keep the cost linear, and can only add meetings.
const MOST_UNORDERED: usize = 48;
const MOST_QUESTIONS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    writes: bool,
    may_be_shared: bool,
    /// It is volatile, or a fence has followed it. It then counts in global memory too.
    is_published: bool,
    is_redundant: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unordered {
    /// `lap` is the outermost loop that has gone round since.
    Access {
        kind: Kind,
        access: Value,
        lap: Option<usize>,
    },
    Many(Kind),
    /// A barrier that some lanes may have missed. A warp passes it as one, so those lanes must not run on to the next.
    MissedBarrier,
}

type State = BTreeSet<Unordered>;

struct Search<'a> {
    analysed: &'a Analysed,
    function: &'a Function,
    homes: Vec<Option<BlockId>>,
    shared_escapes: bool,
    /// Whether anything in the kernel makes accesses to global memory count.
    publishes: bool,
    redundant: FxHashSet<Value>,
    answers: FxHashMap<([Value; 2], Option<usize>), bool>,
    found: Meetings,
}

#[derive(Default)]
pub struct Meetings {
    pub all: FxHashSet<Value>,
    /// Those that follow an access which nothing has yet ordered, and the fences that do.
    pub orderings: FxHashSet<Value>,
}

pub fn meetings(analysed: &Analysed) -> Meetings {
    let function = &analysed.function;
    let publishes = |inst: &Inst| {
        is_fence(&inst.op) || inst.op.is_volatile() && function.accessed_space(inst) != Some(Space::Private)
    };
    let mut search = Search {
        analysed,
        function,
        homes: function.homes(),
        shared_escapes: spaces::escapes(function, Space::Shared),
        publishes: function.any(publishes),
        redundant: redundant::updates(analysed),
        answers: FxHashMap::default(),
        found: Meetings::default(),
    };
    search.run();
    search.found
}

fn is_meeting(op: &Op) -> bool {
    matches!(op, Op::Ballot | Op::Shuffle | Op::WarpBarrier)
}

fn is_fence(op: &Op) -> bool {
    is_meeting(op) || matches!(op, Op::Fence(..) | Op::Clobber)
}

impl Unordered {
    fn published(mut self) -> Self {
        if let Self::Access { kind, .. } | Self::Many(kind) = &mut self {
            kind.is_published = true;
        }
        self
    }

    fn after_round_of(mut self, region: usize) -> Self {
        if let Self::Access { lap, .. } = &mut self {
            // An outer loop has the lower number.
            *lap = Some(lap.map_or(region, |lap| lap.min(region)));
        }
        self
    }

    fn summary(self) -> Self {
        if let Self::Access { kind, .. } = self { Self::Many(kind) } else { self }
    }
}

/// Adds to a state, and says whether that changed it.
fn add(state: &mut State, entry: Unordered) -> bool {
    if state.contains(&entry) || state.contains(&entry.summary()) {
        return false;
    }
    state.insert(if state.len() < MOST_UNORDERED { entry } else { entry.summary() })
}

impl Search<'_> {
    /// States and meetings only ever grow, so this ends. A state may keep an access that a later meeting has ordered.
    fn run(&mut self) {
        let regions = &self.analysed.regions;
        let bypassed = self.bypassed();
        let mut states = vec![State::new(); self.function.block_count()];
        let mut pending: BTreeSet<_> = (0..regions.cfg.order.len()).collect();
        while let Some(place) = pending.pop_first() {
            let block = regions.cfg.order[place];
            let after = self.through(block, states[block.index()].clone(), bypassed[block.index()]);
            for to in self.function[block].end.successors() {
                let goes_round = regions.cfg.place(to) <= place;
                for &entry in &after {
                    let entry = if goes_round { entry.after_round_of(regions.innermost(to)) } else { entry };
                    if add(&mut states[to.index()], entry) {
                        pending.insert(regions.cfg.place(to));
                    }
                }
            }
        }
    }

    /// For each block, whether lanes that miss it may later join those that ran it, with something left to order. They
    /// join at its iterated dominance frontier, or after a loop that they leave at different times.
    fn bypassed(&self) -> Vec<bool> {
        let Analysed { regions, divergence, partly_reached, .. } = self.analysed;
        let matters = |&value: &Value| self.function[value].op == Op::Barrier || self.kind(value).is_some();
        let has_more = reaching(self.function, |block| self.function[block].insts.iter().any(matters));
        let frontiers = regions.cfg.frontiers();
        let mut bypassed = vec![false; self.function.block_count()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in regions.cfg.order.iter().rev().filter(|block| partly_reached[block.index()]) {
                let rejoins =
                    |join: &BlockId| bypassed[join.index()] || divergence.mixed[join.index()] && has_more[join.index()];
                let is_bypassed = frontiers[block.index()].iter().any(rejoins)
                    || regions.loops_round(block).any(|region| divergence.regions[region].splits);
                changed |= std::mem::replace(&mut bypassed[block.index()], is_bypassed) != is_bypassed;
            }
        }
        bypassed
    }

    /// The state at the end of a block, from that at its start.
    fn through(&mut self, block: BlockId, mut unordered: State, is_bypassed: bool) -> State {
        // What is ordered only for the lanes that run this block.
        let mut ordered = State::new();
        for &value in &self.function[block].insts {
            let op = &self.function[value].op;
            let kind = self.kind(value);
            if is_fence(op) {
                for state in [&mut unordered, &mut ordered] {
                    *state = state.iter().map(|entry| entry.published()).collect();
                }
            }
            let meets = match (op, kind) {
                _ if is_meeting(op) || self.found.all.contains(&value) => true,
                (Op::Barrier, _) => unordered.contains(&Unordered::MissedBarrier),
                // Here the whole block can meet, which may not be so at the access that follows.
                (Op::Fence(..), _) => !unordered.is_empty() && !self.analysed.partly_reached[block.index()],
                (_, Some(kind)) => unordered.iter().any(|&earlier| self.is_hazard(earlier, value, kind)),
                _ => false,
            };
            if meets {
                self.found.all.insert(value);
            }
            let follows_access = unordered.iter().any(|&entry| entry != Unordered::MissedBarrier);
            if follows_access && (meets || matches!(op, Op::Fence(..))) {
                self.found.orderings.insert(value);
            }
            if meets || *op == Op::Barrier {
                std::mem::take(&mut unordered).into_iter().for_each(|entry| _ = add(&mut ordered, entry));
            }
            if *op == Op::Barrier {
                ordered.insert(Unordered::MissedBarrier);
            }
            if let Some(kind) = kind {
                add(&mut unordered, Unordered::Access { kind, access: value, lap: None });
            }
        }
        if is_bypassed {
            ordered.into_iter().for_each(|entry| _ = add(&mut unordered, entry));
        }
        unordered
    }

    /// Gives nothing for an instruction that can be no half of a hazard.
    fn kind(&self, value: Value) -> Option<Kind> {
        let inst = &self.function[value];
        let space = match inst.op {
            Op::Call(callee) => self.analysed.setting.accesses_memory[callee as usize].then_some(Space::Generic)?,
            _ => self.function.accessed_space(inst).filter(|&space| space != Space::Private)?,
        };
        let may_be_shared = space == Space::Shared || space == Space::Generic && self.shared_escapes;
        let writes = inst.op.writes() || !inst.op.is_access();
        let is_redundant = self.redundant.contains(&value);
        let kind = Kind { writes, may_be_shared, is_published: inst.op.is_volatile(), is_redundant };
        (may_be_shared || self.publishes || is_redundant).then_some(kind)
    }

    fn is_hazard(&mut self, earlier: Unordered, later: Value, later_kind: Kind) -> bool {
        let (Unordered::Access { kind, .. } | Unordered::Many(kind)) = earlier else { return false };
        let counts = kind.may_be_shared && later_kind.may_be_shared
            || kind.is_redundant && later_kind.is_redundant
            || kind.is_published
            || later_kind.is_published;
        if !counts || !(kind.writes || later_kind.writes) {
            return false;
        }
        let Unordered::Access { access, lap, .. } = earlier else { return true };
        let accesses = [access, later];
        if accesses.iter().any(|&access| !self.function[access].op.is_access()) {
            return true;
        } else if self.are_apart(accesses) || self.commute(accesses) {
            return false;
        }
        let may_ask = self.answers.len() < MOST_QUESTIONS;
        let ask = || !may_ask || overlap::is_possible(self.analysed, &self.homes, accesses, lap);
        *self.answers.entry((accesses, lap)).or_insert_with(ask)
    }

    /// Whether they are in different kinds of memory, or different variables.
    fn are_apart(&self, accesses: [Value; 2]) -> bool {
        let addresses = accesses.map(|access| self.function[access].args[0]);
        match addresses.map(|address| overlap::shared_variable(self.function, address)) {
            [Some(first), Some(second)] => first != second,
            _ => {
                let spaces = addresses.map(|address| self.function[address].ty.space());
                matches!(spaces, [Some(first), Some(second)] if !first.may_be(second))
            }
        }
    }

    /// Whether they are atomic updates whose order nothing can see.
    fn commute(&self, accesses: [Value; 2]) -> bool {
        let updates = accesses.map(|access| match self.function[access].op {
            Op::Atomic(Atomic { update, .. }) if !self.analysed.used[access.index()] => {
                Some((if update == Update::Sub { Update::Add } else { update }, self.function[access].ty))
            }
            _ => None,
        });
        let overwrites =
            |update| matches!(update, Update::Store | Update::Exchange | Update::CompareExchange | Update::Nand);
        matches!(updates, [Some(first), Some(second)] if first == second && !overwrites(first.0))
    }
}
