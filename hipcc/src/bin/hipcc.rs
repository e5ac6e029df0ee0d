//! Compiles and links HIP programs. Called `clang++` it has clang's defaults, and called `cucc` it takes nvcc's flags.

use anyhow::{Context, Result};
use rosehip_hipcc::clang::Clang;
use rosehip_hipcc::installation::Installation;
use rosehip_hipcc::interrupt::End;
use rosehip_hipcc::request::{Manner, Request};
use rosehip_hipcc::verbosity::{Verbosity, say};
use rosehip_hipcc::{locate, nvcc, response_file};
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::init_from_env("ROSEHIP_LOG");
    rosehip_hipcc::finish("hipcc", run())
}

fn run() -> Result<ExitCode> {
    let mut arguments = env::args_os();
    let program = arguments.next().unwrap_or_default();
    let manner = match Path::new(&program).file_name().and_then(OsStr::to_str) {
        Some("clang" | "clang++" | "amdclang" | "amdclang++") => Manner::Clang,
        Some("cucc" | "nvcc") => Manner::Nvcc,
        _ => Manner::Hipcc { cxx_is_hip: env::var_os("HIP_COMPILE_CXX_AS_HIP").is_none_or(|value| value != "0") },
    };
    let arguments = response_file::expand(arguments)?;
    let installation = Installation::find()?;
    if let Some(answer) = answer(manner, &arguments, &installation)? {
        return say(answer).map(|()| ExitCode::SUCCESS);
    }
    if arguments.is_empty() && matches!(manner, Manner::Hipcc { .. }) {
        return say("No Arguments passed, exiting ...").map(|()| ExitCode::FAILURE);
    }

    let verbosity = Verbosity::from_environment();
    verbosity.describe(&installation, &arguments)?;
    let request = match manner {
        Manner::Hipcc { .. } => hipcc_request(manner, arguments, &installation)?,
        Manner::Clang => Request::parse(manner, arguments)?,
        Manner::Nvcc => nvcc::request(arguments, &installation)?,
    };
    let clang = Clang::from_environment();
    let arguments = clang.arguments(&installation, &request)?;
    verbosity.show_command(clang.program(), &arguments)?;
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

/// What to print for a flag that only asks a question.
fn answer(manner: Manner, arguments: &[OsString], installation: &Installation) -> Result<Option<OsString>> {
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    Ok(match manner {
        _ if has("--short-version") => Some(installation.hip_version()?.into()),
        Manner::Nvcc if has("--version") || has("-V") => Some(nvcc::VERSION.into()),
        Manner::Hipcc { .. } if has("--cxxflags") => Some(installation.preprocessor_flags()),
        Manner::Hipcc { .. } if has("--ldflags") => Some(installation.linker_flags()),
        _ => None,
    })
}

fn hipcc_request(manner: Manner, mut arguments: Vec<OsString>, installation: &Installation) -> Result<Request> {
    let given = Request::parse(manner, arguments.clone())?;
    if given.shows_version {
        say(format!("HIP version: {}", installation.hip_version()?))?;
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
