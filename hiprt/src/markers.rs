//! Markers. `roctracer/roctx.h` declares them, and [the timeline](runtime.md#the-timeline) shows them.

use rosehip_abi::*;
use rosehip_core::process;
use rosehip_core::trace::{self, markers};
use rosehip_entry_macro::entry;
use std::borrow::Cow;

/// The timeline starts with the runtime, which a program's first marker may precede.
fn label<'call>(message: In<c_char>) -> Cow<'call, str> {
    if trace::wanted_path().is_none() || process::is_forked() {
        return Cow::default();
    }
    crate::start();
    message.text().unwrap_or_default().to_string_lossy()
}

/// Names a moment.
#[entry]
fn roctxMarkA(message: In<c_char>) {
    markers::mark(&label(message));
}

/// Opens a range on the calling thread, and returns how many enclose it.
#[entry]
fn roctxRangePushA(message: In<c_char>) -> c_int {
    markers::push(&label(message)) as c_int
}

/// Closes the thread's latest range, and returns how many enclosed it, or -1 if there is none.
#[entry]
fn roctxRangePop() -> c_int {
    markers::pop().map_or(-1, |depth| depth as c_int)
}

/// Opens a range that need not nest, and that any thread may close.
#[entry]
fn roctxRangeStartA(message: In<c_char>) -> u64 {
    markers::start(&label(message))
}

/// Closes a range from `roctxRangeStartA`.
#[entry]
fn roctxRangeStop(range: u64) {
    markers::stop(range);
}

/// Returns 4, the major version of this interface.
#[entry]
fn roctx_version_major() -> u32 {
    4
}

/// Returns 1, the minor version of this interface.
#[entry]
fn roctx_version_minor() -> u32 {
    1
}

/// Would resume a profiler. The timeline covers the whole run.
#[entry(no_effect)]
fn roctracer_start() {}

/// Would pause a profiler.
#[entry(no_effect)]
fn roctracer_stop() {}
