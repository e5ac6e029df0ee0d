//! A reducible function as nested graphs with no cycles: one for each loop's body, and one for the function.

use super::cfg::{Cfg, common_ancestor};
use crate::ssa::{BlockId, Function};
use rustc_hash::FxHashMap;

/// The function's own region. Loops follow, each after the one that holds it.
pub const OUTERMOST: usize = 0;

pub struct Regions {
    pub cfg: Cfg,
    pub all: Vec<Region>,
    /// For each block, the innermost region that holds it.
    innermost: Vec<usize>,
    /// For each region, the one that holds it. The outermost's is its own.
    parent: Vec<usize>,
}

#[derive(Default)]
pub struct Region {
    /// Its blocks and those of its inner loops, in reverse post-order, so that the header is first.
    pub blocks: Vec<BlockId>,
    /// The blocks outside to which it leads.
    pub exits: Vec<BlockId>,
    /// Every edge leads to a later node.
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub kind: Kind,
    /// The block to which an edge into this node leads.
    pub block: BlockId,
    pub successors: Vec<usize>,
    pub dominator: usize,
    /// The nodes whose `dominator` this is.
    pub children: Vec<usize>,
    /// The first later node on every path from here.
    pub post_dominator: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Block,
    /// An inner loop, by its region.
    Loop(usize),
    /// The way round to the header, or out of the loop.
    Leave,
}

impl Region {
    pub fn header(&self) -> BlockId {
        self.blocks[0]
    }
}

impl Regions {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let mut all = vec![Region { blocks: cfg.order.clone(), ..Region::default() }];
        let mut loops = FxHashMap::default();
        for &header in &cfg.order {
            if let Some(region) = natural_loop(function, &cfg, header) {
                loops.insert(header, all.len());
                all.push(region);
            }
        }
        let mut innermost = vec![OUTERMOST; function.block_count()];
        for (index, region) in all.iter().enumerate() {
            region.blocks.iter().for_each(|block| innermost[block.index()] = index);
        }
        let mut parent = vec![OUTERMOST; all.len()];
        for (index, region) in all.iter().enumerate() {
            region.blocks[1..].iter().filter_map(|block| loops.get(block)).for_each(|&inner| parent[inner] = index);
        }
        for index in 0..all.len() {
            let kind = |block: BlockId| match loops.get(&block) {
                _ if innermost[block.index()] == index => Some(Kind::Block),
                Some(&inner) if parent[inner] == index => Some(Kind::Loop(inner)),
                _ => None,
            };
            all[index].nodes = nodes(function, &all, index, kind);
        }
        Self { cfg, all, innermost, parent }
    }

    /// The regions that are loops, each after those that hold it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = (usize, &Region)> {
        self.all.iter().enumerate().skip(OUTERMOST + 1)
    }

    pub fn innermost(&self, block: BlockId) -> usize {
        self.innermost[block.index()]
    }

    pub fn parent(&self, region: usize) -> usize {
        self.parent[region]
    }

    /// The loops that hold a block, from the innermost outwards.
    pub fn loops_round(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let regions = std::iter::successors(Some(self.innermost(block)), |&region| Some(self.parent[region]));
        regions.take_while(|&region| region != OUTERMOST)
    }

    pub fn contains(&self, region: usize, block: BlockId) -> bool {
        region == OUTERMOST || self.loops_round(block).any(|other| other == region)
    }

    /// The one block from which a canonical loop goes round.
    pub fn latch(&self, region: usize) -> BlockId {
        self.cfg.latches(self.all[region].header()).next().expect("a loop has a latch")
    }

    /// For each region and node, whether it or one that it dominates holds a block that is `marked`.
    pub fn leading_to(&self, marked: &dyn Fn(BlockId) -> bool) -> Vec<Vec<bool>> {
        let mut found = vec![Vec::<bool>::new(); self.all.len()];
        for (index, Region { nodes, .. }) in self.all.iter().enumerate().rev() {
            let mut own = vec![false; nodes.len()];
            for (at, node) in nodes.iter().enumerate().rev() {
                own[at] |= match node.kind {
                    Kind::Block => marked(node.block),
                    Kind::Loop(inner) => found[inner][0],
                    Kind::Leave => false,
                };
                own[node.dominator] |= own[at];
            }
            found[index] = own;
        }
        found
    }
}

fn natural_loop(function: &Function, cfg: &Cfg, header: BlockId) -> Option<Region> {
    let mut pending: Vec<_> = cfg.latches(header).collect();
    assert!(pending.iter().all(|&latch| cfg.dominates(header, latch)), "the control flow is irreducible");
    if pending.is_empty() {
        return None;
    }
    let mut inside = std::collections::BTreeSet::from([cfg.place(header)]);
    while let Some(block) = pending.pop() {
        if inside.insert(cfg.place(block)) {
            pending.extend(cfg.predecessors(block));
        }
    }
    let blocks: Vec<_> = inside.iter().map(|&place| cfg.order[place]).collect();
    let mut exits: Vec<_> = blocks.iter().flat_map(|&block| function[block].end.successors()).collect();
    exits.retain(|&to| !inside.contains(&cfg.place(to)));
    exits.sort();
    exits.dedup();
    Some(Region { blocks, exits, nodes: Vec::new() })
}

fn nodes(function: &Function, all: &[Region], index: usize, kind: impl Fn(BlockId) -> Option<Kind>) -> Vec<Node> {
    let region = &all[index];
    let own = region.blocks.iter().filter_map(|&block| Some((kind(block)?, block)));
    let round = (index != OUTERMOST).then_some(&region.blocks[0]);
    let leaves = round.into_iter().chain(&region.exits).map(|&block| (Kind::Leave, block));
    let node =
        |(kind, block)| Node { kind, block, successors: vec![], dominator: 0, children: vec![], post_dominator: None };
    let mut nodes: Vec<_> = own.chain(leaves).map(node).collect();

    // The header's second entry replaces its first, so that an edge to it leaves.
    let by_block: FxHashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (node.block, at)).collect();
    for node in &mut nodes {
        node.successors = match node.kind {
            Kind::Block => function[node.block].end.successors().iter().map(|to| by_block[to]).collect(),
            Kind::Loop(inner) => all[inner].exits.iter().map(|to| by_block[to]).collect(),
            Kind::Leave => Vec::new(),
        };
    }
    link_dominators(&mut nodes);
    link_post_dominators(&mut nodes);
    nodes
}

fn link_dominators(nodes: &mut [Node]) {
    let mut parent = vec![usize::MAX; nodes.len()];
    parent[0] = 0;
    for at in 0..nodes.len() {
        for &to in &nodes[at].successors {
            parent[to] = if parent[to] == usize::MAX { at } else { common_ancestor(&parent, parent[to], at) };
        }
        nodes[at].dominator = parent[at];
        if at != 0 {
            nodes[parent[at]].children.push(at);
        }
    }
}

fn link_post_dominators(nodes: &mut [Node]) {
    // Numbered from the end, with zero for the end itself.
    let count = nodes.len();
    let mut parent = vec![0; count + 1];
    for (at, node) in nodes.iter_mut().enumerate().rev() {
        let nearest = node.successors.iter().map(|&to| count - to).reduce(|a, b| common_ancestor(&parent, a, b));
        parent[count - at] = nearest.unwrap_or(0);
        node.post_dominator = nearest.filter(|&number| number != 0).map(|number| count - number);
    }
}
