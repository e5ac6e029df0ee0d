//! Virtual memory. It needs one of OpenCL's CPU devices, or a Level Zero driver that offers it.

use crate::entry::{entry, unsupported};
use rosehip_abi::*;
use rosehip_core::ensure;
use rosehip_core::memory::{Physical, VirtualRange};

/// Gives the size of a page.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetAllocationGranularity(
    granularity: Out<usize>,
    properties: In<hipMemAllocationProp>,
    option: hipMemAllocationGranularity_flags,
) -> hipError_t {
    entry("hipMemGetAllocationGranularity", |_| {
        ensure!(option.0 <= hipMemAllocationGranularityRecommended.0, "there is no such granularity");
        granularity.set(Physical::granularity(&properties.get()?)?)
    })
}

/// Reserves a range of addresses, for the memory of the current device's driver.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemAddressReserve(
    pointer: Out<*mut c_void>,
    size: usize,
    alignment: usize,
    hint: *mut c_void,
    flags: c_ulonglong,
) -> hipError_t {
    entry("hipMemAddressReserve", |runtime| {
        ensure!(flags == 0, "the flags must be zero");
        pointer.required()?.set(VirtualRange::reserve(runtime.current(), size, alignment, hint as usize)? as _)
    })
}

/// Frees a reserved range that has nothing mapped.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemAddressFree(pointer: *mut c_void, size: usize) -> hipError_t {
    entry("hipMemAddressFree", |_| VirtualRange::new(pointer, size)?.free())
}

/// Makes physical memory, which has no address yet.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemCreate(
    handle: Out<hipMemGenericAllocationHandle_t>,
    size: usize,
    properties: In<hipMemAllocationProp>,
    flags: c_ulonglong,
) -> hipError_t {
    entry("hipMemCreate", |_| {
        ensure!(flags == 0, "the flags must be zero");
        handle.required()?.set(Physical::create(size, &properties.get()?)?.handle())
    })
}

/// Releases physical memory, which lasts until it is also unmapped.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemRelease(handle: hipMemGenericAllocationHandle_t) -> hipError_t {
    entry("hipMemRelease", |_| Physical::get(handle).map(|memory| memory.release()))
}

/// Gives the physical memory that is mapped at an address, to be released again.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemRetainAllocationHandle(
    handle: Out<hipMemGenericAllocationHandle_t>,
    pointer: *mut c_void,
) -> hipError_t {
    entry("hipMemRetainAllocationHandle", |_| handle.required()?.set(Physical::retain_at(pointer as usize)?.handle()))
}

/// Describes physical memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetAllocationPropertiesFromHandle(
    properties: Out<hipMemAllocationProp>,
    handle: hipMemGenericAllocationHandle_t,
) -> hipError_t {
    entry("hipMemGetAllocationPropertiesFromHandle", |_| properties.set(Physical::get(handle)?.properties()))
}

/// Maps physical memory into a reserved range, with no access yet.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemMap(
    pointer: *mut c_void,
    size: usize,
    offset: usize,
    handle: hipMemGenericAllocationHandle_t,
    flags: c_ulonglong,
) -> hipError_t {
    entry("hipMemMap", |_| {
        ensure!(flags == 0, "the flags must be zero");
        VirtualRange::new(pointer, size)?.map(Physical::get(handle)?, offset)
    })
}

/// Waits for the devices, and removes whole mappings.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemUnmap(pointer: *mut c_void, size: usize) -> hipError_t {
    entry("hipMemUnmap", |_| VirtualRange::new(pointer, size)?.unmap())
}

/// Gives devices access to whole mappings.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemSetAccess(
    pointer: *mut c_void,
    size: usize,
    list: In<hipMemAccessDesc>,
    count: usize,
) -> hipError_t {
    entry("hipMemSetAccess", |_| {
        ensure!(count > 0, "the list is empty");
        let range = VirtualRange::new(pointer, size)?;
        list.slice(count)?.iter().try_for_each(|wanted| range.set_access(wanted))
    })
}

/// Gives a device's access to a mapped address.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemGetAccess(
    flags: Out<c_ulonglong>,
    location: In<hipMemLocation>,
    pointer: *mut c_void,
) -> hipError_t {
    entry("hipMemGetAccess", |runtime| {
        let device = runtime.location(location.get()?).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        flags.set(VirtualRange::access(pointer as usize, device)?.0.into())
    })
}

/// Gives a file descriptor through which another process can map a CPU device's physical memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemExportToShareableHandle(
    descriptor: Out<c_void>,
    handle: hipMemGenericAllocationHandle_t,
    handle_type: hipMemAllocationHandleType,
    flags: c_ulonglong,
) -> hipError_t {
    entry("hipMemExportToShareableHandle", |_| {
        ensure!(
            handle_type == hipMemHandleTypePosixFileDescriptor && flags == 0,
            "memory is shared only by file descriptor"
        );
        descriptor.required()?.cast().set(Physical::get(handle)?.export()?)
    })
}

/// Takes in physical memory by a file descriptor, which is passed as a pointer's value.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemImportFromShareableHandle(
    handle: Out<hipMemGenericAllocationHandle_t>,
    descriptor: *mut c_void,
    handle_type: hipMemAllocationHandleType,
) -> hipError_t {
    entry("hipMemImportFromShareableHandle", |runtime| {
        ensure!(handle_type == hipMemHandleTypePosixFileDescriptor, "memory is shared only by file descriptor");
        let descriptor = c_int::try_from(descriptor as usize).unwrap_or(-1);
        handle.required()?.set(Physical::import(runtime.current(), descriptor)?.handle())
    })
}

/// Not supported: there are no sparse arrays.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemMapArrayAsync(
    _map_info_list: Out<hipArrayMapInfo>,
    _count: c_uint,
    _stream: hipStream_t,
) -> hipError_t {
    unsupported("hipMemMapArrayAsync", "there are no sparse arrays")
}
