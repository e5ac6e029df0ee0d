//! Allocation in stream order.

use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::ensure;
use rosehip_core::memory::{self, Pool};
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use std::borrow::Cow;
use std::sync::Arc;

/// These calls have their own code for a stale stream.
fn stream_of(runtime: &'static Runtime, handle: hipStream_t) -> rosehip_core::Result<Arc<Stream>> {
    Stream::get(runtime, handle).map(Cow::into_owned).map_err(|error| error.with_code(hipErrorInvalidHandle))
}

/// Allocates from the current pool of a stream's device.
#[unsafe(no_mangle)]
pub extern "C" fn hipMallocAsync(pointer: Out<*mut c_void>, size: usize, stream: hipStream_t) -> hipError_t {
    entry("hipMallocAsync", |runtime| {
        let stream = stream_of(runtime, stream)?;
        pointer.required()?.set(Pool::current_of(stream.device).allocate(size, &stream)? as _)
    })
}

/// Allocates from a pool.
#[unsafe(no_mangle)]
pub extern "C" fn hipMallocFromPoolAsync(
    pointer: Out<*mut c_void>,
    size: usize,
    pool: hipMemPool_t,
    stream: hipStream_t,
) -> hipError_t {
    entry("hipMallocFromPoolAsync", |runtime| {
        pointer.required()?.set(Pool::get(pool)?.allocate(size, &stream_of(runtime, stream)?)? as _)
    })
}

/// Frees memory after a stream's earlier work, without waiting.
#[unsafe(no_mangle)]
pub extern "C" fn hipFreeAsync(pointer: *mut c_void, stream: hipStream_t) -> hipError_t {
    entry("hipFreeAsync", |runtime| memory::free_async(pointer as usize, &stream_of(runtime, stream)?))
}

/// Makes a pool.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolCreate(pool: Out<hipMemPool_t>, properties: In<hipMemPoolProps>) -> hipError_t {
    entry("hipMemPoolCreate", |_| pool.required()?.set(Pool::create(&properties.get()?)?.handle()))
}

/// Destroys a pool. Its live allocations stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolDestroy(pool: hipMemPool_t) -> hipError_t {
    entry("hipMemPoolDestroy", |_| Pool::get(pool)?.destroy())
}

/// Releases a pool's idle memory, down to a number of bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolTrimTo(pool: hipMemPool_t, keep: usize) -> hipError_t {
    entry("hipMemPoolTrimTo", |_| Pool::get(pool).map(|pool| pool.trim(keep)))
}

/// Gives one of a pool's rules or figures.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolGetAttribute(
    pool: hipMemPool_t,
    attribute: hipMemPoolAttr,
    value: Out<c_void>,
) -> hipError_t {
    entry("hipMemPoolGetAttribute", |_| Pool::get(pool)?.attribute(attribute, value))
}

/// Sets a rule for reuse or the release threshold, or clears a high mark.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolSetAttribute(
    pool: hipMemPool_t,
    attribute: hipMemPoolAttr,
    value: Out<c_void>,
) -> hipError_t {
    entry("hipMemPoolSetAttribute", |_| Pool::get(pool)?.set_attribute(attribute, value.input()))
}

/// Gives a device's access to a pool.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolGetAccess(
    flags: Out<hipMemAccessFlags>,
    pool: hipMemPool_t,
    location: Out<hipMemLocation>,
) -> hipError_t {
    entry("hipMemPoolGetAccess", |runtime| {
        let device =
            runtime.location(location.input().get()?).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        flags.set(Pool::get(pool)?.access(device))
    })
}

/// Gives peer devices access to a pool.
#[unsafe(no_mangle)]
pub extern "C" fn hipMemPoolSetAccess(pool: hipMemPool_t, list: In<hipMemAccessDesc>, count: usize) -> hipError_t {
    entry("hipMemPoolSetAccess", |runtime| {
        let (pool, list) = (Pool::get(pool)?, list.required()?);
        ensure!(count <= runtime.devices.len(), hipErrorInvalidDevice, "there are more entries than devices");
        list.slice(count)?.iter().try_for_each(|wanted| pool.set_access(wanted))
    })
}

/// Gives a device's default pool.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetDefaultMemPool(pool: Out<hipMemPool_t>, device: c_int) -> hipError_t {
    entry("hipDeviceGetDefaultMemPool", |runtime| {
        pool.required()?.set(Pool::default_of(runtime.device(device)?).handle())
    })
}

/// Gives the pool that `hipMallocAsync` uses on a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceGetMemPool(pool: Out<hipMemPool_t>, device: c_int) -> hipError_t {
    entry("hipDeviceGetMemPool", |runtime| {
        let device = runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?;
        pool.set(Pool::current_of(device).handle())
    })
}

/// Chooses the pool that `hipMallocAsync` uses on a device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDeviceSetMemPool(device: c_int, pool: hipMemPool_t) -> hipError_t {
    entry("hipDeviceSetMemPool", |runtime| {
        Pool::get(pool)?.make_current(runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?)
    })
}
