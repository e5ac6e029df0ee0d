//! Memory that is made of whole pages, so that a file can stand in for it as a dma-buf does.

use crate::devices::Device;
use crate::require;
use level_zero_sys::*;
use rosehip_backend::{MemoryKind, Result};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

/// Pages within one of OpenCL's allocations, since OpenCL fills no other memory.
pub struct Pages {
    pub device: Arc<Device>,
    allocation: usize,
    pub start: usize,
    pub size: usize,
    is_replaced: AtomicBool,
}

impl Pages {
    pub fn new(device: Arc<Device>, kind: MemoryKind, size: usize, page: usize) -> Result<Self> {
        let size = size.next_multiple_of(page);
        let allocation = device.opencl()?.allocate(kind, size + page)?;
        Ok(Self { device, allocation, start: allocation.next_multiple_of(page), size, is_replaced: false.into() })
    }

    /// Puts the start of a file, or else zeros, in the place of some of the pages.
    pub fn replace(&self, start: usize, size: usize, file: Option<&File>, protection: i32) {
        require(start >= self.start && start + size <= self.start + self.size, "pages lie outside their range");
        self.is_replaced.store(true, Relaxed);
        let sharing = if file.is_some() { libc::MAP_SHARED } else { libc::MAP_PRIVATE | libc::MAP_ANONYMOUS };
        let descriptor = file.map_or(-1, File::as_raw_fd);
        // SAFETY: the pages hold nothing but this allocation.
        let mapped = unsafe { libc::mmap(start as _, size, protection, sharing | libc::MAP_FIXED, descriptor, 0) };
        require(mapped != libc::MAP_FAILED, "a file cannot be mapped");
    }

    /// Moves the contents into a file. What a kernel writes meanwhile is lost, so tests export only idle memory.
    pub fn share(&self) -> File {
        let file = blank_file(self.size);
        // SAFETY: the pages are live, and in this process.
        let contents = unsafe { std::slice::from_raw_parts(self.start as *const u8, self.size) };
        require(file.write_all_at(contents, 0).is_ok(), "a file cannot be written");
        self.replace(self.start, self.size, Some(&file), READ_WRITE);
        file
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if self.is_replaced.load(Relaxed) {
            self.replace(self.start, self.size, None, READ_WRITE);
        }
        // SAFETY: the address came from this device, and the caller has finished with it.
        _ = self.device.opencl().map(|device| unsafe { device.free(self.allocation) });
    }
}

pub fn blank_file(size: usize) -> File {
    // SAFETY: the name has a terminator.
    let descriptor = unsafe { libc::memfd_create(c"test driver".as_ptr(), libc::MFD_CLOEXEC) };
    require(descriptor >= 0, "a file cannot be made");
    // SAFETY: nothing else owns the new descriptor.
    let file = unsafe { File::from_raw_fd(descriptor) };
    require(file.set_len(size as u64).is_ok(), "a file cannot grow");
    file
}

pub unsafe extern "C" fn types(_: ze_device_handle_t, out: *mut ze_device_external_memory_properties_t) -> ze_result_t {
    let types = if crate::is_old() { 0 } else { ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF };
    // SAFETY: the pointer is the caller's.
    unsafe { ((*out).memoryAllocationImportTypes, (*out).memoryAllocationExportTypes) = (types, types) };
    ZE_RESULT_SUCCESS
}
