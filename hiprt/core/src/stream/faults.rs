//! The faults of a stream's work, and which waits return them.
//!
//! A wait *covers* the work before it on its stream, and whatever that work waited for on other streams. Each stream and
//! each recorded event that covers a fault returns it once. After a stream or one of its events has done so, work that
//! is submitted later starts clean, so the device stays usable.

use crate::{Error, Result};
use std::collections::VecDeque;
use std::sync::Arc;

/// A stream remembers this many faults. The oldest that it has returned is forgotten first, and then the newest.
const REMEMBERED: usize = 64;

#[derive(Default)]
pub struct Faults(VecDeque<Fault>);

struct Fault {
    /// The step that failed, or that waited for one that did.
    number: u64,
    /// Streams that inherit the fault share this, by which each knows it.
    error: Arc<Error>,
    /// The last step that had been submitted when a wait first returned it.
    told_at: Option<u64>,
    stream_has_told: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Waiter {
    Stream,
    Event,
}

impl Fault {
    fn is_covered_by(&self, number: u64) -> bool {
        (self.number..=self.told_at.unwrap_or(u64::MAX)).contains(&number)
    }
}

impl Faults {
    pub fn add(&mut self, number: u64, error: Arc<Error>) {
        if self.0.iter().any(|known| Arc::ptr_eq(&known.error, &error)) {
            return;
        }
        self.0.push_back(Fault { number, error, told_at: None, stream_has_told: false });
        if self.0.len() > REMEMBERED {
            let oldest_told = self.0.iter().position(|fault| fault.told_at.is_some());
            self.0.remove(oldest_told.unwrap_or(REMEMBERED));
        }
    }

    /// Those that another stream inherits by waiting for the step of this number. Each says whether it has been told.
    pub fn covered_by(&self, number: u64) -> Vec<(Arc<Error>, bool)> {
        let covered = self.0.iter().filter(|fault| fault.is_covered_by(number));
        covered.map(|fault| (fault.error.clone(), fault.told_at.is_some())).collect()
    }

    /// The result of a wait for the step of this number: the first fault that it covers.
    pub fn tell(&mut self, waiter: Waiter, number: u64, submitted: u64) -> Result {
        let mut first: Option<&Fault> = None;
        for fault in self.0.iter_mut().filter(|fault| fault.number <= number) {
            let has_told = waiter == Waiter::Stream && std::mem::replace(&mut fault.stream_has_told, true);
            if !has_told && fault.is_covered_by(number) {
                fault.told_at.get_or_insert(submitted);
                first = first.filter(|first| first.number <= fault.number).or(Some(fault));
            }
        }
        first.map_or(Ok(()), |fault| Err(Error::clone(&fault.error)))
    }

    /// Whether a wait for the stream has yet to see one.
    pub fn are_pending(&self) -> bool {
        self.0.iter().any(|fault| !fault.stream_has_told)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rosehip_abi::hipErrorAssert;

    fn failing_at(number: u64) -> Faults {
        let mut faults = Faults::default();
        faults.add(number, Error::new(hipErrorAssert, "").into());
        faults
    }

    #[test]
    fn a_wait_before_the_fault_succeeds() {
        assert!(failing_at(2).tell(Waiter::Event, 1, 3).is_ok());
    }

    #[test]
    fn a_stream_tells_once_and_its_earlier_events_still_do() {
        let mut faults = failing_at(1);
        assert!(faults.tell(Waiter::Stream, 2, 2).is_err());
        assert!(faults.tell(Waiter::Stream, 2, 2).is_ok());
        assert!(faults.tell(Waiter::Event, 2, 3).is_err());
        assert!(faults.tell(Waiter::Event, 3, 3).is_ok());
    }

    #[test]
    fn work_that_follows_the_telling_is_clean() {
        let mut faults = failing_at(1);
        assert!(faults.tell(Waiter::Event, 2, 2).is_err());
        assert!(faults.tell(Waiter::Stream, 3, 3).is_ok());
        assert!(!faults.are_pending());
    }

    #[test]
    fn a_new_fault_is_kept_however_many_came_before() {
        let mut faults = Faults::default();
        for number in 1..=3 * REMEMBERED as u64 {
            faults.add(number, Error::new(hipErrorAssert, "").into());
            assert!(faults.tell(Waiter::Stream, number, number).is_err());
        }
        assert_eq!(faults.0.len(), REMEMBERED);
    }
}
