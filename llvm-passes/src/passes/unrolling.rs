//! Breaks the cycles of calls that may only seem to be such, because they pass through a function pointer.
//!
//! Where the `recursion` pass would refuse a cycle, it is copied a few times instead. A call through a pointer goes on to
//! the next copy, and from the last it ends the launch with a message. So a program is refused only when it does nest its
//! calls that deep.

use super::call_graph::CallGraph;
use super::recursion;
use crate::ir::{Editor, Module, Value};
use rustc_hash::FxHashMap;

const LEAST_DEPTH: usize = 2;
/// The instructions that inlining the copies may make, to let each of the cycle's functions call the next.
const BUDGET: usize = 16_000;
/// And to allow some true recursion, as where one object wraps another of its kind.
const SPARE_BUDGET: usize = 2000;
const SPARE_DEPTH: usize = 8;

/// `dispatchers` are the functions that stand for calls through pointers.
pub fn run<'c>(module: &Module<'c>, dispatchers: &[Value<'c>]) {
    let graph = CallGraph::new(module);
    for cycle in graph.cycles().iter().filter(|cycle| cycle.iter().any(|member| dispatchers.contains(member))) {
        if recursion::check(module, &graph.reached_from(cycle[0])).is_err() {
            unroll(module, cycle, dispatchers, depth(cycle, dispatchers));
        }
    }
}

/// Each of a function's calls that stays in the cycle, with its callee's place there.
fn inner_calls<'c>(function: Value<'c>, cycle: &[Value<'c>]) -> Vec<(Value<'c>, usize)> {
    let place = |call: Value<'c>| Some((call, cycle.iter().position(|&member| call.callee() == Some(member))?));
    function.instructions().into_iter().filter_map(place).collect()
}

/// How many copies to make.
fn depth<'c>(cycle: &[Value<'c>], dispatchers: &[Value<'c>]) -> usize {
    let mut sizes = Sizes { dispatchers, known: FxHashMap::default() };
    let mut within = |most, budget| {
        let fits = |&depth: &usize| cycle.iter().all(|&member| sizes.inlined(member, depth) <= budget);
        (1..=most).take_while(fits).count()
    };
    let callers = cycle.iter().filter(|member| !dispatchers.contains(member)).count();
    within(callers + 1, BUDGET).max(within(SPARE_DEPTH, SPARE_BUDGET)).max(LEAST_DEPTH)
}

struct Sizes<'a, 'c> {
    dispatchers: &'a [Value<'c>],
    known: FxHashMap<(Value<'c>, usize), usize>,
}

impl<'c> Sizes<'_, 'c> {
    /// The instructions of a function with its callees inlined, through fewer than `depth` pointers.
    fn inlined(&mut self, function: Value<'c>, depth: usize) -> usize {
        if depth == 0 || self.known.contains_key(&(function, depth)) {
            return self.known.get(&(function, depth)).copied().unwrap_or(0);
        }
        // A direct cycle is never inlined.
        self.known.insert((function, depth), 0);
        let cost = |inst: Value<'c>| match inst.callee().filter(|callee| callee.is_function()) {
            Some(callee) => self.inlined(callee, depth - usize::from(self.dispatchers.contains(&callee))).max(1),
            None => 1,
        };
        let size = function.instructions().into_iter().map(cost).fold(0, usize::saturating_add);
        self.known.insert((function, depth), size);
        size
    }
}

fn unroll<'c>(module: &Module<'c>, cycle: &[Value<'c>], dispatchers: &[Value<'c>], depth: usize) {
    let copy = || cycle.iter().map(|member| member.duplicate()).collect();
    let levels: Vec<Vec<_>> = [cycle.to_vec()].into_iter().chain((1..depth).map(|_| copy())).collect();
    for (level, functions) in levels.iter().enumerate() {
        for (call, callee) in functions.iter().flat_map(|&function| inner_calls(function, cycle)) {
            match levels.get(level + usize::from(dispatchers.contains(&cycle[callee]))) {
                Some(next) => call.set_callee(next[callee]),
                None => {
                    module.call(&Editor::before(call), "__rosehip_calls_too_deep", module.void(), &[]);
                    if !call.ty().is_void() {
                        call.replace_with(call.ty().zero());
                    }
                    call.erase();
                }
            }
        }
    }
}
