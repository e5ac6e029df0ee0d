//! Lowers the bitcode that clang makes for an AMD GPU to a Rosehip device image.
//!
//! [`passes`] inline and optimise each kernel, [`import`] reads what is left into `rosehip_codegen`'s form, and
//! [`arena`] lays out the variables.

mod addresses;
mod arena;
mod error;
mod import;
mod ir;
mod passes;

pub use error::Error;

use rosehip_codegen::ssa::lay_out;
use rosehip_codegen::stored;
use rosehip_image::{Image, Kernel, Needs};
use rustc_hash::FxHashMap;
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
    let mut functions = import::Functions::new(&program.module, &variables);
    let mut kernels = Vec::new();
    let mut firsts = FxHashMap::default();
    for (number, entry) in (0..).zip(&program.entries) {
        let started = std::time::Instant::now();
        let (function, shared) = functions.add_kernel(entry)?;
        let name = error::demangle(&entry.name);
        let template = name.split('<').next().unwrap_or_default().to_owned();
        let first = *firsts.entry((function, entry.argument_bytes, template)).or_insert(number);
        kernels.push(Kernel {
            name: entry.name.clone().into(),
            arguments: entry.arguments.clone(),
            argument_bytes: entry.argument_bytes,
            max_threads: entry.max_threads,
            shared_bytes: lay_out(0, shared).1,
            private_bytes: 0,
            textures: entry.textures.iter().copied().collect(),
            premises: Vec::new(),
            needs: Needs::default(),
            function,
            twin: (first != number).then_some(first),
        });
        log::debug!("kernel {number}, {name}: {:?}", started.elapsed());
    }
    let functions = functions.stored;
    let mut image = Image { warp_size: program.warp_size, arena: variables.arena, kernels: Vec::new(), functions };
    for kernel in kernels {
        let refusal = |error| Error::Refused(format!("in {}: {error}", error::demangle(&kernel.name)));
        let whole = stored::kernel(&image, &kernel).map_err(refusal)?;
        let (private_bytes, premises, needs) = (whole.private_bytes(), whole.premises(), whole.needs());
        image.kernels.push(Kernel { private_bytes, premises, needs, ..kernel });
    }
    Ok(image)
}
