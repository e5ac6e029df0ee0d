//! Works a value out again at a join, where a phi only chooses between copies of one computation.
//!
//! LLVM's elimination of partial redundancies leaves such phis. After a divergent branch one would seem to vary, though its
//! operands are uniform, and so would every loop that it counts.

use crate::ssa::*;
use rustc_hash::FxHashMap;

/// How many instructions the copies may each have, on the way back to what they share.
const BUDGET: u32 = 4;

pub fn run(function: &mut Function) {
    let mut made = FxHashMap::default();
    function.edit(|b| {
        for block in b.function.block_ids() {
            let phis: Vec<_> = b.function.phis(block).collect();
            let rest = b.function[block].insts.split_off(phis.len());
            b.switch_to(block);
            for phi in phis {
                let operands = b.function[phi].args.clone();
                let common = in_common(b, &operands, &mut { BUDGET });
                made.extend(
                    common.filter(|&value| value != operands[0] && b.ty(value) == b.ty(phi)).map(|value| (phi, value)),
                );
            }
            b.function[block].insts.extend(rest);
        }
    });
    function.replace_operands(|operand| made.get(&operand).copied().unwrap_or(operand));
}

/// The one value that all of these are. What they share is made before each of them, and so before the join.
fn in_common(b: &mut Builder, values: &[Value], budget: &mut u32) -> Option<Value> {
    let first = b.function[values[0]].clone();
    let is_same_constant = |value: Value| b.known(value).is_some() && b.function[value] == first;
    if values.iter().all(|&value| value == values[0] || is_same_constant(value)) {
        return Some(values[0]);
    }
    *budget = budget.checked_sub(1)?;
    let is_alike = |&value: &Value| (&b.function[value].op, b.ty(value)) == (&first.op, first.ty);
    (matches!(first.op, Op::Binary(_) | Op::Cast(_) | Op::Offset) && values.iter().all(is_alike)).then_some(())?;
    let operand = |at: usize| {
        let column: Vec<_> = values.iter().map(|&value| b.function[value].args[at]).collect();
        in_common(b, &column, budget)
    };
    let args = (0..first.args.len()).map(operand).collect::<Option<_>>()?;
    Some(b.copy(Inst { args, ..first }))
}
