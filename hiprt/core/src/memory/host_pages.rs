//! The process's own pages, which are the virtual memory of a device that runs inside the process.
//!
//! Physical memory is an anonymous file, and a reserved range is an inaccessible mapping that parts of files replace.

use rosehip_backend::host::{self, blank_file, page};
use rosehip_backend::{Access, AddressSpace, Error, Pages, Result, own};
use std::fs::File;
use std::io;
use std::ops::Range;

pub struct HostPages;

/// Whether the process has memory at every address of a range.
pub fn is_mapped(start: usize, end: usize) -> bool {
    let start = start / page() * page();
    // SAFETY: an asynchronous sync changes nothing, and fails if a page is missing.
    unsafe { libc::msync(start as *mut _, end - start, libc::MS_ASYNC) == 0 }
}

fn check(status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error().into()) }
}

/// Makes an inaccessible mapping, of `file` or of nothing.
///
/// # Safety
/// With `MAP_FIXED` among `flags`, the range is one that this module reserved.
unsafe fn map(address: usize, size: usize, flags: i32, file: Option<&File>) -> Result<usize> {
    // SAFETY: the caller's promise is the same.
    Ok(unsafe { host::map(address, size, libc::PROT_NONE, flags, file) }?)
}

impl AddressSpace for HostPages {
    fn granularity(&self) -> usize {
        page()
    }

    fn reserve(&self, size: usize, alignment: usize, hint: usize) -> Result<usize> {
        let padded = size.saturating_add(alignment - page());
        // SAFETY: the address is only a hint, and what is unmapped is the padding that was just mapped.
        unsafe {
            let mapped = map(hint, padded, 0, None)?;
            let start = mapped.next_multiple_of(alignment);
            libc::munmap(mapped as _, start - mapped);
            libc::munmap((start + size) as _, mapped + padded - start - size);
            Ok(start)
        }
    }

    unsafe fn release(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        check(unsafe { libc::munmap(range.start as _, range.len()) })
    }

    fn create(&self, size: usize) -> Result<Pages> {
        Ok(Box::new(blank_file(size).map_err(|_| Error::OutOfMemory)?))
    }

    unsafe fn map(&self, range: Range<usize>, pages: &Pages) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { map(range.start, range.len(), libc::MAP_FIXED, Some(own(&**pages)?)) }.map(drop)
    }

    unsafe fn protect(&self, range: Range<usize>, access: Access) -> Result<()> {
        let protection = match access {
            Access::None => libc::PROT_NONE,
            Access::Read => libc::PROT_READ,
            Access::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
        };
        // SAFETY: the caller vouches for the range.
        check(unsafe { libc::mprotect(range.start as _, range.len(), protection) })
    }

    unsafe fn unmap(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { map(range.start, range.len(), libc::MAP_FIXED, None) }.map(drop)
    }
}
