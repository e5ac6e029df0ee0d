//! Pinned and managed memory on a driver that has only coarse-grained SVM, such as Mali's.
//!
//! Such memory belongs to one side at a time. It stays mapped for the host, and is lent to each command that may reach
//! it. Taking it back can discard what the host wrote meanwhile, so the caller waits until the command completes.

use crate::During;
use cl3::OpenClRuntime;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use opencl3::types::cl_command_queue;
use parking_lot::Mutex;
use rosehip_backend::{Op, Result};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

pub struct Coarse {
    loader: &'static OpenClRuntime,
    /// For the first mapping of an allocation, and its last unmapping.
    queue: CommandQueue,
    /// The size of each allocation, by its start.
    sizes: Mutex<BTreeMap<usize, usize>>,
    /// Held while anything is lent. It is taken before `sizes`.
    lending: Mutex<()>,
}

impl Coarse {
    pub fn new(loader: &'static OpenClRuntime, context: &Context) -> Result<Self> {
        let queue = CommandQueue::create_default_with_properties(context, 0, 0).during("creating a queue")?;
        Ok(Self { loader, queue, sizes: Mutex::default(), lending: Mutex::default() })
    }

    fn map(&self, queue: cl_command_queue, (start, size): (usize, usize)) -> Result<()> {
        let (start, flags) = (start as *mut c_void, CL_MAP_READ | CL_MAP_WRITE);
        self.loader.clEnqueueSVMMap(queue, 0, flags, start, size, 0, null(), null_mut()).during("clEnqueueSVMMap")
    }

    fn unmap(&self, queue: cl_command_queue, start: usize) -> Result<()> {
        self.loader.clEnqueueSVMUnmap(queue, start as *mut c_void, 0, null(), null_mut()).during("clEnqueueSVMUnmap")
    }

    fn finish(&self, queue: cl_command_queue) -> Result<()> {
        self.loader.clFinish(queue).during("clFinish")
    }

    /// Gives a new allocation to the host.
    pub fn adopt(&self, start: usize, size: usize) -> Result<()> {
        self.map(self.queue.get(), (start, size)).and(self.finish(self.queue.get()))?;
        self.sizes.lock().insert(start, size);
        Ok(())
    }

    /// Makes an allocation ready to be freed.
    pub fn disown(&self, start: usize) -> Result<()> {
        let _lending = self.lending.lock();
        self.sizes.lock().remove(&start);
        self.unmap(self.queue.get(), start).and(self.finish(self.queue.get()))
    }

    /// The start and size of each allocation that `op` may reach.
    fn reached_by(&self, op: Op<'_>) -> BTreeMap<usize, usize> {
        let sizes = self.sizes.lock();
        // An address just past the end counts, as a kernel may walk back from it.
        let holding = |address: usize| {
            let (&start, &size) = sizes.range(..=address).next_back()?;
            (address - start <= size).then_some((start, size))
        };
        match op {
            _ if sizes.is_empty() => BTreeMap::new(),
            Op::Copy(copy) => [copy.dst.address, copy.src.address].into_iter().filter_map(holding).collect(),
            Op::Fill(fill) => holding(fill.dst.address).into_iter().collect(),
            Op::Dispatch(dispatch) if dispatch.loads_addresses => sizes.clone(),
            Op::Dispatch(dispatch) => {
                dispatch.parameter.array_windows().filter_map(|&bytes| holding(usize::from_ne_bytes(bytes))).collect()
            }
        }
    }

    /// Calls `enqueue`, which puts `op` on `queue`, with the starts of the allocations that are lent to it.
    pub fn lend(
        &self,
        queue: cl_command_queue,
        op: Op<'_>,
        enqueue: impl FnOnce(&[usize]) -> Result<()>,
    ) -> Result<()> {
        if self.reached_by(op).is_empty() {
            return enqueue(&[]);
        }
        // Earlier work may be waiting for another queue that needs the lock.
        self.finish(queue)?;
        let _lending = self.lending.lock();
        let (reached, mut lent) = (self.reached_by(op), Vec::new());
        let unmapped = reached.keys().try_for_each(|&start| self.unmap(queue, start).map(|()| lent.push(start)));
        let result = unmapped.and_then(|()| enqueue(&lent));
        lent.iter()
            .map(|start| self.map(queue, (*start, reached[start])))
            .fold(result, Result::and)
            .and(self.finish(queue))
    }
}
