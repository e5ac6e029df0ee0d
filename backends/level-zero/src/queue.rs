//! Queues, which hold work on the host for as long as it depends on the host.
//!
//! A device's lists share an engine, which stops at a wait until it is met. A wait for an event that the host has yet to
//! signal would therefore stop every stream, and deadlock a callback that needs another stream to progress. So work
//! behind a closed gate stays here, as does work behind a wait for such work, and whoever opens the gate submits it. A
//! device only ever waits for work that it has already been given.
//!
//! No thread holds two queues' locks, or one while it waits for the device.

use crate::events::Events;
use crate::fence::{Fence, Point};
use crate::kernel::{Code, Kernel, Shape};
use crate::latch::Latch;
use crate::list::List;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Copy, Dispatch, Error, Fill, Gate, Op, Result, own};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Queue {
    line: Arc<Line>,
    events: Arc<Events>,
}

/// The part of a queue that outlives it while work is held back.
pub struct Line(Mutex<State>);

struct State {
    list: List,
    /// If there are any steps, the first waits for a latch, and that latch will resume this line.
    held: VecDeque<Step<'static>>,
    /// The first failure of a step that had been held. Every later fence reports it.
    failure: Option<Error>,
}

enum Step<'a> {
    Copy(Copy),
    Fill(Fill),
    Dispatch(Cow<'a, Arc<Code>>, Cow<'a, [u8]>, Shape),
    Signal(Arc<Point>),
    Wait(Arc<Point>),
    Gate(Arc<Latch<Arc<Line>>>),
}

impl Step<'_> {
    fn into_owned(self) -> Step<'static> {
        match self {
            Self::Copy(copy) => Step::Copy(copy),
            Self::Fill(fill) => Step::Fill(fill),
            Self::Dispatch(code, parameter, shape) => {
                Step::Dispatch(Cow::Owned(code.into_owned()), Cow::Owned(parameter.into_owned()), shape)
            }
            Self::Signal(point) => Step::Signal(point),
            Self::Wait(point) => Step::Wait(point),
            Self::Gate(latch) => Step::Gate(latch),
        }
    }

    /// Whether this cannot be submitted yet, in which case `line` will be resumed when it can.
    fn holds(&self, line: &Arc<Line>) -> bool {
        match self {
            Self::Wait(point) => point.submitted.holds(|| line.clone()),
            Self::Gate(latch) => latch.holds(|| line.clone()),
            _ => false,
        }
    }
}

impl State {
    /// Hands a step to the driver, and adds to `freed` the lines that waited for that.
    fn run(&mut self, step: &Step<'_>, freed: &mut Vec<Arc<Line>>) -> Result<()> {
        match step {
            // SAFETY: these three are made only by `submit`, whose caller keeps alive all that they reach.
            Step::Copy(copy) => unsafe { self.list.copy(copy) },
            // SAFETY: as above.
            Step::Fill(fill) => unsafe { self.list.fill(fill) },
            // SAFETY: as above.
            Step::Dispatch(code, parameter, shape) => unsafe { self.list.dispatch(code, parameter, *shape) },
            Step::Signal(point) => {
                let result = self.list.signal(point);
                if let Err(error) = &result {
                    _ = point.refusal.set(error.clone());
                }
                if let Some(error) = &self.failure {
                    _ = point.earlier_failure.set(error.clone());
                }
                freed.append(&mut point.submitted.open());
                result
            }
            Step::Wait(point) => self.list.wait_for(point),
            Step::Gate(_) => Ok(()),
        }
    }
}

/// Submits all that `lines` can now submit, and all that this frees in turn.
fn resume(mut lines: Vec<Arc<Line>>) {
    while let Some(line) = lines.pop() {
        let mut state = line.0.lock();
        while let Some(step) = state.held.pop_front_if(|step| !step.holds(&line)) {
            if let Err(error) = state.run(&step, &mut lines) {
                state.failure.get_or_insert(error);
            }
        }
    }
}

impl Queue {
    pub fn new(events: Arc<Events>, priority: i32) -> Result<Self> {
        let state = State { list: List::new(events.clone(), priority)?, held: VecDeque::new(), failure: None };
        Ok(Self { line: Arc::new(Line(Mutex::new(state))), events })
    }

    fn add(&self, step: Step<'_>) -> Result<()> {
        let mut state = self.line.0.lock();
        if state.held.is_empty() && !step.holds(&self.line) {
            // No line can be waiting for a point that has not yet been returned to anyone.
            return state.run(&step, &mut Vec::new());
        }
        state.held.push_back(step.into_owned());
        Ok(())
    }

    fn point(&self) -> Result<Arc<Point>> {
        let point = Arc::new(Point::new(self.events.take()?));
        self.add(Step::Signal(point.clone())).map(|()| point)
    }

    fn dispatch<'a>(&self, dispatch: Dispatch<'a>) -> Result<Step<'a>> {
        let Dispatch { kernel, parameter, local_bytes, groups, group_size, .. } = dispatch;
        let most = self.events.site.facts.most_groups;
        if groups.iter().zip(most).any(|(&count, most)| count > most) {
            return Err(Error::Unsupported(format!("a launch has {groups:?} groups, and the device allows {most:?}")));
        }
        let code = Cow::Borrowed(&own::<Kernel>(kernel)?.0);
        Ok(Step::Dispatch(code, Cow::Borrowed(parameter), Shape { local_bytes, groups, group_size }))
    }
}

impl backend::Queue for Queue {
    unsafe fn submit(&self, op: Op<'_>) -> Result<()> {
        self.add(match op {
            Op::Copy(copy) => Step::Copy(*copy),
            Op::Fill(fill) => Step::Fill(*fill),
            Op::Dispatch(dispatch) => self.dispatch(dispatch)?,
        })
    }

    unsafe fn copy_and_wait(&self, copy: &Copy) -> Result<()> {
        // SAFETY: the caller vouches for both sides, and whatever part was submitted is over before this returns.
        unsafe { self.submit(Op::Copy(copy)) }.and(self.finish())
    }

    fn signal(&self) -> Result<Arc<dyn backend::Fence>> {
        Ok(Arc::new(Fence(self.point()?)))
    }

    fn wait_for(&self, fence: &dyn backend::Fence) -> Result<()> {
        self.add(Step::Wait(own::<Fence>(fence)?.0.clone()))
    }

    fn gate(&self) -> Result<Gate> {
        let latch = Arc::new(Latch::default());
        self.add(Step::Gate(latch.clone()))?;
        Ok(Box::new(Opener(latch)))
    }

    fn finish(&self) -> Result<()> {
        let result = self.point()?.wait();
        // Whoever has the lock may be in a copy that the driver makes on the host, and the next signal will do this.
        if let Some(mut state) = self.line.0.try_lock() {
            state.list.retire();
        }
        result
    }
}

struct Opener(Arc<Latch<Arc<Line>>>);

impl Drop for Opener {
    fn drop(&mut self) {
        resume(self.0.open());
    }
}
