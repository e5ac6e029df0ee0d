//! Decides what the host can name: kernels and device variables. All else becomes internal, free to inline or drop.
//!
//! Runs before `library`. `llvm.used` holds pointers of one address space in HIP modules and of another in OpenCL C
//! ones, and LLVM refuses to merge the two, so both sides drop their lists first.

use super::Program;
use crate::Error;
use crate::ir::{Linkage, Module, Value, space};

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let used = take_used(module);
    let set_visible = |symbol: Value<'_>, is_visible| {
        symbol.set_linkage(if is_visible { Linkage::LLVMExternalLinkage } else { Linkage::LLVMInternalLinkage });
    };
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        set_visible(function, function.is_kernel());
    }
    let (shared, global): (Vec<_>, Vec<_>) =
        module.variables().into_iter().partition(|variable| variable.ty().space() == Some(space::SHARED));
    for variable in global.into_iter().filter(|variable| !variable.is_declaration()) {
        let is_exported =
            variable.linkage() == Linkage::LLVMExternalLinkage && !variable.name().starts_with("__hip_cuid");
        set_visible(variable, is_exported || variable.is_set_by_host() || used.contains(&variable));
    }

    // Every `extern __shared__` array starts at the same address, so LLVM must not think that they differ.
    let (dynamic, fixed): (Vec<_>, Vec<_>) = shared.into_iter().partition(|variable| variable.is_declaration());
    fixed.into_iter().for_each(|variable| set_visible(variable, false));
    for other in dynamic.iter().skip(1) {
        other.replace_with(dynamic[0]);
        other.erase();
    }
    module.run("globaldce")
}

/// Removes the lists of symbols that are marked as used, and gives those symbols.
pub fn take_used<'c>(module: &Module<'c>) -> Vec<Value<'c>> {
    let mut used = Vec::new();
    for list in ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| module.variable(name)) {
        used.extend(list.initializer().into_iter().flat_map(Value::operands).map(Value::without_casts));
        list.erase();
    }
    // Only clang's own list kept these.
    used.retain(|symbol| !matches!(&symbol.name()[..], "llvm.embedded.module" | "llvm.cmdline"));
    used
}
