//! Refuses a wait that would deadlock on the dynamic loader's lock.
//!
//! PoCL makes a library of each kernel, and one of its own threads opens that when the kernel first runs. `dlopen` and
//! `dlclose` hold the loader's lock while they run constructors and destructors. So one of those that waits for a kernel
//! which has never run, waits for ever. PoCL's thread holds a lock of its own meanwhile, which stops all other kernels too.

use crate::objects::Event;
use cl3::event::{CL_RUNNING, CL_SUBMITTED};
use parking_lot::Mutex;
use rosehip_backend::{Error, Result};
use std::borrow::Borrow;
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A launch counts as started only a little after its library is open.
const GRACE: Duration = Duration::from_millis(500);

/// The first launch of each kernel that has not been seen to start. Like the loader's lock, it is the whole process's.
static WAITING: Mutex<Vec<Event>> = Mutex::new(Vec::new());
static ANY_WAITING: AtomicBool = AtomicBool::new(false);

pub fn add(launch: Event) {
    let mut waiting = WAITING.lock();
    waiting.push(launch);
    ANY_WAITING.store(true, Relaxed);
}

/// Precedes each wait. `goal` gives the event that it is for.
#[inline]
pub fn refuse_deadlock<E: Borrow<Event>>(goal: impl FnOnce() -> Result<E>) -> Result<()> {
    let is_at_risk = ANY_WAITING.load(Relaxed) && furthest().is_some() && holds_loaders_lock();
    if is_at_risk { watch(goal()?.borrow()) } else { Ok(()) }
}

/// Returns when the goal is reached, or nothing is left that could keep it from that.
fn watch(goal: &Event) -> Result<()> {
    let mut last_hope = Instant::now();
    while let (Some(status), None) = (furthest(), goal.outcome()?) {
        // One that is only queued follows other work, and no thread has turned to it.
        if status != CL_SUBMITTED {
            last_hope = Instant::now();
        } else if last_hope.elapsed() > GRACE {
            let reason = "a library's constructor or destructor waits for a kernel that has never run, and PoCL cannot \
                          start one during dlopen or dlclose: launch after dlopen, and synchronise before dlclose";
            return Err(Error::Deadlock(reason.into()));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// The status of the launch that is nearest to starting.
#[cold]
fn furthest() -> Option<i32> {
    let mut waiting = WAITING.lock();
    waiting.retain(|launch| launch.status().is_ok_and(|status| status > CL_RUNNING));
    ANY_WAITING.store(!waiting.is_empty(), Relaxed);
    waiting.iter().filter_map(|launch| launch.status().ok()).min()
}

/// Whether the loader has called this thread's code. Constructors that run before `main` have no such caller, and no lock.
fn holds_loaders_lock() -> bool {
    let mut frames = [std::ptr::null_mut(); 256];
    // SAFETY: the array has room for so many frames.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    frames[..count as usize].iter().any(|&frame| lies_in(frame, &[c"dlopen", c"dlmopen", c"dlclose"]))
}

fn lies_in(address: *mut c_void, functions: &[&CStr]) -> bool {
    // SAFETY: the struct is all pointers. The name that it is given is null, or that of a function on this thread's stack.
    unsafe {
        let mut place: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &mut place);
        !place.dli_sname.is_null() && functions.contains(&CStr::from_ptr(place.dli_sname))
    }
}
