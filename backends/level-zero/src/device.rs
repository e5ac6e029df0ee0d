//! An opened device, and its memory.

use crate::adapter::Facts;
use crate::call::{call, check, note_release, structure};
use crate::driver::Context;
use crate::events::Events;
use crate::image::Image;
use crate::kernel::Kernel;
use crate::pages::AddressSpace;
use crate::queue::Queue;
use crate::sharing::{self, Sharing};
use level_zero_sys::*;
use rosehip_backend::{self as backend, Error, Holding, ImageLayout, MemoryKind, Result};
use std::os::fd::OwnedFd;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// A device within its context. Whatever is made on the device keeps one of these.
#[derive(Clone)]
pub struct Site {
    pub facts: Arc<Facts>,
    context: Arc<Context>,
}

impl Site {
    pub fn loader(&self) -> &'static Loader {
        self.facts.driver.loader
    }

    pub fn context(&self) -> ze_context_handle_t {
        self.context.get()
    }

    pub fn device(&self) -> ze_device_handle_t {
        self.facts.handle.0
    }

    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let relaxed = structure!(
            ze_relaxed_allocation_limits_exp_desc_t,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE
        );
        let is_large = size as u64 > self.facts.largest_allocation && self.facts.driver.relaxes_limits;
        let more = if is_large { (&raw const relaxed).cast() } else { null() };
        let exportable = sharing::exportable(more);
        let next = if kind == MemoryKind::Device && self.facts.properties.shares_memory {
            (&raw const exportable).cast()
        } else {
            more
        };
        let device = structure!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: next);
        let mut host = structure!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        let (loader, context, size, mut start) = (self.loader(), self.context(), size.max(1), null_mut());
        // SAFETY: the context and the device are live, and each structure is of the type that it names.
        let result = unsafe {
            match kind {
                MemoryKind::Device => {
                    loader.zeMemAllocDevice(context, &device, size, kind.alignment(), self.device(), &mut start)
                }
                MemoryKind::Host => {
                    host.pNext = more;
                    loader.zeMemAllocHost(context, &host, size, kind.alignment(), &mut start)
                }
                MemoryKind::Shared => {
                    loader.zeMemAllocShared(context, &device, &host, size, kind.alignment(), self.device(), &mut start)
                }
            }
        };
        if result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE {
            return Err(Error::OutOfMemory);
        }
        check(result, "allocating memory")?;
        if kind == MemoryKind::Shared {
            self.facts.driver.managed.write().insert(start as usize, size, ());
        }
        Ok(start as usize)
    }

    /// # Safety
    /// `address` came from [`Site::allocate`], and no work still uses the memory.
    pub unsafe fn free(&self, address: usize) {
        self.facts.driver.managed.write().remove(address);
        // SAFETY: the caller vouches for the address.
        note_release(unsafe { self.loader().zeMemFree(self.context(), address as *mut _) }, "memory");
    }

    /// Whether `address` lies in memory that the driver allocated.
    pub fn knows(&self, address: usize) -> bool {
        let mut found = structure!(ze_memory_allocation_properties_t, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
        let address = address as *const _;
        // SAFETY: the context is live, and the address is only looked up.
        let result =
            unsafe { call!(self.loader(), zeMemGetAllocProperties(self.context(), address, &mut found, null_mut())) };
        result.is_ok() && found.type_ != ZE_MEMORY_TYPE_UNKNOWN
    }
}

pub struct Device {
    events: Arc<Events>,
    sharing: Sharing,
    address_space: Option<AddressSpace>,
}

impl Device {
    pub fn open(facts: Arc<Facts>) -> Result<Self> {
        let site = Site { context: facts.driver.context()?, facts };
        let address_space = AddressSpace::of(&site);
        Ok(Self { events: Arc::new(Events::new(site)), sharing: Sharing::default(), address_space })
    }
}

impl backend::Device for Device {
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        self.events.site.allocate(kind, size)
    }

    unsafe fn free(&self, address: usize) {
        let _file = self.sharing.forget(address);
        // SAFETY: the caller has finished with the memory.
        unsafe { self.events.site.free(address) }
    }

    unsafe fn export(&self, address: usize, _: usize) -> Result<Arc<OwnedFd>> {
        self.sharing.export(&self.events.site, address)
    }

    fn import(&self, file: OwnedFd, size: usize) -> Result<usize> {
        self.sharing.import(&self.events.site, file, size)
    }

    fn address_space(&self) -> Option<&dyn backend::AddressSpace> {
        Some(self.address_space.as_ref()?)
    }

    fn image(&self, layout: ImageLayout) -> Result<Arc<dyn backend::Image>> {
        Ok(Arc::new(Image::new(&self.events.site, layout)?))
    }

    fn queue(&self, priority: i32) -> Result<Box<dyn backend::Queue>> {
        Ok(Holding::over(Queue::new(self.events.clone(), priority)?))
    }

    fn build(&self, spirv: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        // SAFETY: a driver checks SPIR-V before it uses it.
        Ok(Box::new(unsafe { Kernel::new(&self.events.site, ZE_MODULE_FORMAT_IL_SPIRV, spirv, entry_point) }?))
    }

    unsafe fn load(&self, binary: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        // SAFETY: the caller vouches for the binary.
        Ok(Box::new(unsafe { Kernel::new(&self.events.site, ZE_MODULE_FORMAT_NATIVE, binary, entry_point) }?))
    }
}
