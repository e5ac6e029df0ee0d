//! Gives each of PoCL's threads a processor of its own.
//!
//! PoCL wakes all its threads while the one that enqueues is still running. Linux then puts two on one processor, and
//! moves neither when the first thread sleeps. On two cores, most kernels of under a millisecond run on one.
//!
//! `POCL_AFFINITY` would ignore `taskset`, and only the environment can set it. So the threads pin themselves, in host
//! functions that wait for each other. As they wait, no thread can take two.

use crate::During;
use crate::adapter::Adapter;
use crate::objects::Owned;
use cl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROPERTIES};
use parking_lot::{Condvar, Mutex};
use rosehip_backend::Result;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// If some thread has not come by then, the program's own use of OpenCL is keeping it, and none is pinned.
const PATIENCE: Duration = Duration::from_secs(1);

struct Meeting {
    processors: Vec<usize>,
    deadline: Instant,
    arrivals: Mutex<usize>,
    is_complete: Condvar,
}

/// All of the driver's devices share its threads.
static MEETING: OnceLock<Meeting> = OnceLock::new();

/// Does nothing unless the driver has a thread for each processor that this one may use.
pub fn pin_threads(adapter: &Adapter, context: &Owned) -> Result<()> {
    let (processors, threads) = (allowed_processors(), adapter.properties.compute_units as usize);
    if threads != processors.len() || threads == 1 {
        return Ok(());
    }
    let deadline = Instant::now() + PATIENCE;
    if MEETING.set(Meeting { processors, deadline, arrivals: Mutex::new(0), is_complete: Condvar::new() }).is_err() {
        return Ok(());
    }
    let in_any_order = [u64::from(CL_QUEUE_PROPERTIES), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE];
    let queue = Owned::queue(context, adapter.device.id(), &in_any_order)?;
    for _ in 0..threads {
        let loader = adapter.loader;
        loader
            .clEnqueueNativeKernel(queue.get(), Some(attend), null_mut(), 0, 0, null(), null(), 0, null(), null_mut())
            .during("clEnqueueNativeKernel")?;
    }
    adapter.loader.clFlush(queue.get()).during("clFlush")
}

extern "C" fn attend(_: *mut c_void) {
    let Some(Meeting { processors, deadline, arrivals, is_complete }) = MEETING.get() else { return };
    let mut arrivals = arrivals.lock();
    let own = processors[*arrivals];
    *arrivals += 1;
    let is_late = Instant::now() >= *deadline;
    is_complete.notify_all();
    if !is_late
        && !is_complete.wait_while_until(&mut arrivals, |count| *count < processors.len(), *deadline).timed_out()
    {
        // SAFETY: an empty set is all zeros, and the processor came from such a set.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::CPU_SET(own, &mut set);
            libc::sched_setaffinity(0, size_of_val(&set), &set);
        }
    }
}

fn allowed_processors() -> Vec<usize> {
    // SAFETY: an empty set is all zeros, and a failure leaves it so.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        (0..libc::CPU_SETSIZE as usize).filter(|&processor| libc::CPU_ISSET(processor, &set)).collect()
    }
}
