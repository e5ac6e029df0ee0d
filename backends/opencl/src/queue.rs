//! In-order queues, and markers as fences.
//!
//! Commands are enqueued through the loader itself, because opencl3's wrappers make an event for each one.

use crate::coarse::Staging;
use crate::device::Shared;
use crate::gates::{Gates, Opening, Shut};
use crate::image::Image;
use crate::kernel::Kernel;
use crate::launches::Launches;
use crate::objects::{Event, Owned};
use crate::{During, first_runs};
use cl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES};
use cl3::ext::{CL_QUEUE_PRIORITY_HIGH_KHR, CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR};
use cl3::types::cl_command_queue;
use rosehip_backend::{self as backend, Copy, Fill, Gate, Op, Result, own};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub struct Queue {
    raw: Owned,
    device: Arc<Shared>,
    pub gates: Gates,
    /// The rest is for coarse memory. These are the gates that the queue's copies to the device lie behind.
    pub gated_uploads: Gates,
    staging: Staging,
}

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
        let raw = Owned::queue(&device.context, device.adapter.device.id(), &properties)?;
        Ok(Self { raw, device, gates: Gates::default(), gated_uploads: Gates::default(), staging: Staging::default() })
    }

    pub fn raw(&self) -> cl_command_queue {
        self.raw.get()
    }

    fn unflushed_marker(&self) -> Result<Event> {
        let loader = self.device.adapter.loader;
        Event::of(|out| loader.clEnqueueMarkerWithWaitList(self.raw(), 0, null(), out).during("enqueuing a marker"))
    }

    /// An event that completes after all the work so far.
    pub fn marker(&self) -> Result<Event> {
        self.unflushed_marker().and_then(|marker| self.flush().map(|()| marker))
    }

    /// Holds back later work until the result is dropped.
    pub fn hold(&self) -> Result<Gate> {
        let gate = UserEvent::new(&self.device)?;
        self.enqueue_wait(&gate.0)?;
        Ok(Box::new(gate))
    }

    /// # Safety
    /// Both sides stay valid until the copy completes.
    pub unsafe fn enqueue_copy(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        copy.runs().try_for_each(|run| unsafe { self.device.memory.copy(self.raw(), false, run) })
    }

    fn gate_to_sleep_on(&self) -> Option<Opening> {
        self.device.adapter.quirks.spins_in_waits.then(|| self.gates.latest()).flatten()
    }

    /// Precedes each call that waits for all the queue's work.
    fn prepare_to_wait(&self) -> Result<()> {
        first_runs::refuse_deadlock(|| self.marker())?;
        self.gate_to_sleep_on().inspect(|gate| _ = gate.wait());
        Ok(())
    }

    fn flush(&self) -> Result<()> {
        self.device.adapter.loader.clFlush(self.raw.get()).during("clFlush")
    }

    fn enqueue_walk(&self, mut argument: Walk) -> Result<()> {
        let (argument, size) = ((&raw mut argument).cast(), size_of::<Walk>());
        let loader = self.device.adapter.loader;
        loader
            .clEnqueueNativeKernel(self.raw.get(), Some(walk), argument, size, 0, null(), null(), 0, null(), null_mut())
            .during("clEnqueueNativeKernel")
    }

    fn enqueue_wait(&self, event: &Event) -> Result<()> {
        let loader = self.device.adapter.loader;
        loader.clEnqueueBarrierWithWaitList(self.raw.get(), 1, &event.get(), null_mut()).during("enqueuing a wait")?;
        self.flush()
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let memory = &self.device.memory;
        let walks = self.device.adapter.quirks.host_functions;
        // SAFETY: the caller keeps alive everything that the operation reaches.
        unsafe {
            if let Some(coarse) = &memory.coarse {
                if let Op::Copy(copy) = op
                    && coarse.is_upload(copy)
                {
                    coarse.note_copy(copy);
                    self.gated_uploads.add(self.gates.shut());
                }
                if let Some(staged) = self.staging.submit(self, coarse, op) {
                    return staged;
                }
            }
            match op {
                Op::Copy(copy) if walks && copy.runs().len() > 1 => self.enqueue_walk(Walk::Copy(*copy)),
                Op::Fill(fill) if walks && (fill.runs().len() > 1 || fill.pattern.bytes > 1) => {
                    self.enqueue_walk(Walk::Fill(*fill))
                }
                Op::Copy(copy) => self.enqueue_copy(copy),
                Op::Fill(fill) => fill.runs().try_for_each(|run| memory.fill(self.raw(), fill.pattern, run)),
                Op::Upload(image, patches) => {
                    let image = own::<Image>(&**image)?;
                    patches.iter().try_for_each(|patch| image.upload(&self.device, self.raw(), patch))
                }
                Op::Dispatch(dispatch) => {
                    let kernel = own::<Kernel>(dispatch.kernel)?;
                    let launch = |lent: &[usize]| kernel.enqueue(&self.device, self.raw(), dispatch, lent);
                    match &memory.coarse {
                        Some(coarse) => coarse.launch(self, &dispatch, launch),
                        None => launch(&[]),
                    }
                }
            }?;
        }
        self.flush()
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        self.prepare_to_wait()?;
        let mut runs = copy.runs();
        // SAFETY: the caller vouches for both sides, and the copy is over before this returns.
        unsafe {
            match (runs.next(), runs.len()) {
                (Some(run), 0) if self.device.memory.coarse.is_none() => {
                    self.device.memory.copy(self.raw.get(), true, run).and(self.device.check())
                }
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
        let marker = self.unflushed_marker()?;
        let gates = if self.device.memory.coarse.is_some() { self.gates.shut() } else { Vec::new() };
        let fence = Arc::new(Fence {
            marker,
            gates,
            slept_on: self.gate_to_sleep_on(),
            launches: self.device.launches.clone(),
        });
        if self.device.adapter.quirks.markers_need_flush {
            self.flush()?;
        }
        Ok(fence)
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        let fence = own::<Fence>(fence)?;
        self.gates.add(fence.gates.iter().cloned());
        self.enqueue_wait(&fence.marker)
    }

    fn gate(&self) -> Result<Gate> {
        let shut = Shut::default();
        self.gates.add([shut.0.clone()]);
        Ok(Box::new((self.hold()?, shut)))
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
            .clEnqueueMarkerWithWaitList(self.raw.get(), 1, &gate.0.get(), null_mut())
            .during("enqueuing a wait")?;
        Ok(Some(Box::new(gate)))
    }

    fn finish(&self) -> Result<()> {
        self.prepare_to_wait()?;
        self.device.adapter.loader.clFinish(self.raw.get()).during("clFinish").and(self.device.check())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // This releases the events of the queue's last launches. The next wait reports any failure.
        _ = self.device.check();
    }
}

struct UserEvent(Event);

impl UserEvent {
    fn new(device: &Shared) -> Result<Self> {
        Event::for_host(&device.context).map(Self)
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if let Err(error) = self.0.complete() {
            log::error!("a stream cannot go on: {error}");
        }
    }
}

struct Fence {
    marker: Event,
    gates: Vec<Opening>,
    slept_on: Option<Opening>,
    launches: Option<Arc<Launches>>,
}

impl Fence {
    fn check(&self) -> Result<()> {
        self.launches.as_ref().map_or(Ok(()), |launches| launches.check())
    }
}

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        self.marker.outcome()?.map_or(Ok(false), |outcome| self.check().and(outcome).map(|()| true))
    }

    fn wait(&self) -> Result<()> {
        first_runs::refuse_deadlock(|| Ok(&self.marker))?;
        self.slept_on.as_ref().inspect(|gate| _ = gate.wait());
        let waited = self.marker.wait();
        self.check().and(waited)
    }

    fn time(&self) -> Result<u64> {
        self.marker.end_time()
    }
}
