//! Every kind of memory, in one space of addresses. Regions lie far apart, and each starts a page below a multiple of
//! 4 GiB, so that an address which loses a carry out of its low half goes astray.

use crate::Problem;
use crate::arithmetic::RUBBISH;
use std::borrow::Cow;

const SPACING: u32 = 36;
const PAGE: u64 = 4096;

#[derive(Default)]
pub struct Memory {
    /// Those that are borrowed may only be read.
    regions: Vec<Cow<'static, [u8]>>,
}

/// The number of the region that an address may lie in, and its offset there.
pub(crate) fn locate(address: u64) -> (usize, usize) {
    let moved = address.wrapping_add(PAGE).wrapping_sub(1 << SPACING);
    ((moved >> SPACING) as usize, (moved & ((1 << SPACING) - 1)) as usize)
}

impl Memory {
    pub fn allocate(&mut self, bytes: impl Into<Cow<'static, [u8]>>) -> u64 {
        self.regions.push(bytes.into());
        ((self.regions.len() as u64) << SPACING) - PAGE
    }

    pub(crate) fn allocate_rubbish(&mut self, size: usize) -> u64 {
        let mut bytes = RUBBISH.to_le_bytes().repeat(size.div_ceil(8));
        bytes.truncate(size);
        self.allocate(bytes)
    }

    /// The whole of the region that starts at an address.
    pub fn bytes(&self, start: u64) -> &[u8] {
        &self.regions[locate(start).0]
    }

    pub(crate) fn bytes_mut(&mut self, start: u64) -> &mut [u8] {
        self.regions[locate(start).0].to_mut()
    }

    pub(crate) fn regions(&self) -> usize {
        self.regions.len()
    }

    pub(crate) fn free_from(&mut self, region: usize) {
        self.regions.truncate(region);
    }

    pub(crate) fn is_writable(&self, address: u64) -> bool {
        matches!(self.regions.get(locate(address).0), Some(Cow::Owned(_)))
    }

    /// A vector's idle lanes may read on to the end of a page.
    #[inline]
    pub(crate) fn load(&self, address: u64, size: usize, may_be_idle: bool) -> Result<u64, Problem> {
        let (region, offset) = locate(address);
        let bytes = self.regions.get(region).ok_or(Problem::OutOfBounds)?;
        let mask = u64::MAX >> (64 - 8 * size);
        if let Some(word) = bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            return Ok(u64::from_le_bytes(*word) & mask);
        }
        match bytes.get(offset..offset + size) {
            Some(found) => Ok(found.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))),
            None if may_be_idle && offset + size <= bytes.len().next_multiple_of(PAGE as usize) => Ok(RUBBISH & mask),
            None => Err(Problem::OutOfBounds),
        }
    }

    /// Says whether that changed anything.
    #[inline]
    pub(crate) fn store(&mut self, address: u64, size: usize, value: u64) -> Result<bool, Problem> {
        let (region, offset) = locate(address);
        let Some(Cow::Owned(bytes)) = self.regions.get_mut(region) else { return Err(Problem::OutOfBounds) };
        let place = bytes.get_mut(offset..offset + size).ok_or(Problem::OutOfBounds)?;
        let mut changes = false;
        for (byte, new) in place.iter_mut().zip(value.to_le_bytes()) {
            changes |= std::mem::replace(byte, new) != new;
        }
        Ok(changes)
    }
}
