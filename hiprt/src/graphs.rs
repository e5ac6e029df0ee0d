//! Graphs: their nodes, edges, memory and user objects.

use rosehip_abi::*;
use rosehip_core::graph::memory;
use rosehip_core::graph::{Graph, Node, UserObject};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::HostCall;
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

/// Fills the room that `count` gives, with null after the last node. With no array, it gives only the count.
fn list(array: Out<hipGraphNode_t>, count: Out<usize>, nodes: Vec<hipGraphNode_t>) -> Result {
    if array.is_null() {
        return count.set(nodes.len());
    }
    let room = count.input().get()?;
    array.set_all(nodes.iter().copied().chain(std::iter::repeat(std::ptr::null_mut())).take(room))?;
    count.set(room.min(nodes.len()))
}

/// As on AMD's platform, counting an object that has been destroyed does nothing.
fn count_if_live(object: hipUserObject_t, count: c_uint, change: impl FnOnce(Arc<UserObject>) -> Result) -> Result {
    ensure!(!object.is_null() && count > 0, "the object is null, or the count is zero");
    UserObject::get(object).map_or(Ok(()), change)
}

/// Makes an empty graph.
#[entry]
fn hipGraphCreate(graph: Out<hipGraph_t>, flags: c_uint) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    graph.required()?.set(Graph::create().handle())
}

/// Destroys a graph and its nodes. Executable graphs made from it stay valid.
#[entry]
fn hipGraphDestroy(graph: hipGraph_t) -> Result {
    Graph::get(graph)?.destroy()
}

/// Copies a graph that has no memory nodes.
#[entry]
fn hipGraphClone(clone: Out<hipGraph_t>, graph: hipGraph_t) -> Result {
    clone.required()?.set(Graph::get(graph)?.duplicate()?.handle())
}

/// Finds a node's twin in a clone.
#[entry]
fn hipGraphNodeFindInClone(node: Out<hipGraphNode_t>, original: hipGraphNode_t, clone: hipGraph_t) -> Result {
    node.set(Graph::get(clone)?.clone_of(&*Node::get(original)?)?.handle())
}

/// Adds edges.
#[entry]
fn hipGraphAddDependencies(
    graph: hipGraph_t,
    from: In<hipGraphNode_t>,
    to: In<hipGraphNode_t>,
    count: usize,
) -> Result {
    let graph = Graph::get(graph)?;
    from.slice(count)?.iter().zip(to.slice(count)?).try_for_each(|(&from, &to)| graph.connect(from, to))
}

/// Removes edges.
#[entry]
fn hipGraphRemoveDependencies(
    graph: hipGraph_t,
    from: In<hipGraphNode_t>,
    to: In<hipGraphNode_t>,
    count: usize,
) -> Result {
    let graph = Graph::get(graph)?;
    from.slice(count)?.iter().zip(to.slice(count)?).try_for_each(|(&from, &to)| graph.disconnect(from, to))
}

/// Lists or counts a graph's edges.
#[entry]
fn hipGraphGetEdges(
    graph: hipGraph_t,
    from: Out<hipGraphNode_t>,
    to: Out<hipGraphNode_t>,
    count: Out<usize>,
) -> Result {
    ensure!(from.is_null() == to.is_null(), "only one end of the edges is asked for");
    let (sources, targets) = Graph::get(graph)?.edges().into_iter().unzip();
    let room = count.input().get()?;
    list(from, count, sources)?;
    count.set_if_wanted(room);
    list(to, count, targets)
}

/// Lists or counts a graph's nodes, in the order in which they were added.
#[entry]
fn hipGraphGetNodes(graph: hipGraph_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> Result {
    list(nodes, count, Graph::get(graph)?.nodes().iter().map(|node| node.handle()).collect())
}

/// Lists or counts the nodes that have no dependencies.
#[entry]
fn hipGraphGetRootNodes(graph: hipGraph_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> Result {
    let all = Graph::get(graph)?.nodes();
    list(nodes, count, all.iter().filter(|node| node.dependencies().is_empty()).map(|node| node.handle()).collect())
}

/// Lists or counts the nodes that a node follows.
#[entry]
fn hipGraphNodeGetDependencies(node: hipGraphNode_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> Result {
    list(nodes, count, Node::get(node)?.dependencies())
}

/// Lists or counts the nodes that follow a node.
#[entry]
fn hipGraphNodeGetDependentNodes(node: hipGraphNode_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> Result {
    list(nodes, count, Node::get(node)?.dependents())
}

/// Gives a node's type.
#[entry]
fn hipGraphNodeGetType(node: hipGraphNode_t, node_type: Out<hipGraphNodeType>) -> Result {
    node_type.set(Node::get(node)?.operation().node_type())
}

/// Removes a node and its edges.
#[entry]
fn hipGraphDestroyNode(node: hipGraphNode_t) -> Result {
    Node::get(node)?.destroy()
}

/// Writes a graph for Graphviz. Any flag adds each node's parameters.
#[entry]
fn hipGraphDebugDotPrint(graph: hipGraph_t, path: In<c_char>, flags: c_uint) -> Result {
    let written = std::fs::write(OsStr::from_bytes(path.text()?.to_bytes()), Graph::get(graph)?.to_dot(flags != 0));
    written.map_err(|error| Error::new(hipErrorOperatingSystem, error.to_string()))
}

/// Gives a figure for the memory that graphs have allocated on a device.
#[entry]
fn hipDeviceGetGraphMemAttribute(
    runtime: &'static Runtime,
    device: c_int,
    attribute: hipGraphMemAttributeType,
    value: Out<c_void>,
) -> Result {
    value.cast().set(memory::attribute(runtime.device(device)?, attribute)?)
}

/// Clears a high mark for graph memory.
#[entry]
fn hipDeviceSetGraphMemAttribute(
    runtime: &'static Runtime,
    device: c_int,
    attribute: hipGraphMemAttributeType,
    value: Out<c_void>,
) -> Result {
    memory::set_attribute(runtime.device(device)?, attribute, value.input().cast())
}

/// Has nothing to release, since a node's memory goes with its graph.
#[entry(no_effect)]
fn hipDeviceGraphMemTrim(runtime: &'static Runtime, device: c_int) -> Result {
    runtime.device(device).map(drop)
}

/// Makes a counted object whose destructor runs when the count reaches zero.
#[entry]
fn hipUserObjectCreate(
    object: Out<hipUserObject_t>,
    data: *mut c_void,
    destructor: hipHostFn_t,
    count: c_uint,
    flags: c_uint,
) -> Result {
    ensure!(flags == hipUserObjectNoDestructorSync.0, "the flags must be hipUserObjectNoDestructorSync");
    object.required()?.set(UserObject::create(HostCall::new(destructor, data)?, count)?.handle())
}

/// Adds to an object's count.
#[entry]
fn hipUserObjectRetain(object: hipUserObject_t, #[default(1)] count: c_uint) -> Result {
    count_if_live(object, count, |object| object.retain(count))
}

/// Takes from an object's count.
#[entry]
fn hipUserObjectRelease(object: hipUserObject_t, #[default(1)] count: c_uint) -> Result {
    count_if_live(object, count, |object| object.release(count))
}

/// Keeps an object for as long as a graph, its clones, and their launches last.
#[entry]
fn hipGraphRetainUserObject(
    graph: hipGraph_t,
    object: hipUserObject_t,
    #[default(1)] count: c_uint,
    #[default(0)] flags: c_uint,
) -> Result {
    ensure!(flags <= hipGraphUserObjectMove.0, "the flags are not valid");
    let graph = Graph::get(graph)?;
    count_if_live(object, count, |object| graph.retain(object, count, flags == hipGraphUserObjectMove.0))
}

/// Takes from a graph's count of an object.
#[entry]
fn hipGraphReleaseUserObject(graph: hipGraph_t, object: hipUserObject_t, #[default(1)] count: c_uint) -> Result {
    let graph = Graph::get(graph)?;
    count_if_live(object, count, |object| graph.release(&object, count))
}
