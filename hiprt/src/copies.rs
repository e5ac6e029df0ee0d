//! Copies of one dimension.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::memory::Copy;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;

pub(crate) fn copy_now(runtime: &'static Runtime, copy: Copy) -> Result {
    Stream::default_on(runtime.current())?.copy(copy)
}

pub(crate) fn copy_later(runtime: &'static Runtime, stream: hipStream_t, copy: Copy) -> Result {
    Stream::get(runtime, stream)?.copy_async(copy)
}

/// Copies memory. It waits, unless both ends are on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind) -> hipError_t {
    entry("hipMemcpy", |runtime| copy_now(runtime, Copy::linear(dst, src, size, kind)?))
}

/// Copies memory in stream order. Pageable memory is read, or written, before it returns.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAsync(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyAsync", |runtime| copy_later(runtime, stream, Copy::linear(dst, src, size, kind)?))
}

/// Copies memory in stream order, and waits.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyWithStream(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyWithStream", |runtime| {
        Stream::get(runtime, stream)?.copy_and_wait(&Copy::linear(dst, src, size, kind)?)
    })
}

/// Copies to a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyHtoD(dst: hipDeviceptr_t, src: *mut c_void, size: usize) -> hipError_t {
    entry("hipMemcpyHtoD", |runtime| copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyHostToDevice)?))
}

/// Copies from a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyDtoH(dst: *mut c_void, src: hipDeviceptr_t, size: usize) -> hipError_t {
    entry("hipMemcpyDtoH", |runtime| copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToHost)?))
}

/// Copies within or between devices.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyDtoD(dst: hipDeviceptr_t, src: hipDeviceptr_t, size: usize) -> hipError_t {
    entry("hipMemcpyDtoD", |runtime| copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?))
}

/// Copies to a device in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyHtoDAsync(
    dst: hipDeviceptr_t,
    src: *mut c_void,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyHtoDAsync", |runtime| {
        copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyHostToDevice)?)
    })
}

/// Copies from a device in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyDtoHAsync(
    dst: *mut c_void,
    src: hipDeviceptr_t,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyDtoHAsync", |runtime| {
        copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToHost)?)
    })
}

/// Copies within or between devices in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyDtoDAsync(
    dst: hipDeviceptr_t,
    src: hipDeviceptr_t,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyDtoDAsync", |runtime| {
        copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
    })
}

/// Copies between devices, through the host if neither reaches the other.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyPeer(
    dst: *mut c_void,
    dst_device: c_int,
    src: *const c_void,
    src_device: c_int,
    size: usize,
) -> hipError_t {
    entry("hipMemcpyPeer", |runtime| {
        runtime.device(dst_device).and(runtime.device(src_device))?;
        copy_now(runtime, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
    })
}

/// `hipMemcpyPeer`, in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyPeerAsync(
    dst: *mut c_void,
    dst_device: c_int,
    src: *const c_void,
    src_device: c_int,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyPeerAsync", |runtime| {
        runtime.device(dst_device).and(runtime.device(src_device))?;
        copy_later(runtime, stream, Copy::linear(dst, src, size, hipMemcpyDeviceToDevice)?)
    })
}

/// Copies into a device variable.
/// In C++, `offset = 0`, `kind = hipMemcpyHostToDevice`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToSymbol(
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpyToSymbol", |runtime| {
        copy_now(runtime, Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)
    })
}

/// Copies out of a device variable.
/// In C++, `offset = 0`, `kind = hipMemcpyDeviceToHost`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbol(
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpyFromSymbol", |runtime| {
        copy_now(runtime, Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)
    })
}

/// Copies into a variable on a stream's device, in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToSymbolAsync(
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyToSymbolAsync", |runtime| {
        let stream = Stream::get(runtime, stream)?;
        stream.copy_async(Copy::to_symbol(stream.device, (symbol, offset), src, size, kind)?)
    })
}

/// Copies out of a variable on a stream's device, in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbolAsync(
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyFromSymbolAsync", |runtime| {
        let stream = Stream::get(runtime, stream)?;
        stream.copy_async(Copy::from_symbol(stream.device, dst, (symbol, offset), size, kind)?)
    })
}
