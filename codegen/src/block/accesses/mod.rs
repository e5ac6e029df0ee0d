//! Chooses how a CPU makes each masked access: once for the gang, as whole vectors, or lane by lane.
//!
//! Where the best way depends on the mask or on a stride's guard, the code tests for it and falls back on a slower one.

mod atomics;
mod columns;
mod flat;
pub mod guesses;
mod rows;
mod runs;
mod scattered;
mod segments;
mod skews;
mod spans;
mod windows;
mod words;

pub use atomics::combines;
pub use scattered::Unrolling;
pub use spans::contiguous_step;

use super::cpu::Cpu;
use super::quotients;
use super::streams::Streams;
use crate::BlockShape;
use crate::analysis::patterns::Patterns;
use crate::gang::{Shaped, versions};
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Lanes this many elements apart are still read as whole vectors, and picked out.
const WIDEST_STEP: i64 = 4;
/// A function with more accesses whose strides depend on quotients would be slow to build with a second test for each.
const MOST_SPLIT: usize = 96;

/// One masked access.
struct Choice<'a> {
    source: &'a Shaped,
    patterns: &'a Patterns,
    streams: &'a Streams<'a>,
    cpu: Cpu,
    /// The instruction itself.
    value: Value,
    action: Action,
    /// The type of what each lane reads or writes.
    ty: Type,
    address: Value,
    operands: &'a [Value],
    mask: Value,
    /// Whether accesses that go lane by lane may be unrolled here.
    may_unroll: bool,
    /// Few gangs come here.
    is_rare: bool,
    /// It is a member of a [flat] run.
    is_flat: bool,
    /// Its stride depends on [quotients].
    is_split: bool,
    /// See [skews].
    skew: u8,
}

pub use words::widen;

/// The accesses of one thread's code that are likely to be made as rows.
pub fn in_rows(source: &Shaped) -> impl Iterator<Item = Value> {
    let is_regular = |run: &runs::Run| source.stride(source[run.members[0]].args[0]).is_some();
    rows::find(source).into_iter().filter(is_regular).flat_map(|run| run.members)
}

pub fn choose(source: &Shaped, streams: &Streams<'_>, shape: BlockShape, cpu: Cpu, unrolling: Unrolling) -> Function {
    let used = source.function.used();
    let homes = source.function.homes();
    let patterns = Patterns::new(source, shape);
    let is_rare = versions::for_few_gangs(source);
    let runs = if source.function.signature.is_cold { Vec::new() } else { rows::find(source) };
    let flat = flat::find(source, &runs);
    let skews = skews::find(source);
    let is_split = |&value: &Value| {
        matches!(source[value].op, Op::Masked(_)) && !quotients::behind(source, source[value].args[0]).is_empty()
    };
    let split: FxHashSet<_> = source.function.values().filter(is_split).collect();
    let choice = |value: Value| {
        let inst = &source[value];
        let (&Op::Masked(action), &[address, ref operands @ .., mask]) = (&inst.op, &inst.args[..]) else {
            return None;
        };
        let home = homes[value.index()]?;
        Some(Choice {
            source,
            patterns: &patterns,
            streams,
            cpu,
            value,
            action: if source[address].ty.points_within_block() { action.unshared() } else { action },
            ty: operands.first().map_or(inst.ty, |&operand| source[operand].ty),
            address,
            operands,
            mask,
            may_unroll: unrolling.applies(&source.regions, home) && !is_rare[home.index()],
            is_rare: is_rare[home.index()],
            is_flat: flat.contains(&value),
            is_split: split.len() <= MOST_SPLIT && split.contains(&value),
            skew: skews.get(&value).copied().unwrap_or(0),
        })
    };
    let mut function = source.function.clone();
    runs::hoist_addresses(&mut function, &runs);
    let runs: FxHashMap<_, _> =
        runs.iter().flat_map(|run| run.members.iter().map(move |&member| (member, run))).collect();
    // The results of the loads that have been made with an earlier one.
    let mut made = FxHashMap::default();
    function.expand_values(|b, value| {
        let own = choice(value)?;
        let alone = |b: &mut Builder, own: &Choice<'_>| own.make(b, used[own.value.index()]);
        let result = match runs.get(&value) {
            Some(run) if run.place() == value => {
                let members: Vec<_> = run.members.iter().map(|&member| choice(member)).collect::<Option<_>>()?;
                match Choice::run(b, run, &Vec::from_iter(&members)) {
                    Some(results) => made.extend(run.members.iter().copied().zip(results)),
                    None if own.is_flat => unreachable!("a dense run is made as rows"),
                    None if run.writes => members.iter().for_each(|own| _ = alone(b, own)),
                    None => return alone(b, &own),
                }
                made.remove(&value)
            }
            Some(run) if run.writes => None,
            _ => made.remove(&value).or_else(|| alone(b, &own)),
        };
        // Nothing uses the result of a store.
        Some(result.unwrap_or(own.address))
    });
    function.remove_dead_code();
    function
}

impl Choice<'_> {
    /// Gives the result, if there is one, of which `is_used` tells.
    fn make(&self, b: &mut Builder, is_used: bool) -> Option<Value> {
        match self.action {
            Action::Load(access) => Some(self.load(b, access)),
            Action::Store(access) => self.store(b, access),
            _ => self.atomic(b, is_used),
        }
    }

    /// A load or a store whose lanes have no small stride.
    fn irregular(&self, b: &mut Builder, access: Access) -> Vec<Value> {
        if access.volatile || self.source.function.signature.is_cold || self.is_guess() {
            return self.scattered(b, true);
        }
        // A pattern needs as few loads as it has lines, but a wide stride is no better than lanes that are unrolled.
        let is_worthwhile = match self.source.stride(self.address) {
            Some(stride) => self.is_near(stride.step, self.ty.bytes()),
            None => self.may_unroll || self.operands.is_empty(),
        };
        match is_worthwhile.then(|| self.spread(b)).flatten() {
            Some(spread) => self.by_pattern(b, spread),
            None => Self::by_segments(b, &[self], &[]).unwrap_or_else(|| self.by_guess(b, access)),
        }
    }

    /// Whether the memory is the worker's own. No other worker sees it, and its margins make a vector's idle lanes
    /// safe to read and to write back.
    fn is_scratch(&self) -> bool {
        self.source[self.address].ty.points_within_block()
    }

    fn is_full(&self, b: &mut Builder) -> Value {
        self.source.every(b, self.mask)
    }

    /// The access, made once for the gang.
    fn once(&self, b: &mut Builder, operands: &[Value]) -> Value {
        self.action.perform_on_cpu(b, self.ty, self.address, operands)
    }

    fn load(&self, b: &mut Builder, access: Access) -> Value {
        if self.source.is_uniform(self.address) {
            return self.once(b, &[]);
        }
        let is_near = |step: i64| (-1..=1).contains(&step) || ((2..=WIDEST_STEP).contains(&step) && self.may_unroll);
        let Some(span) = self.span(b, is_near) else { return self.irregular(b, access)[0] };
        if self.can_mask(span) {
            return b.if_else(
                span.guard,
                |b| self.masked_span(b, span, access),
                |b| self.without_span(b, access, span),
            )[0];
        }
        let is_readable = match span.step.abs() {
            0 => b.boolean(true),
            1 if self.is_scratch() => b.boolean(true),
            _ if access.volatile => self.is_full(b),
            _ => self.is_readable(b, span),
        };
        let is_usable = b.and(span.guard, is_readable);
        let whole = |b: &mut Builder| vec![span.skewed_by(b, self.skew).access(b, access, self.ty, &[])];
        b.if_else(is_usable, whole, |b| self.without_span(b, access, span))[0]
    }

    fn store(&self, b: &mut Builder, access: Access) -> Option<Value> {
        let value = self.operands[0];
        if self.source.is_uniform(self.address) {
            let last = match self.source.is_uniform(value) {
                true => value,
                false => b.gang(Gang::LastActive, self.ty, &[value, self.mask]),
            };
            return Some(self.once(b, &[last]));
        }
        let Some(span) = self.span(b, |step| step.abs() == 1) else { return self.irregular(b, access).pop() };
        if self.can_mask(span) {
            return b
                .if_else(span.guard, |b| self.masked_span(b, span, access), |b| self.without_span(b, access, span))
                .pop();
        }
        let is_full = self.is_full(b);
        let blend = |b: &mut Builder| {
            let is_active = b.on_mask(Mask::Has, self.mask);
            let old = span.access(b, access, self.ty, &[]);
            vec![b.select(is_active, value, old)]
        };
        let whole = |b: &mut Builder| {
            let all = if self.is_scratch() { b.if_else(is_full, |_| vec![value], blend) } else { vec![value] };
            span.access(b, access, Type::VOID, &all);
            Vec::new()
        };
        let is_usable = if self.is_scratch() { span.guard } else { b.and(span.guard, is_full) };
        b.if_else(is_usable, whole, |b| self.without_span(b, access, span)).pop()
    }
}
