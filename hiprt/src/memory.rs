//! Allocation.

use rosehip_abi::*;
use rosehip_core::memory::{self, Allocation, Kind};
use rosehip_core::runtime::{Runtime, is_host};
use rosehip_core::stream::drain_all;
use rosehip_core::stream::{Command, Stream};
use rosehip_core::{Result, code, ensure};
use rosehip_entry_macro::entry;

fn allocate(runtime: &'static Runtime, pointer: Out<*mut c_void>, kind: Kind, size: usize, flags: c_uint) -> Result {
    pointer.required()?.set_if_wanted(std::ptr::null_mut());
    pointer.set(memory::allocate(runtime.current(), kind, size, flags)? as _)
}

fn allocate_pinned(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize, flags: c_uint) -> Result {
    let coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    let known = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined | hipHostMallocNumaUser;
    let known = known | hipHostMallocUncached;
    ensure!(flags & !(known | coherence) == 0 && flags & coherence != coherence, "the flags are not valid");
    allocate(runtime, pointer, Kind::Pinned, size, flags)
}

fn prefetch(runtime: &'static Runtime, pointer: *const c_void, size: usize, device: c_int, on: hipStream_t) -> Result {
    let stream = Stream::get(runtime, on)?;
    memory::prefetch(pointer as usize, size, device)?;
    stream.enqueue(Command::Empty)
}

/// The number by which advice names a location.
fn ordinal_at(location: hipMemLocation) -> c_int {
    match location.type_ {
        hipMemLocationTypeDevice if location.id >= 0 => location.id,
        _ if is_host(location) => casts::CPU_DEVICE,
        _ => casts::INVALID_DEVICE,
    }
}

/// Allocates device memory, aligned to 256 bytes.
#[entry]
fn hipMalloc(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize) -> Result {
    allocate(runtime, pointer, Kind::Device, size, 0)
}

/// Allocates device memory. Fine-grained and signal memory is pinned, so the host can use it too.
#[entry]
fn hipExtMallocWithFlags(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize, flags: c_uint) -> Result {
    ensure!(flags <= hipDeviceMallocContiguous, "the flags are not valid");
    ensure!(flags != hipMallocSignalMemory || size == 8, "a signal has eight bytes");
    let coherent = flags == hipMallocSignalMemory || flags == hipDeviceMallocFinegrained;
    allocate(runtime, pointer, if coherent { Kind::Pinned } else { Kind::Device }, size, flags)
}

/// Allocates rows, each aligned to 256 bytes.
#[entry]
fn hipMallocPitch(
    runtime: &'static Runtime,
    pointer: Out<*mut c_void>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Result {
    let (pointer, pitch) = (pointer.required()?, pitch.required()?);
    let (address, bytes) = memory::allocate_pitched(runtime.current(), width, height, 1)?;
    pointer.set(address as _).and(pitch.set(bytes))
}

/// `hipMallocPitch`, for elements of 4, 8 or 16 bytes.
#[entry]
fn hipMemAllocPitch(
    runtime: &'static Runtime,
    pointer: Out<hipDeviceptr_t>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element_bytes: c_uint,
) -> Result {
    let (pointer, pitch) = (pointer.required()?, pitch.required()?);
    ensure!(matches!(element_bytes, 4 | 8 | 16) && width > 0 && height > 0, "the size is not valid");
    let (address, bytes) = memory::allocate_pitched(runtime.current(), width, height, 1)?;
    pointer.set(address as _).and(pitch.set(bytes))
}

/// Allocates slices of aligned rows.
#[entry]
fn hipMalloc3D(runtime: &'static Runtime, pointer: Out<hipPitchedPtr>, extent: hipExtent) -> Result {
    let (pointer, hipExtent { width, height, depth }) = (pointer.required()?, extent);
    let (address, pitch) = memory::allocate_pitched(runtime.current(), width, height, depth)?;
    pointer.set(hipPitchedPtr { ptr: address as _, pitch, xsize: width, ysize: height })
}

/// Allocates memory that the host and the device share.
#[entry]
fn hipMallocManaged(
    runtime: &'static Runtime,
    pointer: Out<*mut c_void>,
    size: usize,
    #[default(hipMemAttachGlobal)] flags: c_uint,
) -> Result {
    ensure!(flags == hipMemAttachGlobal || flags == hipMemAttachHost, "the flags are not valid");
    ensure!(size > 0, "the size is zero");
    allocate(runtime, pointer, Kind::Managed, size, flags)
}

/// Allocates pinned memory, which kernels can use at the same address.
#[entry]
fn hipHostMalloc(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize, flags: c_uint) -> Result {
    allocate_pinned(runtime, pointer, size, flags)
}

/// Another name for `hipHostMalloc`.
#[entry]
fn hipHostAlloc(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize, flags: c_uint) -> Result {
    allocate_pinned(runtime, pointer, size, flags)
}

/// `hipHostMalloc` with no flags.
#[entry]
fn hipMallocHost(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize) -> Result {
    allocate_pinned(runtime, pointer, size, 0)
}

/// `hipHostMalloc` with no flags.
#[entry]
fn hipMemAllocHost(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize) -> Result {
    allocate_pinned(runtime, pointer, size, 0)
}

/// Waits for the devices, and frees memory of any kind.
#[entry]
fn hipFree(pointer: *mut c_void) -> Result {
    memory::free(pointer as usize, false, drain_all)
}

/// Waits for the devices, and frees pinned memory.
#[entry]
fn hipHostFree(pointer: *mut c_void) -> Result {
    memory::free(pointer as usize, true, drain_all)
}

/// Another name for `hipHostFree`.
#[entry]
fn hipFreeHost(pointer: *mut c_void) -> Result {
    memory::free(pointer as usize, true, drain_all)
}

/// Lets copies use a program's own memory in place. On a CPU device, kernels can use it too.
#[entry]
fn hipHostRegister(runtime: &'static Runtime, pointer: *mut c_void, size: usize, flags: c_uint) -> Result {
    memory::register(runtime.current(), pointer as usize, size, flags)
}

/// Waits for the devices, and undoes `hipHostRegister`.
#[entry]
fn hipHostUnregister(pointer: *mut c_void) -> Result {
    memory::unregister(pointer as usize, drain_all)
}

/// Gives the address by which kernels reach pinned or registered memory, which is the same.
#[entry]
fn hipHostGetDevicePointer(device_pointer: Out<*mut c_void>, host_pointer: *mut c_void, flags: c_uint) -> Result {
    let found = Allocation::get(host_pointer as usize)?;
    ensure!(flags == 0 && found.kind != Kind::Device, "that is not host memory, or there are flags");
    device_pointer.set(found.device_address(host_pointer as usize)? as _)
}

/// Gives the flags of pinned or registered memory.
#[entry]
fn hipHostGetFlags(flags: Out<c_uint>, pointer: *mut c_void) -> Result {
    let found = Allocation::get(pointer as usize)?;
    ensure!(found.is_host(), "that is not pinned or registered memory");
    flags.set(found.flags)
}

/// Gives the current device's memory, and how much of it this process has not allocated.
#[entry]
fn hipMemGetInfo(runtime: &'static Runtime, free: Out<usize>, total: Out<usize>) -> Result {
    let (free_bytes, total_bytes) = memory::usage(runtime.current());
    free.set_if_wanted(free_bytes);
    total.set_if_wanted(total_bytes);
    Ok(())
}

/// Gives the size of the allocation that holds an address.
#[entry]
fn hipMemPtrGetInfo(pointer: *mut c_void, size: Out<usize>) -> Result {
    size.set(if pointer.is_null() { 0 } else { Allocation::get(pointer as usize)?.size })
}

/// Gives the start and size of the allocation that holds an address.
#[entry]
fn hipMemGetAddressRange(base: Out<hipDeviceptr_t>, size: Out<usize>, pointer: hipDeviceptr_t) -> Result {
    let found = Allocation::get(pointer as usize).map_err(|error| error.with_code(hipErrorNotFound))?;
    base.set_if_wanted(found.base as _);
    size.set_if_wanted(found.size);
    Ok(())
}

/// Gives a variable's address on the current device.
#[entry]
fn hipGetSymbolAddress(runtime: &'static Runtime, address: Out<*mut c_void>, symbol: *const c_void) -> Result {
    address.required()?.set(code::symbol(runtime.current(), symbol as usize)?.0 as _)
}

/// Gives a device variable's size.
#[entry]
fn hipGetSymbolSize(runtime: &'static Runtime, size: Out<usize>, symbol: *const c_void) -> Result {
    size.required()?.set(code::symbol(runtime.current(), symbol as usize)?.1)
}

/// Describes the memory at an address, which may be unregistered.
#[entry]
fn hipPointerGetAttributes(attributes: Out<hipPointerAttribute_t>, pointer: *const c_void) -> Result {
    attributes.set(memory::pointer_attributes(pointer as usize))
}

/// Gives one attribute of the memory at an address.
#[entry]
fn hipPointerGetAttribute(value: Out<c_void>, attribute: hipPointer_attribute, pointer: hipDeviceptr_t) -> Result {
    memory::pointer_attribute(value, attribute, pointer as usize, false)
}

/// Gives several attributes of the memory at an address. One that it lacks is zero.
#[entry]
fn hipDrvPointerGetAttributes(
    count: c_uint,
    attributes: Out<hipPointer_attribute>,
    values: Out<*mut c_void>,
    pointer: hipDeviceptr_t,
) -> Result {
    ensure!(count > 0 && !pointer.is_null(), "there are no attributes, or the pointer is null");
    let values = values.input().cast::<Out<c_void>>().slice(count as usize)?;
    let mut wanted = attributes.input().slice(count as usize)?.iter().zip(values);
    wanted.try_for_each(|(&attribute, &value)| memory::pointer_attribute(value, attribute, pointer as usize, true))
}

/// With `HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS`, makes synchronous copies and fills of an allocation always wait.
#[entry]
fn hipPointerSetAttribute(value: In<c_void>, attribute: hipPointer_attribute, pointer: hipDeviceptr_t) -> Result {
    memory::set_pointer_attribute(value, attribute, pointer as usize)
}

/// Remembers advice about pages of managed memory.
#[entry(no_effect)]
fn hipMemAdvise(pointer: *const c_void, size: usize, advice: hipMemoryAdvise, device: c_int) -> Result {
    memory::advise(pointer as usize, size, advice, device)
}

/// Remembers where pages of managed memory are wanted. The driver moves them when they are used.
#[entry(no_effect)]
fn hipMemPrefetchAsync(
    runtime: &'static Runtime,
    pointer: *const c_void,
    size: usize,
    device: c_int,
    #[default(0)] stream: hipStream_t,
) -> Result {
    prefetch(runtime, pointer, size, device, stream)
}

/// `hipMemAdvise`, with a location.
#[entry(no_effect)]
fn hipMemAdvise_v2(pointer: *const c_void, size: usize, advice: hipMemoryAdvise, location: hipMemLocation) -> Result {
    memory::advise(pointer as usize, size, advice, ordinal_at(location))
}

/// `hipMemPrefetchAsync`, with a location.
#[entry(no_effect)]
fn hipMemPrefetchAsync_v2(
    runtime: &'static Runtime,
    pointer: *const c_void,
    size: usize,
    location: hipMemLocation,
    flags: c_uint,
    #[default(0)] stream: hipStream_t,
) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    prefetch(runtime, pointer, size, ordinal_at(location), stream)
}

/// Gives the advice that holds for a whole range of managed memory.
#[entry]
fn hipMemRangeGetAttribute(
    value: Out<c_void>,
    bytes: usize,
    attribute: hipMemRangeAttribute,
    pointer: *const c_void,
    size: usize,
) -> Result {
    memory::range_attribute(value, bytes, attribute, pointer as usize, size)
}

/// `hipMemRangeGetAttribute`, for several attributes.
#[entry]
fn hipMemRangeGetAttributes(
    values: Out<*mut c_void>,
    sizes: Out<usize>,
    attributes: Out<hipMemRangeAttribute>,
    count: usize,
    pointer: *const c_void,
    size: usize,
) -> Result {
    ensure!(count > 0, "there are no attributes");
    let values = values.input().cast::<Out<c_void>>().slice(count)?.iter().zip(sizes.input().slice(count)?);
    values.zip(attributes.input().slice(count)?).try_for_each(|((&value, &bytes), &attribute)| {
        memory::range_attribute(value, bytes, attribute, pointer as usize, size)
    })
}

/// Checks an attachment of managed memory, which stays visible to every stream.
#[entry(no_effect)]
fn hipStreamAttachMemAsync(
    runtime: &'static Runtime,
    stream: hipStream_t,
    pointer: *mut c_void,
    #[default(0)] size: usize,
    #[default(hipMemAttachSingle)] flags: c_uint,
) -> Result {
    Stream::get(runtime, stream)?;
    memory::attach(pointer as usize, size, flags, stream.is_null())
}
