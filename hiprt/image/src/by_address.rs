//! Adapts a module to a driver that is slow to take a large parameter.

use crate::spirv::{HEADER_BYTES, instructions};
use ::spirv::{FunctionControl, Op, StorageClass};

/// The word of a module's header that is above all its ids.
const BOUND: usize = 3;

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Gives a block form's module an entry point that takes the parameter's address as a `u64`, copies the parameter, and
/// calls the old one. Fails if the module is not one that the compiler could have written.
pub fn taking_an_address(module: &[u8]) -> Option<Vec<u8>> {
    let all = instructions(module).map(|one| Some((Op::from_u32(one.opcode.into())?, words(one.operands))));
    let mut all: Vec<_> = all.collect::<Option<_>>()?;
    let first = |op| all.iter().position(|one| one.0 == op);
    let find = |op, at, id| all.iter().find(|one| one.0 == op && one.1.get(at) == Some(&id)).map(|one| &one.1[..]);
    let (old, declarations) = (*all[first(Op::EntryPoint)?].1.get(1)?, first(Op::Function)?);
    let &[_, void, by_value] = find(Op::TypeFunction, 0, *find(Op::Function, 1, old)?.get(3)?)? else { return None };
    let (parameter, long) = (*find(Op::TypePointer, 0, by_value)?.get(2)?, find(Op::TypeInt, 1, 64)?[0]);

    let mut out = words(module.get(..HEADER_BYTES)?);
    let unused = std::mem::take(&mut out[BOUND]);
    out[BOUND] = unused.checked_add(8)?;
    let [entry, global, signature, address, label, copy, source, call] = std::array::from_fn(|at| unused + at as u32);
    for (op, operands) in &mut all {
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
    for (op, operands) in all {
        out.push((operands.len() as u32 + 1) << 16 | op as u32);
        out.extend(operands);
    }
    Some(out.into_iter().flat_map(u32::to_le_bytes).collect())
}
