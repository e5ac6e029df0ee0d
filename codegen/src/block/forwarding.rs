//! Gives a load from a known place in scratch memory the values that were stored there.
//!
//! A driver does so too, but only for a load of just what one store wrote. A step of a scan or a reduction reads across two
//! stores. The CPU cannot forward those either, and would wait for both to reach its cache. Here it becomes a permute.
//!
//! The stores to shared memory stay, and the driver drops those that are overwritten unread. A spill is dropped here, once
//! nothing reloads it.

use super::spills::Spills;
use crate::analysis::cfg::Cfg;
use crate::ssa::*;
use crate::worker::scratch::{Scratch, Spot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The values that memory is known to hold, by their offsets. They do not overlap.
type Contents = BTreeMap<i64, Value>;

struct Forwarder<'a> {
    scratch: Scratch<'a>,
    /// Whether it follows the gangs' memory, or the block's.
    is_in_gangs: bool,
    results: FxHashMap<Value, Value>,
}

pub fn run(function: &mut Function, spills: &Spills<'_>) {
    let scratch = spills.scratch;
    // Spills go first, since each that stays hides some of shared memory.
    Forwarder { scratch, is_in_gangs: true, results: FxHashMap::default() }.run(function);
    drop_spills(function, spills);
    Forwarder { scratch, is_in_gangs: false, results: FxHashMap::default() }.run(function);
}

fn drop_spills(function: &mut Function, spills: &Spills<'_>) {
    let slot = |inst: &Inst| spills.slot(function, inst);
    let insts = || function.values().map(|value| (value, &function[value]));
    let read: FxHashSet<_> = insts().filter(|(_, inst)| inst.op.reads()).filter_map(|(_, inst)| slot(inst)).collect();
    let is_dead = |inst: &Inst| inst.op.writes() && slot(inst).is_some_and(|slot| !read.contains(&slot));
    let dead: FxHashSet<_> = insts().filter(|(_, inst)| is_dead(inst)).map(|(value, _)| value).collect();
    function.block_ids().for_each(|block| function[block].insts.retain(|value| !dead.contains(value)));
    function.remove_dead_code();
}

impl Forwarder<'_> {
    fn run(mut self, function: &mut Function) {
        let cfg = Cfg::new(function);
        let mut at_ends = vec![Contents::new(); function.block_count()];
        function.edit(|b| {
            for &block in &cfg.order {
                b.switch_to(block);
                let insts = std::mem::take(&mut b.function[block].insts);
                let mut contents = join(b, &cfg, &at_ends);
                for value in insts {
                    b.location = b.function.locations.get(value);
                    match self.step(b, &mut contents, &b.function[value].clone()) {
                        Some(result) => _ = self.results.insert(value, result),
                        None => b.function[block].insts.push(value),
                    }
                }
                at_ends[block.index()] = contents;
            }
        });
        function.replace_operands(|value| self.result(value));
        function.remove_dead_code();
    }

    fn result(&self, value: Value) -> Value {
        self.results.get(&value).copied().unwrap_or(value)
    }

    /// Gives what takes a load's place.
    fn step(&self, b: &mut Builder, contents: &mut Contents, inst: &Inst) -> Option<Value> {
        let spot = inst.op.is_access().then(|| self.scratch.spot(&b.function, inst.args[0])).flatten();
        match (&inst.op, spot) {
            (&Op::Load(access), Some(spot)) if spot.is_in_gangs == self.is_in_gangs && !access.volatile => {
                return forward(b, contents, spot.offset, inst, access);
            }
            (Op::Store(_), Some(spot)) if spot.is_in_gangs == self.is_in_gangs => {
                let value = self.result(inst.args[1]);
                for (offset, _) in overlapping(b, contents, spot.offset, b.ty(value).bytes()) {
                    contents.remove(&offset);
                }
                contents.insert(spot.offset, value);
            }
            // Idle lanes load beyond the end of shared memory, where the gangs' memory is, and store back what they found.
            (Op::Store(_), Some(Spot { is_in_gangs: true, .. })) => {
                let end = self.scratch.frame.dynamic_shared.into();
                contents.retain(|&offset, &mut value| offset + i64::from(b.ty(value).bytes()) <= end);
            }
            (Op::Store(_), Some(_)) | (Op::Load(_) | Op::Prefetch(_) | Op::Unlikely, _) => {}
            _ if inst.has_effect() => contents.clear(),
            _ => {}
        }
        None
    }
}

/// What memory holds as the builder's block begins. In a loop's header nothing is known.
fn join(b: &mut Builder, cfg: &Cfg, at_ends: &[Contents]) -> Contents {
    let ways_in = cfg.predecessors(b.block());
    let Some(first) = ways_in.first().filter(|_| cfg.latches(b.block()).next().is_none()) else {
        return Contents::new();
    };
    let joined = |(&offset, &value): (&i64, &Value)| {
        let held = |from: &BlockId| at_ends[from.index()].get(&offset).copied().filter(|&own| b.ty(own) == b.ty(value));
        let values: Vec<_> = ways_in.iter().map(held).collect::<Option<_>>()?;
        if values.iter().all(|&own| own == value) {
            return Some((offset, value));
        }
        let phi = b.phi(b.ty(value));
        ways_in.iter().zip(values).for_each(|(&from, own)| b.add_incoming(phi, from, own));
        Some((offset, phi))
    };
    at_ends[first.index()].iter().filter_map(joined).collect()
}

fn overlapping(b: &Builder, contents: &Contents, start: i64, bytes: u32) -> Vec<(i64, Value)> {
    let before_end = contents.range(..start + i64::from(bytes)).rev().map(|(&offset, &value)| (offset, value));
    before_end.take_while(|&(offset, value)| offset + i64::from(b.ty(value).bytes()) > start).collect()
}

/// Puts a load's result together from the stores that it overlaps. Its other lanes are still loaded.
fn forward(b: &mut Builder, contents: &Contents, start: i64, load: &Inst, access: Access) -> Option<Value> {
    let (ty, size) = (load.ty, i64::from(load.ty.element().bytes()));
    let mut sources = overlapping(b, contents, start, ty.bytes());
    if let [(offset, value)] = sources[..]
        && (offset, b.ty(value).bytes()) == (start, ty.bytes())
    {
        return Some(b.emit(Op::Cast(Cast::Bits), ty, &[value]));
    }
    sources.retain(|&(offset, value)| b.ty(value).bits() == ty.bits() && (start - offset) % size == 0);
    (!sources.is_empty()).then_some(())?;

    let mut result = b.load(ty, load.args[0], access);
    for (offset, value) in sources {
        let (value, shift) = (b.cast(Cast::Bits, value, ty), (start - offset) / size);
        let stored = 0..i64::from(b.ty(value).lanes);
        let pick = |lane: u32| Some(i64::from(lane) + shift).filter(|own| stored.contains(own)).map(|own| own as u32);
        result = if ty.lanes == 1 { b.slice(value, pick(0)?, 1) } else { b.blend(result, value, pick) };
    }
    Some(result)
}
