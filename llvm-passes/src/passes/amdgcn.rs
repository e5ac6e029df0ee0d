//! Sends intrinsics to the device library: `llvm.amdgcn.a.b` to `__rosehip_amdgcn_a_b`, and any other `llvm.a.b` to
//! `__rosehip_llvm_a_b`, where the library has a function of that name.
//!
//! Runs before `library`. An AMD intrinsic with no such function is refused later, if it survives optimisation.

use super::Program;
use crate::Error;
use crate::ir::{Editor, Module, Opcode, Value, space};

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let library = Module::read_lazily(module.context, program.library)?;
    redirect(module, |name| library.function(name).is_some());
    Ok(())
}

pub fn redirect(module: &Module<'_>, is_in_library: impl Fn(&str) -> bool) {
    for intrinsic in module.functions() {
        let name = intrinsic.name();
        let Some(rest) = name.strip_prefix("llvm.") else { continue };
        let stand_in =
            format!("__rosehip_{}", if rest.starts_with("amdgcn.") { rest } else { &name }).replace('.', "_");
        if is_in_library(&stand_in) {
            intrinsic.users().into_iter().for_each(|call| replace(module, call, &stand_in));
        }
    }
}

fn replace<'c>(module: &Module<'c>, call: Value<'c>, name: &str) {
    let at = Editor::before(call);
    // OpenCL C has no one-bit arguments or results, and its plain pointers are generic.
    let is_bit = |value: Value<'_>| value.ty().integer_bits() == Some(1);
    let widen = |value: Value<'c>| match value.ty().space() {
        Some(_) => at.cast(Opcode::LLVMAddrSpaceCast, value, module.pointer(space::GENERIC)),
        None if is_bit(value) => at.cast(Opcode::LLVMZExt, value, module.integer(32)),
        None => value,
    };
    let arguments: Vec<_> = call.arguments().into_iter().map(widen).collect();
    let result = module.call(&at, name, if is_bit(call) { module.integer(32) } else { call.ty() }, &arguments);
    if !call.ty().is_void() {
        call.replace_with(at.cast(Opcode::LLVMTrunc, result, call.ty()));
    }
    call.erase();
}
