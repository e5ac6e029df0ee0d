//! Virtual memory.

use crate::call::{Handle, call, note_release, structure};
use crate::device::Site;
use level_zero_sys::*;
use rosehip_backend::{self as backend, Access, Error, Pages, Result, own};
use std::ops::Range;
use std::ptr::null_mut;

pub struct AddressSpace {
    site: Site,
    granularity: usize,
}

struct Physical {
    memory: Handle<_ze_physical_mem_handle_t>,
    site: Site,
}

impl AddressSpace {
    /// `None` if the driver has no virtual memory.
    pub fn of(site: &Site) -> Option<Self> {
        // A larger range has larger pages, and a multiple of the largest suits any range.
        let (size, mut granularity) = (1 << 30, 0);
        // SAFETY: the context and the device are live.
        let known = unsafe {
            call!(site.loader(), zeVirtualMemQueryPageSize(site.context(), site.device(), size, &mut granularity))
        };
        let space =
            (known.is_ok() && granularity.is_power_of_two()).then(|| Self { site: site.clone(), granularity })?;
        // Intel's 22.43 gives a page size, and then refuses to reserve anything.
        let start = space.reserve_near(0, granularity).ok()?;
        // SAFETY: the range has just been reserved.
        unsafe { backend::AddressSpace::release(&space, start..start + granularity) }.ok().map(|()| space)
    }

    fn reserve_near(&self, hint: usize, size: usize) -> Result<usize> {
        let mut start = null_mut();
        // SAFETY: the context is live, and the address is only a hint.
        unsafe { call!(self.site.loader(), zeVirtualMemReserve(self.site.context(), hint as _, size, &mut start)) }?;
        Ok(start as usize)
    }
}

impl backend::AddressSpace for AddressSpace {
    fn granularity(&self) -> usize {
        self.granularity
    }

    /// The driver takes no alignment. So after a miss, a larger range shows where there is room for an aligned one.
    fn reserve(&self, size: usize, alignment: usize, mut hint: usize) -> Result<usize> {
        for length in [size, size.checked_add(alignment).ok_or(Error::OutOfMemory)?, size] {
            let start = self.reserve_near(hint, length)?;
            if length == size && start.is_multiple_of(alignment) {
                return Ok(start);
            }
            // SAFETY: the range has just been reserved.
            unsafe { self.release(start..start + length) }?;
            hint = if length == size { 0 } else { start.next_multiple_of(alignment) };
        }
        Err(Error::Unsupported(format!("the driver gives no range that is aligned to {alignment} bytes")))
    }

    unsafe fn release(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { call!(self.site.loader(), zeVirtualMemFree(self.site.context(), range.start as _, range.len())) }
    }

    fn create(&self, size: usize) -> Result<Pages> {
        let (site, mut memory) = (self.site.clone(), null_mut());
        let mut wanted = structure!(ze_physical_mem_desc_t, ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, size: size);
        // SAFETY: the context and the device are live, and the structure is of the type that it names.
        unsafe { call!(site.loader(), zePhysicalMemCreate(site.context(), site.device(), &mut wanted, &mut memory)) }?;
        Ok(Box::new(Physical { memory: Handle(memory), site }))
    }

    unsafe fn map(&self, range: Range<usize>, pages: &Pages) -> Result<()> {
        let (physical, context) = (own::<Physical>(&**pages)?, self.site.context());
        if physical.site.context() != context {
            return Err(Error::Unsupported("the memory belongs to another driver than the range".into()));
        }
        let (start, memory, access) = (range.start as _, physical.memory.0, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE);
        // SAFETY: the caller vouches for the range, and keeps the memory.
        unsafe { call!(self.site.loader(), zeVirtualMemMap(context, start, range.len(), memory, 0, access)) }
    }

    unsafe fn protect(&self, range: Range<usize>, access: Access) -> Result<()> {
        let access = match access {
            Access::None => ZE_MEMORY_ACCESS_ATTRIBUTE_NONE,
            Access::Read => ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY,
            Access::ReadWrite => ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
        };
        let (loader, context) = (self.site.loader(), self.site.context());
        // SAFETY: the caller vouches for the range.
        unsafe { call!(loader, zeVirtualMemSetAccessAttribute(context, range.start as _, range.len(), access)) }
    }

    unsafe fn unmap(&self, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { call!(self.site.loader(), zeVirtualMemUnmap(self.site.context(), range.start as _, range.len())) }
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and nothing maps the memory.
        note_release(unsafe { self.site.loader().zePhysicalMemDestroy(self.site.context(), self.memory.0) }, "memory");
    }
}
