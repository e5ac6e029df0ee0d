//! Where the threads of a group part and meet again, and the [`Shape`] of every value.
//!
//! The function must be in loop-closed form: a value leaves its loop only through a phi.

use super::regions::{Kind, Region, Regions};
use super::shape::{Group, Shape};
use crate::ssa::{End, Function, Value};
use std::collections::BTreeMap;

pub struct Divergence {
    shapes: Vec<Shape>,
    /// For each block, whether threads may arrive together from different edges, or different rounds of a loop.
    pub mixed: Vec<bool>,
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
            regions: vec![Flow::default(); regions.all.len()],
        };
        loop {
            while this.raise_shapes(function, regions, group) {}
            let before = this.mixed.clone();
            for (index, region) in regions.all.iter().enumerate().rev() {
                this.regions[index] = this.flow(function, region);
            }
            if this.mixed == before {
                return this;
            }
        }
    }

    pub fn shape(&self, function: &Function, value: Value) -> Shape {
        function.constant(value).map_or(self.shapes[value.index()], Shape::of_constant)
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
                let shape = if function[value].is_phi() && self.mixed[block.index()] {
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
        // Each node ahead, with the last place at which the threads that reach it parted or met.
        let mut ahead: BTreeMap<_, _> = nodes[split].successors.iter().map(|&to| (to, to)).collect();
        while let Some((at, origin)) = ahead.pop_first() {
            if Some(at) == nodes[split].post_dominator {
                break;
            }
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
