//! The moments and ranges that a program names. They are counted whether or not there is a timeline.

use super::{HOST, TRACE, this_thread};
use serde_json::json;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// `phase` is the format's letter for the kind of event, and `id` joins the two ends of a range that does not nest.
fn record(phase: &str, name: &str, id: Option<u64>) {
    let Some(trace) = TRACE.get() else { return };
    let time = trace.started.elapsed().as_nanos() as f64 / 1e3;
    let mut event =
        json!({ "ph": phase, "cat": "marker", "name": name, "pid": HOST, "tid": this_thread(), "ts": time });
    if let Some(id) = id {
        event["id"] = id.into();
    }
    trace.event(&event);
}

pub fn mark(name: &str) {
    record("i", name, None);
}

/// Returns how many ranges enclose the new one.
pub fn push(name: &str) -> u32 {
    record("B", name, None);
    DEPTH.replace(DEPTH.get() + 1)
}

/// Returns what the range's `push` did, or nothing if the thread has none open.
pub fn pop() -> Option<u32> {
    DEPTH.set(DEPTH.get().checked_sub(1)?);
    record("E", "", None);
    Some(DEPTH.get())
}

/// Opens a range that any thread may stop.
pub fn start(name: &str) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let id = NEXT.fetch_add(1, Relaxed);
    if let Some(trace) = TRACE.get() {
        trace.ranges.lock().insert(id, name.into());
        record("b", name, Some(id));
    }
    id
}

pub fn stop(id: u64) {
    if let Some(name) = TRACE.get().and_then(|trace| trace.ranges.lock().remove(&id)) {
        record("e", &name, Some(id));
    }
}
