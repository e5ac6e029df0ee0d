//! Strip-mines the loops in which each thread walks along a row of its own, as in `sum += a[i * n + j]`.
//!
//! One round of such a loop is a gather. Several rounds in a line are a run of words for each lane, which `accesses` moves
//! as whole vectors with a transpose. So the loop gets unrolled copies before it, and itself runs only what they leave.
//!
//! A store between two loads would end their run. A strip therefore makes its stores last, where `hazards` allows.
//! The lanes test that before the loop, and vote, so that its counter stays uniform.

mod hazards;

use super::accesses::guesses::is_worth_testing;
use crate::BlockShape;
use crate::analysis::induction::Counted;
use crate::analysis::patterns::Patterns;
use crate::analysis::regions::OUTERMOST;
use crate::analysis::samples;
use crate::gang::Shaped;
use crate::passes::canonical;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use hazards::Hazards;
use rustc_hash::{FxHashMap, FxHashSet};

/// A shorter strip gains too little.
const FEWEST_ROUNDS: usize = 4;
/// The most instructions in one strip, and in all of a function's.
const LONGEST_STRIP: usize = 400;
const GROWTH: usize = 1500;

pub struct Walk {
    counted: Counted,
    hazards: Hazards,
    /// Those of the longer strip. One with a quarter as many may follow it.
    rounds: usize,
    /// The loads and stores that become rows.
    pub walking: Vec<Value>,
}

/// A loop that has one of the `meetings` keeps the order of its accesses.
pub fn find(source: &Shaped, shape: BlockShape, meetings: &FxHashSet<Value>) -> Vec<Walk> {
    let Shaped { function, regions, .. } = source;
    let loops = (0..regions.all.len()).filter(|&region| region != OUTERMOST && !function.signature.is_cold);
    let mut patterns = None;
    let mut room = GROWTH;
    let walk = |region| {
        let counted = Counted::find(function, regions, region)?;
        let body = &function[counted.block].insts;
        let is_plain =
            |value: &Value| source[*value].is_phi() || source[*value].is_plain() && !meetings.contains(value);
        // Bounds that differ between lanes mostly leave rows of one length, unless they are shared or come from memory.
        let is_own = |&bound: &Value| !source.is_uniform(bound) && is_worth_testing(source, bound);
        let is_even = !source.divergence.regions[region].splits || counted.test.1.iter().all(is_own);
        (is_even && body.iter().all(is_plain)).then_some(())?;
        let hazards = Hazards::of(function, &counted)?;

        let patterns = &*patterns.get_or_insert_with(|| Patterns::new(source, shape));
        let rows = body.iter().filter_map(|&value| Some((value, row_words(source, patterns, &counted, value)?)));
        let (walking, words): (Vec<_>, Vec<_>) = rows.filter(|&(_, words)| words >= FEWEST_ROUNDS).unzip();
        let most = words.into_iter().min()?.min(LONGEST_STRIP.min(room) / body.len());
        let rounds = 1 << most.checked_ilog2()?;
        (rounds >= FEWEST_ROUNDS).then(|| {
            room -= rounds * body.len();
            Walk { counted, hazards, rounds, walking }
        })
    };
    loops.filter_map(walk).collect()
}

/// If an access moves by one word in each round, the longest row that would serve it.
fn row_words(source: &Shaped, patterns: &Patterns, counted: &Counted, access: Value) -> Option<usize> {
    let inst = &source[access];
    let (&address, bytes) =
        (inst.args.first().filter(|_| inst.op.is_access())?, source.function.accessed_type(inst).bytes());
    (counted.growth(&source.function, address)?.step.unsigned_abs() == bytes.into()).then_some(())?;
    // Stores become rows only where the lanes are evenly spaced.
    (!inst.op.writes() || is_worth_testing(source, address)).then_some(())?;
    let lanes = samples::of(source, patterns, address)?;
    let mut gaps: Vec<_> = lanes.windows(2).map(|pair| (pair[1].wrapping_sub(pair[0]) as i64).unsigned_abs()).collect();
    gaps.sort();
    Some((gaps.get(gaps.len() / 4)?.min(&LINE.into()) / u64::from(bytes)).min(WIDTH.into()) as usize)
}

/// Gives nothing if there is no such loop.
pub fn run(source: &Shaped, shape: BlockShape, meetings: &FxHashSet<Value>) -> Option<Function> {
    let walks = find(source, shape, meetings);
    let mut function = (!walks.is_empty()).then(|| source.function.clone())?;
    function.edit(|b| walks.iter().for_each(|walk| walk.write(b)));
    canonical::run(&mut function);
    Some(function)
}

impl Walk {
    fn write(&self, b: &mut Builder) {
        let (counted @ &Counted { block, exit, .. }, entry) = (&self.counted, self.counted.entry(&b.function));
        let start = b.function.split_edge(entry, block);
        b.switch_to(start);
        b.location = b.function[block].insts.last().and_then(|&last| b.function.locations.get(last));
        let later = counted.later_rounds(b);
        let mut left = b.add(later, 1);
        let lengths = [self.rounds, self.rounds / 4].into_iter().filter(|&rounds| rounds > 1);
        if !self.hazards.is_empty() {
            let shortest = b.constant(Type::I64, lengths.clone().next_back().unwrap_or(self.rounds) as u64);
            let is_long = b.compare(Compare::ULe, shortest, left);
            left = b.if_then_or(is_long, |b| {
                let has_hazard = self.hazards.test(b, counted, later);
                let (none, is_unsafe) = (b.constant(Type::I64, 0), b.in_any_lane(has_hazard));
                vec![(b.select(is_unsafe, none, left), none)]
            })[0];
        }

        // These pass from strip to strip: the loop's phis, what it would leave for its exit, and whether it goes on.
        let [phis, leaving] = [block, exit].map(|at| Vec::from_iter(b.function.phis(at)));
        let mut carried: Vec<_> = phis.iter().map(|&phi| b.as_for(phi, b.function[phi].operand_from(start))).collect();
        carried.extend(leaving.iter().map(|&phi| b.constant(b.ty(phi), 0)));
        carried.push(b.boolean(true));
        for rounds in lengths {
            let strips = b.lshr(left, u64::from(rounds.ilog2()));
            left = b.and(left, rounds as u64 - 1);
            let has_any = b.is_set(strips);
            carried = b.if_then_or(has_any, |b| {
                let mut results = Vec::new();
                b.repeat(&[&[strips], &carried[..phis.len()]].concat(), |b, now| {
                    results = self.strip(b, rounds, &now[1..], &leaving);
                    let fewer = b.sub(now[0], 1);
                    ([&[fewer], &results[..phis.len()]].concat(), b.is_set(fewer))
                });
                results.into_iter().zip(carried.iter().copied()).collect()
            });
        }
        let end = b.block();
        b.end(End::Branch(carried[carried.len() - 1], block, exit));
        b.function.retain_incoming(block, |from| from == block);
        phis.iter().chain(&leaving).zip(carried).for_each(|(&phi, value)| b.add_incoming(phi, end, value));
    }

    /// Writes so many rounds, from these values of the phis. Gives all that is carried.
    fn strip(&self, b: &mut Builder, rounds: usize, first: &[Value], leaving: &[Value]) -> Vec<Value> {
        let block = self.counted.block;
        let (phis, body) = (Vec::from_iter(b.function.phis(block)), b.function[block].insts.clone());
        let (mut now, mut copies) = (first.to_vec(), FxHashMap::default());
        let copy_of = |copies: &FxHashMap<Value, Value>, value: Value| copies.get(&value).copied().unwrap_or(value);
        let (mut stores, loaded) = (Vec::new(), self.descending_loads(b, rounds, first));
        // What each store was last given.
        let mut stored = FxHashMap::default();
        for round in 0..rounds {
            copies.extend(phis.iter().copied().zip(now));
            for (place, &value) in body.iter().enumerate().skip(phis.len()) {
                let inst = b.recall(value, &copies);
                let forwarded = self.hazards.forwarded.get(&value).and_then(|store| stored.get(store)).copied();
                match inst.op {
                    Op::Store(_) => {
                        stored.insert(value, inst.args[1]);
                        let order = if self.descends(b, value) { rounds - round } else { round };
                        stores.push(((place, order), b.location, inst));
                    }
                    _ => {
                        let known = forwarded.or_else(|| Some(loaded.get(&value)?[round]));
                        copies.insert(value, known.unwrap_or_else(|| b.copy(inst)));
                    }
                }
            }
            let next = |&phi: &Value| match self.counted.steps.contains_key(&phi) {
                true => self.in_round(b, phi, round + 1, first),
                false => b.as_for(phi, copy_of(&copies, b.function[phi].operand_from(block))),
            };
            now = phis.iter().map(next).collect();
        }
        stores.sort_by_key(|&(place, ..)| place);
        for (at, ((place, _), location, inst)) in stores.iter().enumerate() {
            let is_overwritten =
                stores.get(at + 1).is_some_and(|next| next.0.0 == *place && next.2.args[0] == inst.args[0]);
            if !is_overwritten {
                b.location = *location;
                b.copy(inst.clone());
            }
        }
        now.extend(leaving.iter().map(|&phi| b.as_for(phi, copy_of(&copies, b.function[phi].operand_from(block)))));
        let End::Branch(condition, yes, _) = b.function[block].end else { unreachable!("the loop is counted") };
        now.push(b.xor(copy_of(&copies, condition), u64::from(yes != block)));
        now
    }

    /// It is reckoned from the strip's start, so that addresses differ only by constants.
    fn in_round(&self, b: &mut Builder, value: Value, round: usize, first: &[Value]) -> Value {
        let (starts, round) = (
            b.function.phis(self.counted.block).zip(first.iter().copied()).collect(),
            b.constant(Type::I64, round as u64),
        );
        self.counted.after_from(b, &starts, value, round)
    }

    fn descends(&self, b: &Builder, access: Value) -> bool {
        let growth = || self.counted.growth(&b.function, b.function[access].args[0]);
        self.walking.contains(&access) && growth().is_some_and(|growth| growth.step < 0)
    }

    /// A run's words must be in order of address, so these are made before all else. Gives each round's result.
    fn descending_loads(&self, b: &mut Builder, rounds: usize, first: &[Value]) -> FxHashMap<Value, Vec<Value>> {
        let mut loaded = FxHashMap::default();
        for &access in &self.walking {
            let inst = b.function[access].clone();
            if inst.op.reads() && self.descends(b, access) && !self.hazards.forwarded.contains_key(&access) {
                b.location = b.function.locations.get(access);
                let load = |round| {
                    let address = self.in_round(b, inst.args[0], round, first);
                    b.emit(inst.op.clone(), inst.ty, &[address])
                };
                let mut results: Vec<_> = (0..rounds).rev().map(load).collect();
                results.reverse();
                loaded.insert(access, results);
            }
        }
        loaded
    }
}
