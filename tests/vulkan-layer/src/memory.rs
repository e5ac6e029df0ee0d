//! Two types of memory over lavapipe's one. What the host may map is a file, of which lavapipe imports another view.

use crate::{device, find, instance, misuse};
use ash::vk::{self, MemoryPropertyFlags as Flags};
use parking_lot::Mutex;
use rosehip_backend::host::{self, blank_file, page};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;

const ON_DEVICE: u32 = 0;
const ON_HOST: u32 = 1;
const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

struct Mappable {
    /// A view of the file, from which another can be made. The file itself is closed, as a driver keeps none open.
    for_device: usize,
    for_host: Option<usize>,
    size: usize,
}

static MAPPABLE: Mutex<BTreeMap<vk::DeviceMemory, Mappable>> = Mutex::new(BTreeMap::new());

pub unsafe extern "system" fn types(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceMemoryProperties) {
    // SAFETY: see the crate's comment.
    *out = unsafe { instance().get_physical_device_memory_properties(device) };
    (out.memory_type_count, out.memory_heap_count) = (2, 2);
    out.memory_heaps[1] = out.memory_heaps[0].flags(vk::MemoryHeapFlags::empty());
    out.memory_types[0].property_flags = Flags::DEVICE_LOCAL;
    out.memory_types[1] = vk::MemoryType {
        property_flags: Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED,
        heap_index: 1,
    };
}

pub unsafe extern "system" fn types2(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceMemoryProperties2) {
    // SAFETY: see the crate's comment.
    unsafe { types(device, &mut out.memory_properties) };
}

pub unsafe extern "system" fn requirements(handle: vk::Device, buffer: vk::Buffer, out: &mut vk::MemoryRequirements) {
    // SAFETY: see the crate's comment.
    unsafe { (device().fp_v1_0().get_buffer_memory_requirements)(handle, buffer, out) };
    out.memory_type_bits = 1 << ON_DEVICE | 1 << ON_HOST;
}

pub extern "system" fn importable(
    _: vk::Device,
    _: vk::ExternalMemoryHandleTypeFlags,
    _: *const c_void,
    out: &mut vk::MemoryHostPointerPropertiesEXT,
) -> vk::Result {
    out.memory_type_bits = 1 << ON_HOST;
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn allocate(
    handle: vk::Device,
    request: &vk::MemoryAllocateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::DeviceMemory,
) -> vk::Result {
    let (beneath, own) = (device().fp_v1_0().allocate_memory, request.memory_type_index(0));
    // SAFETY: see the crate's comment. The view lasts until the memory is freed.
    unsafe {
        if request.memory_type_index == ON_DEVICE
            || find::<vk::ImportMemoryHostPointerInfoEXT>(request.p_next).is_some()
        {
            return beneath(handle, &own, allocator, out);
        }
        let size = (request.allocation_size as usize).next_multiple_of(page());
        let view = |file: File| host::map(0, size, READ_WRITE, 0, Some(&file));
        let Ok(for_device) = blank_file(size).and_then(view) else { return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };
        let kind = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(kind).host_pointer(for_device as _);
        let result = beneath(handle, &own.allocation_size(size as u64).push_next(&mut import), allocator, out);
        if result == vk::Result::SUCCESS {
            MAPPABLE.lock().insert(*out, Mappable { for_device, for_host: None, size });
        }
        result
    }
}

pub unsafe extern "system" fn free(
    handle: vk::Device,
    memory: vk::DeviceMemory,
    allocator: *const vk::AllocationCallbacks,
) {
    let found = MAPPABLE.lock().remove(&memory);
    // SAFETY: see the crate's comment. The views are this memory's.
    unsafe {
        (device().fp_v1_0().free_memory)(handle, memory, allocator);
        if let Some(Mappable { for_device, for_host, size }) = found {
            for_host.into_iter().chain([for_device]).for_each(|view| _ = libc::munmap(view as _, size));
        }
    }
}

/// # Safety
/// If there is a `place`, the caller has reserved it.
unsafe fn view(memory: vk::DeviceMemory, place: Option<*mut c_void>) -> *mut c_void {
    let mut all = MAPPABLE.lock();
    let Some(found) = all.get_mut(&memory) else { misuse("device memory cannot be mapped") };
    let flags = libc::MREMAP_MAYMOVE | place.map_or(0, |_| libc::MREMAP_FIXED);
    // SAFETY: with an old size of zero, this makes a second view of the same pages.
    let view = unsafe { libc::mremap(found.for_device as _, 0, found.size, flags, place.unwrap_or_default()) };
    found.for_host = Some(view as usize);
    view
}

pub unsafe extern "system" fn map(
    _: vk::Device,
    memory: vk::DeviceMemory,
    offset: vk::DeviceSize,
    _: vk::DeviceSize,
    _: vk::MemoryMapFlags,
    out: &mut *mut c_void,
) -> vk::Result {
    // SAFETY: nothing is replaced.
    *out = unsafe { view(memory, None) }.wrapping_byte_add(offset as usize);
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn place(
    _: vk::Device,
    request: &vk::MemoryMapInfoKHR,
    out: &mut *mut c_void,
) -> vk::Result {
    // SAFETY: see the crate's comment.
    *out = unsafe {
        view(request.memory, find::<vk::MemoryMapPlacedInfoEXT>(request.p_next).map(|own| own.p_placed_address))
    };
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn unplace(_: vk::Device, request: &vk::MemoryUnmapInfoKHR) -> vk::Result {
    let taken = MAPPABLE.lock().get_mut(&request.memory).and_then(|found| Some((found.for_host.take()?, found.size)));
    let Some((view, size)) = taken else { misuse("the memory is not mapped") };
    // SAFETY: the view is this memory's.
    unsafe {
        match request.flags.contains(vk::MemoryUnmapFlagsKHR::RESERVE_EXT) {
            true => _ = host::map(view, size, libc::PROT_NONE, libc::MAP_FIXED, None),
            false => _ = libc::munmap(view as _, size),
        }
    }
    vk::Result::SUCCESS
}
