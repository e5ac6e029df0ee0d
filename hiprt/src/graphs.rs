//! Graphs: their nodes, edges, memory and user objects.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::graph::{Graph, Node, UserObject};
use rosehip_core::stream::HostCall;
use rosehip_core::{Error, Result, ensure};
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
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphCreate(graph: Out<hipGraph_t>, flags: c_uint) -> hipError_t {
    entry("hipGraphCreate", |_| {
        ensure!(flags == 0, "the flags must be zero");
        graph.required()?.set(Graph::create().handle())
    })
}

/// Destroys a graph and its nodes. Executable graphs made from it stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphDestroy(graph: hipGraph_t) -> hipError_t {
    entry("hipGraphDestroy", |_| Graph::get(graph)?.destroy())
}

/// Copies a graph that has no memory nodes.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphClone(clone: Out<hipGraph_t>, graph: hipGraph_t) -> hipError_t {
    entry("hipGraphClone", |_| clone.required()?.set(Graph::get(graph)?.duplicate()?.handle()))
}

/// Finds a node's twin in a clone.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeFindInClone(
    node: Out<hipGraphNode_t>,
    original: hipGraphNode_t,
    clone: hipGraph_t,
) -> hipError_t {
    entry("hipGraphNodeFindInClone", |_| node.set(Graph::get(clone)?.clone_of(&*Node::get(original)?)?.handle()))
}

/// Adds edges.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphAddDependencies(
    graph: hipGraph_t,
    from: In<hipGraphNode_t>,
    to: In<hipGraphNode_t>,
    count: usize,
) -> hipError_t {
    entry("hipGraphAddDependencies", |_| {
        let graph = Graph::get(graph)?;
        from.slice(count)?.iter().zip(to.slice(count)?).try_for_each(|(&from, &to)| graph.connect(from, to))
    })
}

/// Removes edges.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphRemoveDependencies(
    graph: hipGraph_t,
    from: In<hipGraphNode_t>,
    to: In<hipGraphNode_t>,
    count: usize,
) -> hipError_t {
    entry("hipGraphRemoveDependencies", |_| {
        let graph = Graph::get(graph)?;
        from.slice(count)?.iter().zip(to.slice(count)?).try_for_each(|(&from, &to)| graph.disconnect(from, to))
    })
}

/// Lists or counts a graph's edges.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphGetEdges(
    graph: hipGraph_t,
    from: Out<hipGraphNode_t>,
    to: Out<hipGraphNode_t>,
    count: Out<usize>,
) -> hipError_t {
    entry("hipGraphGetEdges", |_| {
        ensure!(from.is_null() == to.is_null(), "only one end of the edges is asked for");
        let (sources, targets) = Graph::get(graph)?.edges().into_iter().unzip();
        let room = count.input().get()?;
        list(from, count, sources)?;
        count.set_if_wanted(room);
        list(to, count, targets)
    })
}

/// Lists or counts a graph's nodes, in the order in which they were added.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphGetNodes(graph: hipGraph_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> hipError_t {
    entry("hipGraphGetNodes", |_| {
        list(nodes, count, Graph::get(graph)?.nodes().iter().map(|node| node.handle()).collect())
    })
}

/// Lists or counts the nodes that have no dependencies.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphGetRootNodes(graph: hipGraph_t, nodes: Out<hipGraphNode_t>, count: Out<usize>) -> hipError_t {
    entry("hipGraphGetRootNodes", |_| {
        let all = Graph::get(graph)?.nodes();
        list(nodes, count, all.iter().filter(|node| node.dependencies().is_empty()).map(|node| node.handle()).collect())
    })
}

/// Lists or counts the nodes that a node follows.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeGetDependencies(
    node: hipGraphNode_t,
    nodes: Out<hipGraphNode_t>,
    count: Out<usize>,
) -> hipError_t {
    entry("hipGraphNodeGetDependencies", |_| list(nodes, count, Node::get(node)?.dependencies()))
}

/// Lists or counts the nodes that follow a node.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeGetDependentNodes(
    node: hipGraphNode_t,
    nodes: Out<hipGraphNode_t>,
    count: Out<usize>,
) -> hipError_t {
    entry("hipGraphNodeGetDependentNodes", |_| list(nodes, count, Node::get(node)?.dependents()))
}

/// Gives a node's type.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphNodeGetType(node: hipGraphNode_t, node_type: Out<hipGraphNodeType>) -> hipError_t {
    entry("hipGraphNodeGetType", |_| node_type.set(Node::get(node)?.operation().node_type()))
}

/// Removes a node and its edges.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphDestroyNode(node: hipGraphNode_t) -> hipError_t {
    entry("hipGraphDestroyNode", |_| Node::get(node)?.destroy())
}

/// Writes a graph for Graphviz. Any flag adds each node's parameters.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphDebugDotPrint(graph: hipGraph_t, path: In<c_char>, flags: c_uint) -> hipError_t {
    entry("hipGraphDebugDotPrint", |_| {
        let written = std::fs::write(OsStr::from_bytes(path.text()?.to_bytes()), Graph::get(graph)?.to_dot(flags != 0));
        written.map_err(|error| Error::new(hipErrorOperatingSystem, error.to_string()))
    })
}

/// Gives a figure for the memory that graphs have allocated on a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetGraphMemAttribute(
    device: c_int,
    attribute: hipGraphMemAttributeType,
    value: Out<c_void>,
) -> hipError_t {
    entry("hipDeviceGetGraphMemAttribute", |runtime| {
        value.cast().set(runtime.device(device)?.graph_memory_attribute(attribute)?)
    })
}

/// Clears a high mark for graph memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSetGraphMemAttribute(
    device: c_int,
    attribute: hipGraphMemAttributeType,
    value: Out<c_void>,
) -> hipError_t {
    entry("hipDeviceSetGraphMemAttribute", |runtime| {
        runtime.device(device)?.set_graph_memory_attribute(attribute, value.input().cast())
    })
}

/// Has nothing to release, since a node's memory goes with its graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGraphMemTrim(device: c_int) -> hipError_t {
    entry("hipDeviceGraphMemTrim", |runtime| runtime.device(device).map(drop))
}

/// Makes a counted object whose destructor runs when the count reaches zero.
#[unsafe(no_mangle)]
pub extern "C" fn hipUserObjectCreate(
    object: Out<hipUserObject_t>,
    data: *mut c_void,
    destructor: hipHostFn_t,
    count: c_uint,
    flags: c_uint,
) -> hipError_t {
    entry("hipUserObjectCreate", |_| {
        ensure!(flags == hipUserObjectNoDestructorSync.0, "the flags must be hipUserObjectNoDestructorSync");
        object.required()?.set(UserObject::create(HostCall::new(destructor, data)?, count)?.handle())
    })
}

/// Adds to an object's count.
/// In C++, `count = 1`.
#[unsafe(no_mangle)]
pub extern "C" fn hipUserObjectRetain(object: hipUserObject_t, count: c_uint) -> hipError_t {
    entry("hipUserObjectRetain", |_| count_if_live(object, count, |object| object.retain(count)))
}

/// Takes from an object's count.
/// In C++, `count = 1`.
#[unsafe(no_mangle)]
pub extern "C" fn hipUserObjectRelease(object: hipUserObject_t, count: c_uint) -> hipError_t {
    entry("hipUserObjectRelease", |_| count_if_live(object, count, |object| object.release(count)))
}

/// Keeps an object for as long as a graph, its clones, and their launches last.
/// In C++, `count = 1`, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphRetainUserObject(
    graph: hipGraph_t,
    object: hipUserObject_t,
    count: c_uint,
    flags: c_uint,
) -> hipError_t {
    entry("hipGraphRetainUserObject", |_| {
        ensure!(flags <= hipGraphUserObjectMove.0, "the flags are not valid");
        let graph = Graph::get(graph)?;
        count_if_live(object, count, |object| graph.retain(object, count, flags == hipGraphUserObjectMove.0))
    })
}

/// Takes from a graph's count of an object.
/// In C++, `count = 1`.
#[unsafe(no_mangle)]
pub extern "C" fn hipGraphReleaseUserObject(graph: hipGraph_t, object: hipUserObject_t, count: c_uint) -> hipError_t {
    entry("hipGraphReleaseUserObject", |_| {
        let graph = Graph::get(graph)?;
        count_if_live(object, count, |object| graph.release(&object, count))
    })
}
