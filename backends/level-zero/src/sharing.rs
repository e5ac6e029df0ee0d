//! Device memory that other processes share, as a dma-buf.
//!
//! `zeMemGetIpcHandle` would serve too, but its handle hides a file descriptor in a place that differs between versions
//! of Intel's driver, and the older ones leave it to the caller to find that and send it.

use crate::call::{Handle, call, structure};
use crate::device::Site;
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::{ALIGNMENT, Error, Result};
use std::collections::BTreeMap;
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::ptr::null_mut;
use std::sync::Arc;

const TYPE: ze_external_memory_type_flags_t = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;

pub fn is_offered(loader: &Loader, device: &Handle<_ze_device_handle_t>) -> bool {
    let mut types =
        structure!(ze_device_external_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES);
    // SAFETY: the device is live, and the structure is of the type that it names.
    let known = unsafe { call!(loader, zeDeviceGetExternalMemoryProperties(device.0, &mut types)) };
    known.is_ok() && types.memoryAllocationImportTypes & types.memoryAllocationExportTypes & TYPE != 0
}

/// What an allocation must be made with, if it is ever to be exported.
pub fn exportable(next: *const std::ffi::c_void) -> ze_external_memory_export_desc_t {
    ze_external_memory_export_desc_t { stype: ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, pNext: next, flags: TYPE }
}

/// A descriptor that the driver gave or was given. The specification does not say who closes it, so it is closed after
/// its memory is freed, if it is still open on the same file.
struct Descriptor {
    number: RawFd,
    copy: Arc<OwnedFd>,
}

impl Descriptor {
    /// # Safety
    /// `number` is open, and nothing but the driver will close it.
    unsafe fn new(number: RawFd) -> Result<Self> {
        // SAFETY: the caller vouches for the descriptor.
        let copy = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned();
        Ok(Self { number, copy: Arc::new(copy.map_err(|error| Error::Driver(error.to_string()))?) })
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        let identity = |number| {
            // SAFETY: the file is only asked about, which fails if it has been closed.
            let found = ManuallyDrop::new(unsafe { File::from_raw_fd(number) }).metadata();
            found.ok().map(|found| (found.dev(), found.ino()))
        };
        if identity(self.number).is_some_and(|file| Some(file) == identity(self.copy.as_raw_fd())) {
            // SAFETY: the driver has finished with the descriptor, and has left it open.
            drop(unsafe { OwnedFd::from_raw_fd(self.number) });
        }
    }
}

/// A device's allocations that have been exported or imported, by address.
#[derive(Default)]
pub struct Sharing(Mutex<BTreeMap<usize, Descriptor>>);

fn require_offer(site: &Site) -> Result<()> {
    let refusal = || Error::Unsupported("the device's driver cannot share its memory as a dma-buf".into());
    site.facts.properties.shares_memory.then_some(()).ok_or_else(refusal)
}

impl Sharing {
    pub fn export(&self, site: &Site, address: usize) -> Result<Arc<OwnedFd>> {
        require_offer(site)?;
        let mut all = self.0.lock();
        if let Some(known) = all.get(&address) {
            return Ok(known.copy.clone());
        }
        let mut file = structure!(ze_external_memory_export_fd_t, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, flags: TYPE, fd: -1);
        let mut found = structure!(
            ze_memory_allocation_properties_t,
            ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
            pNext: (&raw mut file).cast()
        );
        // SAFETY: the context is live, and each structure is of the type that it names.
        unsafe { call!(site.loader(), zeMemGetAllocProperties(site.context(), address as _, &mut found, null_mut())) }?;
        // Without hardware, Intel's driver answers with zero.
        if file.fd <= 0 {
            return Err(Error::Unsupported("the driver gave no file for the memory".into()));
        }
        // SAFETY: the driver has just opened the descriptor.
        let descriptor = unsafe { Descriptor::new(file.fd) }?;
        Ok(all.entry(address).or_insert(descriptor).copy.clone())
    }

    pub fn import(&self, site: &Site, file: OwnedFd, size: usize) -> Result<usize> {
        require_offer(site)?;
        // SAFETY: the descriptor is this function's to give away.
        let descriptor = unsafe { Descriptor::new(file.as_raw_fd()) }?;
        let file = structure!(
            ze_external_memory_import_fd_t,
            ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
            flags: TYPE,
            fd: file.into_raw_fd()
        );
        let next = (&raw const file).cast();
        let wanted = structure!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: next);
        let mut start = null_mut();
        // SAFETY: the context and the device are live, and each structure is of the type that it names.
        unsafe {
            call!(site.loader(), zeMemAllocDevice(site.context(), &wanted, size, ALIGNMENT, site.device(), &mut start))
        }?;
        self.0.lock().insert(start as usize, descriptor);
        Ok(start as usize)
    }

    /// Gives up an allocation's file, which the caller keeps until it has freed the memory.
    pub fn forget(&self, address: usize) -> impl Sized {
        self.0.lock().remove(&address)
    }
}
