//! The system's pages, and files that are made of them.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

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
