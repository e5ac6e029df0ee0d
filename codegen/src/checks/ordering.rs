//! Says which accesses a kernel may have ordered by means other than barriers, so that they are no race.
//!
//! To order two accesses, the first thread must go on to a *release*: a fence, or an atomic or volatile write. The second
//! must have made an *acquire*: an atomic read whose value it uses, or a poll. Knowing that it did would take vector
//! clocks. So a pair is let off if the control flow allows both, which can hide a race but never invents one.

use super::Source;
use super::roots::Origin;
use crate::analysis::waits;
use crate::ssa::*;
use rosehip_image::launch::Header;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::offset_of;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Read,
    Write,
    /// It writes, and is meant to meet others of its kind.
    Update,
    /// It reads, and is meant to see whatever is there.
    Peek,
}

/// What may lie on a thread's way to and from an instruction.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub releases: bool,
    pub acquires: bool,
    /// With no barrier since. Only then can it matter to another thread of the block.
    pub has_just_acquired: bool,
}

#[derive(Default)]
pub struct Ordering {
    pub classes: FxHashMap<Value, Class>,
    pub surroundings: FxHashMap<Value, Surroundings>,
}

pub fn find(sources: &[Source]) -> Vec<Ordering> {
    // A callee has no fence, and no atomic whose result it uses. It may have an update.
    let mut may_release = vec![false; sources.len()];
    for (at, source) in sources.iter().enumerate().rev() {
        let function = &source.function;
        may_release[at] =
            function.values().any(|value| is_update(source, value) && matches!(function[value].op, Op::Atomic(_)))
                || function.callees().any(|callee| may_release[callee]);
    }
    let mut of_calls = vec![Surroundings::default(); sources.len()];
    let mut all = Vec::new();
    for (at, source) in sources.iter().enumerate() {
        let ordering = of_function(source, of_calls[at], &may_release);
        for (&value, here) in &ordering.surroundings {
            if let Op::Call(callee) = source.function[value].op {
                let known = &mut of_calls[callee as usize];
                known.releases |= here.releases;
                known.acquires |= here.acquires;
                known.has_just_acquired |= here.has_just_acquired;
            }
        }
        all.push(ordering);
    }
    all
}

/// Whether an access is to the program's memory, or to the words of a grid's barrier.
fn is_the_programs(source: &Source, access: Value) -> bool {
    let Source { function, roots, .. } = source;
    let inst = &function[access];
    let is_barrier = |pointer| function[roots.of(pointer)].op == Op::Parameter(offset_of!(Header, scratch) as u32);
    inst.op.is_access()
        && !matches!(inst.op, Op::Atomic(Atomic { update: Update::Clock, .. }))
        && (roots.origin(function, inst.args[0]) != Origin::Runtime || is_barrier(inst.args[0]))
}

fn is_update(source: &Source, value: Value) -> bool {
    source.function[value].op.writes() && is_the_programs(source, value)
}

fn of_function(source: &Source, of_call: Surroundings, may_release: &[bool]) -> Ordering {
    let Source { function, regions, .. } = source;
    let polls: FxHashSet<_> = waits::find(function, regions).into_iter().flat_map(|wait| wait.polls).collect();
    let polls: FxHashSet<_> = polls.into_iter().filter(|&poll| function[poll].op.is_access()).collect();
    let is_atomic = |value: &Value| matches!(function[*value].op, Op::Atomic(_));
    let updated: FxHashSet<_> = function.values().filter(is_atomic).map(|atomic| function[atomic].args[0]).collect();
    // Volatile shared memory that nothing polls is the old way to rely on lockstep, and must not hide a missing barrier.
    let polls_shared = polls.iter().any(|&poll| function.accessed_space(&function[poll]) != Some(Space::Global));
    let is_marked = |value: Value| {
        let inst = &function[value];
        let is_flag = inst.op.is_volatile() && (polls_shared || function.accessed_space(inst) != Some(Space::Shared));
        is_atomic(&value) || polls.contains(&value) || is_flag && function.accessed_space(inst) != Some(Space::Private)
    };

    let mut ordering = Ordering::default();
    for value in function.values().filter(|&value| function[value].op.is_access()) {
        let inst = &function[value];
        let class = match (inst.op.writes(), is_marked(value)) {
            (true, true) => Class::Update,
            (true, false) => Class::Write,
            // A loop of compare-and-swap starts with a plain read.
            (false, is_marked) if is_marked || updated.contains(&inst.args[0]) => Class::Peek,
            (false, _) => Class::Read,
        };
        // No thread races with a reading of the clock.
        let is_clock = matches!(inst.op, Op::Atomic(Atomic { update: Update::Clock, .. }));
        ordering.classes.insert(value, if is_clock { Class::Peek } else { class });
    }

    let used = function.used();
    let acquires = |value: Value| is_the_programs(source, value) && is_marked(value) && used[value.index()];
    let releases = |value: Value| match function[value].op {
        Op::Fence(..) | Op::Clobber => true,
        Op::Call(callee) => may_release[callee as usize],
        _ => is_update(source, value) && is_marked(value),
    };
    let order = &regions.cfg.order;
    let mut flow = |forwards: bool,
                    first: bool,
                    step: &dyn Fn(Value, bool) -> bool,
                    set: fn(&mut Surroundings, bool)| {
        let mut starts = vec![first; function.block_count()];
        let mut pending: Vec<_> = if forwards { order.iter().rev().copied().collect() } else { order.clone() };
        while let Some(block) = pending.pop() {
            let mut insts = function[block].insts.clone();
            if !forwards {
                insts.reverse();
            }
            let mut state = starts[block.index()];
            for value in insts {
                state = step(value, state);
                if function[value].op.is_access() || matches!(function[value].op, Op::Call(_)) {
                    set(ordering.surroundings.entry(value).or_default(), state);
                }
            }
            let next = if forwards { function[block].end.successors() } else { regions.cfg.predecessors(block).into() };
            pending.extend(next.into_iter().filter(|to| state && !std::mem::replace(&mut starts[to.index()], true)));
        }
    };
    flow(false, of_call.releases, &|value, state| state || releases(value), |own, state| own.releases = state);
    flow(true, of_call.acquires, &|value, state| state || acquires(value), |own, state| own.acquires = state);
    let since_barrier = |value: Value, state| state && function[value].op != Op::Barrier || acquires(value);
    flow(true, of_call.has_just_acquired, &since_barrier, |own, state| own.has_just_acquired = state);
    ordering
}
