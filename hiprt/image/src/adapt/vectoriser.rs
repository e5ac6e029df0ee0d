//! Adapts a module to a driver whose vectoriser makes wrong code.

use super::Module;
use ::spirv::{ExecutionMode, Op};
use std::collections::BTreeSet;

/// As the operand of `VecTypeHint`, this tells a driver not to vectorise across work-items.
pub const ALREADY_VECTORS: u32 = 16 << 16 | 5;

/// Stops the driver from vectorising a kernel, unless that is how it makes the kernel's sub-groups.
pub fn keep_out(module: &mut Module) -> Option<()> {
    let has = |mode: ExecutionMode| module.operands_of(Op::ExecutionMode).any(|all| all.get(1) == Some(&(mode as u32)));
    if has(ExecutionMode::SubgroupSize) {
        return Some(());
    } else if !has(ExecutionMode::VecTypeHint) {
        let at = module.first(Op::ExecutionMode)?;
        let hint = vec![*module.all[at].1.first()?, ExecutionMode::VecTypeHint as u32, ALREADY_VECTORS];
        module.all.insert(at, (Op::ExecutionMode, hint));
    }
    mark_loops(module)
}

/// Ends each round of every loop with a volatile load, since SPIR-V has no other way to forbid vectorising it.
fn mark_loops(module: &mut Module) -> Option<()> {
    let (integer, mut labels) = (*module.operands_of(Op::TypeInt).next()?.first()?, BTreeSet::<u32>::new());
    module.load_volatile(integer, |op, operands| match (op, operands) {
        (Op::Label, label) => {
            labels.extend(label);
            false
        }
        // Blocks are in reverse post-order, so only a loop goes back.
        (Op::Branch, targets) | (Op::BranchConditional, [_, targets @ ..]) => {
            targets.iter().any(|target| labels.contains(target))
        }
        _ => false,
    })
}
