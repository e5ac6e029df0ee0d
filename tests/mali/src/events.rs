//! The real driver starts nothing until its queue is flushed, so a wait for an unflushed command never ends.

use crate::{below, list, violation};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use parking_lot::Mutex;
use std::ffi::c_void;

/// Each event whose queue has not been flushed since, after that queue.
static UNFLUSHED: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

pub fn replace(table: &mut cl_icd_dispatch) {
    table.clEnqueueMarkerWithWaitList = Some(marker);
    table.clEnqueueBarrierWithWaitList = Some(barrier);
    table.clWaitForEvents = Some(wait);
    table.clGetEventInfo = Some(event_info);
    table.clFlush = Some(flush);
    table.clFinish = Some(finish);
}

/// Notes the event, if any, of a command that was enqueued with `status`.
pub unsafe fn enqueued(status: cl_int, queue: cl_command_queue, event: *mut cl_event) -> cl_int {
    // SAFETY: the pointer is null, or the driver has just filled it.
    if let (CL_SUCCESS, Some(&event)) = (status, unsafe { event.as_ref() }) {
        UNFLUSHED.lock().push((queue as usize, event as usize));
    }
    status
}

/// `waiter` is the queue that waits, or null for the host.
pub fn check_flushed(waiter: cl_command_queue, events: &[cl_event]) {
    let is_stuck = |&(queue, event): &(usize, usize)| queue != waiter as usize && events.contains(&(event as cl_event));
    if UNFLUSHED.lock().iter().any(is_stuck) {
        violation("a wait for an event of an unflushed queue would hang");
    }
}

unsafe extern "C" fn marker(
    queue: cl_command_queue,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    // SAFETY: the list and the event are the caller's.
    unsafe {
        check_flushed(queue, list(after, count as usize));
        enqueued(below!(clEnqueueMarkerWithWaitList(queue, count, after, event)), queue, event)
    }
}

/// In a queue that runs in order, a barrier is a marker.
unsafe extern "C" fn barrier(
    queue: cl_command_queue,
    count: cl_uint,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    // SAFETY: the arguments are the caller's.
    unsafe { marker(queue, count, after, event) }
}

unsafe extern "C" fn wait(count: cl_uint, events: *const cl_event) -> cl_int {
    // SAFETY: the list is the caller's.
    check_flushed(std::ptr::null_mut(), unsafe { list(events, count as usize) });
    below!(clWaitForEvents(count, events))
}

unsafe extern "C" fn event_info(
    event: cl_event,
    name: cl_event_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    if name == CL_EVENT_COMMAND_EXECUTION_STATUS {
        check_flushed(std::ptr::null_mut(), &[event]);
    }
    below!(clGetEventInfo(event, name, room, value, size))
}

extern "C" fn flush(queue: cl_command_queue) -> cl_int {
    UNFLUSHED.lock().retain(|&(other, _)| other != queue as usize);
    below!(clFlush(queue))
}

pub extern "C" fn finish(queue: cl_command_queue) -> cl_int {
    flush(queue);
    below!(clFinish(queue))
}
