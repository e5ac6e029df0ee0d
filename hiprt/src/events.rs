//! Events.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::ensure;
use rosehip_core::event::Event;
use rosehip_core::stream::{Command, Stream};

/// Makes an event on the current device.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventCreate(event: Out<hipEvent_t>) -> hipError_t {
    entry("hipEventCreate", |runtime| {
        event.required()?.set(Event::create(runtime.current(), hipEventDefault)?.handle())
    })
}

/// Makes an event with flags, such as `hipEventDisableTiming`.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventCreateWithFlags(event: Out<hipEvent_t>, flags: c_uint) -> hipError_t {
    entry("hipEventCreateWithFlags", |runtime| event.required()?.set(Event::create(runtime.current(), flags)?.handle()))
}

/// Destroys an event. Work that waits for it is not affected.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventDestroy(event: hipEvent_t) -> hipError_t {
    entry("hipEventDestroy", |_| {
        let code = if event.is_null() { hipErrorInvalidHandle } else { hipErrorContextIsDestroyed };
        Event::get(event).map(|event| event.destroy()).map_err(|error| error.with_code(code))
    })
}

/// Makes an event stand for a stream's work so far.
/// In C++, `stream = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t {
    entry("hipEventRecord", |runtime| Stream::get(runtime, stream)?.record(Event::get(event)?))
}

/// `hipEventRecord`. In a capture, `hipEventRecordExternal` adds a node that records the event.
/// In C++, `stream = 0`, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventRecordWithFlags(event: hipEvent_t, stream: hipStream_t, flags: c_uint) -> hipError_t {
    entry("hipEventRecordWithFlags", |runtime| {
        ensure!(flags <= hipEventRecordExternal, "the flags are not valid");
        let (event, stream) = (Event::get(event)?, Stream::get(runtime, stream)?);
        if flags == hipEventRecordExternal { stream.enqueue(Command::Record(event)) } else { stream.record(event) }
    })
}

/// Returns `hipErrorNotReady` unless an event's work is complete.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventQuery(event: hipEvent_t) -> hipError_t {
    entry("hipEventQuery", |_| Event::get(event)?.query())
}

/// Waits for an event's work.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventSynchronize(event: hipEvent_t) -> hipError_t {
    entry("hipEventSynchronize", |_| Event::get(event)?.synchronize())
}

/// Gives the time between two events, by the device's clock.
#[unsafe(no_mangle)]
pub extern "C" fn hipEventElapsedTime(milliseconds: Out<f32>, start: hipEvent_t, stop: hipEvent_t) -> hipError_t {
    entry("hipEventElapsedTime", |_| {
        milliseconds.required()?.set(Event::get(start)?.milliseconds_until(&*Event::get(stop)?)?)
    })
}
