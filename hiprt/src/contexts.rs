//! Contexts. As on AMD's platform, each device has exactly one.

use crate::devices::{check_banks, check_cache, set_flags};
use rosehip_abi::*;
use rosehip_core::context;
use rosehip_core::runtime::Runtime;
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;

/// Pushes a device's context onto the calling thread's stack.
#[entry]
fn hipCtxCreate(runtime: &'static Runtime, context: Out<hipCtx_t>, flags: c_uint, device: hipDevice_t) -> Result {
    let (context, device) =
        (context.required()?, runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?);
    set_flags(device, flags)?;
    // Unlike `hipSetDeviceFlags`, this keeps those that have no effect too.
    device.settings.lock().flags = flags;
    runtime.push_context(device)?;
    context.set(device.context())
}

/// Pops a context if it is current. The device's memory stays.
#[entry]
fn hipCtxDestroy(runtime: &'static Runtime, context: hipCtx_t) -> Result {
    if runtime.context(context).map_err(|error| error.with_code(hipErrorInvalidValue))? == runtime.current() {
        _ = runtime.pop_context();
    }
    Ok(())
}

/// Makes a context current, above the one that was.
#[entry]
fn hipCtxPushCurrent(runtime: &'static Runtime, context: hipCtx_t) -> Result {
    runtime.push_context(runtime.context(context)?)
}

/// Returns to the context that was current before the last push.
#[entry]
fn hipCtxPopCurrent(runtime: &'static Runtime, context: Out<hipCtx_t>) -> Result {
    runtime.pop_context().map(|device| context.set_if_wanted(device.context()))
}

/// Replaces the current context, or with null, pops it.
#[entry]
fn hipCtxSetCurrent(runtime: &'static Runtime, context: hipCtx_t) -> Result {
    if context.is_null() {
        _ = runtime.pop_context();
    } else {
        runtime.set_current(runtime.context(context)?);
    }
    Ok(())
}

/// Gives the current device's context.
#[entry]
fn hipCtxGetCurrent(runtime: &'static Runtime, context: Out<hipCtx_t>) -> Result {
    context.set(runtime.current().context())
}

/// Gives the current context's device.
#[entry]
fn hipCtxGetDevice(runtime: &'static Runtime, device: Out<hipDevice_t>) -> Result {
    device.set(runtime.current().ordinal())
}

/// Gives the release of HIP that Rosehip provides.
#[entry]
fn hipCtxGetApiVersion(runtime: &'static Runtime, context: hipCtx_t, version: Out<c_uint>) -> Result {
    runtime.context(context)?;
    version.set(rosehip_core::properties::VERSION as c_uint)
}

/// Gives the current context's cache preference.
#[entry]
fn hipCtxGetCacheConfig(runtime: &'static Runtime, config: Out<hipFuncCache_t>) -> Result {
    config.set(runtime.current().settings.lock().cache)
}

/// Remembers a cache preference, which is a hint.
#[entry(no_effect)]
fn hipCtxSetCacheConfig(runtime: &'static Runtime, config: hipFuncCache_t) -> Result {
    check_cache(config).map(|config| runtime.current().settings.lock().cache = config)
}

/// Gives the current context's size of shared memory banks.
#[entry]
fn hipCtxGetSharedMemConfig(runtime: &'static Runtime, config: Out<hipSharedMemConfig>) -> Result {
    config.set(runtime.current().settings.lock().shared_banks)
}

/// Checks a size of shared memory banks, which stays at four bytes.
#[entry(no_effect)]
fn hipCtxSetSharedMemConfig(config: hipSharedMemConfig) -> Result {
    check_banks(config).map(drop)
}

/// Waits for all the work in the current context.
#[entry]
fn hipCtxSynchronize(runtime: &'static Runtime) -> Result {
    context::synchronize(runtime.current())
}

/// Gives the current context's flags.
#[entry]
fn hipCtxGetFlags(runtime: &'static Runtime, flags: Out<c_uint>) -> Result {
    flags.set(runtime.current().settings.lock().flags)
}

/// Lets the current context's kernels use another's memory.
#[entry]
fn hipCtxEnablePeerAccess(runtime: &'static Runtime, peer: hipCtx_t, flags: c_uint) -> Result {
    ensure!(flags == 0, "the flags must be zero");
    runtime.current().enable_peer(runtime.context(peer)?)
}

/// Undoes `hipCtxEnablePeerAccess`.
#[entry]
fn hipCtxDisablePeerAccess(runtime: &'static Runtime, peer: hipCtx_t) -> Result {
    runtime.current().disable_peer(runtime.context(peer)?)
}

/// Gives a device's context, which lasts as long as the process.
#[entry]
fn hipDevicePrimaryCtxRetain(runtime: &'static Runtime, context: Out<hipCtx_t>, device: hipDevice_t) -> Result {
    context.set(runtime.device(device)?.context())
}

/// Ends a use of a device's context.
#[entry]
fn hipDevicePrimaryCtxRelease(runtime: &'static Runtime, device: hipDevice_t) -> Result {
    runtime.device(device).map(drop)
}

/// `hipDeviceReset`, for any device.
#[entry]
fn hipDevicePrimaryCtxReset(runtime: &'static Runtime, device: hipDevice_t) -> Result {
    context::reset(runtime.device(device)?)
}

/// `hipSetDeviceFlags`, for any device.
#[entry]
fn hipDevicePrimaryCtxSetFlags(runtime: &'static Runtime, device: hipDevice_t, flags: c_uint) -> Result {
    set_flags(runtime.device(device)?, flags)
}

/// Gives a device's flags, and whether it has been used.
#[entry]
fn hipDevicePrimaryCtxGetState(
    runtime: &'static Runtime,
    device: hipDevice_t,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Result {
    let device = runtime.device(device)?;
    flags.set_if_wanted(device.settings.lock().flags);
    active.set_if_wanted(device.is_open().into());
    Ok(())
}
