//! Linearises loops.

use super::linearise::{Key, Lineariser, key_type};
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

impl Lineariser<'_> {
    pub fn run_loop(&mut self, index: usize) {
        if !self.source.divergence.regions[index].splits {
            self.go_round(index, Rounds::Together);
        } else if self.has_every_lane() && self.options.has_full_version[index][0] {
            let left = self.go_round(index, Rounds::WhileFull);
            self.run_for(left, |this| _ = this.go_round(index, Rounds::Apart));
        } else if self.options.guards_loops {
            self.run_for(self.mask, |this| _ = this.go_round(index, Rounds::Apart));
        } else {
            self.go_round(index, Rounds::Apart);
        }
        for phi in self.source.function.phis(self.source.regions.all[index].header()) {
            self.pending.remove(&Key::Phi(phi));
        }
    }

    /// What passes from one round to the next.
    fn carried(&self, index: usize, rounds: Rounds) -> Vec<Key> {
        let region = &self.source.regions.all[index];
        let phis = |block| self.source.function.phis(block).map(Key::Phi);
        let mut carried: Vec<_> = phis(region.header()).collect();
        if rounds == Rounds::Apart {
            // Lanes that leave early wait at the exits while the others go round.
            carried.push(Key::Mask(region.header()));
            for &exit in &region.exits {
                carried.extend([Key::Mask(exit), Key::Reached(exit)].into_iter().chain(phis(exit)));
            }
        }
        carried
    }

    /// Gives the lanes that would go round once more.
    fn go_round(&mut self, index: usize, rounds: Rounds) -> Value {
        let source = self.source;
        let region = &source.regions.all[index];
        let header = region.header();
        let outer = self.mask;
        if rounds == Rounds::Apart {
            self.pending.insert(Key::Mask(header), outer);
        }
        let before = self.pending.clone();
        let carried = self.carried(index, rounds);
        let first = |key: &Key| match *key {
            _ if before.contains_key(key) => before[key],
            // It must keep the shape that it had, or a branch on it might no longer be uniform.
            Key::Phi(phi) if !source.divergence.chooses(phi) => {
                self.b.at_entry(Op::Gang(Gang::Undefined), source[phi].ty)
            }
            _ => self.b.constant(key_type(&source.function, *key), 0),
        };
        let mut initial: Vec<_> = carried.iter().map(first).collect();
        // One more value counts the rounds of a turn.
        let turn = self.options.turns[index];
        initial.extend(turn.map(|_| self.b.constant(Type::I32, 0)));

        let mut left = outer;
        self.repeat(&initial, |this, now| {
            this.pending.extend(carried.iter().copied().zip(now.iter().copied()));
            this.mask = this.pending.remove(&Key::Mask(header)).unwrap_or(outer);
            this.run_node(index, 0);
            let mut next: Vec<_> = carried.iter().map(|key| this.pending[key]).collect();
            let reached;
            (left, reached) = this.arrivals(header);
            let again = match rounds {
                Rounds::Together => reached,
                Rounds::WhileFull => source.every(&mut this.b, left),
                Rounds::Apart => source.any(&mut this.b, left),
            };
            next.extend(turn.map(|turn| this.change_over(turn, now[carried.len()], again)));
            (next, again)
        });
        self.mask = outer;

        // If a result must outlive a later barrier, it is this copy that is spilled: once, and not in every round.
        if !region.blocks.iter().any(|&block| source.function.has_barrier(block)) {
            for (key, value) in &mut self.pending {
                if matches!(key, Key::Phi(_)) && before.get(key) != Some(value) && self.b.known(*value).is_none() {
                    *value = self.b.emit(Op::Copy, self.b.ty(*value), &[*value]);
                }
            }
        }
        left
    }

    /// Ends the gang's turn if that is over, and the loop is not. Takes the turn's earlier rounds, and gives the next count.
    fn change_over(&mut self, turn: u8, earlier: Value, again: Value) -> Value {
        let earlier = if turn == 1 { self.b.constant(Type::I32, 0) } else { earlier };
        let count = self.b.add(earlier, 1);
        let is_over = self.b.compare(Compare::Eq, count, u64::from(turn));
        let stops = self.b.and(again, is_over);
        let stop = |this: &mut Self| {
            this.b.gang(Gang::ChangeOver(turn), Type::VOID, &[earlier]);
            vec![this.b.constant(Type::I32, 0)]
        };
        self.if_else(stops, stop, |_| vec![count])[0]
    }
}
