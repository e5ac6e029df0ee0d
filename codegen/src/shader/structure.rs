//! Nests a function's control flow: each conditional and each loop gets one way out, its *merge* block.
//!
//! Blocks are laid out along the dominator tree. An edge that cannot be followed at once leaves its target *pending*: it
//! puts the target's number in the variable `next`, and falls out to the merge block. Once all of a block's predecessors
//! have been laid out, it follows under the guard `next == block`, or with no guard if nothing else is pending. So code
//! that is nested already, as linearised code is, gains no guard, and no code is copied.
//!
//! A loop's header is pending inside it like any other block, and its one latch goes round if that is what `next` holds.
//! Threads that part therefore meet again at a merge block, which is where drivers reconverge a sub-group.

use crate::analysis::cfg::Cfg;
use crate::analysis::regions::Regions;
use crate::passes::canonical;
use crate::ssa::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Below this depth, blocks follow each other under guards, and nest no further. SPIR-V allows 1,023 levels, but
/// lavapipe goes wrong beyond 80, with calls inlined.
const DEEPEST: usize = 24;

#[derive(Clone, Copy)]
pub enum Merge {
    Selection(BlockId),
    Loop { merge: BlockId, latch: BlockId },
}

/// By the block that starts each construct.
pub type Merges = FxHashMap<BlockId, Merge>;

/// Blocks, by their places in reverse post-order. The place after the last stands for the function's end.
type Places = BTreeSet<usize>;

struct Nester<'a> {
    b: &'a mut Builder,
    regions: &'a Regions,
    /// For each place, the blocks that it dominates immediately and that lie in all of its loops.
    children: Vec<Vec<usize>>,
    /// For a loop's header, the blocks that come after the loop.
    followers: FxHashMap<usize, Vec<usize>>,
    next: Variable,
    merges: Merges,
}

pub fn run(function: &mut Function) -> Merges {
    function.remove_unreachable_blocks();
    if Cfg::new(function).irreducible_entry().is_some() {
        canonical::run(function);
    }
    function.split_block(BlockId::ENTRY, 0);
    let regions = &Regions::new(function);
    let (children, followers) = families(regions);
    let merges = function.edit(|b| {
        let results = remove_phis_and_results(b, &regions.cfg);
        let next = b.variable(Type::I32);
        let mut nester = Nester { b, regions, children, followers, next, merges: Merges::default() };
        nester.b.switch_to(BlockId::ENTRY);
        nester.sequence(Places::from([1]), Places::from([1]), 0);
        let results: Vec<_> = results.into_iter().map(|result| nester.b.get(result)).collect();
        nester.b.give(&results);
        nester.merges
    });
    let cfg = Cfg::new(function);
    function.demote(&cfg, |home, at| !cfg.dominates(home, at));
    function.promote_variables();
    merges
}

fn families(regions: &Regions) -> (Vec<Vec<usize>>, FxHashMap<usize, Vec<usize>>) {
    let cfg = &regions.cfg;
    let mut children = vec![Vec::new(); cfg.order.len()];
    let header = |region: usize| cfg.place(regions.all[region].header());
    let mut followers: FxHashMap<_, _> = regions.loops().map(|(region, _)| (header(region), Vec::new())).collect();
    for (place, &block) in cfg.order.iter().enumerate() {
        let Some(above) = cfg.immediate_dominator(block) else { continue };
        match regions.loops_round(above).take_while(|&region| !regions.contains(region, block)).last() {
            None => children[cfg.place(above)].push(place),
            Some(left) => followers.entry(header(left)).or_default().push(place),
        }
    }
    (children, followers)
}

/// Sends both through variables, since the edges are about to change. Gives the variables for the results.
fn remove_phis_and_results(b: &mut Builder, cfg: &Cfg) -> Vec<Variable> {
    let results: Vec<_> = b.function.signature.results.clone().into_iter().map(|ty| b.variable(ty)).collect();
    for &block in &cfg.order {
        for phi in b.function.phis(block).collect::<Vec<_>>() {
            let ty = b.ty(phi);
            let variable = b.variable(ty);
            for (from, operand) in b.function[phi].incoming().collect::<Vec<_>>() {
                b.switch_to(from);
                // The operand may be a narrower kind of pointer.
                let operand = if b.ty(operand) == ty { operand } else { widened(b, operand, ty) };
                b.set(variable, operand);
            }
            b.function[phi] = Inst { op: Op::Get(variable), ty, args: Default::default() };
        }
        if let End::Return(Some(tuple)) = b.function[block].end {
            b.switch_to(block);
            results.iter().zip(b.function[tuple].args.clone()).for_each(|(&result, value)| b.set(result, value));
            b.end(End::Return(None));
        }
    }
    results
}

fn widened(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    let (copy, block) = (b.function.make(Op::Copy, ty, &[pointer]), b.block());
    b.function[block].insts.push(copy);
    copy
}

impl Nester<'_> {
    /// Lays out the blocks that are `ready`, and all below them. Takes and gives what is pending.
    fn sequence(&mut self, mut ready: Places, mut pending: Places, depth: usize) -> Places {
        while let Some(place) = ready.pop_first() {
            pending.remove(&place);
            if pending.is_empty() {
                pending = self.node(place, &mut ready, depth);
                continue;
            }
            let next = self.b.get(self.next);
            let is_next = self.b.compare(Compare::Eq, next, place as u64);
            let (inside, merge) = (self.b.add_block(), self.b.add_block());
            self.select(is_next, [inside, merge], merge);
            self.b.switch_to(inside);
            let mut more =
                if depth < DEEPEST { self.tree(place, depth + 1) } else { self.node(place, &mut ready, depth) };
            unite(&mut pending, &mut more);
            self.go_on_at(merge);
        }
        pending
    }

    fn tree(&mut self, root: usize, depth: usize) -> Places {
        self.sequence(Places::from([root]), Places::new(), depth)
    }

    /// Lays out a block, or the loop that it heads. Adds to `ready` what must follow.
    fn node(&mut self, place: usize, ready: &mut Places, depth: usize) -> Places {
        let Some(followers) = self.followers.remove(&place) else { return self.block(place, ready, depth) };
        ready.extend(followers);
        let header = self.b.go_on();
        self.b.go_on();
        let mut pending = self.tree(place, depth + 1);
        pending.remove(&place);
        let latch = self.b.go_on();
        let next = self.b.get(self.next);
        let again = self.b.compare(Compare::Eq, next, place as u64);
        let merge = self.b.go_back_if(again, header);
        self.merges.insert(header, Merge::Loop { merge, latch });
        pending
    }

    fn block(&mut self, place: usize, ready: &mut Places, depth: usize) -> Places {
        let cfg = &self.regions.cfg;
        let block = cfg.order[place];
        let mut children = std::mem::take(&mut self.children[place]);
        self.go_on_at(block);
        let pending = match self.b.function[block].end {
            End::Return(_) => self.leave_for(cfg.order.len()),
            End::Jump(to) => self.leave_for(cfg.place(to)),
            End::Branch(condition, yes, no) => {
                let arms = [yes, no].map(|to| {
                    let is_alone = cfg.predecessors(to).len() == 1 + cfg.latches(to).count();
                    let own = children.iter().position(|&child| child == cfg.place(to));
                    (
                        cfg.place(to),
                        own.filter(|_| is_alone && depth < DEEPEST).map(|at| children.swap_remove(at)).is_some(),
                    )
                });
                self.branch(condition, arms, depth)
            }
            End::Switch(..) => unreachable!("only the block form has one"),
        };
        ready.extend(children);
        pending
    }

    /// Each arm has its target, and whether that goes inside it.
    fn branch(&mut self, condition: Value, arms: [(usize, bool); 2], depth: usize) -> Places {
        if let [(yes, false), (no, false)] = arms {
            let number = self.b.constant(Type::I32, yes as u64);
            let next = self.b.select(condition, number, no as u64);
            self.b.set(self.next, next);
            return Places::from([yes, no]);
        }
        let [yes, no, merge] = [(); 3].map(|()| self.b.add_block());
        self.select(condition, [yes, no], merge);
        let mut pending = Places::new();
        for (start, (target, is_inside)) in [yes, no].into_iter().zip(arms) {
            self.b.switch_to(start);
            let mut more = if is_inside { self.tree(target, depth + 1) } else { self.leave_for(target) };
            unite(&mut pending, &mut more);
            self.go_on_at(merge);
        }
        pending
    }

    fn select(&mut self, condition: Value, [yes, no]: [BlockId; 2], merge: BlockId) {
        self.merges.insert(self.b.block(), Merge::Selection(merge));
        self.b.end(End::Branch(condition, yes, no));
    }

    fn go_on_at(&mut self, block: BlockId) {
        self.b.end(End::Jump(block));
        self.b.switch_to(block);
    }

    fn leave_for(&mut self, target: usize) -> Places {
        self.b.set_to(self.next, target as u64);
        Places::from([target])
    }
}

/// It costs only as much as the smaller.
fn unite(all: &mut Places, more: &mut Places) {
    if all.len() < more.len() {
        std::mem::swap(all, more);
    }
    all.extend(more.iter());
}
