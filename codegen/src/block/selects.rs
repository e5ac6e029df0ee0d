//! If-conversion: a divergent branch round a little arithmetic becomes selects.
//!
//! Under masks, each arm would cost a test for whether any lane takes it, which is as much work as the arm. And what
//! follows is then in the same basic block, where later passes look for runs.

use crate::gang::Shaped;
use crate::ssa::*;

/// The most instructions in an arm, with those of the branches that it has absorbed.
const LONGEST_ARM: usize = 6;

/// Gives nothing if there is no such branch.
pub fn run(source: &Shaped) -> Option<Function> {
    let cfg = &source.regions.cfg;
    let (mut function, mut has_changed) = (source.function.clone(), false);
    for &head in cfg.order.iter().rev() {
        let End::Branch(condition, yes, no) = function[head].end else { continue };
        // Where a side leads, and its arm if it has one.
        let side = |to: BlockId| match function[to].end {
            End::Jump(join) if cfg.predecessors(to).len() == 1 && is_short(&function, to) => (join, Some(to)),
            _ => (to, None),
        };
        let ((join, first), (other, second)) = (side(yes), side(no));
        let keeps_types = |phi: Value| function[phi].args.iter().all(|&arg| function[arg].ty == function[phi].ty);
        if !source.is_uniform(condition)
            && (join == other && yes != no)
            && cfg.predecessors(join).len() == 2
            && function.phis(join).all(keeps_types)
        {
            absorb(&mut function, head, condition, [first, second], join);
            has_changed = true;
        }
    }
    has_changed.then_some(function)
}

fn is_short(function: &Function, arm: BlockId) -> bool {
    use Math::*;
    let is_cheap = |&value: &Value| match function[value].op {
        Op::Binary(op) => !op.divides() && op != Binary::FDiv,
        Op::Math(own) => {
            matches!(own, fabs | fma | mad | fmin | fmax | copysign | s_abs | s_min | s_max | u_min | u_max)
        }
        Op::Compare(_) | Op::Select | Op::Cast(_) | Op::Negate | Op::Offset => true,
        _ => false,
    };
    function[arm].insts.len() <= LONGEST_ARM && function[arm].insts.iter().all(is_cheap)
}

/// Moves the arms and the join into `head`.
fn absorb(function: &mut Function, head: BlockId, condition: Value, arms: [Option<BlockId>; 2], join: BlockId) {
    for phi in Vec::from_iter(function.phis(join)) {
        let [yes, no] = arms.map(|arm| function[phi].operand_from(arm.unwrap_or(head)));
        function[phi] = Inst { op: Op::Select, ty: function[phi].ty, args: [condition, yes, no][..].into() };
    }
    for block in arms.into_iter().flatten().chain([join]) {
        let Block { insts, end } = std::mem::take(&mut function[block]);
        function[head].insts.extend(insts);
        function[head].end = end;
    }
    function[head].end.successors().into_iter().for_each(|to| function.move_incoming(to, join, head));
}
