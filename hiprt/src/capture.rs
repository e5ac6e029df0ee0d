//! Stream capture.

use rosehip_abi::*;
use rosehip_core::graph::{Capture, Graph};
use rosehip_core::runtime::Runtime;
use rosehip_core::sessions;
use rosehip_core::stream::Stream;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;
use std::sync::Arc;

/// Gives a stream's status, and returns its capture if that is active.
fn report(
    runtime: &'static Runtime,
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
) -> Result<Option<(Arc<Stream>, Arc<Capture>)>> {
    let (status, stream) = (status.required()?, Stream::get(runtime, stream)?);
    let implied = stream.implied_captures().next().is_some();
    ensure!(!implied, hipErrorStreamCaptureImplicit, "the null stream would wait for a capturing stream");
    let capture = Capture::find(&stream);
    let current = capture.as_ref().map_or(hipStreamCaptureStatusNone, |capture| capture.session.status());
    status.set_if_wanted(current);
    Ok(capture.filter(|_| current == hipStreamCaptureStatusActive).map(|capture| (stream.into_owned(), capture)))
}

/// Makes a stream's later commands the nodes of a new graph.
#[entry(per_thread)]
fn hipStreamBeginCapture(runtime: &'static Runtime, stream: hipStream_t, mode: hipStreamCaptureMode) -> Result {
    Capture::begin(&*Stream::get(runtime, stream)?, mode, None)
}

/// Makes a stream's later commands nodes of an existing graph. Edges carry no data.
#[entry]
fn hipStreamBeginCaptureToGraph(
    runtime: &'static Runtime,
    stream: hipStream_t,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    edges: In<hipGraphEdgeData>,
    count: usize,
    mode: hipStreamCaptureMode,
) -> Result {
    ensure!(edges.is_null(), hipErrorNotSupported, "edges carry no data");
    Capture::begin(&*Stream::get(runtime, stream)?, mode, Some((Graph::get(graph)?, dependencies.slice(count)?)))
}

/// Ends a capture, which every other stream must have rejoined, and gives its graph.
#[entry(per_thread)]
fn hipStreamEndCapture(runtime: &'static Runtime, stream: hipStream_t, graph: Out<hipGraph_t>) -> Result {
    let (graph, stream) = (graph.required()?, Stream::get(runtime, stream)?);
    graph.set_if_wanted(std::ptr::null_mut());
    graph.set(Capture::of(&stream)?.end(&stream)?.handle())
}

/// Says whether a stream is capturing.
#[entry(per_thread)]
fn hipStreamIsCapturing(runtime: &'static Runtime, stream: hipStream_t, status: Out<hipStreamCaptureStatus>) -> Result {
    report(runtime, stream, status).map(drop)
}

/// Says whether a stream is capturing, and in which capture.
#[entry(per_thread)]
fn hipStreamGetCaptureInfo(
    runtime: &'static Runtime,
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    id: Out<c_ulonglong>,
) -> Result {
    if let Some((_, capture)) = report(runtime, stream, status)? {
        id.set_if_wanted(capture.session.id as c_ulonglong);
    }
    Ok(())
}

/// `hipStreamGetCaptureInfo`, with the graph and the nodes that the next command will follow.
#[entry(per_thread)]
fn hipStreamGetCaptureInfo_v2(
    runtime: &'static Runtime,
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    #[default(0)] id: Out<c_ulonglong>,
    #[default(0)] graph: Out<hipGraph_t>,
    #[default(0)] dependencies: Out<*const hipGraphNode_t>,
    #[default(0)] count: Out<usize>,
) -> Result {
    if let Some((stream, capture)) = report(runtime, stream, status)? {
        let (nodes, length) = capture.frontier(&stream)?;
        id.set_if_wanted(capture.session.id as c_ulonglong);
        graph.set_if_wanted(capture.graph.handle());
        dependencies.set_if_wanted(nodes);
        count.set_if_wanted(length);
    }
    Ok(())
}

/// Adds to, or replaces, the nodes that a stream's next command will follow.
#[entry]
fn hipStreamUpdateCaptureDependencies(
    runtime: &'static Runtime,
    stream: hipStream_t,
    dependencies: Out<hipGraphNode_t>,
    count: usize,
    #[default(0)] flags: c_uint,
) -> Result {
    let stream = Stream::get(runtime, stream)?;
    let capture = Capture::of(&stream)?;
    ensure!(flags <= hipStreamSetCaptureDependencies.0, "the flags are not valid");
    capture.change_frontier(&stream, dependencies.input().slice(count)?, flags == hipStreamSetCaptureDependencies.0)
}

/// Swaps the mode that says which calls this thread may make during captures.
#[entry]
fn hipThreadExchangeStreamCaptureMode(mode: Out<hipStreamCaptureMode>) -> Result {
    mode.set(sessions::exchange_capture_mode(mode.input().get()?)?)
}
