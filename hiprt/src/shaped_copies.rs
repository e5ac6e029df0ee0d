//! Copies of two and three dimensions, and of arrays.

use crate::copies::{copy_later, copy_now};
use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::memory::{Copy, End};

/// A run of bytes in an array's first row.
fn run(dst: End, src: End, size: usize) -> Result<Copy> {
    Copy::rectangle(dst, src, size, 1, hipMemcpyDefault)
}

fn row(array: hipArray_const_t, offset: usize) -> Result<End> {
    End::array(array, offset, 0).map_err(|error| error.with_code(hipErrorInvalidValue))
}

/// Copies rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2D(
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpy2D", |runtime| {
        copy_now(
            runtime,
            Copy::rectangle(End::memory(dst, dst_pitch), End::memory(src, src_pitch), width, height, kind)?,
        )
    })
}

/// Copies rows in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DAsync(
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpy2DAsync", |runtime| {
        let (dst, src) = (End::memory(dst, dst_pitch), End::memory(src, src_pitch));
        copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
    })
}

/// Copies rows into an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DToArray(
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpy2DToArray", |runtime| {
        copy_now(runtime, Copy::rectangle(End::array(dst, x, y)?, End::memory(src, pitch), width, height, kind)?)
    })
}

/// Copies rows into an array in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DToArrayAsync(
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpy2DToArrayAsync", |runtime| {
        let (dst, src) = (End::array(dst, x, y)?, End::memory(src, pitch));
        copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
    })
}

/// Copies rows out of an array.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DFromArray(
    dst: *mut c_void,
    pitch: usize,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpy2DFromArray", |runtime| {
        copy_now(runtime, Copy::rectangle(End::memory(dst, pitch), End::array(src, x, y)?, width, height, kind)?)
    })
}

/// Copies rows out of an array in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DFromArrayAsync(
    dst: *mut c_void,
    pitch: usize,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpy2DFromArrayAsync", |runtime| {
        let (dst, src) = (End::memory(dst, pitch), End::array(src, x, y)?);
        copy_later(runtime, stream, Copy::rectangle(dst, src, width, height, kind)?)
    })
}

/// Copies rows between arrays.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DArrayToArray(
    dst: hipArray_t,
    dst_x: usize,
    dst_y: usize,
    src: hipArray_const_t,
    src_x: usize,
    src_y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpy2DArrayToArray", |runtime| {
        let (dst, src) = (End::array(dst, dst_x, dst_y)?, End::array(src, src_x, src_y)?);
        copy_now(runtime, Copy::rectangle(dst, src, width, height, kind)?)
    })
}

/// Copies bytes into an array, from each row on to the next.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToArray(
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpyToArray", |runtime| {
        let copies = Copy::wrapping(End::array(dst, x, y)?, End::memory(src, 0), size, kind)?;
        copies.into_iter().try_for_each(|copy| copy_now(runtime, copy))
    })
}

/// Copies bytes out of an array, from each row on to the next.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromArray(
    dst: *mut c_void,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipMemcpyFromArray", |runtime| {
        let copies = Copy::wrapping(End::memory(dst, 0), End::array(src, x, y)?, size, kind)?;
        copies.into_iter().try_for_each(|copy| copy_now(runtime, copy))
    })
}

/// Copies from the host into a 1-D array.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyHtoA(dst: hipArray_t, offset: usize, src: *const c_void, size: usize) -> hipError_t {
    entry("hipMemcpyHtoA", |runtime| copy_now(runtime, run(row(dst, offset)?, End::memory(src, size), size)?))
}

/// Copies from a 1-D array to the host.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAtoH(dst: *mut c_void, src: hipArray_t, offset: usize, size: usize) -> hipError_t {
    entry("hipMemcpyAtoH", |runtime| copy_now(runtime, run(End::memory(dst, size), row(src, offset)?, size)?))
}

/// Copies device memory into a 1-D array.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyDtoA(dst: hipArray_t, offset: usize, src: hipDeviceptr_t, size: usize) -> hipError_t {
    entry("hipMemcpyDtoA", |runtime| copy_now(runtime, run(row(dst, offset)?, End::memory(src, size), size)?))
}

/// Copies from a 1-D array to device memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAtoD(dst: hipDeviceptr_t, src: hipArray_t, offset: usize, size: usize) -> hipError_t {
    entry("hipMemcpyAtoD", |runtime| copy_now(runtime, run(End::memory(dst, size), row(src, offset)?, size)?))
}

/// Copies between 1-D arrays.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAtoA(
    dst: hipArray_t,
    dst_offset: usize,
    src: hipArray_t,
    src_offset: usize,
    size: usize,
) -> hipError_t {
    entry("hipMemcpyAtoA", |runtime| copy_now(runtime, run(row(dst, dst_offset)?, row(src, src_offset)?, size)?))
}

/// `hipMemcpyHtoA`, in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyHtoAAsync(
    dst: hipArray_t,
    offset: usize,
    src: *const c_void,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyHtoAAsync", |runtime| {
        copy_later(runtime, stream, run(row(dst, offset)?, End::memory(src, size), size)?)
    })
}

/// `hipMemcpyAtoH`, in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAtoHAsync(
    dst: *mut c_void,
    src: hipArray_t,
    offset: usize,
    size: usize,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMemcpyAtoHAsync", |runtime| {
        copy_later(runtime, stream, run(End::memory(dst, size), row(src, offset)?, size)?)
    })
}

/// Copies rows, as the driver API describes them.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyParam2D(copy: In<hip_Memcpy2D>) -> hipError_t {
    entry("hipMemcpyParam2D", |runtime| copy_now(runtime, Copy::from_driver_2d(&copy.get()?)?))
}

/// Another name for `hipMemcpyParam2D`, which needs no alignment.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvMemcpy2DUnaligned(copy: In<hip_Memcpy2D>) -> hipError_t {
    entry("hipDrvMemcpy2DUnaligned", |runtime| copy_now(runtime, Copy::from_driver_2d(&copy.get()?)?))
}

/// `hipMemcpyParam2D`, in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyParam2DAsync(copy: In<hip_Memcpy2D>, stream: hipStream_t) -> hipError_t {
    entry("hipMemcpyParam2DAsync", |runtime| copy_later(runtime, stream, Copy::from_driver_2d(&copy.get()?)?))
}

/// Copies a box between memory and arrays.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy3D(copy: In<hipMemcpy3DParms>) -> hipError_t {
    entry("hipMemcpy3D", |runtime| copy_now(runtime, Copy::from_runtime(&copy.get()?)?))
}

/// `hipMemcpy3D`, in stream order.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy3DAsync(copy: In<hipMemcpy3DParms>, stream: hipStream_t) -> hipError_t {
    entry("hipMemcpy3DAsync", |runtime| copy_later(runtime, stream, Copy::from_runtime(&copy.get()?)?))
}

/// Copies a box, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvMemcpy3D(copy: In<HIP_MEMCPY3D>) -> hipError_t {
    entry("hipDrvMemcpy3D", |runtime| copy_now(runtime, Copy::from_driver(&copy.get()?)?))
}

/// `hipDrvMemcpy3D`, in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvMemcpy3DAsync(copy: In<HIP_MEMCPY3D>, stream: hipStream_t) -> hipError_t {
    entry("hipDrvMemcpy3DAsync", |runtime| copy_later(runtime, stream, Copy::from_driver(&copy.get()?)?))
}
