//! The comparisons whose results a thread knows, from the branches that it has taken.

use super::cfg::Cfg;
use crate::ssa::*;

/// How many dominators up, and how many logical operations down, the search goes.
const DOMINATORS: usize = 24;
const DEPTH: u32 = 4;

#[derive(Clone, Copy)]
pub struct Fact {
    pub compare: Compare,
    pub left: Value,
    pub right: Value,
    pub holds: bool,
}

/// Some of what is known on entering a block.
pub fn in_block(function: &Function, cfg: &Cfg, block: BlockId) -> Vec<Fact> {
    let mut facts = Vec::new();
    for above in std::iter::successors(Some(block), |&block| cfg.immediate_dominator(block)).take(DOMINATORS) {
        // The header of a loop keeps what was known on the way in.
        let mut ways_in = cfg.predecessors(above).iter().filter(|&&from| !cfg.dominates(above, from));
        if let (Some(&from), None) = (ways_in.next(), ways_in.next()) {
            add_branch(function, from, above, &mut facts);
        }
    }
    facts
}

/// Some of what is known on taking an edge.
pub fn on_edge(function: &Function, cfg: &Cfg, from: BlockId, to: BlockId) -> Vec<Fact> {
    let mut facts = in_block(function, cfg, from);
    add_branch(function, from, to, &mut facts);
    facts
}

fn add_branch(function: &Function, from: BlockId, to: BlockId, facts: &mut Vec<Fact>) {
    if let End::Branch(condition, yes, _) = function[from].end {
        add(function, condition, to == yes, DEPTH, facts);
    }
}

fn add(function: &Function, condition: Value, holds: bool, depth: u32, facts: &mut Vec<Fact>) {
    let inst = &function[condition];
    match (&inst.op, &inst.args[..]) {
        (&Op::Compare(compare), &[left, right]) => facts.push(Fact { compare, left, right, holds }),
        _ if depth == 0 => {}
        (Op::Binary(Binary::Xor), &[inner, ones]) if function.constant(ones) == Some(1) => {
            add(function, inner, !holds, depth - 1, facts);
        }
        (&Op::Binary(op), both) if op == if holds { Binary::And } else { Binary::Or } => {
            both.iter().for_each(|&part| add(function, part, holds, depth - 1, facts));
        }
        _ => {}
    }
}
