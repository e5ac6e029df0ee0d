//! Numbered steps in order. A timeline semaphore holds the number of the last that is complete.
//!
//! A step is a submission to the driver, except in a *batch*, where several share one. A wait submits what is open first.
//!
//! A driver may have just one queue for all lines. So a line waits only for work that the driver already has.

use crate::During;
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::slots::{Slot, Slots};
use ash::vk;
use parking_lot::Mutex;
use rosehip_backend::{self as backend, Error, Result};
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// A wait looks this often, in nanoseconds, whether another thread has found the device lost.
const PATIENCE: u64 = 200_000_000;
/// The limits of one submission. The device idles until it comes, and a driver may limit how long it runs.
const MOST_STEPS: usize = 32;
const MOST_THREADS: u64 = 1 << 22;

pub struct Line {
    pub gpu: &'static Gpu,
    queue: &'static Mutex<vk::Queue>,
    semaphore: vk::Semaphore,
    state: Mutex<State>,
}

struct State {
    slots: Slots,
    submitted: u64,
    /// The last of those that have been submitted.
    running: VecDeque<Step>,
    /// What the next step must wait for.
    awaited: Vec<(Arc<Line>, u64)>,
    open: Option<Open>,
    batches: usize,
}

/// The command buffer that holds the last steps, which the driver does not have yet.
struct Open {
    commands: vk::CommandBuffer,
    steps: usize,
    threads: u64,
}

pub struct Batch(Arc<Line>);

impl Drop for Batch {
    fn drop(&mut self) {
        let state = &mut *self.0.state.lock();
        // A failure loses the device.
        _ = self.0.flush(state);
        state.batches -= 1;
    }
}

/// What a step does, with what must last as long as it.
pub enum Work {
    Transfer,
    Dispatch {
        _kernel: Kernel,
        threads: u64,
    },
    /// Where a timestamp goes, and when it was submitted.
    Stamp(Arc<OnceLock<u64>>, Instant),
}

struct Step {
    slot: Slot,
    work: Work,
    awaited: Vec<(Arc<Line>, u64)>,
}

pub struct Fence {
    line: Arc<Line>,
    number: u64,
    time: Arc<OnceLock<u64>>,
}

impl Line {
    pub fn new(gpu: &'static Gpu) -> Result<Arc<Self>> {
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: the description is complete.
        let semaphore =
            unsafe { gpu.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut timeline), None) };
        let semaphore = semaphore.during("making a stream")?;
        let state = State {
            slots: Slots::new(gpu),
            submitted: 0,
            running: VecDeque::new(),
            awaited: Vec::new(),
            open: None,
            batches: 0,
        };
        Ok(Arc::new(Self { gpu, queue: gpu.next_queue(), semaphore, state: Mutex::new(state) }))
    }

    /// Gives the step's number.
    ///
    /// # Safety
    /// `record` adds valid commands, and all that they reach stays alive until they complete.
    pub unsafe fn submit(&self, work: Work, record: impl FnOnce(Slot)) -> Result<u64> {
        let gpu = self.gpu;
        let state = &mut *self.state.lock();
        if state.slots.free.is_empty() {
            self.retire(state, self.completed()?)?;
        }
        if !state.awaited.is_empty() {
            self.flush(state)?;
        }
        let slot = state.slots.take()?;
        if state.open.is_none() {
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: the slot is idle, and the lock keeps its pool.
            gpu.watch("submitting work", || unsafe { gpu.begin_command_buffer(slot.commands, &once) })?;
        }
        let open = state.open.get_or_insert(Open { commands: slot.commands, steps: 0, threads: 0 });
        record(Slot { commands: open.commands, ..slot });
        // SAFETY: the buffer is being recorded.
        unsafe { publish(gpu, open.commands) };
        open.steps += 1;
        if let Work::Dispatch { threads, .. } = work {
            open.threads = open.threads.saturating_add(threads);
        }
        let is_due = matches!(work, Work::Stamp(..)) || open.steps >= MOST_STEPS || open.threads >= MOST_THREADS;
        state.submitted += 1;
        state.running.push_back(Step { slot, work, awaited: std::mem::take(&mut state.awaited) });
        if is_due || state.batches == 0 {
            self.flush(state)?;
        }
        Ok(state.submitted)
    }

    /// Gives the open command buffer to the driver. Only the first of its steps can wait for another line.
    fn flush(&self, state: &mut State) -> Result<()> {
        let Some(open) = state.open.take() else { return Ok(()) };
        let (gpu, first) = (self.gpu, state.running.len() - open.steps);
        let (semaphores, numbers): (Vec<_>, Vec<_>) =
            state.running[first].awaited.iter().map(|(line, number)| (line.semaphore, *number)).unzip();
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; semaphores.len()];
        let (commands, own, own_number) = ([open.commands], [self.semaphore], [state.submitted]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&numbers)
            .signal_semaphore_values(&own_number);
        let request = vk::SubmitInfo::default().wait_semaphores(&semaphores).wait_dst_stage_mask(&stages);
        let request = request.command_buffers(&commands).signal_semaphores(&own).push_next(&mut values);
        // SAFETY: the lock keeps the buffer's pool, and whoever recorded the commands vouches for them.
        let outcome = gpu.watch("submitting work", || unsafe {
            gpu.end_command_buffer(open.commands)?;
            gpu.queue_submit(*self.queue.lock(), &[request], vk::Fence::null())
        });
        outcome.inspect_err(|error| {
            state.submitted -= open.steps as u64;
            state.running.drain(first..).for_each(|step| state.awaited.extend(step.awaited));
            // The callers of a batch's steps have been told that those will run.
            if state.batches > 0 {
                gpu.lose(error.clone());
            }
        })
    }

    /// Until the result is dropped, steps share command buffers.
    pub fn batch(self: &Arc<Self>) -> Batch {
        self.state.lock().batches += 1;
        Batch(self.clone())
    }

    fn completed(&self) -> Result<u64> {
        // SAFETY: the semaphore is live.
        self.gpu.watch("looking at a stream", || unsafe { self.gpu.get_semaphore_counter_value(self.semaphore) })
    }

    /// Takes back the slots of the steps up to this one, which are complete.
    fn retire(&self, state: &mut State, completed: u64) -> Result<()> {
        while state.running.len() as u64 > state.submitted.saturating_sub(completed) {
            let Step { slot, work, .. } = state.running.pop_front().expect("it has a length");
            state.slots.free.push(slot);
            // Nothing asks for the time of a fence that has been dropped.
            if let Work::Stamp(time, submitted) = work
                && Arc::strong_count(&time) > 1
            {
                let (mut ticks, flags) = ([0u64], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
                // SAFETY: the submission has written the query.
                let read = || unsafe { self.gpu.get_query_pool_results(slot.queries, slot.query, &mut ticks, flags) };
                self.gpu.watch("reading a time", read)?;
                self.gpu.clock.lock().iter_mut().for_each(|clock| _ = time.set(clock.nanoseconds(ticks[0], submitted)));
            }
        }
        Ok(())
    }

    fn wait(&self, number: u64) -> Result<()> {
        let (semaphores, numbers) = ([self.semaphore], [number]);
        let request = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&numbers);
        // SAFETY: the semaphore is live.
        let has_come = || match unsafe { self.gpu.wait_semaphores(&request, PATIENCE) } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            other => other.map(|()| true),
        };
        while !self.gpu.watch("waiting for a stream", has_come)? {}
        Ok(())
    }

    /// The number of the last step, which the driver then has.
    pub fn last(&self) -> Result<u64> {
        let state = &mut *self.state.lock();
        self.flush(state).map(|()| state.submitted)
    }

    pub fn reach(&self, number: u64) -> Result<()> {
        self.wait(number)?;
        self.retire(&mut self.state.lock(), number)
    }

    pub fn finish(&self) -> Result<()> {
        let mut state = self.state.lock();
        self.flush(&mut state)?;
        let (last, awaited) = (state.submitted, state.awaited.clone());
        drop(state);
        for (other, number) in awaited {
            other.wait(number)?;
            self.state.lock().awaited.retain(|(line, later)| !Arc::ptr_eq(line, &other) || *later > number);
        }
        self.reach(last)
    }

    pub fn signal(self: &Arc<Self>) -> Result<Fence> {
        let time = Arc::<OnceLock<u64>>::default();
        // SAFETY: the query is the slot's own.
        let number = unsafe {
            self.submit(Work::Stamp(time.clone(), Instant::now()), |Slot { commands, queries, query, .. }| {
                self.gpu.cmd_reset_query_pool(commands, queries, query, 1);
                self.gpu.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, queries, query);
            })
        }?;
        Ok(Fence { line: self.clone(), number, time })
    }

    pub fn wait_for(&self, fence: &Fence) {
        if !std::ptr::eq(self, &*fence.line) {
            let awaited = &mut self.state.lock().awaited;
            match awaited.iter_mut().find(|(line, _)| Arc::ptr_eq(line, &fence.line)) {
                Some((_, number)) => *number = fence.number.max(*number),
                None => awaited.push((fence.line.clone(), fence.number)),
            }
        }
    }
}

/// Puts all later commands, and the host's reads, after those so far.
///
/// # Safety
/// The buffer is being recorded.
unsafe fn publish(gpu: &Gpu, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let later = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ | Access::HOST_WRITE;
    let all = [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(later)];
    let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
    // SAFETY: the caller vouches for the buffer.
    unsafe { gpu.cmd_pipeline_barrier(commands, before, after, vk::DependencyFlags::empty(), &all, &[], &[]) };
}

impl Drop for Line {
    fn drop(&mut self) {
        let last = self.state.get_mut().submitted;
        _ = self.wait(last);
        // SAFETY: its own work is over, and work that waits for it would have kept it.
        unsafe { self.gpu.destroy_semaphore(self.semaphore, None) };
    }
}

impl backend::Fence for Fence {
    fn is_complete(&self) -> Result<bool> {
        Ok(self.line.completed()? >= self.number)
    }

    fn wait(&self) -> Result<()> {
        self.line.reach(self.number)
    }

    fn time(&self) -> Result<u64> {
        self.wait()?;
        self.time.get().copied().ok_or_else(|| Error::Unsupported("the device has no clock".into()))
    }
}
