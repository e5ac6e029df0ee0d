//! Copies of two and three dimensions, and of arrays.

use crate::copies::{copy_later, copy_now};
use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::runtime::Runtime;
use rosehip_core::transfer::{Copy, End};
use rosehip_entry_macro::entry;

/// A run of bytes in an array's first row.
fn run(dst: End, src: End, size: usize) -> Result<Copy> {
    Copy::rectangle(dst, src, size, 1, hipMemcpyDefault)
}

fn row(array: hipArray_const_t, offset: usize) -> Result<End> {
    End::array(array, offset, 0).map_err(|error| error.with_code(hipErrorInvalidValue))
}

/// Copies rows.
#[entry(per_thread)]
fn hipMemcpy2D(
    runtime: &'static Runtime,
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::rectangle(End::memory(dst, dst_pitch), End::memory(src, src_pitch), width, height, kind)?)
}

/// Copies rows in stream order.
#[entry(per_thread)]
fn hipMemcpy2DAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let (dst, src) = (End::memory(dst, dst_pitch), End::memory(src, src_pitch));
    copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
}

/// Copies rows into an array.
#[entry(per_thread)]
fn hipMemcpy2DToArray(
    runtime: &'static Runtime,
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::rectangle(End::array(dst, x, y)?, End::memory(src, pitch), width, height, kind)?)
}

/// Copies rows into an array in stream order.
#[entry(per_thread)]
fn hipMemcpy2DToArrayAsync(
    runtime: &'static Runtime,
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let (dst, src) = (End::array(dst, x, y)?, End::memory(src, pitch));
    copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
}

/// Copies rows out of an array.
#[entry(per_thread)]
fn hipMemcpy2DFromArray(
    runtime: &'static Runtime,
    dst: *mut c_void,
    pitch: usize,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> Result {
    copy_now(runtime, Copy::rectangle(End::memory(dst, pitch), End::array(src, x, y)?, width, height, kind)?)
}

/// Copies rows out of an array in stream order.
#[entry(per_thread)]
fn hipMemcpy2DFromArrayAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    pitch: usize,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let (dst, src) = (End::memory(dst, pitch), End::array(src, x, y)?);
    copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
}

/// Copies rows between arrays.
#[entry]
fn hipMemcpy2DArrayToArray(
    runtime: &'static Runtime,
    dst: hipArray_t,
    dst_x: usize,
    dst_y: usize,
    src: hipArray_const_t,
    src_x: usize,
    src_y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> Result {
    let (dst, src) = (End::array(dst, dst_x, dst_y)?, End::array(src, src_x, src_y)?);
    copy_now(runtime, Copy::rectangle(dst, src, width, height, kind)?)
}

/// Copies bytes into an array, from each row on to the next.
#[entry]
fn hipMemcpyToArray(
    runtime: &'static Runtime,
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    let copies = Copy::wrapping(End::array(dst, x, y)?, End::memory(src, 0), size, kind)?;
    copies.into_iter().try_for_each(|copy| copy_now(runtime, copy))
}

/// Copies bytes out of an array, from each row on to the next.
#[entry(per_thread)]
fn hipMemcpyFromArray(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    let copies = Copy::wrapping(End::memory(dst, 0), End::array(src, x, y)?, size, kind)?;
    copies.into_iter().try_for_each(|copy| copy_now(runtime, copy))
}

/// Copies from the host into a 1-D array.
#[entry]
fn hipMemcpyHtoA(runtime: &'static Runtime, dst: hipArray_t, offset: usize, src: *const c_void, size: usize) -> Result {
    copy_now(runtime, run(row(dst, offset)?, End::memory(src, size), size)?)
}

/// Copies from a 1-D array to the host.
#[entry]
fn hipMemcpyAtoH(runtime: &'static Runtime, dst: *mut c_void, src: hipArray_t, offset: usize, size: usize) -> Result {
    copy_now(runtime, run(End::memory(dst, size), row(src, offset)?, size)?)
}

/// Copies device memory into a 1-D array.
#[entry]
fn hipMemcpyDtoA(
    runtime: &'static Runtime,
    dst: hipArray_t,
    offset: usize,
    src: hipDeviceptr_t,
    size: usize,
) -> Result {
    copy_now(runtime, run(row(dst, offset)?, End::memory(src, size), size)?)
}

/// Copies from a 1-D array to device memory.
#[entry]
fn hipMemcpyAtoD(
    runtime: &'static Runtime,
    dst: hipDeviceptr_t,
    src: hipArray_t,
    offset: usize,
    size: usize,
) -> Result {
    copy_now(runtime, run(End::memory(dst, size), row(src, offset)?, size)?)
}

/// Copies between 1-D arrays.
#[entry]
fn hipMemcpyAtoA(
    runtime: &'static Runtime,
    dst: hipArray_t,
    dst_offset: usize,
    src: hipArray_t,
    src_offset: usize,
    size: usize,
) -> Result {
    copy_now(runtime, run(row(dst, dst_offset)?, row(src, src_offset)?, size)?)
}

/// `hipMemcpyHtoA`, in stream order.
#[entry]
fn hipMemcpyHtoAAsync(
    runtime: &'static Runtime,
    dst: hipArray_t,
    offset: usize,
    src: *const c_void,
    size: usize,
    stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, run(row(dst, offset)?, End::memory(src, size), size)?)
}

/// `hipMemcpyAtoH`, in stream order.
#[entry]
fn hipMemcpyAtoHAsync(
    runtime: &'static Runtime,
    dst: *mut c_void,
    src: hipArray_t,
    offset: usize,
    size: usize,
    stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, run(End::memory(dst, size), row(src, offset)?, size)?)
}

/// Copies rows, as the driver API describes them.
#[entry]
fn hipMemcpyParam2D(runtime: &'static Runtime, copy: In<hip_Memcpy2D>) -> Result {
    copy_now(runtime, Copy::from_driver_2d(&copy.get()?)?)
}

/// Another name for `hipMemcpyParam2D`, which needs no alignment.
#[entry]
fn hipDrvMemcpy2DUnaligned(runtime: &'static Runtime, copy: In<hip_Memcpy2D>) -> Result {
    copy_now(runtime, Copy::from_driver_2d(&copy.get()?)?)
}

/// `hipMemcpyParam2D`, in stream order.
#[entry]
fn hipMemcpyParam2DAsync(
    runtime: &'static Runtime,
    copy: In<hip_Memcpy2D>,
    #[default(0)] stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::from_driver_2d(&copy.get()?)?)
}

/// Copies a box between memory and arrays.
#[entry(per_thread)]
fn hipMemcpy3D(runtime: &'static Runtime, copy: In<hipMemcpy3DParms>) -> Result {
    copy_now(runtime, Copy::from_runtime(&copy.get()?)?)
}

/// `hipMemcpy3D`, in stream order.
#[entry(per_thread)]
fn hipMemcpy3DAsync(
    runtime: &'static Runtime,
    copy: In<hipMemcpy3DParms>,
    #[default(0)] stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, Copy::from_runtime(&copy.get()?)?)
}

fn between_devices(runtime: &'static Runtime, given: In<hipMemcpy3DPeerParms>) -> Result<Copy> {
    let hipMemcpy3DPeerParms { srcArray, srcPos, srcPtr, srcDevice, dstArray, dstPos, dstPtr, dstDevice, extent } =
        given.get()?;
    runtime.device(dstDevice).and(runtime.device(srcDevice))?;
    let kind = hipMemcpyDeviceToDevice;
    Copy::from_runtime(&hipMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
}

/// Copies a box between devices.
#[entry]
fn hipMemcpy3DPeer(runtime: &'static Runtime, copy: Out<hipMemcpy3DPeerParms>) -> Result {
    copy_now(runtime, between_devices(runtime, copy.input())?)
}

/// `hipMemcpy3DPeer`, in stream order.
#[entry]
fn hipMemcpy3DPeerAsync(
    runtime: &'static Runtime,
    copy: Out<hipMemcpy3DPeerParms>,
    #[default(0)] stream: hipStream_t,
) -> Result {
    copy_later(runtime, stream, between_devices(runtime, copy.input())?)
}

/// Copies a box, as the driver API describes it.
#[entry]
fn hipDrvMemcpy3D(runtime: &'static Runtime, copy: In<HIP_MEMCPY3D>) -> Result {
    copy_now(runtime, Copy::from_driver(&copy.get()?)?)
}

/// `hipDrvMemcpy3D`, in stream order.
#[entry]
fn hipDrvMemcpy3DAsync(runtime: &'static Runtime, copy: In<HIP_MEMCPY3D>, stream: hipStream_t) -> Result {
    copy_later(runtime, stream, Copy::from_driver(&copy.get()?)?)
}
