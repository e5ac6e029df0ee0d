//! Block order and dominators.

use crate::ssa::{BlockId, Function};

pub struct Cfg {
    /// The reachable blocks in reverse post-order.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`.
    place: Vec<usize>,
    predecessors: Vec<Vec<BlockId>>,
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
        let waits = reaches_barrier(function);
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
        let mut cfg = Self { order, place, predecessors, subtree: Vec::new() };
        cfg.subtree = number_subtrees(&cfg.immediate_dominators());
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
}

fn reaches_barrier(function: &Function) -> Vec<bool> {
    let mut predecessors = vec![Vec::new(); function.block_count()];
    for block in function.block_ids() {
        function[block].end.successors().iter().for_each(|to| predecessors[to.index()].push(block));
    }
    let mut reaches = vec![false; function.block_count()];
    let mut pending: Vec<_> = function.block_ids().filter(|&block| function.has_barrier(block)).collect();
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
