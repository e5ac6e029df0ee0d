//! Keeps what a loop works out in registers for all the rounds of a gang's turn.
//!
//! A value that outlives a suspension is spilled where it is made, and reloaded where it is used. In a loop that changes over
//! only now and then, each round's sums would so pass through memory. Here the way that changes over takes copies, and a phi
//! joins those to the values of the way that goes straight on. Only the copies then outlive the suspension.

use crate::analysis::regions::Regions;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// Gives whether the gang has such a loop.
pub fn save_at_ends(gang: &mut Function) -> bool {
    let ends_turn = |inst: &Inst| matches!(inst.op, Op::Gang(Gang::ChangeOver(2..)));
    if !gang.any(ends_turn) {
        return false;
    }
    let (regions, homes) = (Regions::new(gang), gang.homes());
    let cfg = &regions.cfg;
    let mut ends = FxHashMap::default();
    for &block in &cfg.order {
        if let (&End::Jump(join), &[fork]) = (&gang[block].end, cfg.predecessors(block))
            && gang[block].insts.iter().any(|&value| ends_turn(&gang[value]))
            && cfg.immediate_dominator(join) == Some(fork)
        {
            ends.insert(regions.innermost(block), TurnEnd { changes_over: block, join });
        }
    }

    let mut uses = Uses { regions: &regions, homes, ends: &ends, joined: FxHashMap::default(), pending: Vec::new() };
    gang.rewrite(&cfg.order, &mut uses);
    for (end, value, phi) in uses.pending {
        let copy = gang.make(Op::Copy, gang[value].ty, &[value]);
        let phis = gang.phis(end.changes_over).count();
        gang[end.changes_over].insts.insert(phis, copy);
        gang[end.join].insts.insert(0, phi);
        for &from in cfg.predecessors(end.join) {
            gang.add_incoming(phi, from, if from == end.changes_over { copy } else { value });
        }
    }
    true
}

/// The block in which a loop changes over, and the one in which that way meets the other.
#[derive(Clone, Copy)]
struct TurnEnd {
    changes_over: BlockId,
    join: BlockId,
}

/// Makes the uses beyond a join take a phi, which is yet to be put there.
struct Uses<'a> {
    regions: &'a Regions,
    homes: Vec<Option<BlockId>>,
    /// By the loop's number.
    ends: &'a FxHashMap<usize, TurnEnd>,
    joined: FxHashMap<Value, Value>,
    pending: Vec<(TurnEnd, Value, Value)>,
}

impl Rewrite for Uses<'_> {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        let Some(home) = self.homes[value.index()] else { return value };
        let Some(&end) = self.ends.get(&self.regions.innermost(home)) else { return value };
        let cfg = &self.regions.cfg;
        if cfg.dominates(end.join, home) || !cfg.dominates(end.join, b.block()) {
            return value;
        }
        *self.joined.entry(value).or_insert_with(|| {
            let ty = b.ty(value);
            let phi = b.function.make(Op::Phi(Vec::new()), ty, &[]);
            self.pending.push((end, value, phi));
            phi
        })
    }
}
