//! The meaning of HIP's runtime calls, over any backend.
//!
//! Every asynchronous call builds one [`Command`](stream::Command). A stream submits or captures it, and a graph
//! replays it.
//!
//! # Locks
//!
//! None is held across a wait, a kernel build or a user's callback. They nest only in this order: a capture, a graph,
//! a node, a stream's state, its faults, a pool, a device's own locks, then the tables of allocations and handles.
//! `stream::pause` breaks both rules, and is safe because it gives up at a deadline.
//!
//! # Addresses
//!
//! A caller's memory travels as plain addresses. Those that the runtime allocated are checked against their bounds.
//! Any other is taken on the caller's word, as HIP requires.

#![allow(non_upper_case_globals, reason = "HIP's constants keep their names, also in patterns")]

pub mod code;
pub mod device;
mod disk;
mod error;
pub mod event;
pub mod float_mode;
pub mod graph;
mod handles;
pub mod ipc;
pub mod memory;
pub mod properties;
pub mod rtc;
pub mod runtime;
pub mod stream;
pub mod texture;
pub mod trace;

pub use error::{Error, Result};

use std::sync::OnceLock;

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
