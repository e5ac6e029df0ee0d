//! Keeps the addresses of freed memory from being used again for a while, so that a check can tell a stale pointer.

use super::{Allocation, Kind, Owner};
use crate::lock::{self, Mutex};
use std::collections::VecDeque;
use std::sync::Arc;

const MOST_ALLOCATIONS: usize = 1024;
/// It holds no more than this share of a device's memory, beside the latest allocation.
const SHARE: usize = 8;

static DETAINED: Mutex<VecDeque<Arc<Allocation>>, { lock::LEAF }> = Mutex::new(VecDeque::new());

/// No work may still be using it.
pub fn detain(allocation: Arc<Allocation>) {
    // Another process must be told at once that its memory has gone.
    if !matches!(allocation.owner, Owner::Program(_)) || allocation.offer.get().is_some() {
        return;
    }
    let properties = allocation.device.properties();
    if properties.in_process && allocation.kind == Kind::Device {
        drop_pages(allocation.base, allocation.end());
    }
    let mut detained = DETAINED.lock();
    let mut bytes = 0;
    let fits = |earlier: &&Arc<Allocation>| {
        bytes += earlier.size;
        bytes <= properties.memory_bytes / SHARE
    };
    let kept = detained.iter().take(MOST_ALLOCATIONS - 1).take_while(fits).count();
    let released = detained.split_off(kept);
    detained.push_front(allocation);
    drop(detained);
    drop(released);
}

/// Says whether there were any.
pub fn release_all() -> bool {
    let released = std::mem::take(&mut *DETAINED.lock());
    !released.is_empty()
}

fn drop_pages(start: usize, end: usize) {
    let page = rosehip_backend::host::page();
    let (start, end) = (start.next_multiple_of(page), end - end % page);
    if start < end {
        // SAFETY: the pages lie within memory that the program has freed.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
    }
}
