//! Chooses the code that is written twice: once for any mask, and once for gangs that have every lane, as most do.
//!
//! The second needs no blends, and no tests before its accesses.

use super::{Plan, widths};
use crate::analysis::regions::{Kind, OUTERMOST};
use crate::ssa::{Binary, BlockId, Compare, Op, Value};

/// For each region and node, whether it has both versions. For a loop's first node, whether the loop has.
pub fn find(plan: &Plan<'_>) -> Vec<Vec<bool>> {
    let (source, regions) = (&plan.source, plan.regions);
    let is_short = widths::is_short(source);
    let is_global = |&value: &Value| {
        matches!(source[value].op, Op::Load(_) | Op::Store(_))
            && !source[source[value].args[0]].ty.points_within_block()
            && !plan.divergence.shape(source, source[value].args[0]).is_uniform()
    };
    let is_header = |block| regions.all[OUTERMOST + 1..].iter().any(|region| region.blocks[0] == block);
    let gains = |block: BlockId| is_short && (is_header(block) || source[block].insts.iter().any(is_global));
    let mut found = regions.leading_to(&gains);
    for (region, found) in regions.all.iter().zip(&mut found) {
        for (node, found) in region.nodes.iter().zip(found).skip(1) {
            let above = &region.nodes[node.dominator];
            let condition = source[above.block].end.operand().filter(|_| above.kind == Kind::Block);
            *found = *found && condition.is_some_and(|condition| is_bound(plan, condition, DEPTH));
        }
    }
    found
}

/// How many instructions back a condition is followed.
const DEPTH: u32 = 8;

/// Whether a condition only checks indices against bounds, and so parts few gangs.
fn is_bound(plan: &Plan<'_>, condition: Value, depth: u32) -> bool {
    let (source, inst) = (&plan.source, &plan.source[condition]);
    let shape = |value| plan.divergence.shape(source, value);
    match inst.op {
        _ if shape(condition).is_uniform() => true,
        Op::Compare(Compare::Eq) => false,
        Op::Compare(_) => inst.args.iter().all(|&arg| shape(arg).stride().is_some()),
        Op::Binary(Binary::And | Binary::Or | Binary::Xor) | Op::Select if depth > 0 => {
            inst.args.iter().all(|&arg| is_bound(plan, arg, depth - 1))
        }
        _ => false,
    }
}
