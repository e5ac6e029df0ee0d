//! Adapts a module to a driver that keeps one copy of a negated float across a barrier, for all work-items.

use super::Module;
use ::spirv::{FunctionControl, Op};
use std::collections::BTreeSet;

/// Moves each `OpFNegate` into a function for its type, which is not inlined.
pub fn hide(module: &mut Module) -> Option<()> {
    let types: BTreeSet<_> = module.operands_of(Op::FNegate).filter_map(|all| all.first().copied()).collect();
    for ty in types {
        let [function, new_signature, parameter, label, result] = module.ids()?;
        let mut signature = new_signature;
        for (op, operands) in &mut module.all {
            match (*op, &operands[..]) {
                (Op::TypeFunction, &[id, to, from]) if [to, from] == [ty, ty] => signature = id,
                (Op::FNegate, &[of, id, value]) if of == ty => {
                    (*op, *operands) = (Op::FunctionCall, vec![ty, id, function, value]);
                }
                _ => {}
            }
        }
        if signature == new_signature {
            module.all.insert(module.first(Op::Function)?, (Op::TypeFunction, vec![signature, ty, ty]));
        }
        module.all.extend([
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
