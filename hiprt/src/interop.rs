//! Other APIs and profilers.

use crate::entry::unsupported;
use rosehip_abi::*;

/// Not supported: there is no external memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipImportExternalMemory(
    _ext_mem_out: Out<hipExternalMemory_t>,
    _mem_handle_desc: In<hipExternalMemoryHandleDesc>,
) -> hipError_t {
    unsupported("hipImportExternalMemory", "there is no external memory")
}

/// Not supported: there is no external memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipExternalMemoryGetMappedBuffer(
    _dev_ptr: Out<*mut c_void>,
    _ext_mem: hipExternalMemory_t,
    _buffer_desc: In<hipExternalMemoryBufferDesc>,
) -> hipError_t {
    unsupported("hipExternalMemoryGetMappedBuffer", "there is no external memory")
}

/// Not supported: there is no external memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipExternalMemoryGetMappedMipmappedArray(
    _mipmap: Out<hipMipmappedArray_t>,
    _ext_mem: hipExternalMemory_t,
    _mipmap_desc: In<hipExternalMemoryMipmappedArrayDesc>,
) -> hipError_t {
    unsupported("hipExternalMemoryGetMappedMipmappedArray", "there is no external memory")
}

/// Not supported: there is no external memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipDestroyExternalMemory(_ext_mem: hipExternalMemory_t) -> hipError_t {
    unsupported("hipDestroyExternalMemory", "there is no external memory")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipImportExternalSemaphore(
    _ext_sem_out: Out<hipExternalSemaphore_t>,
    _sem_handle_desc: In<hipExternalSemaphoreHandleDesc>,
) -> hipError_t {
    unsupported("hipImportExternalSemaphore", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipSignalExternalSemaphoresAsync(
    _ext_sem_array: In<hipExternalSemaphore_t>,
    _params_array: In<hipExternalSemaphoreSignalParams>,
    _num_ext_sems: c_uint,
    _stream: hipStream_t,
) -> hipError_t {
    unsupported("hipSignalExternalSemaphoresAsync", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipWaitExternalSemaphoresAsync(
    _ext_sem_array: In<hipExternalSemaphore_t>,
    _params_array: In<hipExternalSemaphoreWaitParams>,
    _num_ext_sems: c_uint,
    _stream: hipStream_t,
) -> hipError_t {
    unsupported("hipWaitExternalSemaphoresAsync", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipDestroyExternalSemaphore(_ext_sem: hipExternalSemaphore_t) -> hipError_t {
    unsupported("hipDestroyExternalSemaphore", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddExternalSemaphoresWaitNode(
    _p_graph_node: Out<hipGraphNode_t>,
    _graph: hipGraph_t,
    _p_dependencies: In<hipGraphNode_t>,
    _num_dependencies: usize,
    _node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> hipError_t {
    unsupported("hipGraphAddExternalSemaphoresWaitNode", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddExternalSemaphoresSignalNode(
    _p_graph_node: Out<hipGraphNode_t>,
    _graph: hipGraph_t,
    _p_dependencies: In<hipGraphNode_t>,
    _num_dependencies: usize,
    _node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> hipError_t {
    unsupported("hipGraphAddExternalSemaphoresSignalNode", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExternalSemaphoresSignalNodeSetParams(
    _h_node: hipGraphNode_t,
    _node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExternalSemaphoresSignalNodeSetParams", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExternalSemaphoresWaitNodeSetParams(
    _h_node: hipGraphNode_t,
    _node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExternalSemaphoresWaitNodeSetParams", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExternalSemaphoresSignalNodeGetParams(
    _h_node: hipGraphNode_t,
    _params_out: Out<hipExternalSemaphoreSignalNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExternalSemaphoresSignalNodeGetParams", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExternalSemaphoresWaitNodeGetParams(
    _h_node: hipGraphNode_t,
    _params_out: Out<hipExternalSemaphoreWaitNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExternalSemaphoresWaitNodeGetParams", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecExternalSemaphoresSignalNodeSetParams(
    _h_graph_exec: hipGraphExec_t,
    _h_node: hipGraphNode_t,
    _node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExecExternalSemaphoresSignalNodeSetParams", "there are no external semaphores")
}

/// Not supported: there are no external semaphores.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecExternalSemaphoresWaitNodeSetParams(
    _h_graph_exec: hipGraphExec_t,
    _h_node: hipGraphNode_t,
    _node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> hipError_t {
    unsupported("hipGraphExecExternalSemaphoresWaitNodeSetParams", "there are no external semaphores")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGLGetDevices(
    _p_hip_device_count: Out<c_uint>,
    _p_hip_devices: Out<c_int>,
    _hip_device_count: c_uint,
    _device_list: hipGLDeviceList,
) -> hipError_t {
    unsupported("hipGLGetDevices", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsGLRegisterBuffer(
    _resource: Out<*mut hipGraphicsResource>,
    _buffer: c_uint,
    _flags: c_uint,
) -> hipError_t {
    unsupported("hipGraphicsGLRegisterBuffer", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsGLRegisterImage(
    _resource: Out<*mut hipGraphicsResource>,
    _image: c_uint,
    _target: c_uint,
    _flags: c_uint,
) -> hipError_t {
    unsupported("hipGraphicsGLRegisterImage", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsMapResources(
    _count: c_int,
    _resources: Out<hipGraphicsResource_t>,
    _stream: hipStream_t,
) -> hipError_t {
    unsupported("hipGraphicsMapResources", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsSubResourceGetMappedArray(
    _array: Out<hipArray_t>,
    _resource: hipGraphicsResource_t,
    _array_index: c_uint,
    _mip_level: c_uint,
) -> hipError_t {
    unsupported("hipGraphicsSubResourceGetMappedArray", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsResourceGetMappedPointer(
    _dev_ptr: Out<*mut c_void>,
    _size: Out<usize>,
    _resource: hipGraphicsResource_t,
) -> hipError_t {
    unsupported("hipGraphicsResourceGetMappedPointer", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsUnmapResources(
    _count: c_int,
    _resources: Out<hipGraphicsResource_t>,
    _stream: hipStream_t,
) -> hipError_t {
    unsupported("hipGraphicsUnmapResources", "nothing is shared with graphics APIs")
}

/// Not supported: nothing is shared with graphics APIs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphicsUnregisterResource(_resource: hipGraphicsResource_t) -> hipError_t {
    unsupported("hipGraphicsUnregisterResource", "nothing is shared with graphics APIs")
}

/// Not supported: there is no profiler.
#[unsafe(no_mangle)]
pub extern "C" fn hipProfilerStart() -> hipError_t {
    unsupported("hipProfilerStart", "there is no profiler")
}

/// Not supported: there is no profiler.
#[unsafe(no_mangle)]
pub extern "C" fn hipProfilerStop() -> hipError_t {
    unsupported("hipProfilerStop", "there is no profiler")
}

/// Not supported: calls have no numbers, so this returns "unknown".
#[unsafe(no_mangle)]
pub extern "C" fn hipApiName(_id: u32) -> *const c_char {
    c"unknown".as_ptr()
}
