//! The timeline that `ROSEHIP_TRACE` asks for, in the JSON format of trace events that Perfetto reads.
//!
//! The host's threads are one process in it, and each device is another, with its streams as threads.

pub mod markers;
mod queue;

pub(crate) use queue::traced;

use crate::lock::{self, Mutex};
use rosehip_backend::Kernel;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

static TRACE: OnceLock<Trace> = OnceLock::new();

/// The process that stands for the host. A device's is one more than its number.
const HOST: usize = 0;

struct Trace {
    started: Instant,
    path: String,
    /// Gone once it is complete, or cannot be written.
    file: Mutex<Option<BufWriter<File>>, { lock::LEAF }>,
    /// The names of built kernels, by their addresses.
    kernels: Mutex<HashMap<usize, String>, { lock::LEAF }>,
    /// Each kernel's launches, and their time.
    totals: Mutex<BTreeMap<String, (u64, Duration)>, { lock::LEAF }>,
    running: queue::Running,
    /// The names of the program's open ranges, by their numbers.
    ranges: Mutex<HashMap<u64, String>, { lock::LEAF }>,
}

/// The file that the environment asks for.
pub fn wanted_path() -> Option<&'static str> {
    static PATH: OnceLock<Option<String>> = OnceLock::new();
    PATH.get_or_init(|| std::env::var("ROSEHIP_TRACE").ok().filter(|path| !path.is_empty())).as_deref()
}

pub(crate) fn start() {
    let Some(path) = wanted_path() else { return };
    let path = path.replace("%p", &std::process::id().to_string());
    match File::create(&path).map(BufWriter::new) {
        Err(error) => log::error!("cannot write the trace to {path}: {error}"),
        Ok(file) => {
            let (started, file, (kernels, totals, running, ranges)) =
                (Instant::now(), Some(file).into(), Default::default());
            let trace = TRACE.get_or_init(|| Trace { started, path, file, kernels, totals, running, ranges });
            trace.write(format_args!("[{}", naming("process_name", (HOST, 0), "Host")));
        }
    }
}

/// Something that this thread does until the span is dropped.
pub struct Span<'a> {
    trace: &'static Trace,
    category: &'static str,
    name: &'a str,
    started: Instant,
}

#[inline(always)]
pub fn span<'a>(category: &'static str, name: &'a str) -> Option<Span<'a>> {
    TRACE.get().map(|trace| Span { trace, category, name, started: Instant::now() })
}

impl Drop for Span<'_> {
    #[cold]
    fn drop(&mut self) {
        let start = self.started - self.trace.started;
        self.trace.slice((HOST, this_thread()), self.category, self.name, start, self.started.elapsed());
    }
}

fn this_thread() -> usize {
    // SAFETY: the call only returns a number.
    unsafe { libc::gettid() as usize }
}

pub(crate) fn name_kernel(kernel: &dyn Kernel, name: impl FnOnce() -> String) {
    if let Some(trace) = TRACE.get() {
        trace.kernels.lock().insert(address(kernel), name());
    }
}

fn address(kernel: &dyn Kernel) -> usize {
    std::ptr::from_ref(kernel).addr()
}

/// Writes the work that has completed, while the drivers can still give its times.
pub(crate) fn collect() {
    TRACE.get().into_iter().for_each(|trace| trace.running.collect(trace));
}

/// Completes the file, and prints a summary by kernel.
pub(crate) fn finish() {
    let Some(trace) = TRACE.get() else { return };
    trace.write(format_args!("]\n"));
    if let Some(Err(error)) = trace.file.lock().take().map(|mut file| file.flush()) {
        log::error!("cannot write the trace to {}: {error}", trace.path);
    }
    let mut totals = Vec::from_iter(std::mem::take(&mut *trace.totals.lock()));
    totals.sort_by_key(|(_, (_, time))| std::cmp::Reverse(*time));
    let mut summary = format!("rosehip: kernels in {}\n  launches    total ms     mean ms  kernel\n", trace.path);
    for (name, (launches, time)) in totals {
        let total = time.as_secs_f64() * 1e3;
        summary += &format!("{launches:10} {total:11.3} {:11.3}  {name}\n", total / launches as f64);
    }
    _ = std::io::stderr().write_all(summary.as_bytes());
}

/// An event that names a process or a thread.
fn naming(what: &str, (process, thread): (usize, usize), name: &str) -> Value {
    json!({ "ph": "M", "name": what, "pid": process, "tid": thread, "args": { "name": name } })
}

impl Trace {
    fn write(&self, text: std::fmt::Arguments<'_>) {
        // A forked child would write its parent's buffer a second time.
        if crate::process::is_forked() {
            return;
        }
        let mut file = self.file.lock();
        if let Some(Err(error)) = file.as_mut().map(|file| file.write_fmt(text)) {
            log::error!("cannot write the trace to {}: {error}", self.path);
            *file = None;
        }
    }

    fn event(&self, event: &Value) {
        self.write(format_args!(",\n{event}"));
    }

    fn slice(&self, (process, thread): (usize, usize), category: &str, name: &str, start: Duration, length: Duration) {
        let [start, length] = [start, length].map(|time| time.as_nanos() as f64 / 1e3);
        self.event(&json!({
            "ph": "X", "cat": category, "name": name, "pid": process, "tid": thread, "ts": start, "dur": length
        }));
    }
}
