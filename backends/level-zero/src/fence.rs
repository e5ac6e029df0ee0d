//! A point in a queue's work.

use crate::events::Event;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Result};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

/// A long wait is made of these, so that the host knows roughly when it ended.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Fence(pub Arc<Point>);

pub struct Point {
    pub event: Event,
    reached: AtomicBool,
    last_seen_pending: Mutex<Instant>,
}

impl Point {
    pub fn new(event: Event) -> Self {
        Self { event, reached: AtomicBool::new(false), last_seen_pending: Mutex::new(Instant::now()) }
    }

    /// Whether the device has passed this point, after waiting up to `patience` for that.
    pub fn is_reached(&self, patience: Duration) -> Result<bool> {
        if self.reached.load(Acquire) {
            return Ok(true);
        }
        let reached = self.event.is_signalled(patience)?;
        if reached {
            self.reached.store(true, Release);
        } else {
            *self.last_seen_pending.lock() = Instant::now();
        }
        Ok(reached)
    }

    /// Waits for the device to pass this point.
    pub fn reach(&self) -> Result<()> {
        while !self.is_reached(PATIENCE)? {}
        Ok(())
    }
}

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        self.0.is_reached(Duration::ZERO)
    }

    fn wait(&self) -> Result<()> {
        self.0.reach()
    }

    fn time(&self) -> Result<u64> {
        self.0.reach()?;
        self.0.event.nanoseconds(*self.0.last_seen_pending.lock())
    }
}
