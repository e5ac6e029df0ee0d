//! The memory in which kernels keep what they know of an allocation's bytes. It starts as zeros, and costs only once touched.

use crate::{Result, ensure};
use rosehip_abi::hipErrorOutOfMemory;
use rosehip_image::checks::{Checks, WRITTEN, shadow_bytes};

/// A process may have only so many mappings, so a smaller one comes from the C library.
const LEAST_MAPPED: usize = 1 << 20;

pub struct Shadow {
    pub address: usize,
    pub covered: usize,
    bytes: usize,
}

impl Shadow {
    /// Gives nothing if the checks need none.
    pub fn new(checks: Checks, covered: usize) -> Result<Option<Self>> {
        let bytes = shadow_bytes(checks, covered as u64) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: both calls only make new memory.
        let address = unsafe {
            match bytes {
                0 => return Ok(None),
                1..LEAST_MAPPED => libc::calloc(bytes, 1),
                _ => libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0),
            }
        };
        ensure!(
            !address.is_null() && address != libc::MAP_FAILED,
            hipErrorOutOfMemory,
            "there is no room for a check's shadow"
        );
        Ok(Some(Self { address: address as usize, covered, bytes }))
    }

    pub fn mark_written(&self, position: usize, bytes: usize) {
        assert!(position + bytes <= self.covered);
        // SAFETY: the range is within the shadow. A running kernel may read it, and is content with either value.
        unsafe { std::ptr::write_bytes((self.address + position) as *mut u8, WRITTEN, bytes) };
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        // SAFETY: each launch that was given the address has kept the shadow until it ended.
        unsafe {
            match self.bytes {
                ..LEAST_MAPPED => libc::free(self.address as *mut _),
                _ => _ = libc::munmap(self.address as *mut _, self.bytes),
            }
        }
    }
}
