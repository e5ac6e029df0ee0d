//! How far an event has got, in memory that every process which has the event shares. It needs nothing of a driver.
//!
//! Each record takes the next number, and writes it to a slot when its work is complete. Records on different streams
//! complete in any order, so they take turns round a ring of slots.

use super::exchange::Offer;
use super::{EVENT, Handle, system_error};
use crate::{Result, ensure};
use rosehip_abi::*;
use rosehip_backend::host::blank_file;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const SLOTS: u32 = 512;

#[repr(C)]
struct Board {
    latest: AtomicU32,
    slots: [AtomicU32; SLOTS as usize],
}

pub struct Progress {
    board: NonNull<Board>,
    handle: Handle,
    /// Only in the process that made the event.
    _offer: Option<Offer>,
}

// SAFETY: the board is all atomics.
unsafe impl Send for Progress {}
// SAFETY: as above.
unsafe impl Sync for Progress {}

/// One record of the event.
pub struct Record(Arc<Progress>, u32);

/// A record that this process made. It completes when this is dropped, so that a failure leaves no process waiting.
pub struct Pending(Record);

impl Progress {
    pub fn create() -> Result<Arc<Self>> {
        let file = blank_file(size_of::<Board>()).map_err(system_error)?;
        let offer = Offer::new(Arc::new(file.try_clone().map_err(system_error)?.into()), [0; 4])?;
        let progress = Self::map(&file, Handle { tag: EVENT, name: offer.0, offset: 0, pool: 0 }, Some(offer))?;
        // The numbers start at zero, which is complete, as is a whole ring before it.
        for number in (0..SLOTS).map(u32::wrapping_neg) {
            progress.slot(number).store(number, SeqCst);
        }
        Ok(progress)
    }

    pub fn open(handle: hipIpcEventHandle_t) -> Result<Arc<Self>> {
        let handle = Handle::decode(handle.reserved, EVENT)?;
        let (file, details) = handle.name.fetch()?;
        ensure!(details == [0; 4], "the handle is damaged");
        Self::map(&file.into(), handle, None)
    }

    fn map(file: &File, handle: Handle, _offer: Option<Offer>) -> Result<Arc<Self>> {
        let (size, access) = (size_of::<Board>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the call replaces no memory.
        let board = unsafe { libc::mmap(null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
        let board = NonNull::new(board.cast()).filter(|_| board != libc::MAP_FAILED);
        Ok(Arc::new(Self { board: board.ok_or_else(|| system_error(io::Error::last_os_error()))?, handle, _offer }))
    }

    pub fn handle(&self) -> hipIpcEventHandle_t {
        hipIpcEventHandle_t { reserved: self.handle.encode() }
    }

    fn board(&self) -> &Board {
        // SAFETY: the mapping lasts until this is dropped, and any bytes are a board.
        unsafe { self.board.as_ref() }
    }

    fn slot(&self, number: u32) -> &AtomicU32 {
        &self.board().slots[(number % SLOTS) as usize]
    }

    pub fn latest(self: &Arc<Self>) -> Record {
        Record(self.clone(), self.board().latest.load(SeqCst))
    }

    pub fn record(self: &Arc<Self>) -> Pending {
        Pending(Record(self.clone(), self.board().latest.fetch_add(1, SeqCst).wrapping_add(1)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // SAFETY: the mapping is this one's own, and nothing borrows it.
        unsafe { libc::munmap(self.board.as_ptr().cast(), size_of::<Board>()) };
    }
}

fn futex(word: &AtomicU32, operation: c_int, value: u32) {
    // SAFETY: the word is live, and no limit on the time is given.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, null_mut::<libc::timespec>()) };
}

impl Record {
    /// What the record's slot holds, if that is from an earlier turn.
    fn obstacle(&self) -> Option<u32> {
        Some(self.0.slot(self.1).load(SeqCst)).filter(|seen| seen.wrapping_sub(self.1).cast_signed() < 0)
    }

    pub fn is_complete(&self) -> bool {
        self.obstacle().is_none()
    }

    pub fn wait(&self) {
        while let Some(seen) = self.obstacle() {
            futex(self.0.slot(self.1), libc::FUTEX_WAIT, seen);
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let Record(progress, number) = &self.0;
        Record(progress.clone(), number.wrapping_sub(SLOTS)).wait();
        progress.slot(*number).store(*number, SeqCst);
        futex(progress.slot(*number), libc::FUTEX_WAKE, c_int::MAX as u32);
    }
}
