use super::submit::MAX_BACKLOG;
use super::*;
use crate::testing::{Byte, device, stream};

/// Makes `later` follow the work so far on `earlier`.
fn follow(later: &Arc<Stream>, earlier: &Arc<Stream>) {
    let event = Event::create(earlier.device, 0).unwrap();
    earlier.record(event.clone()).unwrap();
    later.wait_event(event).unwrap();
}

#[test]
fn work_is_not_ready_until_it_has_run() {
    let device = device();
    let (stream, byte) = (stream(device), Byte::new(device));
    stream.enqueue(byte.set(7)).unwrap();
    assert_eq!(stream.query().unwrap_err().code, hipErrorNotReady);
    stream.synchronize().unwrap();
    assert!(stream.query().is_ok());
    assert_eq!(byte.get(), 7);
}

#[test]
fn the_null_stream_follows_only_blocking_streams() {
    let device = device();
    let [ordered, unordered, first, second] = [(); 4].map(|()| Byte::new(device));
    Stream::create(device, hipStreamDefault, 0).unwrap().enqueue(ordered.set(1)).unwrap();
    stream(device).enqueue(unordered.set(2)).unwrap();
    let null = null_stream(device).unwrap();
    null.enqueue(first.copy_from(ordered)).unwrap();
    null.enqueue(second.copy_from(unordered)).unwrap();
    null.drain().unwrap();
    assert_eq!([first.get(), second.get()], [1, 0]);
}

#[test]
fn a_blocking_stream_follows_the_null_stream() {
    let device = device();
    let (source, copy) = (Byte::new(device), Byte::new(device));
    null_stream(device).unwrap().enqueue(source.set(3)).unwrap();
    let blocking = Stream::create(device, hipStreamDefault, 0).unwrap();
    blocking.enqueue(copy.copy_from(source)).unwrap();
    blocking.synchronize().unwrap();
    assert_eq!(copy.get(), 3);
}

#[test]
fn an_event_orders_what_came_before_it_on_any_device() {
    let home = device();
    for other in [home, device()] {
        let (writer, reader) = (stream(home), stream(other));
        let (source, copy) = (Byte::new(home), Byte::new(other));
        writer.enqueue(source.set(1)).unwrap();
        follow(&reader, &writer);
        writer.enqueue(source.set(2)).unwrap();
        reader.enqueue(copy.copy_from(source)).unwrap();
        reader.synchronize().unwrap();
        assert_eq!(copy.get(), 1);
    }
}

#[test]
fn a_refused_launch_fails_each_stream_that_follows_it_once() {
    let device = device();
    let (failing, following) = (stream(device), stream(device));
    failing.refuse_launch(Error::loud(hipErrorNotSupported, "a reason of Rosehip's own"));
    follow(&following, &failing);
    for stream in [following, failing] {
        assert_eq!(stream.synchronize().unwrap_err().code, hipErrorNotSupported);
        assert!(stream.synchronize().is_ok());
    }
}

#[test]
fn what_a_stream_holds_lasts_as_long_as_its_work() {
    let device = device();
    let (stream, object) = (stream(device), Arc::new(()));
    stream.enqueue(Byte::new(device).set(1)).unwrap();
    stream.hold(0, object.clone()).unwrap();
    assert!(stream.query().is_err());
    assert_eq!(Arc::strong_count(&object), 2);
    stream.synchronize().unwrap();
    assert_eq!(Arc::strong_count(&object), 1);
}

#[test]
fn the_host_cannot_run_ahead_without_bound() {
    let device = device();
    let (stream, byte) = (stream(device), Byte::new(device));
    for _ in 0..3 * MAX_BACKLOG {
        stream.enqueue(byte.set(1)).unwrap();
        assert!(stream.submitted.load(Acquire) - stream.completed.load(Acquire) <= MAX_BACKLOG as u64);
    }
}
