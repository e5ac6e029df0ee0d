//! Keeps a warp's values while it is suspended.
//!
//! They stay in registers. Those that are live at a point go round the scheduler's loop in phis that all points share, so
//! there are only as many as the busiest point needs.
//!
//! Each loop that a warp may resume in needs a phi for every such value, and drivers take minutes to build tens of
//! thousands. Where there would be so many, the values are [`Stored`] in private memory instead.

use super::Point;
use super::scopes::Scopes;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The variables through which values get from the blocks that make them to those that use them.
pub struct Carried {
    pub variables: FxHashMap<Value, Variable>,
    homes: Vec<Option<BlockId>>,
}

/// The same, through private memory.
pub struct Stored {
    memory: Value,
    offsets: FxHashMap<Value, u32>,
    homes: Vec<Option<BlockId>>,
}

/// Walks back from each value's uses to its definition. One from outside a point's scope dominates all of that, and needs no care.
pub fn find_live_values(function: &Function, scopes: &Scopes, points: &mut [Point]) {
    let cfg = Cfg::new(function);
    let homes = function.homes();
    let resumed: FxHashMap<_, _> = points.iter().enumerate().map(|(at, point)| (point.resume, at)).collect();
    let mut users = vec![Vec::new(); function.value_count()];
    for &block in &cfg.order {
        function.uses_in(block).into_iter().for_each(|value| users[value.index()].push(block));
    }
    // For each block, the last value that was found to be live at its start.
    let mut last_live = vec![None; function.block_count()];
    for value in function.values_in(&cfg.order) {
        let Some(scope) = homes[value.index()].and_then(|home| scopes.of(home)) else { continue };
        let mut pending = std::mem::take(&mut users[value.index()]);
        while let Some(block) = pending.pop() {
            if Some(block) != homes[value.index()] && last_live[block.index()].replace(value) != Some(value) {
                if let Some(&at) = resumed.get(&block).filter(|&&at| points[at].scope == scope) {
                    points[at].live.push(value);
                }
                pending.extend(cfg.predecessors(block));
            }
        }
    }
}

impl Carried {
    pub fn new(function: &mut Function, points: &[Point]) -> Self {
        let mut variables = FxHashMap::default();
        function.edit(|b| {
            for &value in points.iter().flat_map(|point| &point.live) {
                variables.entry(value).or_insert_with(|| b.variable(b.ty(value)));
            }
        });
        Self { variables, homes: function.homes() }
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
    pub fn new(function: &mut Function, points: &mut [Point]) -> Self {
        let live: BTreeSet<_> = points.iter_mut().flat_map(|point| std::mem::take(&mut point.live)).collect();
        let (offsets, bytes) = lay_out(0, live.iter().map(|&value| Slot::of(function[value].ty)));
        let memory = function.edit(|b| b.private(Slot { bytes, align: 8 }, Type::pointer(Space::Private)));
        Self { memory, offsets: live.into_iter().zip(offsets).collect(), homes: function.homes() }
    }

    /// A driver would otherwise make the phis itself.
    pub fn keep_in_memory(&self, function: &mut Function) {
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
pub struct Registers(Vec<(Type, Vec<Variable>)>);

impl Registers {
    pub fn new(b: &mut Builder, points: &[&Point]) -> Self {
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
    pub fn fill(&self, b: &mut Builder, live: &[Variable]) {
        for (register, variable) in self.assign(b, live) {
            let value = variable.map(|variable| b.get(variable));
            let value = value.unwrap_or_else(|| b.constant(b.type_of(register), 0));
            b.set(register, value);
        }
    }

    pub fn empty(&self, b: &mut Builder, live: &[Variable]) {
        for (register, variable) in self.assign(b, live) {
            let Some(variable) = variable else { continue };
            let value = b.get(register);
            b.set(variable, value);
        }
    }
}
