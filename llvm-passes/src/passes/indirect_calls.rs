//! Turns calls through function pointers, virtual ones too, into a choice among direct calls.
//!
//! Runs after `inline`, which has resolved all that it can and dropped the functions that nothing reaches.

use super::{Program, calls, library, optimise, unrolling, virtual_calls};
use crate::Error;
use crate::ir::{Editor, IntPredicate, Linkage, Module, Opcode, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let dispatchers = replace(&program.module);
    if !dispatchers.is_empty() {
        unrolling::run(&program.module, &dispatchers);
        library::run(program)?;
        calls::run(program)?;
        optimise::inline(program)?;
    }
    Ok(())
}

/// Gives the functions that make the choices.
pub fn replace<'c>(module: &Module<'c>) -> Vec<Value<'c>> {
    let is_only_called = |function: Value<'_>| {
        function
            .users()
            .into_iter()
            .all(|user| user.callee() == Some(function) && !user.arguments().contains(&function))
    };
    let targets: Vec<_> = module.functions().into_iter().filter(|&function| !is_only_called(function)).collect();
    let mut dispatchers = FxHashMap::default();
    for (call, callee) in module.calls() {
        let is_direct = callee.is_function() || callee.kind() == ValueKind::LLVMInlineAsmValueKind;
        if is_direct || call.signature().is_variadic() {
            continue;
        }
        let known = call.note(virtual_calls::TARGETS);
        let dispatcher = *dispatchers.entry((call.signature(), known)).or_insert_with_key(|(signature, known)| {
            let is_known = |name: String| known.as_ref().is_none_or(|names| names.lines().any(|known| known == name));
            let fits = |target: &Value<'_>| target.value_type() == *signature && is_known(target.name());
            dispatcher(module, call, targets.iter().copied().filter(fits))
        });
        let at = Editor::before(call);
        let arguments = [call.arguments(), vec![at.cast(Opcode::LLVMPtrToInt, callee, module.integer(64))]].concat();
        let result = at.call(dispatcher, &arguments);
        if !call.ty().is_void() {
            call.replace_with(result);
        }
        call.erase();
    }
    dispatchers.into_values().collect()
}

/// A function that takes the arguments of `like` and then a function's address. It traps if none has that address.
fn dispatcher<'c>(module: &Module<'c>, like: Value<'c>, targets: impl Iterator<Item = Value<'c>>) -> Value<'c> {
    let address_type = module.integer(64);
    let types: Vec<Type<'c>> = like.arguments().into_iter().map(Value::ty).chain([address_type]).collect();
    let function = module.add_function("call through a pointer", like.ty().function(&types));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    let mut arguments = function.parameters();
    let address = arguments.pop().expect("it was just added");
    let mut at = Editor::at_end(function.add_block());
    for target in targets {
        let (chosen, next) = (function.add_block(), function.add_block());
        at.branch(
            at.compare(IntPredicate::LLVMIntEQ, address, at.cast(Opcode::LLVMPtrToInt, target, address_type)),
            chosen,
            next,
        );
        let inside = Editor::at_end(chosen);
        inside.ret(Some(inside.call(target, &arguments)));
        at = Editor::at_end(next);
    }
    module.call(&at, "llvm.trap", module.void(), &[]);
    at.unreachable();
    function
}
