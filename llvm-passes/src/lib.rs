//! Lowers the bitcode that clang makes for an AMD GPU to a Rosehip device image.
//!
//! [`passes`] turn each kernel into one optimised function, [`import`] reads that into `rosehip_codegen`'s form, and
//! [`arena`] lays out the variables.

mod addresses;
mod arena;
mod error;
mod import;
mod ir;
mod passes;

pub use error::Error;

use rosehip_codegen::ssa::lay_out;
use rosehip_codegen::{Stage, stored, verify};
use rosehip_image::{Function, Image, Kernel, Needs};
use std::path::Path;

/// Shown what each pass made: a file name for it, and a way to get its text.
pub type Inspect<'a> = &'a mut dyn FnMut(&str, &dyn std::fmt::Display);

/// Recurses once for each nested branch, so long kernels need a large stack.
pub fn compile(bitcode: &Path, library: &Path, inspect: Inspect<'_>) -> Result<Image<'static>, Error> {
    let context = inkwell::context::Context::create();
    let mut program = passes::Program::new(ir::Module::read(&context, bitcode)?, library);
    let addresses = addresses::Addresses::new(&program.module);
    passes::run(&mut program, inspect)?;

    let variables = arena::Variables::new(&program.module, addresses)?;
    let mut kernels = Vec::new();
    let mut functions = Vec::new();
    for (number, entry) in program.entries.iter().enumerate() {
        let started = std::time::Instant::now();
        let name = error::demangle(&entry.name);
        let import::Imported { mut function, needs } = import::kernel(&program, &variables, entry)?;
        function.remove_dead_code();
        verify(&function, Stage::Imported).map_err(|violation| Error::Internal(format!("in {name}: {violation}")))?;
        let code = stored::encode(&function).and_then(|code| Ok(Function::new(&code, Vec::new())?));
        functions.push(code.map_err(|error| Error::Refused(format!("in {name}: {error}")))?);
        kernels.push(Kernel {
            name: entry.name.clone().into(),
            arguments: entry.arguments.clone(),
            argument_bytes: entry.argument_bytes,
            max_threads: entry.max_threads,
            shared_bytes: lay_out(0, function.shared.iter().copied()).1,
            private_bytes: lay_out(0, function.privates.iter().copied()).1,
            needs: Needs { report: needs.report, heap: needs.heap, ..rosehip_codegen::needs(&function) },
            function: functions.len() as u32 - 1,
        });
        log::debug!("kernel {number}, {name}: {:?}", started.elapsed());
    }
    Ok(Image { warp_size: program.warp_size, arena: variables.arena, kernels, functions })
}
