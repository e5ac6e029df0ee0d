//! A point in a queue's work, which the queue may still be holding back from the driver.

use crate::events::Event;
use crate::latch::Latch;
use crate::queue::Line;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Error, Result};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A long wait is made of these, so that the host knows roughly when it ended.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Fence(pub Arc<Point>);

pub struct Point {
    pub event: Event,
    /// Opens once the driver has been told to signal the event, or has refused.
    pub submitted: Latch<Arc<Line>>,
    /// Why the event will never be signalled.
    pub refusal: OnceLock<Error>,
    /// The failure of earlier work that had been held back, and so had no caller to return it to.
    pub earlier_failure: OnceLock<Error>,
    reached: AtomicBool,
    last_seen_pending: Mutex<Instant>,
}

impl Point {
    pub fn new(event: Event) -> Self {
        let (submitted, refusal, earlier_failure, reached) = Default::default();
        Self { event, submitted, refusal, earlier_failure, reached, last_seen_pending: Mutex::new(Instant::now()) }
    }

    pub fn note_pending(&self) {
        *self.last_seen_pending.lock() = Instant::now();
    }

    /// Whether the device has passed this point, which has been submitted, after waiting up to `patience` for that.
    pub fn is_reached(&self, patience: Duration) -> Result<bool> {
        if self.reached.load(Acquire) {
            return Ok(true);
        }
        self.refusal.get().cloned().map_or(Ok(()), Err)?;
        let reached = self.event.is_signalled(patience)?;
        if reached {
            self.reached.store(true, Release);
        } else {
            self.note_pending();
        }
        Ok(reached)
    }

    /// Waits for the device to pass this point, which has been submitted.
    pub fn reach(&self) -> Result<()> {
        while !self.is_reached(PATIENCE)? {}
        Ok(())
    }

    pub fn wait(&self) -> Result<()> {
        self.submitted.wait();
        self.reach().and_then(|()| self.outcome())
    }

    fn outcome(&self) -> Result<()> {
        self.earlier_failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        if self.0.submitted.is_open() && self.0.is_reached(Duration::ZERO)? {
            return self.0.outcome().map(|()| true);
        }
        Ok(false)
    }

    fn wait(&self) -> Result<()> {
        self.0.wait()
    }

    fn time(&self) -> Result<u64> {
        self.0.wait()?;
        self.0.event.nanoseconds(*self.0.last_seen_pending.lock())
    }
}
