//! In-order queues, and markers as fences.
//!
//! Commands are enqueued through the loader itself, because opencl3's wrappers make an event for each one.

use crate::During;
use crate::device::Shared;
use crate::kernel::Kernel;
use cl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES, create_command_queue_with_properties};
use cl3::ext::{CL_QUEUE_PRIORITY_HIGH_KHR, CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR};
use opencl3::event::{CL_COMPLETE, create_user_event, release_event, set_user_event_status};
use opencl3::types::{cl_command_queue, cl_event};
use rosehip_backend::{self as backend, Copy, Fill, Gate, Op, Result, own};
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub struct Queue {
    device: Arc<Shared>,
    raw: cl_command_queue,
}

// SAFETY: OpenCL allows a queue to be used from several threads at once.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

#[derive(Clone, Copy)]
enum Walk {
    Copy(Copy),
    Fill(Fill),
}

unsafe extern "C" fn walk(argument: *mut c_void) {
    // SAFETY: the argument is the driver's copy of a `Walk`, whose memory stays alive until the command completes.
    unsafe {
        match argument.cast::<Walk>().read_unaligned() {
            Walk::Copy(copy) => copy.run_here(),
            Walk::Fill(fill) => fill.run_here(),
        }
    }
}

impl Queue {
    pub fn new(device: Arc<Shared>, priority: i32) -> Result<Self> {
        let mut properties = vec![u64::from(CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE];
        if priority != 0 && device.adapter.device.extensions().is_ok_and(|all| all.contains("cl_khr_priority_hints")) {
            let hint = if priority < 0 { CL_QUEUE_PRIORITY_HIGH_KHR } else { CL_QUEUE_PRIORITY_LOW_KHR };
            properties.extend([CL_QUEUE_PRIORITY_KHR, u64::from(hint)]);
        }
        properties.push(0);
        let (context, id) = (device.context.get(), device.adapter.device.id());
        // SAFETY: the device is the context's own, and the list ends with a zero.
        let raw = unsafe { create_command_queue_with_properties(context, id, properties.as_ptr()) };
        Ok(Self { raw: raw.during("clCreateCommandQueueWithProperties")?, device })
    }

    fn flush(&self) -> Result<()> {
        self.device.adapter.loader.clFlush(self.raw).during("clFlush")
    }

    fn enqueue_walk(&self, mut argument: Walk) -> Result<()> {
        let (argument, size) = ((&raw mut argument).cast(), size_of::<Walk>());
        let loader = self.device.adapter.loader;
        loader
            .clEnqueueNativeKernel(self.raw, Some(walk), argument, size, 0, null(), null(), 0, null(), null_mut())
            .during("clEnqueueNativeKernel")
    }

    fn enqueue_wait(&self, event: &Event) -> Result<()> {
        let loader = self.device.adapter.loader;
        loader.clEnqueueBarrierWithWaitList(self.raw, 1, &event.get(), null_mut()).during("enqueuing a wait")?;
        self.flush()
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let (memory, walks) = (&self.device.memory, self.device.adapter.quirks.host_functions);
        // SAFETY: the caller keeps alive everything that the operation reaches.
        let enqueue = |lent: &[usize]| unsafe {
            match op {
                Op::Copy(copy) if walks && copy.runs().len() > 1 => self.enqueue_walk(Walk::Copy(*copy)),
                Op::Fill(fill) if walks && (fill.runs().len() > 1 || fill.pattern.bytes > 1) => {
                    self.enqueue_walk(Walk::Fill(*fill))
                }
                Op::Copy(copy) => copy.runs().try_for_each(|run| memory.copy(self.raw, false, run)),
                Op::Fill(fill) => fill.runs().try_for_each(|run| memory.fill(self.raw, fill.pattern, run)),
                Op::Dispatch(dispatch) => {
                    own::<Kernel>(dispatch.kernel)?.enqueue(&self.device, self.raw, dispatch, lent)
                }
            }
        };
        match &memory.coarse {
            Some(coarse) => coarse.lend(self.raw, op, || Arc::strong_count(&self.device.gates) > 1, enqueue),
            None => enqueue(&[]),
        }?;
        self.flush()
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        let mut runs = copy.runs();
        // SAFETY: the caller vouches for both sides, and the copy is over before this returns.
        unsafe {
            match (runs.next(), runs.len()) {
                (Some(run), 0) if self.device.memory.coarse.is_none() => self.device.memory.copy(self.raw, true, run),
                _ => self.submit(Op::Copy(copy)).and(self.finish()),
            }
        }
    }

    unsafe fn copy_now(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller vouches for both sides, and the quirk that the host can reach them.
        unsafe {
            if !self.device.adapter.quirks.copies_on_host(copy.extent.bytes()) {
                return self.copy_and_wait(copy);
            }
            copy.run_here();
        }
        Ok(())
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        let mut event = null_mut();
        let loader = self.device.adapter.loader;
        loader.clEnqueueMarkerWithWaitList(self.raw, 0, null(), &mut event).during("enqueuing a marker")?;
        let fence = Arc::new(Fence(Event::new(event)));
        if self.device.adapter.quirks.markers_need_flush {
            self.flush()?;
        }
        Ok(fence)
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        self.enqueue_wait(&own::<Fence>(fence)?.0)
    }

    fn gate(&self) -> Result<Gate> {
        let gate = UserEvent::new(&self.device)?;
        self.enqueue_wait(&gate.0)?;
        Ok(Box::new((gate, self.device.gates.clone())))
    }

    fn batch(&self, count: usize) -> Result<Option<Gate>> {
        // Submitting may wait where memory is lent, and would wait for ever behind the gate.
        let adapter = &self.device.adapter;
        if count < adapter.quirks.smallest_batch || adapter.properties.lends_memory {
            return Ok(None);
        }
        // A marker holds back an in-order queue as a barrier does, and PoCL does not link each later command to it.
        let gate = UserEvent::new(&self.device)?;
        adapter
            .loader
            .clEnqueueMarkerWithWaitList(self.raw, 1, &gate.0.get(), null_mut())
            .during("enqueuing a wait")?;
        Ok(Some(Box::new(gate)))
    }

    fn finish(&self) -> Result<()> {
        self.device.adapter.loader.clFinish(self.raw).during("clFinish")
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Err(error) = self.device.adapter.loader.clReleaseCommandQueue(self.raw).during("releasing a queue") {
            log::warn!("{error}");
        }
    }
}

/// opencl3's own event panics if the driver fails to release it.
pub struct Event(ManuallyDrop<opencl3::event::Event>);

impl Event {
    pub fn new(raw: cl_event) -> Self {
        Self(ManuallyDrop::new(opencl3::event::Event::new(raw)))
    }
}

impl std::ops::Deref for Event {
    type Target = opencl3::event::Event;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this holds one reference to the event, and nothing else gives that up.
        if let Err(error) = unsafe { release_event(self.get()) }.during("releasing an event") {
            log::warn!("{error}");
        }
    }
}

struct UserEvent(Event);

impl UserEvent {
    fn new(device: &Shared) -> Result<Self> {
        Ok(Self(Event::new(create_user_event(device.context.get()).during("clCreateUserEvent")?)))
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if let Err(error) = set_user_event_status(self.0.get(), CL_COMPLETE).during("clSetUserEventStatus") {
            log::error!("a stream cannot go on: {error}");
        }
    }
}

struct Fence(Event);

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        match self.0.command_execution_status().during("clGetEventInfo")?.0 {
            failure @ ..0 => Err(failure).during("a command"),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn wait(&self) -> Result<()> {
        self.0.wait().during("clWaitForEvents")
    }

    fn time(&self) -> Result<u64> {
        self.0.profiling_command_end().during("clGetEventProfilingInfo")
    }
}
