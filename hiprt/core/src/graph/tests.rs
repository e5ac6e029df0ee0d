use super::*;
use crate::stream::{Event, Stream};
use crate::testing::{Byte, device, stream};

/// The other modes would forbid the calls of other tests.
fn begin(stream: &Arc<Stream>) -> Arc<Capture> {
    Capture::begin(stream, hipStreamCaptureModeRelaxed, None).unwrap();
    Capture::of(stream).unwrap()
}

fn run(executable: &Executable, stream: &Arc<Stream>) {
    executable.launch(stream).and_then(|()| stream.synchronize()).unwrap();
}

#[test]
fn edges_decide_the_order_and_a_cycle_is_refused() {
    let device = device();
    let (graph, source, copy) = (Graph::create(), Byte::new(device), Byte::new(device));
    let read = graph.add(&[], copy.copy_from(source).into()).unwrap().handle();
    let write = graph.add(&[], source.set(5).into()).unwrap().handle();
    graph.connect(write, read).unwrap();
    run(&Executable::create(&graph, 0).unwrap(), &stream(device));
    assert_eq!(copy.get(), 5);
    graph.connect(read, write).unwrap();
    assert_eq!(Executable::create(&graph, 0).err().unwrap().reason, "the graph has a cycle");
}

#[test]
fn captured_work_runs_only_when_it_is_launched() {
    let device = device();
    let (stream, byte) = (stream(device), Byte::new(device));
    let capture = begin(&stream);
    stream.enqueue(byte.set(9)).unwrap();
    let executable = Executable::create(capture.end(&stream).unwrap(), 0).unwrap();
    stream.synchronize().unwrap();
    assert_eq!(byte.get(), 0);
    run(&executable, &stream);
    assert_eq!(byte.get(), 9);
}

#[test]
fn a_wait_spoils_a_capture() {
    let stream = stream(device());
    let capture = begin(&stream);
    assert_eq!(stream.synchronize().unwrap_err().code, hipErrorStreamCaptureUnsupported);
    assert_eq!(capture.end(&stream).err().unwrap().code, hipErrorStreamCaptureInvalidated);
    assert!(!stream.is_capturing());
}

#[test]
fn a_stream_that_is_drawn_in_must_rejoin() {
    let device = device();
    let (origin, other, event) = (stream(device), stream(device), Event::create(device, 0).unwrap());
    for rejoins in [false, true] {
        let capture = begin(&origin);
        origin.record(event.clone()).and_then(|()| other.wait_event(event.clone())).unwrap();
        other.enqueue(Byte::new(device).set(1)).unwrap();
        if rejoins {
            other.record(event.clone()).and_then(|()| origin.wait_event(event.clone())).unwrap();
        }
        let ended = capture.end(&origin).map(|graph| graph.nodes().len()).map_err(|error| error.code);
        assert_eq!(ended, if rejoins { Ok(1) } else { Err(hipErrorStreamCaptureUnjoined) });
    }
}

#[test]
fn an_update_changes_only_later_launches() {
    let device = device();
    let (graph, stream, byte) = (Graph::create(), stream(device), Byte::new(device));
    let node = graph.add(&[], byte.set(1).into()).unwrap();
    let executable = Executable::create(&graph, 0).unwrap();
    executable.launch(&stream).unwrap();
    executable.set_operation(node.handle(), byte.set(2).into()).unwrap();
    stream.synchronize().unwrap();
    assert_eq!(byte.get(), 1);
    run(&executable, &stream);
    assert_eq!(byte.get(), 2);
}

#[test]
fn a_node_takes_over_only_memory_that_is_already_freed() {
    let device = device();
    let stream = stream(device);
    let capture = begin(&stream);
    let allocate = || capture.allocate(&stream, device, 1 << 20).unwrap();
    let (first, second) = (allocate(), allocate());
    capture.free(&stream, first).unwrap();
    assert_ne!(first, second);
    assert_eq!(allocate(), first);
    capture.end(&stream).unwrap();
}
