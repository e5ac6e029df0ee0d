//! Sharing with other processes. Events work on every device, and memory needs Level Zero or a CPU.

use rosehip_abi::*;
use rosehip_core::pool::Pool;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Event;
use rosehip_core::{Result, ensure, ipc};
use rosehip_entry_macro::entry;

/// Gives a handle by which the user's other processes can open memory from `hipMalloc`, until it is freed.
#[entry]
fn hipIpcGetMemHandle(handle: Out<hipIpcMemHandle_t>, pointer: *mut c_void) -> Result {
    handle.required()?.set(ipc::export_memory(pointer as usize)?)
}

/// Opens another process's memory on the current device.
#[entry]
fn hipIpcOpenMemHandle(
    runtime: &'static Runtime,
    pointer: Out<*mut c_void>,
    handle: hipIpcMemHandle_t,
    flags: c_uint,
) -> Result {
    ensure!(flags <= hipIpcMemLazyEnablePeerAccess, "the flags are not valid");
    pointer.required()?.set(ipc::open_memory(runtime.current(), handle)? as _)
}

/// Waits for the devices, and undoes one `hipIpcOpenMemHandle`.
#[entry]
fn hipIpcCloseMemHandle(pointer: *mut c_void) -> Result {
    ipc::close_memory(pointer as usize)
}

/// Gives a handle by which the user's other processes can open an event made with `hipEventInterprocess`.
#[entry]
fn hipIpcGetEventHandle(handle: Out<hipIpcEventHandle_t>, event: hipEvent_t) -> Result {
    let event = Event::get(event).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    handle.required()?.set(event.export()?)
}

/// Opens another process's event on the current device. Either process can record it and wait for it.
#[entry]
fn hipIpcOpenEventHandle(runtime: &'static Runtime, event: Out<hipEvent_t>, handle: hipIpcEventHandle_t) -> Result {
    event.required()?.set(Event::import(runtime.current(), handle)?.handle())
}

fn check_pool_handle(handle_type: hipMemAllocationHandleType, flags: c_uint) -> Result {
    ensure!(
        handle_type == hipMemHandleTypePosixFileDescriptor && flags == 0,
        "a pool is shared only by file descriptor"
    );
    Ok(())
}

/// Gives a file descriptor by which another process can import a pool that was made with that type of handle.
#[entry]
fn hipMemPoolExportToShareableHandle(
    descriptor: Out<c_void>,
    pool: hipMemPool_t,
    handle_type: hipMemAllocationHandleType,
    flags: c_uint,
) -> Result {
    check_pool_handle(handle_type, flags)?;
    descriptor.required()?.cast().set(ipc::export_pool(&*Pool::get(pool)?)?)
}

/// Imports another process's pool to the current device, by a file descriptor that is passed as a pointer's value.
#[entry]
fn hipMemPoolImportFromShareableHandle(
    runtime: &'static Runtime,
    pool: Out<hipMemPool_t>,
    descriptor: *mut c_void,
    handle_type: hipMemAllocationHandleType,
    flags: c_uint,
) -> Result {
    check_pool_handle(handle_type, flags)?;
    let descriptor = c_int::try_from(descriptor as usize).unwrap_or(-1);
    pool.required()?.set(ipc::import_pool(runtime.current(), descriptor)?.handle())
}

/// Gives the data by which a process that has imported a pool can open one of its allocations, until that is freed.
#[entry]
fn hipMemPoolExportPointer(data: Out<hipMemPoolPtrExportData>, pointer: *mut c_void) -> Result {
    data.required()?.set(ipc::export_pointer(pointer as usize)?)
}

/// Opens an allocation of an imported pool. `hipFree` or `hipFreeAsync` closes it, before its own process frees it.
#[entry]
fn hipMemPoolImportPointer(
    pointer: Out<*mut c_void>,
    pool: hipMemPool_t,
    data: Out<hipMemPoolPtrExportData>,
) -> Result {
    pointer.required()?.set(ipc::import_pointer(&*Pool::get(pool)?, data.input().get()?)? as _)
}
