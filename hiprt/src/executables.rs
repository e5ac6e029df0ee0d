//! Graphs: launching and updating executable graphs.

use rosehip_abi::*;
use rosehip_core::graph::{Executable, Graph, Mismatch, Operation};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use rosehip_core::transfer::Copy;
use rosehip_core::{Error, Result};
use rosehip_entry_macro::entry;

/// Makes a graph ready to launch.
#[entry]
fn hipGraphInstantiate(
    executable: Out<hipGraphExec_t>,
    graph: hipGraph_t,
    error_node: Out<hipGraphNode_t>,
    log: Out<c_char>,
    room: usize,
) -> Result {
    error_node.set_if_wanted(std::ptr::null_mut());
    let executable = executable.required()?;
    let made = Executable::create(&*Graph::get(graph)?, 0);
    _ = log.set_text(made.as_ref().err().map_or(&[], |error| error.reason.as_bytes()), room);
    executable.set(made?.handle())
}

/// `hipGraphInstantiate`, with flags such as `hipGraphInstantiateFlagAutoFreeOnLaunch`.
#[entry]
fn hipGraphInstantiateWithFlags(executable: Out<hipGraphExec_t>, graph: hipGraph_t, flags: c_ulonglong) -> Result {
    executable.required()?.set(Executable::create(&*Graph::get(graph)?, flags)?.handle())
}

/// `hipGraphInstantiate`, with its flags and result in a struct.
#[entry]
fn hipGraphInstantiateWithParams(
    runtime: &'static Runtime,
    executable: Out<hipGraphExec_t>,
    graph: hipGraph_t,
    parameters: Out<hipGraphInstantiateParams>,
) -> Result {
    let (executable, given) = (executable.required()?, parameters.input().get()?);
    // Nothing needs uploading, but the flag is valid only here, and with a stream.
    let has_stream = !given.uploadStream.is_null() && Stream::get(runtime, given.uploadStream).is_ok();
    let upload = if has_stream { u64::from(hipGraphInstantiateFlagUpload.0) } else { 0 };
    let made = Executable::create(&*Graph::get(graph)?, given.flags & !upload);
    let result_out = if made.is_ok() { hipGraphInstantiateSuccess } else { hipGraphInstantiateError };
    parameters.set_if_wanted(hipGraphInstantiateParams { result_out, errNode_out: std::ptr::null_mut(), ..given });
    executable.set(made?.handle())
}

/// Gives the flags that an executable graph was made with.
#[entry]
fn hipGraphExecGetFlags(executable: hipGraphExec_t, flags: Out<c_ulonglong>) -> Result {
    flags.set(Executable::get(executable)?.flags)
}

/// Destroys an executable graph. Its launches that are in flight finish.
#[entry]
fn hipGraphExecDestroy(executable: hipGraphExec_t) -> Result {
    Executable::get(executable).map(|executable| executable.destroy())
}

/// Enqueues a graph's nodes on a stream, without waiting.
#[entry(per_thread)]
fn hipGraphLaunch(runtime: &'static Runtime, executable: hipGraphExec_t, stream: hipStream_t) -> Result {
    Executable::get(executable)?.launch(&*Stream::get(runtime, stream)?)
}

/// Checks its arguments. A graph's kernels are built when their nodes are added.
#[entry(no_effect)]
fn hipGraphUpload(runtime: &'static Runtime, executable: hipGraphExec_t, stream: hipStream_t) -> Result {
    Executable::get(executable).and(Stream::get(runtime, stream)).map(drop)
}

/// Takes all parameters from another graph of the same shape.
#[entry]
fn hipGraphExecUpdate(
    executable: hipGraphExec_t,
    graph: hipGraph_t,
    error_node: Out<hipGraphNode_t>,
    result: Out<hipGraphExecUpdateResult>,
) -> Result {
    let (error_node, result) = (error_node.required()?, result.required()?);
    let mismatch = Executable::get(executable)?.update(&*Graph::get(graph)?)?;
    let Mismatch(reason, node) = mismatch.unwrap_or(Mismatch(hipGraphExecUpdateSuccess, std::ptr::null_mut()));
    error_node.set_if_wanted(node);
    result.set_if_wanted(reason);
    if reason == hipGraphExecUpdateSuccess {
        Ok(())
    } else {
        Err(Error::new(hipErrorGraphExecUpdateFailure, "the graphs do not match"))
    }
}

/// Chooses whether a kernel, copy or fill runs.
#[entry]
fn hipGraphNodeSetEnabled(executable: hipGraphExec_t, node: hipGraphNode_t, enabled: c_uint) -> Result {
    Executable::get(executable)?.enabled(node, Some(enabled != 0)).map(drop)
}

/// Says whether a kernel, copy or fill runs.
#[entry]
fn hipGraphNodeGetEnabled(executable: hipGraphExec_t, node: hipGraphNode_t, enabled: Out<c_uint>) -> Result {
    enabled.set(Executable::get(executable)?.enabled(node, None)?.into())
}

/// Changes, for later launches, a node that launches a kernel on the current device.
#[entry]
fn hipGraphExecKernelNodeSetParams(
    runtime: &'static Runtime,
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipKernelNodeParams>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::kernel(runtime.current(), parameters)?)
}

/// Changes, for later launches, a node that copies a box.
#[entry]
fn hipGraphExecMemcpyNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: Out<hipMemcpy3DParms>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::copy(parameters.input().get()?)?)
}

/// Changes, for later launches, a node that copies a box, as the driver API describes it.
#[entry]
fn hipDrvGraphExecMemcpyNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<HIP_MEMCPY3D>,
    _context: hipCtx_t,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::driver_copy(parameters.get()?)?)
}

/// Changes, for later launches, a node that copies bytes.
#[entry]
fn hipGraphExecMemcpyNodeSetParams1D(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
}

/// Changes, for later launches, a node that copies into a device variable.
#[entry]
fn hipGraphExecMemcpyNodeSetParamsToSymbol(
    runtime: &'static Runtime,
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    Executable::get(executable)?.set_operation(
        node,
        Operation::linear_copy(Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)?,
    )
}

/// Changes, for later launches, a node that copies out of a device variable.
#[entry]
fn hipGraphExecMemcpyNodeSetParamsFromSymbol(
    runtime: &'static Runtime,
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    Executable::get(executable)?.set_operation(
        node,
        Operation::linear_copy(Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)?,
    )
}

/// Changes, for later launches, a node that fills rows.
#[entry]
fn hipGraphExecMemsetNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipMemsetParams>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::fill(parameters.get()?)?)
}

/// Changes, for later launches, a node that fills rows, as the driver API describes them.
#[entry]
fn hipDrvGraphExecMemsetNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipMemsetParams>,
    _context: hipCtx_t,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::fill(parameters.get()?)?)
}

/// Changes, for later launches, a node that calls a host function.
#[entry]
fn hipGraphExecHostNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipHostNodeParams>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::host(parameters.get()?)?)
}

/// Changes, for later launches, a node that runs a copy of another graph.
#[entry]
fn hipGraphExecChildGraphNodeSetParams(executable: hipGraphExec_t, node: hipGraphNode_t, child: hipGraph_t) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::child(child)?)
}

/// Changes, for later launches, a node that records an event.
#[entry]
fn hipGraphExecEventRecordNodeSetEvent(executable: hipGraphExec_t, node: hipGraphNode_t, event: hipEvent_t) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::record(event)?)
}

/// Changes, for later launches, a node that waits for an event.
#[entry]
fn hipGraphExecEventWaitNodeSetEvent(executable: hipGraphExec_t, node: hipGraphNode_t, event: hipEvent_t) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::wait(event)?)
}

/// Changes, for later launches, a node that writes words and waits for them.
#[entry]
fn hipGraphExecBatchMemOpNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipBatchMemOpNodeParams>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::batch(parameters)?)
}

/// Changes, for later launches, a node that is of any type.
#[entry]
fn hipGraphExecNodeSetParams(
    runtime: &'static Runtime,
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: Out<hipGraphNodeParams>,
) -> Result {
    Executable::get(executable)?.set_operation(node, Operation::of_any_type(runtime.current(), parameters.input())?)
}
