//! Drops a thread's copy of a struct argument if nothing writes to it, so that the thread reads the argument in place.
//!
//! Runs after `optimise`, which has removed every copy but those that are indexed at run time or passed to a call.

use super::{Program, kernels};
use crate::Error;
use crate::ir::{Editor, Module, Opcode, Value};
use rustc_hash::FxHashSet;

/// That of the block which holds a kernel's arguments.
const ALIGNMENT: u32 = 8;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let entries: FxHashSet<_> = program.entries.iter().map(|entry| &entry.name).collect();
    for kernel in module.functions().into_iter().filter(|function| entries.contains(&function.name())) {
        let copies: Vec<_> = kernel.instructions().into_iter().filter(|&inst| calls(inst, "llvm.memcpy")).collect();
        copies.into_iter().for_each(|copy| _ = drop_copy(module, kernel.parameters()[0], copy));
    }
    Ok(())
}

fn calls(instruction: Value<'_>, intrinsic: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with(intrinsic))
}

/// Gives nothing if the copy must stay.
fn drop_copy<'c>(module: &Module<'c>, arguments: Value<'c>, copy: Value<'c>) -> Option<()> {
    let [variable, source] = [0, 1].map(|at| copy.operand(at).without_casts());
    let is_whole =
        variable.is(Opcode::LLVMAlloca) && copy.operand(2).integer() == Some(module.size_of(variable.allocated_type()));
    let offset = kernels::offset_in(module, arguments, source)?;
    let is_aligned = || variable.alignment() <= ALIGNMENT && offset.is_multiple_of(variable.alignment().into());
    (is_whole && is_aligned() && is_only_read(variable, copy)).then_some(())?;

    let at = Editor::before(variable);
    let argument = at.offset(arguments, module.integer(64).constant(offset));
    let argument = at.cast(Opcode::LLVMAddrSpaceCast, argument, variable.ty());
    variable.users().into_iter().filter(|&user| calls(user, "llvm.lifetime")).chain([copy]).for_each(Value::erase);
    variable.replace_with(argument);
    variable.erase();
    Some(())
}

/// Whether nothing but `copy` could write through a pointer that is made from `variable`.
fn is_only_read<'c>(variable: Value<'c>, copy: Value<'c>) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![variable];
    while let Some(pointer) = pending.pop() {
        if !seen.insert(pointer) {
            continue;
        }
        for user in pointer.users().into_iter().filter(|&user| user != copy && !calls(user, "llvm.lifetime")) {
            match (user.opcode(), user.callee()) {
                (Some(Opcode::LLVMLoad | Opcode::LLVMICmp), _) => {}
                (
                    Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMPHI | Opcode::LLVMSelect),
                    _,
                ) => {
                    pending.push(user);
                }
                _ if calls(user, "llvm.memcpy") && user.operand(0) != pointer => {}
                (_, Some(callee)) if callee.is_function() && !callee.is_declaration() => {
                    let passed = user.arguments().into_iter().zip(callee.parameters());
                    pending.extend(passed.filter(|&(argument, _)| argument == pointer).map(|(_, parameter)| parameter));
                }
                _ => return false,
            }
        }
    }
    true
}
