//! Streams: their lifetime, their order with the null stream, and waiting for them.
//!
//! A stream numbers what it submits, and remembers the highest number known to be complete. Waiting for an idle stream,
//! or ordering against one, therefore makes no call to the driver.

mod command;
mod completion;
mod faults;
mod helper;
mod launches;
mod pause;
mod reports;
mod scratch;
mod submit;
mod transfers;
mod watchdog;

pub use command::{Command, HostCall, ValueOp};
pub(crate) use helper::in_callback;
pub(crate) use pause::{while_paused, writing_directly};
pub(crate) use scratch::IdleScratch;

use crate::device::Device;
use crate::float_mode::DefaultFloatMode;
use crate::graph::{self, Capture};
use crate::handles::{self, Table};
use crate::memory::Block;
use crate::runtime::{self, Runtime};
use crate::{Error, Result, ensure, trace};
use parking_lot::Mutex;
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
    pub role: Role,
    pub flags: c_uint,
    pub priority: c_int,
    queue: Box<dyn Queue>,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// The last of this stream's numbers that the null stream has waited for.
    seen_by_null: AtomicU64,
    /// The last of the null stream's numbers that this stream has waited for.
    null_seen: AtomicU64,
    /// There is something to release or report once the work completes.
    untidy: AtomicBool,
    /// It has had work that can fail, or has waited for a stream that has.
    may_fault: AtomicBool,
    state: Mutex<State>,
    /// They outlast the state, for events. Its lock comes first.
    faults: Mutex<faults::Faults>,
    pulses: OnceLock<watchdog::Pulses>,
    capturing: AtomicBool,
    capture: Mutex<Option<Arc<Capture>>>,
}

#[derive(Default)]
struct State {
    scratch: Option<Block>,
    /// For kernel arguments that are too large to pass by value.
    arguments: Option<Block>,
    /// The latest parameters that were passed by address. Kernels may be reading them, so it never grows.
    parameters: Vec<u64>,
    reports: Option<reports::Reports>,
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
        Ok(if self.is_known_complete() { Ok(()) } else { self.fence.wait() }?)
    }

    /// Delivers what the work, which is complete, has printed. Returns its fault unless that `is_told`, and then sets that.
    pub fn settle(&self, is_told: &AtomicBool) -> Result {
        let waiter = (!is_told.load(Relaxed)).then_some(faults::Waiter::Event);
        self.stream.settle_for(waiter, self.number).inspect_err(|_| is_told.store(true, Relaxed))
    }

    pub fn time(&self) -> Result<u64> {
        runtime::require_drivers()?;
        // Later work may have shown the mark to be complete before the driver has finished with the fence itself.
        self.fence.wait()?;
        Ok(self.fence.time()?)
    }
}

struct OwnStreams(RefCell<Vec<Arc<Stream>>>);

impl Drop for OwnStreams {
    fn drop(&mut self) {
        let _mode = DefaultFloatMode::enter();
        for stream in self.0.take().iter().filter(|_| !runtime::is_forked()) {
            if let Err(error) = stream.destroy() {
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

impl Stream {
    pub(crate) fn new(device: &'static Device, role: Role, flags: c_uint, priority: c_int) -> Result<Arc<Self>> {
        let stream = Arc::new(Self {
            handle: handles::fresh(),
            device,
            role,
            flags,
            priority,
            queue: trace::traced(device.driver()?.queue(priority)?, device, role == Role::Null)?,
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            seen_by_null: AtomicU64::new(0),
            null_seen: AtomicU64::new(0),
            untidy: AtomicBool::new(false),
            may_fault: AtomicBool::new(false),
            state: Mutex::default(),
            faults: Mutex::default(),
            pulses: OnceLock::new(),
            capturing: AtomicBool::new(false),
            capture: Mutex::default(),
        });
        runtime::watch_for_exit();
        device.streams.write().push(stream.clone());
        device.blocking_streams.fetch_add(stream.is_blocking().into(), Relaxed);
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
            casts::STREAM_LEGACY => runtime.current().null_stream().map(Cow::Borrowed),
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
            device.null_stream().map(Cow::Borrowed)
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
        own.unwrap_or_else(|_| device.null_stream().cloned())
    }

    pub fn handle(&self) -> hipStream_t {
        self.handle as hipStream_t
    }

    /// Waits for the stream's work, and retires it.
    pub fn destroy(&self) -> Result {
        STREAMS.remove(self.handle);
        self.abandon_capture();
        let result = self.drain();
        let listed = self.device.streams.write().extract_if(.., |stream| stream.handle == self.handle).count();
        self.device.blocking_streams.fetch_sub(if self.is_blocking() { listed } else { 0 }, Relaxed);
        // Events may keep the stream itself alive for long after this.
        let state = std::mem::take(&mut *self.state.lock());
        state.companions.iter().map(|companion| companion.destroy()).fold(result, Result::and)
    }

    pub(crate) fn abandon_capture(&self) {
        if let Some(capture) = self.capture() {
            capture.leave(self);
        }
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

    pub fn capture(&self) -> Option<Arc<Capture>> {
        if self.capturing.load(Acquire) { self.capture.lock().clone() } else { None }
    }

    pub(crate) fn set_capture(&self, capture: Option<Arc<Capture>>) {
        let mut slot = self.capture.lock();
        self.capturing.store(capture.is_some(), Release);
        *slot = capture;
    }

    /// The streams that the null stream is ordered with, if this is it, and of those, the `wanted` ones.
    fn followed(&self, wanted: impl Fn(&Stream) -> bool) -> impl Iterator<Item = Arc<Stream>> {
        let any = self.role == Role::Null && self.device.blocking_streams.load(Relaxed) > 0;
        any.then(|| self.device.streams_where(|stream| stream.is_blocking() && wanted(stream))).into_iter().flatten()
    }

    /// The captures that work on this stream would have to wait for.
    pub fn implied_captures(&self) -> impl Iterator<Item = Arc<Capture>> {
        self.followed(|stream| stream.capturing.load(Relaxed)).filter_map(|stream| stream.capture())
    }

    fn refuse_implied_captures(&self) -> Result {
        if graph::any_capture() {
            let spoiled = self.implied_captures().map(|capture| capture.invalidate()).count();
            ensure!(spoiled == 0, hipErrorStreamCaptureImplicit, "the null stream would wait for a capturing stream");
        }
        Ok(())
    }

    /// Refuses a call that waits for the stream, which no graph could replay.
    pub(crate) fn refuse_capture(&self) -> Result {
        if let Some(capture) = self.capture() {
            capture.invalidate();
            return Err(Error::new(hipErrorStreamCaptureUnsupported, "a capturing stream cannot be waited for"));
        }
        self.refuse_implied_captures()
    }

    /// Makes the null stream wait for the blocking streams, or one of those wait for the null stream.
    pub(crate) fn order(self: &Arc<Self>) -> Result {
        if self.role == Role::Null && self.device.blocking_streams.load(Relaxed) > 0 {
            self.refuse_implied_captures()?;
            for stream in self.followed(|stream| stream.is_ahead_of(stream.seen_by_null.load(Acquire))) {
                self.follow(&stream, &stream.seen_by_null)?;
            }
        } else if self.is_blocking()
            && let Some(null) = self.device.existing_null_stream()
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
        runtime::require_drivers()?;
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
            self.queue.finish()?;
        }
        self.settle(number)
    }

    pub fn synchronize(&self) -> Result {
        self.refuse_capture().and_then(|()| graph::refuse_during_capture())?;
        let result = self.followed(Stream::is_unsettled).map(|stream| stream.drain()).fold(self.drain(), Result::and);
        self.device.pools.release_unused();
        result
    }

    pub fn query(self: &Arc<Self>) -> Result {
        self.refuse_capture().and_then(|()| graph::refuse_during_capture())?;
        for stream in self.followed(Stream::is_unsettled).chain([self.clone()]) {
            ensure!(stream.poll()?, hipErrorNotReady, "the stream's work is not complete");
        }
        Ok(())
    }

    /// A fence completes a little after it is submitted, even on an idle queue, so every poll of the same work must
    /// look at the same fence.
    fn poll(&self) -> Result<bool> {
        let number = self.submitted.load(Acquire);
        if self.completed.load(Acquire) < number {
            let mut state = self.state.lock();
            let fence = match &state.polled {
                Some((last, fence)) if *last >= number => fence.clone(),
                _ => state.polled.insert((self.submitted.load(Acquire), self.queue.signal()?)).1.clone(),
            };
            drop(state);
            if !fence.is_complete()? {
                return Ok(false);
            }
        }
        self.settle(number).map(|()| true)
    }
}
