//! Block order and dominators.

use crate::ssa::{BlockId, Function};

pub struct Cfg {
    /// The reachable blocks in reverse post-order.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`.
    place: Vec<usize>,
    predecessors: Vec<Vec<BlockId>>,
    /// For each place, that of its immediate dominator. The entry's is its own.
    parent: Vec<usize>,
    /// For each place, the numbers that a walk of the dominator tree gives to it and all that it dominates.
    subtree: Vec<std::ops::Range<usize>>,
}

/// The nodes reachable from `entry`, in reverse post-order.
fn reverse_post_order<I: IntoIterator<Item = usize>>(
    count: usize,
    entry: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    seen[entry] = true;
    let mut stack = vec![(entry, successors(entry).into_iter())];
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find(|&next| !seen[next]) {
            Some(next) => {
                seen[next] = true;
                stack.push((next, successors(next).into_iter()));
            }
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The nearest common ancestor in a tree whose parents have lower numbers than their children.
pub fn common_ancestor(parent: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if a > b { a = parent[a] } else { b = parent[b] }
    }
    a
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let ids: Vec<_> = function.block_ids().collect();
        // What is visited first comes last. Threads that head for a barrier go last, so that those which return
        // instead have done their work by then.
        let waits = reaching(function, |block| function.has_barrier(block));
        let successors = |block: usize| {
            let mut successors = function[ids[block]].end.successors();
            successors.sort_by_key(|to| waits[to.index()]);
            successors.into_iter().rev().map(BlockId::index)
        };
        let order: Vec<_> = reverse_post_order(ids.len(), 0, successors).into_iter().map(|block| ids[block]).collect();
        let mut place = vec![usize::MAX; ids.len()];
        let mut predecessors = vec![Vec::new(); ids.len()];
        for (at, &block) in order.iter().enumerate() {
            place[block.index()] = at;
            function[block].end.successors().iter().for_each(|to| predecessors[to.index()].push(block));
        }
        let mut cfg = Self { order, place, predecessors, parent: Vec::new(), subtree: Vec::new() };
        cfg.parent = cfg.immediate_dominators();
        cfg.subtree = number_subtrees(&cfg.parent);
        cfg
    }

    /// The iteration of Cooper, Harvey and Kennedy, over places.
    fn immediate_dominators(&self) -> Vec<usize> {
        let mut parent = vec![usize::MAX; self.order.len()];
        parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (at, &block) in self.order.iter().enumerate().skip(1) {
                let from = self.predecessors(block).iter().map(|&from| self.place(from));
                let nearest =
                    from.filter(|&from| parent[from] != usize::MAX).reduce(|a, b| common_ancestor(&parent, a, b));
                let nearest = nearest.expect("a reachable block follows one of its predecessors");
                changed |= std::mem::replace(&mut parent[at], nearest) != nearest;
            }
        }
        parent
    }

    pub fn place(&self, block: BlockId) -> usize {
        self.place[block.index()]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtree[self.place(above)].contains(&self.subtree[self.place(below)].start)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.place(block) != usize::MAX
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        (block != BlockId::ENTRY).then(|| self.order[self.parent[self.place(block)]])
    }

    /// The reachable blocks in a pre-order of the dominator tree.
    pub fn dominator_order(&self) -> Vec<BlockId> {
        let mut order = self.order.clone();
        order.sort_by_key(|&block| self.subtree[self.place(block)].start);
        order
    }

    /// For each block, its dominance frontier: the first blocks on the paths from it that it does not strictly dominate.
    pub fn frontiers(&self) -> Vec<Vec<BlockId>> {
        let mut frontiers = vec![Vec::new(); self.place.len()];
        for (at, &join) in self.order.iter().enumerate() {
            for &from in self.predecessors(join) {
                let mut above = self.place(from);
                while above != self.parent[at] && frontiers[self.order[above].index()].last() != Some(&join) {
                    frontiers[self.order[above].index()].push(join);
                    above = self.parent[above];
                }
            }
        }
        frontiers
    }

    /// The blocks whose edges to `header` go back in the order. In reducible control flow they are a loop's latches.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(header).iter().copied().filter(move |&from| self.place(from) >= self.place(header))
    }

    /// A block at which a cycle is entered, though it does not dominate the cycle.
    pub fn irreducible_entry(&self) -> Option<BlockId> {
        self.order.iter().copied().find(|&header| self.latches(header).any(|latch| !self.dominates(header, latch)))
    }
}

/// For each block, whether a path leads from its start to a block that is `marked`.
pub fn reaching(function: &Function, marked: impl Fn(BlockId) -> bool) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); function.block_count()];
    for block in function.block_ids() {
        function[block].end.successors().iter().for_each(|to| predecessors[to.index()].push(block));
    }
    let mut reaches = vec![false; function.block_count()];
    let mut pending: Vec<_> = function.block_ids().filter(|&block| marked(block)).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut reaches[block.index()], true) {
            pending.extend(&predecessors[block.index()]);
        }
    }
    reaches
}

fn number_subtrees(parent: &[usize]) -> Vec<std::ops::Range<usize>> {
    let mut size = vec![1; parent.len()];
    (1..parent.len()).rev().for_each(|node| size[parent[node]] += size[node]);
    let mut subtree = vec![0..size[0]; parent.len()];
    let mut next = vec![1; parent.len()];
    for node in 1..parent.len() {
        let start = next[parent[node]];
        next[parent[node]] += size[node];
        next[node] = start + 1;
        subtree[node] = start..start + size[node];
    }
    subtree
}
