//! A queue that holds work on the host for as long as it depends on the host.
//!
//! Some drivers cannot be given work that waits for the host. So work behind a closed gate stays here, as does work
//! behind a wait for such work, and whoever opens the gate submits it. The driver only ever waits for work that it has
//! already been given.
//!
//! No thread holds two queues' locks, or one while it waits for a fence.

use crate::latch::Latch;
use crate::{Copy, Dispatch, Error, Fence, Fill, Gate, Image, Kernel, Op, Patch, Queue, Result, Sampled, own};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// If one of a device's queues is of this kind, all are.
pub struct Holding(Arc<Line>);

/// The part of a queue that outlives it while work is held back.
struct Line {
    state: Mutex<State>,
    driver: Box<dyn Queue>,
}

#[derive(Default)]
struct State {
    /// If there are any steps, the first waits for a latch, and that latch will resume this line.
    held: VecDeque<Step>,
    /// The first failure of a step that had been held, and so had no caller to return it to.
    failure: Option<Error>,
}

enum Step {
    Copy(Copy),
    Fill(Fill),
    Upload(Arc<dyn Image>, Vec<Patch>),
    Dispatch(Launch),
    Signal(Arc<Promise>),
    Wait(Arc<Promise>),
    Gate(Arc<Latch<Arc<Line>>>),
}

/// A [`Dispatch`] that owns its parts.
struct Launch {
    kernel: Box<dyn Kernel>,
    parameter: Vec<u8>,
    local_bytes: Option<usize>,
    images: Vec<Sampled>,
    addresses: crate::Addresses,
    groups: [u32; 3],
    group_size: [u32; 3],
}

/// A fence that the driver may not have been asked for yet.
#[derive(Default)]
struct Promise {
    /// Opens once the other fields are set.
    submitted: Latch<Arc<Line>>,
    fence: OnceLock<Result<Arc<dyn Fence>>>,
    earlier_failure: OnceLock<Error>,
}

impl Promise {
    fn fence(&self) -> Result<&dyn Fence> {
        self.fence.wait().as_deref().map_err(Error::clone)
    }

    fn outcome(&self) -> Result<()> {
        self.earlier_failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Step {
    fn of(op: Op<'_>) -> Self {
        match op {
            Op::Copy(copy) => Self::Copy(*copy),
            Op::Fill(fill) => Self::Fill(*fill),
            Op::Upload(image, patches) => Self::Upload(image.clone(), patches.to_vec()),
            Op::Dispatch(Dispatch { kernel, parameter, local_bytes, images, addresses, groups, group_size }) => {
                let (kernel, parameter, images) = (kernel.share(), parameter.to_vec(), images.to_vec());
                Self::Dispatch(Launch { kernel, parameter, local_bytes, images, addresses, groups, group_size })
            }
        }
    }

    /// Whether this cannot be submitted yet, in which case `line` will be resumed when it can.
    fn holds(&self, line: &Arc<Line>) -> bool {
        match self {
            Self::Wait(promise) => promise.submitted.holds(|| line.clone()),
            Self::Gate(latch) => latch.holds(|| line.clone()),
            _ => false,
        }
    }
}

impl Line {
    /// Hands a step to the driver, and adds to `freed` the lines that waited for that.
    fn run(&self, step: &Step, state: &State, freed: &mut Vec<Arc<Line>>) -> Result<()> {
        let op = match step {
            Step::Copy(copy) => Op::Copy(copy),
            Step::Fill(fill) => Op::Fill(fill),
            Step::Upload(image, patches) => Op::Upload(image, patches),
            Step::Dispatch(launch) => {
                let &Launch { ref kernel, ref parameter, local_bytes, ref images, addresses, groups, group_size } =
                    launch;
                Op::Dispatch(Dispatch {
                    kernel: &**kernel,
                    parameter,
                    local_bytes,
                    images,
                    addresses,
                    groups,
                    group_size,
                })
            }
            Step::Signal(promise) => {
                if let Some(error) = &state.failure {
                    _ = promise.earlier_failure.set(error.clone());
                }
                _ = promise.fence.set(self.driver.signal());
                freed.append(&mut promise.submitted.open());
                return promise.fence().map(drop);
            }
            Step::Wait(promise) => return self.driver.wait_for(promise.fence()?).and(promise.outcome()),
            Step::Gate(_) => return Ok(()),
        };
        // SAFETY: operations come only from `submit`, whose caller keeps alive all that they reach.
        unsafe { self.driver.submit(op) }
    }
}

/// Submits all that `lines` can now submit, and all that this frees in turn.
fn resume(mut lines: Vec<Arc<Line>>) {
    while let Some(line) = lines.pop() {
        let mut state = line.state.lock();
        while let Some(step) = state.held.pop_front_if(|step| !step.holds(&line)) {
            if let Err(error) = line.run(&step, &state, &mut lines) {
                state.failure.get_or_insert(error);
            }
        }
    }
}

impl Holding {
    pub fn over(driver: impl Queue + 'static) -> Box<dyn Queue> {
        Box::new(Self(Arc::new(Line { state: Mutex::default(), driver: Box::new(driver) })))
    }

    fn add(&self, step: Step) -> Result<()> {
        let mut state = self.0.state.lock();
        if state.held.is_empty() && !step.holds(&self.0) {
            // No line can be waiting for a fence that has not yet been returned to anyone.
            return self.0.run(&step, &state, &mut Vec::new());
        }
        state.held.push_back(step);
        Ok(())
    }

    /// Waits until the driver has all the work submitted so far, and gives any failure of that.
    fn hand_over(&self) -> Result<()> {
        let mut state = self.0.state.lock();
        if !state.held.is_empty() {
            let promise = Arc::<Promise>::default();
            state.held.push_back(Step::Signal(promise.clone()));
            drop(state);
            promise.fence.wait();
            return promise.outcome();
        }
        state.failure.clone().map_or(Ok(()), Err)
    }
}

impl Queue for Holding {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        let mut state = self.0.state.lock();
        if state.held.is_empty() {
            // SAFETY: the caller's promise is the same.
            return unsafe { self.0.driver.submit(op) };
        }
        state.held.push_back(Step::of(op));
        Ok(())
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        self.hand_over().and(unsafe { self.0.driver.copy_and_wait(copy) })
    }

    fn signal(&self) -> Result<Arc<dyn Fence>> {
        let promise = Arc::<Promise>::default();
        self.add(Step::Signal(promise.clone()))?;
        Ok(Arc::new(Promised(promise)))
    }

    fn wait_for(&self, fence: &dyn Fence) -> Result<()> {
        self.add(Step::Wait(own::<Promised>(fence)?.0.clone()))
    }

    fn gate(&self) -> Result<Gate> {
        let latch = Arc::new(Latch::default());
        self.add(Step::Gate(latch.clone()))?;
        Ok(Box::new(Opener(latch)))
    }

    fn finish(&self) -> Result<()> {
        self.hand_over().and(self.0.driver.finish())
    }
}

struct Promised(Arc<Promise>);

impl Fence for Promised {
    fn is_complete(&self) -> Result<bool> {
        if self.0.fence.get().is_some() && self.0.fence()?.is_complete()? {
            return self.0.outcome().map(|()| true);
        }
        Ok(false)
    }

    fn wait(&self) -> Result<()> {
        self.0.fence()?.wait().and(self.0.outcome())
    }

    fn time(&self) -> Result<u64> {
        self.0.fence()?.time()
    }
}

struct Opener(Arc<Latch<Arc<Line>>>);

impl Drop for Opener {
    fn drop(&mut self) {
        resume(self.0.open());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Notes the address of each fill, and refuses that of zero.
    #[derive(Clone, Default)]
    struct Driver(Arc<Mutex<Vec<usize>>>);

    impl Queue for Driver {
        unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
            let Op::Fill(fill @ Fill { dst: crate::Rows { address: 1.., .. }, .. }) = op else {
                return Err(Error::OutOfMemory);
            };
            self.0.lock().push(fill.dst.address);
            Ok(())
        }

        unsafe fn copy_and_wait(&self, _: &Copy) -> Result<()> {
            Ok(())
        }

        fn signal(&self) -> Result<Arc<dyn Fence>> {
            Ok(Arc::new(self.clone()))
        }

        fn wait_for(&self, _: &dyn Fence) -> Result<()> {
            Ok(())
        }

        fn finish(&self) -> Result<()> {
            Ok(())
        }
    }

    impl Fence for Driver {
        fn is_complete(&self) -> Result<bool> {
            Ok(true)
        }

        fn wait(&self) -> Result<()> {
            Ok(())
        }

        fn time(&self) -> Result<u64> {
            Ok(0)
        }
    }

    fn fill(queue: &dyn Queue, address: usize) {
        // SAFETY: the driver touches no memory.
        unsafe { queue.submit(Op::Fill(&Fill::zeros(address, 1))) }.unwrap();
    }

    /// Fills `address` behind a gate, and 2 on a queue that waits for that. Returns both queues' results.
    fn behind_a_gate(driver: &Driver, address: usize) -> [bool; 2] {
        let [first, second, free] = [(); 3].map(|()| Holding::over(driver.clone()));
        let gate = first.gate().unwrap();
        fill(&*first, address);
        let fence = first.signal().unwrap();
        second.wait_for(&*fence).unwrap();
        fill(&*second, 2);
        fill(&*free, 3);
        assert!(!fence.is_complete().unwrap());
        drop(gate);
        [first, second].map(|queue| queue.finish().is_ok())
    }

    #[test]
    fn only_what_depends_on_a_gate_is_held() {
        let driver = Driver::default();
        assert_eq!(behind_a_gate(&driver, 1), [true; 2]);
        assert_eq!(*driver.0.lock(), [3, 1, 2]);
    }

    #[test]
    fn a_refusal_of_held_work_reaches_every_queue_that_waits_for_it() {
        assert_eq!(behind_a_gate(&Driver::default(), 0), [false; 2]);
    }
}
