//! Reports: each is printed once, and `ROSEHIP_CHECK_LOG` holds them all with their latest counts.

use super::{Frame, What, snapshot, wanted};
use crate::lock::{self, Mutex};
use rosehip_image::checks::Checks;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::io::Write;

/// Each report, by its kernel, its fault and its places.
static REPORTS: Mutex<Vec<(String, Report)>, { lock::LEAF }> = Mutex::new(Vec::new());

#[derive(Clone, Default, Serialize)]
pub struct Report {
    pub check: &'static str,
    pub kind: &'static str,
    /// `error`, or `note` for what fails nothing.
    pub severity: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    #[serde(flatten)]
    pub side: Option<Side>,
    /// The earlier access of a race.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    pub count: u64,
    /// The count that has been printed.
    #[serde(skip)]
    pub printed: u64,
}

/// What one thread did.
#[derive(Clone, Serialize)]
pub struct Side {
    pub access: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// The innermost first.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Default, Serialize)]
pub struct Memory {
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allocated_by: Vec<Frame>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub freed_by: Vec<Frame>,
}

/// Adds to the count of the report with this key. Only if there is none is it made, and printed.
pub fn publish(key: String, count: u64, make: impl FnOnce() -> Report) {
    let add = |reports: &mut Vec<(String, Report)>| {
        reports.iter_mut().find(|(known, _)| *known == key).map(|(_, report)| report.count += count).is_some()
    };
    if add(&mut REPORTS.lock()) {
        return;
    }
    let report = Report { count, printed: count, ..make() };
    let mut reports = REPORTS.lock();
    if !add(&mut reports) {
        print(&report);
        reports.push((key, report));
        write_log(&reports);
    }
}

/// Whatever `ROSEHIP_LOG` says, since the user has asked for this.
fn print(text: impl Display) {
    _ = std::io::stderr().write_all(format!("rosehip: {text}\n").as_bytes());
}

fn write_log(reports: &[(String, Report)]) {
    let Some(path) = std::env::var_os("ROSEHIP_CHECK_LOG").filter(|path| !path.is_empty()) else { return };
    let reports: Vec<_> = reports.iter().map(|(_, report)| report).collect();
    let text = serde_json::to_string_pretty(&reports).expect("a report is plain data") + "\n";
    if let Err(error) = std::fs::write(&path, text) {
        print(format_args!("cannot write ROSEHIP_CHECK_LOG, {}: {error}", path.display()));
    }
}

/// At exit, lists the leaks and the counts that have grown.
pub fn finish() {
    if wanted().contains(Checks::MEMORY) {
        list_leaks();
    }
    let reports = REPORTS.lock();
    for (_, report) in reports.iter().filter(|(_, report)| report.count > report.printed) {
        let place = report.side.iter().flat_map(|side| side.lines.first()).map(|line| format!(" at {line}"));
        let kernel = report.kernel.as_deref().unwrap_or_default();
        print(format_args!(
            "in all, {} times: {} in {kernel:.200}{}",
            report.count,
            report.kind,
            String::from_iter(place)
        ));
    }
    write_log(&reports);
}

fn list_leaks() {
    let all = snapshot();
    let mut leaks = BTreeMap::<_, (u64, u64)>::new();
    for tracked in all.live() {
        let What::Allocation(description) = tracked.what else { continue };
        let (count, bytes) = leaks.entry((&tracked.made, description)).or_default();
        (*count, *bytes) = (*count + 1, *bytes + tracked.size as u64);
    }
    for (number, ((made, description), (count, bytes))) in leaks.into_iter().enumerate() {
        let memory = Memory {
            description: description.into(),
            size: Some(bytes),
            allocated_by: made.frames(),
            ..Memory::default()
        };
        let message = format!("{bytes} bytes of {description} were never freed");
        let leak = Report {
            check: "memory",
            kind: "leak",
            severity: "note",
            message,
            memory: Some(memory),
            ..Report::default()
        };
        publish(format!("leak {number}"), count, || leak);
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl Display for Side {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let triple = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
        write!(out, "{} by thread {} of block {}", self.access, triple(self.thread), triple(self.block))?;
        let mut words = std::iter::once("at").chain(std::iter::repeat("inlined at"));
        self.lines.iter().try_for_each(|line| write!(out, "\n    {} {line}", words.next().unwrap_or_default()))
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}: {}", self.check, self.severity, self.kind)?;
        self.kernel.iter().try_for_each(|kernel| write!(out, " in {kernel:.400}"))?;
        if self.count > 1 {
            write!(out, " ({} times)", self.count)?;
        }
        self.side.iter().try_for_each(|side| write!(out, "\n  {side}"))?;
        self.other.iter().try_for_each(|side| write!(out, "\n  and {side}"))?;
        write!(out, "\n  {}", self.message)?;
        for (verb, frames) in
            self.memory.iter().flat_map(|own| [("allocated", &own.allocated_by), ("freed", &own.freed_by)])
        {
            frames.first().into_iter().try_for_each(|frame| write!(out, "\n    {verb} in {frame}"))?;
            frames.iter().skip(1).try_for_each(|frame| write!(out, "\n      from {frame}"))?;
        }
        Ok(())
    }
}
