//! A stream's kernels, and the memory that it lends them.

use super::reports::Reports;
use super::{Command, State, Stream};
use crate::code::Launch;
use crate::memory::Block;
use crate::{Result, runtime};
use bytemuck::bytes_of;
use rosehip_backend::{self as backend, Dispatch, MemoryKind, Op};
use rosehip_image::launch::{self, Header};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

/// The size of each piece of memory for parameters.
const LODGED_WORDS: usize = 1024;
const _: () = assert!(size_of::<Header>() + launch::MAX_INLINE_ARGUMENT_BYTES as usize <= 8 * LODGED_WORDS);

impl Stream {
    /// [`Stream::enqueue`] for the commonest command, without the cost of moving it.
    pub fn launch(self: &Arc<Self>, launch: &Launch) -> Result {
        if self.capturing.load(Acquire) || !self.runs_directly(launch) {
            self.enqueue(Command::Launch(launch.clone()))?;
        } else {
            self.order()?;
            self.step(|state, number| self.dispatch(state, number, launch))?;
        }
        if runtime::Runtime::get().blocks_launches && self.capture().is_none() { self.drain() } else { Ok(()) }
    }

    /// Whether a launch needs nothing but this stream's queue.
    pub(crate) fn runs_directly(&self, launch: &Launch) -> bool {
        !launch.cooperative && launch.device == self.device
    }

    /// Submits launches that each run directly, as one step.
    pub(crate) fn submit_batch(&self, launches: &[&Launch]) -> Result {
        let Some(others) = launches.len().checked_sub(1) else { return Ok(()) };
        self.step(|state, number| {
            state.backlog += others;
            let _gate = self.queue.batch(launches.len())?;
            launches.iter().try_for_each(|launch| self.dispatch(state, number, launch))
        })
    }

    /// Two at once could each hold some of the compute units, and wait for ever for the rest.
    pub(super) fn submit_cooperative(self: &Arc<Self>, launch: &Launch) -> Result {
        self.step(|state, number| {
            let mut last = self.device.last_cooperative.lock();
            last.take().map_or(Ok(()), |fence| self.queue.wait_for(&*fence))?;
            let result = self.dispatch(state, number, launch);
            *last = Some(self.queue.signal()?);
            result
        })
    }

    /// Gives a launch the memory that belongs to its stream, and submits it.
    pub(super) fn dispatch(&self, state: &mut State, number: u64, launch: &Launch) -> Result {
        let mut header = launch.header;
        if header.workers > 0 {
            header.scratch = self.scratch(state, number, launch::scratch_bytes(header.workers, header.worker_bytes))?;
        }
        if launch.needs.report {
            let reports = match &mut state.reports {
                Some(reports) => reports,
                empty => empty.insert(Reports::new(self.device)?),
            };
            header.report = reports.lend(number) as u64;
            self.untidy.store(true, Release);
        }
        let mut arguments = &launch.arguments[..];
        if !launch::arguments_are_inline(arguments.len() as u32) {
            header.arguments = self.spill(state, number, std::mem::take(&mut arguments))?;
        }
        let mut parameter = SmallVec::<[u8; 512]>::from_slice(bytes_of::<Header>(&header));
        parameter.extend_from_slice(arguments);
        parameter.resize(launch::parameter_bytes(launch.arguments.len() as u32), 0);
        if launch.by_address {
            parameter = SmallVec::from_slice(&self.lodge(state, number, &parameter).to_ne_bytes());
        }
        let (groups, group_size) = (launch.groups, launch.group_size);
        let (kernel, local_bytes) = (&**launch.code, launch.local_bytes);
        let (parameter, loads_addresses) = (&parameter, launch.needs.loads_addresses);
        self.operate(Op::Dispatch(Dispatch { kernel, parameter, local_bytes, loads_addresses, groups, group_size }))
    }

    /// Copies a parameter to where it stays until its launch completes, and gives the address.
    fn lodge(&self, state: &mut State, number: u64, parameter: &[u8]) -> u64 {
        let words = parameter.as_chunks().0;
        if state.parameters.capacity() - state.parameters.len() < words.len() {
            let full = std::mem::replace(&mut state.parameters, Vec::with_capacity(LODGED_WORDS));
            self.hold_locked(state, number, full);
        }
        let address = state.parameters.as_ptr_range().end;
        state.parameters.extend(words.iter().copied().map(u64::from_ne_bytes));
        address as u64
    }

    fn scratch(&self, state: &mut State, number: u64, bytes: u64) -> Result<u64> {
        if let Some(scratch) = state.scratch.as_ref().filter(|scratch| scratch.size as u64 >= bytes) {
            return Ok(scratch.address as u64);
        }
        let scratch = Block::new(self.device, MemoryKind::Device, (bytes + bytes / 2) as usize)?;
        let address = scratch.address;
        let result = self.operate(Op::Fill(&backend::Fill::zeros(address, launch::SCRATCH_COUNTER_BYTES as usize)));
        let unwanted = if result.is_ok() { state.scratch.replace(scratch) } else { Some(scratch) };
        self.hold_locked(state, number, unwanted);
        result.map(|()| address as u64)
    }

    /// Copies large arguments to the device. One buffer serves every launch, as the queue runs them in order.
    fn spill(&self, state: &mut State, number: u64, arguments: &[u8]) -> Result<u64> {
        let address = match &mut state.arguments {
            Some(block) => block,
            empty => empty.insert(Block::new(self.device, MemoryKind::Device, launch::MAX_ARGUMENT_BYTES as usize)?),
        }
        .address;
        let staged = arguments.to_vec();
        let result = self.operate(Op::Copy(&backend::Copy::linear(address, staged.as_ptr() as usize, staged.len())));
        self.hold_locked(state, number, staged);
        result.map(|()| address as u64)
    }
}
