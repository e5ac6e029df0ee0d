//! Fills.

use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::{Command, Stream};
use rosehip_core::transfer::Fill;
use rosehip_entry_macro::entry;

fn fill_now(runtime: &'static Runtime, fill: Fill) -> Result {
    Stream::default_on(runtime.current())?.fill(fill)
}

fn fill_later(runtime: &'static Runtime, stream: hipStream_t, fill: Fill) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Fill(fill))
}

/// Sets bytes to the low byte of a value. It waits, unless the memory is the current device's.
#[entry(per_thread)]
fn hipMemset(runtime: &'static Runtime, dst: *mut c_void, value: c_int, size: usize) -> Result {
    fill_now(runtime, Fill::linear(dst, value as u32, 1, size)?)
}

/// Sets bytes in stream order.
#[entry(per_thread)]
fn hipMemsetAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    value: c_int,
    size: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::linear(dst, value as u32, 1, size)?)
}

/// Sets bytes.
#[entry]
fn hipMemsetD8(runtime: &'static Runtime, dst: hipDeviceptr_t, value: u8, count: usize) -> Result {
    fill_now(runtime, Fill::linear(dst, value.into(), 1, count)?)
}

/// Sets bytes in stream order.
#[entry]
fn hipMemsetD8Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    value: u8,
    count: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::linear(dst, value.into(), 1, count)?)
}

/// Sets 16-bit words.
#[entry]
fn hipMemsetD16(runtime: &'static Runtime, dst: hipDeviceptr_t, value: u16, count: usize) -> Result {
    fill_now(runtime, Fill::linear(dst, value.into(), 2, count)?)
}

/// Sets 16-bit words in stream order.
#[entry]
fn hipMemsetD16Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    value: u16,
    count: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::linear(dst, value.into(), 2, count)?)
}

/// Sets 32-bit words.
#[entry]
fn hipMemsetD32(runtime: &'static Runtime, dst: hipDeviceptr_t, value: c_int, count: usize) -> Result {
    fill_now(runtime, Fill::linear(dst, value as u32, 4, count)?)
}

/// Sets 32-bit words in stream order.
#[entry]
fn hipMemsetD32Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    value: c_int,
    count: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::linear(dst, value as u32, 4, count)?)
}

/// Sets the bytes of rows.
#[entry(per_thread)]
fn hipMemset2D(
    runtime: &'static Runtime,
    dst: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
) -> Result {
    fill_now(runtime, Fill::rectangle(dst, pitch, value as u32, 1, [width, height])?)
}

/// Sets the bytes of rows in stream order.
#[entry(per_thread)]
fn hipMemset2DAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::rectangle(dst, pitch, value as u32, 1, [width, height])?)
}

/// Sets rows of bytes.
#[entry]
fn hipMemsetD2D8(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: u8,
    width: usize,
    height: usize,
) -> Result {
    fill_now(runtime, Fill::rectangle(dst, pitch, value.into(), 1, [width, height])?)
}

/// Sets rows of bytes in stream order.
#[entry]
fn hipMemsetD2D8Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: u8,
    width: usize,
    height: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::rectangle(dst, pitch, value.into(), 1, [width, height])?)
}

/// Sets rows of 16-bit words.
#[entry]
fn hipMemsetD2D16(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: u16,
    width: usize,
    height: usize,
) -> Result {
    fill_now(runtime, Fill::rectangle(dst, pitch, value.into(), 2, [width, height])?)
}

/// Sets rows of 16-bit words in stream order.
#[entry]
fn hipMemsetD2D16Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: u16,
    width: usize,
    height: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::rectangle(dst, pitch, value.into(), 2, [width, height])?)
}

/// Sets rows of 32-bit words.
#[entry]
fn hipMemsetD2D32(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: c_uint,
    width: usize,
    height: usize,
) -> Result {
    fill_now(runtime, Fill::rectangle(dst, pitch, value, 4, [width, height])?)
}

/// Sets rows of 32-bit words in stream order.
#[entry]
fn hipMemsetD2D32Async(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    pitch: usize,
    value: c_uint,
    width: usize,
    height: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::rectangle(dst, pitch, value, 4, [width, height])?)
}

/// Sets the bytes of a box.
#[entry(per_thread)]
fn hipMemset3D(runtime: &'static Runtime, dst: hipPitchedPtr, value: c_int, extent: hipExtent) -> Result {
    fill_now(runtime, Fill::pitched(dst, value, extent)?)
}

/// Sets the bytes of a box in stream order.
#[entry(per_thread)]
fn hipMemset3DAsync(
    runtime: &'static Runtime,
    dst: hipPitchedPtr,
    value: c_int,
    extent: hipExtent,
    #[default(0)] stream: hipStream_t,
) -> Result {
    fill_later(runtime, stream, Fill::pitched(dst, value, extent)?)
}
