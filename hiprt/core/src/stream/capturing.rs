//! What a stream knows of the capture that takes its commands, and the calls that a capture forbids.

use super::{Command, Stream};
use crate::sessions::{self, Session};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

/// It takes the commands of its streams in place of their queues.
pub trait Recorder: Any + Send + Sync {
    fn session(&self) -> &Session;
    fn add(&self, stream: &Stream, command: Command) -> Result;
    /// The nodes that the stream's next command will follow.
    fn position(&self, stream: &Stream) -> Result<Vec<usize>>;
    /// Makes a stream's later commands follow a position. That draws the stream in, if it is not capturing.
    fn join(self: Arc<Self>, stream: &Arc<Stream>, position: &[usize]) -> Result;
    /// Takes out a stream that is being destroyed.
    fn leave(&self, stream: &Stream);
}

impl Stream {
    pub fn is_capturing(&self) -> bool {
        self.capturing.load(Acquire)
    }

    pub(crate) fn recorder(&self) -> Option<Arc<dyn Recorder>> {
        if self.is_capturing() { self.recorder.lock().clone() } else { None }
    }

    pub(crate) fn set_recorder(&self, mut recorder: Option<Arc<dyn Recorder>>) {
        let mut slot = self.recorder.lock();
        self.capturing.store(recorder.is_some(), Release);
        // The earlier one is dropped after the lock.
        std::mem::swap(&mut *slot, &mut recorder);
    }

    pub(super) fn abandon_capture(&self) {
        if let Some(recorder) = self.recorder() {
            recorder.leave(self);
        }
    }

    /// The captures that work on this stream would have to wait for.
    pub fn implied_captures(&self) -> impl Iterator<Item = Arc<dyn Recorder>> {
        self.followed(Stream::is_capturing).filter_map(|stream| stream.recorder())
    }

    pub(super) fn refuse_implied_captures(&self) -> Result {
        if sessions::any_capture() {
            let spoiled = self.implied_captures().map(|recorder| recorder.session().invalidate()).count();
            ensure!(spoiled == 0, hipErrorStreamCaptureImplicit, "the null stream would wait for a capturing stream");
        }
        Ok(())
    }

    /// Refuses a call that waits for the stream, which no graph could replay.
    pub(crate) fn refuse_capture(&self) -> Result {
        if let Some(recorder) = self.recorder() {
            recorder.session().invalidate();
            return Err(Error::new(hipErrorStreamCaptureUnsupported, "a capturing stream cannot be waited for"));
        }
        self.refuse_implied_captures()
    }
}
