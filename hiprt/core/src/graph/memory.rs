//! Memory that a graph's nodes allocate and free.
//!
//! Its address must be known as soon as its node exists, so the memory is set aside from then on. Launches only change
//! whether it counts as allocated, which keeps it alive beyond its graph. A node takes over the memory that one of its
//! ancestors has freed, if the same graph allocated that.

use super::{Action, Graph};
use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::memory::{self, Allocation, Block, Kind, Lender, Owner, size_class};
use crate::runtime::PerDevice;
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// A new node looks among its ancestors for so many of the latest that free memory of its size.
const CANDIDATES: usize = 64;

static USES: PerDevice<Mutex<MemoryUse, { lock::GRAPH_MEMORY }>> = PerDevice::new();

pub(crate) struct GraphMemory {
    pub(super) device: &'static Device,
    pub(super) size: usize,
    backing: Arc<Backing>,
    has_free_node: AtomicBool,
}

/// The runtime knows its address for as long as any node has it.
struct Backing(Block);

/// What a graph's nodes allocate and free.
#[derive(Default)]
pub(super) struct Ledger {
    pub is_used: bool,
    /// The addresses that they have allocated and not yet freed.
    live: FxHashSet<usize>,
    /// The rest, by capacity and then by the node that frees each.
    spare: BTreeMap<(usize, usize), Arc<GraphMemory>>,
}

impl Ledger {
    pub fn note(&mut self, node: usize, action: &Action) {
        match action {
            Action::Allocate(memory) => _ = self.live.insert(memory.address()),
            Action::Free(memory) if self.live.remove(&memory.address()) => {
                self.spare.insert((memory.backing.0.size, node), memory.clone());
            }
            Action::Free(_) => {}
            _ => return,
        }
        self.is_used = true;
    }
}

impl Graph {
    /// Memory for a new node that will follow these, if an ancestor has freed any that suits.
    pub(super) fn recycle(&self, device: &'static Device, size: usize, after: &[usize]) -> Option<Arc<GraphMemory>> {
        let contents = self.contents.lock();
        let fitting = contents.ledger.spare.range((size, 0)..=(size_class(size).saturating_mul(2), usize::MAX)).rev();
        let candidates: Vec<_> =
            fitting.filter(|(_, old)| old.device == device).map(|(&key, _)| key).take(CANDIDATES).collect();
        drop(contents);
        let earliest = candidates.iter().map(|&(_, node)| node).min()?;
        let freed = |node| candidates.iter().copied().find(|&(_, frees)| frees == node);
        let key = self.ancestors(after, earliest).find_map(freed)?;
        let old = self.contents.lock().ledger.spare.remove(&key)?;
        GraphMemory::on(device, size, old.backing.clone()).ok()
    }
}

/// A device's graph memory that is allocated now, and the figures that a program can ask for. As on AMD's platform,
/// what has been freed does not count as reserved.
#[derive(Default)]
struct MemoryUse {
    allocated: FxHashMap<usize, Arc<GraphMemory>>,
    used: usize,
    used_high: usize,
    reserved_high: usize,
}

impl GraphMemory {
    pub(crate) fn new(device: &'static Device, size: usize) -> Result<Arc<Self>> {
        let block = |size| Block::new(device, MemoryKind::Device, size);
        Self::on(device, size, Arc::new(Backing(block(size_class(size)).or_else(|_| block(size))?)))
    }

    /// The address now names this, and no earlier memory that had it.
    fn on(device: &'static Device, size: usize, backing: Arc<Backing>) -> Result<Arc<Self>> {
        let address = backing.0.address;
        let extent = Allocation::find(address).map_or(size, |earlier| earlier.size.max(size));
        let memory = Arc::new(Self { device, size, backing, has_free_node: AtomicBool::new(false) });
        Allocation::new(device, Kind::Device, address, extent, Owner::Lent(Box::new(Claim(Arc::downgrade(&memory)))))
            .list()?;
        Ok(memory)
    }

    pub(crate) fn get(address: usize) -> Result<Arc<Self>> {
        let memory = Allocation::find(address).and_then(|found| found.lender::<Claim>()?.0.upgrade());
        memory.filter(|memory| memory.address() == address).ok_or(Error::invalid("no graph allocates that memory"))
    }

    pub(crate) fn address(&self) -> usize {
        self.backing.0.address
    }

    pub(super) fn claim_free(&self) -> Result {
        ensure!(!self.has_free_node.swap(true, Relaxed), "another node already frees the memory");
        Ok(())
    }

    pub(super) fn release_claim(&self) {
        self.has_free_node.store(false, Relaxed);
    }

    pub(super) fn allocate(self: &Arc<Self>, frees_first: bool) -> Result {
        let mut all = USES.of(self.device).lock();
        let is_free = !all.allocated.contains_key(&self.address());
        ensure!(is_free || frees_first, "the graph's memory has not been freed since its last launch");
        all.used -= all.allocated.insert(self.address(), self.clone()).map_or(0, |earlier| earlier.size);
        all.used += self.size;
        all.used_high = all.used_high.max(all.used);
        all.reserved_high = all.reserved_high.max(all.used);
        Ok(())
    }

    pub(crate) fn free(&self) -> Result {
        let mut all = USES.of(self.device).lock();
        all.used -=
            all.allocated.remove(&self.address()).ok_or(Error::invalid("the graph's memory is not allocated"))?.size;
        Ok(())
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        memory::unlist(self.0.address);
    }
}

/// A graph, as the lender of a node's memory.
struct Claim(Weak<GraphMemory>);

impl Lender for Claim {
    fn take_back(&self, _: &Allocation) -> Result<Box<dyn Send>> {
        let memory = self.0.upgrade().ok_or(Error::invalid("no graph allocates that memory"))?;
        memory.free()?;
        Ok(Box::new(memory))
    }
}

pub(crate) fn reset(device: &Device) {
    *USES.of(device).lock() = MemoryUse::default();
}

pub fn attribute(device: &Device, attribute: hipGraphMemAttributeType) -> Result<usize> {
    let all = USES.of(device).lock();
    match attribute {
        hipGraphMemAttrUsedMemCurrent | hipGraphMemAttrReservedMemCurrent => Ok(all.used),
        hipGraphMemAttrUsedMemHigh => Ok(all.used_high),
        hipGraphMemAttrReservedMemHigh => Ok(all.reserved_high),
        _ => Err(Error::invalid("there is no such attribute")),
    }
}

pub fn set_attribute(device: &Device, attribute: hipGraphMemAttributeType, value: In<usize>) -> Result {
    match attribute {
        hipGraphMemAttrUsedMemHigh if value.get()? == 0 => USES.of(device).lock().used_high = 0,
        hipGraphMemAttrReservedMemHigh if value.get()? == 0 => USES.of(device).lock().reserved_high = 0,
        _ => return Err(Error::invalid("the attribute cannot be set to that")),
    }
    Ok(())
}
