//! Turns commands into a queue's operations.

use super::helper::{self, Helper};
use super::reports::Reports;
use super::{Command, Mark, Role, State, Stream, ValueOp};
use crate::code::Launch;
use crate::device::Device;
use crate::event::{Event, Point};
use crate::memory::{Block, Copy, Fill, Home, Place};
use crate::{Error, Result, ensure, graph, runtime};
use bytemuck::bytes_of;
use rosehip_abi::*;
use rosehip_backend::{self as backend, Dispatch, MemoryKind, Op};
use rosehip_image::launch::{self, Header};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// A stream places a checkpoint after this many commands, and the host waits once it is `MAX_CHECKPOINTS` of them
/// ahead of the device. That bounds the memory of a program that never synchronises.
const CHECKPOINT_COMMANDS: usize = 1024;
const MAX_CHECKPOINTS: usize = 8;
/// This many staged bytes count as one command.
const BYTES_PER_COMMAND: usize = 8 << 10;
/// An asynchronous copy from pageable memory is staged up to this size, and waited for above it.
const MAX_STAGED_BYTES: usize = 4 << 20;

impl Stream {
    /// Submits `command`, or adds it to the graph that the stream is capturing.
    pub fn enqueue(self: &Arc<Self>, command: Command) -> Result {
        if let Some(capture) = self.capture() {
            return capture.add(self, command);
        }
        self.order()?;
        self.submit(&command)
    }

    /// [`Stream::enqueue`] for the commonest command, without the cost of moving it.
    pub fn launch(self: &Arc<Self>, launch: &Launch) -> Result {
        if self.capturing.load(Acquire) || !self.runs_directly(launch) {
            self.enqueue(Command::Launch(launch.clone()))?;
        } else {
            self.order()?;
            self.step(|state, number| self.dispatch(state, number, launch))?;
        }
        if runtime::Runtime::get().blocks_launches && self.capture().is_none() { self.drain() } else { Ok(()) }
    }

    /// Whether a launch needs nothing but this stream's queue.
    pub(crate) fn runs_directly(&self, launch: &Launch) -> bool {
        !launch.cooperative && launch.device == self.device
    }

    /// Submits launches that each run directly, as one step.
    pub(crate) fn submit_batch(&self, launches: &[&Launch]) -> Result {
        let Some(others) = launches.len().checked_sub(1) else { return Ok(()) };
        self.step(|state, number| {
            state.backlog += others;
            let _gate = self.queue.batch(launches.len())?;
            launches.iter().try_for_each(|launch| self.dispatch(state, number, launch))
        })
    }

    pub fn record(self: &Arc<Self>, event: Arc<Event>) -> Result {
        ensure!(event.device == self.device, hipErrorInvalidHandle, "the event belongs to another device");
        match self.capture() {
            Some(capture) => capture.record(self, &event),
            None => self.order().and_then(|()| self.submit_record(&event)),
        }
    }

    fn submit_record(self: &Arc<Self>, event: &Event) -> Result {
        let (number, fence) = self.step(|_, number| Ok((number, self.queue.signal()?)))?;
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

    pub fn wait_event(self: &Arc<Self>, event: Arc<Event>) -> Result {
        let point = event.point.lock().clone();
        match point {
            Point::Captured(point) if point.capture.is_open() => point.join(self),
            // Work from before a capture is not part of its graph.
            _ if self.capture().is_some() => Ok(()),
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

    /// A copy that the host does not wait for, unless the program could otherwise see pageable memory change late.
    pub fn copy_async(self: &Arc<Self>, copy: Copy) -> Result {
        let pageable = [copy.dst, copy.src].map(|side| side.home == Home::Pageable);
        if copy.extent.is_empty() || pageable == [false; 2] || self.capture().is_some() {
            return self.enqueue(Command::Copy(copy));
        }
        if pageable[0] || copy.extent.bytes() > MAX_STAGED_BYTES {
            return self.copy_and_wait(&copy);
        }
        let (staging, staged) = staging(copy.extent)?;
        // SAFETY: the source is the caller's own memory, and the destination was just allocated.
        unsafe { Copy { dst: staged, ..copy }.raw().run_here() };
        let result = self.enqueue(Command::Copy(Copy { src: staged, ..copy }));
        self.hold(copy.extent.bytes(), staging).and(result)
    }

    /// A copy whose effect on host memory is over when it returns.
    pub fn copy(self: &Arc<Self>, copy: Copy) -> Result {
        graph::refuse_during_capture().map_err(|error| error.with_code(hipErrorStreamCaptureImplicit))?;
        match (copy.dst.home, copy.src.home) {
            (Home::Device(dst), Home::Device(src)) if dst == src && dst == self.device => {
                self.refuse_capture()?;
                self.enqueue(Command::Copy(copy))
            }
            _ => self.copy_and_wait(&copy),
        }
    }

    /// A fill whose effect on host memory is over when it returns.
    pub fn fill(self: &Arc<Self>, fill: Fill) -> Result {
        graph::refuse_during_capture().map_err(|error| error.with_code(hipErrorStreamCaptureImplicit))?;
        self.refuse_capture()?;
        self.enqueue(Command::Fill(fill))?;
        if fill.dst.home == Home::Device(self.device) { Ok(()) } else { self.drain() }
    }

    pub fn copy_and_wait(self: &Arc<Self>, copy: &Copy) -> Result {
        self.refuse_capture()?;
        if copy.does_nothing() {
            return Ok(());
        }
        runtime::require_drivers()?;
        self.order()?;
        if self.beyond_reach(copy.dst).or(self.beyond_reach(copy.src)).is_some() {
            self.submit_copy(copy)?;
            return self.synchronize();
        }
        let number = self.submitted.load(Acquire);
        // SAFETY: both sides were checked or are the caller's own, and the call lasts as long as the copy.
        unsafe { self.queue.copy_and_wait(&copy.raw()) }?;
        let followed =
            self.followed(Stream::is_unsettled).map(|stream| stream.settle(stream.seen_by_null.load(Acquire)));
        followed.fold(self.settle(number), Result::and)
    }

    /// Submits `command` behind this stream's own work alone.
    pub(crate) fn submit(self: &Arc<Self>, command: &Command) -> Result {
        match command {
            Command::Empty => Ok(()),
            Command::Launch(launch) if launch.device != self.device => self.elsewhere(launch.device, command),
            Command::Launch(launch) if launch.cooperative => self.submit_cooperative(launch),
            Command::Launch(launch) => self.step(|state, number| self.dispatch(state, number, launch)),
            Command::Copy(copy) => self.submit_copy(copy),
            Command::Fill(fill) => self.submit_fill(*fill),
            &Command::Host(call) => self.on_host(move || {
                call.run();
                Ok(())
            }),
            Command::Record(event) if event.device != self.device => self.elsewhere(event.device, command),
            Command::Record(event) => self.submit_record(event),
            Command::Wait(event) => event.mark()?.map_or(Ok(()), |mark| self.wait_for(mark)),
            Command::Values(operations) => operations.iter().try_for_each(|&operation| self.submit_value(operation)),
            Command::Child(_) | Command::Allocate(_) | Command::Free(_) => {
                Err(Error::invalid("only a graph runs that"))
            }
        }
    }

    /// Runs `action`, which submits work under the number that it is given, and keeps the backlog bounded.
    pub(super) fn step<T>(&self, action: impl FnOnce(&mut State, u64) -> Result<T>) -> Result<T> {
        runtime::require_drivers()?;
        let mut state = self.state.lock();
        let number = self.submitted.load(Acquire) + 1;
        let result = action(&mut state, number);
        self.submitted.store(number, Release);
        state.backlog += 1;
        if state.backlog >= CHECKPOINT_COMMANDS {
            state.backlog = 0;
            self.checkpoint(&mut state)?;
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
                fence.wait()?;
            } else if !fence.is_complete()? {
                break;
            }
            self.release(*number);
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

    fn hold_locked(&self, state: &mut State, number: u64, object: impl Send + 'static) {
        state.held.push_back((number, Box::new(object)));
        self.untidy.store(true, Release);
    }

    /// A driver may report a failure after it has taken the operation, so what that reaches must be held either way.
    fn operate(&self, op: Op<'_>) -> Result {
        // SAFETY: the runtime frees memory only after the work that may use it, and the rest is the program's to keep.
        Ok(unsafe { self.queue.submit(op) }?)
    }

    fn on_host(&self, task: impl FnOnce() -> Result + Send + 'static) -> Result {
        self.step(|state, _| {
            self.untidy.store(true, Release);
            match &mut state.helper {
                Some(helper) => helper,
                empty => empty.insert(Helper::start()?),
            }
            .run(&*self.queue, Box::new(task))
        })
    }

    pub(crate) fn wait_for(self: &Arc<Self>, mark: Mark) -> Result {
        let fence = mark.fence.clone();
        if Arc::ptr_eq(self, &mark.stream) || mark.is_known_complete() {
            Ok(())
        } else if mark.stream.device == self.device {
            self.step(|_, _| Ok(self.queue.wait_for(&*fence)?))
        } else {
            self.on_host(move || Ok(fence.wait()?))
        }
    }

    /// Runs `command` on another device, in this stream's order.
    fn elsewhere(self: &Arc<Self>, device: &'static Device, command: &Command) -> Result {
        let known = self.state.lock().companions.iter().find(|companion| companion.device == device).cloned();
        let companion = match known {
            Some(companion) => companion,
            None => {
                let companion = Stream::new(device, Role::Companion, hipStreamNonBlocking, self.priority)?;
                self.state.lock().companions.push(companion.clone());
                companion
            }
        };
        companion.wait_for(self.mark()?)?;
        companion.submit(command)?;
        self.wait_for(companion.mark()?)
    }

    /// The device that `place` is on, if this stream's device cannot reach it.
    fn beyond_reach(&self, place: Place) -> Option<&'static Device> {
        match place.home {
            Home::Device(device) if !self.device.reaches(device) => Some(device),
            _ => None,
        }
    }

    fn submit_copy(self: &Arc<Self>, copy: &Copy) -> Result {
        if copy.does_nothing() {
            return Ok(());
        }
        match (self.beyond_reach(copy.dst).or(self.beyond_reach(copy.src)), copy.dst.home, copy.src.home) {
            (None, ..) => self.step(|_, _| self.operate(Op::Copy(&copy.raw()))),
            (_, Home::Device(dst), Home::Device(src)) if !dst.reaches(src) => {
                let (staging, staged) = staging(copy.extent)?;
                let first = self.submit_copy(&Copy { dst: staged, ..*copy });
                let result = first.and_then(|()| self.submit_copy(&Copy { src: staged, ..*copy }));
                self.hold(copy.extent.bytes(), staging).and(result)
            }
            (Some(device), ..) => self.elsewhere(device, &Command::Copy(*copy)),
        }
    }

    fn submit_fill(self: &Arc<Self>, fill: Fill) -> Result {
        let raw = backend::Fill { dst: fill.dst.rows, pattern: fill.pattern, extent: fill.extent };
        match fill.dst.home {
            _ if fill.extent.is_empty() => Ok(()),
            Home::Device(owner) | Home::Host(Some(owner)) if owner == self.device => {
                self.step(|_, _| self.operate(Op::Fill(&raw)))
            }
            Home::Device(owner) => self.elsewhere(owner, &Command::Fill(fill)),
            // A driver fills only what it allocated.
            _ => self.on_host(move || {
                // SAFETY: the box lies within host memory that the program keeps until the fill ends.
                unsafe { raw.run_here() };
                Ok(())
            }),
        }
    }

    /// Two at once could each hold some of the compute units, and wait for ever for the rest.
    fn submit_cooperative(self: &Arc<Self>, launch: &Launch) -> Result {
        self.step(|state, number| {
            let mut last = self.device.last_cooperative.lock();
            last.take().map_or(Ok(()), |fence| self.queue.wait_for(&*fence))?;
            let result = self.dispatch(state, number, launch);
            *last = Some(self.queue.signal()?);
            result
        })
    }

    fn submit_value(self: &Arc<Self>, operation: ValueOp) -> Result {
        if operation.wait.is_none() {
            let value = Box::new(operation.value.to_le());
            let result = self.submit_copy(&operation.copy_from(&value));
            return self.hold(0, value).and(result);
        }
        self.on_host(move || {
            while !operation.is_met()? {
                std::thread::sleep(Duration::from_micros(20));
            }
            Ok(())
        })
    }

    /// Gives a launch the memory that belongs to its stream, and submits it.
    fn dispatch(&self, state: &mut State, number: u64, launch: &Launch) -> Result {
        let mut header = launch.header;
        if header.workers > 0 {
            header.scratch = self.scratch(state, number, launch::scratch_bytes(header.workers, header.worker_bytes))?;
        }
        if launch.needs.report {
            let reports = match &mut state.reports {
                Some(reports) => reports,
                empty => empty.insert(Reports::new(self.device)?),
            };
            header.report = reports.lend(number) as u64;
            self.untidy.store(true, Release);
        }
        let mut arguments = &launch.arguments[..];
        if !launch::arguments_are_inline(arguments.len() as u32) {
            header.arguments = self.spill(state, number, std::mem::take(&mut arguments))?;
        }
        let mut parameter = SmallVec::<[u8; 512]>::from_slice(bytes_of::<Header>(&header));
        parameter.extend_from_slice(arguments);
        parameter.resize(launch::parameter_bytes(launch.arguments.len() as u32), 0);
        let (groups, group_size) = (launch.groups, launch.group_size);
        let (kernel, local_bytes) = (&**launch.code, launch.local_bytes);
        let (parameter, loads_addresses) = (&parameter, launch.needs.loads_addresses);
        self.operate(Op::Dispatch(Dispatch { kernel, parameter, local_bytes, loads_addresses, groups, group_size }))
    }

    fn scratch(&self, state: &mut State, number: u64, bytes: u64) -> Result<u64> {
        if let Some(scratch) = state.scratch.as_ref().filter(|scratch| scratch.size as u64 >= bytes) {
            return Ok(scratch.address as u64);
        }
        let scratch = Block::new(self.device, MemoryKind::Device, (bytes + bytes / 2) as usize)?;
        let address = scratch.address;
        let result = self.operate(Op::Fill(&backend::Fill::zeros(address, launch::SCRATCH_COUNTER_BYTES as usize)));
        let unwanted = if result.is_ok() { state.scratch.replace(scratch) } else { Some(scratch) };
        self.hold_locked(state, number, unwanted);
        result.map(|()| address as u64)
    }

    /// Copies large arguments to the device. One buffer serves every launch, as the queue runs them in order.
    fn spill(&self, state: &mut State, number: u64, arguments: &[u8]) -> Result<u64> {
        let address = match &mut state.arguments {
            Some(block) => block,
            empty => empty.insert(Block::new(self.device, MemoryKind::Device, launch::MAX_ARGUMENT_BYTES as usize)?),
        }
        .address;
        let staged = arguments.to_vec();
        let result = self.operate(Op::Copy(&backend::Copy::linear(address, staged.as_ptr() as usize, staged.len())));
        self.hold_locked(state, number, staged);
        result.map(|()| address as u64)
    }
}

/// Host memory for a box, and its place.
fn staging(extent: backend::Extent) -> Result<(Vec<u8>, Place)> {
    let mut memory = Vec::new();
    ensure!(memory.try_reserve_exact(extent.bytes()).is_ok(), hipErrorOutOfMemory, "there is no room to stage a copy");
    let place = Place::staging(memory.as_mut_ptr() as usize, extent);
    Ok((memory, place))
}
