//! References to a driver's objects. opencl3's own wrappers panic if the driver fails to release one.

use crate::During;
use cl3::command_queue::{create_command_queue_with_properties, release_command_queue};
use cl3::event::{self, CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END};
use cl3::types::{cl_device_id, cl_event};
use rosehip_backend::Result;
use std::ffi::c_void;

type Release = unsafe fn(*mut c_void) -> std::result::Result<(), i32>;

pub struct Owned {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL lets any threads share an object, but for a kernel's arguments, which are kept behind a lock.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// Takes over the reference to a new object, which `release` is the function to give up.
    pub fn new(raw: *mut c_void, release: Release) -> Self {
        Self { raw, release }
    }

    /// `properties` are names and values in turn.
    pub fn queue(context: &Self, device: cl_device_id, properties: &[u64]) -> Result<Self> {
        let properties = [properties, &[0]].concat();
        // SAFETY: the list ends with a zero, and the driver checks that the device is the context's own.
        let raw = unsafe { create_command_queue_with_properties(context.get(), device, properties.as_ptr()) };
        Ok(Self::new(raw.during("clCreateCommandQueueWithProperties")?, release_command_queue))
    }

    pub fn get(&self) -> *mut c_void {
        self.raw
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this holds one reference to the object, and nothing else gives that up.
        if let Err(error) = unsafe { (self.release)(self.raw) }.during("releasing an object") {
            log::warn!("{error}");
        }
    }
}

pub struct Event(Owned);

impl Event {
    /// The event that `enqueue` writes, if it succeeds.
    #[inline(always)]
    pub fn of(enqueue: impl FnOnce(*mut cl_event) -> Result<()>) -> Result<Self> {
        let mut raw = std::ptr::null_mut();
        enqueue(&mut raw).map(|()| Self(Owned::new(raw, event::release_event)))
    }

    /// An event that only [`Event::complete`] completes.
    pub fn for_host(context: &Owned) -> Result<Self> {
        let raw = event::create_user_event(context.get()).during("clCreateUserEvent")?;
        Ok(Self(Owned::new(raw, event::release_event)))
    }

    pub fn complete(&self) -> Result<()> {
        event::set_user_event_status(self.get(), CL_COMPLETE).during("clSetUserEventStatus")
    }

    pub fn get(&self) -> cl_event {
        self.0.get()
    }

    /// It falls from `CL_QUEUED` to `CL_COMPLETE`, or below for a failure.
    pub fn status(&self) -> Result<i32> {
        event::get_event_info(self.get(), CL_EVENT_COMMAND_EXECUTION_STATUS).during("clGetEventInfo").map(i32::from)
    }

    /// Nothing while the command has yet to end, and then whether it succeeded.
    pub fn outcome(&self) -> Result<Option<Result<()>>> {
        Ok(Some(self.status()?).filter(|&status| status <= CL_COMPLETE).map(|end| Some(end).during("a command")))
    }

    pub fn wait(&self) -> Result<()> {
        event::wait_for_events(&[self.get()]).during("clWaitForEvents")
    }

    pub fn end_time(&self) -> Result<u64> {
        let time = event::get_event_profiling_info(self.get(), CL_PROFILING_COMMAND_END);
        time.during("clGetEventProfilingInfo").map(u64::from)
    }
}

/// The length and address of a list of at most one event. An empty list must be null.
pub fn wait_list(event: Option<&Event>) -> (u32, *const cl_event) {
    event.map_or((0, std::ptr::null()), |event| (1, &raw const event.0.raw))
}
