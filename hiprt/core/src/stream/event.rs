//! Events: a named point in a stream's work.

use super::{Mark, Recorder};
use crate::device::Device;
use crate::exchange::Progress;
use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

static EVENTS: Table<Event> = Table::new();

pub struct Event {
    handle: usize,
    pub device: &'static Device,
    flags: c_uint,
    pub(super) point: Mutex<Point, { lock::LEAF }>,
    /// A wait has returned a fault of the work before that point.
    pub(super) has_told: AtomicBool,
    /// Once other processes can record the event, this and not `point` says whether it is complete.
    pub(super) shared: OnceLock<Arc<Progress>>,
}

#[derive(Clone)]
pub(super) enum Point {
    Unrecorded,
    Submitted(Mark),
    Captured(Arc<dyn Recorder>, Vec<usize>),
}

impl Event {
    pub fn create(device: &'static Device, flags: c_uint) -> Result<Arc<Self>> {
        let scopes = hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
        let known = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | scopes;
        ensure!(flags & !known == 0 && (flags & scopes).count_ones() <= 1, "the event's flags are not valid");
        let shareable = flags & hipEventInterprocess == 0 || flags & hipEventDisableTiming != 0;
        ensure!(shareable, "an event for other processes cannot be timed");
        Ok(Self::new(device, flags, OnceLock::new()))
    }

    fn new(device: &'static Device, flags: c_uint, shared: OnceLock<Arc<Progress>>) -> Arc<Self> {
        let point = Mutex::new(Point::Unrecorded);
        EVENTS.add(|handle| Self { handle, device, flags, point, has_told: AtomicBool::new(false), shared })
    }

    pub fn import(device: &'static Device, handle: hipIpcEventHandle_t) -> Result<Arc<Self>> {
        Ok(Self::new(device, hipEventInterprocess | hipEventDisableTiming, Progress::open(handle)?.into()))
    }

    pub fn export(&self) -> Result<hipIpcEventHandle_t> {
        let is_meant = self.flags & hipEventInterprocess != 0;
        ensure!(is_meant, hipErrorInvalidConfiguration, "the event was not made for other processes");
        if let Some(progress) = self.shared.get() {
            return Ok(progress.handle());
        }
        let made = Progress::create()?;
        // A record from before now has nothing on its stream to tell the others that it is complete.
        if let Some(mark) = self.mark()?.filter(|mark| !mark.is_complete().unwrap_or(true)) {
            let pending = made.record();
            let watch = std::thread::Builder::new().spawn(move || drop((mark.reach(), pending)));
            watch.map_err(Error::no_thread)?;
        }
        Ok(self.shared.get_or_init(|| made).handle())
    }

    pub fn get(handle: hipEvent_t) -> Result<Arc<Self>> {
        EVENTS.get(handle as usize).ok_or(Error::new(hipErrorInvalidHandle, "that is not a live event"))
    }

    pub fn handle(&self) -> hipEvent_t {
        self.handle as hipEvent_t
    }

    pub fn destroy(&self) {
        EVENTS.remove(self.handle);
    }

    pub(super) fn set(&self, point: Point) {
        let earlier = std::mem::replace(&mut *self.point.lock(), point);
        drop(earlier);
    }

    /// Where the event was last recorded, if it has been.
    pub(super) fn mark(&self) -> Result<Option<Mark>> {
        let point = self.point.lock().clone();
        match point {
            Point::Submitted(mark) => Ok(Some(mark)),
            Point::Captured(recorder, _) if recorder.session().is_open() => {
                recorder.session().invalidate();
                Err(Error::new(hipErrorCapturedEvent, "the event was last recorded in a capture that is still open"))
            }
            _ => Ok(None),
        }
    }

    /// Whether the work before a mark is complete. If so, delivers what it has to report.
    fn poll(&self, mark: &Mark) -> Result<bool> {
        Ok(mark.is_complete()? && mark.settle(&self.has_told).map(|()| true)?)
    }

    pub fn query(&self) -> Result {
        let complete = self.mark()?.map_or(Ok(true), |mark| self.poll(&mark))?;
        let complete = self.shared.get().map_or(Ok(complete), |progress| progress.latest().is_complete())?;
        ensure!(complete, hipErrorNotReady, "the work before the event is not complete");
        Ok(())
    }

    pub fn synchronize(&self) -> Result {
        match (self.mark()?, self.shared.get()) {
            (mark, None) => mark.map_or(Ok(()), |mark| mark.reach().and_then(|()| mark.settle(&self.has_told))),
            (mark, Some(progress)) => {
                progress.latest().wait()?;
                mark.map_or(Ok(()), |mark| self.poll(&mark).map(drop))
            }
        }
    }

    pub fn milliseconds_until(&self, stop: &Self) -> Result<f32> {
        ensure!(self.device == stop.device, hipErrorInvalidHandle, "the events are on different devices");
        ensure!((self.flags | stop.flags) & hipEventDisableTiming == 0, hipErrorInvalidHandle, "timing is disabled");
        let (Some(start), Some(stop)) = (self.mark()?, stop.mark()?) else {
            return Err(Error::new(hipErrorInvalidHandle, "an event has not been recorded"));
        };
        ensure!(start.is_complete()? && stop.is_complete()?, hipErrorNotReady, "an event is not complete");
        Ok((stop.time()?.wrapping_sub(start.time()?) as i64 as f64 / 1e6) as f32)
    }
}
