//! A graph's edges, by the handles of their nodes. Each call costs only as much as the edges that it touches.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Edges {
    /// The earlier node and the later.
    forwards: BTreeSet<(usize, usize)>,
    /// The later node and the earlier, with the edge's place in the order in which they were added.
    backwards: BTreeMap<(usize, usize), usize>,
    added: usize,
}

impl Edges {
    /// Gives whether it is new.
    pub fn add(&mut self, from: usize, to: usize) -> bool {
        self.added += 1;
        self.backwards.entry((to, from)).or_insert(self.added);
        self.forwards.insert((from, to))
    }

    /// Gives whether it was there.
    pub fn remove(&mut self, from: usize, to: usize) -> bool {
        self.backwards.remove(&(to, from));
        self.forwards.remove(&(from, to))
    }

    /// A node's dependencies, in the order in which they were given.
    pub fn before(&self, node: usize) -> Vec<usize> {
        let mut edges: Vec<_> = self.backwards.range((node, 0)..=(node, usize::MAX)).collect();
        edges.sort_unstable_by_key(|&(_, place)| place);
        edges.into_iter().map(|(&(_, from), _)| from).collect()
    }

    pub fn after(&self, node: usize) -> Vec<usize> {
        self.forwards.range((node, 0)..=(node, usize::MAX)).map(|&(_, to)| to).collect()
    }

    pub fn isolate(&mut self, node: usize) {
        self.before(node).into_iter().for_each(|from| _ = self.remove(from, node));
        self.after(node).into_iter().for_each(|to| _ = self.remove(node, to));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_keep_their_order_and_go_with_their_node() {
        let mut edges = Edges::default();
        let added = [(3, 9), (1, 9), (2, 9), (3, 9), (1, 2)].map(|(from, to)| edges.add(from, to));
        assert_eq!(added, [true, true, true, false, true]);
        assert_eq!((edges.before(9), edges.after(1)), (vec![3, 1, 2], vec![2, 9]));
        edges.isolate(2);
        assert_eq!((edges.before(9), edges.after(1)), (vec![3, 1], vec![9]));
        assert!(!edges.remove(1, 2));
    }
}
