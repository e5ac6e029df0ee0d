//! Control flow under masks.
//!
//! Each node of a region runs once, in order, for the lanes that have arrived, and is skipped with all that it
//! dominates if none has. An edge only records who took it and with what values.

use super::gang::{Gang, Held};
use crate::analysis::regions::Kind;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::machine_type;
use std::collections::BTreeMap;

/// What edges have left for blocks that have not run yet.
pub type Pending = BTreeMap<Key, Value>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// The lanes that wait at a block.
    Mask(BlockId),
    /// Whether any does. Where lanes cannot part, the drivers turn this back into a plain branch.
    Reached(BlockId),
    /// One part of a phi's value.
    Phi(Value, usize),
}

impl Gang<'_> {
    /// Runs a node and those that it dominates, for the active lanes.
    pub fn run_node(&mut self, region: usize, at: usize) {
        let nodes = &self.plan.regions.all[region].nodes;
        match nodes[at].kind {
            Kind::Block => self.run_block(nodes[at].block),
            Kind::Loop(inner) => self.run_loop(inner),
            Kind::Leave => {}
        }
        for &child in nodes[at].children.iter().filter(|&&child| nodes[child].kind != Kind::Leave) {
            let (mask, reached) = self.arrivals(nodes[child].block);
            if nodes[at].post_dominator == Some(child) {
                self.run_node(region, child);
            } else if self.divergence.regions[region].partial[child] {
                let any = self.b.is_set(mask);
                self.run_node_if(any, mask, region, child);
            } else {
                self.run_node_if(reached, self.mask, region, child);
            }
        }
    }

    fn arrivals(&mut self, block: BlockId) -> (Value, Value) {
        let mut take = |key| self.pending.remove(&key).expect("an edge leads to every node");
        (take(Key::Mask(block)), take(Key::Reached(block)))
    }

    fn run_node_if(&mut self, condition: Value, mask: Value, region: usize, at: usize) {
        let before = self.pending.clone();
        let outer = std::mem::replace(&mut self.mask, mask);
        let merged = self.if_then_or(condition, |this| {
            this.run_node(region, at);
            let skipped =
                |b: &mut Builder, key, like| before.get(key).copied().unwrap_or_else(|| b.constant(b.ty(like), 0));
            this.pending.iter().map(|(key, &value)| (value, skipped(this.b, key, value))).collect()
        });
        self.pending.values_mut().zip(merged).for_each(|(value, merged)| *value = merged);
        self.mask = outer;
    }

    fn run_loop(&mut self, index: usize) {
        let region = &self.plan.regions.all[index];
        let (header, splits) = (region.blocks[0], self.divergence.regions[index].splits);
        let mut carried = self.phi_keys(header);
        if splits {
            // Lanes that leave early wait at the exits while the others go round.
            self.pending.insert(Key::Mask(header), self.mask);
            carried.push((Key::Mask(header), Type::I64));
            for &exit in &region.exits {
                carried.extend([(Key::Mask(exit), Type::I64), (Key::Reached(exit), Type::BOOL)]);
                carried.extend(self.phi_keys(exit));
            }
        }
        let first =
            |&(key, ty): &(Key, Type)| self.pending.get(&key).copied().unwrap_or_else(|| self.b.constant(ty, 0));
        let initial: Vec<_> = carried.iter().map(first).collect();
        let (outer, before) = (self.mask, self.pending.clone());
        self.forget_conversions();
        self.repeat(&initial, |this, now| {
            this.pending.extend(carried.iter().map(|&(key, _)| key).zip(now.iter().copied()));
            this.mask = this.pending.remove(&Key::Mask(header)).unwrap_or(outer);
            this.run_node(index, 0);
            let next = carried.iter().map(|(key, _)| this.pending[key]).collect();
            let (mask, reached) = this.arrivals(header);
            let again = if splits { this.b.is_set(mask) } else { reached };
            if this.plan.yields[index] {
                this.if_then(again, |this| this.suspend(true));
            }
            (next, again)
        });
        self.mask = outer;
        self.forget_conversions();
        for (key, _) in self.phi_keys(header) {
            self.pending.remove(&key);
        }
        // If a result must outlive a barrier, it is the copy that is saved: once, and not in every round.
        for (key, value) in &mut self.pending {
            if before.get(key) != Some(value) && matches!(key, Key::Phi(..)) {
                *value = self.b.emit(Op::Copy, self.b.ty(*value), &[*value]);
            }
        }
    }

    fn run_block(&mut self, block: BlockId) {
        let source = self.source;
        for &value in &source[block].insts {
            if source[value].is_phi() {
                self.arrive(value);
            } else {
                self.run_instruction(value);
            }
        }
        match source[block].end {
            End::Return(_) => {}
            End::Jump(to) => {
                let always = self.b.boolean(true);
                self.take_edge(block, to, self.mask, always);
            }
            End::Branch(condition, yes, no) if self.is_uniform(condition) => {
                let condition = self.base(condition);
                for (to, taken) in [(yes, condition), (no, self.b.not(condition))] {
                    let mask = self.b.select(taken, self.mask, 0);
                    self.take_edge(block, to, mask, taken);
                }
            }
            End::Branch(condition, yes, no) => {
                let bits = self.bits(condition);
                let chosen = self.b.and(self.mask, bits);
                for (to, mask) in [(yes, chosen), (no, self.b.xor(self.mask, chosen))] {
                    let taken = self.b.is_set(mask);
                    self.take_edge(block, to, mask, taken);
                }
            }
            End::Switch(..) => unreachable!("switches arrive as branches"),
        }
    }

    /// Sends the lanes of `mask` to block `to`. `taken` says whether there are any.
    fn take_edge(&mut self, from: BlockId, to: BlockId, mask: Value, taken: Value) {
        for (key, new) in [(Key::Mask(to), mask), (Key::Reached(to), taken)] {
            let all = self.pending.get(&key).map_or(new, |&old| self.b.or(old, new));
            self.pending.insert(key, all);
        }
        let source = self.source;
        for phi in source.phis(to) {
            let (_, value) = source[phi].incoming().find(|&(block, _)| block == from).expect("a phi has every edge");
            let parts = match self.phi_layout(phi) {
                (_, 1) if self.stride(phi).is_some() => vec![self.base(value)],
                (Type::I64, 1) => vec![self.bits(value)],
                _ => self.vectors(value),
            };
            for (part, new) in parts.into_iter().enumerate() {
                let key = Key::Phi(phi, part);
                let merged = match self.pending.get(&key) {
                    None => new,
                    Some(&old) if self.divergence.mixed[to.index()] => self.blend(mask, part, new, old),
                    Some(&old) => {
                        let taken = self.b.splat_like(taken, new);
                        self.b.select(taken, new, old)
                    }
                };
                self.pending.insert(key, merged);
            }
        }
    }

    /// `new` in the lanes of `mask`, and `old` in the others.
    fn blend(&mut self, mask: Value, part: usize, new: Value, old: Value) -> Value {
        if self.b.ty(new).lanes == 1 {
            return self.select_bits(mask, new, old);
        }
        let flags = self.flags(mask)[part];
        self.b.select(flags, new, old)
    }

    /// The type and number of the parts in which a phi's value waits. A boolean that varies waits as a mask.
    fn phi_layout(&self, phi: Value) -> (Type, usize) {
        let ty = machine_type(self.source[phi].ty);
        match self.stride(phi) {
            Some(_) => (ty, 1),
            None if ty.is_bool() => (Type::I64, 1),
            None => (ty.times(WIDTH), self.parts().len()),
        }
    }

    fn phi_keys(&self, block: BlockId) -> Vec<(Key, Type)> {
        let keys = |phi| {
            let (ty, parts) = self.phi_layout(phi);
            (0..parts).map(move |part| (Key::Phi(phi, part), ty))
        };
        self.source.phis(block).flat_map(keys).collect()
    }

    fn arrive(&mut self, phi: Value) {
        let (ty, count) = self.phi_layout(phi);
        let take = |part| self.pending.remove(&Key::Phi(phi, part)).expect("an edge leads to every phi");
        let parts: Vec<_> = (0..count).map(take).collect();
        let held = match ty.lanes {
            1 if self.stride(phi).is_some() => self.exactly(parts[0]),
            1 => Held::Bits(parts[0]),
            _ => Held::Vectors(parts),
        };
        self.define(phi, held);
    }
}
