//! Numbers what a stream submits, orders it with other streams and the host, and bounds how far the host runs ahead.

use super::event::{Event, Point};
use super::helper::{self, Helper};
use super::{Command, Mark, Role, State, Stream};
use crate::device::Device;
use crate::exchange::Progress;
use crate::{Error, Result, ensure, process};
use rosehip_abi::*;
use rosehip_backend::{self as backend, Op};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// A stream places a checkpoint after this many commands, and the host waits once it is `MAX_CHECKPOINTS` of them
/// ahead of the device. That bounds the memory of a program that never synchronises.
const CHECKPOINT_COMMANDS: usize = 1024;
const MAX_CHECKPOINTS: usize = 8;
/// The most steps that may be incomplete.
pub const MAX_BACKLOG: usize = (MAX_CHECKPOINTS + 1) * CHECKPOINT_COMMANDS;
/// This many staged bytes count as one command.
const BYTES_PER_COMMAND: usize = 8 << 10;

impl Stream {
    /// Submits `command`, or adds it to the graph that the stream is capturing.
    pub fn enqueue(self: &Arc<Self>, command: Command) -> Result {
        if let Some(recorder) = self.recorder() {
            return recorder.add(self, command);
        }
        self.order()?;
        self.submit(&command)
    }

    pub fn record(self: &Arc<Self>, event: Arc<Event>) -> Result {
        ensure!(event.device == self.device, hipErrorInvalidHandle, "the event belongs to another device");
        match self.recorder() {
            Some(recorder) => recorder.position(self).map(|position| event.set(Point::Captured(recorder, position))),
            None => self.order().and_then(|()| self.submit_record(&event)),
        }
    }

    fn submit_record(self: &Arc<Self>, event: &Event) -> Result {
        let (number, fence) = self.step(|_, number| Ok((number, self.queue.signal()?)))?;
        if let Some(pending) = event.shared.get().map(Progress::record) {
            self.on_host(move || {
                drop(pending);
                Ok(())
            })?;
        }
        event.has_told.store(false, Relaxed);
        let mut point = event.point.lock();
        match &mut *point {
            // A program that times a loop records each event on one stream, and every count of references costs.
            Point::Submitted(mark) if Arc::ptr_eq(&mark.stream, self) => (mark.number, mark.fence) = (number, fence),
            _ => {
                drop(point);
                event.set(Point::Submitted(Mark { stream: self.clone(), number, fence }));
            }
        }
        Ok(())
    }

    fn submit_wait(self: &Arc<Self>, event: &Event) -> Result {
        match (event.mark()?, event.shared.get().map(Progress::latest)) {
            (_, Some(record)) if !record.is_complete().unwrap_or(false) => self.await_on_host(move || record.wait()),
            (Some(mark), None) => self.wait_for(mark),
            _ => Ok(()),
        }
    }

    pub fn wait_event(self: &Arc<Self>, event: Arc<Event>) -> Result {
        let point = event.point.lock().clone();
        match point {
            Point::Captured(recorder, position) if recorder.session().is_open() => recorder.join(self, &position),
            // Work from before a capture is not part of its graph.
            _ if self.is_capturing() => Ok(()),
            _ => self.enqueue(Command::Wait(event)),
        }
    }

    /// Calls `callback` after the stream's earlier work and before its later work.
    pub fn add_callback(self: &Arc<Self>, callback: impl FnOnce() + Send + 'static) -> Result {
        self.refuse_capture()?;
        self.order()?;
        self.on_host(move || {
            callback();
            Ok(())
        })
    }

    /// Submits `command` behind this stream's own work alone.
    pub(crate) fn submit(self: &Arc<Self>, command: &Command) -> Result {
        match command {
            Command::Empty => Ok(()),
            Command::Launch(launch) if launch.device != self.device => self.elsewhere(launch.device, command),
            Command::Launch(launch) => self.step(|state, number| self.dispatch(state, number, launch)),
            Command::Copy(copy) => self.submit_copy(copy),
            Command::Fill(fill) => self.submit_fill(*fill),
            &Command::Host(call) => self.on_host(move || {
                call.run();
                Ok(())
            }),
            Command::Record(event) if event.device != self.device => self.elsewhere(event.device, command),
            Command::Record(event) => self.submit_record(event),
            Command::Wait(event) => self.submit_wait(event),
            Command::Values(operations) => operations.iter().try_for_each(|&operation| self.submit_value(operation)),
        }
    }

    /// Runs `action`, which submits work under the number that it is given, and keeps the backlog bounded.
    pub(super) fn step<T>(&self, action: impl FnOnce(&mut State, u64) -> Result<T>) -> Result<T> {
        process::require_drivers()?;
        let mut state = self.state.lock();
        let number = self.submitted.load(Acquire) + 1;
        let result = action(&mut state, number);
        self.submitted.store(number, Release);
        state.backlog += 1;
        if state.backlog >= CHECKPOINT_COMMANDS {
            state.backlog = 0;
            state.checkpoints.push_back((number, self.queue.signal()?));
            self.untidy.store(true, Release);
            let checkpoints: SmallVec<[_; MAX_CHECKPOINTS]> = state.checkpoints.iter().cloned().collect();
            drop(state);
            self.pass(&checkpoints)?;
        }
        result
    }

    fn pass(&self, checkpoints: &[(u64, Arc<dyn backend::Fence>)]) -> Result {
        let must_pass = if helper::in_callback() { 0 } else { checkpoints.len().saturating_sub(MAX_CHECKPOINTS) };
        for (index, (number, fence)) in checkpoints.iter().enumerate() {
            if index < must_pass {
                self.refuse_endless_wait(Some(&**fence))?;
                fence.wait()?;
            } else if !fence.is_complete()? {
                break;
            }
            self.release(*number)?;
        }
        Ok(())
    }

    /// Keeps `object`, which takes up about `bytes`, until the work submitted so far completes.
    pub(crate) fn hold(&self, bytes: usize, object: impl Send + 'static) -> Result {
        self.step(|state, number| {
            state.backlog += bytes / BYTES_PER_COMMAND;
            self.hold_locked(state, number, object);
            Ok(())
        })
    }

    /// [`Stream::hold`] for a caller that must not wait, however far ahead the host is.
    pub(crate) fn keep(&self, object: impl Send + 'static) {
        let mut state = self.state.lock();
        self.hold_locked(&mut state, self.submitted.load(Acquire), object);
    }

    pub(super) fn hold_locked(&self, state: &mut State, number: u64, object: impl Send + 'static) {
        state.held.push_back((number, Box::new(object)));
        self.untidy.store(true, Release);
    }

    /// A driver may report a failure after it has taken the operation, so what that reaches must be held either way.
    pub(super) fn operate(&self, op: Op<'_>) -> Result {
        // SAFETY: the runtime frees memory only after the work that may use it, and the rest is the program's to keep.
        Ok(unsafe { self.queue.submit(op) }?)
    }

    pub(super) fn on_host(&self, task: impl FnOnce() -> Result + Send + 'static) -> Result {
        self.step(|state, _| self.help(state, Box::new(task)))
    }

    /// [`Stream::on_host`] for a task that waits for the program, or for another process.
    pub(super) fn await_on_host(&self, task: impl FnOnce() -> Result + Send + 'static) -> Result {
        self.step(|state, number| {
            self.note_open_ended(number);
            self.help(state, Box::new(task))
        })
    }

    fn help(&self, state: &mut State, task: helper::Task) -> Result {
        self.untidy.store(true, Release);
        match &mut state.helper {
            Some(helper) => helper,
            empty => empty.insert(Helper::start()?),
        }
        .run(&*self.queue, task)
    }

    pub(crate) fn wait_for(self: &Arc<Self>, mark: Mark) -> Result {
        if Arc::ptr_eq(self, &mark.stream) {
            return Ok(());
        } else if mark.is_known_complete() {
            let mut untold = mark.faults()?.into_iter().filter(|(_, is_told)| !is_told);
            return untold.try_for_each(|(error, _)| self.fail_next_wait(error));
        }
        self.step(|state, number| {
            if mark.stream.may_fault.load(Acquire) {
                self.may_fault.store(true, Release);
            }
            let fence = mark.fence.clone();
            if mark.stream.device == self.device {
                self.queue.wait_for(&*fence)?;
            } else {
                self.help(state, Box::new(move || Ok(fence.wait()?)))?;
            }
            state.awaited.push_back((number, mark));
            self.untidy.store(true, Release);
            Ok(())
        })
    }

    /// Adds a step that does nothing but fail.
    pub(super) fn fail_next_wait(&self, error: Arc<Error>) -> Result {
        self.step(|state, number| {
            self.add_fault(state, number, error);
            Ok(())
        })
    }

    /// Runs `command` on another device, in this stream's order.
    pub(super) fn elsewhere(self: &Arc<Self>, device: &'static Device, command: &Command) -> Result {
        let known = self.state.lock().companions.iter().find(|companion| companion.device == device).cloned();
        let companion = match known {
            Some(companion) => companion,
            None => {
                let priority = self.hints.lock().priority;
                let companion = Stream::new(device, Role::Companion, hipStreamNonBlocking, priority)?;
                self.state.lock().companions.push(companion.clone());
                companion
            }
        };
        companion.wait_for(self.mark()?)?;
        companion.submit(command)?;
        self.wait_for(companion.mark()?)
    }
}
