//! Finds which of a linearised kernel's branches and loops a whole sub-group must follow as one.
//!
//! One that holds an operation of the sub-group is *collective*, and a test of a mask that decides it is a vote. Any
//! other test of a mask need look only at the work-item's own lanes. The work-item is then a small gang by itself, and
//! one that carries a single lane takes the very branches of the source.
//!
//! That has a price. A work-item whose lanes are all idle skips code in which others work out uniform values, and makes
//! no load for itself. Its lanes never use those values, but a collective branch may. So a backward search finds the values
//! that are *needed* in every work-item, and whatever branch or loop makes one is collective too.

use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rustc_hash::FxHashSet;

/// The whole function.
const ROOT: usize = 0;

/// A conditional or a loop. Linearised control flow has nothing else.
struct Construct {
    parent: usize,
    /// The block that ends with its branch.
    decider: BlockId,
    children: Vec<usize>,
    is_collective: bool,
}

pub struct Collective {
    constructs: Vec<Construct>,
    /// For each block, the innermost construct that holds it, and the one whose phis it holds.
    holders: Vec<usize>,
    joined: Vec<usize>,
    /// For each block, the construct that it decides.
    decided: Vec<usize>,
    is_needed: Vec<bool>,
    /// For each value, whether it is a mask that may have some lanes and lack others. The rest are zero or all ones.
    is_mask: Vec<bool>,
}

/// What has yet to be marked.
enum Task {
    Construct(usize),
    Value(Value),
}

impl Collective {
    /// The atomic additions in `sums` are made once for the sub-group.
    pub fn new(source: &Shaped, sums: &FxHashSet<Value>) -> Self {
        let function = &source.function;
        let mut this = Self {
            constructs: Vec::new(),
            holders: vec![ROOT; function.block_count()],
            joined: vec![ROOT; function.block_count()],
            decided: vec![ROOT; function.block_count()],
            is_needed: vec![false; function.value_count()],
            is_mask: masks(source),
        };
        this.find_constructs(source);
        let homes = function.homes();
        let seeds = function.values_in(&source.regions.cfg.order).filter(|&value| is_convergent(source, sums, value));
        let mut tasks: Vec<_> = seeds.map(Task::Value).chain([Task::Construct(ROOT)]).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Construct(construct) => this.mark_construct(source, construct, &mut tasks),
                Task::Value(value) => {
                    let Some(home) = homes[value.index()] else { continue };
                    this.mark_value(source, value, home, &mut tasks);
                }
            }
        }
        this
    }

    /// Whether the branch that ends a block is collective.
    pub fn decides(&self, block: BlockId) -> bool {
        self.constructs[self.decided[block.index()]].is_collective
    }

    pub fn is_needed(&self, value: Value) -> bool {
        self.is_needed[value.index()]
    }

    pub fn is_mask(&self, value: Value) -> bool {
        self.is_mask[value.index()]
    }

    fn add_construct(&mut self, parent: usize, decider: BlockId) -> usize {
        let number = self.constructs.len();
        self.constructs.push(Construct { parent, decider, children: Vec::new(), is_collective: false });
        self.constructs[parent].children.extend((number != ROOT).then_some(number));
        self.decided[decider.index()] = number;
        number
    }

    fn find_constructs(&mut self, source: &Shaped) {
        let cfg = &source.regions.cfg;
        self.add_construct(ROOT, BlockId::ENTRY);
        for &block in &cfg.order {
            let mut holder = ROOT;
            if let Some(above) = cfg.immediate_dominator(block) {
                holder = self.holders[above.index()];
                if let End::Branch(_, yes, _) = source.function[above].end {
                    let decided = self.decided[above.index()];
                    match cfg.predecessors(block) {
                        _ if cfg.dominates(yes, above) => holder = self.constructs[decided].parent,
                        [_] => holder = decided,
                        _ => self.joined[block.index()] = decided,
                    }
                }
            }
            if let Some(latch) = cfg.latches(block).next() {
                holder = self.add_construct(holder, latch);
                self.joined[block.index()] = holder;
            }
            self.holders[block.index()] = holder;
            if matches!(source.function[block].end, End::Branch(_, yes, _) if !cfg.dominates(yes, block)) {
                self.add_construct(holder, block);
            }
        }
    }

    fn mark_construct(&mut self, source: &Shaped, construct: usize, tasks: &mut Vec<Task>) {
        if std::mem::replace(&mut self.constructs[construct].is_collective, true) {
            return;
        }
        let Construct { parent, decider, children, .. } = &self.constructs[construct];
        if construct != ROOT {
            tasks.push(Task::Construct(*parent));
            tasks.extend(source.function[*decider].end.operand().map(Task::Value));
        }
        tasks.extend(
            children.iter().filter(|&&child| !self.keeps_idle_items_out(source, child)).copied().map(Task::Construct),
        );
    }

    /// Whether a work-item that decides a construct for itself runs it only while it has an active lane.
    ///
    /// A loop that lanes leave at different times lies just inside such a conditional, unless it starts with every lane.
    fn keeps_idle_items_out(&self, source: &Shaped, construct: usize) -> bool {
        let decider = self.constructs[construct].decider;
        let End::Branch(condition, yes, _) = source.function[decider].end else { return false };
        let Some(mask) = self.tested_mask(source, condition) else { return false };
        let is_loop = source.regions.cfg.dominates(yes, decider);
        let is_until_one_leaves = matches!(source[condition].op, Op::Mask(Mask::Every(_)));
        let starts_full = |(_, first)| source.function.constant(first) == Some(source.every_lane());
        !is_loop || is_until_one_leaves || carrying_phi(source, decider, mask).is_some_and(starts_full)
    }

    /// The mask that a condition tests, if that is all that it does.
    pub fn tested_mask(&self, source: &Shaped, condition: Value) -> Option<Value> {
        let Inst { op: Op::Mask(Mask::Any(_) | Mask::Every(_)), args, .. } = &source[condition] else { return None };
        self.is_mask(args[0]).then_some(args[0])
    }

    fn mark_value(&mut self, source: &Shaped, value: Value, home: BlockId, tasks: &mut Vec<Task>) {
        // A work-item's share of a mask is always right: if it skips some code, none of its lanes ran that.
        if self.is_mask(value) || std::mem::replace(&mut self.is_needed[value.index()], true) {
            return;
        }
        let inst = &source[value];
        let maker = if inst.is_phi() { &self.joined } else { &self.holders };
        tasks.push(Task::Construct(maker[home.index()]));
        let operands = match inst.op {
            Op::Shuffle if source.is_uniform(inst.args[1]) => &inst.args[1..],
            Op::Masked(_) if inst.adds_floats() => &inst.args[..1],
            Op::Shuffle | Op::Yield | Op::Masked(_) => &[],
            _ => &inst.args[..],
        };
        tasks.extend(operands.iter().copied().map(Task::Value));
    }
}

/// The phi that takes `mask` round the loop whose latch this is, and the mask with which it starts.
pub fn carrying_phi(source: &Shaped, latch: BlockId, mask: Value) -> Option<(Value, Value)> {
    let header = source.function[latch].end.successors()[0];
    let phi = source.function.phis(header).find(|&phi| source[phi].operand_from(latch) == mask)?;
    let (_, first) = source[phi].incoming().find(|&(from, _)| from != latch)?;
    Some((phi, first))
}

/// Whether the whole sub-group must come to an instruction. A wavefront reads one address at one moment, so a read that is
/// meant to see other threads' writes is made once for all lanes.
fn is_convergent(source: &Shaped, sums: &FxHashSet<Value>, value: Value) -> bool {
    match source[value].op {
        Op::Shuffle | Op::Mask(Mask::Bits) | Op::WarpBarrier | Op::Barrier | Op::Yield | Op::Trap => true,
        _ if sums.contains(&value) => true,
        Op::Masked(Action::Load(Access { volatile: true, .. }) | Action::Atomic(_)) => source.is_uniform(value),
        _ => false,
    }
}

fn masks(source: &Shaped) -> Vec<bool> {
    let function = &source.function;
    let mut is_mask = vec![false; function.value_count()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for value in function.values_in(&source.regions.cfg.order) {
            let found = match function[value].op {
                Op::Mask(Mask::Initial | Mask::Where) => true,
                Op::Mask(Mask::Again) | Op::Binary(_) | Op::Select | Op::Copy | Op::Phi(_) => {
                    function[value].args.iter().any(|arg| is_mask[arg.index()])
                }
                _ => false,
            };
            changed |= std::mem::replace(&mut is_mask[value.index()], found) != found;
        }
    }
    is_mask
}
