//! Per-thread default streams. `-fgpu-default-stream=per-thread` selects these forms.

use crate::capture::*;
use crate::copies::*;
use crate::events::*;
use crate::executables::*;
use crate::fills::*;
use crate::launches::*;
use crate::shaped_copies::*;
use crate::streams::*;
use rosehip_abi::*;
use rosehip_core::stream::with_per_thread_default;

/// `hipMemcpy`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy_spt(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind) -> hipError_t {
    with_per_thread_default(|| hipMemcpy(dst, src, size, kind))
}

/// `hipMemcpyToSymbol`, with the thread's own stream as the default.
/// In C++, `offset = 0`, `kind = hipMemcpyHostToDevice`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToSymbol_spt(
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyToSymbol(symbol, src, size, offset, kind))
}

/// `hipMemcpyFromSymbol`, with the thread's own stream as the default.
/// In C++, `offset = 0`, `kind = hipMemcpyDeviceToHost`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbol_spt(
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyFromSymbol(dst, symbol, size, offset, kind))
}

/// `hipMemcpy2D`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2D_spt(
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpy2D(dst, dst_pitch, src, src_pitch, width, height, kind))
}

/// `hipMemcpy2DFromArray`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DFromArray_spt(
    dst: *mut c_void,
    pitch: usize,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpy2DFromArray(dst, pitch, src, x, y, width, height, kind))
}

/// `hipMemcpy3D`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy3D_spt(copy: In<hipMemcpy3DParms>) -> hipError_t {
    with_per_thread_default(|| hipMemcpy3D(copy))
}

/// `hipMemset`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset_spt(dst: *mut c_void, value: c_int, size: usize) -> hipError_t {
    with_per_thread_default(|| hipMemset(dst, value, size))
}

/// `hipMemsetAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemsetAsync_spt(dst: *mut c_void, value: c_int, size: usize, stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipMemsetAsync(dst, value, size, stream))
}

/// `hipMemset2D`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2D_spt(
    dst: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
) -> hipError_t {
    with_per_thread_default(|| hipMemset2D(dst, pitch, value, width, height))
}

/// `hipMemset2DAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset2DAsync_spt(
    dst: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemset2DAsync(dst, pitch, value, width, height, stream))
}

/// `hipMemset3DAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3DAsync_spt(
    dst: hipPitchedPtr,
    value: c_int,
    extent: hipExtent,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemset3DAsync(dst, value, extent, stream))
}

/// `hipMemset3D`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemset3D_spt(dst: hipPitchedPtr, value: c_int, extent: hipExtent) -> hipError_t {
    with_per_thread_default(|| hipMemset3D(dst, value, extent))
}

/// `hipMemcpyAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyAsync_spt(
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyAsync(dst, src, size, kind, stream))
}

/// `hipMemcpy3DAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy3DAsync_spt(copy: In<hipMemcpy3DParms>, stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipMemcpy3DAsync(copy, stream))
}

/// `hipMemcpy2DAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DAsync_spt(
    dst: *mut c_void,
    dst_pitch: usize,
    src: *const c_void,
    src_pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, stream))
}

/// `hipMemcpyFromSymbolAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromSymbolAsync_spt(
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind, stream))
}

/// `hipMemcpyToSymbolAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyToSymbolAsync_spt(
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyToSymbolAsync(symbol, src, size, offset, kind, stream))
}

/// `hipMemcpyFromArray`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpyFromArray_spt(
    dst: *mut c_void,
    src: hipArray_const_t,
    x: usize,
    y: usize,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpyFromArray(dst, src, x, y, size, kind))
}

/// `hipMemcpy2DToArray`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DToArray_spt(
    dst: hipArray_t,
    x: usize,
    y: usize,
    src: *const c_void,
    pitch: usize,
    width: usize,
    height: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    with_per_thread_default(|| hipMemcpy2DToArray(dst, x, y, src, pitch, width, height, kind))
}

/// `hipMemcpy2DFromArrayAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DFromArrayAsync_spt(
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
    with_per_thread_default(|| hipMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height, kind, stream))
}

/// `hipMemcpy2DToArrayAsync`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemcpy2DToArrayAsync_spt(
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
    with_per_thread_default(|| hipMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height, kind, stream))
}

/// `hipStreamQuery`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamQuery_spt(stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipStreamQuery(stream))
}

/// `hipStreamSynchronize`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamSynchronize_spt(stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipStreamSynchronize(stream))
}

/// `hipStreamGetPriority`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetPriority_spt(stream: hipStream_t, priority: Out<c_int>) -> hipError_t {
    with_per_thread_default(|| hipStreamGetPriority(stream, priority))
}

/// `hipStreamWaitEvent`, with the thread's own stream as the default.
/// In C++, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitEvent_spt(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> hipError_t {
    with_per_thread_default(|| hipStreamWaitEvent(stream, event, flags))
}

/// `hipStreamGetFlags`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetFlags_spt(stream: hipStream_t, flags: Out<c_uint>) -> hipError_t {
    with_per_thread_default(|| hipStreamGetFlags(stream, flags))
}

/// `hipStreamAddCallback`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamAddCallback_spt(
    stream: hipStream_t,
    callback: hipStreamCallback_t,
    data: *mut c_void,
    flags: c_uint,
) -> hipError_t {
    with_per_thread_default(|| hipStreamAddCallback(stream, callback, data, flags))
}

/// `hipEventRecord`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecord_spt(event: hipEvent_t, stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipEventRecord(event, stream))
}

/// `hipLaunchCooperativeKernel`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchCooperativeKernel_spt(
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Out<*mut c_void>,
    shared_bytes: u32,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, stream))
}

/// `hipLaunchKernel`, with the thread's own stream as the default.
/// In C++, `stream = hipStreamPerThread`.
#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchKernel_spt(
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Out<*mut c_void>,
    shared_bytes: usize,
    stream: hipStream_t,
) -> hipError_t {
    with_per_thread_default(|| hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream))
}

/// `hipGraphLaunch`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphLaunch_spt(executable: hipGraphExec_t, stream: hipStream_t) -> hipError_t {
    with_per_thread_default(|| hipGraphLaunch(executable, stream))
}

/// `hipStreamBeginCapture`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBeginCapture_spt(stream: hipStream_t, mode: hipStreamCaptureMode) -> hipError_t {
    with_per_thread_default(|| hipStreamBeginCapture(stream, mode))
}

/// `hipStreamEndCapture`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamEndCapture_spt(stream: hipStream_t, graph: Out<hipGraph_t>) -> hipError_t {
    with_per_thread_default(|| hipStreamEndCapture(stream, graph))
}

/// `hipStreamIsCapturing`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamIsCapturing_spt(stream: hipStream_t, status: Out<hipStreamCaptureStatus>) -> hipError_t {
    with_per_thread_default(|| hipStreamIsCapturing(stream, status))
}

/// `hipStreamGetCaptureInfo`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo_spt(
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    id: Out<c_ulonglong>,
) -> hipError_t {
    with_per_thread_default(|| hipStreamGetCaptureInfo(stream, status, id))
}

/// `hipStreamGetCaptureInfo_v2`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo_v2_spt(
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    id: Out<c_ulonglong>,
    graph: Out<hipGraph_t>,
    dependencies: Out<*const hipGraphNode_t>,
    count: Out<usize>,
) -> hipError_t {
    with_per_thread_default(|| hipStreamGetCaptureInfo_v2(stream, status, id, graph, dependencies, count))
}

/// `hipLaunchHostFunc`, with the thread's own stream as the default.
#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchHostFunc_spt(stream: hipStream_t, function: hipHostFn_t, data: *mut c_void) -> hipError_t {
    with_per_thread_default(|| hipLaunchHostFunc(stream, function, data))
}
