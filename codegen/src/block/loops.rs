//! Loops under masks.

use super::control::Key;
use super::gang::Gang;
use super::scattered::Expansion;
use crate::ssa::*;

/// How long a loop goes on.
#[derive(Clone, Copy, PartialEq)]
enum Rounds {
    /// All lanes leave at once.
    Together,
    /// Until the first lane leaves.
    WhileFull,
    /// Until the last lane does.
    Apart,
}

impl Gang<'_> {
    pub fn run_loop(&mut self, index: usize) {
        let expands = std::mem::replace(&mut self.expands_accesses, self.plan.expansion != Expansion::Nowhere);
        let header = self.plan.regions.all[index].blocks[0];
        if !self.divergence.regions[index].splits {
            self.go_round(index, Rounds::Together);
        } else if self.has_every_lane() && self.has_full_version[index][0] {
            let left = self.go_round(index, Rounds::WhileFull);
            self.run_for(left, |this| _ = this.go_round(index, Rounds::Apart));
        } else {
            self.go_round(index, Rounds::Apart);
        }
        for (key, _) in self.phi_keys(header) {
            self.pending.remove(&key);
        }
        self.expands_accesses = expands;
    }

    /// Gives the lanes that would go round once more.
    fn go_round(&mut self, index: usize, rounds: Rounds) -> Value {
        let (region, for_block) = (&self.plan.regions.all[index], self.plan.is_skeleton(index, 0));
        let header = region.blocks[0];
        let mut carried = self.phi_keys(header);
        if rounds == Rounds::Apart {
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
        let (mut left, turning) = (outer, self.turning);
        if for_block || self.plan.strides_grid[index] {
            self.turning = Some(index);
        }
        let mut round = |this: &mut Self, now: &[Value]| {
            this.pending.extend(carried.iter().map(|&(key, _)| key).zip(now.iter().copied()));
            this.mask = this.pending.remove(&Key::Mask(header)).unwrap_or(outer);
            this.run_node(index, 0);
            let next = carried.iter().map(|(key, _)| this.pending[key]).collect();
            let reached;
            (left, reached) = this.arrivals(header);
            let again = match rounds {
                Rounds::Together => reached,
                Rounds::WhileFull => this.every(left),
                Rounds::Apart => this.any(left),
            };
            if this.plan.strides_grid[index] && !for_block {
                this.if_then(again, Self::change_over);
            }
            (next, again)
        };
        self.forget_conversions();
        self.between_phases(for_block, |this| {
            this.repeat(&initial, |this, now| this.in_phase(for_block, |this| round(this, now)))
        });
        (self.mask, self.turning) = (outer, turning);
        self.forget_conversions();
        // If a result must outlive a barrier, it is the copy that is saved: once, and not in every round.
        for (key, value) in &mut self.pending {
            if !for_block && before.get(key) != Some(value) && matches!(key, Key::Phi(..)) {
                *value = self.b.emit(Op::Copy, self.b.ty(*value), &[*value]);
            }
        }
        left
    }
}
