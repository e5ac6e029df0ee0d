//! The end of the process.
//!
//! Work in flight must end before a driver's static destructors run, and a driver registers some of those late. The main
//! thread's own destructors run before all of them, so one of those waits. A handler waits again, for what the program's
//! destructors have submitted since.
//!
//! Work that waits for the program may never end now. So while there is any, each wait has a limit. The work is not
//! stopped, and keeps its memory: a later destructor may yet release it.

use super::{Stream, drain_all, helper, on_any_device};
use crate::float_mode::DefaultFloatMode;
use crate::{Error, Result, checks, process, trace};
use rosehip_backend::Fence;
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);
/// Each wait that gives up divides the next one's patience by this. A program may have thousands of objects to free.
const FATIGUE: u32 = 4;

/// How many waits have given up.
static GIVEN_UP: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static WATCH: Watch = const { Watch };
}

struct Watch;

impl Drop for Watch {
    fn drop(&mut self) {
        finish_work();
    }
}

unsafe extern "C" {
    /// `atexit`, for a handler that is told the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub(crate) fn finish_work_at_exit() {
    // SAFETY: the handler does not unwind, and this library is never unloaded.
    unsafe { on_exit(at_exit, std::ptr::null_mut()) };
    watch_main_thread();
}

pub(super) fn is_main_thread() -> bool {
    // SAFETY: both calls only return a number.
    unsafe { libc::gettid() == libc::getpid() }
}

pub(super) fn watch_main_thread() {
    if is_main_thread() {
        _ = WATCH.try_with(|_| ());
    }
}

extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    if !finish_work() {
        _ = std::thread::Builder::new().spawn(move || end_if_stuck(status));
    }
    if !process::is_forked() {
        trace::finish();
        if checks::are_on() {
            checks::finish();
        }
    }
    process::note_drivers_gone();
}

/// A driver's own finaliser may wait for the abandoned work, and nothing of ours runs between the program's last destructor
/// and that.
fn end_if_stuck(status: c_int) {
    std::thread::sleep(PATIENCE);
    log::error!("at exit: ending the process, whose driver may still be waiting for that work");
    // SAFETY: the process is ending with this status anyway, and null means every stream.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status);
    }
}

/// Returns false if it gave up.
fn finish_work() -> bool {
    let _mode = DefaultFloatMode::enter();
    process::note_ending();
    // A callback that ends the process would be waiting for itself.
    if helper::in_callback() || process::is_forked() {
        return true;
    }
    let is_news = GIVEN_UP.load(Relaxed) == 0;
    let drained = drain_all();
    match &drained {
        Ok(Err(fault)) => log::error!("at exit: {}", fault.reason),
        Err(endless) if is_news => log::error!("at exit: {}", endless.reason),
        _ => {}
    }
    trace::collect();
    drained.is_ok()
}

impl Stream {
    /// Says that the step of this number may wait for something that no earlier work provides.
    pub(super) fn note_open_ended(&self, number: u64) {
        self.open_ended.store(number, Release);
    }

    fn may_never_end(&self) -> bool {
        self.open_ended.load(Acquire) > self.completed.load(Acquire)
    }

    /// Precedes a wait for a fence, or else for all the work, and fails if that might never end.
    #[inline]
    pub(super) fn refuse_endless_wait(&self, fence: Option<&dyn Fence>) -> Result {
        if process::is_ending() { self.wait_with_limit(fence) } else { Ok(()) }
    }

    #[cold]
    fn wait_with_limit(&self, fence: Option<&dyn Fence>) -> Result {
        let given_up = GIVEN_UP.load(Relaxed);
        if given_up > 0 {
            process::require_drivers().map_err(|error| Error { loud: false, ..Error::endless_wait(error.reason) })?;
        }
        let number = self.submitted.load(Acquire);
        let is_over = || fence.map_or_else(|| self.has_reached(number), |fence| Ok(fence.is_complete()?));
        let deadline = Instant::now() + PATIENCE / FATIGUE.saturating_pow(given_up);
        // This stream may follow any other.
        while any_open_ended_work()? && !is_over()? {
            if Instant::now() > deadline {
                let reason = "a kernel or a stream still waits for something that the ending program has not provided";
                let is_news = GIVEN_UP.fetch_add(1, Relaxed) == 0;
                return Err(Error { loud: is_news, ..Error::endless_wait(reason) });
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

fn any_open_ended_work() -> Result<bool> {
    on_any_device(Stream::may_never_end)
        .try_fold(false, |any, stream| Ok(any || !stream.has_reached(stream.submitted.load(Acquire))?))
}
