//! Allocations, and which one holds an address.

use crate::devices::{Context, Device, LARGEST_ALLOCATION};
use crate::{forward, handles, misuse, require};
use level_zero_sys::*;
use parking_lot::RwLock;
use rosehip_backend::MemoryKind;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

struct Allocation {
    end: usize,
    kind: MemoryKind,
    device: Arc<Device>,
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
        let is_near = found.kind != MemoryKind::Device || Arc::ptr_eq(device, &found.device);
        require(is_near, "a command uses the memory of another device");
    });
    found.is_some()
}

unsafe fn allocate(
    (context, device): (ze_context_handle_t, Arc<Device>),
    kind: MemoryKind,
    (size, alignment): (usize, usize),
    extension: *const c_void,
    out: *mut *mut c_void,
) -> ze_result_t {
    // SAFETY: an extension starts with its type, and this is the only one that the driver has.
    let relaxed =
        unsafe { extension.cast::<ze_relaxed_allocation_limits_exp_desc_t>().as_ref() }.is_some_and(|limits| {
            limits.stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC
                && limits.flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE
        });
    if size > LARGEST_ALLOCATION && !relaxed {
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    } else if alignment > kind.alignment() {
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    }
    forward(|| {
        let start = device.opencl()?.allocate(kind, size)?;
        LIVE.write().insert(start, Allocation { end: start + size, kind, device, _context: handles::get(context) });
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
    let found = LIVE.write().remove(&(start as usize)).unwrap_or_else(|| misuse("freed memory was not allocated"));
    // SAFETY: the address came from this device, and the caller has finished with it.
    forward(|| found.device.opencl().map(|device| unsafe { device.free(start as usize) }))
}

pub unsafe extern "C" fn properties(
    _: ze_context_handle_t,
    address: *const c_void,
    out: *mut ze_memory_allocation_properties_t,
    _: *mut ze_device_handle_t,
) -> ze_result_t {
    let kind = match find(address as usize, |found| found.kind) {
        None => ZE_MEMORY_TYPE_UNKNOWN,
        Some(MemoryKind::Device) => ZE_MEMORY_TYPE_DEVICE,
        Some(MemoryKind::Host) => ZE_MEMORY_TYPE_HOST,
        Some(MemoryKind::Shared) => ZE_MEMORY_TYPE_SHARED,
    };
    // SAFETY: the pointer is the caller's.
    unsafe { (*out).type_ = kind };
    ZE_RESULT_SUCCESS
}
