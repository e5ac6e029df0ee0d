//! Memory that a graph's nodes allocate and free.
//!
//! Its address must be known as soon as its node exists, so the memory is set aside from then on. Launches only change
//! whether it counts as allocated, which keeps it alive beyond its graph.

use crate::device::Device;
use crate::memory::{self, Allocation, Block, Kind, Owner};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct GraphMemory {
    pub(super) device: &'static Device,
    pub(super) size: usize,
    block: Block,
    has_free_node: AtomicBool,
}

/// A device's graph memory that is allocated now, and the figures that a program can ask for. As on AMD's platform,
/// what has been freed does not count as reserved.
#[derive(Default)]
pub struct MemoryUse {
    allocated: FxHashMap<usize, Arc<GraphMemory>>,
    used: usize,
    used_high: usize,
    reserved_high: usize,
}

impl GraphMemory {
    pub(crate) fn new(device: &'static Device, size: usize) -> Result<Arc<Self>> {
        let block = Block::new(device, MemoryKind::Device, size)?;
        let memory = Arc::new(Self { device, size, block, has_free_node: AtomicBool::new(false) });
        Allocation::new(device, Kind::Device, memory.address(), size, Owner::Graph(Arc::downgrade(&memory))).list();
        Ok(memory)
    }

    pub(crate) fn get(address: usize) -> Result<Arc<Self>> {
        let memory = Allocation::find(address).and_then(|found| found.graph_memory());
        memory.filter(|memory| memory.address() == address).ok_or(Error::invalid("no graph allocates that memory"))
    }

    pub(crate) fn address(&self) -> usize {
        self.block.address
    }

    pub(super) fn claim_free(&self) -> Result {
        ensure!(!self.has_free_node.swap(true, Relaxed), "another node already frees the memory");
        Ok(())
    }

    pub(super) fn release_claim(&self) {
        self.has_free_node.store(false, Relaxed);
    }

    pub(super) fn allocate(self: &Arc<Self>, frees_first: bool) -> Result {
        let mut all = self.device.graph_memory.lock();
        if all.allocated.insert(self.address(), self.clone()).is_some() {
            ensure!(frees_first, "the graph's memory has not been freed since its last launch");
            return Ok(());
        }
        all.used += self.size;
        all.used_high = all.used_high.max(all.used);
        all.reserved_high = all.reserved_high.max(all.used);
        Ok(())
    }

    pub(crate) fn free(&self) -> Result {
        let mut all = self.device.graph_memory.lock();
        ensure!(all.allocated.remove(&self.address()).is_some(), "the graph's memory is not allocated");
        all.used -= self.size;
        Ok(())
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        memory::unlist(self.address());
    }
}

impl Device {
    pub fn graph_memory_attribute(&self, attribute: hipGraphMemAttributeType) -> Result<usize> {
        let all = self.graph_memory.lock();
        match attribute {
            hipGraphMemAttrUsedMemCurrent | hipGraphMemAttrReservedMemCurrent => Ok(all.used),
            hipGraphMemAttrUsedMemHigh => Ok(all.used_high),
            hipGraphMemAttrReservedMemHigh => Ok(all.reserved_high),
            _ => Err(Error::invalid("there is no such attribute")),
        }
    }

    pub fn set_graph_memory_attribute(&self, attribute: hipGraphMemAttributeType, value: In<usize>) -> Result {
        match attribute {
            hipGraphMemAttrUsedMemHigh if value.get()? == 0 => self.graph_memory.lock().used_high = 0,
            hipGraphMemAttrReservedMemHigh if value.get()? == 0 => self.graph_memory.lock().reserved_high = 0,
            _ => return Err(Error::invalid("the attribute cannot be set to that")),
        }
        Ok(())
    }
}
