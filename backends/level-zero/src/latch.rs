//! Something on the host that happens once, and the queues that are held back until it does.

use parking_lot::{Condvar, Mutex};

/// `W` is whatever must be resumed.
pub struct Latch<W> {
    /// `None` once the latch is open.
    waiters: Mutex<Option<Vec<W>>>,
    opened: Condvar,
}

impl<W> Default for Latch<W> {
    fn default() -> Self {
        Self { waiters: Mutex::new(Some(Vec::new())), opened: Condvar::new() }
    }
}

impl<W> Latch<W> {
    /// Returns those that waited.
    pub fn open(&self) -> Vec<W> {
        let waiters = self.waiters.lock().take();
        self.opened.notify_all();
        waiters.unwrap_or_default()
    }

    pub fn is_open(&self) -> bool {
        self.waiters.lock().is_none()
    }

    /// Adds a waiter and returns true, unless the latch is open.
    pub fn holds(&self, waiter: impl FnOnce() -> W) -> bool {
        self.waiters.lock().as_mut().map(|waiters| waiters.push(waiter())).is_some()
    }

    pub fn wait(&self) {
        self.opened.wait_while(&mut self.waiters.lock(), |waiters| waiters.is_some());
    }
}
