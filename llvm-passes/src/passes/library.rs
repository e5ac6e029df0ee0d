//! Links the functions of the device library that the module calls. A program's own definition wins.

use super::{Program, symbols};
use crate::Error;
use crate::ir::{Linkage, Module, Value};

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let library = Module::read_lazily(module.context, program.library)?;
    symbols::take_used(&library);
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
