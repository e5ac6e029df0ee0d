//! Makes a reload a constant, if what was spilled follows from the gang's place alone.
//!
//! `carry` spills an index or a mask that takes long to work out again. For one gang it takes no time at all.

use crate::block::gang_loops::Region;
use crate::block::spills::Spills;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// How many instructions back a value is followed.
const DEPTH: u32 = 16;

pub struct Reloads<'a> {
    source: &'a Function,
    spills: &'a Spills<'a>,
    /// What each slot holds, if only one value goes there.
    contents: FxHashMap<u64, Option<Value>>,
    /// For each part of each region's cursor, which part it is.
    parts: FxHashMap<Value, usize>,
    /// The cursor of the gang that is being copied, as far as it is constant, and the values that have been tried for it.
    cursor: [Option<Value>; 5],
    tried: FxHashMap<Value, Option<Value>>,
}

impl<'a> Reloads<'a> {
    pub fn new(source: &'a Function, regions: &[Region], spills: &'a Spills<'a>) -> Self {
        let mut contents = FxHashMap::default();
        for store in source.values().map(|value| &source[value]).filter(|inst| inst.op.writes()) {
            if let Some(slot) = spills.slot(source, store) {
                contents.entry(slot).and_modify(|held| *held = None).or_insert(Some(store.args[1]));
            }
        }
        let parts = regions.iter().flat_map(|region| region.cursor.into_iter().zip(0..)).collect();
        Self { source, spills, contents, parts, cursor: [None; 5], tried: FxHashMap::default() }
    }

    /// Goes on to the gang with which a region's header is entered from this block.
    pub fn enter(&mut self, b: &mut Builder, region: &Region, from: BlockId) {
        self.cursor = region.cursor.map(|phi| self.evaluate(b, self.source[phi].operand_from(from), DEPTH));
        self.tried.clear();
    }

    /// Gives nothing for any other instruction.
    pub fn constant(&mut self, b: &mut Builder, inst: &Inst) -> Option<Value> {
        let slot = self.spills.slot(&b.function, inst)?;
        self.reloaded(b, inst, slot, DEPTH)
    }

    fn reloaded(&mut self, b: &mut Builder, inst: &Inst, slot: u64, depth: u32) -> Option<Value> {
        let spilled = (*self.contents.get(&slot)?)?;
        (matches!(inst.op, Op::Load(_)) && inst.ty == self.source[spilled].ty)
            .then(|| self.evaluate(b, spilled, depth))?
    }

    fn evaluate(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        if let Some(&part) = self.parts.get(&value) {
            return self.cursor[part];
        }
        if let Some(&known) = self.tried.get(&value) {
            return known;
        }
        let known = self.evaluate_afresh(b, value, depth.checked_sub(1)?);
        self.tried.insert(value, known);
        known
    }

    fn evaluate_afresh(&mut self, b: &mut Builder, value: Value, depth: u32) -> Option<Value> {
        let inst = &self.source[value];
        if let Some(slot) = self.spills.slot(self.source, inst) {
            return self.reloaded(b, inst, slot, depth);
        }
        if inst.args.is_empty() {
            return self.source.is_constant(value).then_some(value);
        }
        inst.is_repeatable().then_some(())?;
        let args = inst.args.iter().map(|&arg| self.evaluate(b, arg, depth)).collect::<Option<_>>()?;
        b.fold(&Inst { args, ..inst.clone() })
    }
}
