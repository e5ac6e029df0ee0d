//! Virtual memory management: which ranges are reserved, what is mapped there, and who may use it.

use super::host_pages::HostPages;
use super::{Allocation, Kind, Owner, unlist};
use crate::device::Device;
use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::runtime::Runtime;
use crate::{Drain, Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::{Access, AddressSpace, Pages, own};
use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static PHYSICAL: Table<Physical> = Table::new();
static SPACE: Mutex<Space, { lock::ADDRESS_SPACE }> =
    Mutex::new(Space { reserved: BTreeMap::new(), mapped: BTreeMap::new() });
/// Spares every copy of pageable memory a lock in programs that reserve nothing.
static EVER_RESERVED: AtomicBool = AtomicBool::new(false);

struct Space {
    /// The end of each range, by its start, and the device that was current when it was reserved.
    reserved: BTreeMap<usize, (usize, &'static Device)>,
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
    pages: Pages,
    size: usize,
    shared_as: hipMemAllocationHandleType,
    references: AtomicUsize,
}

/// The file behind a descriptor that stays the program's.
pub(crate) fn duplicate(descriptor: c_int) -> Result<File> {
    ensure!(descriptor > 0, "that is not a file descriptor");
    // SAFETY: the descriptor is the caller's for this call, and duplicating a closed one only fails.
    Ok(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned().map_err(system_error)?.into())
}

fn system_error(error: std::io::Error) -> Error {
    let code = if error.kind() == std::io::ErrorKind::OutOfMemory { hipErrorOutOfMemory } else { hipErrorInvalidValue };
    Error::new(code, error.to_string())
}

pub(crate) fn address_space(device: &Device) -> Result<&dyn AddressSpace> {
    let space = if device.properties().in_process { Some(&HostPages as _) } else { device.driver()?.address_space() };
    space.ok_or(Error::new(hipErrorNotSupported, "the device has no virtual memory management"))
}

/// A program may reserve a range for a CPU device while one that has no virtual memory is current.
fn space_for_ranges(device: &Device) -> Result<&dyn AddressSpace> {
    address_space(device).or_else(|error| if error.code == hipErrorNotSupported { Ok(&HostPages) } else { Err(error) })
}

fn require_files(device: &Device) -> Result {
    ensure!(device.properties().in_process, hipErrorNotSupported, "only a CPU device's physical memory is a file");
    Ok(())
}

impl Physical {
    fn device_for(properties: &hipMemAllocationProp) -> Result<&'static Device> {
        Runtime::get().device_for(properties.type_, properties.location)
    }

    pub fn granularity(properties: &hipMemAllocationProp) -> Result<usize> {
        Ok(address_space(Self::device_for(properties)?)?.granularity())
    }

    pub fn create(size: usize, properties: &hipMemAllocationProp) -> Result<Arc<Self>> {
        let device = Self::device_for(properties)?;
        let shared_as = properties.handle_type();
        let space = address_space(device)?;
        ensure!(size > 0 && size.is_multiple_of(space.granularity()), "the size is not a multiple of the granularity");
        ensure!(shared_as.0 <= hipMemHandleTypePosixFileDescriptor.0, "memory is shared only by file descriptor");
        ensure!(size <= super::usage(device).0, hipErrorOutOfMemory, "the device has too little free memory");
        Ok(Self::new(device, space.create(size)?, size, shared_as))
    }

    fn new(device: &'static Device, pages: Pages, size: usize, shared_as: hipMemAllocationHandleType) -> Arc<Self> {
        super::block::used(device).fetch_add(size, Relaxed);
        PHYSICAL.add(|handle| Self { handle, device, pages, size, shared_as, references: AtomicUsize::new(1) })
    }

    pub fn import(device: &'static Device, descriptor: c_int) -> Result<Arc<Self>> {
        require_files(device)?;
        let file = duplicate(descriptor)?;
        let size = file.metadata().map_err(system_error)?.len() as usize;
        ensure!(size > 0 && size.is_multiple_of(HostPages.granularity()), "the file is not exported memory");
        Ok(Self::new(device, Box::new(file), size, hipMemHandleTypePosixFileDescriptor))
    }

    pub fn export(&self) -> Result<c_int> {
        ensure!(self.shared_as == hipMemHandleTypePosixFileDescriptor, "the memory was not made to be shared");
        require_files(self.device)?;
        Ok(own::<File>(&*self.pages)?.try_clone().map_err(system_error)?.into_raw_fd())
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
            __bindgen_anon_1: hipMemAllocationProp__bindgen_ty_1 { requestedHandleType: self.shared_as },
            location: hipMemLocation { type_: hipMemLocationTypeDevice, id: self.device.ordinal() },
            ..Default::default()
        }
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        super::block::used(self.device).fetch_sub(self.size, Relaxed);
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
                Some((_, &(limit, _))) if limit > reached => reached = limit,
                _ => return false,
            }
        }
        true
    }

    /// The address space of the reserved range that holds `address`.
    fn owner(&self, address: usize) -> Result<&'static dyn AddressSpace> {
        let found = self.reserved.range(..=address).next_back().filter(|(_, (end, _))| address < *end);
        space_for_ranges(found.ok_or(Error::invalid("the range is not reserved"))?.1.1)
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

#[derive(Clone, Copy)]
pub struct VirtualRange {
    start: usize,
    end: usize,
}

impl VirtualRange {
    pub fn new(address: *mut c_void, size: usize) -> Result<Self> {
        let start = address as usize;
        ensure!(start != 0 && size != 0, "the range is null or empty");
        Ok(Self { start, end: start.checked_add(size).ok_or(Error::invalid("the range is too large"))? })
    }

    pub fn reserve(device: &'static Device, size: usize, alignment: usize, hint: usize) -> Result<usize> {
        let space = space_for_ranges(device)?;
        let is_whole = size > 0 && size.is_multiple_of(space.granularity());
        ensure!(is_whole, hipErrorOutOfMemory, "the size is not a multiple of the granularity");
        ensure!(alignment == 0 || alignment.is_power_of_two(), "the alignment is not a power of two");
        let start = space.reserve(size, alignment.max(space.granularity()), hint)?;
        EVER_RESERVED.store(true, Relaxed);
        SPACE.lock().reserved.insert(start, (start + size, device));
        Ok(start)
    }

    pub fn free(self) -> Result {
        let (Self { start, end }, mut space) = (self, SPACE.lock());
        ensure!(space.reserved.get(&start).is_some_and(|found| found.0 == end), "that is not a reserved range");
        ensure!(!space.maps_any(start, end), "the range still has memory mapped");
        // SAFETY: the range was reserved there, and holds no memory.
        unsafe { space.owner(start)?.release(start..end) }?;
        space.reserved.remove(&start);
        Ok(())
    }

    pub fn map(self, physical: Arc<Physical>, offset: usize) -> Result {
        let (Self { start, end }, mut space) = (self, SPACE.lock());
        ensure!(offset == 0 && end - start <= physical.size, "the range does not lie at the start of the memory");
        ensure!(space.reserves(start, end) && !space.maps_any(start, end), "the range is not reserved and vacant");
        let owner = space.owner(start)?;
        ensure!((start | end).is_multiple_of(owner.granularity()), "the range is not whole pages");
        // SAFETY: the range is reserved and vacant, and the mapping keeps the memory.
        unsafe { owner.map(start..end, &physical.pages) }?;
        Allocation::new(physical.device, Kind::Mapped, start, end - start, Owner::Other).list()?;
        space.mapped.insert(start, Mapping { end, physical, access: BTreeMap::new() });
        Ok(())
    }

    pub fn unmap(self, drain: Drain) -> Result {
        let result = drain()?;
        let mut space = SPACE.lock();
        for start in space.tiles(self)? {
            // SAFETY: the range is one mapping, and the work that used it is complete.
            unsafe { space.owner(start)?.unmap(start..space.mapped[&start].end) }?;
            unlist(start);
            space.mapped.remove(&start);
        }
        result
    }

    /// CPU devices share the process's page tables, so a page has the widest access that any of them was given.
    pub fn set_access(self, wanted: &hipMemAccessDesc) -> Result {
        let device = Runtime::get().location(wanted.location).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        ensure!(matches!(wanted.flags.0, 0 | 1 | 3), "the access flags are not valid");
        let mut space = SPACE.lock();
        space.tiles(self)?;
        let owner = space.owner(self.start)?;
        for (&start, mapping) in space.mapped.range_mut(self.start..self.end) {
            ensure!(
                device.reaches(mapping.physical.device),
                hipErrorNotSupported,
                "the device cannot reach the memory"
            );
            mapping.access.insert(device.index, wanted.flags);
            let access = match mapping.access.values().map(|flags| flags.0).max() {
                Some(3) => Access::ReadWrite,
                Some(1) => Access::Read,
                _ => Access::None,
            };
            // SAFETY: the range is one mapping.
            unsafe { owner.protect(start..mapping.end, access) }?;
        }
        Ok(())
    }

    pub fn access(address: usize, device: &Device) -> Result<hipMemAccessFlags> {
        Ok(SPACE.lock().mapping(address)?.access.get(&device.index).copied().unwrap_or(hipMemAccessFlagsProtNone))
    }

    pub(crate) fn holds(address: usize) -> bool {
        EVER_RESERVED.load(Relaxed) && SPACE.lock().reserves(address, address + 1)
    }

    /// Whether all of a range is mapped with some access, to memory that `device` can reach.
    pub(crate) fn is_accessible(device: &Device, mut start: usize, end: usize) -> bool {
        let space = SPACE.lock();
        let is_open = |mapping: &Mapping| mapping.access.values().any(|flags| flags.0 != 0);
        while start < end {
            match space.mapping(start) {
                Ok(mapping) if is_open(mapping) && device.reaches(mapping.physical.device) => start = mapping.end,
                _ => return false,
            }
        }
        true
    }
}
