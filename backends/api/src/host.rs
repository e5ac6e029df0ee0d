//! The system's pages, and files that are made of them.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};

pub fn page() -> usize {
    // SAFETY: the call only returns a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// A file of zeros that lives in memory, and has no name.
pub fn blank_file(size: usize) -> io::Result<File> {
    // SAFETY: the name has a terminator, and nothing else owns the new descriptor.
    let file = unsafe {
        match libc::memfd_create(c"rosehip".as_ptr(), libc::MFD_CLOEXEC) {
            ..0 => return Err(io::Error::last_os_error()),
            descriptor => File::from_raw_fd(descriptor),
        }
    };
    file.set_len(size as u64).map(|()| file)
}

/// Maps `file`, or else nothing. `protection` and `flags` are `mmap`'s.
///
/// # Safety
/// With `MAP_FIXED` among `flags`, the range is one that the caller has reserved.
pub unsafe fn map(address: usize, size: usize, protection: i32, flags: i32, file: Option<&File>) -> io::Result<usize> {
    let (sharing, descriptor) = match file {
        Some(file) => (libc::MAP_SHARED, file.as_raw_fd()),
        None => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1),
    };
    // SAFETY: the call replaces no memory but what the caller vouches for.
    match unsafe { libc::mmap(address as _, size, protection, flags | sharing, descriptor, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        mapped => Ok(mapped as usize),
    }
}
