//! What kernels print, and their faults. Each stream has one buffer, which is read when its writers have completed.

use super::printf;
use crate::device::Device;
use crate::memory::Block;
use crate::{Error, Result};
use bytemuck::{Pod, bytes_of, bytes_of_mut};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rosehip_image::report::{self, Header, Item, Record};

pub struct Reports {
    buffer: Block,
    capacity: u32,
    /// The number of the last launch that was given the buffer, until it has been read.
    last_writer: Option<u64>,
}

pub struct Report {
    header: Header,
    records: Vec<u8>,
}

impl Reports {
    pub fn new(device: &'static Device) -> Result<Self> {
        let capacity = device.settings.lock().report_bytes;
        let stays_on_host = device.properties().host_atomics && !device.properties().lends_memory;
        let kind = if stays_on_host { MemoryKind::Host } else { MemoryKind::Device };
        let buffer = Block::uncounted(device, kind, size_of::<Header>() + capacity)?;
        let reports = Self { buffer, capacity: capacity as u32, last_writer: None };
        reports.empty()?;
        Ok(reports)
    }

    fn empty(&self) -> Result {
        self.buffer.write(0, bytes_of(&Header { capacity: self.capacity, ..Header::default() }))
    }

    /// The buffer's address, for the launch of this number.
    pub fn lend(&mut self, number: u64) -> usize {
        self.last_writer = Some(number);
        self.buffer.address
    }

    /// Takes the buffer's contents, unless a kernel beyond `completed` may still add to them.
    pub fn collect(&mut self, completed: u64) -> Result<Option<Report>> {
        if self.last_writer.take_if(|writer| *writer <= completed).is_none() {
            return Ok(None);
        }
        let mut header = Header::default();
        self.buffer.read(0, bytes_of_mut(&mut header))?;
        if header.used == 0 && header.fault == 0 && header.lost == 0 {
            return Ok(None);
        }
        let mut records = vec![0; header.used.min(self.capacity) as usize];
        self.buffer.read(size_of::<Header>(), &mut records)?;
        self.empty()?;
        Ok(Some(Report { header, records }))
    }
}

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

impl Report {
    /// Prints through C's streams, so that the text keeps its place among what the host prints.
    pub fn deliver(self) -> Result {
        let mut rest = &self.records[..];
        let mut text = Vec::new();
        while let Some((record, items)) = next_record(&mut rest) {
            text.clear();
            printf::format(items, &mut text);
            // SAFETY: the streams are the C library's, and `text` is valid for its length.
            unsafe {
                let stream = if record.stream == report::STDERR { stderr } else { stdout };
                libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
            }
        }
        // SAFETY: the stream is the C library's.
        unsafe { libc::fflush(stdout) };
        if self.header.lost > 0 {
            log::error!(
                "the printf buffer was full, and {} messages were lost: synchronise more often, or raise \
                 hipLimitPrintfFifoSize before the first launch",
                self.header.lost
            );
        }
        match self.header.fault {
            0 => Ok(()),
            report::FAULT_ASSERT => Err(Error::new(hipErrorAssert, "an assertion failed in a kernel")),
            _ => Err(Error::loud(hipErrorLaunchFailure, "a kernel trapped or aborted")),
        }
    }
}

fn take<T: Pod>(bytes: &mut &[u8]) -> Option<T> {
    bytes.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

fn next_record<'a>(rest: &mut &'a [u8]) -> Option<(Record, impl Iterator<Item = printf::Value<'a>> + use<'a>)> {
    let record: Record = take(rest)?;
    let mut items = rest.split_off(..(record.bytes as usize).checked_sub(size_of::<Record>())?)?;
    let values = std::iter::from_fn(move || {
        let item: Item = take(&mut items)?;
        let size = item.bytes as usize;
        let mut bytes = &items.split_off(..size.next_multiple_of(8))?[..size];
        Some(match item.kind {
            report::ITEM_STRING => printf::Value::Text(bytes),
            report::ITEM_FLOAT => printf::Value::Word(f64::from(take::<f32>(&mut bytes)?).to_bits()),
            _ => printf::Value::Word(take(&mut bytes)?),
        })
    });
    Some((record, values))
}
