//! Turns calls through function pointers, virtual ones too, into a choice among direct calls.
//!
//! Runs after `inline`, which has resolved all that it can and dropped the functions that nothing reaches.

use super::{Program, calls, optimise};
use crate::Error;
use crate::ir::{Editor, IntPredicate, Linkage, Module, Opcode, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    if replace(&program.module) {
        calls::run(program)?;
        optimise::inline(program)?;
    }
    Ok(())
}

/// Says whether there were any.
pub fn replace(module: &Module<'_>) -> bool {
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
        let dispatcher = *dispatchers.entry(call.signature()).or_insert_with(|| dispatcher(module, call, &targets));
        let at = Editor::before(call);
        let arguments = [call.arguments(), vec![at.cast(Opcode::LLVMPtrToInt, callee, module.integer(64))]].concat();
        let result = at.call(dispatcher, &arguments);
        if !call.ty().is_void() {
            call.replace_with(result);
        }
        call.erase();
    }
    !dispatchers.is_empty()
}

/// A function that takes the arguments of `like` and then a function's address. It traps if none has that address.
fn dispatcher<'c>(module: &Module<'c>, like: Value<'c>, targets: &[Value<'c>]) -> Value<'c> {
    let address_type = module.integer(64);
    let types: Vec<Type<'c>> = like.arguments().into_iter().map(Value::ty).chain([address_type]).collect();
    let function = module.add_function("call through a pointer", like.ty().function(&types));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    let mut arguments = function.parameters();
    let address = arguments.pop().expect("it was just added");
    let mut at = Editor::at_end(function.add_block());
    for &target in targets.iter().filter(|target| target.value_type() == like.signature()) {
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
