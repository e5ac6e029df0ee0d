//! Other APIs and profilers.

use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_entry_macro::entry;

#[entry(unsupported = "there is no external memory")]
fn hipImportExternalMemory(
    ext_mem_out: Out<hipExternalMemory_t>,
    mem_handle_desc: In<hipExternalMemoryHandleDesc>,
) -> Result;

#[entry(unsupported = "there is no external memory")]
fn hipExternalMemoryGetMappedBuffer(
    dev_ptr: Out<*mut c_void>,
    ext_mem: hipExternalMemory_t,
    buffer_desc: In<hipExternalMemoryBufferDesc>,
) -> Result;

#[entry(unsupported = "there is no external memory")]
fn hipExternalMemoryGetMappedMipmappedArray(
    mipmap: Out<hipMipmappedArray_t>,
    ext_mem: hipExternalMemory_t,
    mipmap_desc: In<hipExternalMemoryMipmappedArrayDesc>,
) -> Result;

#[entry(unsupported = "there is no external memory")]
fn hipDestroyExternalMemory(ext_mem: hipExternalMemory_t) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipImportExternalSemaphore(
    ext_sem_out: Out<hipExternalSemaphore_t>,
    sem_handle_desc: In<hipExternalSemaphoreHandleDesc>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipSignalExternalSemaphoresAsync(
    ext_sem_array: In<hipExternalSemaphore_t>,
    params_array: In<hipExternalSemaphoreSignalParams>,
    num_ext_sems: c_uint,
    stream: hipStream_t,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipWaitExternalSemaphoresAsync(
    ext_sem_array: In<hipExternalSemaphore_t>,
    params_array: In<hipExternalSemaphoreWaitParams>,
    num_ext_sems: c_uint,
    stream: hipStream_t,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipDestroyExternalSemaphore(ext_sem: hipExternalSemaphore_t) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphAddExternalSemaphoresWaitNode(
    p_graph_node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    p_dependencies: In<hipGraphNode_t>,
    num_dependencies: usize,
    node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphAddExternalSemaphoresSignalNode(
    p_graph_node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    p_dependencies: In<hipGraphNode_t>,
    num_dependencies: usize,
    node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExternalSemaphoresSignalNodeSetParams(
    h_node: hipGraphNode_t,
    node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExternalSemaphoresWaitNodeSetParams(
    h_node: hipGraphNode_t,
    node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExternalSemaphoresSignalNodeGetParams(
    h_node: hipGraphNode_t,
    params_out: Out<hipExternalSemaphoreSignalNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExternalSemaphoresWaitNodeGetParams(
    h_node: hipGraphNode_t,
    params_out: Out<hipExternalSemaphoreWaitNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExecExternalSemaphoresSignalNodeSetParams(
    h_graph_exec: hipGraphExec_t,
    h_node: hipGraphNode_t,
    node_params: In<hipExternalSemaphoreSignalNodeParams>,
) -> Result;

#[entry(unsupported = "there are no external semaphores")]
fn hipGraphExecExternalSemaphoresWaitNodeSetParams(
    h_graph_exec: hipGraphExec_t,
    h_node: hipGraphNode_t,
    node_params: In<hipExternalSemaphoreWaitNodeParams>,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGLGetDevices(
    p_hip_device_count: Out<c_uint>,
    p_hip_devices: Out<c_int>,
    hip_device_count: c_uint,
    device_list: hipGLDeviceList,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsGLRegisterBuffer(resource: Out<*mut hipGraphicsResource>, buffer: c_uint, flags: c_uint) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsGLRegisterImage(
    resource: Out<*mut hipGraphicsResource>,
    image: c_uint,
    target: c_uint,
    flags: c_uint,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsMapResources(
    count: c_int,
    resources: Out<hipGraphicsResource_t>,
    #[default(0)] stream: hipStream_t,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsSubResourceGetMappedArray(
    array: Out<hipArray_t>,
    resource: hipGraphicsResource_t,
    array_index: c_uint,
    mip_level: c_uint,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsResourceGetMappedPointer(
    dev_ptr: Out<*mut c_void>,
    size: Out<usize>,
    resource: hipGraphicsResource_t,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsUnmapResources(
    count: c_int,
    resources: Out<hipGraphicsResource_t>,
    #[default(0)] stream: hipStream_t,
) -> Result;

#[entry(unsupported = "nothing is shared with graphics APIs")]
fn hipGraphicsUnregisterResource(resource: hipGraphicsResource_t) -> Result;

#[entry(unsupported = "there is no profiler")]
fn hipProfilerStart() -> Result;

#[entry(unsupported = "there is no profiler")]
fn hipProfilerStop() -> Result;

/// Not supported: calls have no numbers, so this returns "unknown".
#[entry]
fn hipApiName(_id: u32) -> *const c_char {
    c"unknown".as_ptr()
}
