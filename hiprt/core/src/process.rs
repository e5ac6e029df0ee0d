//! How far the process has got: whether it is a forked child, and whether it is ending.

use crate::{Error, Result};
use rosehip_abi::hipErrorDeinitialized;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ENDING: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
static DRIVERS_GONE: AtomicBool = AtomicBool::new(false);

/// Whether the runtime started in a parent of this process. A forked child has none of the drivers' threads, and may
/// have locks that nothing will release, so it must touch neither.
#[inline]
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

pub(crate) fn watch_for_forks() {
    extern "C" fn in_child() {
        FORKED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores a flag.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Whether the process has begun to exit.
#[inline]
pub(crate) fn is_ending() -> bool {
    ENDING.load(Relaxed)
}

pub(crate) fn note_ending() {
    ENDING.store(true, Relaxed);
}

pub(crate) fn note_drivers_gone() {
    DRIVERS_GONE.store(true, Relaxed);
}

/// Refuses to use a driver once the exit has reached the point after which it may have destroyed its own state.
#[inline(always)]
pub(crate) fn require_drivers() -> Result {
    #[cold]
    fn gone() -> Error {
        let reason =
            "the drivers have shut down: an object that was made before the first HIP call is destroyed after them";
        Error::loud(hipErrorDeinitialized, reason)
    }
    if DRIVERS_GONE.load(Relaxed) { Err(gone()) } else { Ok(()) }
}
