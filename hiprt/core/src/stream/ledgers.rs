//! The ledger that a stream lends each checked launch, and reads once that is complete.

use super::{State, Stream};
use crate::Result;
use crate::checks::{self, Snapshot};
use crate::code::{Findings, Launch, heap};
use crate::memory::Block;
use bytemuck::{bytes_of, bytes_of_mut, cast_slice, cast_slice_mut};
use rosehip_backend::{self as backend, MemoryKind, Op};
use rosehip_image::checks::*;
use rosehip_image::launch::Header;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// No thread has the number of a cell that is clear.
static NEXT_THREAD: AtomicU64 = AtomicU64::new(block_span(1));

/// Each takes memory, so a launch counts as so many commands towards the bound on how far the host runs ahead.
const COMMANDS_PER_LAUNCH: usize = 32;

#[derive(Default)]
pub struct Ledgers(VecDeque<Lent>);

struct Lent {
    number: u64,
    memory: Block,
    launch: Launch,
    /// It keeps the shadows.
    snapshot: Arc<Snapshot>,
}

impl Stream {
    /// Comes after the launch has been given all its other memory.
    pub(super) fn lend_ledger(&self, state: &mut State, number: u64, launch: &Launch, header: &mut Header) -> Result {
        self.read_ledgers(state);
        let snapshot = checks::snapshot();
        let mut table = snapshot.extents(self.device);
        let own = state.arguments.iter().chain(state.reports.as_ref().map(|reports| &reports.memory));
        let own = own.map(|block| Extent { start: block.address as u64, size: block.size as u64, ..Extent::default() });
        for extent in own.chain([Extent::default()]) {
            table.insert(table.partition_point(|other| other.start < extent.start), extent);
        }
        let threads = header.blocks().wrapping_mul(block_span(header.threads()));
        let (heap, heap_bytes) =
            heap::extent(self.device).filter(|_| launch.checks.contains(Checks::MEMORY)).unwrap_or_default();
        let ledger = Ledger {
            extents: table.len() as u32,
            dynamic_shared_bytes: launch.shape().shared_bytes as u64,
            first_thread: NEXT_THREAD.fetch_add(threads, Relaxed),
            threads,
            heap: heap as u64,
            heap_bytes: heap_bytes as u64,
            arena: snapshot.extent(header.arena as usize),
            ..Ledger::default()
        };
        let staged = [bytes_of(&ledger), &[0; TABLE_OFFSET - FINDINGS_OFFSET], cast_slice(&table)].concat();
        let memory = Block::uncounted(self.device, MemoryKind::Device, staged.len())?;
        header.ledger = memory.address as u64;
        let result =
            self.operate(Op::Copy(&backend::Copy::linear(memory.address, staged.as_ptr() as usize, staged.len())));
        self.hold_locked(state, number, staged);
        state.backlog += COMMANDS_PER_LAUNCH;
        state.ledgers.0.push_back(Lent { number, memory, launch: launch.clone(), snapshot });
        self.may_fault.store(true, Release);
        result
    }

    /// Publishes the findings of the launches that are known to be complete.
    pub(super) fn read_ledgers(&self, state: &mut State) {
        let completed = self.completed.load(Acquire);
        while let Some(lent) = state.ledgers.0.pop_front_if(|lent| lent.number <= completed) {
            if let Err(error) = lent.read() {
                self.add_fault(state, lent.number, error.into());
            }
        }
    }
}

impl Lent {
    fn read(&self) -> Result {
        let mut ledger = Ledger::default();
        self.memory.read(0, bytes_of_mut(&mut ledger))?;
        if ledger.has_findings == 0 {
            return Ok(());
        }
        let mut findings = [Finding::default(); FINDINGS];
        self.memory.read(FINDINGS_OFFSET, cast_slice_mut(&mut findings))?;
        Findings { launch: &self.launch, snapshot: &self.snapshot, ledger: &ledger }.publish(&mut findings)
    }
}
