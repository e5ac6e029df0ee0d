//! Allocation in stream order.

use rosehip_abi::*;
use rosehip_core::pool::{self, Pool};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;
use std::borrow::Cow;
use std::sync::Arc;

/// These calls have their own code for a stale stream.
fn stream_of(runtime: &'static Runtime, handle: hipStream_t) -> rosehip_core::Result<Arc<Stream>> {
    Stream::get(runtime, handle).map(Cow::into_owned).map_err(|error| error.with_code(hipErrorInvalidHandle))
}

/// Allocates from the current pool of a stream's device.
#[entry]
fn hipMallocAsync(runtime: &'static Runtime, pointer: Out<*mut c_void>, size: usize, stream: hipStream_t) -> Result {
    let stream = stream_of(runtime, stream)?;
    pointer.required()?.set(Pool::current_of(stream.device).allocate(size, &stream)? as _)
}

/// Allocates from a pool.
#[entry]
fn hipMallocFromPoolAsync(
    runtime: &'static Runtime,
    pointer: Out<*mut c_void>,
    size: usize,
    pool: hipMemPool_t,
    stream: hipStream_t,
) -> Result {
    pointer.required()?.set(Pool::get(pool)?.allocate(size, &stream_of(runtime, stream)?)? as _)
}

/// Frees memory after a stream's earlier work, without waiting.
#[entry]
fn hipFreeAsync(runtime: &'static Runtime, pointer: *mut c_void, stream: hipStream_t) -> Result {
    pool::free_async(pointer as usize, &stream_of(runtime, stream)?)
}

/// Makes a pool.
#[entry]
fn hipMemPoolCreate(pool: Out<hipMemPool_t>, properties: In<hipMemPoolProps>) -> Result {
    pool.required()?.set(Pool::create(&properties.get()?)?.handle())
}

/// Destroys a pool. Its live allocations stay valid.
#[entry]
fn hipMemPoolDestroy(pool: hipMemPool_t) -> Result {
    Pool::get(pool)?.destroy()
}

/// Releases a pool's idle memory, down to a number of bytes.
#[entry]
fn hipMemPoolTrimTo(pool: hipMemPool_t, keep: usize) -> Result {
    Pool::get(pool).map(|pool| pool.trim(keep))
}

/// Gives one of a pool's rules or figures.
#[entry]
fn hipMemPoolGetAttribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: Out<c_void>) -> Result {
    Pool::get(pool)?.attribute(attribute, value)
}

/// Sets a rule for reuse or the release threshold, or clears a high mark.
#[entry]
fn hipMemPoolSetAttribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: Out<c_void>) -> Result {
    Pool::get(pool)?.set_attribute(attribute, value.input())
}

/// Gives a device's access to a pool.
#[entry]
fn hipMemPoolGetAccess(
    runtime: &'static Runtime,
    flags: Out<hipMemAccessFlags>,
    pool: hipMemPool_t,
    location: Out<hipMemLocation>,
) -> Result {
    let device = runtime.location(location.input().get()?).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    flags.set(Pool::get(pool)?.access(device))
}

/// Gives peer devices access to a pool.
#[entry]
fn hipMemPoolSetAccess(
    runtime: &'static Runtime,
    pool: hipMemPool_t,
    list: In<hipMemAccessDesc>,
    count: usize,
) -> Result {
    let (pool, list) = (Pool::get(pool)?, list.required()?);
    ensure!(count <= runtime.devices.len(), hipErrorInvalidDevice, "there are more entries than devices");
    list.slice(count)?.iter().try_for_each(|wanted| pool.set_access(wanted))
}

/// Gives a device's default pool.
#[entry]
fn hipDeviceGetDefaultMemPool(runtime: &'static Runtime, pool: Out<hipMemPool_t>, device: c_int) -> Result {
    pool.required()?.set(Pool::default_of(runtime.device(device)?).handle())
}

/// Gives the pool that `hipMallocAsync` uses on a device.
#[entry]
fn hipDeviceGetMemPool(runtime: &'static Runtime, pool: Out<hipMemPool_t>, device: c_int) -> Result {
    let device = runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    pool.set(Pool::current_of(device).handle())
}

/// Chooses the pool that `hipMallocAsync` uses on a device.
#[entry]
fn hipDeviceSetMemPool(runtime: &'static Runtime, device: c_int, pool: hipMemPool_t) -> Result {
    Pool::get(pool)?.make_current(runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?)
}
