//! The thread that runs a stream's work on the host: callbacks, and waits that the driver cannot do itself.

use crate::{Error, Result};
use parking_lot::Mutex;
use rosehip_abi::hipErrorOperatingSystem;
use rosehip_backend::{Fence, Gate, Queue};
use std::cell::Cell;
use std::sync::{Arc, mpsc};

pub type Task = Box<dyn FnOnce() -> Result + Send>;

thread_local! {
    static IS_HELPER: Cell<bool> = const { Cell::new(false) };
}

pub fn in_callback() -> bool {
    IS_HELPER.get()
}

/// The thread ends when this is dropped.
pub struct Helper {
    tasks: mpsc::Sender<(Arc<dyn Fence>, Task, Gate)>,
    failure: Arc<Mutex<Option<Error>>>,
}

impl Helper {
    pub fn start() -> Result<Self> {
        let (tasks, inbox) = mpsc::channel::<(Arc<dyn Fence>, Task, Gate)>();
        let failure = Arc::<Mutex<Option<Error>>>::default();
        let first_failure = failure.clone();
        let work = move || {
            IS_HELPER.set(true);
            for (earlier_work, task, gate) in inbox {
                if let Err(error) = earlier_work.wait().map_err(Error::from).and_then(|()| task()) {
                    first_failure.lock().get_or_insert(error);
                }
                drop(gate);
            }
        };
        // Callbacks are written for a C thread's stack, which is larger than Rust's default.
        let thread = std::thread::Builder::new().name("rosehip-stream".into()).stack_size(8 << 20).spawn(work);
        thread.map_err(|error| Error::loud(hipErrorOperatingSystem, format!("cannot start a thread: {error}")))?;
        Ok(Self { tasks, failure })
    }

    /// Runs `task` after the queue's earlier work and before its later work.
    pub fn run(&self, queue: &dyn Queue, task: Task) -> Result {
        let earlier_work = queue.signal()?;
        let sent = self.tasks.send((earlier_work, task, queue.gate()?));
        sent.map_err(|_| Error::loud(hipErrorOperatingSystem, "the stream's thread has ended"))
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failure.lock().take()
    }
}
