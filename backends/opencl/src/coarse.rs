//! Pinned and managed memory on a driver that has only coarse-grained SVM, such as Mali's.
//!
//! Such memory belongs to one side at a time. It stays mapped for the host, and is lent to each command that may reach
//! it. Taking it back can discard what the host wrote meanwhile, so the caller waits until the command completes.

use crate::During;
use crate::objects::{Event, Owned, wait_list};
use cl3::OpenClRuntime;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use opencl3::types::cl_command_queue;
use parking_lot::Mutex;
use rosehip_backend::{Op, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a caller waits behind a gate, which may be one that only the caller will open.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Coarse {
    loader: &'static OpenClRuntime,
    /// For the first mapping of an allocation, and its last unmapping.
    queue: Owned,
    /// By their starts.
    allocations: Mutex<BTreeMap<usize, Allocation>>,
}

struct Allocation {
    size: usize,
    /// Completes when the host has it back from the last command that it was lent to.
    returned: Option<Arc<Event>>,
}

impl Coarse {
    pub fn new(loader: &'static OpenClRuntime, queue: Owned) -> Self {
        Self { loader, queue, allocations: Mutex::default() }
    }

    fn map(&self, queue: cl_command_queue, start: usize, size: usize) -> Result<Event> {
        let (start, flags) = (start as *mut c_void, CL_MAP_READ | CL_MAP_WRITE);
        let event = Event::of(|out| {
            self.loader.clEnqueueSVMMap(queue, 0, flags, start, size, 0, null(), out).during("clEnqueueSVMMap")
        })?;
        self.loader.clFlush(queue).during("clFlush").map(|()| event)
    }

    fn unmap(&self, queue: cl_command_queue, start: usize, allocation: &Allocation) -> Result<()> {
        let (count, list) = wait_list(allocation.returned.as_deref());
        self.loader.clEnqueueSVMUnmap(queue, start as *mut c_void, count, list, null_mut()).during("clEnqueueSVMUnmap")
    }

    /// Gives a new allocation to the host.
    pub fn adopt(&self, start: usize, size: usize) -> Result<()> {
        self.map(self.queue.get(), start, size)?.wait()?;
        self.allocations.lock().insert(start, Allocation { size, returned: None });
        Ok(())
    }

    /// Makes the allocation that holds `address` ready to be freed. Returns its start, and whether that went well.
    pub fn disown(&self, address: usize) -> Option<(usize, Result<()>)> {
        let mut allocations = self.allocations.lock();
        let start = holding(&allocations, address)?;
        let allocation = allocations.remove(&start)?;
        drop(allocations);
        Some((
            start,
            self.unmap(self.queue.get(), start, &allocation)
                .and(self.loader.clFinish(self.queue.get()).during("clFinish")),
        ))
    }

    /// Calls `enqueue`, which puts `op` on `queue`, with the starts of the allocations that are lent to it.
    pub fn lend(
        &self,
        queue: cl_command_queue,
        op: Op<'_>,
        any_gate_is_shut: impl Fn() -> bool,
        enqueue: impl FnOnce(&[usize]) -> Result<()>,
    ) -> Result<()> {
        let (mut allocations, mut lent, mut last) = (self.allocations.lock(), Vec::new(), None);
        let unmap = |start| self.unmap(queue, start, &allocations[&start]).map(|()| lent.push(start));
        let mut result = reached(&allocations, op).into_iter().try_for_each(unmap).and_then(|()| enqueue(&lent));
        for start in lent {
            let Some(allocation) = allocations.get_mut(&start) else { continue };
            let mapped = self.map(queue, start, allocation.size).map(|event| last = Some(Arc::new(event)));
            allocation.returned = last.clone();
            result = result.and(mapped);
        }
        drop(allocations);
        result.and(last.map_or(Ok(()), |last| wait(&last, any_gate_is_shut)))
    }
}

/// The start of the allocation at `address`. One just past the end counts, as a kernel may walk back from it.
fn holding(allocations: &BTreeMap<usize, Allocation>, address: usize) -> Option<usize> {
    let (&start, allocation) = allocations.range(..=address).next_back()?;
    (address - start <= allocation.size).then_some(start)
}

/// The starts of the allocations that `op` may reach.
fn reached(allocations: &BTreeMap<usize, Allocation>, op: Op<'_>) -> BTreeSet<usize> {
    let holding = |address| holding(allocations, address);
    match op {
        _ if allocations.is_empty() => BTreeSet::new(),
        Op::Copy(copy) => [copy.dst.address, copy.src.address].into_iter().filter_map(holding).collect(),
        Op::Fill(fill) => holding(fill.dst.address).into_iter().collect(),
        Op::Dispatch(dispatch) if dispatch.loads_addresses => allocations.keys().copied().collect(),
        Op::Dispatch(dispatch) => {
            dispatch.parameter.array_windows().filter_map(|&bytes| holding(usize::from_ne_bytes(bytes))).collect()
        }
    }
}

fn wait(returned: &Event, any_gate_is_shut: impl Fn() -> bool) -> Result<()> {
    let started = Instant::now();
    while any_gate_is_shut() && returned.outcome()?.is_none() {
        if started.elapsed() > PATIENCE {
            log::error!(
                "work on pinned or managed memory waits behind a callback or a value: this device may lose what the \
                 host writes to any part of that memory before the work completes"
            );
            return Ok(());
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    returned.wait()
}
