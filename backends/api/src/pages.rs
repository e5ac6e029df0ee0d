//! Virtual memory: ranges of addresses, and physical memory that is mapped into them.

use crate::Result;
use std::any::Any;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Read,
    ReadWrite,
}

/// Physical memory, which is freed when this is dropped.
pub type Pages = Box<dyn Any + Send + Sync>;

/// Every address and size is a multiple of the granularity.
pub trait AddressSpace: Send + Sync {
    fn granularity(&self) -> usize;
    /// Returns the start of a new range, which is `hint` if that can be had.
    fn reserve(&self, size: usize, alignment: usize, hint: usize) -> Result<usize>;
    /// # Safety
    /// The range is a whole reserved one, with nothing mapped.
    unsafe fn release(&self, range: Range<usize>) -> Result<()>;
    fn create(&self, size: usize) -> Result<Pages>;
    /// Maps the start of `pages`, with no access.
    ///
    /// # Safety
    /// The range is reserved and vacant, and `pages` outlives the mapping.
    unsafe fn map(&self, range: Range<usize>, pages: &Pages) -> Result<()>;
    /// # Safety
    /// The range is one whole mapping.
    unsafe fn protect(&self, range: Range<usize>, access: Access) -> Result<()>;
    /// # Safety
    /// The range is one whole mapping, which no work still uses.
    unsafe fn unmap(&self, range: Range<usize>) -> Result<()>;
}
