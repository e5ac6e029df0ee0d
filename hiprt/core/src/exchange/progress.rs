//! How far an event has got, in memory that every process which has the event shares. It needs nothing of a driver.
//!
//! Each record takes the next number, and writes it to a slot when its work is complete. Records on different streams
//! complete in any order, so they take turns round a ring of slots.
//!
//! A process may be killed before its record completes. So each member, which is one opening of the event, has a number,
//! and locks the byte of that number in the file. The system releases the lock however the process ends, and a waiter
//! looks at it from time to time.

use super::offers::Offer;
use super::{EVENT, Handle, system_error};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::host::blank_file;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

const SLOTS: u32 = 512;
/// How long a waiter sleeps between looks at the member that it waits for.
const NAP: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 100_000_000 };

#[repr(C)]
struct Board {
    latest: AtomicU32,
    members: AtomicU32,
    slots: [AtomicU32; SLOTS as usize],
    /// The number of the latest record for each slot, and below it that of the member which made it.
    makers: [AtomicU64; SLOTS as usize],
}

pub struct Progress {
    board: NonNull<Board>,
    /// Opened anew, since a lock is shared by all the descriptors that come from one opening.
    file: File,
    member: u32,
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

    fn map(shared: &File, handle: Handle, _offer: Option<Offer>) -> Result<Arc<Self>> {
        let (size, access) = (size_of::<Board>(), libc::PROT_READ | libc::PROT_WRITE);
        let file = File::open(format!("/proc/self/fd/{}", shared.as_raw_fd())).map_err(system_error)?;
        // SAFETY: the call replaces no memory.
        let board = unsafe { libc::mmap(null_mut(), size, access, libc::MAP_SHARED, shared.as_raw_fd(), 0) };
        let board = NonNull::new(board.cast()).filter(|_| board != libc::MAP_FAILED);
        let board = board.ok_or_else(|| system_error(io::Error::last_os_error()))?;
        let mut progress = Self { board, file, member: 0, handle, _offer };
        progress.member = progress.board().members.fetch_add(1, SeqCst);
        progress.lock(libc::F_OFD_SETLK, libc::F_RDLCK, progress.member).map_err(system_error)?;
        Ok(Arc::new(progress))
    }

    /// Sets or tests a lock on a member's byte. A test returns the kind of lock that is in the way.
    fn lock(&self, command: c_int, kind: c_int, member: u32) -> io::Result<c_int> {
        let start = member.into();
        let mut lock =
            libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: start, l_len: 1, l_pid: 0 };
        // SAFETY: both commands take such a struct.
        let status = unsafe { libc::fcntl(self.file.as_raw_fd(), command, &raw mut lock) };
        if status == 0 { Ok(lock.l_type.into()) } else { Err(io::Error::last_os_error()) }
    }

    fn has_left(&self, member: u32) -> bool {
        let in_the_way = || self.lock(libc::F_OFD_GETLK, libc::F_WRLCK, member);
        member != self.member && in_the_way().is_ok_and(|kind| kind == libc::F_UNLCK)
    }

    fn maker(&self, number: u32) -> &AtomicU64 {
        &self.board().makers[(number % SLOTS) as usize]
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
        let number = self.board().latest.fetch_add(1, SeqCst).wrapping_add(1);
        self.maker(number).store(u64::from(number) << 32 | u64::from(self.member), SeqCst);
        Pending(Record(self.clone(), number))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // SAFETY: the mapping is this one's own, and nothing borrows it.
        unsafe { libc::munmap(self.board.as_ptr().cast(), size_of::<Board>()) };
    }
}

fn futex(word: &AtomicU32, operation: c_int, value: u32) {
    // SAFETY: the word and the limit on the time are live.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, &NAP) };
}

impl Record {
    /// What the record's slot holds, if that is from an earlier turn.
    fn obstacle(&self) -> Option<u32> {
        Some(self.0.slot(self.1).load(SeqCst)).filter(|seen| seen.wrapping_sub(self.1).cast_signed() < 0)
    }

    pub fn is_complete(&self) -> Result<bool> {
        let Self(progress, number) = self;
        let maker = progress.maker(*number).load(SeqCst);
        // The slot is read again, since a process may complete its record and then end.
        let is_orphan =
            || (maker >> 32) as u32 == *number && progress.has_left(maker as u32) && self.obstacle().is_some();
        match self.obstacle() {
            None => Ok(true),
            Some(_) if is_orphan() => {
                Err(Error::loud(hipErrorLaunchFailure, "the process that recorded the event ended before its work did"))
            }
            Some(_) => Ok(false),
        }
    }

    pub fn wait(&self) -> Result {
        while !self.is_complete()? {
            self.obstacle().into_iter().for_each(|seen| futex(self.0.slot(self.1), libc::FUTEX_WAIT, seen));
        }
        Ok(())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let Record(progress, number) = &self.0;
        // One whose maker has ended will never write to the slot.
        _ = Record(progress.clone(), number.wrapping_sub(SLOTS)).wait();
        progress.slot(*number).store(*number, SeqCst);
        futex(progress.slot(*number), libc::FUTEX_WAKE, c_int::MAX as u32);
    }
}
