//! Copies of one dimension.

use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use rosehip_core::transfer::Copy;
use rosehip_entry_macro::entry;

pub(crate) fn copy_now(runtime: &'static Runtime, copy: Copy) -> Result {
    Stream::default_on(runtime.current())?.copy(copy)
}

pub(crate) fn copy_later(runtime: &'static Runtime, stream: hipStream_t, copy: Copy) -> Result {
    Stream::get(runtime, stream)?.copy_async(copy)
}

/// Copies memory. It waits, unless both ends are on the current device.
#[entry(per_thread)]
fn hipMemcpy(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::linear(dst, src, size, kind)?)
}

/// Copies memory in stream order. Pageable memory is read, or written, before it returns.
#[entry(per_thread)]
fn hipMemcpyAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::linear(dst, src, size, kind)?)
}

/// Copies memory in stream order, and waits.
#[entry]
fn hipMemcpyWithStream(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> Result {
    Stream::get(runtime, stream)?.copy_and_wait(&Copy::linear(dst, src, size, kind)?)
}

/// Copies to a device.
#[entry]
fn hipMemcpyHtoD(runtime: &'static Runtime, dst: hipDeviceptr_t, src: *const c_void, size: usize) -> Result {
    copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyHostToDevice)?)
}

/// Copies from a device.
#[entry]
fn hipMemcpyDtoH(runtime: &'static Runtime, dst: *mut c_void, src: hipDeviceptr_t, size: usize) -> Result {
    copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToHost)?)
}

/// Copies within or between devices.
#[entry]
fn hipMemcpyDtoD(runtime: &'static Runtime, dst: hipDeviceptr_t, src: hipDeviceptr_t, size: usize) -> Result {
    copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
}

/// Copies to a device in stream order.
#[entry]
fn hipMemcpyHtoDAsync(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    src: *const c_void,
    size: usize,
    stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyHostToDevice)?)
}

/// Copies from a device in stream order.
#[entry]
fn hipMemcpyDtoHAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: hipDeviceptr_t,
    size: usize,
    stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToHost)?)
}

/// Copies within or between devices in stream order.
#[entry]
fn hipMemcpyDtoDAsync(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    src: hipDeviceptr_t,
    size: usize,
    stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
}

/// Copies between devices, through the host if neither reaches the other.
#[entry]
fn hipMemcpyPeer(
    runtime: &'static Runtime,
    dst: *mut c_void,
    dst_device: c_int,
    src: *const c_void,
    src_device: c_int,
    size: usize,
) -> Result {
    runtime.device(dst_device).and(runtime.device(src_device))?;
    copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
}

/// `hipMemcpyPeer`, in stream order.
#[entry]
fn hipMemcpyPeerAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    dst_device: c_int,
    src: *const c_void,
    src_device: c_int,
    size: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    runtime.device(dst_device).and(runtime.device(src_device))?;
    copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
}

/// Copies into a device variable.
#[entry(per_thread)]
fn hipMemcpyToSymbol(
    runtime: &'static Runtime,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    #[default(0)] offset: usize,
    #[default(hipMemcpyHostToDevice)] kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)
}

/// Copies out of a device variable.
#[entry(per_thread)]
fn hipMemcpyFromSymbol(
    runtime: &'static Runtime,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    #[default(0)] offset: usize,
    #[default(hipMemcpyDeviceToHost)] kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)
}

/// Copies into a variable on a stream's device, in stream order.
#[entry(per_thread)]
fn hipMemcpyToSymbolAsync(
    runtime: &'static Runtime,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let stream = Stream::get(runtime, stream)?;
    stream.copy_async(Copy::to_symbol(stream.device, (symbol, offset), src, size, kind)?)
}

/// Copies out of a variable on a stream's device, in stream order.
#[entry(per_thread)]
fn hipMemcpyFromSymbolAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let stream = Stream::get(runtime, stream)?;
    stream.copy_async(Copy::from_symbol(stream.device, dst, (symbol, offset), size, kind)?)
}
