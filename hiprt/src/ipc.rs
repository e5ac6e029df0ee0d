//! Sharing with other processes. Events work on every device, and memory needs Level Zero or a CPU.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::event::Event;
use rosehip_core::memory::Pool;
use rosehip_core::{Result, ensure, ipc};

/// Gives a handle by which the user's other processes can open memory from `hipMalloc`, until it is freed.
#[unsafe(no_mangle)]
pub extern "C" fn hipIpcGetMemHandle(handle: Out<hipIpcMemHandle_t>, pointer: *mut c_void) -> hipError_t {
    entry("hipIpcGetMemHandle", |_| handle.required()?.set(ipc::export_memory(pointer as usize)?))
}

/// Opens another process's memory on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipIpcOpenMemHandle(
    pointer: Out<*mut c_void>,
    handle: hipIpcMemHandle_t,
    flags: c_uint,
) -> hipError_t {
    entry("hipIpcOpenMemHandle", |runtime| {
        ensure!(flags <= hipIpcMemLazyEnablePeerAccess, "the flags are not valid");
        pointer.required()?.set(ipc::open_memory(runtime.current(), handle)? as _)
    })
}

/// Waits for the devices, and undoes one `hipIpcOpenMemHandle`.
#[unsafe(no_mangle)]
pub extern "C" fn hipIpcCloseMemHandle(pointer: *mut c_void) -> hipError_t {
    entry("hipIpcCloseMemHandle", |_| ipc::close_memory(pointer as usize))
}

/// Gives a handle by which the user's other processes can open an event made with `hipEventInterprocess`.
#[unsafe(no_mangle)]
pub extern "C" fn hipIpcGetEventHandle(handle: Out<hipIpcEventHandle_t>, event: hipEvent_t) -> hipError_t {
    entry("hipIpcGetEventHandle", |_| {
        let event = Event::get(event).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        handle.required()?.set(event.export()?)
    })
}

/// Opens another process's event on the current device. Either process can record it and wait for it.
#[unsafe(no_mangle)]
pub extern "C" fn hipIpcOpenEventHandle(event: Out<hipEvent_t>, handle: hipIpcEventHandle_t) -> hipError_t {
    entry("hipIpcOpenEventHandle", |runtime| event.required()?.set(Event::import(runtime.current(), handle)?.handle()))
}

fn check_pool_handle(handle_type: hipMemAllocationHandleType, flags: c_uint) -> Result {
    ensure!(
        handle_type == hipMemHandleTypePosixFileDescriptor && flags == 0,
        "a pool is shared only by file descriptor"
    );
    Ok(())
}

/// Gives a file descriptor by which another process can import a pool that was made with that type of handle.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolExportToShareableHandle(
    descriptor: Out<c_void>,
    pool: hipMemPool_t,
    handle_type: hipMemAllocationHandleType,
    flags: c_uint,
) -> hipError_t {
    entry("hipMemPoolExportToShareableHandle", |_| {
        check_pool_handle(handle_type, flags)?;
        descriptor.required()?.cast().set(ipc::export_pool(&*Pool::get(pool)?)?)
    })
}

/// Imports another process's pool to the current device, by a file descriptor that is passed as a pointer's value.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolImportFromShareableHandle(
    pool: Out<hipMemPool_t>,
    descriptor: *mut c_void,
    handle_type: hipMemAllocationHandleType,
    flags: c_uint,
) -> hipError_t {
    entry("hipMemPoolImportFromShareableHandle", |runtime| {
        check_pool_handle(handle_type, flags)?;
        let descriptor = c_int::try_from(descriptor as usize).unwrap_or(-1);
        pool.required()?.set(ipc::import_pool(runtime.current(), descriptor)?.handle())
    })
}

/// Gives the data by which a process that has imported a pool can open one of its allocations, until that is freed.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolExportPointer(data: Out<hipMemPoolPtrExportData>, pointer: *mut c_void) -> hipError_t {
    entry("hipMemPoolExportPointer", |_| data.required()?.set(ipc::export_pointer(pointer as usize)?))
}

/// Opens an allocation of an imported pool. `hipFree` or `hipFreeAsync` closes it, before its own process frees it.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolImportPointer(
    pointer: Out<*mut c_void>,
    pool: hipMemPool_t,
    data: Out<hipMemPoolPtrExportData>,
) -> hipError_t {
    entry("hipMemPoolImportPointer", |_| {
        pointer.required()?.set(ipc::import_pointer(&*Pool::get(pool)?, data.input().get()?)? as _)
    })
}
