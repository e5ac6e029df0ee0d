//! What passes between processes.
//!
//! Each shared thing is a file, but programs pass a handle as 64 plain bytes. So a handle names an offer, and the process
//! that opens it fetches the file from the one that made it.

mod offers;
mod progress;

pub use offers::{Name, Offer, random};
pub use progress::Progress;

use crate::{Error, Result, ensure};
use rosehip_abi::*;

pub const MEMORY: u64 = u64::from_le_bytes(*b"rosehipM");
pub const POOL: u64 = u64::from_le_bytes(*b"rosehipP");
pub const EVENT: u64 = u64::from_le_bytes(*b"rosehipE");

#[derive(Clone, Copy)]
pub struct Handle {
    /// What the offer is of.
    pub tag: u64,
    pub name: Name,
    /// Of the pointer, within its allocation.
    pub offset: u64,
    /// The number of the pool that has the allocation, or zero.
    pub pool: u64,
}

impl Handle {
    pub fn encode(self) -> [c_char; 64] {
        let Name { process, secret: [low, high] } = self.name;
        bytemuck::cast([self.tag, process, low, high, self.offset, self.pool, 0, 0])
    }

    pub fn decode(bytes: [c_char; 64], wanted: u64) -> Result<Self> {
        let [tag, process, low, high, offset, pool, ..]: [u64; 8] = bytemuck::cast(bytes);
        ensure!(tag == wanted, "that is not a handle of this kind");
        Ok(Self { tag, name: Name { process, secret: [low, high] }, offset, pool })
    }
}

pub fn system_error(error: std::io::Error) -> Error {
    Error::loud(hipErrorOperatingSystem, error.to_string())
}
