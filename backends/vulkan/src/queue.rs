//! A stream's queue.
//!
//! [`Direct`] gives work to the driver. [`Holding`] keeps back what must wait for the host. [`Queue`] adds the copies to
//! and from memory that the driver does not know: each is a gate, behind which a thread makes the copy in its turn. A small
//! one from pageable memory needs neither, since its bytes go in the commands.

use crate::commands::MOST_WRITTEN_BYTES;
use crate::device::Shared;
use crate::line::{Fence, Line};
use rosehip_backend::{self as backend, Copy, Error, Gate, Holding, Op, Result, Rows, own};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::JoinHandle;

struct Direct {
    shared: &'static Shared,
    line: Arc<Line>,
}

fn fits_in_commands(copy: &Copy) -> bool {
    copy.is_from_pageable && copy.runs().len() == 1 && copy.extent.bytes() <= MOST_WRITTEN_BYTES
}

impl backend::Queue for Direct {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let Self { shared: Shared { memory, .. }, line } = self;
        let site = |pointer| memory.find(pointer).ok_or_else(|| Error::Driver("the memory has been freed".into()));
        // SAFETY: the caller keeps alive everything that the operation reaches.
        unsafe {
            match op {
                Op::Copy(copy) if fits_in_commands(copy) => {
                    let bytes = std::slice::from_raw_parts(copy.src.address as *const u8, copy.extent.bytes());
                    line.write(site(copy.dst.address)?, copy.dst.address, bytes)
                }
                Op::Copy(copy) => line.copy(site(copy.dst.address)?, site(copy.src.address)?, copy.runs()),
                Op::Fill(fill) => line.fill(site(fill.dst.address)?, fill),
                Op::Upload(_, []) => Ok(()),
                Op::Upload(image, patches) => line.upload(own(&**image)?, site(patches[0].src)?, patches),
                Op::Dispatch(dispatch) => line.dispatch(dispatch, memory.window.bias),
            }
        }
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.shared.staging.copy(&self.shared.memory, &self.line, copy) }
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::new(self.line.signal()?))
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        self.line.wait_for(own::<Fence>(fence)?);
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        self.line.finish()
    }
}

/// A copy, what it follows, and what holds back the work after it.
type Errand = (Copy, Arc<dyn backend::Fence>, Gate);

type Helper = (mpsc::Sender<Errand>, JoinHandle<()>);

pub struct Queue {
    shared: &'static Shared,
    line: Arc<Line>,
    held: Box<dyn backend::Queue>,
    helper: OnceLock<Result<Helper>>,
}

impl Queue {
    pub fn new(shared: &'static Shared) -> Result<Self> {
        let line = Line::new(shared.gpu)?;
        Ok(Self { shared, held: Holding::over(Direct { shared, line: line.clone() }), line, helper: OnceLock::new() })
    }

    fn start_helper(&self) -> Result<Helper> {
        let (Shared { gpu, memory, staging, .. }, line) = (self.shared, self.line.clone());
        let (sender, errands) = mpsc::channel::<Errand>();
        let thread = std::thread::Builder::new().name("rosehip-copy".into()).spawn(move || {
            for (copy, earlier, _gate) in errands {
                // SAFETY: whoever submitted the copy keeps both sides until the gate has opened.
                let outcome = earlier.wait().and_then(|()| unsafe { staging.copy(memory, &line, &copy) });
                // No caller is left to tell, and later work must not seem to have had its input.
                outcome.unwrap_or_else(|error| gpu.lose(error));
            }
        })?;
        Ok((sender, thread))
    }
}

/// The helper must not be the last to hold the line, or it could destroy that while the process ends.
impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(Ok((errands, thread))) = self.helper.take() {
            drop(errands);
            _ = thread.join();
        }
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let memory = &self.shared.memory;
        let is_known = |side: Rows| memory.find(side.address).is_some();
        match op {
            Op::Copy(copy) if !is_known(copy.dst) || !fits_in_commands(copy) && !is_known(copy.src) => {
                let (errands, _) = self.helper.get_or_init(|| self.start_helper()).as_ref().map_err(Error::clone)?;
                let errand = (*copy, self.held.signal()?, self.held.gate()?);
                return errands.send(errand).map_err(|_| Error::Driver("the thread for copies has ended".into()));
            }
            Op::Dispatch(dispatch) => memory.check(&dispatch)?,
            _ => {}
        }
        // SAFETY: the caller's promise is the same.
        unsafe { self.held.submit(op) }
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.held.copy_and_wait(copy) }
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        self.held.signal()
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        self.held.wait_for(fence)
    }

    fn gate(&self) -> Result<Gate> {
        self.held.gate()
    }

    fn batch(&self, _: usize) -> Result<Option<Gate>> {
        Ok(Some(Box::new(self.line.batch())))
    }

    fn finish(&self) -> Result<()> {
        self.held.finish()
    }
}
