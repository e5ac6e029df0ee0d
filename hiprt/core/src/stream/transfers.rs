//! A stream's copies, fills and operations on single words, and which of them the host waits for.

use super::{Command, Stream, ValueOp};
use crate::device::{DIRECT_WRITES, Device};
use crate::memory::Mirror;
use crate::transfer::{Copy, Fill, Home, Place};
use crate::{Result, checks, ensure, process, sessions};
use rosehip_abi::*;
use rosehip_backend::{self as backend, Op};
use rosehip_image::checks::{Checks, POISON};
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;
use std::time::Duration;

/// An asynchronous copy from pageable memory is staged up to this size, and waited for above it.
const MAX_STAGED_BYTES: usize = 4 << 20;

impl Stream {
    /// A copy that the host does not wait for, unless the program could otherwise see pageable memory change late.
    pub fn copy_async(self: &Arc<Self>, copy: Copy) -> Result {
        let pageable = [copy.dst, copy.src].map(|side| side.home == Home::Pageable);
        if copy.extent.is_empty() || pageable == [false; 2] || self.is_capturing() {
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

    /// A copy whose effect on host memory is over when it returns. It follows the default stream of each device whose
    /// memory it touches.
    pub fn copy(self: &Arc<Self>, copy: Copy) -> Result {
        sessions::refuse_during_capture().map_err(|error| error.with_code(hipErrorStreamCaptureImplicit))?;
        if copy.dst.home == copy.src.home && self.may_defer(copy.dst) && self.may_defer(copy.src) {
            self.refuse_capture()?;
            return self.enqueue(Command::Copy(copy));
        }
        for home in [copy.dst.home, copy.src.home] {
            if let Home::Device(owner) = home
                && owner != self.device
            {
                Self::default_on(owner)?.synchronize()?;
            }
        }
        self.copy_and_wait(&copy)
    }

    /// A fill whose effect on host memory is over when it returns.
    pub fn fill(self: &Arc<Self>, fill: Fill) -> Result {
        sessions::refuse_during_capture().map_err(|error| error.with_code(hipErrorStreamCaptureImplicit))?;
        self.refuse_capture()?;
        self.enqueue(Command::Fill(fill))?;
        if self.may_defer(fill.dst) { Ok(()) } else { self.drain() }
    }

    /// Whether a synchronous call may return before it has touched `place`.
    fn may_defer(&self, place: Place) -> bool {
        place.home == Home::Device(self.device) && !place.is_synchronous()
    }

    pub fn copy_and_wait(self: &Arc<Self>, copy: &Copy) -> Result {
        self.refuse_capture()?;
        if copy.does_nothing() {
            return Ok(());
        }
        process::require_drivers()?;
        self.order()?;
        note_copied(copy);
        if self.beyond_reach(copy.dst).or(self.beyond_reach(copy.src)).is_some() || mirror_of(copy.dst).is_some() {
            self.submit_copy(copy)?;
            return self.synchronize();
        }
        self.refuse_endless_wait(None)?;
        let (number, writing) = (self.submitted.load(Acquire), DIRECT_WRITES.read());
        // SAFETY: both sides were checked or are the caller's own, and the call lasts as long as the copy.
        unsafe {
            if self.completed.load(Acquire) >= number {
                self.queue.copy_now(&copy.raw())
            } else {
                self.queue.copy_and_wait(&copy.raw())
            }
        }?;
        drop(writing);
        let own = self.settle(number);
        // That has shown how far the streams that this one follows are complete.
        self.followed(Stream::is_unsettled).map(|stream| stream.settle(0)).fold(own, Result::and)
    }

    /// The device that `place` is on, if this stream's device cannot reach it.
    fn beyond_reach(&self, place: Place) -> Option<&'static Device> {
        match place.home {
            Home::Device(device) if !self.device.reaches(device) => Some(device),
            _ => None,
        }
    }

    pub(super) fn submit_copy(self: &Arc<Self>, copy: &Copy) -> Result {
        if copy.does_nothing() {
            return Ok(());
        }
        note_copied(copy);
        match (self.beyond_reach(copy.dst).or(self.beyond_reach(copy.src)), copy.dst.home, copy.src.home) {
            (None, ..) => self.step(|_, _| {
                let raw = copy.raw();
                self.write(copy.dst, Op::Copy(&raw), raw.runs().map(|(dst, _, bytes)| (dst, bytes)))
            }),
            (_, Home::Device(dst), Home::Device(src)) if !dst.reaches(src) => {
                let (staging, staged) = staging(copy.extent)?;
                let first = self.submit_copy(&Copy { dst: staged, ..*copy });
                let result = first.and_then(|()| self.submit_copy(&Copy { src: staged, ..*copy }));
                self.hold(copy.extent.bytes(), staging).and(result)
            }
            (Some(device), ..) => self.elsewhere(device, &Command::Copy(*copy)),
        }
    }

    pub(super) fn submit_fill(self: &Arc<Self>, fill: Fill) -> Result {
        let raw = backend::Fill { dst: fill.dst.rows, pattern: fill.pattern, extent: fill.extent };
        if checks::wanted().contains(Checks::INIT) {
            checks::note_written(raw.runs());
        }
        match fill.dst.home {
            _ if fill.extent.is_empty() => Ok(()),
            Home::Device(owner) | Home::Host(Some(owner)) if owner == self.device => {
                self.step(|_, _| self.write(fill.dst, Op::Fill(&raw), raw.runs()))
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

    /// Submits an operation that writes these runs, and passes them on to the image if they are an array's.
    #[inline]
    fn write(&self, dst: Place, op: Op<'_>, runs: impl Iterator<Item = (usize, usize)>) -> Result {
        self.operate(op)?;
        if let Some(mirror) = mirror_of(dst)
            && let Err(error) = mirror.upload(runs, |upload| self.operate(upload))
        {
            log::warn!("an array will be sampled in software, as its image cannot be written: {}", error.reason);
            mirror.make_stale();
        }
        Ok(())
    }

    /// Fills memory that is not yet listed with what the check `init` looks for.
    pub(crate) fn poison(&self, address: usize, size: usize) -> Result {
        let pattern = backend::Pattern { value: POISON.into(), bytes: 1 };
        self.step(|_, _| self.operate(Op::Fill(&backend::Fill { pattern, ..backend::Fill::zeros(address, size) })))
    }

    pub(super) fn submit_value(self: &Arc<Self>, operation: ValueOp) -> Result {
        if operation.wait.is_none() {
            let value = Box::new(operation.value.to_le());
            let result = self.submit_copy(&operation.copy_from(&value));
            return self.hold(0, value).and(result);
        }
        self.await_on_host(move || {
            while !operation.is_met()? {
                std::thread::sleep(Duration::from_micros(20));
            }
            Ok(())
        })
    }
}

#[inline]
fn mirror_of(place: Place) -> Option<Arc<Mirror>> {
    let Home::Device(device) = place.home else { return None };
    Mirror::over(device, place.rows.address)
}

#[inline]
fn note_copied(copy: &Copy) {
    if checks::wanted().contains(Checks::INIT) {
        checks::note_written(copy.raw().runs().map(|(dst, _, bytes)| (dst, bytes)));
    }
}

/// Host memory for a box, and its place.
fn staging(extent: backend::Extent) -> Result<(Vec<u8>, Place)> {
    let mut memory = Vec::new();
    ensure!(memory.try_reserve_exact(extent.bytes()).is_ok(), hipErrorOutOfMemory, "there is no room to stage a copy");
    let place = Place::staging(memory.as_mut_ptr() as usize, extent);
    Ok((memory, place))
}
