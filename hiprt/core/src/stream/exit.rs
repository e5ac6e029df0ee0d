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
use crate::{Error, Result, process, trace};
use rosehip_backend::Fence;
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

pub(crate) fn finish_work_at_exit() {
    // SAFETY: the handler takes nothing and does not unwind.
    unsafe { libc::atexit(on_exit) };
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

extern "C" fn on_exit() {
    finish_work();
    if !process::is_forked() {
        trace::finish();
    }
    process::note_drivers_gone();
}

fn finish_work() {
    let _mode = DefaultFloatMode::enter();
    process::note_ending();
    // A callback that ends the process would be waiting for itself.
    if helper::in_callback() || process::is_forked() {
        return;
    }
    let is_news = GIVEN_UP.load(Relaxed) == 0;
    let (faults, running) = match drain_all() {
        Ok(faults) => (faults.err(), None),
        Err(running) => (None, is_news.then_some(running)),
    };
    faults.or(running).into_iter().for_each(|error| log::error!("at exit: {}", error.reason));
    trace::collect();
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
