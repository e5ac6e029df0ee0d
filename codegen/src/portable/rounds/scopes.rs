//! Finds the parts of a kernel in which its warps must take turns.
//!
//! If the whole block reaches each barrier, only the code near a yield needs that. A *scope* is entered through one
//! *door*, which follows a barrier or starts the kernel, so every warp comes in. It is left only at barriers and returns: a
//! warp that was held anywhere else might be about to do what another waits for.

use crate::analysis::cfg::Cfg;
use crate::ssa::{BlockId, Function};
use rustc_hash::FxHashSet;

pub struct Scope {
    /// It is empty, and lies outside.
    pub door: BlockId,
    pub blocks: Vec<BlockId>,
}

pub struct Scopes {
    /// One that another has taken in has no blocks.
    pub all: Vec<Scope>,
    owners: Vec<Option<usize>>,
}

impl Scopes {
    /// The least scopes that hold the `seeds`.
    pub fn new(function: &Function, doors: &FxHashSet<BlockId>, seeds: impl IntoIterator<Item = BlockId>) -> Self {
        let cfg = Cfg::new(function);
        let mut this = Self { all: Vec::new(), owners: vec![None; function.block_count()] };
        for seed in seeds {
            if this.of(seed).is_none() {
                this.grow(function, &cfg, doors, seed);
            }
        }
        this
    }

    pub fn of(&self, block: BlockId) -> Option<usize> {
        self.owners[block.index()]
    }

    /// Goes forwards as far as barriers, and backwards as far as a door that dominates all that has been found.
    fn grow(&mut self, function: &Function, cfg: &Cfg, doors: &FxHashSet<BlockId>, seed: BlockId) {
        let door_above = |block| {
            let mut above = std::iter::successors(Some(block), |&block| cfg.immediate_dominator(block)).skip(1);
            above.find(|block| doors.contains(block)).expect("the first door dominates the kernel")
        };
        let own = self.all.len();
        let mut scope = Scope { door: door_above(seed), blocks: Vec::new() };
        let mut pending = vec![seed];
        while let Some(block) = pending.pop() {
            while !cfg.dominates(scope.door, block) {
                pending.push(scope.door);
                scope.door = door_above(scope.door);
            }
            if block == scope.door {
                continue;
            }
            match self.owners[block.index()].replace(own) {
                Some(other) if other == own => continue,
                Some(other) => pending.append(&mut self.all[other].blocks),
                None => {}
            }
            scope.blocks.push(block);
            pending.extend(cfg.predecessors(block));
            pending.extend(function[block].end.successors().into_iter().filter(|next| !doors.contains(next)));
        }
        self.all.push(scope);
    }
}
