//! Turns divergent control flow into masks.
//!
//! Each node of a region runs once, in order, for the lanes that have arrived. It is skipped with all that it dominates
//! if none has. An edge only records who took it and with what values. So code runs only while its mask has a lane, and
//! the result is structured: its branches are nested conditionals, and loops that leave from their latch.

use super::Shaped;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub struct Options<'a> {
    /// The function starts with every lane.
    pub is_full: bool,
    /// For each region and node, whether it is written a second time, for gangs that have every lane.
    pub has_full_version: Vec<Vec<bool>>,
    /// A loop that lanes leave at different times goes under a test of its mask, though that is known to have a lane.
    pub guards_loops: bool,
    /// For each region, after how many rounds a gang lets the others run, if it does.
    pub turns: &'a [Option<u8>],
    /// The loads that one gang may make for the whole block.
    pub broadcasts: &'a FxHashSet<Value>,
}

/// What edges have left for blocks that have not run yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    /// The lanes that wait at a block.
    Mask(BlockId),
    /// Whether any does. Where lanes cannot part, the drivers turn this back into a plain branch.
    Reached(BlockId),
    Phi(Value),
    /// One of the function's results, in the lanes that have returned.
    Result(usize),
}

pub(super) struct Lineariser<'a> {
    pub b: Builder,
    pub source: &'a Shaped,
    pub options: &'a Options<'a>,
    /// The active lanes.
    pub mask: Value,
    pub pending: BTreeMap<Key, Value>,
    values: Vec<Option<Value>>,
}

pub fn run(source: &Shaped, options: &Options<'_>) -> Function {
    let mut b = Builder::with_variables_of(&source.function);
    let mask = match options.is_full {
        true => b.constant(Type::I64, source.every_lane()),
        false => b.at_entry(Op::Mask(Mask::Initial), Type::I64),
    };
    let values = vec![None; source.function.value_count()];
    let mut lineariser = Lineariser { b, source, options, mask, pending: BTreeMap::new(), values };
    lineariser.run_node(OUTERMOST, 0);

    let Lineariser { mut b, pending, .. } = lineariser;
    let result = |(at, &ty)| pending.get(&Key::Result(at)).copied().unwrap_or_else(|| b.constant(ty, 0));
    let results: Vec<_> = source.function.signature.results.iter().enumerate().map(result).collect();
    b.give(&results);
    b.function.remove_dead_code();
    b.function
}

impl Structured for Lineariser<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }
}

impl Lineariser<'_> {
    /// Runs a node and those that it dominates, for the active lanes.
    pub fn run_node(&mut self, region: usize, first: usize) {
        let nodes = &self.source.regions.all[region].nodes;
        let mut next = Some(first);
        while let Some(at) = next.take() {
            match nodes[at].kind {
                Kind::Block => self.run_block(nodes[at].block),
                Kind::Loop(inner) => self.run_loop(inner),
                Kind::Leave => {}
            }
            for &child in nodes[at].children.iter().filter(|&&child| nodes[child].kind != Kind::Leave) {
                let (mask, reached) = self.arrivals(nodes[child].block);
                let run = |this: &mut Self| this.run_node(region, child);
                if nodes[at].post_dominator == Some(child) {
                    next = Some(child);
                } else if !self.source.divergence.regions[region].partial[child] {
                    self.run_if(reached, run);
                } else if self.has_every_lane() && self.options.has_full_version[region][child] {
                    self.run_both_versions(mask, run);
                } else {
                    self.run_for(mask, run);
                }
            }
        }
    }

    /// Whether that is known already, when the code is written.
    pub fn has_every_lane(&self) -> bool {
        self.b.known(self.mask) == Some(self.source.every_lane())
    }

    /// Takes the mask of the lanes that wait at a block, and whether there are any.
    pub fn arrivals(&mut self, block: BlockId) -> (Value, Value) {
        let mut take = |key| self.pending.remove(&key).expect("an edge leads to every node");
        (take(Key::Mask(block)), take(Key::Reached(block)))
    }

    /// Runs `body` for the lanes of `mask`, if it has any.
    pub fn run_for(&mut self, mask: Value, body: impl FnOnce(&mut Self)) {
        let any = self.source.any(&mut self.b, mask);
        let outer = std::mem::replace(&mut self.mask, mask);
        self.run_if(any, body);
        self.mask = outer;
    }

    fn run_if(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let before = self.pending.clone();
        let merged = self.if_then_or(condition, |this| {
            body(this);
            let mut skipped = |key, ty| match key {
                _ if before.contains_key(&key) => before[&key],
                Key::Mask(_) | Key::Reached(_) => this.b.constant(ty, 0),
                Key::Phi(_) | Key::Result(_) => this.b.at_entry(Op::Gang(Gang::Undefined), ty),
            };
            let types = this.pending.keys().map(|&key| key_type(&this.source.function, key));
            this.pending.iter().zip(types).map(|((&key, &value), ty)| (value, skipped(key, ty))).collect()
        });
        self.pending.values_mut().zip(merged).for_each(|(value, merged)| *value = merged);
    }

    fn run_both_versions(&mut self, mask: Value, body: impl Fn(&mut Self)) {
        let is_full = self.source.every(&mut self.b, mask);
        let before = self.pending.clone();
        let full = |this: &mut Self| {
            body(this);
            this.pending.values().copied().collect()
        };
        let merged = self.if_else(is_full, full, |this| {
            this.pending = before;
            let mask = this.b.on_mask(Mask::Again, mask);
            this.run_for(mask, &body);
            this.pending.values().copied().collect()
        });
        self.pending.values_mut().zip(merged).for_each(|(value, merged)| *value = merged);
    }

    fn value(&mut self, value: Value) -> Value {
        self.values[value.index()].unwrap_or_else(|| self.b.copy(self.source[value].clone()))
    }

    /// The active lanes in which a condition holds.
    fn active_where(&mut self, condition: Value) -> Value {
        let lanes = self.b.emit(Op::Mask(Mask::Where), Type::I64, &[condition]);
        if self.has_every_lane() { lanes } else { self.b.and(self.mask, lanes) }
    }

    /// `new` in the active lanes, and `old` in the others.
    fn blend(&mut self, new: Value, old: Value) -> Value {
        if self.has_every_lane() {
            return new;
        }
        let is_active = self.b.on_mask(Mask::Has, self.mask);
        self.b.select(is_active, new, old)
    }

    fn run_block(&mut self, block: BlockId) {
        let source = &self.source.function;
        for &value in &source[block].insts {
            self.b.location = source.locations.get(value);
            self.values[value.index()] = Some(self.run_instruction(value));
        }
        self.b.location = None;
        match source[block].end {
            End::Return(None) => {}
            End::Return(Some(results)) => self.leave_results(&source[results].args),
            End::Jump(to) => {
                let always = self.b.boolean(true);
                self.take_edge(block, to, self.mask, always);
            }
            End::Branch(condition, yes, no) if self.source.is_uniform(condition) => {
                let condition = self.value(condition);
                for (to, taken) in [(yes, condition), (no, self.b.not(condition))] {
                    let mask = self.b.select(taken, self.mask, 0);
                    self.take_edge(block, to, mask, taken);
                }
            }
            End::Branch(condition, yes, no) => {
                let condition = self.value(condition);
                let chosen = self.active_where(condition);
                for (to, mask) in [(yes, chosen), (no, self.b.xor(self.mask, chosen))] {
                    let taken = self.source.any(&mut self.b, mask);
                    self.take_edge(block, to, mask, taken);
                }
            }
            End::Switch(..) => unreachable!("switches arrive as branches"),
        }
    }

    fn run_instruction(&mut self, value: Value) -> Value {
        let Inst { op, ty, args } = &self.source[value];
        if self.source[value].is_phi() {
            return self.pending.remove(&Key::Phi(value)).expect("an edge leads to every phi");
        }
        let mut args: Vec<_> = args.iter().map(|&arg| self.value(arg)).collect();
        let op = match *op {
            Op::Copy => return args[0],
            Op::Ballot => {
                let votes = self.active_where(args[0]);
                return self.b.on_mask(Mask::Bits, votes);
            }
            Op::Load(access) if self.options.broadcasts.contains(&value) => Op::Gang(Gang::Broadcast(access)),
            Op::Load(access) => Op::Masked(Action::Load(access)),
            Op::Store(access) => Op::Masked(Action::Store(access)),
            Op::Atomic(atomic) => Op::Masked(Action::Atomic(atomic)),
            Op::Shuffle => {
                let zero = self.b.constant(*ty, 0);
                args[0] = self.blend(args[0], zero);
                Op::Shuffle
            }
            Op::Yield => {
                let progressing = self.active_where(args[0]);
                args[0] = self.source.any(&mut self.b, progressing);
                Op::Yield
            }
            _ => op.clone(),
        };
        args.extend(matches!(op, Op::Masked(_) | Op::Call(_)).then_some(self.mask));
        self.b.copy(Inst { op, ty: *ty, args: args.into() })
    }

    /// An operand on its way to a place of type `ty`. A pointer may then be known to point into more spaces.
    fn incoming(&mut self, operand: Value, ty: Type) -> Value {
        let value = self.value(operand);
        if self.b.ty(value) == ty { value } else { self.b.emit(Op::Copy, ty, &[value]) }
    }

    /// Sends the lanes of `mask` to block `to`. `taken` says whether there are any.
    fn take_edge(&mut self, from: BlockId, to: BlockId, mask: Value, taken: Value) {
        for (key, new) in [(Key::Mask(to), mask), (Key::Reached(to), taken)] {
            let all = self.pending.get(&key).map_or(new, |&old| self.b.or(old, new));
            self.pending.insert(key, all);
        }
        let source = self.source;
        for phi in source.function.phis(to) {
            let new = self.incoming(source[phi].operand_from(from), source[phi].ty);
            let merged = match self.pending.get(&Key::Phi(phi)) {
                None => new,
                // An active lane that does not take this edge gets its own value from a later one.
                Some(&old) if source.divergence.chooses(phi) => self.blend(new, old),
                Some(&old) => self.b.select(taken, new, old),
            };
            self.pending.insert(Key::Phi(phi), merged);
        }
    }

    fn leave_results(&mut self, results: &[Value]) {
        for (at, &result) in results.iter().enumerate() {
            let new = self.incoming(result, self.source.function.signature.results[at]);
            let merged = self.pending.get(&Key::Result(at)).copied().map_or(new, |old| self.blend(new, old));
            self.pending.insert(Key::Result(at), merged);
        }
    }
}

pub(super) fn key_type(source: &Function, key: Key) -> Type {
    match key {
        Key::Mask(_) => Type::I64,
        Key::Reached(_) => Type::BOOL,
        Key::Phi(phi) => source[phi].ty,
        Key::Result(at) => source.signature.results[at],
    }
}
