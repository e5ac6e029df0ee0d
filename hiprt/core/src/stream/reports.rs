//! What a stream's kernels print, and how each of them ended.
//!
//! They share one buffer of text, which is emptied when all its writers have completed. Each step has a verdict of its
//! own, so that a wait learns of just the faults that it covers, whatever runs after them.

use super::submit::MAX_BACKLOG;
use crate::device::Device;
use crate::memory::Block;
use crate::{Error, Result};
use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rosehip_image::launch;
use rosehip_image::report::{self, Header, Verdict};
use std::collections::VecDeque;

/// The memory starts with a ring of so many verdicts. The buffer follows.
const VERDICTS: usize = MAX_BACKLOG + 1;
const HEADER: usize = VERDICTS * size_of::<Verdict>();
const RECORDS: usize = HEADER + size_of::<Header>();

pub struct Reports {
    pub memory: Block,
    capacity: u32,
    /// The steps whose verdicts have not been read, and the place in the ring of the first.
    writers: VecDeque<u64>,
    first: usize,
    /// The bytes of records that have been collected since the buffer was emptied.
    collected: u32,
}

#[derive(Default)]
pub struct Report {
    /// Each with the number of its step.
    pub faults: Vec<(u64, Error)>,
    messages: Vec<report::Message>,
    lost: u32,
}

impl Reports {
    pub fn new(device: &'static Device) -> Result<Self> {
        let capacity = device.settings.lock().report_bytes;
        let stays_on_host = device.host_sees_running_kernels() && device.properties().host_atomics;
        let kind = if stays_on_host { MemoryKind::Host } else { MemoryKind::Device };
        let memory = Block::uncounted(device, kind, RECORDS + capacity)?;
        memory.write(0, &vec![0; HEADER])?;
        let mut reports = Self { memory, capacity: capacity as u32, writers: VecDeque::new(), first: 0, collected: 0 };
        reports.empty()?;
        Ok(reports)
    }

    fn empty(&mut self) -> Result {
        self.collected = 0;
        self.memory.write(HEADER, bytes_of(&Header { capacity: self.capacity, ..Header::default() }))
    }

    /// Whether it is empty, and not of the size that the program now asks for.
    pub fn is_outdated(&self, device: &Device) -> bool {
        self.writers.is_empty() && self.capacity as usize != device.settings.lock().report_bytes
    }

    /// Whether completed verdicts must be collected to make room.
    pub fn is_full(&self) -> bool {
        self.writers.len() == VERDICTS
    }

    /// Gives the memory to a launch in the step of this number.
    pub fn lend(&mut self, number: u64, launch: &mut launch::Header) {
        // Only a callback can get further ahead than the ring is long. Its launches then share a verdict.
        if self.writers.back() == Some(&number) || self.is_full() {
            self.writers.pop_back();
        }
        let place = (self.first + self.writers.len()) % VERDICTS;
        self.writers.push_back(number);
        launch.verdict = (self.memory.address + place * size_of::<Verdict>()) as u64;
        launch.report = (self.memory.address + HEADER) as u64;
    }

    /// Takes the faults of the steps up to `completed`, and the text up to the last of those. Takes all the text if no
    /// later step may add to it.
    pub fn collect(&mut self, completed: u64) -> Result<Report> {
        let mut report = Report::default();
        let count = self.writers.partition_point(|&writer| writer <= completed);
        let Some(&last) = count.checked_sub(1).map(|last| &self.writers[last]) else { return Ok(report) };
        let mut header = Header::default();
        for (number, verdict) in self.take_verdicts(count)? {
            header.used = verdict.used;
            report.faults.push((number, error(verdict)));
        }
        if self.writers.is_empty() {
            self.memory.read(HEADER, bytes_of_mut(&mut header))?;
        }
        let mut records = vec![0; header.used.min(self.capacity).saturating_sub(self.collected) as usize];
        if !records.is_empty() {
            self.memory.read(RECORDS + self.collected as usize, &mut records)?;
            self.collected += records.len() as u32;
        }
        if self.writers.is_empty() && (header.used > 0 || header.lost > 0) {
            self.empty()?;
        }
        report.lost = header.lost;
        report.messages = report::messages(&records).collect();
        if report.messages.iter().any(|message| message.asks_for_count) {
            let refusal = Error::loud(hipErrorNotSupported, "a kernel gave %n to printf, which refuses it");
            report.faults.push((last, refusal));
        }
        Ok(report)
    }

    /// Frees the first `count` verdicts, and gives those that show a fault.
    fn take_verdicts(&mut self, mut count: usize) -> Result<Vec<(u64, Verdict)>> {
        let mut faults = Vec::new();
        while count > 0 {
            let mut run = vec![Verdict::default(); count.min(VERDICTS - self.first)];
            let offset = self.first * size_of::<Verdict>();
            self.memory.read(offset, cast_slice_mut(&mut run))?;
            let steps = self.writers.drain(..run.len());
            faults.extend(steps.zip(run.iter().copied()).filter(|(_, verdict)| verdict.fault != 0));
            self.first = if self.writers.is_empty() { 0 } else { (self.first + run.len()) % VERDICTS };
            count -= run.len();
            if !faults.is_empty() {
                run.fill(Verdict::default());
                self.memory.write(offset, cast_slice(&run))?;
            }
        }
        Ok(faults)
    }
}

fn error(verdict: Verdict) -> Error {
    match verdict.fault {
        report::FAULT_ASSERT => Error::new(hipErrorAssert, "an assertion failed in a kernel"),
        _ => Error::loud(hipErrorLaunchFailure, "a kernel trapped or aborted"),
    }
}

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

impl Report {
    /// Prints through C's streams, so that the text keeps its place among what the host prints.
    pub fn print(&self) {
        for report::Message { stream, text, .. } in &self.messages {
            // SAFETY: the streams are the C library's, and `text` is valid for its length.
            unsafe {
                let stream = if *stream == report::STDERR { stderr } else { stdout };
                libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
            }
        }
        if !self.messages.is_empty() {
            // SAFETY: the stream is the C library's.
            unsafe { libc::fflush(stdout) };
        }
        if self.lost > 0 {
            log::error!(
                "the printf buffer was full, and {} messages were lost: synchronise more often, or raise \
                 hipLimitPrintfFifoSize",
                self.lost
            );
        }
    }
}
