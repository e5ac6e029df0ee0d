//! Compiling and linking at run time. The runtime holds no compiler: it runs the tools that are installed beside it.

mod cache;
mod compile;
mod inputs;
mod link;

pub use link::Linker;

use crate::handles::Table;
use crate::lock::{self, Mutex};
use rosehip_abi::*;
use serde::{Deserialize, Serialize};
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

static PROGRAMS: Table<Mutex<Program, { lock::RTC_PROGRAM }>> = Table::new();

#[derive(Debug)]
pub struct Failure(pub hiprtcResult, pub String);

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<NullPointer> for Failure {
    fn from(_: NullPointer) -> Self {
        Self(HIPRTC_ERROR_INVALID_INPUT, "a required pointer is null".into())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self(HIPRTC_ERROR_INTERNAL_ERROR, error.to_string())
    }
}

/// The tools of an installed tree.
pub struct Tools(pub PathBuf);

impl Tools {
    fn hipcc(&self) -> PathBuf {
        self.0.join("bin/hipcc")
    }

    fn device_linker(&self) -> PathBuf {
        self.0.join("libexec/rosehip/llvm-spirv-22")
    }
}

struct Ran {
    succeeded: bool,
    output: Vec<u8>,
    log: Vec<u8>,
}

fn run(command: &mut Command) -> Outcome<Ran> {
    // ROSEHIP_LOG would mix the tools' own messages into the program's log.
    let ran = command.env_remove("ROSEHIP_LOG").stdin(Stdio::null()).output().map_err(|error| {
        let reason = format!("cannot run {}: {error}", Path::new(command.get_program()).display());
        Failure(HIPRTC_ERROR_INTERNAL_ERROR, reason)
    })?;
    Ok(Ran { succeeded: ran.status.success(), output: ran.stdout, log: ran.stderr })
}

#[derive(Default, Serialize)]
pub struct Source {
    pub name: Vec<u8>,
    pub text: Vec<u8>,
    /// The name and the text of each.
    pub headers: Vec<(Vec<u8>, Vec<u8>)>,
    pub expressions: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Compiled {
    /// An image, or with `-fgpu-rdc`, bitcode.
    code: Vec<u8>,
    is_bitcode: bool,
    /// The mangled name for each expression.
    names: Vec<CString>,
    log: Vec<u8>,
}

pub struct Program {
    source: Source,
    compiled: Option<Compiled>,
    pub log: Vec<u8>,
}

impl Program {
    pub fn create(source: Source) -> hiprtcProgram {
        let handle = crate::handles::fresh();
        PROGRAMS.insert(handle, Arc::new(Mutex::new(Self { source, compiled: None, log: Vec::new() })));
        handle as hiprtcProgram
    }

    pub fn with<T>(handle: hiprtcProgram, action: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        action(&mut PROGRAMS.get(handle as usize).ok_or_else(Self::unknown)?.lock())
    }

    pub fn destroy(handle: hiprtcProgram) -> Outcome {
        PROGRAMS.remove(handle as usize).map(drop).ok_or_else(Self::unknown)
    }

    fn unknown() -> Failure {
        Failure(HIPRTC_ERROR_INVALID_PROGRAM, "that is not a live program".into())
    }

    pub fn add_expression(&mut self, expression: &CStr) -> Outcome {
        if self.compiled.is_some() {
            return Err(Failure(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, "the program is compiled".into()));
        }
        self.source.expressions.push(expression.to_string_lossy().into());
        Ok(())
    }

    pub fn compile(&mut self, tools: &Tools, options: &[&[u8]]) -> Outcome {
        self.compiled = None;
        let compiled = cache::load_or_compile(tools, &self.source, &with_target(options));
        let compiled = compiled.inspect_err(|Failure(_, log)| self.log = log.as_bytes().into())?;
        self.log.clone_from(&compiled.log);
        self.compiled = Some(compiled);
        Ok(())
    }

    /// The name lasts as long as the program.
    pub fn lowered_name(&self, expression: &CStr) -> Outcome<&CStr> {
        let early = || Failure(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, "the program is not compiled".into());
        let names = &self.compiled.as_ref().ok_or_else(early)?.names;
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let wanted = squeezed(&expression.to_string_lossy());
        let found = self.source.expressions.iter().zip(names).find(|(added, _)| squeezed(added) == wanted);
        let unknown = || Failure(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, format!("{wanted} was not added"));
        Ok(found.ok_or_else(unknown)?.1)
    }

    pub fn code(&self, as_bitcode: bool) -> Outcome<&[u8]> {
        let compiled = self.compiled.as_ref().filter(|compiled| compiled.is_bitcode == as_bitcode);
        let reason = if as_bitcode { "with" } else { "without" };
        let missing =
            || Failure(HIPRTC_ERROR_INVALID_PROGRAM, format!("the program is not compiled {reason} -fgpu-rdc"));
        Ok(&compiled.ok_or_else(missing)?.code)
    }
}

/// Unless the options name a GPU, code is for the device, whose warps are as wide as the program's own.
fn with_target<'a>(options: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let names_gpu = |option: &&[u8]| {
        ["--offload-arch", "--gpu-architecture", "--amdgpu-target"]
            .iter()
            .any(|flag| option.starts_with(flag.as_bytes()))
    };
    let is_wide = !options.iter().any(names_gpu) && crate::code::warp_size() == 64;
    is_wide.then_some(&b"-mwavefrontsize64"[..]).into_iter().chain(options.iter().copied()).collect()
}
