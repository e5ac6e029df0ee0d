//! Graphs: launching and updating executable graphs.

use crate::entry::entry;
use crate::graph_nodes::driver_fill;
use rosehip_abi::*;
use rosehip_core::Error;
use rosehip_core::graph::{Executable, Graph, Mismatch, Operation};
use rosehip_core::memory::Copy;
use rosehip_core::stream::Stream;

/// Makes a graph ready to launch.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphInstantiate(
    executable: Out<hipGraphExec_t>,
    graph: hipGraph_t,
    error_node: Out<hipGraphNode_t>,
    log: Out<c_char>,
    room: usize,
) -> hipError_t {
    entry("hipGraphInstantiate", |_| {
        error_node.set_if_wanted(std::ptr::null_mut());
        let executable = executable.required()?;
        let made = Executable::create(&*Graph::get(graph)?, 0);
        _ = log.set_text(made.as_ref().err().map_or(&[], |error| error.reason.as_bytes()), room);
        executable.set(made?.handle())
    })
}

/// `hipGraphInstantiate`, with flags such as `hipGraphInstantiateFlagAutoFreeOnLaunch`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphInstantiateWithFlags(
    executable: Out<hipGraphExec_t>,
    graph: hipGraph_t,
    flags: c_ulonglong,
) -> hipError_t {
    entry("hipGraphInstantiateWithFlags", |_| {
        executable.required()?.set(Executable::create(&*Graph::get(graph)?, flags)?.handle())
    })
}

/// `hipGraphInstantiate`, with its flags and result in a struct.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphInstantiateWithParams(
    executable: Out<hipGraphExec_t>,
    graph: hipGraph_t,
    parameters: Out<hipGraphInstantiateParams>,
) -> hipError_t {
    entry("hipGraphInstantiateWithParams", |runtime| {
        let (executable, given) = (executable.required()?, parameters.input().get()?);
        // Nothing needs uploading, but the flag is valid only here, and with a stream.
        let has_stream = !given.uploadStream.is_null() && Stream::get(runtime, given.uploadStream).is_ok();
        let upload = if has_stream { u64::from(hipGraphInstantiateFlagUpload.0) } else { 0 };
        let made = Executable::create(&*Graph::get(graph)?, given.flags & !upload);
        let result_out = if made.is_ok() { hipGraphInstantiateSuccess } else { hipGraphInstantiateError };
        parameters.set_if_wanted(hipGraphInstantiateParams { result_out, errNode_out: std::ptr::null_mut(), ..given });
        executable.set(made?.handle())
    })
}

/// Gives the flags that an executable graph was made with.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecGetFlags(executable: hipGraphExec_t, flags: Out<c_ulonglong>) -> hipError_t {
    entry("hipGraphExecGetFlags", |_| flags.set(Executable::get(executable)?.flags))
}

/// Destroys an executable graph. Its launches that are in flight finish.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecDestroy(executable: hipGraphExec_t) -> hipError_t {
    entry("hipGraphExecDestroy", |_| Executable::get(executable).map(|executable| executable.destroy()))
}

/// Enqueues a graph's nodes on a stream, without waiting.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphLaunch(executable: hipGraphExec_t, stream: hipStream_t) -> hipError_t {
    entry("hipGraphLaunch", |runtime| Executable::get(executable)?.launch(&*Stream::get(runtime, stream)?))
}

/// Checks its arguments. A graph's kernels are built when their nodes are added.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphUpload(executable: hipGraphExec_t, stream: hipStream_t) -> hipError_t {
    entry("hipGraphUpload", |runtime| Executable::get(executable).and(Stream::get(runtime, stream)).map(drop))
}

/// Takes all parameters from another graph of the same shape.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecUpdate(
    executable: hipGraphExec_t,
    graph: hipGraph_t,
    error_node: Out<hipGraphNode_t>,
    result: Out<hipGraphExecUpdateResult>,
) -> hipError_t {
    entry("hipGraphExecUpdate", |_| {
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
    })
}

/// Chooses whether a kernel, copy or fill runs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeSetEnabled(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    enabled: c_uint,
) -> hipError_t {
    entry("hipGraphNodeSetEnabled", |_| Executable::get(executable)?.enabled(node, Some(enabled != 0)).map(drop))
}

/// Says whether a kernel, copy or fill runs.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeGetEnabled(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    enabled: Out<c_uint>,
) -> hipError_t {
    entry("hipGraphNodeGetEnabled", |_| enabled.set(Executable::get(executable)?.enabled(node, None)?.into()))
}

/// Changes, for later launches, a node that launches a kernel on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecKernelNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipKernelNodeParams>,
) -> hipError_t {
    entry("hipGraphExecKernelNodeSetParams", |runtime| {
        Executable::get(executable)?.set_operation(node, Operation::kernel(runtime.current(), parameters)?)
    })
}

/// Changes, for later launches, a node that copies a box.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecMemcpyNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: Out<hipMemcpy3DParms>,
) -> hipError_t {
    entry("hipGraphExecMemcpyNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::copy(parameters.input().get()?)?)
    })
}

/// Changes, for later launches, a node that copies a box, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphExecMemcpyNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<HIP_MEMCPY3D>,
    _context: hipCtx_t,
) -> hipError_t {
    entry("hipDrvGraphExecMemcpyNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::driver_copy(parameters.get()?)?)
    })
}

/// Changes, for later launches, a node that copies bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecMemcpyNodeSetParams1D(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphExecMemcpyNodeSetParams1D", |_| {
        Executable::get(executable)?.set_operation(node, Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
    })
}

/// Changes, for later launches, a node that copies into a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecMemcpyNodeSetParamsToSymbol(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphExecMemcpyNodeSetParamsToSymbol", |runtime| {
        Executable::get(executable)?.set_operation(
            node,
            Operation::linear_copy(Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)?,
        )
    })
}

/// Changes, for later launches, a node that copies out of a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecMemcpyNodeSetParamsFromSymbol(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphExecMemcpyNodeSetParamsFromSymbol", |runtime| {
        Executable::get(executable)?.set_operation(
            node,
            Operation::linear_copy(Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)?,
        )
    })
}

/// Changes, for later launches, a node that fills rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecMemsetNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipMemsetParams>,
) -> hipError_t {
    entry("hipGraphExecMemsetNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::fill(parameters.get()?)?)
    })
}

/// Changes, for later launches, a node that fills rows, as the driver API describes them.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphExecMemsetNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<HIP_MEMSET_NODE_PARAMS>,
    _context: hipCtx_t,
) -> hipError_t {
    entry("hipDrvGraphExecMemsetNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, driver_fill(parameters)?)
    })
}

/// Changes, for later launches, a node that calls a host function.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecHostNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipHostNodeParams>,
) -> hipError_t {
    entry("hipGraphExecHostNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::host(parameters.get()?)?)
    })
}

/// Changes, for later launches, a node that runs a copy of another graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecChildGraphNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    child: hipGraph_t,
) -> hipError_t {
    entry("hipGraphExecChildGraphNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::child(child)?)
    })
}

/// Changes, for later launches, a node that records an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecEventRecordNodeSetEvent(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    event: hipEvent_t,
) -> hipError_t {
    entry("hipGraphExecEventRecordNodeSetEvent", |_| {
        Executable::get(executable)?.set_operation(node, Operation::record(event)?)
    })
}

/// Changes, for later launches, a node that waits for an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecEventWaitNodeSetEvent(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    event: hipEvent_t,
) -> hipError_t {
    entry("hipGraphExecEventWaitNodeSetEvent", |_| {
        Executable::get(executable)?.set_operation(node, Operation::wait(event)?)
    })
}

/// Changes, for later launches, a node that writes words and waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecBatchMemOpNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: In<hipBatchMemOpNodeParams>,
) -> hipError_t {
    entry("hipGraphExecBatchMemOpNodeSetParams", |_| {
        Executable::get(executable)?.set_operation(node, Operation::batch(parameters)?)
    })
}

/// Changes, for later launches, a node that is of any type.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecNodeSetParams(
    executable: hipGraphExec_t,
    node: hipGraphNode_t,
    parameters: Out<hipGraphNodeParams>,
) -> hipError_t {
    entry("hipGraphExecNodeSetParams", |runtime| {
        Executable::get(executable)?.set_operation(node, Operation::of_any_type(runtime.current(), parameters.input())?)
    })
}
