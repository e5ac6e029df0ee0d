//! A moment at which nothing writes to any device's memory.

use super::Stream;
use crate::Result;
use crate::runtime::{self, Runtime};
use parking_lot::{RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

static DIRECT_WRITES: RwLock<()> = RwLock::new(());

/// Held over a write to device memory that is not one of a stream's steps.
pub(crate) fn writing_directly() -> RwLockReadGuard<'static, ()> {
    DIRECT_WRITES.read()
}

/// Runs `action` once all submitted work is complete, and keeps other threads from submitting more until it returns.
pub(crate) fn while_paused<T>(mut action: impl FnMut() -> T) -> Result<T> {
    runtime::require_drivers()?;
    // Work may be waiting for what another thread has yet to submit, so each attempt gives up its locks after a while.
    let mut patience = Duration::from_millis(10);
    loop {
        if let Some(result) = attempt(Instant::now() + patience, &mut action)? {
            return Ok(result);
        }
        std::thread::sleep(Duration::from_millis(1));
        patience += patience / 2;
    }
}

fn attempt<T>(deadline: Instant, action: impl FnOnce() -> T) -> Result<Option<T>> {
    let Some(_writes) = DIRECT_WRITES.try_write_until(deadline) else { return Ok(None) };
    let lists: Vec<_> = Runtime::get().devices.iter().map(|device| device.streams.read()).collect();
    let streams = || lists.iter().flat_map(|list| list.iter());
    let states: Option<Vec<_>> = streams().map(|stream| stream.state.try_lock_until(deadline)).collect();
    let Some(_states) = states else { return Ok(None) };
    for mark in streams().map(Stream::mark) {
        let mark = mark?;
        while !mark.is_complete()? {
            if Instant::now() > deadline {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_micros(100));
        }
    }
    Ok(Some(action()))
}
