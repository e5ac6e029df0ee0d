//! Streams.

use crate::guards::with_device;
use rosehip_abi::*;
use rosehip_core::context;
use rosehip_core::graph::Operation;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Event;
use rosehip_core::stream::{Command, GREATEST_PRIORITY, HostCall, LEAST_PRIORITY, Role, Stream, ValueOp};
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;

/// Makes a stream that is ordered with the null stream.
#[entry]
fn hipStreamCreate(runtime: &'static Runtime, stream: Out<hipStream_t>) -> Result {
    stream.required()?.set(Stream::create(runtime.current(), hipStreamDefault, 0)?.handle())
}

/// Makes a stream, which `hipStreamNonBlocking` frees from the null stream's order.
#[entry]
fn hipStreamCreateWithFlags(runtime: &'static Runtime, stream: Out<hipStream_t>, flags: c_uint) -> Result {
    stream.required()?.set(Stream::create(runtime.current(), flags, 0)?.handle())
}

/// Makes a stream with a priority, which is a hint to the driver.
#[entry]
fn hipStreamCreateWithPriority(
    runtime: &'static Runtime,
    stream: Out<hipStream_t>,
    flags: c_uint,
    priority: c_int,
) -> Result {
    stream.required()?.set(Stream::create(runtime.current(), flags, priority)?.handle())
}

/// Gives the range of priorities, from 1 to the most urgent, -1.
#[entry]
fn hipDeviceGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) -> Result {
    least.set_if_wanted(LEAST_PRIORITY);
    greatest.set_if_wanted(GREATEST_PRIORITY);
    Ok(())
}

/// Gives a bit for each compute unit, since every stream uses them all.
#[entry]
fn hipExtStreamGetCUMask(runtime: &'static Runtime, stream: hipStream_t, words: u32, mask: Out<u32>) -> Result {
    let units = Stream::get(runtime, stream)?.device.properties().compute_units;
    ensure!(words >= units.div_ceil(32), "there is no room for the mask");
    Ok(mask.set_all((0..units.div_ceil(32)).map(|word| u32::MAX >> 32u32.saturating_sub(units - 32 * word)))?)
}

/// Makes a stream. The mask is a hint that no driver takes, so the stream uses every compute unit.
#[entry]
fn hipExtStreamCreateWithCUMask(
    runtime: &'static Runtime,
    stream: Out<hipStream_t>,
    words: u32,
    mask: In<u32>,
) -> Result {
    ensure!(words > 0 && !mask.is_null(), "the mask is empty");
    stream.required()?.set(Stream::create(runtime.current(), hipStreamDefault, 0)?.handle())
}

/// Waits for a stream's work, and destroys it.
#[entry]
fn hipStreamDestroy(runtime: &'static Runtime, stream: hipStream_t) -> Result {
    let stream = Stream::get(runtime, stream)?;
    ensure!(stream.role == Role::User, hipErrorInvalidHandle, "a default stream cannot be destroyed");
    stream.destroy()
}

/// Returns `hipErrorNotReady` unless all of a stream's work is complete.
#[entry(per_thread)]
fn hipStreamQuery(runtime: &'static Runtime, stream: hipStream_t) -> Result {
    Stream::get(runtime, stream)?.query()
}

/// Waits for a stream's work, and delivers what it printed.
#[entry(per_thread)]
fn hipStreamSynchronize(runtime: &'static Runtime, stream: hipStream_t) -> Result {
    let stream = Stream::get(runtime, stream)?;
    context::after_wait(stream.device, stream.synchronize())
}

/// Makes a stream's later work wait for an event, which may be on another device.
#[entry(per_thread)]
fn hipStreamWaitEvent(
    runtime: &'static Runtime,
    stream: hipStream_t,
    event: hipEvent_t,
    #[default(0)] flags: c_uint,
) -> Result {
    let stream = Stream::get(runtime, stream).map_err(|error| error.with_code(hipErrorInvalidHandle))?;
    let event = Event::get(event)?;
    let external = flags == hipEventWaitExternal && stream.is_capturing();
    ensure!(flags == hipEventWaitDefault || external, "the flags are not valid");
    if external { stream.enqueue(Command::Wait(event)) } else { stream.wait_event(event) }
}

/// Gives a stream's flags.
#[entry(per_thread)]
fn hipStreamGetFlags(runtime: &'static Runtime, stream: hipStream_t, flags: Out<c_uint>) -> Result {
    flags.required()?.set(Stream::get(runtime, stream)?.flags)
}

/// Gives a stream's priority.
#[entry(per_thread)]
fn hipStreamGetPriority(runtime: &'static Runtime, stream: hipStream_t, priority: Out<c_int>) -> Result {
    priority.required()?.set(Stream::get(runtime, stream)?.hints.lock().priority)
}

/// Gives a number that no other stream of the process has had.
#[entry]
fn hipStreamGetId(runtime: &'static Runtime, stream: hipStream_t, identifier: Out<c_ulonglong>) -> Result {
    identifier.set(Stream::get(runtime, stream)?.handle() as c_ulonglong)
}

/// Gives one of a stream's attributes.
#[entry]
fn hipStreamGetAttribute(
    runtime: &'static Runtime,
    stream: hipStream_t,
    attribute: hipLaunchAttributeID,
    value: Out<hipLaunchAttributeValue>,
) -> Result {
    value.set(Stream::get(runtime, stream)?.hints.lock().get(attribute)?)
}

/// Remembers one of a stream's attributes, all of which are hints.
#[entry(no_effect)]
fn hipStreamSetAttribute(
    runtime: &'static Runtime,
    stream: hipStream_t,
    attribute: hipLaunchAttributeID,
    value: In<hipLaunchAttributeValue>,
) -> Result {
    Stream::get(runtime, stream)?.hints.lock().set(attribute, value)
}

/// Gives a stream another's attributes.
#[entry(no_effect)]
fn hipStreamCopyAttributes(runtime: &'static Runtime, stream: hipStream_t, from: hipStream_t) -> Result {
    let hints = *Stream::get(runtime, from)?.hints.lock();
    *Stream::get(runtime, stream)?.hints.lock() = hints;
    Ok(())
}

/// Gives a stream's device.
#[entry]
fn hipStreamGetDevice(runtime: &'static Runtime, stream: hipStream_t, device: Out<hipDevice_t>) -> Result {
    device.required()?.set(Stream::get(runtime, stream)?.device.ordinal())
}

/// Returns a stream's device, or -1.
#[entry]
fn hipGetStreamDeviceId(stream: hipStream_t) -> c_int {
    let mut device = -1;
    with_device(NAME, |runtime| Stream::get(runtime, stream).map(|stream| device = stream.device.ordinal()));
    device
}

/// Calls a function on another thread, in stream order.
#[entry(per_thread)]
fn hipStreamAddCallback(
    runtime: &'static Runtime,
    stream: hipStream_t,
    callback: hipStreamCallback_t,
    data: *mut c_void,
    flags: c_uint,
) -> Result {
    let callback = callback.filter(|_| flags == 0).ok_or(Error::invalid("the callback is null, or has flags"))?;
    let (handle, data) = (stream as usize, data as usize);
    // SAFETY: the program gave this function and its argument to be called together.
    Stream::get(runtime, stream)?.add_callback(move || unsafe { callback(handle as _, hipSuccess, data as _) })
}

/// Calls a function on another thread, in stream order. It can be captured.
#[entry(per_thread)]
fn hipLaunchHostFunc(
    runtime: &'static Runtime,
    stream: hipStream_t,
    function: hipHostFn_t,
    data: *mut c_void,
) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Host(HostCall::new(function, data)?))
}

/// Writes a 32-bit word in stream order.
#[entry]
fn hipStreamWriteValue32(
    runtime: &'static Runtime,
    stream: hipStream_t,
    address: *mut c_void,
    value: u32,
    _flags: c_uint,
) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::write(address, 4, value.into())?]))
}

/// Writes a 64-bit word in stream order.
#[entry]
fn hipStreamWriteValue64(
    runtime: &'static Runtime,
    stream: hipStream_t,
    address: *mut c_void,
    value: u64,
    _flags: c_uint,
) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::write(address, 8, value)?]))
}

/// Makes a stream wait until a 32-bit word meets a condition.
#[entry]
fn hipStreamWaitValue32(
    runtime: &'static Runtime,
    stream: hipStream_t,
    address: *mut c_void,
    value: u32,
    condition: c_uint,
    #[default(0xFFFFFFFF)] mask: u32,
) -> Result {
    let wait = ValueOp::wait(address, 4, value.into(), condition, mask.into())?;
    Stream::get(runtime, stream)?.enqueue(Command::Values(vec![wait]))
}

/// Makes a stream wait until a 64-bit word meets a condition.
#[entry]
fn hipStreamWaitValue64(
    runtime: &'static Runtime,
    stream: hipStream_t,
    address: *mut c_void,
    value: u64,
    condition: c_uint,
    #[default(0xFFFFFFFFFFFFFFFF)] mask: u64,
) -> Result {
    Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::wait(address, 8, value, condition, mask)?]))
}

/// Enqueues several writes of words and waits for them.
#[entry]
fn hipStreamBatchMemOp(
    runtime: &'static Runtime,
    stream: hipStream_t,
    count: c_uint,
    operations: Out<hipStreamBatchMemOpParams>,
    flags: c_uint,
) -> Result {
    let batch = hipBatchMemOpNodeParams { count, paramArray: operations.address() as _, flags, ..Default::default() };
    // SAFETY: the description is a local, and its list is the caller's.
    let (stream, batch) = (Stream::get(runtime, stream)?, Operation::batch(unsafe { In::new(&batch) })?);
    batch.enqueue(&stream)
}
