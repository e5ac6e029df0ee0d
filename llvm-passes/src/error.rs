//! Why a program cannot be lowered, in its author's terms.

use crate::ir::Value;
use std::path::PathBuf;

/// The kind of note that holds the name of the function in which an instruction was written.
pub const ORIGIN: &str = "rosehip.origin";
/// Follows the name of a kernel once its entry point has taken that name.
pub const BODY: &str = ".body";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something in the program that Rosehip cannot run.
    #[error("{0}")]
    Refused(String),
    /// The same, of an instruction whose line the bitcode does not give.
    #[error("{0}")]
    RefusedSomewhere(String),
    #[error("cannot read {}: {reason}", path.display())]
    Unreadable { path: PathBuf, reason: String },
    #[error("internal error, a fault in Rosehip: {0}")]
    Internal(String),
}

pub fn demangle(name: &str) -> String {
    let name = name.strip_suffix(BODY).unwrap_or(name);
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.into())
}

impl Error {
    /// Refuses an instruction. Names the function in which it was written, and the one into which it was inlined.
    pub(crate) fn at(instruction: Value<'_>, problem: impl std::fmt::Display) -> Self {
        let outer = demangle(&instruction.block().function().name());
        match instruction.note(ORIGIN).map(|inner| demangle(&inner)).filter(|inner| *inner != outer) {
            Some(inner) => Self::located(instruction, format!("in {inner}, called from {outer}: {problem}")),
            None => Self::on_line_of(instruction, problem),
        }
    }

    /// Refuses the function that holds an instruction.
    pub(crate) fn on_line_of(instruction: Value<'_>, problem: impl std::fmt::Display) -> Self {
        Self::located(instruction, format!("in {}: {problem}", demangle(&instruction.block().function().name())))
    }

    fn located(instruction: Value<'_>, text: String) -> Self {
        match instruction.source_lines().into_iter().next() {
            Some((file, line)) => Self::Refused(format!("{file}:{line}: {text}")),
            None => Self::RefusedSomewhere(text),
        }
    }

    /// Refuses a function or a variable.
    pub(crate) fn of(symbol: Value<'_>, problem: impl std::fmt::Display) -> Self {
        Self::Refused(format!("in {}: {problem}", demangle(&symbol.name())))
    }
}
