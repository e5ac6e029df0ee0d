//! Compiles and links HIP programs. Called `clang++` it has clang's defaults, and called `cucc` it takes nvcc's flags.

use anyhow::{Context, Result};
use rosehip_hipcc::clang::Clang;
use rosehip_hipcc::installation::Installation;
use rosehip_hipcc::interrupt::End;
use rosehip_hipcc::request::{Manner, Request};
use rosehip_hipcc::{locate, nvcc, response_file};
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::init_from_env("ROSEHIP_LOG");
    rosehip_hipcc::finish("hipcc", run())
}

fn run() -> Result<ExitCode> {
    let mut arguments = env::args_os();
    let manner = match arguments.next() {
        Some(name) if Path::new(&name).ends_with("clang++") => Manner::Clang,
        Some(name) if Path::new(&name).ends_with("cucc") || Path::new(&name).ends_with("nvcc") => Manner::Nvcc,
        _ => Manner::Hipcc { cxx_is_hip: env::var_os("HIP_COMPILE_CXX_AS_HIP").is_none_or(|value| value != "0") },
    };
    let arguments = response_file::expand(arguments)?;
    let installation = Installation::find()?;
    if arguments == ["--short-version"] {
        writeln!(io::stdout(), "{}", installation.hip_version()?).context("cannot write the version")?;
        return Ok(ExitCode::SUCCESS);
    }

    let request = match manner {
        Manner::Hipcc { .. } => hipcc_request(manner, arguments, &installation)?,
        Manner::Clang => Request::parse(manner, arguments)?,
        Manner::Nvcc => nvcc::request(arguments, &installation)?,
    };
    let clang = Clang::from_environment();
    let arguments = clang.arguments(&installation, &request)?;
    if env::var_os("HIPCC_VERBOSE").is_some_and(|level| !level.is_empty() && level != "0") {
        let words = arguments.iter().map(|argument| argument.as_bytes());
        let line = shlex::bytes::try_join([clang.program().as_bytes()].into_iter().chain(words))?;
        eprintln!("hipcc-cmd: {}", String::from_utf8_lossy(&line));
    }
    let end = clang.run(&arguments, request.output())?;
    if !matches!(end, End::Code(locate::NEEDS_LINES)) {
        return Ok(end.repeat());
    }
    match request.has_hip.then(|| locate::refusal(&clang, &arguments)).flatten() {
        Some(place) => eprintln!("{place}: note: the code that was refused is here"),
        None => eprintln!("hipcc: note: compile with -g to see the line"),
    }
    Ok(ExitCode::FAILURE)
}

fn hipcc_request(manner: Manner, mut arguments: Vec<OsString>, installation: &Installation) -> Result<Request> {
    let given = Request::parse(manner, arguments.clone())?;
    if given.shows_version {
        writeln!(io::stdout(), "HIP version: {}", installation.hip_version()?).context("cannot write the version")?;
    }
    if given.has_hip {
        arguments.extend(words_in("HIPCC_COMPILE_FLAGS_APPEND")?);
    }
    if given.links() {
        arguments.extend(words_in("HIPCC_LINK_FLAGS_APPEND")?);
    }
    Request::parse(manner, arguments)
}

fn words_in(variable: &str) -> Result<Vec<OsString>> {
    let value = env::var_os(variable).unwrap_or_default();
    let words = shlex::bytes::split(value.as_bytes()).with_context(|| format!("{variable} has an unclosed quote"))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}
