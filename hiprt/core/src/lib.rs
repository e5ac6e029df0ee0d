//! The meaning of HIP's runtime calls, over any backend.
//!
//! Every asynchronous call builds one [`Command`](stream::Command). A stream submits or captures it, and a graph
//! replays it.
//!
//! # Layers
//!
//! The modules are declared below in layers, the lowest first. Each uses only those of lower layers, which
//! `tests/layers.rs` checks. A layer keeps its own state for each device, and [`context`] resets them all. One that needs
//! something from above is given it: a [`Drain`], a `memory::Lender` or a [`stream::Recorder`]. [`lock`] gives the order
//! of locks.
//!
//! # Addresses
//!
//! A caller's memory travels as plain addresses. Those that the runtime allocated are checked against their bounds.
//! Any other is taken on the caller's word, as HIP requires.

#![allow(non_upper_case_globals, reason = "HIP's constants keep their names, also in patterns")]

mod error;
pub mod float_mode;
pub mod limits;
pub mod lock;

mod crash;
mod disk;
mod exchange;
mod handles;
pub mod process;

pub mod sessions;
pub mod trace;

pub mod device;

pub mod runtime;

mod checks;

pub mod memory;

pub mod code;

pub mod rtc;
pub mod transfer;

pub mod stream;

pub mod graph;
pub mod texture;

pub mod pool;

pub mod ipc;

pub mod context;
pub mod properties;

#[cfg(test)]
mod testing;

pub use error::{Drain, Drained, Error, Result};

use std::sync::OnceLock;

/// A function's or variable's name as its author wrote it.
fn demangled(name: &str) -> String {
    let symbol = cpp_demangle::Symbol::new(name).ok().filter(|_| name.starts_with("_Z"));
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.into())
}

/// Fills `cell` without holding a lock while `make` runs. If two threads race, one's result is dropped.
#[inline(always)]
fn lazily<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    #[cold]
    #[inline(never)]
    fn fill<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        make().map(|value| cell.get_or_init(|| value))
    }
    match cell.get() {
        Some(value) => Ok(value),
        None => fill(cell, make),
    }
}
