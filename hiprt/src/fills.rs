//! Fills.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::memory::Fill;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::{Command, Stream};

fn fill_now(runtime: &'static Runtime, fill: Fill) -> Result {
    Stream::default_on(runtime.current())?.fill(fill)
}

fn fill_later(runtime: &'static Runtime, stream: hipStream_t, fill: Fill) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Fill(fill))
}

/// Sets bytes to the low byte of a value. It waits, unless the memory is the current device's.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset(dst: *mut c_void, value: c_int, size: usize) -> hipError_t {
    entry("hipMemset", |runtime| fill_now(runtime, Fill::linear(dst, value as u32, 1, size)?))
}

/// Sets bytes in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetAsync(dst: *mut c_void, value: c_int, size: usize, stream: hipStream_t) -> hipError_t {
    entry("hipMemsetAsync", |runtime| fill_later(runtime, stream, Fill::linear(dst, value as u32, 1, size)?))
}

/// Sets bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD8(dst: hipDeviceptr_t, value: u8, count: usize) -> hipError_t {
    entry("hipMemsetD8", |runtime| fill_now(runtime, Fill::linear(dst, value.into(), 1, count)?))
}

/// Sets bytes in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD8Async(dst: hipDeviceptr_t, value: u8, count: usize, stream: hipStream_t) -> hipError_t {
    entry("hipMemsetD8Async", |runtime| fill_later(runtime, stream, Fill::linear(dst, value.into(), 1, count)?))
}

/// Sets 16-bit words.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD16(dst: hipDeviceptr_t, value: u16, count: usize) -> hipError_t {
    entry("hipMemsetD16", |runtime| fill_now(runtime, Fill::linear(dst, value.into(), 2, count)?))
}

/// Sets 16-bit words in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD16Async(dst: hipDeviceptr_t, value: u16, count: usize, stream: hipStream_t) -> hipError_t {
    entry("hipMemsetD16Async", |runtime| fill_later(runtime, stream, Fill::linear(dst, value.into(), 2, count)?))
}

/// Sets 32-bit words.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD32(dst: hipDeviceptr_t, value: c_int, count: usize) -> hipError_t {
    entry("hipMemsetD32", |runtime| fill_now(runtime, Fill::linear(dst, value as u32, 4, count)?))
}

/// Sets 32-bit words in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetD32Async(
    dst: hipDeviceptr_t,
    value: c_int,
    count: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemsetD32Async", |runtime| fill_later(runtime, stream, Fill::linear(dst, value as u32, 4, count)?))
}

/// Sets the bytes of rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2D(dst: *mut c_void, pitch: usize, value: c_int, width: usize, height: usize) -> hipError_t {
    entry("hipMemset2D", |runtime| fill_now(runtime, Fill::rectangle(dst, pitch, value, width, height)?))
}

/// Sets the bytes of rows in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2DAsync(
    dst: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemset2DAsync", |runtime| fill_later(runtime, stream, Fill::rectangle(dst, pitch, value, width, height)?))
}

/// Sets the bytes of a box.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3D(dst: hipPitchedPtr, value: c_int, extent: hipExtent) -> hipError_t {
    entry("hipMemset3D", |runtime| fill_now(runtime, Fill::pitched(dst, value, extent)?))
}

/// Sets the bytes of a box in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3DAsync(
    dst: hipPitchedPtr,
    value: c_int,
    extent: hipExtent,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemset3DAsync", |runtime| fill_later(runtime, stream, Fill::pitched(dst, value, extent)?))
}
