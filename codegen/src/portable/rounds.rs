//! Makes a block's warps take turns, with nothing from the driver but one barrier that the whole work-group reaches.
//!
//! The kernel is cut at its *suspension points*: barriers, yields and traps. In a *round*, each warp runs to its next
//! point, tells the others in local memory what kind that is, and waits at the one real barrier. While any warp has only
//! yielded, those at a barrier of the kernel stay there. The block ends once all have returned, or one has trapped.
//!
//! A warp's state stays in registers. The values that are live at a point go round the loop in phis that all points
//! share, so there are only as many as the busiest point needs.
//!
//! Each loop that a warp may resume in needs a phi for every live value, and drivers take minutes to build tens of
//! thousands. Where there would be so many, the state lives in private memory instead.

use super::{as_uniform, element, local_variable};
use crate::analysis::cfg::Cfg;
use crate::passes::canonical;
use crate::ssa::*;
use rosehip_image::SubGroups;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A warp's state is twice the number of its point, plus this at a barrier. The start is point zero.
const AT_BARRIER: u64 = 1;
const RETURNED: u64 = 0xffff_ffff;
const TRAPPED: u64 = 0xffff_fffd;
const MOST_PHIS: usize = 16_000;

/// The end of block `from`, after which the warp goes on at `resume`.
struct Point {
    from: BlockId,
    resume: BlockId,
    is_barrier: bool,
    live: Vec<Value>,
}

/// Says whether any warp raised it in a round. It holds the round's number, so it never needs lowering. Odd and even
/// rounds have a word each, so one can be read while the next is raised.
#[derive(Clone, Copy)]
struct Flag(Value);

/// The variables through which values get from the blocks that make them to those that use them.
struct Carried {
    variables: FxHashMap<Value, Variable>,
    homes: Vec<Option<BlockId>>,
}

/// The same, through private memory.
struct Stored {
    memory: Value,
    offsets: FxHashMap<Value, u32>,
    homes: Vec<Option<BlockId>>,
}

/// The function's entry block holds only what a warp works out once.
pub fn run(function: &mut Function, sub_groups: SubGroups, may_store: bool) {
    let source = may_store.then(|| function.clone());
    write(function, sub_groups, false);
    if let Some(source) =
        source.filter(|_| function.values().filter(|&value| function[value].is_phi()).count() > MOST_PHIS)
    {
        *function = source;
        write(function, sub_groups, true);
    }
}

fn write(function: &mut Function, sub_groups: SubGroups, stores_state: bool) {
    let mut points = cut(function);
    find_live_values(function, &mut points);
    let order = Cfg::new(function).order;
    if stores_state {
        let mut stored = Stored::new(function, &mut points);
        function.rewrite(&order, &mut stored);
        stored.keep_in_memory(function);
    }
    let mut carried = Carried { variables: FxHashMap::default(), homes: function.homes() };
    function.edit(|b| {
        for &value in points.iter().flat_map(|point| &point.live) {
            carried.variables.entry(value).or_insert_with(|| b.variable(b.ty(value)));
        }
    });
    function.rewrite(&order, &mut carried);

    function.edit(|b| {
        let state = b.variable(Type::I32);
        let latch = b.add_block();
        let registers = Registers::new(b, &points);
        let mut resumptions = vec![b.function[BlockId::ENTRY].end.successors()[0]];
        let suspend = |b: &mut Builder, block, new_state, live: &[Variable]| {
            b.switch_to(block);
            registers.fill(b, live);
            b.set_to(state, new_state);
            b.end(End::Jump(latch));
        };
        let mut may_trap = false;
        for &block in &order {
            if let End::Return(_) = b.function[block].end {
                let traps = b.function[block].insts.iter().any(|&value| b.function[value].op == Op::Trap);
                suspend(b, block, if traps { TRAPPED } else { RETURNED }, &[]);
                may_trap |= traps;
            }
        }
        for (number, point) in (1..).zip(&points) {
            let live: Vec<_> = point.live.iter().map(|value| carried.variables[value]).collect();
            let landing = b.function.split_edge(point.from, point.resume);
            suspend(b, point.from, 2 * number + u64::from(point.is_barrier) * AT_BARRIER, &live);
            b.switch_to(landing);
            registers.empty(b, &live);
            resumptions.push(landing);
        }
        let may_yield = points.iter().any(|point| !point.is_barrier);
        Scheduler { state, latch, sub_groups, may_yield, may_trap }.write(b, &resumptions);
    });
    function.retain(|inst| inst.op != Op::Trap);
    function.promote_variables();
    // Resuming in the middle of a loop has given it a second entry.
    canonical::run(function);
}

fn cut(function: &mut Function) -> Vec<Point> {
    let mut points = Vec::new();
    for block in Cfg::new(function).order {
        let mut from = block;
        let suspends = |function: &Function, value: &Value| matches!(function[*value].op, Op::Barrier | Op::Yield);
        while let Some(at) = function[from].insts.iter().position(|value| suspends(function, value)) {
            let resume = function.split_block(from, at + 1);
            let is_barrier = function[from].insts.pop().is_some_and(|value| function[value].op == Op::Barrier);
            points.push(Point { from, resume, is_barrier, live: Vec::new() });
            from = resume;
        }
    }
    points
}

/// Walks back from each value's uses to its definition.
fn find_live_values(function: &Function, points: &mut [Point]) {
    let cfg = Cfg::new(function);
    let homes = function.homes();
    let resumed: FxHashMap<_, _> = points.iter().enumerate().map(|(at, point)| (point.resume, at)).collect();
    let mut users = vec![Vec::new(); function.value_count()];
    for &block in &cfg.order {
        function.uses_in(block).into_iter().for_each(|value| users[value.index()].push(block));
    }
    // For each block, the last value that was found to be live at its start.
    let mut last_live = vec![None; function.block_count()];
    for value in function.values_in(&cfg.order[1..]) {
        let mut pending = std::mem::take(&mut users[value.index()]);
        while let Some(block) = pending.pop() {
            if Some(block) != homes[value.index()] && last_live[block.index()].replace(value) != Some(value) {
                resumed.get(&block).into_iter().for_each(|&at| points[at].live.push(value));
                pending.extend(cfg.predecessors(block));
            }
        }
    }
}

impl Rewrite for Carried {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        match self.variables.get(&value) {
            Some(&variable) if self.homes[value.index()] != Some(b.block()) => b.get(variable),
            _ => value,
        }
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if let Some(&variable) = self.variables.get(&value) {
            b.set(variable, value);
        }
    }
}

impl Stored {
    /// Takes all the live values from the points.
    fn new(function: &mut Function, points: &mut [Point]) -> Self {
        let live: BTreeSet<_> = points.iter_mut().flat_map(|point| std::mem::take(&mut point.live)).collect();
        let (offsets, bytes) = lay_out(0, live.iter().map(|&value| Slot::of(function[value].ty)));
        let memory = function.edit(|b| b.private(Slot { bytes, align: 8 }, Type::pointer(Space::Private)));
        Self { memory, offsets: live.into_iter().zip(offsets).collect(), homes: function.homes() }
    }

    /// A driver would otherwise make the phis itself.
    fn keep_in_memory(&self, function: &mut Function) {
        let is_own = |address: Value| address == self.memory || function[address].args.first() == Some(&self.memory);
        let accesses =
            function.values().filter(|&value| function[value].op.is_access() && is_own(function[value].args[0]));
        for value in accesses.collect::<Vec<_>>() {
            if let Op::Load(access) | Op::Store(access) = &mut function[value].op {
                access.volatile = true;
            }
        }
    }

    fn address(&self, b: &mut Builder, value: Value) -> Option<Value> {
        Some(b.offset(self.memory, u64::from(*self.offsets.get(&value)?)))
    }
}

impl Rewrite for Stored {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        let is_from_elsewhere = self.homes.get(value.index()).is_some_and(|&home| home != Some(b.block()));
        let address = is_from_elsewhere.then(|| self.address(b, value)).flatten();
        address.map_or(value, |address| b.reload(b.ty(value), address))
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if let Some(address) = self.address(b, value) {
            b.spill(address, value);
        }
    }
}

/// The variables that go round the loop. A point's `n`th live value of some type has the `n`th of that type.
struct Registers(Vec<(Type, Vec<Variable>)>);

impl Registers {
    fn new(b: &mut Builder, points: &[Point]) -> Self {
        let mut all: Vec<(Type, Vec<Variable>)> = Vec::new();
        for point in points {
            let mut counts = FxHashMap::<Type, usize>::default();
            for ty in point.live.iter().map(|&value| b.ty(value)).collect::<Vec<_>>() {
                let count = counts.entry(ty).or_default();
                *count += 1;
                if all.iter().all(|&(known, _)| known != ty) {
                    all.push((ty, Vec::new()));
                }
                for (_, registers) in
                    all.iter_mut().filter(|(known, registers)| *known == ty && registers.len() < *count)
                {
                    registers.push(b.variable(ty));
                }
            }
        }
        Self(all)
    }

    /// Each register, with the variable that it carries, if any.
    fn assign(&self, b: &Builder, live: &[Variable]) -> Vec<(Variable, Option<Variable>)> {
        let mut pairs = Vec::new();
        for (ty, registers) in &self.0 {
            let mut carried = live.iter().copied().filter(|&variable| b.type_of(variable) == *ty);
            pairs.extend(registers.iter().map(|&register| (register, carried.next())));
        }
        pairs
    }

    /// A register that carries nothing is cleared, or its old value would seem to be live.
    fn fill(&self, b: &mut Builder, live: &[Variable]) {
        for (register, variable) in self.assign(b, live) {
            let value = variable.map(|variable| b.get(variable));
            let value = value.unwrap_or_else(|| b.constant(b.type_of(register), 0));
            b.set(register, value);
        }
    }

    fn empty(&self, b: &mut Builder, live: &[Variable]) {
        for (register, variable) in self.assign(b, live) {
            let Some(variable) = variable else { continue };
            let value = b.get(register);
            b.set(variable, value);
        }
    }
}

/// The loop over rounds.
struct Scheduler {
    state: Variable,
    latch: BlockId,
    sub_groups: SubGroups,
    may_yield: bool,
    may_trap: bool,
}

impl Scheduler {
    fn write(&self, b: &mut Builder, resumptions: &[BlockId]) {
        b.switch_to(BlockId::ENTRY);
        let alive = Flag::new(b);
        let busy = self.may_yield.then(|| Flag::new(b));
        let ended = self.may_trap.then(|| Flag::new(b));
        let round = b.variable(Type::I32);
        // Some warp has only yielded, so those at a barrier stay there.
        let holding = b.variable(Type::BOOL);
        let item = b.at_entry(Op::ThreadIndex(0), Type::I32);
        let leads_group = b.compare(Compare::Eq, item, 0);
        let lane = if self.sub_groups.width == 1 { b.constant(Type::I32, 0) } else { b.at_entry(Op::Lane, Type::I32) };
        let leads_warp = b.compare(Compare::Eq, lane, 0);
        b.if_then(leads_group, |b| [alive].into_iter().chain(busy).chain(ended).for_each(|flag| flag.clear(b)));
        b.effect(Op::Barrier);
        b.set_to(round, 1);

        let header = b.go_on();
        let state = b.get(self.state);
        let state = as_uniform(b, state, self.sub_groups);
        let is_over = b.compare(Compare::Eq, state, RETURNED);
        let is_held = if self.may_yield { b.get(holding) } else { b.boolean(false) };
        let is_at_barrier = is_at_barrier(b, state);
        let waits = b.and(is_held, is_at_barrier);
        let stays = b.or(is_over, waits);
        let dispatch = b.add_block();
        b.end(End::Branch(stays, self.latch, dispatch));
        b.switch_to(dispatch);
        let point = b.lshr(state, 1);
        b.go_to_numbered(point, resumptions);

        b.switch_to(self.latch);
        let state = b.get(self.state);
        let now = b.get(round);
        let is_alive = b.compare(Compare::Ne, state, RETURNED);
        let reports = b.and(leads_warp, is_alive);
        b.if_then(reports, |b| {
            alive.raise(b, now);
            if let Some(busy) = busy {
                let is_at_barrier = self::is_at_barrier(b, state);
                let has_yielded = b.not(is_at_barrier);
                b.if_then(has_yielded, |b| busy.raise(b, now));
            }
            if let Some(ended) = ended {
                let has_trapped = b.compare(Compare::Eq, state, TRAPPED);
                b.if_then(has_trapped, |b| ended.raise(b, now));
            }
        });
        b.effect(Op::Barrier);
        let mut goes_on = alive.is_raised(b, now);
        if let Some(ended) = ended {
            let has_ended = ended.is_raised(b, now);
            let is_allowed = b.not(has_ended);
            goes_on = b.and(goes_on, is_allowed);
        }
        if let Some(busy) = busy {
            let is_busy = busy.is_raised(b, now);
            b.set(holding, is_busy);
        }
        let next = b.add(now, 1);
        b.set(round, next);
        b.go_back_if(goes_on, header);
    }
}

fn is_at_barrier(b: &mut Builder, state: Value) -> Value {
    let bit = b.and(state, AT_BARRIER);
    b.is_set(bit)
}

impl Flag {
    fn new(b: &mut Builder) -> Self {
        Self(local_variable(b, Slot::of(Type::I64)))
    }

    /// Rounds count from one.
    fn clear(self, b: &mut Builder) {
        let zeros = b.constant(Type::I64, 0);
        b.store(self.0, zeros, Access::aligned(8));
    }

    fn word(self, b: &mut Builder, round: Value) -> Value {
        let parity = b.and(round, 1);
        element(b, self.0, parity, 4)
    }

    fn raise(self, b: &mut Builder, round: Value) {
        let word = self.word(b, round);
        let store = Atomic { update: Update::Store, order: Order::Relaxed, scope: Scope::Block };
        b.emit(Op::Atomic(store), Type::VOID, &[word, round]);
    }

    fn is_raised(self, b: &mut Builder, round: Value) -> Value {
        let word = self.word(b, round);
        let last = b.load(Type::I32, word, Access::aligned(4));
        b.compare(Compare::Eq, last, round)
    }
}
