//! Streams: their lifetime, their order with the null stream, and waiting for them.
//!
//! A stream numbers what it submits, and remembers the highest number known to be complete. Waiting for an idle stream,
//! or ordering against one, therefore makes no call to the driver.

mod capturing;
mod command;
mod completion;
mod devices;
mod event;
mod exit;
mod faults;
mod helper;
mod hints;
mod launches;
mod ledgers;
mod pause;
mod reports;
mod scratch;
mod submit;
#[cfg(test)]
mod tests;
mod transfers;
mod watchdog;

pub use capturing::Recorder;
pub use command::{Command, HostCall, ValueOp};
pub use devices::drain_all;
pub(crate) use devices::{drain_device, on_any_device, on_device, reset};
pub use event::Event;
pub(crate) use exit::finish_work_at_exit;
pub use hints::Hints;
pub(crate) use pause::while_paused;

use crate::device::Device;
use crate::float_mode::DefaultFloatMode;
use crate::handles::{self, Table};
use crate::lock::{self, Mutex};
use crate::memory::Block;
use crate::runtime::Runtime;
use crate::{Drained, Error, Result, ensure, process, sessions, trace};
use devices::{Roster, null_stream};
use rosehip_abi::*;
use rosehip_backend::{Fence, Queue};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

pub const LEAST_PRIORITY: c_int = 1;
pub const GREATEST_PRIORITY: c_int = -1;
const KNOWN_WAITS: usize = 16;

static STREAMS: Table<Stream> = Table::new();

thread_local! {
    static OWN_STREAMS: OwnStreams = const { OwnStreams(RefCell::new(Vec::new())) };
    static NULL_IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Null,
    User,
    PerThread,
    /// It runs the parts of another stream's work that belong to this device.
    Companion,
}

pub struct Stream {
    handle: usize,
    pub device: &'static Device,
    roster: &'static Roster,
    pub role: Role,
    pub flags: c_uint,
    pub hints: Mutex<Hints, { lock::LEAF }>,
    queue: Box<dyn Queue>,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// The latest step that may wait for the program, or for another process.
    open_ended: AtomicU64,
    /// The last of this stream's numbers that the null stream has waited for.
    seen_by_null: AtomicU64,
    /// The last of the null stream's numbers that this stream has waited for.
    null_seen: AtomicU64,
    /// There is something to release or report once the work completes.
    untidy: AtomicBool,
    /// It has had work that can fail, or has waited for a stream that has.
    may_fault: AtomicBool,
    state: Mutex<State, { lock::STREAM }>,
    /// They outlast the state, for events.
    faults: Mutex<faults::Faults, { lock::LEAF }>,
    pulses: OnceLock<watchdog::Pulses>,
    capturing: AtomicBool,
    recorder: Mutex<Option<Arc<dyn Recorder>>, { lock::LEAF }>,
}

#[derive(Default)]
struct State {
    scratch: Option<Block>,
    /// For kernel arguments that are too large to pass by value.
    arguments: Option<Block>,
    /// The latest parameters that were passed by address. Kernels may be reading them, so it never grows.
    parameters: Vec<u64>,
    reports: Option<reports::Reports>,
    ledgers: ledgers::Ledgers,
    helper: Option<helper::Helper>,
    companions: Vec<Arc<Stream>>,
    /// What must live until the work of each number completes.
    held: VecDeque<(u64, Box<dyn Send>)>,
    /// The points in other streams that the work of each number waits for, and so are complete when it is.
    awaited: VecDeque<(u64, Mark)>,
    /// The fence that queries look at, and the number that it follows.
    polled: Option<(u64, Arc<dyn Fence>)>,
    checkpoints: VecDeque<(u64, Arc<dyn Fence>)>,
    /// The work submitted since the last checkpoint, in commands.
    backlog: usize,
}

/// A point in a stream's work.
#[derive(Clone)]
pub(crate) struct Mark {
    pub stream: Arc<Stream>,
    number: u64,
    fence: Arc<dyn Fence>,
}

impl Mark {
    /// Whether the host has already seen the work complete.
    pub fn is_known_complete(&self) -> bool {
        self.stream.completed.load(Acquire) >= self.number
    }

    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.is_known_complete() || self.fence.is_complete()?)
    }

    /// Waits, and leaves what the work has to report for another call.
    pub fn reach(&self) -> Result {
        if !self.is_known_complete() {
            self.stream.refuse_endless_wait(Some(&*self.fence))?;
            self.fence.wait()?;
        }
        Ok(())
    }

    /// Delivers what the work, which is complete, has printed. Returns its fault unless that `is_told`, and then sets that.
    pub fn settle(&self, is_told: &AtomicBool) -> Result {
        let waiter = (!is_told.load(Relaxed)).then_some(faults::Waiter::Event);
        self.stream.settle_for(waiter, self.number).inspect_err(|_| is_told.store(true, Relaxed))
    }

    pub fn time(&self) -> Result<u64> {
        process::require_drivers()?;
        // Later work may have shown the mark to be complete before the driver has finished with the fence itself.
        self.fence.wait()?;
        Ok(self.fence.time()?)
    }
}

struct OwnStreams(RefCell<Vec<Arc<Stream>>>);

impl Drop for OwnStreams {
    fn drop(&mut self) {
        let _mode = DefaultFloatMode::enter();
        for stream in self.0.take().iter().filter(|_| !process::is_forked()) {
            // The main thread's own streams end with the process, whose wait has a limit.
            if !exit::is_main_thread()
                && let Err(error) = stream.destroy()
            {
                log::error!("at the end of a thread: {}", error.reason);
            }
        }
    }
}

/// Runs `call` with the null stream meaning the calling thread's own stream.
pub fn with_per_thread_default<T>(call: impl FnOnce() -> T) -> T {
    let earlier = NULL_IS_PER_THREAD.replace(true);
    let result = call();
    NULL_IS_PER_THREAD.set(earlier);
    result
}

pub fn null_is_per_thread() -> bool {
    NULL_IS_PER_THREAD.get()
}

impl Stream {
    pub(crate) fn new(device: &'static Device, role: Role, flags: c_uint, priority: c_int) -> Result<Arc<Self>> {
        let stream = Arc::new(Self {
            handle: handles::fresh(),
            device,
            roster: Roster::of(device),
            role,
            flags,
            hints: Hints::new(priority).into(),
            queue: trace::traced(
                device.driver()?.queue(priority)?,
                device.index,
                &device.properties().name,
                role == Role::Null,
            )?,
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            open_ended: AtomicU64::new(0),
            seen_by_null: AtomicU64::new(0),
            null_seen: AtomicU64::new(0),
            untidy: AtomicBool::new(false),
            may_fault: AtomicBool::new(false),
            state: Mutex::default(),
            faults: Mutex::default(),
            pulses: OnceLock::new(),
            capturing: AtomicBool::new(false),
            recorder: Mutex::default(),
        });
        exit::watch_main_thread();
        stream.roster.add(&stream);
        Ok(stream)
    }

    pub fn create(device: &'static Device, flags: c_uint, priority: c_int) -> Result<Arc<Self>> {
        ensure!(flags & !hipStreamNonBlocking == 0, "the stream's flags are not valid");
        let stream = Self::new(device, Role::User, flags, priority.clamp(GREATEST_PRIORITY, LEAST_PRIORITY))?;
        Ok(STREAMS.insert(stream.handle, stream))
    }

    /// The null stream lasts for ever, so it is lent without the cost of counting a reference.
    pub fn get(runtime: &'static Runtime, handle: hipStream_t) -> Result<Cow<'static, Arc<Self>>> {
        match handle as usize {
            0 => Self::default_on(runtime.current()),
            casts::STREAM_LEGACY => null_stream(runtime.current()).map(Cow::Borrowed),
            casts::STREAM_PER_THREAD => Self::per_thread(runtime.current()).map(Cow::Owned),
            handle => {
                let stream = STREAMS.get(handle).map(Cow::Owned);
                stream.ok_or(Error::new(hipErrorContextIsDestroyed, "that is not a live stream"))
            }
        }
    }

    /// The stream of a call that names none.
    pub fn default_on(device: &'static Device) -> Result<Cow<'static, Arc<Self>>> {
        if NULL_IS_PER_THREAD.get() {
            Self::per_thread(device).map(Cow::Owned)
        } else {
            null_stream(device).map(Cow::Borrowed)
        }
    }

    fn per_thread(device: &'static Device) -> Result<Arc<Self>> {
        let own = OWN_STREAMS.try_with(|own| {
            let mut own = own.0.borrow_mut();
            if let Some(stream) = own.iter().find(|stream| stream.device == device) {
                return Ok(stream.clone());
            }
            let stream = Self::new(device, Role::PerThread, hipStreamDefault, 0)?;
            own.push(stream.clone());
            Ok(stream)
        });
        // Static destructors run after the thread's own streams have gone.
        own.unwrap_or_else(|_| null_stream(device).cloned())
    }

    pub fn handle(&self) -> hipStream_t {
        self.handle as hipStream_t
    }

    /// Waits for the stream's work, and retires it.
    pub fn destroy(&self) -> Result {
        STREAMS.remove(self.handle);
        self.abandon_capture();
        let result = self.try_drain()?;
        self.roster.remove(self);
        // Events may keep the stream itself alive for long after this.
        let state = std::mem::take(&mut *self.state.lock());
        state.companions.iter().map(|companion| companion.destroy()).fold(result, Result::and)
    }

    fn is_blocking(&self) -> bool {
        self.role != Role::Null && self.flags & hipStreamNonBlocking == 0
    }

    fn is_ahead_of(&self, number: u64) -> bool {
        self.submitted.load(Acquire) > number.max(self.completed.load(Acquire))
    }

    pub(crate) fn is_unsettled(&self) -> bool {
        self.is_ahead_of(0) || self.untidy.load(Acquire)
    }

    /// The streams that the null stream is ordered with, if this is it, and of those, the `wanted` ones.
    fn followed(&self, wanted: impl Fn(&Stream) -> bool) -> impl Iterator<Item = Arc<Stream>> {
        let any = self.role == Role::Null && self.roster.has_blocking();
        any.then(|| on_device(self.device, |stream| stream.is_blocking() && wanted(stream))).into_iter().flatten()
    }

    /// Makes the null stream wait for the blocking streams, or one of those wait for the null stream.
    pub(crate) fn order(self: &Arc<Self>) -> Result {
        if self.role == Role::Null && self.roster.has_blocking() {
            self.refuse_implied_captures()?;
            for stream in self.followed(|stream| stream.is_ahead_of(stream.seen_by_null.load(Acquire))) {
                self.follow(&stream, &stream.seen_by_null)?;
            }
        } else if self.is_blocking()
            && let Some(null) = self.roster.null.get()
            && null.is_ahead_of(self.null_seen.load(Acquire))
        {
            self.follow(null, &self.null_seen)?;
        }
        Ok(())
    }

    fn follow(self: &Arc<Self>, other: &Arc<Stream>, seen: &AtomicU64) -> Result {
        let mark = other.mark()?;
        let number = mark.number;
        self.wait_for(mark)?;
        seen.fetch_max(number, Release);
        Ok(())
    }

    /// The point after all the work submitted so far.
    pub(crate) fn mark(self: &Arc<Self>) -> Result<Mark> {
        process::require_drivers()?;
        let number = self.submitted.load(Acquire);
        Ok(Mark { stream: self.clone(), number, fence: self.queue.signal()? })
    }

    /// A test of whether this stream's later work comes after a point in another's. It knows only of the latest waits.
    pub(crate) fn is_after(&self) -> impl Fn(&Mark) -> bool {
        let latest = |(_, mark): &(u64, Mark)| (mark.stream.handle, mark.number);
        let waits: SmallVec<[_; KNOWN_WAITS]> =
            self.state.lock().awaited.iter().rev().take(KNOWN_WAITS).map(latest).collect();
        move |mark| waits.iter().any(|&(stream, number)| stream == mark.stream.handle && number >= mark.number)
    }

    /// Waits for this stream's own work.
    pub(crate) fn drain(&self) -> Result {
        let number = self.submitted.load(Acquire);
        if self.completed.load(Acquire) < number {
            self.refuse_endless_wait(None)?;
            self.queue.finish()?;
        }
        self.settle(number)
    }

    fn try_drain(&self) -> Drained {
        match self.drain() {
            Err(error) if error.is_endless_wait() => Err(error),
            ended => Ok(ended),
        }
    }

    pub fn synchronize(&self) -> Result {
        self.refuse_capture().and_then(|()| sessions::refuse_during_capture())?;
        self.followed(Stream::is_unsettled).map(|stream| stream.drain()).fold(self.drain(), Result::and)
    }

    pub fn query(self: &Arc<Self>) -> Result {
        self.refuse_capture().and_then(|()| sessions::refuse_during_capture())?;
        for stream in self.followed(Stream::is_unsettled).chain([self.clone()]) {
            ensure!(stream.poll()?, hipErrorNotReady, "the stream's work is not complete");
        }
        Ok(())
    }

    fn poll(&self) -> Result<bool> {
        let number = self.submitted.load(Acquire);
        Ok(self.has_reached(number)? && self.settle(number).map(|()| true)?)
    }

    /// A fence completes a little after it is submitted, even on an idle queue, so every poll of the same work must
    /// look at the same fence.
    fn has_reached(&self, number: u64) -> Result<bool> {
        if self.completed.load(Acquire) >= number {
            return Ok(true);
        }
        let mut state = self.state.lock();
        let fence = match &state.polled {
            Some((last, fence)) if *last >= number => fence.clone(),
            _ => state.polled.insert((self.submitted.load(Acquire), self.queue.signal()?)).1.clone(),
        };
        drop(state);
        Ok(fence.is_complete()?)
    }
}
