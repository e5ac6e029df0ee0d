//! The compiler driver. It adds flags to one clang command, and leaves compiling, bundling and linking to clang, which
//! finds Rosehip's device linker through `-B`.

pub mod clang;
pub mod installation;
pub mod interrupt;
pub mod locate;
pub mod nvcc;
mod precompiled;
pub mod request;
pub mod response_file;
pub mod verbosity;
mod warps;

use std::process::ExitCode;

/// Ends a tool as compilers end: with one line that names the cause, if there is one.
pub fn finish(tool: &str, result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        eprintln!("{tool}: error: {error:#}");
        ExitCode::FAILURE
    })
}
