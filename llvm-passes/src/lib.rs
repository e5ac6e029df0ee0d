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

use rosehip_codegen::ssa::{Function, lay_out};
use rosehip_codegen::{Observer, Stage, Verifying};
use rosehip_image::{Image, Kernel, Needs, Variant, launch};
use std::path::Path;

/// Shown what each stage made: a file name for it, and a way to get its text.
pub type Inspect<'a> = &'a dyn Fn(&str, &dyn std::fmt::Display);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub inspect: Inspect<'a>,
    /// Runs `rosehip_codegen`'s verifier after each of its passes.
    pub verifies: bool,
}

/// Watches the lowering of the kernel with this number.
struct Stages<'a> {
    options: Options<'a>,
    kernel: usize,
    passes: u32,
}

/// Recurses once for each nested branch, so long kernels need a large stack.
pub fn compile(bitcode: &Path, library: &Path, options: Options<'_>) -> Result<Image<'static>, Error> {
    let context = inkwell::context::Context::create();
    let mut program = passes::Program::new(ir::Module::read(&context, bitcode)?, library);
    let functions = addresses::Addresses::new(&program.module);
    passes::run(&mut program, options.inspect)?;

    let variables = arena::Variables::new(&program.module, functions)?;
    let mut kernels = Vec::new();
    for (number, entry) in program.entries.iter().enumerate() {
        let started = std::time::Instant::now();
        let imported = import::kernel(&program, &variables, entry)?;
        kernels.push(lower(entry, imported, program.warp_size, &mut Stages { options, kernel: number, passes: 0 }));
        log::debug!("kernel {number}, {}: {:?}", error::demangle(&entry.name), started.elapsed());
    }
    Ok(Image { warp_size: program.warp_size, arena: variables.arena, kernels })
}

fn lower(
    entry: &passes::Entry,
    imported: import::Imported,
    warp_size: u32,
    stages: &mut Stages<'_>,
) -> Kernel<'static> {
    let function = imported.function;
    let shared_bytes = lay_out(0, function.shared.iter().copied()).1;
    let private_bytes = lay_out(0, function.privates.iter().copied()).1;
    let parameter_bytes = launch::parameter_bytes(entry.argument_bytes) as u32;
    let lowered = rosehip_codegen::lower(rosehip_codegen::Kernel { function, warp_size, parameter_bytes }, stages);
    let write = |variant: rosehip_codegen::Variant| Variant {
        form: variant.form,
        shapes: variant.shapes,
        spirv: variant.spirv(parameter_bytes).into(),
    };
    Kernel {
        name: entry.name.clone().into(),
        arguments: entry.arguments.clone(),
        argument_bytes: entry.argument_bytes,
        max_threads: entry.max_threads,
        shared_bytes,
        private_bytes,
        needs: Needs { report: imported.needs.report, heap: imported.needs.heap, ..lowered.needs },
        variants: lowered.variants.into_iter().map(write).collect(),
        not_native: lowered.not_native,
    }
}

impl Observer for Stages<'_> {
    fn function(&mut self, pass: &str, stage: Stage, function: &Function) {
        (self.options.inspect)(&format!("{}-{:02}-{pass}.ssa", self.kernel, self.passes), function);
        self.passes += 1;
        if self.options.verifies {
            Verifying.function(pass, stage, function);
        }
    }

    fn demands(&mut self, text: &dyn Fn() -> String) {
        (self.options.inspect)(
            &format!("{}-demands.txt", self.kernel),
            &std::fmt::from_fn(|out| out.write_str(&text())),
        );
    }
}
