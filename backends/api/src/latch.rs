//! Something on the host that happens once, and the queues that are held back until it does.

use parking_lot::Mutex;

/// `W` is whatever must be resumed. There is no list once the latch is open.
pub struct Latch<W>(Mutex<Option<Vec<W>>>);

impl<W> Default for Latch<W> {
    fn default() -> Self {
        Self(Mutex::new(Some(Vec::new())))
    }
}

impl<W> Latch<W> {
    /// Returns those that waited.
    pub fn open(&self) -> Vec<W> {
        self.0.lock().take().unwrap_or_default()
    }

    /// Adds a waiter and returns true, unless the latch is open.
    pub fn holds(&self, waiter: impl FnOnce() -> W) -> bool {
        self.0.lock().as_mut().map(|waiters| waiters.push(waiter())).is_some()
    }
}
