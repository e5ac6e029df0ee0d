//! Device memory. A driver shares whole allocations of its own, so a small one brings the rest of its slab.

use crate::device::Device;
use crate::exchange::{Handle, MEMORY, Name, Offer, POOL, system_error};
use crate::lock::{self, Mutex};
use crate::memory::{Allocation, Kind, Lender, Owner, unlist};
use crate::stream::{drain_all, while_paused};
use crate::{Error, Result, ensure, lazily, sessions};
use rosehip_abi::*;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Weak};

static OPENED: Mutex<Vec<Opened>, { lock::OPENED_MEMORY }> = Mutex::new(Vec::new());
/// Each lasts while an allocation in it is open, or a stream's work may still use one.
static IMPORTS: Mutex<Vec<Weak<Import>>, { lock::IMPORTS }> = Mutex::new(Vec::new());

/// An allocation of another process.
struct Opened {
    name: Name,
    address: usize,
    size: usize,
    /// How often it has been opened and not closed.
    count: usize,
    import: Arc<Import>,
}

/// The driver's allocation that holds it, which a device takes in only once.
struct Import {
    device: &'static Device,
    address: usize,
    /// The other process, the address there, and the file's inode.
    source: (u64, usize, u64),
}

impl Drop for Import {
    fn drop(&mut self) {
        // SAFETY: the address came from this driver, and it was closed after the work that used it.
        _ = self.device.driver().map(|driver| unsafe { driver.free(self.address) });
    }
}

/// A pool of another process. What it lends is freed, where other imported memory is closed.
struct OtherPool;

impl Lender for OtherPool {
    fn take_back(&self, allocation: &Allocation) -> Result<Box<dyn Send>> {
        Ok(Box::new(release(allocation.base)?))
    }
}

pub fn export_memory(address: usize) -> Result<hipIpcMemHandle_t> {
    let found = Allocation::get(address)?;
    let (Kind::Device, Owner::Program(block)) = (found.kind, &found.owner) else {
        return Err(Error::invalid("only memory from hipMalloc can be shared"));
    };
    let handle =
        Handle { tag: MEMORY, name: offer(&found, block.in_driver())?, offset: (address - found.base) as u64, pool: 0 };
    Ok(hipIpcMemHandle_t { reserved: handle.encode() })
}

/// Offers an allocation, which lies in the driver's at `start`, for as long as it lives.
pub(super) fn offer(found: &Allocation, (start, size): (usize, usize)) -> Result<Name> {
    let offer = lazily(&found.offer, || {
        let driver = found.device.driver()?;
        // SAFETY: the range is the driver's allocation, and a device in this process is paused.
        let export = || unsafe { driver.export(start, size) };
        let file = if found.device.properties().in_process { while_paused(export)? } else { export() }?;
        Offer::new(file, [start, size, found.base - start, found.size]).map(Box::new)
    })?;
    Ok(offer.0)
}

pub fn open_memory(device: &'static Device, handle: hipIpcMemHandle_t) -> Result<usize> {
    open(device, Handle::decode(handle.reserved, MEMORY)?)
}

/// Opening an allocation again gives the same address, and needs another close.
pub(super) fn open(device: &'static Device, Handle { tag, name, offset, .. }: Handle) -> Result<usize> {
    sessions::refuse_during_capture()?;
    let (file, [start, whole, within, size]) = name.fetch()?;
    ensure!(offset < size as u64, "the handle is damaged");
    let file = File::from(file);
    let source = (name.process, start, file.metadata().map_err(system_error)?.ino());
    let mut all = OPENED.lock();
    if let Some(opened) = all.iter_mut().find(|opened| opened.name == name && opened.import.device == device) {
        opened.count += 1;
        return Ok(opened.address + offset as usize);
    }
    let mut imports = IMPORTS.lock();
    imports.retain(|import| import.strong_count() > 0);
    let known =
        imports.iter().filter_map(Weak::upgrade).find(|import| import.source == source && import.device == device);
    let import = match known {
        Some(import) => import,
        None => {
            let import = Arc::new(Import { device, address: device.driver()?.import(file.into(), whole)?, source });
            imports.push(Arc::downgrade(&import));
            import
        }
    };
    let address = import.address + within;
    let overlaps = all.iter().any(|opened| opened.address < address + size && address < opened.address + opened.size);
    ensure!(!overlaps, hipErrorAlreadyMapped, "memory that the other process has freed and used again is still open");
    let owner = if tag == POOL { Owner::Lent(Box::new(OtherPool)) } else { Owner::Other };
    Allocation::new(device, Kind::Device, address, size, owner).list()?;
    all.push(Opened { name, address, size, count: 1, import });
    Ok(address + offset as usize)
}

/// Waits for the work that may use the memory. A fault in that work is returned afterwards.
pub fn close_memory(address: usize) -> Result {
    sessions::refuse_during_capture()?;
    position(&OPENED.lock(), address)?;
    let result = drain_all()?;
    release(address).and(result)
}

fn position(all: &[Opened], address: usize) -> Result<usize> {
    let found = all.iter().position(|opened| address.wrapping_sub(opened.address) < opened.size);
    found.ok_or(Error::invalid("that is not memory from another process"))
}

/// Undoes one opening. The result keeps the memory in place, for work that may still use it.
fn release(address: usize) -> Result<Arc<Import>> {
    let mut all = OPENED.lock();
    let index = position(&all, address)?;
    let import = all[index].import.clone();
    all[index].count -= 1;
    if all[index].count == 0 {
        unlist(all.swap_remove(index).address);
    }
    Ok(import)
}

pub fn close_all(device: &Device) {
    for opened in OPENED.lock().extract_if(.., |opened| opened.import.device == device) {
        unlist(opened.address);
    }
}
