//! Adapts a module to a driver that is slow to take a large parameter.

use super::Module;
use ::spirv::{FunctionControl, Op, StorageClass};

/// Gives a block form's module an entry point that takes the parameter's address as a `u64`, copies the parameter, and
/// calls the old one.
pub fn taking_an_address(module: &[u8]) -> Option<Vec<u8>> {
    let mut module = Module::read(module)?;
    let [entry, global, signature, address, label, copy, source, call] = module.ids()?;
    let (entry_point, declarations) = (module.first(Op::EntryPoint)?, module.first(Op::Function)?);
    let all = &mut module.all;
    let find = |op, at, id| all.iter().find(|one| one.0 == op && one.1.get(at) == Some(&id)).map(|one| &one.1[..]);
    let old = *all[entry_point].1.get(1)?;
    let &[_, void, by_value] = find(Op::TypeFunction, 0, *find(Op::Function, 1, old)?.get(3)?)? else { return None };
    let (parameter, long) = (*find(Op::TypePointer, 0, by_value)?.get(2)?, find(Op::TypeInt, 1, 64)?[0]);

    for (op, operands) in all.iter_mut() {
        match (op, &mut operands[..]) {
            (Op::EntryPoint, [_, function, ..]) | (Op::ExecutionMode, [function, ..]) => *function = entry,
            (Op::Function, [_, function, control, _]) if *function == old => *control = FunctionControl::INLINE.bits(),
            _ => {}
        }
    }
    let types = [
        (Op::TypePointer, vec![global, StorageClass::CrossWorkgroup as u32, parameter]),
        (Op::TypeFunction, vec![signature, void, long]),
    ];
    all.splice(declarations..declarations, types);
    all.extend([
        (Op::Function, vec![void, entry, FunctionControl::NONE.bits(), signature]),
        (Op::FunctionParameter, vec![long, address]),
        (Op::Label, vec![label]),
        (Op::Variable, vec![by_value, copy, StorageClass::Function as u32]),
        (Op::ConvertUToPtr, vec![global, source, address]),
        (Op::CopyMemory, vec![copy, source]),
        (Op::FunctionCall, vec![void, call, old, copy]),
        (Op::Return, vec![]),
        (Op::FunctionEnd, vec![]),
    ]);
    Some(module.write())
}
