//! A moment at which nothing writes to any device's memory.

use super::{Roster, Stream};
use crate::device::DIRECT_WRITES;
use crate::runtime::Runtime;
use crate::{Result, process};
use std::time::{Duration, Instant};

/// Runs `action` once all submitted work is complete, and keeps other threads from submitting more until it returns.
pub(crate) fn while_paused<T>(mut action: impl FnMut() -> T) -> Result<T> {
    process::require_drivers()?;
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
    let rosters = Runtime::get().devices.iter().map(Roster::of);
    let lists: Option<Vec<_>> = rosters.map(|roster| roster.all.try_read_until(deadline)).collect();
    let Some(lists) = lists else { return Ok(None) };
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
