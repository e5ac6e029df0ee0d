//! Memory and events that other processes share.
//!
//! Each is a file, but programs pass a handle as 64 plain bytes. So a handle names an offer, and the process that opens
//! it fetches the file from the one that made it.

mod exchange;
mod memory;
mod pools;
mod progress;

pub(crate) use exchange::Offer;
pub(crate) use memory::{close_all, release};
pub use memory::{close_memory, export_memory, open_memory};
pub(crate) use pools::Sharing;
pub use pools::{export_pointer, export_pool, import_pointer, import_pool};
pub(crate) use progress::Progress;

use crate::{Error, Result, ensure};
use rosehip_abi::*;

const MEMORY: u64 = u64::from_le_bytes(*b"rosehipM");
const POOL: u64 = u64::from_le_bytes(*b"rosehipP");
const EVENT: u64 = u64::from_le_bytes(*b"rosehipE");

#[derive(Clone, Copy)]
struct Handle {
    /// What the offer is of.
    tag: u64,
    name: exchange::Name,
    /// Of the pointer, within its allocation.
    offset: u64,
    /// The number of the pool that has the allocation, or zero.
    pool: u64,
}

impl Handle {
    fn encode(self) -> [c_char; 64] {
        let exchange::Name { process, secret: [low, high] } = self.name;
        bytemuck::cast([self.tag, process, low, high, self.offset, self.pool, 0, 0])
    }

    fn decode(bytes: [c_char; 64], wanted: u64) -> Result<Self> {
        let [tag, process, low, high, offset, pool, ..]: [u64; 8] = bytemuck::cast(bytes);
        ensure!(tag == wanted, "that is not a handle of this kind");
        Ok(Self { tag, name: exchange::Name { process, secret: [low, high] }, offset, pool })
    }
}

fn system_error(error: std::io::Error) -> Error {
    Error::loud(hipErrorOperatingSystem, error.to_string())
}
