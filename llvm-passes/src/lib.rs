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

use rosehip_image::{Image, Kernel, Needs, launch};
use std::path::Path;

/// Shown what each stage made: a file name for it, and a way to get its text.
pub type Inspect<'a> = &'a dyn Fn(&str, &dyn std::fmt::Display);

/// Recurses once for each nested branch, so long kernels need a large stack.
pub fn compile(bitcode: &Path, library: &Path, inspect: Inspect<'_>) -> Result<Image<'static>, Error> {
    let context = inkwell::context::Context::create();
    let mut program = passes::Program::new(ir::Module::read(&context, bitcode)?, library);
    let functions = addresses::Addresses::new(&program.module);
    passes::run(&mut program, inspect)?;

    let variables = arena::Variables::new(&program.module, functions)?;
    let mut kernels = Vec::new();
    for (number, entry) in program.entries.iter().enumerate() {
        let started = std::time::Instant::now();
        let imported = import::kernel(&program, &variables, entry)?;
        let function = imported.function;
        let shared_bytes = rosehip_codegen::ssa::lay_out(0, function.shared.iter().copied()).1;
        let private_bytes = rosehip_codegen::ssa::lay_out(0, function.privates.iter().copied()).1;
        let parameter_bytes = launch::parameter_bytes(entry.argument_bytes) as u32;
        let kernel = rosehip_codegen::Kernel { function, warp_size: program.warp_size, parameter_bytes };
        let compiled =
            rosehip_codegen::compile(kernel, |form, function| inspect(&format!("{number}-{form}.ssa"), function));
        log::debug!("kernel {number}, {}: {:?}", error::demangle(&entry.name), started.elapsed());
        kernels.push(Kernel {
            name: entry.name.clone().into(),
            arguments: entry.arguments.clone(),
            argument_bytes: entry.argument_bytes,
            max_threads: entry.max_threads,
            shared_bytes,
            private_bytes,
            needs: Needs { report: imported.needs.report, heap: imported.needs.heap, ..compiled.needs },
            variants: compiled.variants,
            not_native: compiled.not_native.map(String::from),
        });
    }
    Ok(Image { warp_size: program.warp_size, arena: variables.arena, kernels })
}
