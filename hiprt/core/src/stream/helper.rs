//! The thread that runs a stream's work on the host: callbacks, and waits that the driver cannot do itself.

use crate::lock::{self, Mutex};
use crate::{Error, Result};
use parking_lot::Condvar;
use rosehip_abi::hipErrorOperatingSystem;
use rosehip_backend::{Fence, Gate, Queue};
use std::cell::Cell;
use std::sync::{Arc, mpsc};
use std::time::Duration;

pub type Task = Box<dyn FnOnce() -> Result + Send>;

thread_local! {
    static IS_HELPER: Cell<bool> = const { Cell::new(false) };
}

pub fn in_callback() -> bool {
    IS_HELPER.get()
}

type Job = Box<dyn FnOnce() + Send>;

/// How many threads have lost their stream and wait for another, and the jobs that have been promised to them.
/// Threads are used again because a driver may keep memory for every thread that has ever called it.
/// A condition variable needs a plain lock, and nothing is taken under this one.
static IDLE: parking_lot::Mutex<(usize, Vec<Job>)> = parking_lot::Mutex::new((0, Vec::new()));
static PROMISED: Condvar = Condvar::new();

fn run_on_a_thread(job: Job) -> std::io::Result<()> {
    let mut idle = IDLE.lock();
    if idle.0 > idle.1.len() {
        idle.1.push(job);
        PROMISED.notify_one();
        return Ok(());
    }
    drop(idle);
    let next_job = || {
        let mut idle = IDLE.lock();
        idle.0 += 1;
        PROMISED.wait_while_for(&mut idle, |(_, jobs)| jobs.is_empty(), Duration::from_secs(1));
        idle.0 -= 1;
        idle.1.pop()
    };
    let work = move || [job].into_iter().chain(std::iter::from_fn(next_job)).for_each(|job| job());
    // Callbacks are written for a C thread's stack, which is larger than Rust's default.
    std::thread::Builder::new().name("rosehip-stream".into()).stack_size(8 << 20).spawn(work).map(drop)
}

/// The thread is let go when this is dropped.
pub struct Helper {
    tasks: mpsc::Sender<(Arc<dyn Fence>, Task, Gate)>,
    failure: Arc<Mutex<Option<Error>, { lock::LEAF }>>,
}

impl Helper {
    pub fn start() -> Result<Self> {
        let (tasks, inbox) = mpsc::channel::<(Arc<dyn Fence>, Task, Gate)>();
        let failure = Arc::new(Mutex::new(None));
        let helper = Self { tasks, failure };
        let first_failure = helper.failure.clone();
        let work = move || {
            IS_HELPER.set(true);
            for (earlier_work, task, gate) in inbox {
                if let Err(error) = earlier_work.wait().map_err(Error::from).and_then(|()| task()) {
                    first_failure.lock().get_or_insert(error);
                }
                drop(gate);
            }
        };
        let thread = run_on_a_thread(Box::new(work));
        thread.map_err(Error::no_thread)?;
        Ok(helper)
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
