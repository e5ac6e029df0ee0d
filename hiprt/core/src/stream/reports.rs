//! What kernels print, and their faults. Each stream has one buffer, which is read when its writers have completed.

use crate::device::Device;
use crate::memory::Block;
use crate::{Error, Result};
use bytemuck::{bytes_of, bytes_of_mut};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rosehip_image::report::{self, Header};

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
        let mut asks_for_count = false;
        for message in report::messages(&self.records) {
            asks_for_count |= message.asks_for_count;
            let text = message.text;
            // SAFETY: the streams are the C library's, and `text` is valid for its length.
            unsafe {
                let stream = if message.stream == report::STDERR { stderr } else { stdout };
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
            0 if asks_for_count => {
                Err(Error::loud(hipErrorNotSupported, "a kernel gave %n to printf, which refuses it"))
            }
            0 => Ok(()),
            report::FAULT_ASSERT => Err(Error::new(hipErrorAssert, "an assertion failed in a kernel")),
            _ => Err(Error::loud(hipErrorLaunchFailure, "a kernel trapped or aborted")),
        }
    }
}
