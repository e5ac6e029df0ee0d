//! Makes a block's warps take turns, with nothing from the driver but barriers that the whole work-group reaches.
//!
//! The code is cut at its *suspension points*: barriers, yields and traps. In a *round*, each warp runs to its next
//! point, tells the others in local memory what kind that is, and waits at one real barrier. While any warp has only
//! yielded, those at a barrier of the kernel stay there. The block ends once all have returned, or one has trapped.

mod scheduler;
mod scopes;
mod state;

use crate::analysis::cfg::Cfg;
use crate::passes::canonical;
use crate::ssa::*;
use rosehip_image::SubGroups;
use rustc_hash::FxHashSet;
use scheduler::{AT_BARRIER, Loop, RETURNED, Scheduler, TRAPPED};
use scopes::{Scope, Scopes};
use state::{Carried, Registers, Stored};

const MOST_PHIS: usize = 16_000;

#[derive(Clone, Copy)]
pub struct Options {
    pub sub_groups: SubGroups,
    /// The driver's barriers can serve for the kernel's, so only the [`scopes`] of yields need rounds.
    pub trusts_barriers: bool,
    /// The warps' state may go to private memory.
    pub may_store: bool,
}

/// The end of block `from`, after which the warp goes on at `resume`.
struct Point {
    from: BlockId,
    resume: BlockId,
    is_barrier: bool,
    scope: usize,
    live: Vec<Value>,
}

/// The function's entry block holds only what a warp works out once.
pub fn run(function: &mut Function, options: Options) {
    let source = options.may_store.then(|| function.clone());
    write(function, options, false);
    if let Some(source) =
        source.filter(|_| function.values().filter(|&value| function[value].is_phi()).count() > MOST_PHIS)
    {
        *function = source;
        write(function, options, true);
    }
}

fn write(function: &mut Function, options: Options, stores_state: bool) {
    let first_door = function.split_edge(BlockId::ENTRY, function[BlockId::ENTRY].end.successors()[0]);
    let (scopes, mut points) = cut(function, first_door, options.trusts_barriers);
    state::find_live_values(function, &scopes, &mut points);
    let order = Cfg::new(function).order;
    if stores_state {
        let mut stored = Stored::new(function, &mut points);
        function.rewrite(&order, &mut stored);
        stored.keep_in_memory(function);
    }
    let mut carried = Carried::new(function, &points);
    function.rewrite(&order, &mut carried);

    let mut of_scopes = vec![Vec::new(); scopes.all.len()];
    points.iter().for_each(|point| of_scopes[point.scope].push(point));
    let (may_yield, may_trap) =
        (points.iter().any(|point| !point.is_barrier), function.any(|inst| inst.op == Op::Trap));
    function.edit(|b| {
        b.switch_to(BlockId::ENTRY);
        let scheduler = Scheduler::new(b, options.sub_groups, may_yield, may_trap);
        b.end(End::Jump(first_door));
        for (scope, points) in scopes.all.iter().zip(of_scopes).filter(|(scope, _)| !scope.blocks.is_empty()) {
            let own = suspend(b, scope, &points, &carried, scheduler.state);
            b.switch_to(scope.door);
            scheduler.write(b, &own);
        }
    });
    function.retain(|inst| inst.op != Op::Trap);
    function.promote_variables();
    // Resuming in the middle of a loop has given it a second entry.
    canonical::run(function);
}

/// Ends a block at each barrier and yield, and takes those out that lie in a scope.
fn cut(function: &mut Function, first_door: BlockId, trusts_barriers: bool) -> (Scopes, Vec<Point>) {
    let mut cuts = Vec::new();
    for block in Cfg::new(function).order {
        let mut from = block;
        let suspends = |function: &Function, value: &Value| matches!(function[*value].op, Op::Barrier | Op::Yield);
        while let Some(at) = function[from].insts.iter().position(|value| suspends(function, value)) {
            let is_barrier = function[function[from].insts[at]].op == Op::Barrier;
            let rest = function.split_block(from, at + 1);
            cuts.push((from, function.split_edge(from, rest), is_barrier));
            from = rest;
        }
    }
    let doors = cuts.iter().filter(|&&(.., is_barrier)| is_barrier && trusts_barriers).map(|&(_, resume, _)| resume);
    let doors: FxHashSet<_> = doors.chain([first_door]).collect();
    // A later scope may take in an earlier one, but seldom the other way round.
    let seeds = cuts.iter().rev().filter(|(_, resume, _)| !doors.contains(resume)).map(|&(from, ..)| from);
    let scopes = Scopes::new(function, &doors, seeds);
    let points = cuts.into_iter().filter_map(|(from, resume, is_barrier)| {
        let scope = scopes.of(from)?;
        function[from].insts.pop();
        Some(Point { from, resume, is_barrier, scope, live: Vec::new() })
    });
    let points = points.collect();
    (scopes, points)
}

/// Leads each of a scope's points and returns to a new latch.
fn suspend(b: &mut Builder, scope: &Scope, points: &[&Point], carried: &Carried, state: Variable) -> Loop {
    let latch = b.add_block();
    let registers = Registers::new(b, points);
    let mut own = Loop { latch, resumptions: b.function[scope.door].end.successors().to_vec(), may_return: false };
    let leave = |b: &mut Builder, block, new_state, live: &[Variable]| {
        b.switch_to(block);
        registers.fill(b, live);
        b.set_to(state, new_state);
        b.end(End::Jump(latch));
    };
    for &block in &scope.blocks {
        if let End::Return(_) = b.function[block].end {
            let traps = b.function[block].insts.iter().any(|&value| b.function[value].op == Op::Trap);
            leave(b, block, if traps { TRAPPED } else { RETURNED }, &[]);
            own.may_return = true;
        }
    }
    for (number, point) in (1..).zip(points) {
        let live: Vec<_> = point.live.iter().map(|value| carried.variables[value]).collect();
        let landing = b.function.split_edge(point.from, point.resume);
        leave(b, point.from, 2 * number + u64::from(point.is_barrier) * AT_BARRIER, &live);
        b.switch_to(landing);
        registers.empty(b, &live);
        own.resumptions.push(landing);
    }
    own
}
