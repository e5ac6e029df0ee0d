//! Where the threads of a group part and meet again, and the [`Shape`] of every value.
//!
//! The function must be in loop-closed form: a value leaves its loop only through a phi.

use super::regions::{Kind, Region, Regions};
use super::shape::{Group, Shape};
use crate::ssa::{BlockId, End, Function, Value};
use std::collections::BTreeMap;

pub struct Divergence {
    shapes: Vec<Shape>,
    /// For each block, whether threads may arrive together from different edges, or different rounds of a loop.
    pub mixed: Vec<bool>,
    /// For each block, whether threads may leave it apart from others that they have yet to meet again.
    parted: Vec<bool>,
    /// For each value, whether it is a phi whose operand depends on the thread.
    chooses: Vec<bool>,
    pub regions: Vec<Flow>,
}

#[derive(Clone, Default)]
pub struct Flow {
    /// For each node, whether it may get some, but not all, of the threads that its dominator ran.
    pub partial: Vec<bool>,
    /// For each node, whether it gets all of the header's threads or none.
    pub whole: Vec<bool>,
    /// Whether threads may leave this loop at different times or places.
    pub splits: bool,
}

impl Divergence {
    pub fn new(function: &Function, regions: &Regions, group: &Group<'_>) -> Self {
        let mut this = Self {
            shapes: vec![Shape::Unknown; function.value_count()],
            mixed: vec![false; function.block_count()],
            parted: vec![false; function.block_count()],
            chooses: vec![false; function.value_count()],
            regions: vec![Flow::default(); regions.all.len()],
        };
        let homes = function.homes();
        loop {
            while this.raise_shapes(function, regions, group) {}
            for (index, region) in regions.all.iter().enumerate().rev() {
                this.regions[index] = this.flow(function, region);
            }
            if !this.find_choices(function, regions, &homes) {
                return this;
            }
        }
    }

    pub fn shape(&self, function: &Function, value: Value) -> Shape {
        function.constant(value).map_or(self.shapes[value.index()], Shape::of_constant)
    }

    /// Whether the threads that come to a phi together may take different operands.
    pub fn chooses(&self, phi: Value) -> bool {
        self.chooses[phi.index()]
    }

    /// For each block, whether only some of the group's threads may reach it at one time.
    pub fn partly_reached(&self, regions: &Regions) -> Vec<bool> {
        let mut blocks = vec![false; self.mixed.len()];
        let mut loops = vec![false; regions.all.len()];
        for (index, (region, flow)) in regions.all.iter().zip(&self.regions).enumerate() {
            for (node, whole) in region.nodes.iter().zip(&flow.whole) {
                let is_partial = loops[index] || flow.splits || !whole;
                match node.kind {
                    Kind::Block => blocks[node.block.index()] = is_partial,
                    Kind::Loop(inner) => loops[inner] = is_partial,
                    Kind::Leave => {}
                }
            }
        }
        blocks
    }

    /// One sweep towards the fixed point. Says whether anything changed.
    fn raise_shapes(&mut self, function: &Function, regions: &Regions, group: &Group<'_>) -> bool {
        let mut changed = false;
        for &block in &regions.cfg.order {
            for &value in &function[block].insts {
                let shape = if self.chooses(value) {
                    Shape::Varying
                } else {
                    group.shape(function, value, |arg| self.shape(function, arg))
                };
                let old = self.shapes[value.index()];
                self.shapes[value.index()] = old.join(shape);
                changed |= self.shapes[value.index()] != old;
            }
        }
        changed
    }

    /// Says whether it found any more.
    ///
    /// LLVM merges nested joins into one. A phi there may have one value on all the edges of an inner, divergent branch,
    /// and choose only between the arms of an outer, uniform one.
    fn find_choices(&mut self, function: &Function, regions: &Regions, homes: &[Option<BlockId>]) -> bool {
        let mut changed = false;
        for &join in regions.cfg.order.iter().filter(|join| self.mixed[join.index()]) {
            let is_parted =
                |from: BlockId| self.parted[from.index()] || regions.innermost(from) != regions.innermost(join);
            let leaves_loop = |value: Value| {
                homes[value.index()].is_some_and(|home| !regions.contains(regions.innermost(home), join))
            };
            for phi in function.phis(join) {
                let mut operands =
                    function[phi].incoming().filter(|&(from, _)| is_parted(from)).map(|(_, value)| value);
                let chooses =
                    operands.next().is_some_and(|first| leaves_loop(first) || operands.any(|other| other != first));
                changed |= std::mem::replace(&mut self.chooses[phi.index()], chooses) != chooses;
            }
        }
        changed
    }

    fn flow(&mut self, function: &Function, region: &Region) -> Flow {
        let nodes = &region.nodes;
        let mut partial = vec![false; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            let splits = match (node.kind, &function[node.block].end) {
                (Kind::Block, End::Branch(condition, ..)) => !self.shape(function, *condition).is_uniform(),
                (Kind::Loop(inner), _) => self.regions[inner].splits,
                _ => false,
            };
            if splits {
                self.follow_split(region, at, &mut partial);
            }
        }
        let mut whole = vec![true; nodes.len()];
        (1..nodes.len()).for_each(|at| whole[at] = !partial[at] && whole[nodes[at].dominator]);
        let splits = nodes.iter().zip(&whole).any(|(node, whole)| node.kind == Kind::Leave && !whole);
        if splits {
            region.exits.iter().for_each(|exit| self.mixed[exit.index()] = true);
        }
        Flow { partial, whole, splits }
    }

    /// Follows the threads that part at `split` until they are all together again.
    fn follow_split(&mut self, region: &Region, split: usize, partial: &mut [bool]) {
        let nodes = &region.nodes;
        self.parted[nodes[split].block.index()] = true;
        // Each node ahead, with the last place at which the threads that reach it parted or met.
        let mut ahead: BTreeMap<_, _> = nodes[split].successors.iter().map(|&to| (to, to)).collect();
        while let Some((at, origin)) = ahead.pop_first() {
            if Some(at) == nodes[split].post_dominator {
                break;
            }
            self.parted[nodes[at].block.index()] |= nodes[at].kind == Kind::Block;
            partial[at] |= nodes[at].dominator <= split;
            for &to in &nodes[at].successors {
                let other = ahead.entry(to).or_insert(origin);
                if *other != origin {
                    *other = to;
                    self.mixed[nodes[to].block.index()] = true;
                }
            }
        }
    }
}
