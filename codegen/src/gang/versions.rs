//! Chooses the code that is written twice: once for any mask, and once for gangs that have every lane, as most do.
//!
//! The second needs no blends, and no tests before its accesses.

use super::Shaped;
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::ssa::{Binary, BlockId, Cast, Compare, End, Function, Mask, Op, Value};

/// A longer function has work enough for each gang to hide the cost of its masks, and is slow to build twice.
const SHORT_INSTRUCTIONS: usize = 400;
/// How many instructions back a condition is followed.
const DEPTH: u32 = 8;

pub fn is_short(function: &Function) -> bool {
    !function.signature.is_cold && function.values().count() <= SHORT_INSTRUCTIONS
}

/// For each region and node, whether it has both versions. For a loop's first node, whether the loop has.
///
/// `spares_blends` says that a blend costs more than a load, as it does in a CPU's vectors.
pub fn find(source: &Shaped, spares_blends: bool) -> Vec<Vec<bool>> {
    let Shaped { function, regions, .. } = source;
    let is_short = is_short(function);
    let is_global = |&value: &Value| match (&source[value].op, &source[value].args[..]) {
        (Op::Load(_) | Op::Store(_), &[address, ..]) => {
            !source[address].ty.points_within_block() && !source.is_uniform(address)
        }
        _ => false,
    };
    let is_header = |block| {
        let region = regions.innermost(block);
        region != OUTERMOST && regions.all[region].header() == block
    };
    let blends_a_load = |block: BlockId| {
        let is_load = |(phi, at): (Value, usize)| matches!(function[function[phi].args[at]].op, Op::Load(_));
        spares_blends && function.edges_from(block).into_iter().any(is_load)
    };
    let gains = |block: BlockId| {
        is_short && (is_header(block) || blends_a_load(block) || function[block].insts.iter().any(is_global))
    };
    let mut found = regions.leading_to(&gains);
    for (region, found) in regions.all.iter().zip(&mut found) {
        for (node, found) in region.nodes.iter().zip(found).skip(1) {
            let above = &region.nodes[node.dominator];
            let condition = function[above.block].end.operand().filter(|_| above.kind == Kind::Block);
            *found = *found && condition.is_some_and(|condition| is_bound(source, condition, DEPTH));
        }
    }
    found
}

/// For each block of linearised code, whether it is marked as unlikely, or only a gang that straddles a bound runs it.
pub fn for_few_gangs(masked: &Shaped) -> Vec<bool> {
    let (function, cfg) = (&masked.function, &masked.regions.cfg);
    let mut found = vec![false; function.block_count()];
    for &block in &cfg.order {
        let starts_version =
            function[block].insts.iter().any(|&value| matches!(masked[value].op, Op::Mask(Mask::Again) | Op::Unlikely));
        found[block.index()] =
            starts_version || cfg.immediate_dominator(block).is_some_and(|above| found[above.index()]);
    }
    found
}

/// Whether a loop's lanes leave it only where an index reaches a bound, and so mostly together.
pub fn is_bounded(source: &Shaped, region: usize) -> bool {
    let own = &source.regions.all[region];
    let ends = own.blocks.iter().map(|&block| &source.function[block].end);
    let exits = ends.filter(|end| end.successors().iter().any(|&to| !source.regions.contains(region, to)));
    exits.filter_map(End::operand).all(|condition| is_bound(source, condition, DEPTH))
}

/// Whether a mask lacks only the lanes that lie beyond some bounds.
pub fn is_border(masked: &Shaped, mask: Value) -> bool {
    fn within(masked: &Shaped, mask: Value, depth: u32) -> bool {
        match (&masked[mask].op, &masked[mask].args[..]) {
            (Op::Mask(Mask::Where), &[condition]) => is_bound(masked, condition, DEPTH),
            (Op::Const(_) | Op::Mask(Mask::Initial | Mask::Again) | Op::Binary(Binary::And | Binary::Xor), args) => {
                args.iter().all(|&arg| depth > 0 && within(masked, arg, depth - 1))
            }
            _ => false,
        }
    }
    within(masked, mask, DEPTH)
}

/// Whether a condition only checks indices against bounds, and so parts few gangs.
fn is_bound(source: &Shaped, condition: Value, depth: u32) -> bool {
    let inst = &source[condition];
    match inst.op {
        _ if source.is_uniform(condition) => true,
        Op::Compare(Compare::Eq) => false,
        Op::Compare(_) => inst.args.iter().all(|&arg| is_index(source, arg, DEPTH)),
        Op::Binary(Binary::And | Binary::Or | Binary::Xor) | Op::Select if depth > 0 => {
            inst.args.iter().all(|&arg| is_bound(source, arg, depth - 1))
        }
        _ => false,
    }
}

/// Whether a value differs little among the lanes. It has a stride, or is the number of a lane's group, as `threadIdx.x / 4` is,
/// or a counter that starts from that.
fn is_index(source: &Shaped, value: Value, depth: u32) -> bool {
    use Binary::*;
    let inst = &source[value];
    let inherits = |arg: Value| depth > 0 && is_index(source, arg, depth - 1);
    let steps_evenly = |next: Value| match (&source[next].op, &source[next].args[..]) {
        (Op::Binary(Add | Sub), &[old, step]) => old == value && source.is_uniform(step),
        _ => false,
    };
    match (&inst.op, &inst.args[..]) {
        _ if source.stride(value).is_some() => true,
        (Op::Binary(LShr | AShr | UDiv | SDiv | Mul | Shl), &[index, by]) => source.is_uniform(by) && inherits(index),
        (Op::Binary(Add | Sub) | Op::Cast(Cast::ZExt | Cast::SExt), args) => args.iter().copied().all(inherits),
        (Op::Phi(_), &[first, second]) => {
            steps_evenly(second) && inherits(first) || steps_evenly(first) && inherits(second)
        }
        _ => false,
    }
}
