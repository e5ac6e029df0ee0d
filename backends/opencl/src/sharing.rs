//! Memory that processes share, for a device whose memory is the process's own.
//!
//! OpenCL has no call for this, so the pages of a file take the place of an allocation's. They do so only once it is
//! exported, since a file's pages are slower to touch first, are seldom huge, and would be shared with every child.

use parking_lot::Mutex;
use rosehip_backend::Result;
use rosehip_backend::host::{blank_file, page};
use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

/// The size and the file of each allocation that is shared, by address.
#[derive(Default)]
pub struct Sharing(Mutex<BTreeMap<usize, (usize, Arc<OwnedFd>)>>);

/// Puts the pages of `file`, or else new ones, in the place of a range, in one step.
///
/// # Safety
/// The pages that the range touches hold nothing else, and nothing needs what is in them.
unsafe fn replace(address: usize, size: usize, file: Option<&OwnedFd>) -> Result<()> {
    let (sharing, descriptor) =
        file.map_or((libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1), |file| (libc::MAP_SHARED, file.as_raw_fd()));
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller vouches for the range.
    match unsafe { libc::mmap(address as _, size, access, libc::MAP_FIXED | sharing, descriptor, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error().into()),
        _ => Ok(()),
    }
}

impl Sharing {
    /// # Safety
    /// The range is an allocation with pages of its own, and nothing writes to it during the call.
    pub unsafe fn export(&self, address: usize, size: usize) -> Result<Arc<OwnedFd>> {
        let mut all = self.0.lock();
        if let Some((_, file)) = all.get(&address) {
            return Ok(file.clone());
        }
        let file = blank_file(size.next_multiple_of(page()))?;
        // SAFETY: the caller vouches for the range.
        file.write_all_at(unsafe { std::slice::from_raw_parts(address as *const u8, size) }, 0)?;
        let file = Arc::new(file.into());
        // SAFETY: the file holds the same bytes.
        unsafe { replace(address, size, Some(&file)) }?;
        all.insert(address, (size, file.clone()));
        Ok(file)
    }

    /// # Safety
    /// The range is a new allocation with pages of its own.
    pub unsafe fn import(&self, address: usize, size: usize, file: OwnedFd) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { replace(address, size, Some(&file)) }?;
        self.0.lock().insert(address, (size, Arc::new(file)));
        Ok(())
    }

    /// Makes an allocation private again, as the driver's allocator needs it to be.
    ///
    /// # Safety
    /// Nothing still uses the allocation.
    pub unsafe fn forget(&self, address: usize) -> Result<()> {
        // SAFETY: the range was shared, so it has pages of its own.
        self.0.lock().remove(&address).map_or(Ok(()), |(size, _)| unsafe { replace(address, size, None) })
    }
}
