//! Stream capture.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::graph::{self, Capture, Graph};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use rosehip_core::{Result, ensure};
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
    let capture = stream.capture();
    let current = capture.as_ref().map_or(hipStreamCaptureStatusNone, |capture| capture.status());
    status.set_if_wanted(current);
    Ok(capture.filter(|_| current == hipStreamCaptureStatusActive).map(|capture| (stream.into_owned(), capture)))
}

/// Makes a stream's later commands the nodes of a new graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBeginCapture(stream: hipStream_t, mode: hipStreamCaptureMode) -> hipError_t {
    entry("hipStreamBeginCapture", |runtime| Capture::begin(&*Stream::get(runtime, stream)?, mode, None))
}

/// Makes a stream's later commands nodes of an existing graph. Edges carry no data.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBeginCaptureToGraph(
    stream: hipStream_t,
    graph: hipGraph_t,
    dependencies: In<hipGraphNode_t>,
    edges: In<hipGraphEdgeData>,
    count: usize,
    mode: hipStreamCaptureMode,
) -> hipError_t {
    entry("hipStreamBeginCaptureToGraph", |runtime| {
        ensure!(edges.is_null(), hipErrorNotSupported, "edges carry no data");
        Capture::begin(&*Stream::get(runtime, stream)?, mode, Some((Graph::get(graph)?, dependencies.slice(count)?)))
    })
}

/// Ends a capture, which every other stream must have rejoined, and gives its graph.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamEndCapture(stream: hipStream_t, graph: Out<hipGraph_t>) -> hipError_t {
    entry("hipStreamEndCapture", |runtime| {
        let (graph, stream) = (graph.required()?, Stream::get(runtime, stream)?);
        graph.set_if_wanted(std::ptr::null_mut());
        graph.set(Capture::of(&stream)?.end(&stream)?.handle())
    })
}

/// Says whether a stream is capturing.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamIsCapturing(stream: hipStream_t, status: Out<hipStreamCaptureStatus>) -> hipError_t {
    entry("hipStreamIsCapturing", |runtime| report(runtime, stream, status).map(drop))
}

/// Says whether a stream is capturing, and in which capture.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo(
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    id: Out<c_ulonglong>,
) -> hipError_t {
    entry("hipStreamGetCaptureInfo", |runtime| {
        if let Some((_, capture)) = report(runtime, stream, status)? {
            id.set_if_wanted(capture.id as c_ulonglong);
        }
        Ok(())
    })
}

/// `hipStreamGetCaptureInfo`, with the graph and the nodes that the next command will follow.
/// In C++, `id = 0`, `graph = 0`, `dependencies = 0`, `count = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo_v2(
    stream: hipStream_t,
    status: Out<hipStreamCaptureStatus>,
    id: Out<c_ulonglong>,
    graph: Out<hipGraph_t>,
    dependencies: Out<*const hipGraphNode_t>,
    count: Out<usize>,
) -> hipError_t {
    entry("hipStreamGetCaptureInfo_v2", |runtime| {
        if let Some((stream, capture)) = report(runtime, stream, status)? {
            let (nodes, length) = capture.frontier(&stream)?;
            id.set_if_wanted(capture.id as c_ulonglong);
            graph.set_if_wanted(capture.graph.handle());
            dependencies.set_if_wanted(nodes);
            count.set_if_wanted(length);
        }
        Ok(())
    })
}

/// Adds to, or replaces, the nodes that a stream's next command will follow.
/// In C++, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamUpdateCaptureDependencies(
    stream: hipStream_t,
    dependencies: Out<hipGraphNode_t>,
    count: usize,
    flags: c_uint,
) -> hipError_t {
    entry("hipStreamUpdateCaptureDependencies", |runtime| {
        let stream = Stream::get(runtime, stream)?;
        let capture = Capture::of(&stream)?;
        ensure!(flags <= hipStreamSetCaptureDependencies.0, "the flags are not valid");
        capture.change_frontier(&stream, dependencies.input().slice(count)?, flags == hipStreamSetCaptureDependencies.0)
    })
}

/// Swaps the mode that says which calls this thread may make during captures.
#[unsafe(no_mangle)]
pub extern "C" fn hipThreadExchangeStreamCaptureMode(mode: Out<hipStreamCaptureMode>) -> hipError_t {
    entry("hipThreadExchangeStreamCaptureMode", |_| mode.set(graph::exchange_capture_mode(mode.input().get()?)?))
}
