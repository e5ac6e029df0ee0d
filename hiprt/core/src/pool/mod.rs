//! Allocation in stream order.
//!
//! A freed block stays in its pool with the point at which it was freed. The same stream may have it back at once, and
//! any other once it has waited for that point, or the point is complete. Synchronising releases what exceeds the
//! pool's threshold. Blocks come in few sizes, and a pool that must grow first releases what it cannot be needing, so it
//! holds a small multiple of what has been live at once.

#[cfg(test)]
mod tests;

use crate::checks::{self, What};
use crate::device::Device;
use crate::graph::Capture;
use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::memory::{self, Allocation, Block, Kind, Lender, Owner, size_class};
use crate::runtime::{PerDevice, Runtime};
use crate::stream::{Mark, Stream};
use crate::{Error, Result, ensure, exchange};
use rosehip_abi::*;
use rosehip_backend::{ALIGNMENT, MemoryKind};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

static POOLS: Table<Pool> = Table::new();
static BY_DEVICE: PerDevice<Pools> = PerDevice::new();

/// A device's pools.
#[derive(Default)]
struct Pools {
    default: OnceLock<Arc<Pool>>,
    current: Mutex<Option<Arc<Pool>>, { lock::POOL_CHOICE }>,
    /// Those that may hold free blocks.
    stocked: Mutex<Vec<Arc<Pool>>, { lock::POOL_CHOICE }>,
    any_stocked: AtomicBool,
}

pub struct Pool {
    handle: usize,
    pub(crate) device: &'static Device,
    limit: usize,
    pub(crate) sharing: Sharing,
    state: Mutex<State, { lock::POOL }>,
}

/// Whether a pool is shared, and the number by which every process knows it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    Private,
    Exportable(u64),
    Imported(u64),
}

impl Sharing {
    /// Programs leave the types of handle unset, so none is refused until an export.
    fn of(properties: &hipMemPoolProps) -> Result<Self> {
        let is_wanted = properties.handleTypes == hipMemHandleTypePosixFileDescriptor;
        Ok(if is_wanted {
            Self::Exportable(exchange::random().map_err(exchange::system_error)?)
        } else {
            Self::Private
        })
    }
}

#[derive(Default)]
struct State {
    /// By size and address.
    free: BTreeMap<(usize, usize), (Block, Option<Mark>)>,
    used: Gauge,
    reserved: Gauge,
    threshold: u64,
    /// Whether reuse is forbidden after an event, when complete, and by adding a wait.
    forbidden: [bool; 3],
    access: BTreeMap<usize, hipMemAccessFlags>,
}

#[derive(Default)]
struct Gauge {
    now: usize,
    high: usize,
}

impl Gauge {
    fn add(&mut self, bytes: usize) {
        self.now += bytes;
        self.high = self.high.max(self.now);
    }
}

fn aligned(size: usize) -> usize {
    size.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX)
}

impl Pools {
    fn release_unused(&self) {
        if !self.any_stocked.load(Relaxed) {
            return;
        }
        let stocked = {
            let mut stocked = self.stocked.lock();
            self.any_stocked.store(false, Relaxed);
            std::mem::take(&mut *stocked)
        };
        for pool in stocked {
            let threshold = pool.state.lock().threshold;
            pool.trim(threshold as usize);
            if !pool.state.lock().free.is_empty() {
                self.note(&pool);
            }
        }
    }

    fn note(&self, pool: &Arc<Pool>) {
        let mut stocked = self.stocked.lock();
        if !stocked.iter().any(|known| known.handle == pool.handle) {
            stocked.push(pool.clone());
        }
        self.any_stocked.store(true, Relaxed);
    }

    fn reset(&self) {
        *self.current.lock() = None;
        let stocked = std::mem::take(&mut *self.stocked.lock());
        stocked.iter().for_each(|pool| pool.trim(0));
    }
}

impl Pool {
    pub(crate) fn new(device: &'static Device, limit: usize, sharing: Sharing) -> Arc<Self> {
        POOLS.add(|handle| Self { handle, device, limit, sharing, state: Mutex::default() })
    }

    pub fn create(properties: &hipMemPoolProps) -> Result<Arc<Self>> {
        let device = Runtime::get().pool_device(properties)?;
        let limit = if properties.maxSize == 0 { usize::MAX } else { properties.maxSize };
        Ok(Self::new(device, limit, Sharing::of(properties)?))
    }

    pub fn get(handle: hipMemPool_t) -> Result<Arc<Self>> {
        POOLS.get(handle as usize).ok_or(Error::invalid("that is not a live pool"))
    }

    pub fn handle(&self) -> hipMemPool_t {
        self.handle as hipMemPool_t
    }

    pub fn default_of(device: &'static Device) -> &'static Arc<Self> {
        BY_DEVICE.of(device).default.get_or_init(|| Self::new(device, usize::MAX, Sharing::Private))
    }

    pub fn current_of(device: &'static Device) -> Arc<Self> {
        BY_DEVICE.of(device).current.lock().clone().unwrap_or_else(|| Self::default_of(device).clone())
    }

    pub fn make_current(self: Arc<Self>, device: &Device) -> Result {
        ensure!(self.device == device, hipErrorInvalidDevice, "the pool belongs to another device");
        self.refuse_imported()?;
        *BY_DEVICE.of(device).current.lock() = Some(self);
        Ok(())
    }

    fn refuse_imported(&self) -> Result {
        ensure!(!matches!(self.sharing, Sharing::Imported(_)), "only the process that made a pool allocates from it");
        Ok(())
    }

    /// Its live allocations stay valid.
    pub fn destroy(&self) -> Result {
        ensure!(Self::default_of(self.device).handle != self.handle, "a default pool cannot be destroyed");
        POOLS.remove(self.handle);
        BY_DEVICE.of(self.device).current.lock().take_if(|current| current.handle == self.handle);
        self.state.lock().threshold = 0;
        self.trim(0);
        Ok(())
    }

    pub fn allocate(self: &Arc<Self>, size: usize, stream: &Arc<Stream>) -> Result<usize> {
        self.refuse_imported()?;
        if size == 0 {
            return Ok(0);
        }
        if let Some(capture) = Capture::find(stream) {
            return capture.allocate(stream, self.device, size);
        }
        stream.order()?;
        let rounded = aligned(size);
        let block = match self.reuse(rounded, stream) {
            Some(block) => block,
            None => {
                let live = self.state.lock().used.high.saturating_add(rounded);
                self.trim(live.saturating_mul(2));
                self.grow(size_class(rounded)).or_else(|_| {
                    self.trim(0);
                    self.grow(rounded)
                })?
            }
        };
        self.state.lock().used.add(rounded);
        let address = block.address;
        let owner = Owner::Lent(Box::new(Loan { pool: self.clone(), block: Mutex::new(Some(block)) }));
        if checks::poisons(self.device) {
            stream.poison(address, size)?;
        }
        Allocation::new(self.device, Kind::Device, address, size, owner).list_as(What::Allocation)
    }

    fn reuse(&self, size: usize, stream: &Arc<Stream>) -> Option<Block> {
        let is_after = stream.is_after();
        let mut state = self.state.lock();
        let [follows_events, opportunistic, _] = state.forbidden.map(|forbidden| !forbidden);
        let usable = |mark: &Mark| {
            Arc::ptr_eq(&mark.stream, stream)
                || mark.is_known_complete()
                || (follows_events && is_after(mark))
                || (opportunistic && mark.is_complete().unwrap_or(false))
        };
        let close = (size, 0)..=(size.saturating_mul(2), usize::MAX);
        let found = state.free.extract_if(close, |_, (_, mark)| mark.as_ref().is_none_or(usable)).next();
        found.map(|(_, (block, _))| block)
    }

    fn grow(&self, size: usize) -> Result<Block> {
        let mut state = self.state.lock();
        ensure!(size <= self.limit - state.reserved.now, hipErrorOutOfMemory, "the pool has reached its size");
        let block = Block::new(self.device, MemoryKind::Device, size)?;
        state.reserved.add(size);
        Ok(block)
    }

    /// Releases idle blocks until at most `keep` bytes are reserved.
    pub fn trim(&self, keep: usize) {
        let State { free, reserved, .. } = &mut *self.state.lock();
        free.retain(|_, (block, mark)| {
            let release = reserved.now > keep && mark.as_ref().is_none_or(|mark| mark.is_complete().unwrap_or(false));
            reserved.now -= if release { block.size } else { 0 };
            !release
        });
    }

    pub fn attribute(&self, attribute: hipMemPoolAttr, out: Out<c_void>) -> Result {
        let state = self.state.lock();
        out.cast::<u64>().set(match attribute {
            hipMemPoolAttr(rule @ 1..=3) => return out.cast().set(c_int::from(!state.forbidden[rule as usize - 1])),
            hipMemPoolAttrReleaseThreshold => state.threshold,
            hipMemPoolAttrReservedMemCurrent => state.reserved.now as u64,
            hipMemPoolAttrReservedMemHigh => state.reserved.high as u64,
            hipMemPoolAttrUsedMemCurrent => state.used.now as u64,
            hipMemPoolAttrUsedMemHigh => state.used.high as u64,
            _ => return Err(Error::invalid("there is no such attribute")),
        })
    }

    pub fn set_attribute(&self, attribute: hipMemPoolAttr, value: In<c_void>) -> Result {
        let mut state = self.state.lock();
        match attribute {
            hipMemPoolAttr(rule @ 1..=3) => state.forbidden[rule as usize - 1] = value.cast::<c_int>().get()? == 0,
            hipMemPoolAttrReleaseThreshold => state.threshold = value.cast().get()?,
            hipMemPoolAttrReservedMemHigh if value.cast::<u64>().get()? == 0 => state.reserved.high = 0,
            hipMemPoolAttrUsedMemHigh if value.cast::<u64>().get()? == 0 => state.used.high = 0,
            _ => return Err(Error::invalid("the attribute cannot be set to that")),
        }
        Ok(())
    }

    pub fn access(&self, device: &Device) -> hipMemAccessFlags {
        let default = if device == self.device { hipMemAccessFlagsProtReadWrite } else { hipMemAccessFlagsProtNone };
        self.state.lock().access.get(&device.index).copied().unwrap_or(default)
    }

    pub fn set_access(&self, wanted: &hipMemAccessDesc) -> Result {
        let device = Runtime::get().location(wanted.location)?;
        ensure!(matches!(wanted.flags.0, 0 | 1 | 3), "the access flags are not valid");
        let possible = match wanted.flags {
            hipMemAccessFlagsProtNone => device != self.device,
            _ => device.reaches(self.device),
        };
        ensure!(possible, hipErrorInvalidDevice, "the device cannot have that access");
        self.state.lock().access.insert(device.index, wanted.flags);
        Ok(())
    }
}

/// One of a pool's blocks, while the program has it.
pub(crate) struct Loan {
    pub pool: Arc<Pool>,
    pub block: Mutex<Option<Block>, { lock::POOL }>,
}

impl Loan {
    /// Gives the pool back the block of an allocation of `size`, which is in use until `mark`.
    fn end(&self, size: usize, mark: Option<Mark>) {
        let Some(block) = self.block.lock().take() else { return };
        let mut state = self.pool.state.lock();
        state.used.now -= aligned(size);
        state.free.insert((block.size, block.address), (block, mark));
        drop(state);
        BY_DEVICE.of(self.pool.device).note(&self.pool);
    }
}

impl Lender for Loan {
    /// The block may be lent again at once, so this is only for work that is complete.
    fn take_back(&self, allocation: &Allocation) -> Result<Box<dyn Send>> {
        memory::unlist_once(allocation.base)?;
        self.end(allocation.size, None);
        Ok(Box::new(()))
    }

    fn pool(&self) -> hipMemPool_t {
        self.pool.handle()
    }
}

/// Frees memory after the stream's earlier work.
pub fn free_async(address: usize, stream: &Arc<Stream>) -> Result {
    if address == 0 {
        return Ok(());
    }
    if let Some(capture) = Capture::find(stream) {
        return capture.free(stream, address);
    }
    let allocation = Allocation::starting_at(address)?;
    stream.order()?;
    if let Some(loan) = allocation.lender::<Loan>() {
        let mark = stream.mark()?;
        memory::unlist_once(address)?;
        loan.end(allocation.size, Some(mark));
        return Ok(());
    }
    let bytes = if matches!(allocation.owner, Owner::Program(_)) { allocation.size } else { 0 };
    stream.hold(bytes, allocation.release()?)
}

/// Releases what exceeds the threshold of each of a device's pools.
pub(crate) fn release_unused(device: &Device) {
    BY_DEVICE.of(device).release_unused();
}

/// Frees all that an idle device's pools have lent, and all that they hold.
pub(crate) fn reset(device: &Device) {
    for allocation in memory::unlist_where(device, |found| found.lender::<Loan>().is_some()) {
        allocation.lender::<Loan>().into_iter().for_each(|loan| loan.end(allocation.size, None));
    }
    BY_DEVICE.of(device).reset();
}
