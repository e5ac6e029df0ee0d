//! Graphs: adding nodes, and their parameters.

use rosehip_abi::*;
use rosehip_core::Result;
use rosehip_core::graph::{Graph, Node, Operation};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Command;
use rosehip_core::transfer::Copy;
use rosehip_entry_macro::entry;

fn add(node: Out<hipGraphNode_t>, graph: hipGraph_t, dependencies: &[hipGraphNode_t], operation: Operation) -> Result {
    node.required()?.set(Graph::get(graph)?.add(dependencies, operation)?.handle())
}

/// Adds a node that launches a kernel on the current device.
#[entry]
fn hipGraphAddKernelNode(
    runtime: &'static Runtime,
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipKernelNodeParams>,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::kernel(runtime.current(), parameters)?)
}

/// Gives the parameters of a node that launches a kernel on the current device.
#[entry]
fn hipGraphKernelNodeGetParams(node: hipGraphNode_t, parameters: Out<hipKernelNodeParams>) -> Result {
    parameters.set(Node::get(node)?.operation().kernel_parameters()?)
}

/// Changes a node that launches a kernel on the current device.
#[entry]
fn hipGraphKernelNodeSetParams(
    runtime: &'static Runtime,
    node: hipGraphNode_t,
    parameters: In<hipKernelNodeParams>,
) -> Result {
    Node::get(node)?.set_operation(Operation::kernel(runtime.current(), parameters)?)
}

/// Adds a node that copies a box.
#[entry]
fn hipGraphAddMemcpyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipMemcpy3DParms>,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::copy(parameters.get()?)?)
}

/// Gives the parameters of a node that copies a box.
#[entry]
fn hipGraphMemcpyNodeGetParams(node: hipGraphNode_t, parameters: Out<hipMemcpy3DParms>) -> Result {
    parameters.set(Node::get(node)?.operation().copy_parameters()?)
}

/// Changes a node that copies a box.
#[entry]
fn hipGraphMemcpyNodeSetParams(node: hipGraphNode_t, parameters: In<hipMemcpy3DParms>) -> Result {
    // AMD's tests expect a fault in the parameters to be reported before one in the node.
    let operation = Operation::copy(parameters.get()?)?;
    Node::get(node)?.set_operation(operation)
}

/// Adds a node that copies a box, as the driver API describes it.
#[entry]
fn hipDrvGraphAddMemcpyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<HIP_MEMCPY3D>,
    _context: hipCtx_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::driver_copy(parameters.get()?)?)
}

/// Gives the parameters of a node that copies a box, as the driver API describes it.
#[entry]
fn hipDrvGraphMemcpyNodeGetParams(node: hipGraphNode_t, parameters: Out<HIP_MEMCPY3D>) -> Result {
    parameters.set(Node::get(node)?.operation().driver_copy_parameters()?)
}

/// Changes a node that copies a box, as the driver API describes it.
#[entry]
fn hipDrvGraphMemcpyNodeSetParams(node: hipGraphNode_t, parameters: In<HIP_MEMCPY3D>) -> Result {
    Node::get(node)?.set_operation(Operation::driver_copy(parameters.get()?)?)
}

/// Adds a node that copies bytes.
#[entry]
fn hipGraphAddMemcpyNode1D(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
}

/// Changes a node that copies bytes.
#[entry]
fn hipGraphMemcpyNodeSetParams1D(
    node: hipGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    size: usize,
    kind: hipMemcpyKind,
) -> Result {
    Node::get(node)?.set_operation(Operation::linear_copy(Copy::linear(dst, src, size, kind)?)?)
}

/// Adds a node that copies into a device variable.
#[entry]
fn hipGraphAddMemcpyNodeToSymbol(
    runtime: &'static Runtime,
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    add(
        node,
        graph,
        dependencies.slice(count)?,
        Operation::linear_copy(Copy::to_symbol(runtime.current(), (symbol, offset), src, size, kind)?)?,
    )
}

/// Changes a node that copies into a device variable.
#[entry]
fn hipGraphMemcpyNodeSetParamsToSymbol(
    runtime: &'static Runtime,
    node: hipGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    Node::get(node)?.set_operation(Operation::linear_copy(Copy::to_symbol(
        runtime.current(),
        (symbol, offset),
        src,
        size,
        kind,
    )?)?)
}

/// Adds a node that copies out of a device variable.
#[entry]
fn hipGraphAddMemcpyNodeFromSymbol(
    runtime: &'static Runtime,
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    add(
        node,
        graph,
        dependencies.slice(count)?,
        Operation::linear_copy(Copy::from_symbol(runtime.current(), dst, (symbol, offset), size, kind)?)?,
    )
}

/// Changes a node that copies out of a device variable.
#[entry]
fn hipGraphMemcpyNodeSetParamsFromSymbol(
    runtime: &'static Runtime,
    node: hipGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    size: usize,
    offset: usize,
    kind: hipMemcpyKind,
) -> Result {
    Node::get(node)?.set_operation(Operation::linear_copy(Copy::from_symbol(
        runtime.current(),
        dst,
        (symbol, offset),
        size,
        kind,
    )?)?)
}

/// Adds a node that fills rows.
#[entry]
fn hipGraphAddMemsetNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipMemsetParams>,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::fill(parameters.get()?)?)
}

/// Gives the parameters of a node that fills rows.
#[entry]
fn hipGraphMemsetNodeGetParams(node: hipGraphNode_t, parameters: Out<hipMemsetParams>) -> Result {
    parameters.set(Node::get(node)?.operation().fill_parameters()?)
}

/// Changes a node that fills rows.
#[entry]
fn hipGraphMemsetNodeSetParams(node: hipGraphNode_t, parameters: In<hipMemsetParams>) -> Result {
    Node::get(node)?.set_operation(Operation::fill(parameters.get()?)?)
}

/// Adds a node that fills rows, as the driver API describes them.
#[entry]
fn hipDrvGraphAddMemsetNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipMemsetParams>,
    _context: hipCtx_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::fill(parameters.get()?)?)
}

/// Adds a node that calls a host function.
#[entry]
fn hipGraphAddHostNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipHostNodeParams>,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::host(parameters.get()?)?)
}

/// Gives the parameters of a node that calls a host function.
#[entry]
fn hipGraphHostNodeGetParams(node: hipGraphNode_t, parameters: Out<hipHostNodeParams>) -> Result {
    parameters.set(Node::get(node)?.operation().host_parameters()?)
}

/// Changes a node that calls a host function.
#[entry]
fn hipGraphHostNodeSetParams(node: hipGraphNode_t, parameters: In<hipHostNodeParams>) -> Result {
    Node::get(node)?.set_operation(Operation::host(parameters.get()?)?)
}

/// Adds a node that runs a copy of another graph.
#[entry]
fn hipGraphAddChildGraphNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    child: hipGraph_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::child(child)?)
}

/// Gives the graph of a node that runs a copy of another graph.
#[entry]
fn hipGraphChildGraphNodeGetGraph(node: hipGraphNode_t, child: Out<hipGraph_t>) -> Result {
    child.set(Node::get(node)?.operation().child_graph()?)
}

/// Adds a node that records an event.
#[entry]
fn hipGraphAddEventRecordNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    event: hipEvent_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::record(event)?)
}

/// Gives the event of a node that records an event.
#[entry]
fn hipGraphEventRecordNodeGetEvent(node: hipGraphNode_t, event: Out<hipEvent_t>) -> Result {
    event.set(Node::get(node)?.operation().recorded_event()?)
}

/// Changes a node that records an event.
#[entry]
fn hipGraphEventRecordNodeSetEvent(node: hipGraphNode_t, event: hipEvent_t) -> Result {
    Node::get(node)?.set_operation(Operation::record(event)?)
}

/// Adds a node that waits for an event.
#[entry]
fn hipGraphAddEventWaitNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    event: hipEvent_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::wait(event)?)
}

/// Gives the event of a node that waits for an event.
#[entry]
fn hipGraphEventWaitNodeGetEvent(node: hipGraphNode_t, event: Out<hipEvent_t>) -> Result {
    event.set(Node::get(node)?.operation().awaited_event()?)
}

/// Changes a node that waits for an event.
#[entry]
fn hipGraphEventWaitNodeSetEvent(node: hipGraphNode_t, event: hipEvent_t) -> Result {
    Node::get(node)?.set_operation(Operation::wait(event)?)
}

/// Adds a node that writes words and waits for them.
#[entry]
fn hipGraphAddBatchMemOpNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: In<hipBatchMemOpNodeParams>,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::batch(parameters)?)
}

/// Gives the parameters of a node that writes words and waits for them.
#[entry]
fn hipGraphBatchMemOpNodeGetParams(node: hipGraphNode_t, parameters: Out<hipBatchMemOpNodeParams>) -> Result {
    parameters.set(Node::get(node)?.operation().batch_parameters()?)
}

/// Changes a node that writes words and waits for them.
#[entry]
fn hipGraphBatchMemOpNodeSetParams(node: hipGraphNode_t, parameters: Out<hipBatchMemOpNodeParams>) -> Result {
    Node::get(node)?.set_operation(Operation::batch(parameters.input())?)
}

/// Adds a node that frees memory that a graph allocates.
#[entry]
fn hipGraphAddMemFreeNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    pointer: *mut c_void,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::free(pointer)?)
}

/// Adds a node that frees memory that a graph allocates.
#[entry]
fn hipDrvGraphAddMemFreeNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    pointer: hipDeviceptr_t,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Operation::free(pointer)?)
}

/// Adds a node that only joins edges.
#[entry]
fn hipGraphAddEmptyNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
) -> Result {
    add(node, graph, dependencies.slice(count)?, Command::Empty.into())
}

/// Changes a node that is of any type.
#[entry]
fn hipGraphNodeSetParams(
    runtime: &'static Runtime,
    node: hipGraphNode_t,
    parameters: Out<hipGraphNodeParams>,
) -> Result {
    Node::get(node)?.set_operation(Operation::of_any_type(runtime.current(), parameters.input())?)
}

/// Gives the parameters of a node that allocates memory.
#[entry]
fn hipGraphMemAllocNodeGetParams(node: hipGraphNode_t, parameters: Out<hipMemAllocNodeParams>) -> Result {
    parameters.set(Node::get(node)?.operation().allocation_parameters()?)
}

/// Adds a node that allocates memory, and gives the address that it will have.
#[entry]
fn hipGraphAddMemAllocNode(
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: Out<hipMemAllocNodeParams>,
) -> Result {
    let operation =
        Operation::allocation(parameters.input())?.placed(&*Graph::get(graph)?, dependencies.slice(count)?)?;
    let dptr = operation.allocation_parameters()?.dptr;
    add(node, graph, dependencies.slice(count)?, operation)?;
    parameters.set(hipMemAllocNodeParams { dptr, ..parameters.input().get()? })
}

/// Gives the address that a node frees.
#[entry]
fn hipGraphMemFreeNodeGetParams(node: hipGraphNode_t, pointer: Out<c_void>) -> Result {
    pointer.cast().set(Node::get(node)?.operation().freed_address()?)
}

/// Adds a node of any type.
#[entry]
fn hipGraphAddNode(
    runtime: &'static Runtime,
    node: Out<hipGraphNode_t>,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    count: usize,
    parameters: Out<hipGraphNodeParams>,
) -> Result {
    let mut given = parameters.input().get()?;
    let operation = Operation::of_any_type(runtime.current(), parameters.input())?;
    let operation = operation.placed(&*Graph::get(graph)?, dependencies.slice(count)?)?;
    if let Ok(allocation) = operation.allocation_parameters() {
        given.__bindgen_anon_1.alloc.dptr = allocation.dptr;
        parameters.set_if_wanted(given);
    }
    add(node, graph, dependencies.slice(count)?, operation)
}

/// Gives one of a kernel node's attributes.
#[entry]
fn hipGraphKernelNodeGetAttribute(
    node: hipGraphNode_t,
    attribute: hipLaunchAttributeID,
    value: Out<hipLaunchAttributeValue>,
) -> Result {
    value.set(Node::get(node)?.operation().attribute(attribute)?)
}

/// Makes a kernel node cooperative, or remembers its priority.
#[entry]
fn hipGraphKernelNodeSetAttribute(
    node: hipGraphNode_t,
    attribute: hipLaunchAttributeID,
    value: In<hipLaunchAttributeValue>,
) -> Result {
    Node::get(node)?.edit(|operation| operation.set_attribute(attribute, value))
}

/// Copies one kernel node's attributes to another.
#[entry]
fn hipGraphKernelNodeCopyAttributes(from: hipGraphNode_t, to: hipGraphNode_t) -> Result {
    let from = Node::get(from)?.operation();
    Node::get(to)?.edit(|operation| operation.copy_attributes(&from))
}
