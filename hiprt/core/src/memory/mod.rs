//! Every range of memory that the runtime knows, and the calls that allocate and free it.

mod advice;
mod array;
mod attributes;
mod block;
mod host_pages;
mod mapping;
mod pool;
mod shapes;
mod transfer;

pub use advice::{advise, attach, prefetch, range_attribute};
pub use array::{Array, Format, Mipmap};
pub use attributes::{pointer_attribute, pointer_attributes, set_pointer_attribute};
pub(crate) use block::{Block, Heap, size_class};
pub(crate) use mapping::duplicate;
pub use mapping::{Physical, VirtualRange};
pub(crate) use pool::Pools;
pub use pool::{Pool, free_async};
pub use shapes::End;
pub use transfer::{Copy, Fill, Home, Place};

use crate::device::Device;
use crate::graph::{self, GraphMemory};
use crate::ipc::{self, Offer};
use crate::runtime::Runtime;
use crate::{Error, Result, ensure, handles};
use parking_lot::{Mutex, RwLock};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock, Weak};

/// The alignment of pitched rows.
pub const PITCH_ALIGNMENT: usize = 256;
/// AMD's pinned and managed memory is fresh from the system, and programs come to rely on its zeros. Above this size
/// ours is too, since neither we nor the C library keep such blocks for reuse.
const LARGEST_CLEARED: usize = 32 << 20;

static ALLOCATIONS: RwLock<BTreeMap<usize, Arc<Allocation>>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    /// The program's own memory.
    Registered,
    /// Physical memory mapped into a reserved range.
    Mapped,
}

/// What keeps an allocation's memory, and so how it is freed.
pub(crate) enum Owner {
    Program(Block),
    Pool(Arc<Pool>, Mutex<Option<Block>>),
    Graph(Weak<GraphMemory>),
    /// Another process's pool.
    OtherPool,
    /// Something else, which also takes it off the list.
    Other,
}

pub struct Allocation {
    pub base: usize,
    pub size: usize,
    pub device: &'static Device,
    pub kind: Kind,
    pub flags: c_uint,
    id: usize,
    /// To other processes. It is declared, and so withdrawn, before the memory is freed.
    pub(crate) offer: OnceLock<Box<Offer>>,
    pub(crate) owner: Owner,
    synchronous: AtomicBool,
    advice: Mutex<Option<Box<advice::Advice>>>,
}

impl Allocation {
    pub(crate) fn new(device: &'static Device, kind: Kind, base: usize, size: usize, owner: Owner) -> Self {
        let (offer, synchronous, advice) = Default::default();
        Self { base, size, device, kind, flags: 0, id: handles::fresh(), offer, owner, synchronous, advice }
    }

    /// Makes it known, and returns its address.
    pub(crate) fn list(self) -> usize {
        let base = self.base;
        let stale = ALLOCATIONS.write().insert(base, Arc::new(self));
        drop(stale);
        base
    }

    /// The allocation that holds `address`.
    pub fn find(address: usize) -> Option<Arc<Self>> {
        Self::inspect(address, Arc::clone)
    }

    pub fn get(address: usize) -> Result<Arc<Self>> {
        Self::find(address).ok_or(Error::invalid("the runtime does not know the pointer"))
    }

    fn inspect<T>(address: usize, look: impl FnOnce(&Arc<Self>) -> T) -> Option<T> {
        let all = ALLOCATIONS.read();
        all.range(..=address).next_back().map(|(_, found)| found).filter(|found| address < found.end()).map(look)
    }

    fn starting_at(address: usize) -> Result<Arc<Self>> {
        let found = ALLOCATIONS.read().get(&address).cloned();
        found.ok_or(Error::invalid("the pointer is not the start of a live allocation"))
    }

    fn end(&self) -> usize {
        self.base + self.size
    }

    pub(crate) fn graph_memory(&self) -> Option<Arc<GraphMemory>> {
        if let Owner::Graph(memory) = &self.owner { memory.upgrade() } else { None }
    }

    pub fn is_host(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered)
    }

    /// The address by which a kernel reaches `address`, which lies in this allocation.
    pub fn device_address(&self, address: usize) -> Result<usize> {
        let reachable = self.kind != Kind::Registered || self.device.properties().in_process;
        ensure!(reachable, hipErrorNotSupported, "the device's kernels cannot reach registered memory");
        Ok(address)
    }
}

pub(crate) fn unlist(base: usize) -> Option<Arc<Allocation>> {
    ALLOCATIONS.write().remove(&base)
}

/// Memory that the runtime keeps for itself, and that a program may still point into.
pub(crate) struct Region(Block);

impl Region {
    pub fn new(device: &'static Device, size: usize) -> Result<Self> {
        Self::of_kind(device, Kind::Device, size)
    }

    pub fn of_kind(device: &'static Device, kind: Kind, size: usize) -> Result<Self> {
        let block = Block::new(device, kind.in_driver(), size.max(1))?;
        Allocation::new(device, kind, block.address, block.size, Owner::Other).list();
        Ok(Self(block))
    }

    pub fn address(&self) -> usize {
        self.0.address
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        unlist(self.0.address);
    }
}

impl Kind {
    fn in_driver(self) -> MemoryKind {
        match self {
            Kind::Pinned => MemoryKind::Host,
            Kind::Managed => MemoryKind::Shared,
            _ => MemoryKind::Device,
        }
    }
}

/// Returns the address of new memory, which is null if `size` is zero.
pub fn allocate(device: &'static Device, kind: Kind, size: usize, flags: c_uint) -> Result<usize> {
    graph::refuse_during_capture()?;
    if size == 0 {
        return Ok(0);
    }
    let block = Block::new(device, kind.in_driver(), size)?;
    if kind != Kind::Device && size <= LARGEST_CLEARED {
        // SAFETY: the block is new, and the host may touch it.
        unsafe { std::ptr::write_bytes(block.address as *mut u8, 0, size) };
    }
    Ok(Allocation { flags, ..Allocation::new(device, kind, block.address, size, Owner::Program(block)) }.list())
}

/// Returns the address and the pitch.
pub fn allocate_pitched(device: &'static Device, width: usize, height: usize, depth: usize) -> Result<(usize, usize)> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Error::invalid("the rows are too wide"))?;
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    Ok((allocate(device, Kind::Device, size, 0)?, pitch))
}

/// Waits for the work that may use an allocation, and frees it. A fault in that work is returned afterwards.
pub fn free(address: usize, host_only: bool) -> Result {
    if address == 0 {
        return Ok(());
    }
    graph::refuse_during_capture()?;
    let allocation = Allocation::starting_at(address)?;
    ensure!(!matches!(allocation.owner, Owner::Other), "that memory is not freed by this call");
    ensure!(!host_only || allocation.kind != Kind::Device, "that is device memory");
    // Peers and host memory let any device use it.
    let result = Runtime::get().synchronize();
    match &allocation.owner {
        Owner::Graph(memory) => memory.upgrade().map_or(Ok(()), |memory| memory.free())?,
        Owner::OtherPool => drop(ipc::release(address)?),
        owner => {
            ensure!(unlist(address).is_some(), "another thread has freed the memory");
            if let Owner::Pool(pool, block) = owner {
                pool.take_back(block, allocation.size, None);
            }
        }
    }
    result
}

pub(crate) fn free_all(device: &'static Device) {
    array::destroy_all(device);
    let freed = |_: &usize, found: &mut Arc<Allocation>| {
        let program = matches!(found.owner, Owner::Program(_) | Owner::Pool(..)) || found.kind == Kind::Registered;
        found.device == device && program
    };
    let freed: Vec<_> = ALLOCATIONS.write().extract_if(.., freed).collect();
    for (_, allocation) in freed {
        if let Owner::Pool(pool, block) = &allocation.owner {
            pool.take_back(block, allocation.size, None);
        }
    }
    device.pools.reset();
}

pub fn register(device: &'static Device, address: usize, size: usize, flags: c_uint) -> Result {
    graph::refuse_during_capture()?;
    let known = hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory | hipHostRegisterReadOnly;
    ensure!(flags & !known == 0, "the flags are not valid");
    let end = address.checked_add(size).filter(|_| address != 0 && size != 0);
    let end = end.ok_or(Error::invalid("the range is empty or not valid"))?;
    ensure!(host_pages::is_mapped(address, end), "the range is not memory of this process");
    let mut all = ALLOCATIONS.write();
    let overlaps = all.range(..end).next_back().is_some_and(|(_, last)| last.end() > address);
    ensure!(!overlaps, hipErrorHostMemoryAlreadyRegistered, "the runtime already knows part of the range");
    let allocation = Allocation { flags, ..Allocation::new(device, Kind::Registered, address, size, Owner::Other) };
    all.insert(address, Arc::new(allocation));
    Ok(())
}

pub fn unregister(address: usize) -> Result {
    ensure!(address != 0, "the pointer is null");
    graph::refuse_during_capture()?;
    let registered = Allocation::starting_at(address).is_ok_and(|found| found.kind == Kind::Registered);
    ensure!(registered, hipErrorHostMemoryNotRegistered, "the pointer was not registered");
    let result = Runtime::get().synchronize();
    unlist(address);
    result
}
