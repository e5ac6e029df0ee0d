//! An opened device: one context, which its queues and kernels share.

use crate::During;
use crate::adapter::Adapter;
use crate::kernel::Kernel;
use crate::memory::Memory;
use crate::queue::Queue;
use opencl3::context::Context;
use opencl3::program::Program;
use rosehip_backend::{self as backend, MemoryKind, Result};
use std::sync::Arc;

pub struct Shared {
    pub adapter: Adapter,
    pub context: Context,
    pub memory: Memory,
    /// Each gate holds a copy until it opens.
    pub gates: Arc<()>,
}

pub struct Device(Arc<Shared>);

impl Device {
    pub fn open(adapter: Adapter) -> Result<Self> {
        let context = Context::from_device(&adapter.device).during("clCreateContext")?;
        let memory = Memory::new(&adapter, &context)?;
        Ok(Self(Arc::new(Shared { adapter, context, memory, gates: Arc::default() })))
    }
}

impl backend::Device for Device {
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<usize> {
        let address = self.0.memory.allocate(&self.0.context, kind, size)?;
        self.0.adapter.quirks.advise(address, size);
        Ok(address)
    }

    unsafe fn free(&self, address: usize) {
        // SAFETY: the caller has finished with the memory.
        unsafe { self.0.memory.free(&self.0.context, address) }
    }

    fn queue(&self, priority: i32) -> Result<Box<dyn backend::Queue>> {
        Ok(Box::new(Queue::new(self.0.clone(), priority)?))
    }

    fn build(&self, spirv: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        let program = Program::create_from_il(&self.0.context, spirv).during("clCreateProgramWithIL")?;
        let mut kernel = Kernel::build(&self.0.adapter, program, entry_point)?;
        kernel.is_worth_saving = spirv.len() <= self.0.adapter.quirks.largest_saved_module;
        Ok(Box::new(kernel))
    }

    unsafe fn load(&self, binary: &[u8], entry_point: &str) -> Result<Box<dyn backend::Kernel>> {
        let context = &self.0.context;
        // SAFETY: the devices are the context's own, and the caller vouches for the binary.
        let program = unsafe { Program::create_from_binary(context, context.devices(), &[binary]) };
        Ok(Box::new(Kernel::build(&self.0.adapter, program.during("clCreateProgramWithBinary")?, entry_point)?))
    }
}
