//! A Level Zero driver for tests, which the real loader opens through `ZE_ENABLE_ALT_DRIVERS`. It is never installed.
//!
//! It offers each OpenCL device, and forwards the work to it. A CPU would forgive much that a GPU does not, so the
//! driver also holds its caller to the specification, and ends the process at the first misuse:
//!
//! - a handle that is not live, or a list or kernel in use by two threads;
//! - destroying or resetting anything before the host has seen the commands that use it complete;
//! - commands that depend on each other with nothing to order them;
//! - a wait for an event whose signal has not been submitted, which would stop an engine that other lists share;
//! - a copy from ordinary memory that Intel's driver could read before an earlier command has written it;
//! - a launch without indirect access, and a copy or fill beyond its allocation.
//!
//! With `ROSEHIP_TEST_DRIVER=old` it is a driver of version 1.3, which has no in-order lists, dma-bufs or virtual
//! memory. With `hanging`, no work ever ends, and only a long wait says that the device is lost.
//!
//! # Safety
//! Every function takes its pointers on the caller's word, as the specification describes them.

#![allow(non_snake_case, reason = "the loader looks functions up by name")]
#![allow(clippy::too_many_arguments, clippy::missing_safety_doc, reason = "the API fixes each signature and contract")]

mod devices;
mod events;
mod faults;
mod handles;
mod images;
mod lists;
mod memory;
mod modules;
mod pages;
mod ranges;
mod tables;

use level_zero_sys::*;
use rosehip_backend::{Error, Result};

fn is_variant(name: &str) -> bool {
    std::env::var_os("ROSEHIP_TEST_DRIVER").is_some_and(|setting| setting == name)
}

fn is_old() -> bool {
    is_variant("old")
}

/// Whether it calls a CPU a discrete GPU.
fn is_gpu() -> bool {
    std::env::var_os("ROSEHIP_TEST_DEVICE").is_some_and(|device| device == "level0-gpu")
}

fn misuse(what: &str) -> ! {
    eprintln!("test driver: {what}");
    std::process::abort()
}

fn require(condition: bool, otherwise: &str) {
    if !condition {
        misuse(otherwise);
    }
}

/// Turns OpenCL's result into Level Zero's.
fn forward(call: impl FnOnce() -> Result<()>) -> ze_result_t {
    match call() {
        Ok(()) => ZE_RESULT_SUCCESS,
        Err(Error::OutOfMemory) => ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
        Err(error) => {
            eprintln!("test driver: {error}");
            ZE_RESULT_ERROR_UNKNOWN
        }
    }
}

/// Answers a query for a list: with its length if there is no room, and otherwise with as much as fits.
unsafe fn answer<T: Copy, N: TryFrom<usize> + TryInto<usize> + Copy>(
    items: &[T],
    count: *mut N,
    out: *mut T,
) -> ze_result_t {
    // SAFETY: `count` is valid, and `out`, unless it is null, has room for that many.
    unsafe {
        let room = (*count).try_into().unwrap_or(0);
        let given = if room == 0 || out.is_null() { items.len() } else { room.min(items.len()) };
        if room > 0 && !out.is_null() {
            out.copy_from(items.as_ptr(), given);
        }
        *count = N::try_from(given).unwrap_or_else(|_| misuse("a list is too long to count"));
    }
    ZE_RESULT_SUCCESS
}
