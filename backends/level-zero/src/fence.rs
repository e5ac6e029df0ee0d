//! A point in a queue's work.

use crate::events::Event;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Error, Result};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, Instant};

/// A long wait is made of these, so that the host knows roughly when it ended.
const PATIENCE: Duration = Duration::from_secs(10);

/// Intel's driver looks for a hang only in a wait, and only after half a second of one. A query must not take that long. So
/// once a point has been found pending for this long, a thread waits for it.
const SUSPICIOUS: Duration = Duration::from_secs(1);

pub struct Fence(pub Arc<Point>);

pub struct Point {
    pub event: Event,
    reached: AtomicBool,
    last_seen_pending: Mutex<Instant>,
    first_queried: OnceLock<Instant>,
    watch: Once,
    /// What the thread that watches it has found.
    failure: OnceLock<Error>,
}

impl Point {
    pub fn new(event: Event) -> Self {
        Self {
            event,
            reached: AtomicBool::new(false),
            last_seen_pending: Mutex::new(Instant::now()),
            first_queried: OnceLock::new(),
            watch: Once::new(),
            failure: OnceLock::new(),
        }
    }

    /// Whether the device has passed this point, after waiting up to `patience` for that.
    pub fn is_reached(&self, patience: Duration) -> Result<bool> {
        if self.reached.load(Acquire) {
            return Ok(true);
        } else if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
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
        let is_reached = self.0.is_reached(Duration::ZERO)?;
        if !is_reached && self.0.first_queried.get_or_init(Instant::now).elapsed() > SUSPICIOUS {
            self.0.watch.call_once(|| {
                let point = self.0.clone();
                let watch = move || point.reach().map_err(|failure| point.failure.set(failure));
                _ = std::thread::Builder::new().name("rosehip-hang".into()).spawn(watch);
            });
        }
        Ok(is_reached)
    }

    fn wait(&self) -> Result<()> {
        self.0.reach()
    }

    fn time(&self) -> Result<u64> {
        self.0.reach()?;
        self.0.event.nanoseconds(*self.0.last_seen_pending.lock())
    }
}
