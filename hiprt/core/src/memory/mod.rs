//! Every range of memory that the runtime knows, and the calls that allocate and free it.

mod advice;
mod array;
mod attributes;
mod block;
mod host_pages;
mod mapping;
mod mirror;
mod quarantine;

pub use advice::{advise, attach, prefetch, range_attribute};
pub use array::{Array, Format, Mipmap};
pub use attributes::{pointer_attribute, pointer_attributes, set_pointer_attribute};
pub use block::usage;
pub(crate) use block::{Block, size_class};
pub use mapping::{Physical, VirtualRange};
pub(crate) use mapping::{address_space, duplicate};
pub(crate) use mirror::{Images, Mirror};

use crate::checks::{self, What};
use crate::device::Device;
use crate::exchange::Offer;
use crate::lock::{self, Mutex, RwLock};
use crate::{Drain, Error, Result, ensure, handles, sessions};
use rosehip_abi::*;
use rosehip_backend::MemoryKind;
use rosehip_image::checks::{Checks, POISON};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

/// The alignment of pitched rows.
pub const PITCH_ALIGNMENT: usize = 256;
/// AMD's pinned and managed memory is fresh from the system, and programs come to rely on its zeros. Above this size
/// ours is too, since neither we nor the C library keep such blocks for reuse.
const LARGEST_CLEARED: usize = 32 << 20;

static ALLOCATIONS: RwLock<BTreeMap<usize, Arc<Allocation>>, { lock::ALLOCATIONS }> = RwLock::new(BTreeMap::new());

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
    Lent(Box<dyn Lender>),
    /// Something else, which also takes it off the list.
    Other,
}

/// A pool, a graph or another process, as the keeper of one allocation.
pub(crate) trait Lender: Any + Send + Sync {
    /// See [`Allocation::release`].
    fn take_back(&self, allocation: &Allocation) -> Result<Box<dyn Send>>;

    fn pool(&self) -> hipMemPool_t {
        std::ptr::null_mut()
    }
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
    pub(crate) synchronous: AtomicBool,
    advice: Mutex<Option<Box<advice::Advice>>, { lock::LEAF }>,
}

impl Allocation {
    pub(crate) fn new(device: &'static Device, kind: Kind, base: usize, size: usize, owner: Owner) -> Self {
        let (offer, synchronous, advice) = Default::default();
        Self { base, size, device, kind, flags: 0, id: handles::fresh(), offer, owner, synchronous, advice }
    }

    /// Makes it known, and returns its address.
    pub(crate) fn list(self) -> Result<usize> {
        self.list_as(What::Other)
    }

    /// `what` is told what a report would call memory of this kind.
    pub(crate) fn list_as(self, what: impl FnOnce(&'static str) -> What) -> Result<usize> {
        self.track(what)?;
        let base = self.base;
        let stale = ALLOCATIONS.write().insert(base, Arc::new(self));
        drop(stale);
        Ok(base)
    }

    #[inline]
    fn track(&self, what: impl FnOnce(&'static str) -> What) -> Result {
        if !checks::are_on() || self.device_address(self.base).is_err() {
            return Ok(());
        }
        let what = what(self.kind.description());
        let is_unwritten = self.kind == Kind::Device && matches!(what, What::Allocation(_));
        checks::track(
            self.device,
            matches!(self.kind, Kind::Device | Kind::Mapped),
            self.base,
            self.size,
            what,
            is_unwritten,
        )
    }

    /// The allocation that holds `address`.
    pub fn find(address: usize) -> Option<Arc<Self>> {
        Self::inspect(address, Arc::clone)
    }

    pub fn get(address: usize) -> Result<Arc<Self>> {
        Self::find(address).ok_or(Error::invalid("the runtime does not know the pointer"))
    }

    pub(crate) fn inspect<T>(address: usize, look: impl FnOnce(&Arc<Self>) -> T) -> Option<T> {
        let all = ALLOCATIONS.read();
        all.range(..=address).next_back().map(|(_, found)| found).filter(|found| address < found.end()).map(look)
    }

    pub(crate) fn starting_at(address: usize) -> Result<Arc<Self>> {
        let found = ALLOCATIONS.read().get(&address).cloned();
        found.ok_or(Error::invalid("the pointer is not the start of a live allocation"))
    }

    /// Frees it. The result keeps the memory in place, for work that may still use it.
    pub(crate) fn release(&self) -> Result<Box<dyn Send>> {
        match &self.owner {
            Owner::Program(_) => Ok(Box::new(unlist_once(self.base)?)),
            Owner::Lent(lender) => lender.take_back(self),
            Owner::Other => Err(Error::invalid("that memory is not freed by this call")),
        }
    }

    pub(crate) fn end(&self) -> usize {
        self.base + self.size
    }

    pub(crate) fn lender<T: Lender>(&self) -> Option<&T> {
        if let Owner::Lent(lender) = &self.owner { (&**lender as &dyn Any).downcast_ref() } else { None }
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
    let unlisted = ALLOCATIONS.write().remove(&base);
    unlisted.inspect(|_| untrack(base))
}

#[inline]
fn untrack(base: usize) {
    if checks::are_on() {
        checks::untrack(base);
    }
}

pub(crate) fn unlist_once(base: usize) -> Result<Arc<Allocation>> {
    unlist(base).ok_or(Error::invalid("another thread has freed the memory"))
}

/// Memory that the runtime keeps for itself, and that a program may still point into.
pub(crate) struct Region(Block);

impl Region {
    pub fn new(device: &'static Device, size: usize) -> Result<Self> {
        Self::of_kind(device, Kind::Device, size, |_| What::Other("an array or a texture"))
    }

    /// `what` is told its address.
    pub fn of_kind(device: &'static Device, kind: Kind, size: usize, what: impl FnOnce(usize) -> What) -> Result<Self> {
        let block = Block::new(device, kind.in_driver(), size.max(1))?;
        Allocation::new(device, kind, block.address, block.size, Owner::Other).list_as(|_| what(block.address))?;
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
    fn description(self) -> &'static str {
        match self {
            Kind::Device => "device memory",
            Kind::Pinned => "pinned memory",
            Kind::Managed => "managed memory",
            Kind::Registered => "registered memory",
            Kind::Mapped => "mapped memory",
        }
    }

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
    sessions::refuse_during_capture()?;
    if size == 0 {
        return Ok(0);
    }
    let new = || Block::new(device, kind.in_driver(), size);
    let block = new().or_else(|error| if quarantine::release_all() { new() } else { Err(error) })?;
    if kind == Kind::Device && checks::poisons(device) {
        // SAFETY: the block is new, and such a device's memory is the host's.
        unsafe { std::ptr::write_bytes(block.address as *mut u8, POISON, size) };
    } else if kind != Kind::Device && size <= LARGEST_CLEARED {
        // SAFETY: the block is new, and the host may touch it.
        unsafe { std::ptr::write_bytes(block.address as *mut u8, 0, size) };
    }
    Allocation { flags, ..Allocation::new(device, kind, block.address, size, Owner::Program(block)) }
        .list_as(What::Allocation)
}

/// Returns the address and the pitch.
pub fn allocate_pitched(device: &'static Device, width: usize, height: usize, depth: usize) -> Result<(usize, usize)> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Error::invalid("the rows are too wide"))?;
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    Ok((allocate(device, Kind::Device, size, 0)?, pitch))
}

/// Waits for the work that may use an allocation, and frees it. A fault in that work is returned afterwards.
pub fn free(address: usize, host_only: bool, drain: Drain) -> Result {
    if address == 0 {
        return Ok(());
    }
    sessions::refuse_during_capture()?;
    let allocation = Allocation::starting_at(address)?;
    ensure!(!matches!(allocation.owner, Owner::Other), "that memory is not freed by this call");
    ensure!(!host_only || allocation.kind != Kind::Device, "that is device memory");
    // Peers and host memory let any device use it.
    let faults = drain()?;
    let released = allocation.release();
    if released.is_ok() && checks::wanted().contains(Checks::MEMORY) {
        quarantine::detain(allocation);
    }
    released.and(faults)
}

/// Returns what it takes off the list.
pub(crate) fn unlist_where(device: &Device, unwanted: impl Fn(&Allocation) -> bool) -> Vec<Arc<Allocation>> {
    let mut all = ALLOCATIONS.write();
    let unlisted = all.extract_if(.., |_, found| found.device == device && unwanted(found));
    unlisted.inspect(|&(base, _)| untrack(base)).map(|(_, found)| found).collect()
}

pub(crate) fn free_all(device: &Device) {
    array::destroy_all(device);
    quarantine::release_all();
    unlist_where(device, |found| matches!(found.owner, Owner::Program(_)) || found.kind == Kind::Registered);
}

pub fn register(device: &'static Device, address: usize, size: usize, flags: c_uint) -> Result {
    sessions::refuse_during_capture()?;
    let known = hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory | hipHostRegisterReadOnly;
    ensure!(flags & !(known | hipExtHostRegisterUncached) == 0, "the flags are not valid");
    let end = address.checked_add(size).filter(|_| address != 0 && size != 0);
    let end = end.ok_or(Error::invalid("the range is empty or not valid"))?;
    ensure!(host_pages::is_mapped(address, end), "the range is not memory of this process");
    let mut all = ALLOCATIONS.write();
    let overlaps = all.range(..end).next_back().is_some_and(|(_, last)| last.end() > address);
    ensure!(!overlaps, hipErrorHostMemoryAlreadyRegistered, "the runtime already knows part of the range");
    let allocation = Allocation { flags, ..Allocation::new(device, Kind::Registered, address, size, Owner::Other) };
    allocation.track(What::Other)?;
    all.insert(address, Arc::new(allocation));
    Ok(())
}

pub fn unregister(address: usize, drain: Drain) -> Result {
    ensure!(address != 0, "the pointer is null");
    sessions::refuse_during_capture()?;
    let registered = Allocation::starting_at(address).is_ok_and(|found| found.kind == Kind::Registered);
    ensure!(registered, hipErrorHostMemoryNotRegistered, "the pointer was not registered");
    let faults = drain()?;
    unlist(address);
    faults
}
