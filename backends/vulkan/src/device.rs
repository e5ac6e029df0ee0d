//! An opened device, as the runtime sees it.

use crate::gpu::Gpu;
use crate::image::Image;
use crate::kernel::Kernel;
use crate::line::Line;
use crate::memory::Memory;
use crate::offer::Offer;
use crate::queue::Queue;
use crate::staging::Staging;
use rosehip_backend::{self as backend, Error, ImageLayout, MemoryKind, Result};
use std::os::fd::OwnedFd;
use std::sync::{Arc, OnceLock};

/// What all of a device's queues use.
pub struct Shared {
    pub gpu: &'static Gpu,
    pub memory: Memory,
    pub staging: Staging,
    /// On which new images get their layout.
    preparing: OnceLock<Result<Arc<Line>>>,
}

pub struct Device(&'static Shared);

impl Device {
    pub fn open(offer: Arc<Offer>) -> Result<Self> {
        let gpu = Gpu::open(offer)?;
        let (memory, staging) = (Memory::open(gpu)?, Staging::new(gpu));
        Ok(Self(Box::leak(Box::new(Shared { gpu, memory, staging, preparing: OnceLock::new() }))))
    }
}

fn unshared<T>() -> Result<T> {
    Err(Error::Unsupported("processes cannot share a Vulkan device's memory".into()))
}

impl backend::Device for Device {
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        self.0.memory.allocate(kind, size)
    }

    unsafe fn free(&self, address: usize) {
        self.0.memory.free(address);
    }

    unsafe fn export(&self, _: usize, _: usize) -> Result<Arc<OwnedFd>> {
        unshared()
    }

    fn import(&self, _: OwnedFd, _: usize) -> Result<usize> {
        unshared()
    }

    fn image(&self, layout: ImageLayout) -> Result<Arc<dyn backend::Image>> {
        let line = self.0.preparing.get_or_init(|| Line::new(self.0.gpu)).as_ref().map_err(Error::clone)?;
        Ok(Arc::new(Image::new(line, layout)?))
    }

    /// A queue's priority is fixed when the device is opened, so streams have none.
    fn queue(&self, _: i32) -> Result<Box<dyn backend::Queue>> {
        Ok(Box::new(Queue::new(self.0)?))
    }

    fn build(&self, spirv: &[u8], _: &str) -> Result<Box<dyn backend::Kernel>> {
        Ok(Box::new(Kernel::build(self.0.gpu, spirv, &[])?))
    }

    unsafe fn load(&self, binary: &[u8], _: &str) -> Result<Box<dyn backend::Kernel>> {
        Ok(Box::new(Kernel::load(self.0.gpu, binary)?))
    }
}
