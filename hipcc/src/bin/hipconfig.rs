//! Answers the questions that build systems put to ROCm's hipconfig.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rosehip_hipcc::clang::Clang;
use rosehip_hipcc::installation::Installation;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

/// Describes this installation of Rosehip. With no option, prints everything.
#[derive(Parser)]
#[command(name = "hipconfig")]
struct Options {
    /// The installation's folder
    #[arg(short, long, visible_short_alias = 'R', visible_alias = "rocmpath")]
    path: bool,
    /// The kind of compiler
    #[arg(short, long)]
    compiler: bool,
    /// The platform that Rosehip presents itself as
    #[arg(short = 'P', long)]
    platform: bool,
    /// The runtime that Rosehip presents itself as
    #[arg(short, long)]
    runtime: bool,
    /// The folder of a clang++ that compiles HIP
    #[arg(short = 'l', long)]
    hipclangpath: bool,
    /// The flags with which any C or C++ compiler can include HIP's host headers
    #[arg(short = 'C', long = "cpp_config", alias = "cxx_config")]
    cpp_config: bool,
    /// The release of HIP that the headers match
    #[arg(short, long)]
    version: bool,
    /// Everything, with labels
    #[arg(short, long, visible_alias = "info")]
    full: bool,
    /// Fail unless clang, the headers, the device linker and the runtime are all there
    #[arg(long)]
    check: bool,
    /// End the answer with a newline
    #[arg(short, long)]
    newline: bool,
}

fn main() -> ExitCode {
    rosehip_hipcc::finish("hipconfig", run(&Options::parse()))
}

fn run(options: &Options) -> Result<ExitCode> {
    let installation = Installation::find()?;
    let facts: [(bool, &str, OsString); 7] = [
        (options.version, "HIP version", installation.hip_version()?.into()),
        (options.path, "HIP_PATH", installation.root().into()),
        (options.compiler, "HIP_COMPILER", "clang".into()),
        (options.platform, "HIP_PLATFORM", "amd".into()),
        (options.runtime, "HIP_RUNTIME", "rocclr".into()),
        (options.hipclangpath, "HIP_CLANG_PATH", installation.clang_folder().into()),
        (options.cpp_config, "CPP_CONFIG", installation.preprocessor_flags()),
    ];

    let mut lines: Vec<OsString> = facts.iter().filter(|fact| fact.0).map(|fact| fact.2.clone()).collect();
    let full = options.full || (lines.is_empty() && !options.check);
    if full {
        lines = facts.iter().map(|(_, label, value)| [OsStr::new(label), value].join(OsStr::new(": "))).collect();
        lines.push(format!("Rosehip version: {}", env!("CARGO_PKG_VERSION")).into());
    }
    if options.check {
        lines.push(check(&installation)?);
    }
    // CMake uses a path exactly as it is printed, so a lone answer ends in no newline.
    if full || options.check || options.newline || lines.len() > 1 {
        lines.push(OsString::new());
    }
    let mut stdout = io::stdout();
    let text = lines.join(OsStr::new("\n"));
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).context("cannot write the answer")?;
    Ok(ExitCode::SUCCESS)
}

/// Returns clang's description of itself.
fn check(installation: &Installation) -> Result<OsString> {
    installation.require_device_linker()?;
    let lib = installation.lib();
    for part in [installation.prelude(), lib.join("librosehip.so"), lib.join("rosehip/device.bc")] {
        ensure!(part.is_file(), "{} is missing: install Rosehip again", part.display());
    }
    Clang::from_environment().ask(&["--version"])
}
