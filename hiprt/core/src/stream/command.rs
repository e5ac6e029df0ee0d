//! One asynchronous operation, already checked.

use super::Event;
use crate::code::Launch;
use crate::transfer::{Copy, Fill, Home, Place};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::Extent;
use std::sync::Arc;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a launch is the commonest, and boxing would allocate for each one")]
pub enum Command {
    Empty,
    Launch(Launch),
    Copy(Copy),
    Fill(Fill),
    Host(HostCall),
    Record(Arc<Event>),
    Wait(Arc<Event>),
    Values(Vec<ValueOp>),
}

#[derive(Clone, Copy)]
pub struct HostCall {
    pub function: unsafe extern "C" fn(*mut c_void),
    pub data: usize,
}

impl HostCall {
    pub fn new(function: hipHostFn_t, data: *mut c_void) -> Result<Self> {
        Ok(Self { function: function.ok_or(Error::invalid("the host function is null"))?, data: data as usize })
    }

    pub(crate) fn run(self) {
        // SAFETY: the program gave this function and its argument to be called together.
        unsafe { (self.function)(self.data as *mut c_void) }
    }
}

/// A write of one word, or a wait until it meets a condition.
#[derive(Clone, Copy)]
pub struct ValueOp {
    pub(crate) place: Place,
    pub(crate) bytes: usize,
    pub(crate) value: u64,
    /// The condition and the mask.
    pub(crate) wait: Option<(c_uint, u64)>,
}

impl ValueOp {
    pub fn write(address: *mut c_void, bytes: usize, value: u64) -> Result<Self> {
        let place = Place::linear(address as usize, bytes)?;
        ensure!(place.home != Home::Pageable, "the word is not in memory that the device can reach");
        ensure!(place.rows.address.is_multiple_of(bytes), "the word is not aligned");
        Ok(Self { place, bytes, value, wait: None })
    }

    pub fn wait(address: *mut c_void, bytes: usize, value: u64, condition: c_uint, mask: u64) -> Result<Self> {
        ensure!(condition <= hipStreamWaitValueNor, "there is no such condition");
        Ok(Self {
            wait: Some((condition, mask & (u64::MAX >> (64 - 8 * bytes)))),
            ..Self::write(address, bytes, value)?
        })
    }

    /// Barriers and flushes give `None`, since a stream already orders its operations.
    pub fn from_batch(entry: &hipStreamBatchMemOpParams) -> Result<Option<Self>> {
        // SAFETY: the union holds only integers and addresses, and a write has the same layout as a wait.
        let (word, narrow, wide) = unsafe {
            let word = entry.waitValue;
            (word, word.__bindgen_anon_1.value.into(), word.__bindgen_anon_1.value64)
        };
        Ok(Some(match word.operation {
            hipStreamMemOpWaitValue32 => Self::wait(word.address, 4, narrow, word.flags, u64::MAX)?,
            hipStreamMemOpWaitValue64 => Self::wait(word.address, 8, wide, word.flags, u64::MAX)?,
            hipStreamMemOpWriteValue32 => Self::write(word.address, 4, narrow)?,
            hipStreamMemOpWriteValue64 => Self::write(word.address, 8, wide)?,
            hipStreamMemOpBarrier | hipStreamMemOpFlushRemoteWrites => return Ok(None),
            _ => return Err(Error::invalid("there is no such memory operation")),
        }))
    }

    pub fn batch(entries: &[hipStreamBatchMemOpParams]) -> Result<Command> {
        ensure!((1..=256).contains(&entries.len()), "a batch has from 1 to 256 operations");
        Ok(Command::Values(
            entries.iter().filter_map(|entry| Self::from_batch(entry).transpose()).collect::<Result<_>>()?,
        ))
    }

    pub(crate) fn copy_from(&self, value: &u64) -> Copy {
        let extent = Extent::linear(self.bytes);
        Copy {
            dst: self.place,
            src: Place::staging(std::ptr::from_ref(value) as usize, extent),
            extent,
            kind: hipMemcpyDefault,
        }
    }

    pub(crate) fn is_met(&self) -> Result<bool> {
        let Some((condition, mask)) = self.wait else { return Ok(true) };
        let address = self.place.rows.address;
        let word = match self.place.home {
            Home::Device(device) => {
                let mut bytes = [0; 8];
                device.read(address, &mut bytes[..self.bytes])?;
                u64::from_le_bytes(bytes)
            }
            // SAFETY: the word is aligned, and in host memory that the program keeps until the wait ends.
            _ if self.bytes == 4 => unsafe { (address as *const u32).read_volatile() }.into(),
            // SAFETY: as above.
            _ => unsafe { (address as *const u64).read_volatile() },
        } & mask;
        Ok(match condition {
            hipStreamWaitValueGte => word >= self.value,
            hipStreamWaitValueEq => word == self.value,
            hipStreamWaitValueAnd => word & self.value != 0,
            _ => !(word | self.value) & mask != 0,
        })
    }
}
