//! Allocations, and which one holds an address.

use crate::devices::{Context, Device, LARGEST_ALLOCATION};
use crate::faults::{FAULTS, may_fail};
use crate::pages::{Pages, READ_WRITE};
use crate::{forward, handles, misuse, ranges, require};
use level_zero_sys::*;
use parking_lot::RwLock;
use rosehip_backend::{MemoryKind, PAGE};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

struct Allocation {
    end: usize,
    kind: MemoryKind,
    pages: Pages,
    is_exportable: bool,
    _context: Arc<Context>,
}

static LIVE: RwLock<BTreeMap<usize, Allocation>> = RwLock::new(BTreeMap::new());

fn find<T>(address: usize, read: impl FnOnce(&Allocation) -> T) -> Option<T> {
    LIVE.read().range(..=address).next_back().map(|(_, found)| found).filter(|found| address < found.end).map(read)
}

/// Checks that `device` may use `range`, and returns whether it lies in an allocation.
pub fn check(device: &Arc<Device>, range: &Range<usize>) -> bool {
    let found = find(range.start, |found| {
        require(range.end <= found.end, "a command runs past the end of an allocation");
        let is_near = found.kind != MemoryKind::Device || Arc::ptr_eq(device, &found.pages.device);
        require(is_near, "a command uses the memory of another device");
    });
    found.is_some() || ranges::holds(range.start)
}

/// For a launch, which `moves_all` managed memory or else none. With `ROSEHIP_TEST_DRIVER=telling`, says when it does.
pub fn migrate(parameter: &[u8], moves_all: bool) {
    let is_managed = |&word| find(usize::from_ne_bytes(word), |found| found.kind == MemoryKind::Shared) == Some(true);
    require(
        moves_all || !parameter.as_chunks().0.iter().any(is_managed),
        "a kernel is given managed memory that stays away",
    );
    if moves_all && crate::is_variant("telling") {
        eprintln!("managed memory moves to the device");
    }
}

/// The structure of one type in a chain of extensions.
unsafe fn among<'a, T>(mut chain: *const c_void, wanted: ze_structure_type_t) -> Option<&'a mut T> {
    // SAFETY: every extension starts with its type and the address of the next.
    unsafe {
        while let Some(next) = chain.cast::<ze_base_desc_t>().as_ref().filter(|next| next.stype != wanted) {
            chain = next.pNext;
        }
        chain.cast_mut().cast::<T>().as_mut()
    }
}

unsafe fn allocate(
    (context, device): (ze_context_handle_t, Arc<Device>),
    kind: MemoryKind,
    (size, alignment): (usize, usize),
    extension: *const c_void,
    out: *mut *mut c_void,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the chain is the caller's, and each type goes with its structure.
    let (limits, export, import) = unsafe {
        (
            among::<ze_relaxed_allocation_limits_exp_desc_t>(
                extension,
                ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            ),
            among::<ze_external_memory_export_desc_t>(extension, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC),
            among::<ze_external_memory_import_fd_t>(extension, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD),
        )
    };
    let relaxed = limits.is_some_and(|limits| limits.flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE);
    if size > LARGEST_ALLOCATION && !relaxed && import.is_none() {
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    } else if alignment > kind.alignment() {
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    } else if FAULTS.refuses_memory.load(SeqCst) {
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    forward(|| {
        let pages = Pages::new(device, kind, size, PAGE)?;
        if let Some(import) = import {
            // SAFETY: the descriptor is the caller's, and stays so.
            let file = ManuallyDrop::new(unsafe { File::from_raw_fd(import.fd) });
            require(file.metadata().is_ok_and(|file| file.len() == pages.size as u64), "a file is of another size");
            pages.replace(pages.start, pages.size, Some(&file), READ_WRITE);
        }
        let (start, is_exportable, _context) = (pages.start, export.is_some(), handles::get(context));
        LIVE.write().insert(start, Allocation { end: start + size, kind, pages, is_exportable, _context });
        // SAFETY: the pointer is the caller's.
        unsafe { *out = start as _ };
        Ok(())
    })
}

pub unsafe extern "C" fn on_device(
    context: ze_context_handle_t,
    wanted: *const ze_device_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: ze_device_handle_t,
    out: *mut *mut c_void,
) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe { allocate((context, handles::get(device)), MemoryKind::Device, (size, alignment), (*wanted).pNext, out) }
}

pub unsafe extern "C" fn on_host(
    context: ze_context_handle_t,
    wanted: *const ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    out: *mut *mut c_void,
) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe { allocate((context, Device::first()), MemoryKind::Host, (size, alignment), (*wanted).pNext, out) }
}

pub unsafe extern "C" fn shared(
    context: ze_context_handle_t,
    wanted: *const ze_device_mem_alloc_desc_t,
    _: *const ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: ze_device_handle_t,
    out: *mut *mut c_void,
) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe { allocate((context, handles::get(device)), MemoryKind::Shared, (size, alignment), (*wanted).pNext, out) }
}

pub unsafe extern "C" fn free(_: ze_context_handle_t, start: *mut c_void) -> ze_result_t {
    let found = LIVE.write().remove(&(start as usize));
    drop(found.unwrap_or_else(|| misuse("freed memory was not allocated")));
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn properties(
    _: ze_context_handle_t,
    address: *const c_void,
    out: *mut ze_memory_allocation_properties_t,
    _: *mut ze_device_handle_t,
) -> ze_result_t {
    may_fail!();
    let kind = match find(address as usize, |found| found.kind) {
        None if ranges::holds(address as usize) => ZE_MEMORY_TYPE_DEVICE,
        None => ZE_MEMORY_TYPE_UNKNOWN,
        Some(MemoryKind::Device) => ZE_MEMORY_TYPE_DEVICE,
        Some(MemoryKind::Host) => ZE_MEMORY_TYPE_HOST,
        Some(MemoryKind::Shared) => ZE_MEMORY_TYPE_SHARED,
    };
    // SAFETY: the pointers are the caller's.
    let export = unsafe {
        (*out).type_ = kind;
        among::<ze_external_memory_export_fd_t>((*out).pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD)
    };
    if let Some(export) = export {
        let file = find(address as usize, |found| found.is_exportable.then(|| found.pages.share())).flatten();
        export.fd = file.unwrap_or_else(|| misuse("memory was not allocated for export")).into_raw_fd();
    }
    ZE_RESULT_SUCCESS
}
