//! Copies and fills of memory that the host has mapped, which the driver must not be given.
//!
//! A thread does the host's side in the queue's order, between a marker and an event that holds back later work. The device
//! copies to or from a buffer of ordinary memory.

use super::Coarse;
use crate::objects::Event;
use crate::queue::Queue;
use rosehip_backend::{Copy, Error, Fill, Op, Result, Rows};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};

type Task = Box<dyn FnOnce() + Send>;

/// One queue's thread. It ends once this is dropped and its tasks are done.
#[derive(Default)]
pub struct Staging(OnceLock<Result<Sender<Task>>>);

#[derive(Clone, Copy)]
enum Work {
    Copy(Copy),
    Fill(Fill),
}

impl Staging {
    /// Gives nothing if the operation touches no mapped memory.
    ///
    /// # Safety
    /// Everything that `op` can reach stays alive until it completes.
    pub unsafe fn submit(&self, queue: &Queue, coarse: &Arc<Coarse>, op: Op<'_>) -> Option<Result<()>> {
        let is_mapped = |side: Rows| coarse.holding(side.address).is_some();
        // SAFETY: the caller's promise is the same.
        unsafe {
            match op {
                Op::Fill(fill) if is_mapped(fill.dst) => Some(self.on_host(queue, coarse, Work::Fill(*fill), None)),
                Op::Copy(copy) if is_mapped(copy.src) || is_mapped(copy.dst) => Some(self.copy(queue, coarse, *copy)),
                _ => None,
            }
        }
    }

    unsafe fn copy(&self, queue: &Queue, coarse: &Arc<Coarse>, copy: Copy) -> Result<()> {
        let [from_device, to_device] = [copy.src, copy.dst].map(|side| coarse.is_device_memory(side.address));
        if !from_device && !to_device {
            // SAFETY: the caller keeps both sides alive.
            return unsafe { self.on_host(queue, coarse, Work::Copy(copy), None) };
        }
        let mut buffer = Vec::<u8>::new();
        buffer.try_reserve_exact(copy.extent.bytes()).map_err(|_| Error::OutOfMemory)?;
        let staged = Rows::dense(buffer.as_mut_ptr() as usize, copy.extent);
        let [first, second] = [Copy { dst: staged, ..copy }, Copy { src: staged, ..copy }];
        // SAFETY: the caller keeps both sides alive, and the buffer outlives both halves.
        let submitted = unsafe {
            if from_device {
                queue.enqueue_copy(&first).and_then(|()| self.on_host(queue, coarse, Work::Copy(second), None))
            } else {
                self.on_host(queue, coarse, Work::Copy(first), Some(second)).and_then(|()| queue.enqueue_copy(&second))
            }
        };
        // If it cannot be known when the device has finished with the buffer, that is never freed.
        let buffer = std::mem::ManuallyDrop::new(buffer);
        let end = queue.marker()?;
        self.send(Box::new(move || {
            _ = end.wait();
            drop(std::mem::ManuallyDrop::into_inner(buffer));
        }))?;
        submitted
    }

    /// `upload` is the copy that will take the result to the device.
    unsafe fn on_host(&self, queue: &Queue, coarse: &Arc<Coarse>, work: Work, upload: Option<Copy>) -> Result<()> {
        let earlier: Event = queue.marker()?;
        let later = queue.hold()?;
        let coarse = coarse.clone();
        self.send(Box::new(move || {
            // Whoever waits for the queue learns of a failure.
            _ = earlier.wait();
            let sides = match work {
                Work::Copy(copy) => [copy.src, copy.dst],
                Work::Fill(fill) => [fill.dst; 2],
            };
            let mut mapped: Vec<_> = sides.iter().filter_map(|side| coarse.holding(side.address)).collect();
            mapped.sort_by_key(|allocation| allocation.start);
            mapped.dedup_by_key(|allocation| allocation.start);
            let _turns: Vec<_> = mapped.iter().map(|allocation| allocation.turn.lock()).collect();
            // SAFETY: the memory is alive until the queue goes on, and none of it is lent while its turn is held.
            unsafe {
                match work {
                    Work::Copy(copy) => copy.run_here(),
                    Work::Fill(fill) => fill.run_here(),
                }
                upload.inspect(|upload| coarse.note_copy(upload));
            }
            drop(later);
        }))
    }

    fn send(&self, task: Task) -> Result<()> {
        let sender = self.0.get_or_init(|| {
            let (sender, tasks) = mpsc::channel::<Task>();
            std::thread::Builder::new()
                .name("rosehip-stage".into())
                .spawn(|| tasks.into_iter().for_each(|task| task()))?;
            Ok(sender)
        });
        sender.clone()?.send(task).map_err(|_| Error::Driver("the thread that copies pinned memory has ended".into()))
    }
}
