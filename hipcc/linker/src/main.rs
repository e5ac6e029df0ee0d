//! The device linker. clang runs it as `llvm-spirv-22 [--spirv-…] IN.bc -o OUT`, and bundles the image that it writes.

use anyhow::{Context, Result, anyhow, bail};
use rosehip_codegen::{BlockShape, Dumps, Target, stored};
use rosehip_hipcc::locate::NEEDS_LINES;
use rosehip_image::{FormKind, Image};
use rosehip_llvm_passes::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

/// Importing recurses once for each nested branch. Only the pages that it touches cost anything.
const STACK_BYTES: usize = 1 << 30;

fn main() -> ExitCode {
    env_logger::Builder::from_env("ROSEHIP_LOG").init();
    let outcome = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(link)
        .map_err(Into::into)
        .and_then(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("internal error, a fault in Rosehip"))));
    outcome.map_or_else(
        |error| {
            eprintln!("hipcc: error: {error:#}");
            if let Some(Error::RefusedSomewhere(_)) = error.downcast_ref() {
                NEEDS_LINES.into()
            } else {
                ExitCode::FAILURE
            }
        },
        |()| ExitCode::SUCCESS,
    )
}

fn link() -> Result<()> {
    let arguments: Vec<_> =
        env::args_os().skip(1).filter(|argument| !argument.as_encoded_bytes().starts_with(b"--spirv-")).collect();
    let (input, output) = match &arguments[..] {
        [input, flag, output] if flag == "-o" => (Path::new(input), Path::new(output)),
        _ => bail!("the device linker takes IN.bc -o OUT, and is run by hipcc"),
    };
    let library = env::current_exe()?.with_file_name("../../lib/rosehip/device.bc");
    let mut dumps = Dumps::new("pass");
    let image = rosehip_llvm_passes::compile(input, &library, &mut |name, text| dumps.stage(name, text))?;
    if dumps.are_wanted() {
        dump_modules(&image)?;
    }
    fs::write(output, image.encode()?).with_context(|| format!("cannot write {}", output.display()))
}

/// Lowers each kernel to each form, as a device with no faults would for the usual blocks.
fn dump_modules(image: &Image<'_>) -> Result<()> {
    for (number, kernel) in image.kernels.iter().enumerate() {
        let kernel = stored::kernel(image, kernel)?;
        for (at, form) in FormKind::ALL.into_iter().enumerate() {
            let mut dumps = Dumps::new(&format!("{number}-{at}"));
            let target = Target::new(form, BlockShape::USUAL);
            if let Ok(lowered) = kernel.lower(&target, &mut dumps) {
                dumps.spirv(form, &kernel.spirv(&lowered, &target)).map_err(anyhow::Error::msg)?;
            }
        }
    }
    Ok(())
}
