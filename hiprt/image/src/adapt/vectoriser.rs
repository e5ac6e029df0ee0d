//! Adapts a module to a driver whose vectoriser makes wrong code.

use super::Module;
use ::spirv::{ExecutionMode, MemoryAccess, Op, StorageClass};
use std::collections::BTreeSet;

/// As the operand of `VecTypeHint`, this tells a driver not to vectorise across work-items.
pub const ALREADY_VECTORS: u32 = 16 << 16 | 5;

/// Stops the driver from vectorising a kernel, unless that is how it makes the kernel's sub-groups.
pub fn keep_out(module: &mut Module) -> Option<()> {
    let has = |mode: ExecutionMode| {
        module.all.iter().any(|(op, operands)| *op == Op::ExecutionMode && operands.get(1) == Some(&(mode as u32)))
    };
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
    let ([pointer], integer) = (module.ids()?, *module.all[module.first(Op::TypeInt)?].1.first()?);
    let functions = module.all.split_off(module.first(Op::Function)?);
    module.all.push((Op::TypePointer, vec![pointer, StorageClass::Function as u32, integer]));
    for function in functions.split_inclusive(|(op, _)| *op == Op::FunctionEnd) {
        let ([variable], mut labels) = (module.ids()?, BTreeSet::<u32>::new());
        for (op, operands) in function {
            // Blocks are in reverse post-order, so only a loop goes back.
            let targets = match (op, &operands[..]) {
                (Op::Branch, targets) | (Op::BranchConditional, [_, targets @ ..]) => targets,
                _ => &[],
            };
            if targets.iter().any(|target| labels.contains(target)) {
                let [unused] = module.ids()?;
                module.all.push((Op::Load, vec![integer, unused, variable, MemoryAccess::VOLATILE.bits()]));
            }
            module.all.push((*op, operands.clone()));
            if *op == Op::Label {
                if labels.is_empty() {
                    module.all.push((Op::Variable, vec![pointer, variable, StorageClass::Function as u32]));
                }
                labels.extend(operands.first());
            }
        }
    }
    Some(())
}
