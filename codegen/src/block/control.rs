//! Control flow under masks.
//!
//! Each node of a region runs once, in order, for the lanes that have arrived, and is skipped with all that it
//! dominates if none has. An edge only records who took it and with what values.

use super::gang::{Gang, Held};
use super::masks;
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
            } else if self.plan.is_skeleton(region, child) || !self.divergence.regions[region].partial[child] {
                self.run_if(reached, self.plan.is_skeleton(region, child), |this| this.run_node(region, child));
            } else {
                let run = |this: &mut Self| this.run_node(region, child);
                if self.has_every_lane() && self.has_full_version[region][child] {
                    let full = self.every(mask);
                    self.run_either(full, run, |this| {
                        let mask = masks::made_again(this.b, mask);
                        this.run_for(mask, run);
                    });
                } else {
                    self.run_for(mask, run);
                }
            }
        }
    }

    pub fn arrivals(&mut self, block: BlockId) -> (Value, Value) {
        let mut take = |key| self.pending.remove(&key).expect("an edge leads to every node");
        (take(Key::Mask(block)), take(Key::Reached(block)))
    }

    /// Runs `body` for the lanes of `mask`, if it has any.
    pub fn run_for(&mut self, mask: Value, body: impl FnOnce(&mut Self)) {
        let (any, outer) = (self.any(mask), std::mem::replace(&mut self.mask, mask));
        self.run_if(any, false, body);
        self.mask = outer;
    }

    fn run_if(&mut self, condition: Value, for_block: bool, body: impl FnOnce(&mut Self)) {
        let before = self.pending.clone();
        let merged = self.between_phases(for_block, |this| {
            this.if_then_or(condition, |this| {
                this.in_phase(for_block, body);
                let skipped =
                    |b: &mut Builder, key, like| before.get(key).copied().unwrap_or_else(|| b.constant(b.ty(like), 0));
                this.pending.iter().map(|(key, &value)| (value, skipped(this.b, key, value))).collect()
            })
        });
        self.pending.values_mut().zip(merged).for_each(|(value, merged)| *value = merged);
    }

    /// Runs one of two versions of the same nodes.
    fn run_either(&mut self, condition: Value, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        let before = self.pending.clone();
        let merged = self.if_else(
            condition,
            |this| {
                yes(this);
                this.pending.values().copied().collect()
            },
            |this| {
                this.pending = before;
                no(this);
                this.pending.values().copied().collect()
            },
        );
        self.pending.values_mut().zip(merged).for_each(|(value, merged)| *value = merged);
    }

    fn run_block(&mut self, block: BlockId) {
        let source = self.source;
        for &value in &source[block].insts {
            match source[value].op {
                Op::Phi(_) => self.arrive(value),
                Op::Yield => self.wait(self.plan.regions.innermost(block), source[value].args[0]),
                _ => self.run_instruction(value),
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
                let chosen = self.active(bits);
                for (to, mask) in [(yes, chosen), (no, self.b.xor(self.mask, chosen))] {
                    let taken = self.any(mask);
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
            let value = source[phi].operand_from(from);
            let parts = match self.phi_layout(phi) {
                (_, 1) if self.stride(phi).is_some() => vec![self.base(value)],
                (Type::I64, 1) => vec![self.bits(value)],
                _ => self.vectors(value),
            };
            for (part, new) in parts.into_iter().enumerate() {
                let key = Key::Phi(phi, part);
                let merged = match self.pending.get(&key) {
                    None => new,
                    Some(&old) if self.divergence.mixed[to.index()] => self.blend(part, new, old),
                    Some(&old) => {
                        let taken = self.b.splat_like(taken, new);
                        self.b.select(taken, new, old)
                    }
                };
                self.pending.insert(key, merged);
            }
        }
    }

    /// `new` in the active lanes, and `old` in the others. An active lane that does not take the edge gets its own
    /// value from a later one.
    fn blend(&mut self, part: usize, new: Value, old: Value) -> Value {
        let mask = self.mask;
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

    pub fn phi_keys(&self, block: BlockId) -> Vec<(Key, Type)> {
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
