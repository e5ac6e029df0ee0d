//! Loops of one block whose rounds can be counted before they start, and the values that grow evenly in them.

use super::affine::Sum;
use super::regions::Regions;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Counted {
    pub block: BlockId,
    pub exit: BlockId,
    inside: FxHashSet<Value>,
    /// The phis to which each round adds a constant.
    pub steps: FxHashMap<Value, u64>,
    /// The loop goes on while the first operand compares so with the second.
    pub test: (Compare, [Value; 2]),
}

/// How a value changes from one round to the next.
#[derive(Clone, Copy)]
pub struct Growth {
    pub step: i64,
    /// It does so only until a narrower index wraps. See [`Counted::grows_evenly`].
    may_wrap: bool,
}

impl Counted {
    pub fn find(function: &Function, regions: &Regions, region: usize) -> Option<Self> {
        let &[block] = &regions.all[region].blocks[..] else { return None };
        let End::Branch(condition, yes, no) = function[block].end else { return None };
        let (&Op::Compare(order), &[left, right]) = (&function[condition].op, &function[condition].args[..]) else {
            return None;
        };
        let (test, exit) = match (yes == block, no == block) {
            (true, false) => ((order, [left, right]), no),
            (false, true) => ((opposite(order)?, [right, left]), yes),
            _ => return None,
        };
        let stands_alone = regions.cfg.predecessors(block).len() == 2 && regions.cfg.latches(exit).next().is_none();
        stands_alone.then_some(())?;
        let step = |phi: Value| {
            let next = Sum::of(function, function[phi].operand_from(block));
            let is_own =
                matches!(&next.terms[..], [only] if (only.value, only.factor) == (phi, 1) && only.extension.is_none());
            let ty = function[phi].ty;
            (is_own && (ty.is_integer() || ty.space().is_some()))
                .then(|| (phi, ty.signed(next.constant & ty.ones()) as u64))
        };
        let (inside, steps) = (function[block].insts.iter().copied().collect(), function.phis(block).filter_map(step));
        let found = Self { block, exit, inside, steps: steps.collect(), test };
        found.tested(function).map(|_| found)
    }

    /// The block from which the loop is entered. Its counter's phi says so even after that edge has been changed.
    pub fn entry(&self, function: &Function) -> BlockId {
        let mut sources = function[function[self.block].insts[0]].incoming().map(|(from, _)| from);
        sources.find(|&from| from != self.block).expect("a loop has a way in")
    }

    /// The operand of the test that changes, and by which the two come one nearer in each round.
    fn tested(&self, function: &Function) -> Option<Value> {
        let (order, [left, right]) = self.test;
        let steps = [self.growth(function, left)?.step, self.growth(function, right)?.step];
        match (order, steps) {
            (Compare::Eq, _) => None,
            _ if order.is_for_floats() => None,
            (_, [1, 0]) | (Compare::Ne, [-1, 0]) => Some(left),
            (_, [0, -1]) | (Compare::Ne, [0, 1]) => Some(right),
            _ => None,
        }
    }

    /// Gives nothing unless that is constant.
    pub fn growth(&self, function: &Function, value: Value) -> Option<Growth> {
        let (mut step, mut wrapping) = (0u64, 0);
        for term in Sum::of(function, value).terms {
            let own = match &term.extension {
                Some((_, inner)) => {
                    let parts =
                        inner.terms.iter().map(|part| Some(self.step_of(part.value)?.wrapping_mul(part.factor)));
                    let narrow = parts.collect::<Option<Vec<_>>>()?.into_iter().fold(0, u64::wrapping_add) as i32;
                    wrapping += usize::from(narrow != 0);
                    i64::from(narrow) as u64
                }
                None => self.step_of(term.value)?,
            };
            step = step.wrapping_add(own.wrapping_mul(term.factor));
        }
        let ty = function[value].ty;
        // The wraps of two indices could hide each other.
        (wrapping <= 1).then(|| Growth { step: ty.signed(step & ty.ones()), may_wrap: wrapping > 0 })
    }

    fn step_of(&self, leaf: Value) -> Option<u64> {
        if self.inside.contains(&leaf) { self.steps.get(&leaf).copied() } else { Some(0) }
    }

    /// Works out, before the loop, what a value that has a [`Growth`] will be after so many rounds.
    pub fn after(&self, b: &mut Builder, value: Value, rounds: Value) -> Value {
        let entry = self.entry(&b.function);
        let starts = self.steps.keys().map(|&phi| (phi, b.function[phi].operand_from(entry))).collect();
        self.after_from(b, &starts, value, rounds)
    }

    /// The same, from a round in which the phis have these values.
    pub fn after_from(&self, b: &mut Builder, starts: &FxHashMap<Value, Value>, value: Value, rounds: Value) -> Value {
        let inst = b.function[value].clone();
        if !self.inside.contains(&value) {
            return value;
        }
        let Some(&step) = self.steps.get(&value) else {
            let args = inst.args.iter().map(|&arg| self.after_from(b, starts, arg, rounds)).collect();
            return b.copy(Inst { args, ..inst });
        };
        let distance = b.mul(rounds, step);
        if inst.ty.space().is_some() {
            return b.offset(starts[&value], distance);
        }
        let distance = b.unsigned(distance, inst.ty);
        b.add(starts[&value], distance)
    }

    /// Whether a value of 64 bits keeps to its growth for so many rounds. Any wrap would show at the end.
    pub fn grows_evenly(&self, b: &mut Builder, value: Value, rounds: Value) -> Value {
        let Some(Growth { step, may_wrap: true }) = self.growth(&b.function, value) else { return b.boolean(true) };
        let none = b.constant(Type::I64, 0);
        let [first, last] = [none, rounds].map(|rounds| {
            let then = self.after(b, value, rounds);
            b.as_number(then)
        });
        let (distance, expected) = (b.sub(last, first), b.mul(rounds, step as u64));
        b.compare(Compare::Eq, distance, expected)
    }

    /// How many rounds are sure to follow the first, in 64 bits. There are fewer than 2^31, so that no distance overflows.
    pub fn later_rounds(&self, b: &mut Builder) -> Value {
        let tested = self.tested(&b.function).expect("the loop is counted");
        let (order, operands) = self.test;
        let none = b.constant(Type::I64, 0);
        let [left, right] = operands.map(|operand| self.after(b, operand, none));
        let step = self.growth(&b.function, tested).map(|growth| growth.step);
        let closes_from_below = (tested == operands[0]) == (step == Some(1));
        let gap = if closes_from_below { b.sub(right, left) } else { b.sub(left, right) };
        let gap = b.unsigned(gap, Type::I64);
        let rounds = b.add(gap, u64::from(matches!(order, Compare::SLe | Compare::ULe)));
        let rounds = b.least(Compare::ULt, rounds, i32::MAX as u64);
        let (goes_on, is_even) = (b.compare(order, left, right), self.grows_evenly(b, tested, rounds));
        let is_sure = b.and(goes_on, is_even);
        b.select(is_sure, rounds, 0)
    }
}

/// The comparison that, with its operands swapped, holds just when this one fails.
fn opposite(order: Compare) -> Option<Compare> {
    Some(match order {
        Compare::Eq => Compare::Ne,
        Compare::ULt => Compare::ULe,
        Compare::ULe => Compare::ULt,
        Compare::SLt => Compare::SLe,
        Compare::SLe => Compare::SLt,
        _ => return None,
    })
}
