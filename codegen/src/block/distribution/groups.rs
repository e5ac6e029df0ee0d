//! Deals a loop's accumulators into groups, chooses what to expand, and estimates whether that pays.

use super::{Loop, Values, room};
use crate::analysis::samples;
use crate::ssa::*;

/// What a gang's expanded values may take, of the nearest cache.
const MOST_EXPANDED_BYTES: u32 = 16 << 10;

/// Costs, as multiples of one instruction on a register.
const SPILL: u32 = 5;
const STORE: u32 = 2;
const SCATTERED_LOAD: u32 = 4;
const GLOBAL_LOAD: u32 = 16;

impl Loop<'_> {
    fn registers(&self, value: Value) -> u32 {
        let is_scalar = self.source.stride(value).is_some() || self.patterns.of(value).is_some();
        let lanes = if is_scalar { 1 } else { self.source.lanes };
        (self.source[value].ty.bytes() * lanes).div_ceil(self.cpu.register_bytes())
    }

    fn cost(&self, value: Value) -> u32 {
        let (source, inst) = (self.source, &self.source[value]);
        let each = match inst.op {
            _ if self.expanded.contains(&value) => 1,
            Op::Phi(_) | Op::Offset => 0,
            Op::Load(_) if source.is_uniform(inst.args[0]) => 1,
            Op::Load(_) if !source[inst.args[0]].ty.points_within_block() => GLOBAL_LOAD,
            Op::Load(_) if self.fills_registers(inst) => 1,
            Op::Load(_) => SCATTERED_LOAD,
            _ => 1,
        };
        each * self.registers(value)
    }

    /// Whether each register of a load's lanes is one run of memory, or one element in every lane.
    fn fills_registers(&self, load: &Inst) -> bool {
        let (address, bytes) = (load.args[0], load.ty.bytes());
        let is_run = |lanes: &[u64]| {
            [0, bytes.into()].iter().any(|&step| lanes.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step))
        };
        match samples::of(self.source, self.patterns, address) {
            Some(lanes) => lanes.chunks((self.cpu.register_bytes() / bytes) as usize).all(is_run),
            None => false,
        }
    }

    fn total_cost<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> u32 {
        values.into_iter().map(|&value| self.cost(value)).sum()
    }

    /// Of the accumulators among some values.
    fn pressure(&self, values: &Values) -> u32 {
        values.intersection(&self.accumulators).map(|&phi| self.registers(phi)).sum()
    }

    /// Gives the slice of each group, unless the one loop is about as fast.
    pub fn plan(mut self) -> Option<(Self, Vec<Values>)> {
        let spills = |this: &Self, values: &Values| SPILL * this.pressure(values).saturating_sub(room(this.cpu));
        let before = self.total_cost(&self.body) + spills(&self, &self.body);
        let groups = Some(self.groups()).filter(|groups| groups.len() > 1)?;
        let expanded = self.dear_and_shared(&groups);
        let stores: u32 = expanded.iter().map(|&value| STORE * self.registers(value)).sum();
        let first_loop = self.total_cost(&self.slice(expanded.iter().copied())) + stores;
        self.expanded = expanded;
        let groups = Vec::from_iter(groups.iter().map(|group| self.slice(group & &self.accumulators)));
        let after = first_loop + groups.iter().map(|group| self.total_cost(group) + spills(&self, group)).sum::<u32>();
        (5 * after < 4 * before).then_some((self, groups))
    }

    /// Each takes in turn the accumulator that adds least to it. Those that depend on each other go together.
    fn groups(&self) -> Vec<Values> {
        let mut bundles: Vec<Values> = Vec::new();
        for &phi in &self.accumulators {
            let mut own = self.slice([phi]);
            let is_tied = |other: &Values| own.intersection(other).any(|value| self.accumulators.contains(value));
            let tied;
            (tied, bundles) = bundles.into_iter().partition::<Vec<_>, _>(is_tied);
            own.extend(tied.into_iter().flatten());
            bundles.push(own);
        }
        let mut groups = Vec::new();
        while !bundles.is_empty() {
            let mut group = bundles.remove(0);
            loop {
                let free = room(self.cpu).saturating_sub(self.pressure(&group));
                let fitting = (0..bundles.len()).filter(|&at| self.pressure(&bundles[at]) <= free);
                let Some(nearest) = fitting.min_by_key(|&at| self.total_cost(bundles[at].difference(&group))) else {
                    break;
                };
                group.extend(bundles.remove(nearest));
            }
            groups.push(group);
        }
        groups
    }

    /// The values to expand. Each comes from memory, costs more than a load, and is the last such on its way to an accumulator.
    fn dear_and_shared(&self, groups: &[Values]) -> Values {
        let Some(rounds) = self.rounds else { return Values::new() };
        let suits = |value: Value| {
            let (inst, slice) = (&self.source[value], self.slice([value]));
            let is_number = inst.ty.is_integer() && !inst.ty.is_bool() || inst.ty.is_float();
            let is_cheap = inst.op.is_access() && self.cost(value) == self.registers(value);
            is_number
                && !is_cheap
                && self.source.stride(value).is_none()
                && slice.is_disjoint(&self.accumulators)
                && slice.iter().any(|&own| self.is_data(own))
        };
        let (mut found, mut seen, mut pending) = (Values::new(), Values::new(), Vec::from_iter(&self.accumulators));
        while let Some(&value) = pending.pop() {
            if !self.body.contains(&value) || !seen.insert(value) {
                continue;
            }
            // The loads of a row are cheaper together, even if each serves one group.
            let is_local = self.source.function.accessed_space(&self.source[value]) == Some(Space::Shared);
            if (is_local || groups.iter().filter(|group| group.contains(&value)).count() > 1) && suits(value) {
                found.insert(value);
            } else {
                pending.extend(&self.source[value].args);
            }
        }
        let bytes: u32 = found.iter().map(|&value| self.source[value].ty.bytes() * self.source.lanes).sum();
        if bytes * rounds as u32 <= MOST_EXPANDED_BYTES { found } else { Values::new() }
    }
}
