//! Links the functions of the device library that the module calls. A program's own definition wins.

use super::{Program, calls, inlining, optimise, symbols};
use crate::Error;
use crate::ir::{Attribute, Linkage, Module, Place, Value};

/// Goes before the mangled name of each OpenCL C function that the library calls. A program's `mix` or `clamp` that is
/// only declared must stay undefined, and not become OpenCL's.
pub const OPENCL: &str = "opencl.";

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    link(&program.module, Module::read_lazily(program.module.context, program.library)?)
}

/// Links and inlines the functions that a later pass has begun to call.
pub fn link_again(program: &mut Program<'_>) -> Result<(), Error> {
    run(program)?;
    calls::run(program)?;
    optimise::inline(program)
}

pub fn link<'c>(module: &Module<'c>, library: Module<'c>) -> Result<(), Error> {
    symbols::take_used(&library);
    for function in library.functions().into_iter().filter(|function| function.is_declaration()) {
        let name = function.name();
        if name.starts_with("_Z") {
            function.rename(&format!("{OPENCL}{name}"));
        }
    }
    for function in library.functions().into_iter().filter(|function| function.has_attribute("noinline")) {
        function.add_attribute(Place::Function, Attribute::Text(inlining::IS_SELF_CONTAINED));
    }
    // LLVM links a symbol of this kind only if something needs it.
    let relink = |module: &Module<'_>, from, to| {
        let is_chosen = |symbol: &Value<'_>| !symbol.is_declaration() && symbol.linkage() == from;
        module
            .functions()
            .into_iter()
            .chain(module.variables())
            .filter(is_chosen)
            .for_each(|symbol| symbol.set_linkage(to));
    };
    relink(&library, Linkage::LLVMExternalLinkage, Linkage::LLVMLinkOnceODRLinkage);
    module.link(library)?;
    relink(module, Linkage::LLVMLinkOnceODRLinkage, Linkage::LLVMInternalLinkage);
    Ok(())
}
