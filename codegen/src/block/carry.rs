//! Gets values from the barrier region that makes them to those that use them.
//!
//! One that is *common* to all gangs needs nothing. One that follows cheaply from common values and the running gang's
//! place is rematerialised. The rest are spilled to the gang's memory.

use super::gang_loops::Region;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use crate::worker::spill::{self, Losses, Saver, Slots};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The most scalar instructions that are run again to spare a value from being spilled.
const REPEATED_WORK: u32 = 12;
const VECTOR_WORK: u32 = 4;

struct Layout<'a> {
    regions: &'a [Region],
    /// For each block, the number of its region, if it is in one.
    numbers: Vec<Option<usize>>,
    /// For each value, whether it may differ from gang to gang.
    differs: Vec<bool>,
}

/// Uses the gang's memory from offset `start`, and gives the offset of the end.
pub fn run(function: &mut Function, regions: &[Region], start: u32) -> u32 {
    let cursors: Vec<_> = regions.iter().flat_map(|region| region.cursor).collect();
    function.remove_dead_code_but(&cursors);
    let mut layout = Layout::new(function, regions);
    let end = layout.demote_phis(function, start);
    layout.find_differences(function);
    let losses = Losses::new(function, &layout);
    function.rewrite(&losses.cfg.order, &mut Rematerialise { losses: &losses, originals: FxHashMap::default() });
    function.remove_dead_code_but(&cursors);
    layout.find_differences(function);
    let end = spill::across_suspensions(function, &layout, end);
    layout.shorten(function);
    function.remove_dead_code();
    end
}

impl Saver for Layout<'_> {
    fn memory(&self, at: BlockId) -> Value {
        self.region(at).expect("only gangs spill values").cursor[0]
    }

    fn is_replaced(&self, value: Value, home: BlockId, at: BlockId) -> bool {
        let (home, at) = (self.numbers[home.index()], self.numbers[at.index()]);
        at.is_some() && home != at && self.differs[value.index()]
    }
}

impl<'a> Layout<'a> {
    fn new(function: &Function, regions: &'a [Region]) -> Self {
        let mut numbers = vec![None; function.block_count()];
        for (number, region) in regions.iter().enumerate() {
            let mut pending = vec![region.first];
            while let Some(block) = pending.pop() {
                if block != region.after && numbers[block.index()].replace(number).is_none() {
                    pending.extend(function[block].end.successors());
                }
            }
        }
        let mut this = Self { regions, numbers, differs: Vec::new() };
        this.find_differences(function);
        this
    }

    fn region(&self, block: BlockId) -> Option<&'a Region> {
        self.numbers[block.index()].map(|number| &self.regions[number])
    }

    fn find_differences(&mut self, function: &Function) {
        self.differs = vec![false; function.value_count()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in function.block_ids() {
                let region = self.region(block);
                for &value in &function[block].insts {
                    let inst = &function[value];
                    let differs = match region {
                        Some(region) if region.broadcasts.contains(&value) => false,
                        Some(region) if region.suspends || !inst.is_repeatable() => true,
                        _ => inst.args.iter().any(|arg| self.differs[arg.index()]),
                    };
                    changed |= std::mem::replace(&mut self.differs[value.index()], differs) != differs;
                }
            }
        }
    }

    /// Makes each region that only works out common values run for its first gang alone.
    fn shorten(&self, function: &mut Function) {
        let mut has_effect = vec![false; self.regions.len()];
        for (block, number) in function.block_ids().zip(&self.numbers) {
            if let Some(number) = *number {
                has_effect[number] |= function[block].insts.iter().any(|&value| function[value].has_effect());
            }
        }
        for (region, _) in
            self.regions.iter().zip(has_effect).filter(|(region, has_effect)| !region.suspends && !has_effect)
        {
            function[region.latch].end = End::Jump(region.after);
            for phi in region.cursor {
                function[phi].op = Op::Copy;
                function[phi].args.truncate(1);
            }
        }
    }

    /// Gives a slot to each phi between regions that differs from gang to gang. The region before an edge fills it,
    /// whether or not the edge is then taken. That region's last gang also decides which edge is.
    fn demote_phis(&self, function: &mut Function, start: u32) -> u32 {
        let between = function.block_ids().filter(|&block| self.region(block).is_none());
        let phis: BTreeSet<_> =
            between.flat_map(|block| function.phis(block)).filter(|phi| self.differs[phi.index()]).collect();
        let (slots, end) = Slots::new(function, phis, self, start);
        let cfg = Cfg::new(function);
        let mut last_values = FxHashMap::default();
        function.edit(|b| {
            for (number, region) in self.regions.iter().enumerate().filter(|(_, region)| !region.suspends) {
                b.switch_to(region.latch);
                let copy = |b: &mut Builder, value| b.emit(Op::Copy, b.ty(value), &[value]);
                if let Some(condition) = b.function[region.after].end.operand().filter(|at| self.differs[at.index()]) {
                    let copied = copy(b, condition);
                    b.function[region.after].end.operand_mut().into_iter().for_each(|operand| *operand = copied);
                }
                let mut edges = b.function.edges_from(region.after);
                edges.retain(|&(phi, _)| slots.holds(phi));
                // Every slot is read before any is written.
                let incoming: Vec<_> = edges.iter().map(|&(phi, at)| copy(b, b.function[phi].args[at])).collect();
                if matches!(b.function[region.after].end, End::Branch(_, to, _) if cfg.dominates(to, region.after)) {
                    last_values.extend(edges.iter().map(|&(phi, _)| (phi, (number, copy(b, phi)))));
                }
                edges.iter().zip(incoming).for_each(|(&(phi, _), contents)| slots.save(b, phi, contents));
            }
        });
        let inside: Vec<_> = function.block_ids().filter(|&block| self.region(block).is_some()).collect();
        function.rewrite(&inside, &mut Demote { layout: self, slots, last_values });
        end
    }
}

struct Demote<'a> {
    layout: &'a Layout<'a>,
    slots: Slots<'a, Layout<'a>>,
    /// For the phi of a loop: the number of the loop's last region, and a copy made there before the slot changes.
    last_values: FxHashMap<Value, (usize, Value)>,
}

impl Rewrite for Demote<'_> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        match self.last_values.get(&value) {
            Some(&(last, copy)) if self.layout.numbers[b.block().index()] > Some(last) => copy,
            _ if self.slots.holds(value) => self.slots.restore(b, value),
            _ => value,
        }
    }
}

struct Rematerialise<'a> {
    losses: &'a Losses<'a, Layout<'a>>,
    /// What each new value repeats. It may be an operand of what a later region repeats in turn.
    originals: FxHashMap<Value, Value>,
}

impl Rewrite for Rematerialise<'_> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        let mut budget = REPEATED_WORK;
        if self.is_cheap(&b.function, value, b.block(), &mut budget) { self.again(b, value) } else { value }
    }
}

impl Rematerialise<'_> {
    /// If `value` is part of some region's cursor, the same part for the region of block `at`.
    fn in_cursor(&self, value: Value, at: BlockId) -> Option<Value> {
        let layout = self.losses.saver;
        let part = layout.region(self.losses.home(value)?)?.cursor.iter().position(|&part| part == value)?;
        Some(layout.region(at)?.cursor[part])
    }

    fn is_cheap(&self, function: &Function, value: Value, at: BlockId, budget: &mut u32) -> bool {
        let value = self.original(value);
        if !self.losses.is_lost(value, at) || self.in_cursor(value, at).is_some() {
            return true;
        }
        let inst = &function[value];
        let is_quick = match inst.op {
            Op::Binary(op) => !op.divides() && op != Binary::FDiv,
            Op::Copy | Op::Compare(_) | Op::Select | Op::Cast(_) | Op::Splat => true,
            _ => false,
        };
        let Some(left) = budget.checked_sub(if inst.ty.lanes > 1 { VECTOR_WORK } else { 1 }) else { return false };
        *budget = left;
        is_quick && inst.args.iter().all(|&arg| self.is_cheap(function, arg, at, budget))
    }

    fn original(&self, value: Value) -> Value {
        self.originals.get(&value).copied().unwrap_or(value)
    }

    fn again(&mut self, b: &mut Builder, value: Value) -> Value {
        let value = self.original(value);
        if !self.losses.is_lost(value, b.block()) {
            return value;
        }
        self.in_cursor(value, b.block()).unwrap_or_else(|| {
            let Inst { op, ty, args } = b.function[value].clone();
            let args: Vec<_> = args.into_iter().map(|arg| self.again(b, arg)).collect();
            let known = b.function.value_count();
            let repeated = b.emit(op, ty, &args);
            if repeated.index() >= known && !b.function.is_constant(repeated) {
                self.originals.insert(repeated, value);
            }
            repeated
        })
    }
}
