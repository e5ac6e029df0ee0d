//! The scratch memory that a stream lends its kernels. An idle stream hands a large piece back to its device.

use super::{State, Stream};
use crate::Result;
use crate::lock::{self, Mutex};
use crate::memory::Block;
use rosehip_backend::MemoryKind;

/// A stream keeps this much for good, so that most launches and waits take no further lock.
const KEPT_BYTES: usize = 512 << 10;
/// A device keeps so many of the largest pieces, so that a loop which launches and waits stays out of the driver.
const IDLE_PIECES: usize = 2;

/// The counters of each are zero. The largest is first.
#[derive(Default)]
pub struct IdleScratch(Mutex<Vec<Block>, { lock::IDLE_SCRATCH }>);

impl IdleScratch {
    pub fn add(&self, piece: Block) {
        let mut pieces = self.0.lock();
        let place = pieces.partition_point(|other| other.size >= piece.size);
        pieces.insert(place, piece);
        pieces.truncate(IDLE_PIECES);
    }

    fn take(&self, bytes: usize) -> Option<Block> {
        let mut pieces = self.0.lock();
        pieces.iter().rposition(|piece| piece.size >= bytes).map(|place| pieces.remove(place))
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

impl State {
    /// For a stream that has no work.
    pub(super) fn take_large_scratch(&mut self) -> Option<Block> {
        self.scratch.take_if(|piece| piece.size > KEPT_BYTES)
    }
}

impl Stream {
    /// The address of at least so many bytes, for the step of this number.
    pub(super) fn scratch(&self, state: &mut State, number: u64, bytes: usize) -> Result<u64> {
        if let Some(piece) = state.scratch.as_ref().filter(|piece| piece.size >= bytes) {
            return Ok(piece.address as u64);
        }
        let size = bytes + bytes / 2;
        let (piece, result) = match (size > KEPT_BYTES).then(|| self.roster.idle_scratch.take(bytes)).flatten() {
            Some(piece) => (piece, Ok(())),
            None => {
                let piece = Block::new(self.device, MemoryKind::Device, size)?;
                let result = self.clear_counters(piece.address);
                (piece, result)
            }
        };
        let address = piece.address as u64;
        let unwanted = if result.is_ok() { state.scratch.replace(piece) } else { Some(piece) };
        // That also has the next wait look at this stream's state.
        self.hold_locked(state, number, unwanted);
        result.map(|()| address)
    }
}
