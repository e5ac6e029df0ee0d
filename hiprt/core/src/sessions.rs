//! The captures that are open, as calls outside them see them: which calls each forbids, and whether one has spoiled it.

use crate::lock::{self, Mutex};
use crate::{Result, ensure, handles};
use rosehip_abi::*;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};

static OPEN: Mutex<Vec<Arc<Session>>, { lock::LEAF }> = Mutex::new(Vec::new());
static OPEN_COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static MODE: Cell<hipStreamCaptureMode> = const { Cell::new(hipStreamCaptureModeGlobal) };
}

/// One capture, from its beginning to its end.
pub struct Session {
    pub id: usize,
    mode: hipStreamCaptureMode,
    thread: libc::pthread_t,
    status: AtomicU32,
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: the call only returns a number.
    unsafe { libc::pthread_self() }
}

pub(crate) fn check_mode(mode: hipStreamCaptureMode) -> Result {
    ensure!(mode.0 <= hipStreamCaptureModeRelaxed.0, "there is no such capture mode");
    Ok(())
}

pub fn exchange_capture_mode(mode: hipStreamCaptureMode) -> Result<hipStreamCaptureMode> {
    check_mode(mode).map(|()| MODE.replace(mode))
}

pub(crate) fn any_capture() -> bool {
    OPEN_COUNT.load(Relaxed) > 0
}

/// Refuses a call whose effect a graph would not replay, if a capture's mode and this thread's forbid it.
pub(crate) fn refuse_during_capture() -> Result {
    if !any_capture() || MODE.get() == hipStreamCaptureModeRelaxed {
        return Ok(());
    }
    let forbids = |session: &&Arc<Session>| match session.mode {
        hipStreamCaptureModeRelaxed => false,
        mode => session.thread == this_thread() || [mode, MODE.get()] == [hipStreamCaptureModeGlobal; 2],
    };
    let spoiled = OPEN.lock().iter().filter(forbids).map(|session| session.invalidate()).count();
    ensure!(spoiled == 0, hipErrorStreamCaptureUnsupported, "the call is not allowed while a stream is captured");
    Ok(())
}

impl Session {
    pub(crate) fn open(mode: hipStreamCaptureMode) -> Arc<Self> {
        let status = AtomicU32::new(hipStreamCaptureStatusActive.0);
        let session = Arc::new(Self { id: handles::fresh(), mode, thread: this_thread(), status });
        OPEN.lock().push(session.clone());
        OPEN_COUNT.fetch_add(1, Relaxed);
        session
    }

    pub fn status(&self) -> hipStreamCaptureStatus {
        hipStreamCaptureStatus(self.status.load(SeqCst))
    }

    pub(crate) fn is_open(&self) -> bool {
        self.status() != hipStreamCaptureStatusNone
    }

    pub(crate) fn invalidate(&self) {
        let (active, spoiled) = (hipStreamCaptureStatusActive.0, hipStreamCaptureStatusInvalidated.0);
        _ = self.status.compare_exchange(active, spoiled, SeqCst, SeqCst);
    }

    pub(crate) fn may_end_on_this_thread(&self) -> bool {
        self.mode == hipStreamCaptureModeRelaxed || self.thread == this_thread()
    }

    /// Returns the status that it had.
    pub(crate) fn close(&self) -> hipStreamCaptureStatus {
        OPEN_COUNT.fetch_sub(OPEN.lock().extract_if(.., |open| open.id == self.id).count(), Relaxed);
        hipStreamCaptureStatus(self.status.swap(hipStreamCaptureStatusNone.0, SeqCst))
    }
}
