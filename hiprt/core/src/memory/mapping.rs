//! Virtual memory management, for devices whose memory is the process's own.
//!
//! Physical memory is an anonymous file, and a reserved range is an inaccessible mapping that parts of files replace.

use super::host_pages::{blank_file, page};
use super::{Allocation, Kind, Owner, unlist};
use crate::device::Device;
use crate::handles::Table;
use crate::runtime::Runtime;
use crate::{Error, Result, ensure};
use parking_lot::Mutex;
use rosehip_abi::*;
use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static PHYSICAL: Table<Physical> = Table::new();
static SPACE: Mutex<Space> = Mutex::new(Space { reserved: BTreeMap::new(), mapped: BTreeMap::new() });
/// Spares every copy of pageable memory a lock in programs that reserve nothing.
static EVER_RESERVED: AtomicBool = AtomicBool::new(false);

struct Space {
    /// The end of each range, by its start.
    reserved: BTreeMap<usize, usize>,
    mapped: BTreeMap<usize, Mapping>,
}

struct Mapping {
    end: usize,
    physical: Arc<Physical>,
    access: BTreeMap<usize, hipMemAccessFlags>,
}

pub struct Physical {
    handle: usize,
    device: &'static Device,
    file: File,
    size: usize,
    shared_as: hipMemAllocationHandleType,
    references: AtomicUsize,
}

fn system_error(error: std::io::Error) -> Error {
    let code = if error.kind() == std::io::ErrorKind::OutOfMemory { hipErrorOutOfMemory } else { hipErrorInvalidValue };
    Error::new(code, error.to_string())
}

/// Makes an inaccessible mapping, of `file` or of nothing.
///
/// # Safety
/// With `MAP_FIXED` among `flags`, the range is one that this module reserved.
unsafe fn map(address: usize, size: usize, flags: c_int, file: Option<(&File, usize)>) -> Result<usize> {
    let (sharing, descriptor, offset) = match file {
        Some((file, offset)) => (libc::MAP_SHARED, file.as_raw_fd(), offset as libc::off_t),
        None => (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1, 0),
    };
    // SAFETY: the call replaces no memory but what the caller vouches for.
    match unsafe { libc::mmap(address as *mut c_void, size, libc::PROT_NONE, flags | sharing, descriptor, offset) } {
        libc::MAP_FAILED => Err(system_error(std::io::Error::last_os_error())),
        mapped => Ok(mapped as usize),
    }
}

impl Physical {
    fn device_for(properties: &hipMemAllocationProp) -> Result<&'static Device> {
        ensure!(properties.type_ == hipMemAllocationTypePinned, "there is no such type of allocation");
        let device =
            Runtime::get().location(properties.location).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        ensure!(device.properties().in_process, hipErrorNotSupported, "the device has no virtual memory management");
        Ok(device)
    }

    pub fn granularity(properties: &hipMemAllocationProp) -> Result<usize> {
        Self::device_for(properties).map(|_| page())
    }

    pub fn create(size: usize, properties: &hipMemAllocationProp) -> Result<Arc<Self>> {
        let (device, shared_as) = (Self::device_for(properties)?, properties.requestedHandleType);
        ensure!(size > 0 && size.is_multiple_of(page()), "the size is not a multiple of the granularity");
        ensure!(shared_as.0 <= hipMemHandleTypePosixFileDescriptor.0, "memory is shared only by file descriptor");
        ensure!(size <= device.memory_use().0, hipErrorOutOfMemory, "the device has too little free memory");
        let file = blank_file(size).map_err(|error| system_error(error).with_code(hipErrorOutOfMemory))?;
        Ok(Self::new(device, file, size, shared_as))
    }

    fn new(device: &'static Device, file: File, size: usize, shared_as: hipMemAllocationHandleType) -> Arc<Self> {
        device.heap.used.fetch_add(size, Relaxed);
        PHYSICAL.add(|handle| Self { handle, device, file, size, shared_as, references: AtomicUsize::new(1) })
    }

    pub fn import(device: &'static Device, descriptor: c_int) -> Result<Arc<Self>> {
        ensure!(device.properties().in_process, hipErrorNotSupported, "the device has no virtual memory management");
        ensure!(descriptor > 0, "that is not a file descriptor");
        // SAFETY: the descriptor is the caller's for this call, and duplicating a closed one only fails.
        let file =
            File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().map_err(system_error)?);
        let size = file.metadata().map_err(system_error)?.len() as usize;
        ensure!(size > 0 && size.is_multiple_of(page()), "the file is not exported memory");
        Ok(Self::new(device, file, size, hipMemHandleTypePosixFileDescriptor))
    }

    pub fn export(&self) -> Result<c_int> {
        ensure!(self.shared_as == hipMemHandleTypePosixFileDescriptor, "the memory was not made to be shared");
        Ok(self.file.try_clone().map_err(system_error)?.into_raw_fd())
    }

    pub fn get(handle: hipMemGenericAllocationHandle_t) -> Result<Arc<Self>> {
        PHYSICAL.get(handle as usize).ok_or(Error::invalid("that is not live physical memory"))
    }

    pub fn handle(&self) -> hipMemGenericAllocationHandle_t {
        self.handle as hipMemGenericAllocationHandle_t
    }

    pub fn retain_at(address: usize) -> Result<Arc<Self>> {
        let physical = SPACE.lock().mapping(address)?.physical.clone();
        physical.references.fetch_add(1, Relaxed);
        Ok(PHYSICAL.insert(physical.handle, physical))
    }

    /// The memory itself lasts until its last mapping has gone too.
    pub fn release(&self) {
        if self.references.fetch_sub(1, Relaxed) == 1 {
            PHYSICAL.remove(self.handle);
        }
    }

    pub fn properties(&self) -> hipMemAllocationProp {
        hipMemAllocationProp {
            type_: hipMemAllocationTypePinned,
            requestedHandleType: self.shared_as,
            location: hipMemLocation { type_: hipMemLocationTypeDevice, id: self.device.ordinal() },
            ..Default::default()
        }
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        self.device.heap.used.fetch_sub(self.size, Relaxed);
    }
}

impl Space {
    fn mapping(&self, address: usize) -> Result<&Mapping> {
        let found = self.mapped.range(..=address).next_back().map(|(_, mapping)| mapping);
        found.filter(|mapping| address < mapping.end).ok_or(Error::invalid("nothing is mapped there"))
    }

    fn reserves(&self, start: usize, end: usize) -> bool {
        let mut reached = start;
        while reached < end {
            match self.reserved.range(..=reached).next_back() {
                Some((_, &limit)) if limit > reached => reached = limit,
                _ => return false,
            }
        }
        true
    }

    fn maps_any(&self, start: usize, end: usize) -> bool {
        self.mapped.range(..end).next_back().is_some_and(|(_, last)| last.end > start)
    }

    /// The starts of the whole mappings that exactly make up a range.
    fn tiles(&self, range: VirtualRange) -> Result<Vec<usize>> {
        let (mut starts, mut reached) = (Vec::new(), range.start);
        while let Some(mapping) = self.mapped.get(&reached).filter(|_| reached < range.end) {
            starts.push(std::mem::replace(&mut reached, mapping.end));
        }
        ensure!(reached == range.end, "the range is not made of whole mappings");
        Ok(starts)
    }
}

/// Whole pages of the address space.
#[derive(Clone, Copy)]
pub struct VirtualRange {
    start: usize,
    end: usize,
}

impl VirtualRange {
    pub fn new(address: *mut c_void, size: usize) -> Result<Self> {
        let start = address as usize;
        ensure!(start != 0 && size != 0 && (start | size).is_multiple_of(page()), "the range is not whole pages");
        Ok(Self { start, end: start.checked_add(size).ok_or(Error::invalid("the range is too large"))? })
    }

    fn size(self) -> usize {
        self.end - self.start
    }

    pub fn reserve(size: usize, alignment: usize, hint: usize) -> Result<usize> {
        ensure!(size > 0 && size.is_multiple_of(page()), "the size is not a multiple of the granularity");
        ensure!(alignment == 0 || alignment.is_power_of_two(), "the alignment is not a power of two");
        let alignment = alignment.max(page());
        let padded = size.saturating_add(alignment - page());
        // SAFETY: the address is only a hint, and what is unmapped is the padding that was just mapped.
        let start = unsafe {
            let mapped = map(hint, padded, 0, None)?;
            let start = mapped.next_multiple_of(alignment);
            libc::munmap(mapped as *mut c_void, start - mapped);
            libc::munmap((start + size) as *mut c_void, mapped + padded - start - size);
            start
        };
        EVER_RESERVED.store(true, Relaxed);
        SPACE.lock().reserved.insert(start, start + size);
        Ok(start)
    }

    pub fn free(self) -> Result {
        let mut space = SPACE.lock();
        ensure!(space.reserved.get(&self.start) == Some(&self.end), "that is not a reserved range");
        ensure!(!space.maps_any(self.start, self.end), "the range still has memory mapped");
        space.reserved.remove(&self.start);
        // SAFETY: the range was reserved here, and holds no memory.
        unsafe { libc::munmap(self.start as *mut c_void, self.size()) };
        Ok(())
    }

    pub fn map(self, physical: Arc<Physical>, offset: usize) -> Result {
        ensure!(offset == 0 && self.size() <= physical.size, "the range does not lie at the start of the memory");
        let mut space = SPACE.lock();
        let vacant = space.reserves(self.start, self.end) && !space.maps_any(self.start, self.end);
        ensure!(vacant, "the range is not reserved and vacant");
        // SAFETY: the range was reserved here.
        unsafe { map(self.start, self.size(), libc::MAP_FIXED, Some((&physical.file, offset))) }?;
        Allocation::new(physical.device, Kind::Mapped, self.start, self.size(), Owner::Other).list();
        space.mapped.insert(self.start, Mapping { end: self.end, physical, access: BTreeMap::new() });
        Ok(())
    }

    pub fn unmap(self) -> Result {
        let result = Runtime::get().synchronize();
        let mut space = SPACE.lock();
        for start in space.tiles(self)? {
            unlist(start);
            space.mapped.remove(&start);
        }
        // SAFETY: the range was reserved here, and the work that used it is complete.
        unsafe { map(self.start, self.size(), libc::MAP_FIXED, None) }.and(result)
    }

    /// The devices share the process's page tables, so a page has the widest access that any of them was given.
    pub fn set_access(self, wanted: &hipMemAccessDesc) -> Result {
        let device = Runtime::get().location(wanted.location).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        ensure!(matches!(wanted.flags.0, 0 | 1 | 3), "the access flags are not valid");
        ensure!(device.properties().in_process, hipErrorNotSupported, "the device has no virtual memory management");
        let mut space = SPACE.lock();
        space.tiles(self)?;
        for (&start, mapping) in space.mapped.range_mut(self.start..self.end) {
            mapping.access.insert(device.index, wanted.flags);
            // HIP's flags have the values of PROT_READ and PROT_WRITE.
            let protection = mapping.access.values().fold(0, |all, flags| all | flags.0 as c_int);
            // SAFETY: the range is a mapping of this module's.
            if unsafe { libc::mprotect(start as *mut c_void, mapping.end - start, protection) } != 0 {
                return Err(system_error(std::io::Error::last_os_error()));
            }
        }
        Ok(())
    }

    pub fn access(address: usize, device: &Device) -> Result<hipMemAccessFlags> {
        Ok(SPACE.lock().mapping(address)?.access.get(&device.index).copied().unwrap_or(hipMemAccessFlagsProtNone))
    }

    pub(super) fn holds(address: usize) -> bool {
        EVER_RESERVED.load(Relaxed) && SPACE.lock().reserves(address, address + 1)
    }

    pub(super) fn is_accessible(mut start: usize, end: usize) -> bool {
        let space = SPACE.lock();
        while start < end {
            match space.mapping(start) {
                Ok(mapping) if mapping.access.values().any(|flags| flags.0 != 0) => start = mapping.end,
                _ => return false,
            }
        }
        true
    }
}
