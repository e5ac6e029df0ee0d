//! Lets many work-groups run at once, as they do on a GPU. The driver below runs only one for each core.
//!
//! A kernel that draws tickets does not care which work-group it is. So each can be launched by itself, on a thread of its
//! own, and more threads start whenever none has finished for a while.

use crate::below;
use crate::memory::{Events, enqueue};
use opencl_sys::*;
use rosehip_image::launch::Header;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;
use std::time::Duration;

/// A larger launch is left to the driver, which starts work-groups far faster.
const MOST_GROUPS: usize = 256;
const STALL: Duration = Duration::from_millis(10);
/// `CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL`: a command runs on the thread that enqueues it.
const ON_THIS_THREAD: cl_queue_properties = 1 << 31;

/// Runs a launch in the queue's order, if it suits. Otherwise gives nothing.
///
/// # Safety
/// The events are the caller's.
pub unsafe fn launch(
    queue: cl_command_queue,
    kernel: cl_kernel,
    parameter: &[u8],
    group_size: &[usize],
    events: Events,
) -> Option<cl_int> {
    let header: Header = bytemuck::try_pod_read_unaligned(parameter.get(..size_of::<Header>())?).ok()?;
    let groups = header.workers as usize;
    let draws_tickets = header.scratch != 0 && header.slot_bytes == 0;
    if !draws_tickets || !(2..=MOST_GROUPS).contains(&groups) {
        return None;
    }
    let [context, device] = [CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE].map(|name| {
        let mut handle = 0usize;
        below!(clGetCommandQueueInfo(queue, name, size_of::<usize>(), (&raw mut handle).cast(), null_mut()));
        handle
    });
    // The copy keeps the arguments as they are now.
    let kernel = below!(clCloneKernel(kernel, null_mut())) as usize;
    let launch = Launch { context, device, kernel, items: group_size[0], left: AtomicUsize::new(groups) };
    // SAFETY: the events are the caller's.
    Some(unsafe { enqueue(queue, false, events, move || launch.run(groups)) })
}

struct Launch {
    context: usize,
    device: usize,
    kernel: usize,
    items: usize,
    /// The work-groups that have yet to start.
    left: AtomicUsize,
}

impl Launch {
    fn run(&self, groups: usize) {
        let (finished, endings) = mpsc::channel();
        std::thread::scope(|scope| {
            let start_thread = || {
                let thread = std::thread::Builder::new().stack_size(64 << 20);
                thread.spawn_scoped(scope, || self.run_groups(&finished)).expect("a thread can start");
            };
            start_thread();
            let mut threads = 1;
            for _ in 0..groups {
                while endings.recv_timeout(STALL).is_err() {
                    let more = threads.min(self.left.load(SeqCst));
                    (0..more).for_each(|_| start_thread());
                    threads += more;
                }
            }
        });
        below!(clReleaseKernel(self.kernel as cl_kernel));
    }

    fn run_groups(&self, finished: &mpsc::Sender<()>) {
        let properties = [CL_QUEUE_PROPERTIES.into(), ON_THIS_THREAD, 0];
        let queue = below!(clCreateCommandQueueWithProperties(
            self.context as _,
            self.device as _,
            properties.as_ptr(),
            null_mut()
        ));
        while self.left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            let size = &raw const self.items;
            let status =
                below!(clEnqueueNDRangeKernel(queue, self.kernel as _, 1, null(), size, size, 0, null(), null_mut()));
            assert_eq!([status, below!(clFinish(queue))], [CL_SUCCESS; 2]);
            _ = finished.send(());
        }
        below!(clReleaseCommandQueue(queue));
    }
}
