//! An opened device: one context, which its queues and kernels share.

use crate::adapter::Adapter;
use crate::image::Image;
use crate::kernel::Kernel;
use crate::launches::Launches;
use crate::memory::Memory;
use crate::objects::Owned;
use crate::queue::Queue;
use crate::sharing::Sharing;
use crate::{During, intel_avx512, intel_settings, pinning};
use cl3::context::{create_context, release_context};
use cl3::program::{create_program_with_binary, create_program_with_il, release_program};
use rosehip_backend::{self as backend, Error, Holding, ImageLayout, MemoryKind, Result};
use std::ffi::{CStr, c_char, c_void};
use std::os::fd::OwnedFd;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub struct Shared {
    pub adapter: Adapter,
    /// A kernel that faults in this process ends it, so there is then nothing to watch for.
    pub launches: Option<Arc<Launches>>,
    pub memory: Memory,
    sharing: Sharing,
    pub context: Arc<Owned>,
}

impl Shared {
    /// Follows every wait.
    pub fn check(&self) -> Result<()> {
        self.launches.as_ref().map_or(Ok(()), |launches| launches.check())
    }
}

pub struct Device(Arc<Shared>);

/// This is where a driver says why it ended a kernel.
unsafe extern "C" fn notify(message: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if !message.is_null() {
        // SAFETY: the driver gives text with a terminator.
        log::warn!("the driver says: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
    }
}

impl Device {
    pub fn open(adapter: Adapter) -> Result<Self> {
        let create = || create_context(&[adapter.device.id()], null(), Some(notify), null_mut());
        let context = intel_settings::while_set(&adapter.quirks, create);
        let context = Arc::new(Owned::new(context.during("clCreateContext")?, release_context));
        if adapter.quirks.has_wandering_threads {
            pinning::pin_threads(&adapter, &context)?;
        }
        let launches = (!adapter.quirks.in_process).then(Arc::default);
        let memory = Memory::new(&adapter, context.clone())?;
        Ok(Self(Arc::new(Shared { adapter, launches, memory, sharing: Sharing::default(), context })))
    }

    fn sharing(&self) -> Result<&Sharing> {
        let refusal =
            || Error::Unsupported("through OpenCL, only a CPU's memory can be shared with other processes".into());
        self.0.adapter.quirks.in_process.then_some(&self.0.sharing).ok_or_else(refusal)
    }
}

impl backend::Device for Device {
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        // This frees what finished launches had kept. The next wait reports any failure.
        _ = self.0.check();
        let address = self.0.memory.allocate(kind, size)?;
        self.0.adapter.quirks.advise(address, size);
        Ok(address)
    }

    unsafe fn free(&self, address: usize) {
        // SAFETY: the caller has finished with the memory.
        unsafe {
            match self.0.sharing.forget(address) {
                Ok(()) => self.0.memory.free(address, self.0.launches.as_deref()),
                Err(error) => log::warn!("cannot free shared memory: {error}"),
            }
        }
    }

    unsafe fn export(&self, address: usize, size: usize) -> Result<Arc<OwnedFd>> {
        // SAFETY: such a device's allocations have pages of their own, and the caller vouches for the rest.
        unsafe { self.sharing()?.export(address, size) }
    }

    fn import(&self, file: OwnedFd, size: usize) -> Result<usize> {
        let sharing = self.sharing()?;
        // The driver fills only memory that it has allocated.
        let address = self.allocate(MemoryKind::Device, size)?;
        // SAFETY: the allocation is new, and has pages of its own.
        unsafe { sharing.import(address, size, file).inspect_err(|_| self.free(address)) }.map(|()| address)
    }

    fn image(&self, layout: ImageLayout) -> Result<Arc<dyn backend::Image>> {
        Ok(Arc::new(Image::new(&self.0.context, layout)?))
    }

    fn queue(&self, priority: i32) -> Result<Box<dyn backend::Queue>> {
        let queue = Queue::new(self.0.clone(), priority)?;
        Ok(if self.0.adapter.quirks.mishandles_gates { Holding::over(queue) } else { Box::new(queue) })
    }

    fn build(&self, spirv: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        let Shared { adapter, context, .. } = &*self.0;
        let program = create_program_with_il(context.get(), spirv).during("clCreateProgramWithIL")?;
        let is_worth_saving = spirv.len() <= adapter.quirks.largest_saved_module;
        let kernel = Kernel::build(adapter, Owned::new(program, release_program), entry_point, is_worth_saving)?;
        if adapter.quirks.intel_cpu_compiler && intel_avx512::is_miscompiled(&backend::Kernel::binary(&kernel)?) {
            return Err(Error::Build(intel_avx512::REFUSAL.into()));
        }
        Ok(Box::new(kernel))
    }

    unsafe fn load(&self, binary: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        let Shared { adapter, context, .. } = &*self.0;
        // SAFETY: the device is the context's own, and the caller vouches for the binary.
        let program = unsafe { create_program_with_binary(context.get(), &[adapter.device.id()], &[binary]) };
        let program = Owned::new(program.during("clCreateProgramWithBinary")?, release_program);
        Ok(Box::new(Kernel::build(adapter, program, entry_point, true)?))
    }
}
