//! Memory from the driver. Small blocks are cut from slabs.
//!
//! Drivers search or list their allocations for each copy and launch. Slabs keep that list short however many
//! allocations a program makes.

use crate::device::Device;
use crate::lock::{self, Mutex};
use crate::runtime::PerDevice;
use crate::{Error, Result, checks, ensure};
use rosehip_abi::*;
use rosehip_backend::{ALIGNMENT, MemoryKind};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Slots are powers of two from [`ALIGNMENT`] up to this.
const LARGEST_SLOT: usize = 256 << 10;
const CLASSES: usize = (LARGEST_SLOT / ALIGNMENT).ilog2() as usize + 1;
const SMALLEST_SLAB: usize = 64 << 10;
const LARGEST_SLAB: usize = 64 << 20;
/// Up to this much freed memory is kept for reuse, so that a loop of allocating and freeing stays out of the driver.
const SPARE_BYTES: usize = 8 << 20;

static HEAPS: PerDevice<Heap> = PerDevice::new();

#[derive(Default)]
struct Heap {
    used: AtomicUsize,
    kinds: [Mutex<Stock, { lock::HEAP }>; 3],
}

#[derive(Default)]
struct Stock {
    slabs: [Vec<Slab>; CLASSES],
    /// The address and size of what the driver gave and nothing uses, the oldest first.
    spares: VecDeque<(usize, usize)>,
}

struct Slab {
    address: usize,
    size: usize,
    /// The offset of the first slot that has never been used.
    untouched: usize,
    returned: Vec<usize>,
    live: usize,
}

/// Freed when dropped, which must wait for the work that uses it.
pub struct Block {
    device: &'static Device,
    kind: MemoryKind,
    pub address: usize,
    pub size: usize,
    counted: usize,
}

impl Block {
    pub fn new(device: &'static Device, kind: MemoryKind, size: usize) -> Result<Self> {
        let mut block = Self::uncounted(device, kind, size)?;
        if kind != MemoryKind::Host {
            block.counted = size.next_multiple_of(ALIGNMENT);
            used(device).fetch_add(block.counted, Relaxed);
        }
        Ok(block)
    }

    /// A block that does not show in the device's free memory.
    pub fn uncounted(device: &'static Device, kind: MemoryKind, size: usize) -> Result<Self> {
        let properties = device.properties();
        match kind {
            MemoryKind::Host if !properties.host_memory => return Err(lacks("pinned", device)),
            MemoryKind::Shared if !properties.shared_memory => return Err(lacks("managed", device)),
            // A CPU driver would promise memory that the system cannot later provide.
            _ if kind == MemoryKind::Device || properties.in_process => {
                ensure!(size <= usage(device).0, hipErrorOutOfMemory, "the device has too little free memory");
            }
            _ => ensure!(size <= isize::MAX as usize, hipErrorOutOfMemory, "no memory is that large"),
        }
        let mut stock = HEAPS.of(device).kinds[kind as usize].lock();
        let address = match slot(device, kind, size) {
            Some(slot) => stock.take_slot(device, kind, slot),
            None => stock.take(device, kind, padded(size)),
        }?;
        Ok(Self { device, kind, address, size, counted: 0 })
    }

    /// The address and size of the driver's allocation that holds this block.
    pub(crate) fn in_driver(&self) -> (usize, usize) {
        let stock = HEAPS.of(self.device).kinds[self.kind as usize].lock();
        let slabs = slot(self.device, self.kind, self.size).map_or(&[][..], |slot| &stock.slabs[class(slot)]);
        let slab = slabs.iter().find(|slab| slab.holds(self.address));
        slab.map_or((self.address, padded(self.size)), |slab| (slab.address, slab.size))
    }

    pub(crate) fn read(&self, offset: usize, bytes: &mut [u8]) -> Result {
        assert!(offset + bytes.len() <= self.size);
        if self.kind == MemoryKind::Device {
            return self.device.read(self.address + offset, bytes);
        }
        // SAFETY: the range is within this block, which the host may touch.
        unsafe { std::ptr::copy((self.address + offset) as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    pub(crate) fn write(&self, offset: usize, bytes: &[u8]) -> Result {
        assert!(offset + bytes.len() <= self.size);
        if self.kind == MemoryKind::Device {
            return self.device.write(self.address + offset, bytes);
        }
        // SAFETY: the range is within this block, which the host may touch.
        unsafe { std::ptr::copy(bytes.as_ptr(), (self.address + offset) as *mut u8, bytes.len()) };
        Ok(())
    }
}

pub(super) fn used(device: &Device) -> &'static AtomicUsize {
    &HEAPS.of(device).used
}

/// The bytes of a device that are free, and those in all.
pub fn usage(device: &Device) -> (usize, usize) {
    let total = device.properties().memory_bytes;
    (total.saturating_sub(used(device).load(Relaxed)), total)
}

/// The size, rounded up to one of four in each octave. Blocks that are kept for reuse then suit the next request, even of a
/// buffer that grows, and all the sizes below one add up to about six times it.
pub fn size_class(size: usize) -> usize {
    let step = (1 << size.max(1).ilog2().saturating_sub(2)).max(ALIGNMENT);
    size.checked_next_multiple_of(step).unwrap_or(size)
}

fn lacks(memory: &str, device: &Device) -> Error {
    Error::loud(hipErrorNotSupported, format!("the driver of {} has no {memory} memory", device.properties().name))
}

impl Drop for Block {
    fn drop(&mut self) {
        used(self.device).fetch_sub(self.counted, Relaxed);
        let mut stock = HEAPS.of(self.device).kinds[self.kind as usize].lock();
        match slot(self.device, self.kind, self.size) {
            Some(slot) => stock.return_slot(self.device, self.address, slot),
            // Whether an allocation is lent depends on where its address has been.
            None if is_lent(self.device, self.kind) => free(self.device, self.address),
            None => stock.give_back(self.device, self.address, padded(self.size)),
        }
    }
}

fn is_lent(device: &Device, kind: MemoryKind) -> bool {
    kind != MemoryKind::Device && device.properties().lends_memory
}

fn padded(size: usize) -> usize {
    size + checks::red_zone(size)
}

fn slot(device: &Device, kind: MemoryKind, size: usize) -> Option<usize> {
    let size = padded(size);
    // Lending one block to the device must not take its neighbours from the host.
    (size <= LARGEST_SLOT && !is_lent(device, kind)).then(|| size.next_power_of_two().max(kind.alignment()))
}

fn class(slot: usize) -> usize {
    (slot / ALIGNMENT).ilog2() as usize
}

impl Stock {
    fn take(&mut self, device: &Device, kind: MemoryKind, size: usize) -> Result<usize> {
        let spare = self.spares.iter().rposition(|&(_, spare)| spare == size);
        match spare.and_then(|index| self.spares.remove(index)) {
            Some((address, _)) => Ok(address),
            None => Ok(device.driver()?.allocate(kind, size)?),
        }
    }

    fn give_back(&mut self, device: &Device, address: usize, size: usize) {
        if size > SPARE_BYTES {
            return free(device, address);
        }
        self.spares.push_back((address, size));
        let mut kept: usize = self.spares.iter().map(|(_, size)| size).sum();
        while let Some((address, size)) = self.spares.pop_front_if(|_| kept > SPARE_BYTES) {
            kept -= size;
            free(device, address);
        }
    }

    fn take_slot(&mut self, device: &Device, kind: MemoryKind, slot: usize) -> Result<usize> {
        let slabs = &mut self.slabs[class(slot)];
        if let Some(address) = slabs.iter_mut().rev().find_map(|slab| slab.take(slot)) {
            return Ok(address);
        }
        // Each slab doubles the class, so their number grows with the logarithm of the memory in use.
        let size = slabs.iter().map(|slab| slab.size).sum::<usize>().clamp(SMALLEST_SLAB.max(4 * slot), LARGEST_SLAB);
        let address = self.take(device, kind, size)?;
        self.slabs[class(slot)].push(Slab { address, size, untouched: slot, returned: Vec::new(), live: 1 });
        Ok(address)
    }

    fn return_slot(&mut self, device: &Device, address: usize, slot: usize) {
        let slabs = &mut self.slabs[class(slot)];
        let Some(index) = slabs.iter().rposition(|slab| slab.holds(address)) else { return };
        slabs[index].live -= 1;
        if slabs[index].live > 0 {
            return slabs[index].returned.push(address);
        }
        let empty = slabs.remove(index);
        self.give_back(device, empty.address, empty.size);
    }
}

impl Slab {
    fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.address) < self.size
    }

    fn take(&mut self, slot: usize) -> Option<usize> {
        let address = self.returned.pop().or_else(|| {
            let offset = Some(self.untouched).filter(|&offset| offset < self.size)?;
            self.untouched += slot;
            Some(self.address + offset)
        })?;
        self.live += 1;
        Some(address)
    }
}

fn free(device: &Device, address: usize) {
    if let Ok(driver) = device.driver() {
        // SAFETY: the address came from this driver, and every block in it has been dropped.
        unsafe { driver.free(address) };
    }
}
