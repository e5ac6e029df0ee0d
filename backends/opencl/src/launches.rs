//! The launches that a device has not been seen to finish.
//!
//! A GPU's driver ends a kernel that faults or runs too long, and only that kernel's own event need say so: `clFinish`
//! and later markers may succeed. So every wait also looks at the launches that it has passed.

use crate::objects::Event;
use cl3::types::cl_command_queue;
use parking_lot::Mutex;
use rosehip_backend::{Error, Result};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

#[derive(Default)]
pub struct Launches(Mutex<State>);

#[derive(Default)]
struct State {
    /// For each queue that has any, the oldest first.
    running: BTreeMap<usize, VecDeque<Launch>>,
    /// OpenCL promises nothing of a context after this, so it is never cleared.
    failure: Option<Error>,
}

struct Launch {
    event: Event,
    kept: Vec<Arc<dyn Send + Sync>>,
}

impl Launches {
    pub fn add(&self, queue: cl_command_queue, event: Event) {
        self.0.lock().running.entry(queue as usize).or_default().push_back(Launch { event, kept: Vec::new() });
    }

    /// Drops `object` once all the launches so far have ended.
    pub fn outlast(&self, object: impl Send + Sync + 'static) {
        let object = Arc::new(object);
        for last in self.0.lock().running.values_mut().filter_map(VecDeque::back_mut) {
            last.kept.push(object.clone());
        }
    }

    /// Forgets the launches that have ended, and says whether any has ever failed.
    pub fn check(&self) -> Result<()> {
        let State { running, failure } = &mut *self.0.lock();
        for launches in running.values_mut() {
            while let Some(outcome) = launches.front().map_or(Ok(None), |launch| launch.event.outcome())? {
                launches.pop_front();
                if let Err(error) = outcome {
                    failure.get_or_insert_with(|| Error::Lost(format!("the driver ended a kernel early: {error}")));
                }
            }
        }
        running.retain(|_, launches| !launches.is_empty());
        failure.clone().map_or(Ok(()), Err)
    }
}
