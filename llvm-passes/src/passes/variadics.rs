//! Gives a function with variable arguments one more parameter in their place: the address of a row of slots, one for
//! each argument. A `va_list` is the address of the next slot.
//!
//! Runs before `inline`. What it leaves is refused if it survives optimisation: a function whose address is taken, and
//! an argument that is a class, which clang passes by value and reads as a private pointer.

use super::Program;
use crate::Error;
use crate::ir::{Editor, Linkage, Module, Opcode, Type, Value, space};

const SLOT_BYTES: u64 = 16;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    for function in module.functions() {
        let calls = |user: &Value<'_>| user.callee() == Some(function) && !user.arguments().contains(&function);
        if function.value_type().is_variadic() && !function.is_declaration() && function.users().iter().all(calls) {
            replace(module, function);
        }
    }
    // Any function may be handed a list.
    if module.function("llvm.va_start.p4").is_some() {
        module.functions().into_iter().flat_map(Value::instructions).for_each(|inst| use_list(module, inst));
    }
    Ok(())
}

fn calls_intrinsic(instruction: Value<'_>, name: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with(name))
}

fn fits_slot<'c>(module: &Module<'c>, ty: Type<'c>) -> bool {
    module.size_of(ty) <= SLOT_BYTES && ty.space() != Some(space::PRIVATE)
}

fn replace<'c>(module: &Module<'c>, old: Value<'c>) {
    let (name, signature, generic) = (old.name(), old.value_type(), module.pointer(space::GENERIC));
    let fixed = signature.parameters().len();
    let new = module.add_function("", signature.result().function(&[signature.parameters(), vec![generic]].concat()));
    new.set_linkage(Linkage::LLVMInternalLinkage);
    old.strip_debug_info();
    old.move_blocks_to(new);
    old.parameters().into_iter().zip(new.parameters()).for_each(|(old, new)| old.replace_with(new));
    for start in new.instructions().into_iter().filter(|&inst| calls_intrinsic(inst, "llvm.va_start")) {
        Editor::before(start).store(start.operand(0), new.parameters()[fixed]);
        start.erase();
    }

    for call in old.users() {
        let mut arguments = call.arguments();
        let variable = arguments.split_off(fixed);
        let entry = call.block().function().blocks()[0].instructions().next().expect("a block is not empty");
        let slots = Editor::before(entry).alloca(module.integer(64).vector(2).array(variable.len() as u64));
        let at = Editor::before(call);
        for (index, value) in (0..).zip(variable).filter(|(_, value)| fits_slot(module, value.ty())) {
            at.store(at.offset(slots, module.integer(64).constant(index * SLOT_BYTES)), value);
        }
        arguments.push(at.cast(Opcode::LLVMAddrSpaceCast, slots, generic));
        let result = at.call(new, &arguments);
        if !call.ty().is_void() {
            call.replace_with(result);
        }
        call.erase();
    }
    old.erase();
    new.rename(&name);
}

fn use_list<'c>(module: &Module<'c>, instruction: Value<'c>) {
    let (at, generic) = (Editor::before(instruction), module.pointer(space::GENERIC));
    if instruction.is(Opcode::LLVMVAArg) && fits_slot(module, instruction.ty()) {
        let slot = at.load(generic, instruction.operand(0));
        at.store(instruction.operand(0), at.offset(slot, module.integer(64).constant(SLOT_BYTES)));
        instruction.replace_with(at.load(instruction.ty(), slot));
    } else if calls_intrinsic(instruction, "llvm.va_copy") {
        at.store(instruction.operand(0), at.load(generic, instruction.operand(1)));
    } else if !calls_intrinsic(instruction, "llvm.va_end") {
        return;
    }
    instruction.erase();
}
