//! The device linker. clang runs it as `llvm-spirv-22 [--spirv-…] IN.bc -o OUT`, and bundles the image that it writes.

use anyhow::{Context, Result, anyhow, bail};
use rosehip_hipcc::locate::NEEDS_LINES;
use rosehip_llvm_passes::{Error, Options};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

/// Lowering recurses once for each nested branch. Only the pages that it touches cost anything.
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
    let dump = Dump { folder: env::var_os("ROSEHIP_DUMP_DIR").map(PathBuf::from), prefix: std::process::id() };
    let dumps_stages = env::var_os("ROSEHIP_DUMP_STAGES").is_some();
    let inspect = |name: &str, stage: &dyn std::fmt::Display| {
        if dumps_stages && let Err(error) = dump.write(name, stage.to_string().as_bytes()) {
            eprintln!("hipcc: warning: {error:#}");
        }
    };

    let options = Options { inspect: &inspect, verifies: env::var_os("ROSEHIP_VERIFY").is_some() };
    let image = rosehip_llvm_passes::compile(input, &library, options)?;
    for (number, kernel) in image.kernels.iter().enumerate() {
        for (at, variant) in kernel.variants.iter().enumerate() {
            dump.write(&format!("{number}-{at}-{}.spv", variant.form.kind().name()), &variant.spirv)?;
        }
    }
    write(output, &image.encode()?)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

struct Dump {
    folder: Option<PathBuf>,
    /// Keeps the files of one build's several sources apart.
    prefix: u32,
}

impl Dump {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.folder.iter().try_for_each(|folder| write(&folder.join(format!("{}-{name}", self.prefix)), bytes))
    }
}
