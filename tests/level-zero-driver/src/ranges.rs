//! Virtual memory. A reserved range is an allocation with no access, and physical memory is a file.

use crate::devices::Device;
use crate::pages::{Pages, READ_WRITE, blank_file};
use crate::{forward, handles, is_old, misuse, require};
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::MemoryKind;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::sync::Arc;

const PAGE: usize = 2 << 20;

struct Reserved {
    pages: Pages,
    /// The size and the memory of each mapping, by its start.
    mapped: BTreeMap<usize, (usize, Arc<File>)>,
}

static RESERVED: Mutex<BTreeMap<usize, Reserved>> = Mutex::new(BTreeMap::new());

/// Whether `address` lies in a reserved range.
pub fn holds(address: usize) -> bool {
    RESERVED.lock().range(..=address).next_back().is_some_and(|(start, range)| address - start < range.pages.size)
}

fn within(start: *const c_void, size: usize, change: impl FnOnce(&mut Reserved, usize)) -> ze_result_t {
    require((start as usize | size).is_multiple_of(PAGE), "a range is not whole pages");
    let mut all = RESERVED.lock();
    let found = all.range_mut(..=start as usize).next_back().unwrap_or_else(|| misuse("a range is not reserved"));
    change(found.1, start as usize);
    ZE_RESULT_SUCCESS
}

fn protection(access: ze_memory_access_attribute_t) -> i32 {
    match access {
        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => READ_WRITE,
        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY => libc::PROT_READ,
        _ => libc::PROT_NONE,
    }
}

pub unsafe extern "C" fn page_size(
    _: ze_context_handle_t,
    _: ze_device_handle_t,
    _: usize,
    out: *mut usize,
) -> ze_result_t {
    // SAFETY: the pointer is the caller's.
    unsafe { *out = PAGE };
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn reserve(
    _: ze_context_handle_t,
    _: *const c_void,
    size: usize,
    out: *mut *mut c_void,
) -> ze_result_t {
    require(size.is_multiple_of(PAGE), "a range is not whole pages");
    if is_old() {
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    }
    forward(|| {
        let pages = Pages::new(Device::first(), MemoryKind::Device, size, PAGE)?;
        pages.replace(pages.start, size, None, libc::PROT_NONE);
        // SAFETY: the pointer is the caller's.
        unsafe { *out = pages.start as _ };
        RESERVED.lock().insert(pages.start, Reserved { pages, mapped: BTreeMap::new() });
        Ok(())
    })
}

pub extern "C" fn free(_: ze_context_handle_t, start: *const c_void, size: usize) -> ze_result_t {
    let found = RESERVED.lock().remove(&(start as usize));
    let is_vacant = found.is_some_and(|range| range.pages.size == size && range.mapped.is_empty());
    require(is_vacant, "a freed range is not reserved and vacant");
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn create(
    _: ze_context_handle_t,
    _: ze_device_handle_t,
    wanted: *mut ze_physical_mem_desc_t,
    out: *mut ze_physical_mem_handle_t,
) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe {
        require((*wanted).size.is_multiple_of(PAGE), "physical memory is not whole pages");
        *out = handles::add(blank_file((*wanted).size));
    }
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy(_: ze_context_handle_t, memory: ze_physical_mem_handle_t) -> ze_result_t {
    handles::remove::<File>(memory);
    ZE_RESULT_SUCCESS
}

pub extern "C" fn map(
    _: ze_context_handle_t,
    start: *const c_void,
    size: usize,
    memory: ze_physical_mem_handle_t,
    offset: usize,
    access: ze_memory_access_attribute_t,
) -> ze_result_t {
    within(start, size, |range, start| {
        let file = handles::get::<File>(memory);
        range.pages.replace(start, size, Some(&file), protection(access));
        require(offset == 0 && range.mapped.insert(start, (size, file)).is_none(), "a range is mapped twice");
    })
}

pub extern "C" fn protect(
    _: ze_context_handle_t,
    start: *const c_void,
    size: usize,
    access: ze_memory_access_attribute_t,
) -> ze_result_t {
    within(start, size, |range, start| {
        let found = range.mapped.get(&start).filter(|(length, _)| *length == size);
        let (_, file) = found.unwrap_or_else(|| misuse("a range is not one mapping"));
        range.pages.replace(start, size, Some(file), protection(access));
    })
}

pub extern "C" fn unmap(_: ze_context_handle_t, start: *const c_void, size: usize) -> ze_result_t {
    within(start, size, |range, start| {
        require(range.mapped.remove(&start).is_some_and(|(length, _)| length == size), "a range is not one mapping");
        range.pages.replace(start, size, None, libc::PROT_NONE);
    })
}
