//! Finds the line of something that the device linker has refused.
//!
//! Line tables make every build about 15% slower, so without `-g` the bitcode has none. A build that is refused runs
//! again with them instead.

use crate::clang::Clang;
use std::ffi::OsString;
use std::process::{Command, Stdio};

/// The status with which the device linker, and then clang, ends if it could not give a line.
pub const NEEDS_LINES: u8 = 3;

/// Gives `file:line`. There is none for an object file, or for a source that came from a pipe.
pub fn refusal(clang: &Clang, arguments: &[OsString]) -> Option<String> {
    if arguments.windows(2).any(|pair| pair[1] == "-" && pair[0] != "-o") {
        return None;
    }
    let mut command = Command::new(clang.program());
    command.args(arguments).args(["-w", "-Xarch_device", "-gline-tables-only"]).stdin(Stdio::null());
    let log = command.output().ok()?.stderr;
    let place = |line: &str| Some(line.strip_prefix("hipcc: error: ")?.split_once(": in ")?.0.to_owned());
    String::from_utf8_lossy(&log).lines().find_map(place).filter(|place| !place.starts_with("in "))
}
