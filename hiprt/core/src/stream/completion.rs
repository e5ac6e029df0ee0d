//! What follows once work is known to be complete: its memory is let go, its text printed, and its faults returned.

use super::faults::Waiter;
use super::helper::Helper;
use super::{Mark, State, Stream};
use crate::lock::MutexGuard;
use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

impl Stream {
    /// Notes that the work up to `number` is complete, and drops what it held.
    pub(super) fn release(&self, number: u64) -> Result {
        self.completed.fetch_max(number, Release);
        if !self.untidy.load(Acquire) {
            return Ok(());
        }
        let mut state = self.state.lock();
        let passed = state.checkpoints.partition_point(|(step, _)| *step <= number);
        state.checkpoints.drain(..passed);
        let passed = state.held.partition_point(|(step, _)| *step <= number);
        let released: Vec<_> = state.held.drain(..passed).collect();
        // A wait stays listed until its faults are this stream's, so that no other thread finds neither.
        while let Some((step, mark)) = state.awaited.front().filter(|(step, _)| *step <= number).cloned() {
            let faults = MutexGuard::unlocked(&mut state, || mark.faults())?;
            state.awaited.pop_front_if(|(front, _)| *front == step);
            faults.into_iter().for_each(|(error, _)| self.add_fault(&mut state, step, error));
            MutexGuard::unlocked(&mut state, || drop(mark));
        }
        drop(state);
        drop(released);
        Ok(())
    }

    /// Takes the text and the faults of the kernels that are known to be complete.
    pub(super) fn collect(&self, state: &mut State) -> Result {
        self.read_ledgers(state);
        let Some(reports) = &mut state.reports else { return Ok(()) };
        let report = reports.collect(self.completed.load(Acquire))?;
        report.print();
        report.faults.into_iter().for_each(|(number, error)| self.add_fault(state, number, error.into()));
        Ok(())
    }

    /// The state must be locked, so that the stream cannot be found tidy meanwhile.
    pub(super) fn add_fault(&self, _: &mut State, number: u64, error: Arc<Error>) {
        self.faults.lock().add(number, error);
        self.may_fault.store(true, Release);
        self.untidy.store(true, Release);
    }

    /// Ends a wait for the stream that has seen the work up to `number` complete.
    pub(super) fn settle(&self, number: u64) -> Result {
        self.settle_for(Some(Waiter::Stream), number.max(self.completed.load(Acquire)))
    }

    /// Like [`Stream::release`], and delivers what the work printed. Returns a fault only to a `waiter`.
    pub(super) fn settle_for(&self, waiter: Option<Waiter>, number: u64) -> Result {
        self.release(number)?;
        if !self.untidy.load(Acquire) && !self.may_fault.load(Acquire) {
            return Ok(());
        }
        let mut state = self.state.lock();
        self.collect(&mut state)?;
        let submitted = self.submitted.load(Acquire);
        let mut faults = self.faults.lock();
        let fault = waiter.map_or(Ok(()), |waiter| faults.tell(waiter, number, submitted));
        let has_more = submitted > number || !state.held.is_empty() || faults.are_pending();
        drop(faults);
        self.untidy.store(has_more, Release);
        let failure = state.helper.as_ref().and_then(Helper::take_failure);
        let companions = state.companions.clone();
        let scratch = if submitted <= number { state.take_large_scratch() } else { None };
        drop(state);
        scratch.into_iter().for_each(|piece| self.roster.idle_scratch.add(piece));
        // Everything on a companion is followed by a wait here, so it is complete when this stream is.
        let idle = companions.iter().filter(|_| !self.is_ahead_of(0));
        idle.map(|companion| companion.drain()).fold(fault.and(failure.map_or(Ok(()), Err)), Result::and)
    }
}

impl Mark {
    /// The faults that the work before the mark, which is complete, passes on to a stream that waits for it. Each says
    /// whether the program has been told of it.
    pub(super) fn faults(&self) -> Result<Vec<(Arc<Error>, bool)>> {
        let stream = &self.stream;
        stream.completed.fetch_max(self.number, Release);
        if !stream.may_fault.load(Acquire) {
            return Ok(Vec::new());
        }
        stream.release(self.number)?;
        stream.collect(&mut stream.state.lock())?;
        Ok(stream.faults.lock().covered_by(self.number))
    }
}
