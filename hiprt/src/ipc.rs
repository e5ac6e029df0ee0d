//! Sharing with other processes. Events work on every device, and memory needs Level Zero or a CPU.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::event::Event;
use rosehip_core::{ensure, ipc};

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
