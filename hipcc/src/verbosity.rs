//! What `HIPCC_VERBOSE` asks for. As in ROCm, it is a set of bits, and the lines go to stdout.

use crate::installation::Installation;
use anyhow::{Context, Result};
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

const COMMAND: u32 = 1;
const PATHS: u32 = 2;
const ARGUMENTS: u32 = 4;

pub struct Verbosity(u32);

pub fn say(line: impl AsRef<OsStr>) -> Result<()> {
    io::stdout().write_all(&[line.as_ref().as_bytes(), b"\n"].concat()).context("cannot write to stdout")
}

fn say_words<'a>(label: &str, words: impl IntoIterator<Item = &'a OsStr>) -> Result<()> {
    let line = shlex::bytes::try_join(words.into_iter().map(OsStr::as_bytes))?;
    say([OsStr::new(label), OsStr::from_bytes(&line)].join(OsStr::new(": ")))
}

impl Verbosity {
    pub fn from_environment() -> Self {
        let level = env::var("HIPCC_VERBOSE").unwrap_or_default();
        Self(level.parse().unwrap_or(if level.is_empty() { 0 } else { COMMAND }))
    }

    pub fn describe(&self, installation: &Installation, arguments: &[OsString]) -> Result<()> {
        if self.0 & PATHS != 0 {
            say("HIP_PLATFORM=amd\nHIP_COMPILER=clang\nHIP_RUNTIME=rocclr")?;
            for (name, path) in [
                ("HIP_PATH", installation.root().into()),
                ("ROCM_PATH", installation.root().into()),
                ("HIP_CLANG_PATH", installation.clang_folder()),
                ("HIP_INCLUDE_PATH", installation.include()),
                ("HIP_LIB_PATH", installation.lib()),
            ] {
                say([OsStr::new(name), path.as_os_str()].join(OsStr::new("=")))?;
            }
        }
        if self.0 & ARGUMENTS != 0 {
            say_words("hipcc-args", arguments.iter().map(OsString::as_os_str))?;
        }
        Ok(())
    }

    pub fn show_command(&self, program: &OsStr, arguments: &[OsString]) -> Result<()> {
        if self.0 & COMMAND != 0 {
            say_words("hipcc-cmd", [program].into_iter().chain(arguments.iter().map(OsString::as_os_str)))?;
        }
        Ok(())
    }
}
