//! Stops a CUDA program whose lanes would meet across the arms of a branch.
//!
//! From sm_70 on, a `_sync` function waits for every lane in its mask, even one that calls it from another arm. Here a
//! warp runs one arm at a time, so such a call would find those lanes absent. Under cucc each of them first calls a
//! marker, with its mask and a number for its kind. Where two arms of a branch hold markers of one kind, this pass makes
//! each check that its mask names no lane which took another arm. Every other marker just goes.
//!
//! The check is made at run time because most such branches are uniform across a warp, which analysis can seldom show.
//! An absent lane is no fault in itself: one that has returned, or will return, is not waited for.

use super::{Program, library};
use crate::Error;
use crate::ir::{Block, Editor, Module, Opcode, Value};
use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graphmap::DiGraphMap;
use rosehip_image::primitives::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const MARKER: &str = "__rosehip_meet";

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    if replace(&program.module) { library::link_again(program) } else { Ok(()) }
}

/// Says whether it added a check.
pub fn replace(module: &Module<'_>) -> bool {
    let Some(marker) = module.function(MARKER) else { return false };
    let mut checked = false;
    for function in module.functions() {
        let mut markers = function.instructions();
        markers.retain(|call| call.callee() == Some(marker));
        if markers.len() > 1 {
            checked |= Flow::new(function).check(module, &markers);
        }
        markers.into_iter().for_each(Value::erase);
    }
    checked
}

/// A function's control flow, with its blocks by number.
struct Flow<'c> {
    blocks: Vec<Block<'c>>,
    numbers: FxHashMap<Block<'c>, usize>,
    graph: DiGraphMap<usize, ()>,
    dominators: Dominators<usize>,
}

impl<'c> Flow<'c> {
    fn new(function: Value<'c>) -> Self {
        let blocks = function.blocks();
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut graph = DiGraphMap::new();
        for (from, block) in blocks.iter().enumerate() {
            graph.add_node(from);
            for to in block.successors() {
                graph.add_edge(from, numbers[&to], ());
            }
        }
        let dominators = simple_fast(&graph, 0);
        Self { blocks, numbers, graph, dominators }
    }

    fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors_directed(block, petgraph::Incoming)
    }

    fn dominators_of(&self, block: usize) -> impl Iterator<Item = usize> {
        self.dominators.dominators(block).into_iter().flatten()
    }

    /// The blocks whose branch may leave a loop. Its body and what follows it are not the arms of a branch.
    fn loop_exits(&self) -> FxHashSet<usize> {
        let mut exits = FxHashSet::default();
        for header in self.graph.nodes() {
            let is_latch = |&latch: &usize| self.dominators_of(latch).any(|above| above == header);
            let mut pending: Vec<_> = self.predecessors(header).filter(is_latch).collect();
            if pending.is_empty() {
                continue;
            }
            let mut body = FxHashSet::from_iter([header]);
            while let Some(block) = pending.pop() {
                if body.insert(block) {
                    pending.extend(self.predecessors(block));
                }
            }
            exits.extend(body.iter().filter(|&&block| self.graph.neighbors(block).any(|next| !body.contains(&next))));
        }
        exits
    }

    fn check(&self, module: &Module<'c>, markers: &[Value<'c>]) -> bool {
        // For each branch and kind of marker, the first block of each arm that holds one, and those markers.
        let mut arms: BTreeMap<(usize, Option<u64>), BTreeMap<usize, Vec<Value<'c>>>> = BTreeMap::new();
        for &marker in markers {
            for arm in self.dominators_of(self.numbers[&marker.block()]) {
                if let [branch] = self.predecessors(arm).collect::<Vec<_>>()[..] {
                    arms.entry((branch, marker.operand(1).integer())).or_default().entry(arm).or_default().push(marker);
                }
            }
        }
        let exits = self.loop_exits();
        arms.retain(|(branch, _), arms| arms.len() > 1 && !exits.contains(branch));

        let active = |before: Value<'c>| {
            let (at, all) = (Editor::before(before), module.integer(32).constant(1));
            module.call(&at, &Primitive::Ballot.symbol(), module.integer(64), &[all])
        };
        for (&(branch, _), arms) in &arms {
            let at_branch = active(self.blocks[branch].terminator());
            for (&arm, markers) in arms {
                let first = self.blocks[arm].instructions().find(|inst| !inst.is(Opcode::LLVMPHI));
                let in_arm = active(first.expect("a block has a terminator"));
                for &marker in markers {
                    let at = Editor::before(marker);
                    let elsewhere = at.binary(Opcode::LLVMXor, at_branch, in_arm);
                    let awaited = at.binary(Opcode::LLVMAnd, elsewhere, marker.operand(0));
                    module.call(&at, "__rosehip_require_meeting", module.void(), &[awaited]);
                }
            }
        }
        !arms.is_empty()
    }
}
