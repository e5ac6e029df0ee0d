//! Events: a named point in a stream's work.

use crate::device::Device;
use crate::graph::CapturedPoint;
use crate::handles::Table;
use crate::stream::Mark;
use crate::{Error, Result, ensure};
use parking_lot::Mutex;
use rosehip_abi::*;
use std::sync::Arc;

static EVENTS: Table<Event> = Table::new();

pub struct Event {
    handle: usize,
    pub device: &'static Device,
    flags: c_uint,
    pub(crate) point: Mutex<Point>,
}

#[derive(Clone)]
pub(crate) enum Point {
    Unrecorded,
    Submitted(Mark),
    Captured(CapturedPoint),
}

impl Event {
    pub fn create(device: &'static Device, flags: c_uint) -> Result<Arc<Self>> {
        let scopes = hipEventReleaseToDevice | hipEventReleaseToSystem | hipEventDisableSystemFence;
        let known = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | scopes;
        ensure!(flags & !known == 0 && (flags & scopes).count_ones() <= 1, "the event's flags are not valid");
        let shareable = flags & hipEventInterprocess == 0 || flags & hipEventDisableTiming != 0;
        ensure!(shareable, "an event for other processes cannot be timed");
        Ok(EVENTS.add(|handle| Self { handle, device, flags, point: Mutex::new(Point::Unrecorded) }))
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

    pub(crate) fn set(&self, point: Point) {
        let earlier = std::mem::replace(&mut *self.point.lock(), point);
        drop(earlier);
    }

    /// Where the event was last recorded, if it has been.
    pub(crate) fn mark(&self) -> Result<Option<Mark>> {
        let point = self.point.lock().clone();
        match point {
            Point::Submitted(mark) => Ok(Some(mark)),
            Point::Captured(point) if point.capture.is_open() => {
                point.capture.invalidate();
                Err(Error::new(hipErrorCapturedEvent, "the event was last recorded in a capture that is still open"))
            }
            _ => Ok(None),
        }
    }

    pub fn query(&self) -> Result {
        let complete = self.mark()?.map_or(Ok(true), |mark| mark.poll())?;
        ensure!(complete, hipErrorNotReady, "the work before the event is not complete");
        Ok(())
    }

    pub fn synchronize(&self) -> Result {
        let result = self.mark()?.map_or(Ok(()), |mark| mark.wait());
        self.device.pools.release_unused();
        result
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
