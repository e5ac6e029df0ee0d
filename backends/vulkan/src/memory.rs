//! A device's allocations, by their pointers.

use crate::gpu::Gpu;
use crate::placement::{Allocation, Placement, Window};
use ash::vk;
use parking_lot::RwLock;
use rosehip_backend::{Dispatch, Error, MemoryKind, Ranges, Result};
use std::sync::LazyLock;

/// All devices' pinned and managed memory, each with the identity of the [`Memory`] that holds it.
static ON_HOST: LazyLock<RwLock<Ranges<usize>>> = LazyLock::new(RwLock::default);

const APART: &str = "this driver maps it away from the device's address, and offers neither VK_EXT_map_memory_placed nor \
                     VK_EXT_external_memory_host to mend that";

pub struct Memory {
    gpu: &'static Gpu,
    pub window: Window,
    all: RwLock<Ranges<Allocation>>,
    /// The pinned memory that kernels cannot use.
    apart: RwLock<Ranges<()>>,
}

/// The buffer in which a pointer lies.
#[derive(Clone, Copy)]
pub struct Site {
    pub buffer: vk::Buffer,
    /// The pointer to its first byte.
    pub origin: usize,
    pub is_mapped: bool,
}

impl Site {
    pub fn offset(self, pointer: usize) -> u64 {
        (pointer - self.origin) as u64
    }
}

impl Memory {
    pub fn open(gpu: &'static Gpu) -> Result<Self> {
        Ok(Self { gpu, window: Window::open(gpu)?, all: RwLock::default(), apart: RwLock::default() })
    }

    fn identity(&self) -> usize {
        std::ptr::from_ref(self.gpu) as usize
    }

    pub fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let is_apart = kind != MemoryKind::Device && self.window.placement == Placement::Apart;
        if is_apart && kind == MemoryKind::Shared {
            return Err(Error::Unsupported(format!("there is no managed memory: {APART}")));
        }
        // The limit may be as low as 4,096, and streams need some too.
        let most = self.gpu.offer.basics.limits.max_memory_allocation_count as usize / 8 * 7;
        if self.all.read().len() >= most {
            log::error!("cannot allocate memory: this driver has room for only {most} large allocations");
            return Err(Error::OutOfMemory);
        }
        let allocation = self.window.allocate(size, kind != MemoryKind::Device)?;
        let (start, size) = (allocation.start, size.max(1));
        self.all.write().insert(start, size, allocation);
        if kind != MemoryKind::Device {
            ON_HOST.write().insert(start, size, self.identity());
        }
        if is_apart {
            self.apart.write().insert(start, size, ());
        }
        Ok(start)
    }

    pub fn free(&self, pointer: usize) {
        ON_HOST.write().remove(pointer);
        self.apart.write().remove(pointer);
        let allocation = self.all.write().remove(pointer);
        allocation.into_iter().for_each(|allocation| self.window.free(allocation));
    }

    /// There is none for the host's other memory.
    pub fn find(&self, pointer: usize) -> Option<Site> {
        let all = self.all.read();
        all.holding(pointer).map(|found| Site {
            buffer: found.buffer.handle,
            origin: found.origin,
            is_mapped: found.is_mapped,
        })
    }

    /// Refuses a kernel that would use a pointer which means nothing on this device.
    pub fn check(&self, dispatch: &Dispatch<'_>) -> Result<()> {
        let refuse = |reason: String| Err(Error::Unsupported(reason));
        // A driver on the CPU can use any of the process's memory.
        let sees_all = self.gpu.offer.basics.device_type == vk::PhysicalDeviceType::CPU && self.window.bias == 0;
        if dispatch.may_reach(&self.apart.read()) {
            refuse(format!("a kernel may reach pinned memory, which serves only for copies: {APART}"))
        } else if !sees_all && ON_HOST.read().pointed_to(dispatch.parameter, 8).any(|&owner| owner != self.identity()) {
            refuse("a kernel was given another device's pinned or managed memory, which Vulkan does not share".into())
        } else {
            Ok(())
        }
    }
}
