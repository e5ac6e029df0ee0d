//! Virtual memory. It needs one of OpenCL's CPU devices, or a Level Zero driver that offers it.

use rosehip_abi::*;
use rosehip_core::memory::{Physical, VirtualRange};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::drain_all;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;

/// Gives the size of a page.
#[entry]
fn hipMemGetAllocationGranularity(
    granularity: Out<usize>,
    properties: In<hipMemAllocationProp>,
    option: hipMemAllocationGranularity_flags,
) -> Result {
    ensure!(option.0 <= hipMemAllocationGranularityRecommended.0, "there is no such granularity");
    granularity.set(Physical::granularity(&properties.get()?)?)
}

/// Reserves a range of addresses, for the memory of the current device's driver.
#[entry]
fn hipMemAddressReserve(
    runtime: &'static Runtime,
    pointer: Out<*mut c_void>,
    size: usize,
    alignment: usize,
    hint: *mut c_void,
    flags: c_ulonglong,
) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    pointer.required()?.set(VirtualRange::reserve(runtime.current(), size, alignment, hint as usize)? as _)
}

/// Frees a reserved range that has nothing mapped.
#[entry]
fn hipMemAddressFree(pointer: *mut c_void, size: usize) -> Result {
    VirtualRange::new(pointer, size)?.free()
}

/// Makes physical memory, which has no address yet.
#[entry]
fn hipMemCreate(
    handle: Out<hipMemGenericAllocationHandle_t>,
    size: usize,
    properties: In<hipMemAllocationProp>,
    flags: c_ulonglong,
) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    handle.required()?.set(Physical::create(size, &properties.get()?)?.handle())
}

/// Releases physical memory, which lasts until it is also unmapped.
#[entry]
fn hipMemRelease(handle: hipMemGenericAllocationHandle_t) -> Result {
    Physical::get(handle).map(|memory| memory.release())
}

/// Gives the physical memory that is mapped at an address, to be released again.
#[entry]
fn hipMemRetainAllocationHandle(handle: Out<hipMemGenericAllocationHandle_t>, pointer: *mut c_void) -> Result {
    handle.required()?.set(Physical::retain_at(pointer as usize)?.handle())
}

/// Describes physical memory.
#[entry]
fn hipMemGetAllocationPropertiesFromHandle(
    properties: Out<hipMemAllocationProp>,
    handle: hipMemGenericAllocationHandle_t,
) -> Result {
    properties.set(Physical::get(handle)?.properties())
}

/// Maps physical memory into a reserved range, with no access yet.
#[entry]
fn hipMemMap(
    pointer: *mut c_void,
    size: usize,
    offset: usize,
    handle: hipMemGenericAllocationHandle_t,
    flags: c_ulonglong,
) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    VirtualRange::new(pointer, size)?.map(Physical::get(handle)?, offset)
}

/// Waits for the devices, and removes whole mappings.
#[entry]
fn hipMemUnmap(pointer: *mut c_void, size: usize) -> Result {
    VirtualRange::new(pointer, size)?.unmap(drain_all)
}

/// Gives devices access to whole mappings.
#[entry]
fn hipMemSetAccess(pointer: *mut c_void, size: usize, list: In<hipMemAccessDesc>, count: usize) -> Result {
    ensure!(count > 0, "the list is empty");
    let range = VirtualRange::new(pointer, size)?;
    list.slice(count)?.iter().try_for_each(|wanted| range.set_access(wanted))
}

/// Gives a device's access to a mapped address.
#[entry]
fn hipMemGetAccess(
    runtime: &'static Runtime,
    flags: Out<c_ulonglong>,
    location: In<hipMemLocation>,
    pointer: *mut c_void,
) -> Result {
    let device = runtime.location(location.get()?).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    flags.set(VirtualRange::access(pointer as usize, device)?.0.into())
}

/// Gives a file descriptor through which another process can map a CPU device's physical memory.
#[entry]
fn hipMemExportToShareableHandle(
    descriptor: Out<c_void>,
    handle: hipMemGenericAllocationHandle_t,
    handle_type: hipMemAllocationHandleType,
    flags: c_ulonglong,
) -> Result {
    ensure!(
        handle_type == hipMemHandleTypePosixFileDescriptor && flags == 0,
        "memory is shared only by file descriptor"
    );
    descriptor.required()?.cast().set(Physical::get(handle)?.export()?)
}

/// Takes in physical memory by a file descriptor, which is passed as a pointer's value.
#[entry]
fn hipMemImportFromShareableHandle(
    runtime: &'static Runtime,
    handle: Out<hipMemGenericAllocationHandle_t>,
    descriptor: *mut c_void,
    handle_type: hipMemAllocationHandleType,
) -> Result {
    ensure!(handle_type == hipMemHandleTypePosixFileDescriptor, "memory is shared only by file descriptor");
    let descriptor = c_int::try_from(descriptor as usize).unwrap_or(-1);
    handle.required()?.set(Physical::import(runtime.current(), descriptor)?.handle())
}

#[entry(unsupported = "there are no sparse arrays")]
fn hipMemMapArrayAsync(map_info_list: Out<hipArrayMapInfo>, count: c_uint, stream: hipStream_t) -> Result;

#[entry(unsupported = "a range of addresses cannot become a dma-buf")]
fn hipMemGetHandleForAddressRange(
    handle: Out<c_void>,
    pointer: hipDeviceptr_t,
    size: usize,
    handle_type: hipMemRangeHandleType,
    flags: c_ulonglong,
) -> Result;
