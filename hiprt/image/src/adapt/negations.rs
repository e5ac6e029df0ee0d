//! Adapts a module to a driver that keeps one copy of a negated float across a barrier, for all work-items.

use super::Module;
use ::spirv::{FunctionControl, Op};

/// Moves each `OpFNegate` into a function for its type, which is not inlined.
pub fn hide(module: &mut Module) -> Option<()> {
    let mut types: Vec<_> =
        module.all.iter().filter(|one| one.0 == Op::FNegate).flat_map(|one| one.1.first().copied()).collect();
    types.sort_unstable();
    types.dedup();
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
