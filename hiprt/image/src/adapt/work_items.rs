//! Adapts a module to a driver that misjudges how values differ between work-items.

use super::{BOUND, Module};
use ::spirv::{ExecutionMode, FunctionControl, Op};

/// As the operand of `VecTypeHint`, this tells a driver not to vectorise across work-items.
pub const ALREADY_VECTORS: u32 = 16 << 16 | 5;

/// Stops the driver from vectorising a kernel that has no sub-groups, and hides negations from it if there is a barrier.
pub fn keeping_work_items_apart(module: &[u8]) -> Option<Vec<u8>> {
    let mut module = Module::read(module)?;
    let modes = || module.all.iter().enumerate().filter(|(_, (op, _))| *op == Op::ExecutionMode);
    let settled = [ExecutionMode::SubgroupSize as u32, ExecutionMode::VecTypeHint as u32];
    if !modes().any(|(_, (_, operands))| operands.get(1).is_some_and(|mode| settled.contains(mode))) {
        let (at, (_, operands)) = modes().next()?;
        let hint = vec![*operands.first()?, ExecutionMode::VecTypeHint as u32, ALREADY_VECTORS];
        module.all.insert(at, (Op::ExecutionMode, hint));
    }
    if module.has_barrier() {
        call_to_negate(&mut module)?;
    }
    Some(module.write())
}

/// Moves each `OpFNegate` into a function for its type, which is not inlined.
fn call_to_negate(Module { header, all }: &mut Module) -> Option<()> {
    let mut types: Vec<_> =
        all.iter().filter(|one| one.0 == Op::FNegate).flat_map(|one| one.1.first().copied()).collect();
    types.sort_unstable();
    types.dedup();
    for ty in types {
        let unused = header[BOUND];
        header[BOUND] = unused.checked_add(5)?;
        let [function, mut signature, parameter, label, result] = std::array::from_fn(|at| unused + at as u32);
        for (op, operands) in all.iter_mut() {
            match (*op, &operands[..]) {
                (Op::TypeFunction, &[id, to, from]) if [to, from] == [ty, ty] => signature = id,
                (Op::FNegate, &[of, id, value]) if of == ty => {
                    (*op, *operands) = (Op::FunctionCall, vec![ty, id, function, value]);
                }
                _ => {}
            }
        }
        if signature >= unused {
            all.insert(all.iter().position(|one| one.0 == Op::Function)?, (Op::TypeFunction, vec![signature, ty, ty]));
        }
        all.extend([
            (Op::Function, vec![ty, function, FunctionControl::DONT_INLINE.bits(), signature]),
            (Op::FunctionParameter, vec![ty, parameter]),
            (Op::Label, vec![label]),
            (Op::FNegate, vec![ty, result, parameter]),
            (Op::ReturnValue, vec![result]),
            (Op::FunctionEnd, vec![]),
        ]);
    }
    Some(())
}
