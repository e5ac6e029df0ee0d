//! Finds *runs*: accesses by which each lane moves consecutive words, such as the members of a struct or of a `float4`.
//!
//! A run's loads are all made at its first, and its stores at its last. So nothing between them may touch the same memory.

use crate::analysis::affine::{Sum, Term, trailing_zeros};
use crate::analysis::bounds::upper_bound;
use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// So many runs may be open at once, which keeps the search linear.
const MOST_OPEN: usize = 24;
const DEPTH: u32 = 10;

pub struct Run {
    /// In order of address, and of the code.
    pub members: Vec<Value>,
    pub sums: Vec<Sum>,
    pub writes: bool,
    pub word_bytes: u32,
    mask: Option<Value>,
    space: Space,
}

/// A 32-bit index that must not wrap as so much is added to it.
pub struct Headroom {
    term: Term,
    needed: u32,
}

/// That of an access, in code that is linearised or not.
fn action(inst: &Inst) -> Option<Action> {
    match inst.op {
        Op::Masked(action) => Some(action),
        Op::Load(access) => Some(Action::Load(access)),
        Op::Store(access) => Some(Action::Store(access)),
        _ => None,
    }
}

/// For a load or a store that may be moved, whether it writes, and the size of what it moves.
fn movable(source: &Shaped, inst: &Inst) -> Option<(bool, u32)> {
    match action(inst)? {
        _ if source.is_uniform(inst.args[0]) => None,
        Action::Load(Access { volatile: false, .. }) => Some((false, inst.ty.bytes())),
        Action::Store(Access { volatile: false, .. }) => Some((true, source[inst.args[1]].ty.bytes())),
        _ => None,
    }
}

/// `cut` is given what is left of a run, and says how many words the next piece has.
pub fn find(source: &Shaped, cut: impl Fn(&Run) -> usize) -> Vec<Run> {
    let mut closed = Vec::new();
    for &block in &source.regions.cfg.order {
        let mut open: Vec<Run> = Vec::new();
        for &value in &source.function[block].insts {
            let inst = &source[value];
            let (reads, writes) = match action(inst) {
                Some(action) => (true, !matches!(action, Action::Load(Access { volatile: false, .. }))),
                None if matches!(inst.op, Op::Prefetch(_)) => continue,
                _ => (!inst.is_repeatable() && !inst.is_phi(), true),
            };
            if !reads {
                continue;
            }
            let is_plain = action(inst).is_some_and(Action::is_plain);
            let space = is_plain.then(|| source[inst.args[0]].ty.space()).flatten().unwrap_or(Space::Generic);
            let own = movable(source, inst).map(|(writes, word_bytes)| {
                let sums = vec![Sum::of(&source.function, inst.args[0])];
                let mask = inst.args.last().copied().filter(|_| matches!(inst.op, Op::Masked(_)));
                Run { members: vec![value], sums, writes, word_bytes, mask, space }
            });
            let continued = own.as_ref().and_then(|own| open.iter().position(|run| run.is_continued_by(own)));
            let continued = continued.map(|at| open.remove(at));
            closed.extend(open.extract_if(.., |run| run.space.may_be(space) && (writes || run.writes)));
            open.extend(own.map(|own| match continued {
                Some(mut run) => {
                    run.members.extend(own.members);
                    run.sums.extend(own.sums);
                    run
                }
                None => own,
            }));
            closed.extend((open.len() > MOST_OPEN).then(|| open.remove(0)));
        }
        closed.extend(open);
    }

    let mut pieces = Vec::new();
    for mut run in closed {
        while run.members.len() > 1 {
            let count = cut(&run);
            let piece =
                Run { members: run.members.drain(..count).collect(), sums: run.sums.drain(..count).collect(), ..run };
            pieces.extend((count > 1).then_some(piece));
        }
    }
    pieces
}

/// Moves the arithmetic on the addresses of each run of loads to before its first. They all have the same terms.
pub fn hoist_addresses(function: &mut Function, runs: &[Run]) {
    fn place(function: &Function, value: Value, unplaced: &mut FxHashSet<Value>, insts: &mut Vec<Value>) {
        if unplaced.remove(&value) {
            function[value].args.iter().for_each(|&arg| place(function, arg, unplaced, insts));
            insts.push(value);
        }
    }
    let starts: FxHashMap<_, _> = runs.iter().filter(|run| !run.writes).map(|run| (run.place(), run)).collect();
    for block in function.block_ids() {
        let old = std::mem::take(&mut function[block].insts);
        let (mut unplaced, mut insts): (FxHashSet<_>, _) = (old.iter().copied().collect(), Vec::new());
        for value in old {
            for &member in starts.get(&value).iter().flat_map(|run| &run.members) {
                place(function, function[member].args[0], &mut unplaced, &mut insts);
            }
            insts.extend(unplaced.take(&value));
        }
        function[block].insts = insts;
    }
}

impl Run {
    fn is_continued_by(&self, next: &Self) -> bool {
        let last = &self.sums[self.sums.len() - 1];
        (self.writes, self.word_bytes, self.mask, self.space) == (next.writes, next.word_bytes, next.mask, next.space)
            && last.distance_to(&next.sums[0]).is_some_and(|(distance, _)| distance == self.word_bytes.into())
    }

    pub fn bytes(&self) -> u32 {
        self.word_bytes * self.members.len() as u32
    }

    /// The member at which all are made.
    pub fn place(&self) -> Value {
        self.members[if self.writes { self.members.len() - 1 } else { 0 }]
    }

    /// What has yet to be shown, for the words to be consecutive. Gives nothing if an index moves too far.
    pub fn headrooms(&self, function: &Function) -> Option<Vec<Headroom>> {
        let (_, moved) = self.sums[0].distance_to(&self.sums[self.sums.len() - 1])?;
        let is_safe = |&(term, needed): &(&Term, u32)| {
            u64::from(needed) <= low_bits(trailing_zeros(function, term.value, DEPTH).min(31))
                || upper_bound(function, term.value, DEPTH).is_some_and(|bound| bound < 1 << 30)
        };
        let headroom = |(term, needed): (&Term, u32)| Headroom { term: term.clone(), needed };
        Some(moved.into_iter().filter(|entry| !is_safe(entry)).map(headroom).collect())
    }

    /// Whether any two lanes' rows are the same or do not overlap at all. If so, the order of their words cannot matter.
    pub fn is_tiled(&self, source: &Shaped) -> bool {
        let unit = |term: &Term| {
            let inner = term
                .extension
                .as_ref()
                .map(|(_, inner)| inner.terms.iter().filter(|part| !source.is_uniform(part.value)));
            let inner = inner.and_then(|parts| parts.map(|part| part.factor.trailing_zeros()).min()).unwrap_or(0);
            term.factor.wrapping_shl(inner.min(31))
        };
        let is_aligned = |align: u32| self.bytes().is_power_of_two() && align >= self.bytes();
        if matches!(source[self.members[0]].op, Op::Masked(Action::Store(access)) if is_aligned(access.align)) {
            return true;
        }
        let mut varying = self.sums[0].terms.iter().filter(|term| !source.is_uniform(term.value));
        varying.all(|term| {
            unit(term).is_multiple_of(self.bytes().into())
                && (self.bytes().is_power_of_two() || term.extension.is_some())
        })
    }
}

impl Headroom {
    /// Whether the active lanes have it.
    pub fn is_there(&self, source: &Shaped, b: &mut Builder, mask: Value) -> Value {
        let wraps = self.term.would_wrap(b, self.needed);
        let wrapping = b.on_mask(Mask::Where, wraps);
        let wrapping = b.and(wrapping, mask);
        let any = source.any(b, wrapping);
        b.not(any)
    }
}
