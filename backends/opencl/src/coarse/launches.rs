//! When a kernel can be lent memory.

use super::Coarse;
use crate::queue::Queue;
use rosehip_backend::{Dispatch, Error, Result};
use std::time::{Duration, Instant};

/// How long a caller waits behind a gate, which may be one that only the caller would open.
const PATIENCE: Duration = Duration::from_secs(5);

impl Coarse {
    /// Calls `launch` with the starts of the allocations that the kernel is lent. If there are any, this waits for the
    /// queue's earlier work, which may yet write to them, and then for the kernel.
    pub fn launch(
        &self,
        queue: &Queue,
        dispatch: &Dispatch<'_>,
        launch: impl FnOnce(&[usize]) -> Result<()>,
    ) -> Result<()> {
        // A copy behind a callback has yet to show what addresses it brings.
        let may_learn_more =
            dispatch.addresses.are_loaded && !queue.gated_uploads.shut().is_empty() && self.has_hidden();
        if !may_learn_more && !self.is_reached(dispatch) {
            return launch(&[]);
        }
        let earlier = queue.marker()?;
        let started = Instant::now();
        while !queue.gates.shut().is_empty() {
            if started.elapsed() > PATIENCE {
                return Err(Error::Unsupported(format!(
                    "on this device a kernel that may use pinned or managed memory must end before its launch returns, \
                     and its stream has waited {PATIENCE:?} for a callback or a value"
                )));
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        earlier.wait()?;
        self.lend(queue.raw(), &self.reached(dispatch), launch)
    }
}
