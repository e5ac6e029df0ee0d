//! Pinned and managed memory on a driver that has only coarse-grained SVM, such as Mali's.
//!
//! Such memory belongs to one side at a time, and taking it back from the device can discard what the host wrote
//! meanwhile. So it stays mapped for the host, and changes sides as seldom and as briefly as it can. Copies and fills never
//! take it: `staging` does the host's side of those. A kernel is *lent* what `reach` says that it may get to, from when its
//! queue has nothing else to do until it ends, and its caller waits all that time.

mod launches;
mod reach;
mod staging;

pub use staging::Staging;

use crate::During;
use crate::objects::{Event, Owned};
use cl3::OpenClRuntime;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use opencl3::types::cl_command_queue;
use parking_lot::{Mutex, RwLock};
use rosehip_backend::{MemoryKind, Ranges, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub struct Coarse {
    loader: &'static OpenClRuntime,
    /// For the first mapping of an allocation, and its last unmapping.
    queue: Owned,
    allocations: RwLock<Ranges<Arc<Allocation>>>,
    /// The rest, which the host never touches.
    device_memory: RwLock<Ranges<()>>,
}

pub struct Allocation {
    start: usize,
    size: usize,
    /// A kernel could find its address in memory.
    is_exposed: AtomicBool,
    /// Held while it is lent, and while the host works on it for a queue.
    turn: Mutex<()>,
}

impl Coarse {
    pub fn new(loader: &'static OpenClRuntime, queue: Owned) -> Self {
        Self { loader, queue, allocations: RwLock::default(), device_memory: RwLock::default() }
    }

    fn map(&self, queue: cl_command_queue, allocation: &Allocation) -> Result<()> {
        let start = allocation.start as *mut c_void;
        let flags = CL_MAP_READ | CL_MAP_WRITE;
        let size = allocation.size;
        let mapped = Event::of(|out| {
            self.loader.clEnqueueSVMMap(queue, 0, flags, start, size, 0, null(), out).during("clEnqueueSVMMap")
        })?;
        self.loader.clFlush(queue).during("clFlush").and_then(|()| mapped.wait())
    }

    fn unmap(&self, queue: cl_command_queue, allocation: &Allocation) -> Result<()> {
        let start = allocation.start as *mut c_void;
        self.loader.clEnqueueSVMUnmap(queue, start, 0, null(), null_mut()).during("clEnqueueSVMUnmap")
    }

    /// Takes note of a new allocation, and gives it to the host unless it is device memory.
    pub fn adopt(&self, kind: MemoryKind, start: usize, size: usize) -> Result<()> {
        if kind == MemoryKind::Device {
            self.device_memory.write().insert(start, size, ());
            return Ok(());
        }
        // With no concurrent access, HIP lets any running kernel have all managed memory.
        let is_exposed = AtomicBool::new(kind == MemoryKind::Shared);
        let allocation = Allocation { start, size, is_exposed, turn: Mutex::new(()) };
        self.map(self.queue.get(), &allocation)?;
        self.allocations.write().insert(start, size, Arc::new(allocation));
        Ok(())
    }

    /// Makes the allocation that holds `address` ready to be freed. Unless that is device memory, returns its start, and
    /// whether that went well.
    pub fn disown(&self, address: usize) -> Option<(usize, Result<()>)> {
        if self.device_memory.write().remove(address).is_some() {
            return None;
        }
        let allocation = self.allocations.write().remove(address)?;
        // It may be lent to another thread's kernel, which does not use it.
        let _turn = allocation.turn.lock();
        let unmapped = self.unmap(self.queue.get(), &allocation);
        Some((allocation.start, unmapped.and(self.loader.clFinish(self.queue.get()).during("clFinish"))))
    }

    /// Calls `launch`, which puts a kernel on an idle `queue`, with the starts of the allocations that are lent to it.
    /// They must be in the order of their addresses. Returns once the host has them back.
    pub fn lend(
        &self,
        queue: cl_command_queue,
        wanted: &[Arc<Allocation>],
        launch: impl FnOnce(&[usize]) -> Result<()>,
    ) -> Result<()> {
        let _turns: Vec<_> = wanted.iter().map(|allocation| allocation.turn.lock()).collect();
        let mut lent = Vec::new();
        let unmapped = wanted
            .iter()
            .filter(|allocation| self.is_live(allocation))
            .try_for_each(|allocation| self.unmap(queue, allocation).map(|()| lent.push(allocation)));
        let starts: Vec<_> = lent.iter().map(|allocation| allocation.start).collect();
        let launched = unmapped.and_then(|()| launch(&starts));
        lent.into_iter().map(|allocation| self.map(queue, allocation)).fold(launched, Result::and)
    }

    fn holding(&self, address: usize) -> Option<Arc<Allocation>> {
        self.allocations.read().holding(address).cloned()
    }

    /// Whoever has its turn can rely on the answer.
    fn is_live(&self, allocation: &Arc<Allocation>) -> bool {
        self.holding(allocation.start).is_some_and(|live| Arc::ptr_eq(&live, allocation))
    }

    fn is_device_memory(&self, address: usize) -> bool {
        self.device_memory.read().holding(address).is_some()
    }
}
