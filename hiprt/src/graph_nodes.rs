//! Graphs: adding nodes, and their parameters.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::graph::{Graph, Node, Operation};
use rosehip_core::memory::Copy;
use rosehip_core::stream::Command;

fn add(node: Out<hipGraphNode_t>, graph: hipGraph_t, dependencies: &[hipGraphNode_t], operation: Operation) -> Result {
    node.required()?.set(Graph::get(graph)?.add(dependencies, operation)?.handle())
}

pub(crate) fn driver_fill(given: In<HIP_MEMSET_NODE_PARAMS>) -> Result<Operation> {
    let HIP_MEMSET_NODE_PARAMS { dst, pitch, value, elementSize, width, height } = given.get()?;
    Operation::fill(hipMemsetParams { dst, pitch, value, elementSize, width, height })
}

/// Adds a node that launches a kernel on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddKernelNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipKernelNodeParams>,
) -> hipError_t {
    entry("hipGraphAddKernelNode", |runtime| {
        add(node, graph, dependencies.slice(count)?, Operation::kernel(runtime.current(), parameters)?)
    })
}

/// Gives the parameters of a node that launches a kernel on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphKernelNodeGetParams(
    node: hipGraphNode_t,
    parameters: Out<hipKernelNodeParams>,
) -> hipError_t {
    entry("hipGraphKernelNodeGetParams", |_| parameters.set(Node::get(node)?.operation().kernel_parameters()?))
}

/// Changes a node that launches a kernel on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphKernelNodeSetParams(node: hipGraphNode_t, parameters: In<hipKernelNodeParams>) -> hipError_t {
    entry("hipGraphKernelNodeSetParams", |runtime| {
        Node::get(node)?.set_operation(Operation::kernel(runtime.current(), parameters)?)
    })
}

/// Adds a node that copies a box.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemcpyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipMemcpy3DParms>,
) -> hipError_t {
    entry("hipGraphAddMemcpyNode", |_| {
        add(node, graph, dependencies.slice(count)?, Operation::copy(parameters.get()?)?)
    })
}

/// Gives the parameters of a node that copies a box.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemcpyNodeGetParams(node: hipGraphNode_t, parameters: Out<hipMemcpy3DParms>) -> hipError_t {
    entry("hipGraphMemcpyNodeGetParams", |_| parameters.set(Node::get(node)?.operation().copy_parameters()?))
}

/// Changes a node that copies a box.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemcpyNodeSetParams(node: hipGraphNode_t, parameters: In<hipMemcpy3DParms>) -> hipError_t {
    entry("hipGraphMemcpyNodeSetParams", |_| {
        // AMD's tests expect a fault in the parameters to be reported before one in the node.
        let operation = Operation::copy(parameters.get()?)?;
        Node::get(node)?.set_operation(operation)
    })
}

/// Adds a node that copies a box, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphAddMemcpyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<HIP_MEMCPY3D>,
    _context: hipCtx_t,
) -> hipError_t {
    entry("hipDrvGraphAddMemcpyNode", |_| {
        add(node, graph, dependencies.slice(count)?, Operation::driver_copy(parameters.get()?)?)
    })
}

/// Gives the parameters of a node that copies a box, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphMemcpyNodeGetParams(node: hipGraphNode_t, parameters: Out<HIP_MEMCPY3D>) -> hipError_t {
    entry("hipDrvGraphMemcpyNodeGetParams", |_| parameters.set(Node::get(node)?.operation().driver_copy_parameters()?))
}

/// Changes a node that copies a box, as the driver API describes it.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphMemcpyNodeSetParams(node: hipGraphNode_t, parameters: In<HIP_MEMCPY3D>) -> hipError_t {
    entry("hipDrvGraphMemcpyNodeSetParams", |_| {
        Node::get(node)?.set_operation(Operation::driver_copy(parameters.get()?)?)
    })
}

/// Adds a node that copies bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemcpyNode1D(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphAddMemcpyNode1D", |_| {
        add(node, graph, dependencies.slice(count)?, Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
    })
}

/// Changes a node that copies bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemcpyNodeSetParams1D(
    node: hipGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphMemcpyNodeSetParams1D", |_| {
        Node::get(node)?.set_operation(Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
    })
}

/// Adds a node that copies into a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemcpyNodeToSymbol(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphAddMemcpyNodeToSymbol", |runtime| {
        add(
            node,
            graph,
            dependencies.slice(count)?,
            Operation::linear_copy(Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)?,
        )
    })
}

/// Changes a node that copies into a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemcpyNodeSetParamsToSymbol(
    node: hipGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphMemcpyNodeSetParamsToSymbol", |runtime| {
        Node::get(node)?.set_operation(Operation::linear_copy(Copy::to_symbol(
            runtime.current(),
            (symbol, offset),
            src,
            size,
            kind,
        )?)?)
    })
}

/// Adds a node that copies out of a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemcpyNodeFromSymbol(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphAddMemcpyNodeFromSymbol", |runtime| {
        add(
            node,
            graph,
            dependencies.slice(count)?,
            Operation::linear_copy(Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)?,
        )
    })
}

/// Changes a node that copies out of a device variable.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemcpyNodeSetParamsFromSymbol(
    node: hipGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> hipError_t {
    entry("hipGraphMemcpyNodeSetParamsFromSymbol", |runtime| {
        Node::get(node)?.set_operation(Operation::linear_copy(Copy::from_symbol(
            runtime.current(),
            dst,
            (symbol, offset),
            size,
            kind,
        )?)?)
    })
}

/// Adds a node that fills rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemsetNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipMemsetParams>,
) -> hipError_t {
    entry("hipGraphAddMemsetNode", |_| {
        add(node, graph, dependencies.slice(count)?, Operation::fill(parameters.get()?)?)
    })
}

/// Gives the parameters of a node that fills rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemsetNodeGetParams(node: hipGraphNode_t, parameters: Out<hipMemsetParams>) -> hipError_t {
    entry("hipGraphMemsetNodeGetParams", |_| parameters.set(Node::get(node)?.operation().fill_parameters()?))
}

/// Changes a node that fills rows.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemsetNodeSetParams(node: hipGraphNode_t, parameters: In<hipMemsetParams>) -> hipError_t {
    entry("hipGraphMemsetNodeSetParams", |_| Node::get(node)?.set_operation(Operation::fill(parameters.get()?)?))
}

/// Adds a node that fills rows, as the driver API describes them.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphAddMemsetNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<HIP_MEMSET_NODE_PARAMS>,
    _context: hipCtx_t,
) -> hipError_t {
    entry("hipDrvGraphAddMemsetNode", |_| add(node, graph, dependencies.slice(count)?, driver_fill(parameters)?))
}

/// Adds a node that calls a host function.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddHostNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipHostNodeParams>,
) -> hipError_t {
    entry("hipGraphAddHostNode", |_| add(node, graph, dependencies.slice(count)?, Operation::host(parameters.get()?)?))
}

/// Gives the parameters of a node that calls a host function.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphHostNodeGetParams(node: hipGraphNode_t, parameters: Out<hipHostNodeParams>) -> hipError_t {
    entry("hipGraphHostNodeGetParams", |_| parameters.set(Node::get(node)?.operation().host_parameters()?))
}

/// Changes a node that calls a host function.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphHostNodeSetParams(node: hipGraphNode_t, parameters: In<hipHostNodeParams>) -> hipError_t {
    entry("hipGraphHostNodeSetParams", |_| Node::get(node)?.set_operation(Operation::host(parameters.get()?)?))
}

/// Adds a node that runs a copy of another graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddChildGraphNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    child: hipGraph_t,
) -> hipError_t {
    entry("hipGraphAddChildGraphNode", |_| add(node, graph, dependencies.slice(count)?, Operation::child(child)?))
}

/// Gives the graph of a node that runs a copy of another graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphChildGraphNodeGetGraph(node: hipGraphNode_t, child: Out<hipGraph_t>) -> hipError_t {
    entry("hipGraphChildGraphNodeGetGraph", |_| child.set(Node::get(node)?.operation().child_graph()?))
}

/// Adds a node that records an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddEventRecordNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    event: hipEvent_t,
) -> hipError_t {
    entry("hipGraphAddEventRecordNode", |_| add(node, graph, dependencies.slice(count)?, Operation::record(event)?))
}

/// Gives the event of a node that records an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphEventRecordNodeGetEvent(node: hipGraphNode_t, event: Out<hipEvent_t>) -> hipError_t {
    entry("hipGraphEventRecordNodeGetEvent", |_| event.set(Node::get(node)?.operation().recorded_event()?))
}

/// Changes a node that records an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphEventRecordNodeSetEvent(node: hipGraphNode_t, event: hipEvent_t) -> hipError_t {
    entry("hipGraphEventRecordNodeSetEvent", |_| Node::get(node)?.set_operation(Operation::record(event)?))
}

/// Adds a node that waits for an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddEventWaitNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    event: hipEvent_t,
) -> hipError_t {
    entry("hipGraphAddEventWaitNode", |_| add(node, graph, dependencies.slice(count)?, Operation::wait(event)?))
}

/// Gives the event of a node that waits for an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphEventWaitNodeGetEvent(node: hipGraphNode_t, event: Out<hipEvent_t>) -> hipError_t {
    entry("hipGraphEventWaitNodeGetEvent", |_| event.set(Node::get(node)?.operation().awaited_event()?))
}

/// Changes a node that waits for an event.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphEventWaitNodeSetEvent(node: hipGraphNode_t, event: hipEvent_t) -> hipError_t {
    entry("hipGraphEventWaitNodeSetEvent", |_| Node::get(node)?.set_operation(Operation::wait(event)?))
}

/// Adds a node that writes words and waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddBatchMemOpNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipBatchMemOpNodeParams>,
) -> hipError_t {
    entry("hipGraphAddBatchMemOpNode", |_| add(node, graph, dependencies.slice(count)?, Operation::batch(parameters)?))
}

/// Gives the parameters of a node that writes words and waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphBatchMemOpNodeGetParams(
    node: hipGraphNode_t,
    parameters: Out<hipBatchMemOpNodeParams>,
) -> hipError_t {
    entry("hipGraphBatchMemOpNodeGetParams", |_| parameters.set(Node::get(node)?.operation().batch_parameters()?))
}

/// Changes a node that writes words and waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphBatchMemOpNodeSetParams(
    node: hipGraphNode_t,
    parameters: Out<hipBatchMemOpNodeParams>,
) -> hipError_t {
    entry("hipGraphBatchMemOpNodeSetParams", |_| Node::get(node)?.set_operation(Operation::batch(parameters.input())?))
}

/// Adds a node that frees memory that a graph allocates.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemFreeNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    pointer: *mut c_void,
) -> hipError_t {
    entry("hipGraphAddMemFreeNode", |_| add(node, graph, dependencies.slice(count)?, Operation::free(pointer)?))
}

/// Adds a node that frees memory that a graph allocates.
#[unsafe(no_mangle)]
pub extern "C" fn hipDrvGraphAddMemFreeNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    pointer: hipDeviceptr_t,
) -> hipError_t {
    entry("hipDrvGraphAddMemFreeNode", |_| add(node, graph, dependencies.slice(count)?, Operation::free(pointer)?))
}

/// Adds a node that only joins edges.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddEmptyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
) -> hipError_t {
    entry("hipGraphAddEmptyNode", |_| add(node, graph, dependencies.slice(count)?, Command::Empty.into()))
}

/// Changes a node that is of any type.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeSetParams(node: hipGraphNode_t, parameters: Out<hipGraphNodeParams>) -> hipError_t {
    entry("hipGraphNodeSetParams", |runtime| {
        Node::get(node)?.set_operation(Operation::of_any_type(runtime.current(), parameters.input())?)
    })
}

/// Gives the parameters of a node that allocates memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemAllocNodeGetParams(
    node: hipGraphNode_t,
    parameters: Out<hipMemAllocNodeParams>,
) -> hipError_t {
    entry("hipGraphMemAllocNodeGetParams", |_| parameters.set(Node::get(node)?.operation().allocation_parameters()?))
}

/// Adds a node that allocates memory, and gives the address that it will have.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddMemAllocNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: Out<hipMemAllocNodeParams>,
) -> hipError_t {
    entry("hipGraphAddMemAllocNode", |_| {
        let operation =
            Operation::allocation(parameters.input())?.placed(&*Graph::get(graph)?, dependencies.slice(count)?)?;
        let dptr = operation.allocation_parameters()?.dptr;
        add(node, graph, dependencies.slice(count)?, operation)?;
        parameters.set(hipMemAllocNodeParams { dptr, ..parameters.input().get()? })
    })
}

/// Gives the address that a node frees.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphMemFreeNodeGetParams(node: hipGraphNode_t, pointer: Out<c_void>) -> hipError_t {
    entry("hipGraphMemFreeNodeGetParams", |_| pointer.cast().set(Node::get(node)?.operation().freed_address()?))
}

/// Adds a node of any type.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: Out<hipGraphNodeParams>,
) -> hipError_t {
    entry("hipGraphAddNode", |runtime| {
        let mut given = parameters.input().get()?;
        let operation = Operation::of_any_type(runtime.current(), parameters.input())?;
        let operation = operation.placed(&*Graph::get(graph)?, dependencies.slice(count)?)?;
        if let Ok(allocation) = operation.allocation_parameters() {
            given.__bindgen_anon_1.alloc.dptr = allocation.dptr;
            parameters.set_if_wanted(given);
        }
        add(node, graph, dependencies.slice(count)?, operation)
    })
}

/// Gives one of a kernel node's attributes.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphKernelNodeGetAttribute(
    node: hipGraphNode_t,
    attribute: hipLaunchAttributeID,
    value: Out<hipLaunchAttributeValue>,
) -> hipError_t {
    entry("hipGraphKernelNodeGetAttribute", |_| value.set(Node::get(node)?.operation().attribute(attribute)?))
}

/// Makes a kernel node cooperative, or remembers its priority.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphKernelNodeSetAttribute(
    node: hipGraphNode_t,
    attribute: hipLaunchAttributeID,
    value: In<hipLaunchAttributeValue>,
) -> hipError_t {
    entry("hipGraphKernelNodeSetAttribute", |_| {
        Node::get(node)?.edit(|operation| operation.set_attribute(attribute, value))
    })
}

/// Copies one kernel node's attributes to another.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphKernelNodeCopyAttributes(from: hipGraphNode_t, to: hipGraphNode_t) -> hipError_t {
    entry("hipGraphKernelNodeCopyAttributes", |_| {
        let from = Node::get(from)?.operation();
        Node::get(to)?.edit(|operation| operation.copy_attributes(&from))
    })
}
