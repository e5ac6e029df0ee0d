//! A list that threads share.
//!
//! It has no gates. A device's lists share an engine, which stops at a wait until it is met. A wait for an event that
//! the host has yet to signal would therefore stop every stream, and deadlock a callback that needs another stream.

use crate::events::Events;
use crate::fence::Fence;
use crate::list::List;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Copy, Op, Result, own};
use std::sync::Arc;

pub struct Queue(Mutex<List>);

impl Queue {
    pub fn new(events: Arc<Events>, priority: i32) -> Result<Self> {
        Ok(Self(Mutex::new(List::new(events, priority)?)))
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let mut list = self.0.lock();
        // SAFETY: the caller keeps alive everything that the operation reaches.
        unsafe {
            match op {
                Op::Copy(copy) => list.copy(copy),
                Op::Fill(fill) => list.fill(fill),
                Op::Upload(image, patches) => list.upload(&**image, patches),
                Op::Dispatch(dispatch) => list.dispatch(dispatch),
            }
        }
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller vouches for both sides, and whatever part was submitted is over before this returns.
        unsafe { self.submit(Op::Copy(copy)) }.and(self.finish())
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::new(Fence(self.0.lock().signal()?)))
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        self.0.lock().wait_for(&own::<Fence>(fence)?.0)
    }

    fn finish(&self) -> Result<()> {
        let end = self.0.lock().end()?;
        end.map_or(Ok(()), |point| point.reach())?;
        // Whoever has the lock may be in a copy that the driver makes on the host, and the next signal will do this.
        if let Some(mut list) = self.0.try_lock() {
            list.retire();
        }
        Ok(())
    }
}
