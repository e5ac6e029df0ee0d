//! A stream's kernels, and the memory that it lends them.

use super::reports::Reports;
use super::{Command, State, Stream};
use crate::code::{Groups, Launch};
use crate::memory::Block;
use crate::{Error, Result, runtime};
use bytemuck::bytes_of;
use rosehip_backend::{self as backend, Dispatch, MemoryKind, Op};
use rosehip_image::launch::{self, Header};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

/// The size of each piece of memory for parameters.
const LODGED_WORDS: usize = 1024;
const _: () = assert!(size_of::<Header>() + launch::MAX_INLINE_ARGUMENT_BYTES as usize <= 8 * LODGED_WORDS);

impl Stream {
    /// [`Stream::enqueue`] for the commonest command, without the cost of moving it.
    pub fn launch(self: &Arc<Self>, launch: &Launch) -> Result {
        if self.is_capturing() || !self.runs_directly(launch) {
            self.enqueue(Command::Launch(launch.clone()))?;
        } else {
            self.order()?;
            self.step(|state, number| self.dispatch(state, number, launch))?;
        }
        if runtime::Runtime::get().blocks_launches && !self.is_capturing() { self.drain() } else { Ok(()) }
    }

    /// Whether a launch needs nothing but this stream's queue.
    pub(crate) fn runs_directly(&self, launch: &Launch) -> bool {
        launch.device == self.device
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

    /// Passes on the error of a launch that never reached the stream. If it is one that AMD's platform would not give,
    /// the program may not look for it, and would go on to read stale memory. So the next wait fails too.
    pub fn refuse_launch(&self, error: Error) -> Error {
        match self.recorder() {
            _ if !error.loud => {}
            Some(recorder) => recorder.session().invalidate(),
            None => _ = self.fail_next_wait(as_fault(&error)),
        }
        error
    }

    pub(super) fn dispatch(&self, state: &mut State, number: u64, launch: &Launch) -> Result {
        self.lend_and_submit(state, number, launch).inspect_err(|error| self.add_fault(state, number, as_fault(error)))
    }

    /// Gives a launch the memory that belongs to its stream, and submits it.
    fn lend_and_submit(&self, state: &mut State, number: u64, launch: &Launch) -> Result {
        let mut header = launch.header;
        if header.workers > 0 {
            header.scratch = self.scratch(state, number, header.scratch_bytes() as usize)?;
        }
        if launch.may_wait {
            self.note_open_ended(number);
        }
        if launch.is_watched {
            self.watch(&launch.function, &mut header)?;
        }
        if launch.reports {
            if state.reports.as_ref().is_some_and(Reports::is_full) {
                self.collect(state)?;
            }
            state.reports.take_if(|reports| reports.is_outdated(self.device));
            let reports = match &mut state.reports {
                Some(reports) => reports,
                empty => empty.insert(Reports::new(self.device)?),
            };
            reports.lend(number, &mut header);
            self.may_fault.store(true, Release);
            self.untidy.store(true, Release);
        }
        if launch.spills_arguments {
            header.arguments = self.spill(state, number, &launch.arguments)?;
        }
        if !launch.checks.is_empty() {
            self.lend_ledger(state, number, launch, &mut header)?;
        }
        // A graph keeps the code that it was made with, though a surface has since been made over the array.
        for mirror in launch.bindings.mirrors.iter().filter(|mirror| mirror.is_stale()) {
            mirror.upload_all(|upload| self.operate(upload))?;
        }
        let is_inline = launch::arguments_are_inline(launch.arguments.len() as u32);
        let arguments = if is_inline { &launch.arguments[..] } else { &[] };
        match launch.groups {
            Groups::AtOnce(groups) => self.submit_groups(state, number, launch, &header, arguments, groups),
            Groups::InBatches { most_blocks, clears_counters } => {
                for batch in header.batches(most_blocks, launch.group_size[0]) {
                    self.submit_groups(state, number, launch, &header.for_batch(batch), arguments, batch.groups)?;
                }
                if clears_counters { self.clear_counters(header.scratch as usize) } else { Ok(()) }
            }
        }
    }

    #[inline]
    fn submit_groups(
        &self,
        state: &mut State,
        number: u64,
        launch: &Launch,
        header: &Header,
        arguments: &[u8],
        groups: [u32; 3],
    ) -> Result {
        let mut parameter = SmallVec::<[u8; 512]>::from_slice(bytes_of(header));
        parameter.extend_from_slice(arguments);
        parameter.resize(launch::parameter_bytes(launch.arguments.len() as u32), 0);
        if launch.by_address {
            parameter = SmallVec::from_slice(&self.lodge(state, number, &parameter).to_ne_bytes());
        }
        let Launch { ref code, local_bytes, addresses, group_size, .. } = *launch;
        let (kernel, images) = (&***code, &launch.bindings.images);
        let dispatch = Dispatch { kernel, parameter: &parameter, local_bytes, images, addresses, groups, group_size };
        self.operate(Op::Dispatch(dispatch))
    }

    pub(super) fn clear_counters(&self, scratch: usize) -> Result {
        self.operate(Op::Fill(&backend::Fill::zeros(scratch, launch::SCRATCH_COUNTER_BYTES as usize)))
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

    /// Copies arguments to the device. One buffer serves every launch, as the queue runs them in order.
    fn spill(&self, state: &mut State, number: u64, arguments: &[u8]) -> Result<u64> {
        let address = match &mut state.arguments {
            Some(block) => block,
            empty => empty.insert(Block::new(self.device, MemoryKind::Device, launch::MAX_ARGUMENT_BYTES as usize)?),
        }
        .address;
        let staged = arguments.to_vec();
        let copy = backend::Copy::linear(address, staged.as_ptr() as usize, staged.len());
        let result = self.operate(Op::Copy(&backend::Copy { is_from_pageable: true, ..copy }));
        self.hold_locked(state, number, staged);
        result.map(|()| address as u64)
    }
}

/// What a later wait returns for a launch that failed. The launch itself has printed the reason.
fn as_fault(error: &Error) -> Arc<Error> {
    Error::new(error.code, format!("an earlier launch was refused: {}", error.reason)).into()
}
