use super::*;
use crate::context;
use crate::stream::Event;
use crate::testing::{Byte, device, stream};

const MIB: usize = 1 << 20;

/// A stream whose work is not complete, and the address that it has allocated and freed behind that work.
fn freed_in_flight(pool: &Arc<Pool>) -> (Arc<Stream>, usize) {
    let stream = stream(pool.device);
    let address = pool.allocate(MIB, &stream).unwrap();
    stream.enqueue(Byte::new(pool.device).set(1)).unwrap();
    free_async(address, &stream).unwrap();
    (stream, address)
}

fn reserved(pool: &Pool) -> usize {
    pool.state.lock().reserved.now
}

#[test]
fn only_the_same_stream_has_a_block_back_at_once() {
    let pool = Pool::default_of(device());
    let (same, address) = freed_in_flight(pool);
    assert_ne!(pool.allocate(MIB, &stream(pool.device)).unwrap(), address);
    assert_eq!(pool.allocate(MIB, &same).unwrap(), address);
}

#[test]
fn a_stream_that_waits_for_the_free_has_the_block() {
    let pool = Pool::default_of(device());
    let (first, address) = freed_in_flight(pool);
    let (second, event) = (stream(pool.device), Event::create(pool.device, 0).unwrap());
    first.record(event.clone()).unwrap();
    second.wait_event(event).unwrap();
    assert_eq!(pool.allocate(MIB, &second).unwrap(), address);
}

#[test]
fn a_block_is_released_only_after_its_work() {
    let pool = Pool::default_of(device());
    freed_in_flight(pool);
    pool.trim(0);
    assert_eq!(reserved(pool), MIB);
    context::synchronize(pool.device).unwrap();
    assert_eq!(reserved(pool), 0);
}

#[test]
fn a_growing_buffer_holds_a_small_multiple_of_its_size() {
    let pool = Pool::default_of(device());
    let stream = stream(pool.device);
    for size in (1..=200).map(|step| step * MIB / 4) {
        free_async(pool.allocate(size, &stream).unwrap(), &stream).unwrap();
        assert!(reserved(pool) <= 7 * size, "{} bytes are held for {size}", reserved(pool));
    }
}

#[test]
fn a_reset_frees_what_is_lent() {
    let pool = Pool::default_of(device());
    pool.allocate(MIB, &stream(pool.device)).unwrap();
    context::reset(pool.device).unwrap();
    let (free, total) = memory::usage(pool.device);
    assert_eq!((reserved(pool), free), (0, total));
}
