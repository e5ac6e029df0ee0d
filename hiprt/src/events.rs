//! Events.

use rosehip_abi::*;
use rosehip_core::context;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Event;
use rosehip_core::stream::{Command, Stream};
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;

/// Makes an event on the current device.
#[entry]
fn hipEventCreate(runtime: &'static Runtime, event: Out<hipEvent_t>) -> Result {
    event.required()?.set(Event::create(runtime.current(), hipEventDefault)?.handle())
}

/// Makes an event with flags, such as `hipEventDisableTiming`.
#[entry]
fn hipEventCreateWithFlags(runtime: &'static Runtime, event: Out<hipEvent_t>, flags: c_uint) -> Result {
    event.required()?.set(Event::create(runtime.current(), flags)?.handle())
}

/// Destroys an event. Work that waits for it is not affected.
#[entry]
fn hipEventDestroy(event: hipEvent_t) -> Result {
    let code = if event.is_null() { hipErrorInvalidHandle } else { hipErrorContextIsDestroyed };
    Event::get(event).map(|event| event.destroy()).map_err(|error| error.with_code(code))
}

/// Makes an event stand for a stream's work so far.
#[entry(per_thread)]
fn hipEventRecord(runtime: &'static Runtime, event: hipEvent_t, #[default(0)] stream: hipStream_t) -> Result {
    Stream::get(runtime, stream)?.record(Event::get(event)?)
}

/// `hipEventRecord`. In a capture, `hipEventRecordExternal` adds a node that records the event.
#[entry]
fn hipEventRecordWithFlags(
    runtime: &'static Runtime,
    event: hipEvent_t,
    #[default(0)] stream: hipStream_t,
    #[default(0)] flags: c_uint,
) -> Result {
    ensure!(flags <= hipEventRecordExternal, "the flags are not valid");
    let (event, stream) = (Event::get(event)?, Stream::get(runtime, stream)?);
    if flags == hipEventRecordExternal { stream.enqueue(Command::Record(event)) } else { stream.record(event) }
}

/// Returns `hipErrorNotReady` unless an event's work is complete.
#[entry]
fn hipEventQuery(event: hipEvent_t) -> Result {
    Event::get(event)?.query()
}

/// Waits for an event's work.
#[entry]
fn hipEventSynchronize(event: hipEvent_t) -> Result {
    let event = Event::get(event)?;
    context::after_wait(event.device, event.synchronize())
}

/// Gives the time between two events, by the device's clock.
#[entry]
fn hipEventElapsedTime(milliseconds: Out<f32>, start: hipEvent_t, stop: hipEvent_t) -> Result {
    milliseconds.required()?.set(Event::get(start)?.milliseconds_until(&*Event::get(stop)?)?)
}
