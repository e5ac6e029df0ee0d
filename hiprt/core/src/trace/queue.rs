//! A queue that puts a fence on each side of every operation, to time it on the device's clock.

use super::{TRACE, Trace, address, naming};
use crate::lock::{self, Mutex};
use rosehip_backend::{Copy, Fence, Gate, Op, Queue, Result};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const KERNEL: &str = "kernel";

/// A stream's row in the timeline.
#[derive(Clone, Copy)]
struct Track {
    place: (usize, usize),
    /// One moment, by the timeline's clock and by the device's.
    origin: (Duration, u64),
}

struct Operation {
    track: Track,
    category: &'static str,
    name: String,
    fences: [Arc<dyn Fence>; 2],
}

/// The operations whose times have not been written, the oldest first.
#[derive(Default)]
pub struct Running(Mutex<VecDeque<Operation>, { lock::TRACED_WORK }>);

struct Traced {
    queue: Box<dyn Queue>,
    trace: &'static Trace,
    track: Track,
}

/// A new stream's queue, which shows in the timeline if there is one.
pub fn traced(queue: Box<dyn Queue>, device: usize, device_name: &str, is_null: bool) -> Result<Box<dyn Queue>> {
    static STREAMS: AtomicUsize = AtomicUsize::new(1);
    let Some(trace) = TRACE.get() else { return Ok(queue) };
    let place = (device + 1, if is_null { 0 } else { STREAMS.fetch_add(1, Relaxed) });
    let name = if is_null { "Null stream".into() } else { format!("Stream {}", place.1) };
    trace.event(&naming("process_name", place, &format!("Device {device}: {device_name}")));
    trace.event(&naming("thread_name", place, &name));
    let fence = queue.signal()?;
    fence.wait()?;
    Ok(Box::new(Traced { queue, trace, track: Track { place, origin: (trace.started.elapsed(), fence.time()?) } }))
}

impl Running {
    pub fn collect(&self, trace: &Trace) {
        // One that has failed will never have a time.
        let is_over = |operation: &mut Operation| operation.fences[1].is_complete().unwrap_or(true);
        let mut running = self.0.lock();
        while let Some(Operation { track, category, name, fences }) = running.pop_front_if(is_over) {
            let [Ok(start), Ok(end)] = fences.map(|fence| fence.time()) else { continue };
            let since_origin = Duration::from_nanos(start.saturating_sub(track.origin.1));
            let length = Duration::from_nanos(end.saturating_sub(start));
            trace.slice(track.place, category, &name, track.origin.0 + since_origin, length);
            if category == KERNEL {
                let mut totals = trace.totals.lock();
                let (launches, time) = totals.entry(name).or_default();
                (*launches, *time) = (*launches + 1, *time + length);
            }
        }
    }
}

impl Traced {
    fn time(&self, op: Op<'_>, run: impl FnOnce() -> Result<()>) -> Result<()> {
        let (category, name) = match op {
            Op::Copy(copy) => ("copy", format!("Copy of {} bytes", copy.extent.bytes())),
            Op::Fill(fill) => ("fill", format!("Fill of {} bytes", fill.extent.bytes())),
            Op::Upload(..) => ("copy", "Copy to an image".into()),
            Op::Dispatch(dispatch) => {
                (KERNEL, self.trace.kernels.lock().get(&address(dispatch.kernel)).cloned().unwrap_or_default())
            }
        };
        let start = self.queue.signal()?;
        run()?;
        let fences = [start, self.queue.signal()?];
        self.trace.running.0.lock().push_back(Operation { track: self.track, category, name, fences });
        self.trace.running.collect(self.trace);
        Ok(())
    }
}

impl Queue for Traced {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        self.time(op, || unsafe { self.queue.submit(op) })
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same. The second wait is for the fence.
        self.time(Op::Copy(copy), || unsafe { self.queue.copy_and_wait(copy) }).and(self.queue.finish())
    }

    fn signal(&self) -> Result<Arc<dyn Fence>> {
        self.queue.signal()
    }

    fn wait_for(&self, fence: &dyn Fence) -> Result<()> {
        self.queue.wait_for(fence)
    }

    fn gate(&self) -> Result<Gate> {
        self.queue.gate()
    }

    fn finish(&self) -> Result<()> {
        self.queue.finish()
    }
}
