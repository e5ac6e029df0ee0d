//! Streams.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::event::Event;
use rosehip_core::graph::Operation;
use rosehip_core::stream::{Command, GREATEST_PRIORITY, HostCall, LEAST_PRIORITY, Role, Stream, ValueOp};
use rosehip_core::{Error, ensure};

/// Makes a stream that is ordered with the null stream.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreate(stream: Out<hipStream_t>) -> hipError_t {
    entry("hipStreamCreate", |runtime| {
        stream.required()?.set(Stream::create(runtime.current(), hipStreamDefault, 0)?.handle())
    })
}

/// Makes a stream, which `hipStreamNonBlocking` frees from the null stream's order.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreateWithFlags(stream: Out<hipStream_t>, flags: c_uint) -> hipError_t {
    entry("hipStreamCreateWithFlags", |runtime| {
        stream.required()?.set(Stream::create(runtime.current(), flags, 0)?.handle())
    })
}

/// Makes a stream with a priority, which is a hint to the driver.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamCreateWithPriority(stream: Out<hipStream_t>, flags: c_uint, priority: c_int) -> hipError_t {
    entry("hipStreamCreateWithPriority", |runtime| {
        stream.required()?.set(Stream::create(runtime.current(), flags, priority)?.handle())
    })
}

/// Gives the range of priorities, from 1 to the most urgent, -1.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) -> hipError_t {
    entry("hipDeviceGetStreamPriorityRange", |_| {
        least.set_if_wanted(LEAST_PRIORITY);
        greatest.set_if_wanted(GREATEST_PRIORITY);
        Ok(())
    })
}

/// Gives a bit for each compute unit, since every stream uses them all.
#[unsafe(no_mangle)]
pub extern "C" fn hipExtStreamGetCUMask(stream: hipStream_t, words: u32, mask: Out<u32>) -> hipError_t {
    entry("hipExtStreamGetCUMask", |runtime| {
        let units = Stream::get(runtime, stream)?.device.properties().compute_units;
        ensure!(words >= units.div_ceil(32), "there is no room for the mask");
        Ok(mask.set_all((0..units.div_ceil(32)).map(|word| u32::MAX >> 32u32.saturating_sub(units - 32 * word)))?)
    })
}

/// Makes a stream. The mask is a hint that no driver takes, so the stream uses every compute unit.
#[unsafe(no_mangle)]
pub extern "C" fn hipExtStreamCreateWithCUMask(stream: Out<hipStream_t>, words: u32, mask: In<u32>) -> hipError_t {
    entry("hipExtStreamCreateWithCUMask", |runtime| {
        ensure!(words > 0 && !mask.is_null(), "the mask is empty");
        stream.required()?.set(Stream::create(runtime.current(), hipStreamDefault, 0)?.handle())
    })
}

/// Waits for a stream's work, and destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamDestroy(stream: hipStream_t) -> hipError_t {
    entry("hipStreamDestroy", |runtime| {
        let stream = Stream::get(runtime, stream)?;
        ensure!(stream.role == Role::User, hipErrorInvalidHandle, "a default stream cannot be destroyed");
        stream.destroy()
    })
}

/// Returns `hipErrorNotReady` unless all of a stream's work is complete.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamQuery(stream: hipStream_t) -> hipError_t {
    entry("hipStreamQuery", |runtime| Stream::get(runtime, stream)?.query())
}

/// Waits for a stream's work, and delivers what it printed.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t {
    entry("hipStreamSynchronize", |runtime| Stream::get(runtime, stream)?.synchronize())
}

/// Makes a stream's later work wait for an event, which may be on another device.
/// In C++, `flags = 0`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> hipError_t {
    entry("hipStreamWaitEvent", |runtime| {
        let stream = Stream::get(runtime, stream).map_err(|error| error.with_code(hipErrorInvalidHandle))?;
        let event = Event::get(event)?;
        let external = flags == hipEventWaitExternal && stream.capture().is_some();
        ensure!(flags == hipEventWaitDefault || external, "the flags are not valid");
        if external { stream.enqueue(Command::Wait(event)) } else { stream.wait_event(event) }
    })
}

/// Gives a stream's flags.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetFlags(stream: hipStream_t, flags: Out<c_uint>) -> hipError_t {
    entry("hipStreamGetFlags", |runtime| flags.required()?.set(Stream::get(runtime, stream)?.flags))
}

/// Gives a stream's priority.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetPriority(stream: hipStream_t, priority: Out<c_int>) -> hipError_t {
    entry("hipStreamGetPriority", |runtime| priority.required()?.set(Stream::get(runtime, stream)?.priority))
}

/// Gives a stream's device.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetDevice(stream: hipStream_t, device: Out<hipDevice_t>) -> hipError_t {
    entry("hipStreamGetDevice", |runtime| device.required()?.set(Stream::get(runtime, stream)?.device.ordinal()))
}

/// Returns a stream's device, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn hipGetStreamDeviceId(stream: hipStream_t) -> c_int {
    let mut device = -1;
    entry("hipGetStreamDeviceId", |runtime| {
        Stream::get(runtime, stream).map(|stream| device = stream.device.ordinal())
    });
    device
}

/// Calls a function on another thread, in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamAddCallback(
    stream: hipStream_t,
    callback: hipStreamCallback_t,
    data: *mut c_void,
    flags: c_uint,
) -> hipError_t {
    entry("hipStreamAddCallback", |runtime| {
        let callback = callback.filter(|_| flags == 0).ok_or(Error::invalid("the callback is null, or has flags"))?;
        let (handle, data) = (stream as usize, data as usize);
        // SAFETY: the program gave this function and its argument to be called together.
        Stream::get(runtime, stream)?.add_callback(move || unsafe { callback(handle as _, hipSuccess, data as _) })
    })
}

/// Calls a function on another thread, in stream order. It can be captured.
#[unsafe(no_mangle)]
pub extern "C" fn hipLaunchHostFunc(stream: hipStream_t, function: hipHostFn_t, data: *mut c_void) -> hipError_t {
    entry("hipLaunchHostFunc", |runtime| {
        Stream::get(runtime, stream)?.enqueue(Command::Host(HostCall::new(function, data)?))
    })
}

/// Writes a 32-bit word in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWriteValue32(
    stream: hipStream_t,
    address: *mut c_void,
    value: u32,
    _flags: c_uint,
) -> hipError_t {
    entry("hipStreamWriteValue32", |runtime| {
        Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::write(address, 4, value.into())?]))
    })
}

/// Writes a 64-bit word in stream order.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWriteValue64(
    stream: hipStream_t,
    address: *mut c_void,
    value: u64,
    _flags: c_uint,
) -> hipError_t {
    entry("hipStreamWriteValue64", |runtime| {
        Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::write(address, 8, value)?]))
    })
}

/// Makes a stream wait until a 32-bit word meets a condition.
/// In C++, `mask = 0xFFFFFFFF`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitValue32(
    stream: hipStream_t,
    address: *mut c_void,
    value: u32,
    condition: c_uint,
    mask: u32,
) -> hipError_t {
    entry("hipStreamWaitValue32", |runtime| {
        let wait = ValueOp::wait(address, 4, value.into(), condition, mask.into())?;
        Stream::get(runtime, stream)?.enqueue(Command::Values(vec![wait]))
    })
}

/// Makes a stream wait until a 64-bit word meets a condition.
/// In C++, `mask = 0xFFFFFFFFFFFFFFFF`.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamWaitValue64(
    stream: hipStream_t,
    address: *mut c_void,
    value: u64,
    condition: c_uint,
    mask: u64,
) -> hipError_t {
    entry("hipStreamWaitValue64", |runtime| {
        Stream::get(runtime, stream)?.enqueue(Command::Values(vec![ValueOp::wait(address, 8, value, condition, mask)?]))
    })
}

/// Enqueues several writes of words and waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBatchMemOp(
    stream: hipStream_t,
    count: c_uint,
    operations: Out<hipStreamBatchMemOpParams>,
    flags: c_uint,
) -> hipError_t {
    entry("hipStreamBatchMemOp", |runtime| {
        let batch =
            hipBatchMemOpNodeParams { count, paramArray: operations.address() as _, flags, ..Default::default() };
        // SAFETY: the description is a local, and its list is the caller's.
        let (stream, batch) = (Stream::get(runtime, stream)?, Operation::batch(unsafe { In::new(&batch) })?);
        match stream.capture() {
            Some(capture) => capture.add_operation(&stream, batch),
            None => stream.enqueue(batch.command),
        }
    })
}
