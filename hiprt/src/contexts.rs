//! Contexts. As on AMD's platform, each device has exactly one.

use crate::devices::{check_banks, check_cache, set_flags};
use crate::entry::entry;
use rosehip_abi::*;
use rosehip_core::ensure;

/// Pushes a device's context onto the calling thread's stack.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxCreate(context: Out<hipCtx_t>, flags: c_uint, device: hipDevice_t) -> hipError_t {
    entry("hipCtxCreate", |runtime| {
        let (context, device) =
            (context.required()?, runtime.device(device).map_err(|error| error.with_code(hipErrorInvalidValue))?);
        set_flags(device, flags)?;
        // Unlike `hipSetDeviceFlags`, this keeps those that have no effect too.
        device.settings.lock().flags = flags;
        runtime.push_context(device)?;
        context.set(device.context())
    })
}

/// Pops a context if it is current. The device's memory stays.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxDestroy(context: hipCtx_t) -> hipError_t {
    entry("hipCtxDestroy", |runtime| {
        if runtime.context(context).map_err(|error| error.with_code(hipErrorInvalidValue))? == runtime.current() {
            _ = runtime.pop_context();
        }
        Ok(())
    })
}

/// Makes a context current, above the one that was.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxPushCurrent(context: hipCtx_t) -> hipError_t {
    entry("hipCtxPushCurrent", |runtime| runtime.push_context(runtime.context(context)?))
}

/// Returns to the context that was current before the last push.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxPopCurrent(context: Out<hipCtx_t>) -> hipError_t {
    entry("hipCtxPopCurrent", |runtime| runtime.pop_context().map(|device| context.set_if_wanted(device.context())))
}

/// Replaces the current context, or with null, pops it.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetCurrent(context: hipCtx_t) -> hipError_t {
    entry("hipCtxSetCurrent", |runtime| {
        if context.is_null() {
            _ = runtime.pop_context();
        } else {
            runtime.set_current(runtime.context(context)?);
        }
        Ok(())
    })
}

/// Gives the current device's context.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetCurrent(context: Out<hipCtx_t>) -> hipError_t {
    entry("hipCtxGetCurrent", |runtime| context.set(runtime.current().context()))
}

/// Gives the current context's device.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetDevice(device: Out<hipDevice_t>) -> hipError_t {
    entry("hipCtxGetDevice", |runtime| device.set(runtime.current().ordinal()))
}

/// Gives the release of HIP that Rosehip provides.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetApiVersion(context: hipCtx_t, version: Out<c_int>) -> hipError_t {
    entry("hipCtxGetApiVersion", |runtime| {
        runtime.context(context)?;
        version.set(rosehip_core::properties::VERSION)
    })
}

/// Gives the current context's cache preference.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetCacheConfig(config: Out<hipFuncCache_t>) -> hipError_t {
    entry("hipCtxGetCacheConfig", |runtime| config.set(runtime.current().settings.lock().cache))
}

/// Remembers a cache preference, which is a hint.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetCacheConfig(config: hipFuncCache_t) -> hipError_t {
    entry("hipCtxSetCacheConfig", |runtime| {
        check_cache(config).map(|config| runtime.current().settings.lock().cache = config)
    })
}

/// Gives the current context's size of shared memory banks.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetSharedMemConfig(config: Out<hipSharedMemConfig>) -> hipError_t {
    entry("hipCtxGetSharedMemConfig", |runtime| config.set(runtime.current().settings.lock().shared_banks))
}

/// Checks a size of shared memory banks, which stays at four bytes.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSetSharedMemConfig(config: hipSharedMemConfig) -> hipError_t {
    entry("hipCtxSetSharedMemConfig", |_| check_banks(config).map(drop))
}

/// Waits for all the work in the current context.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxSynchronize() -> hipError_t {
    entry("hipCtxSynchronize", |runtime| runtime.current().synchronize())
}

/// Gives the current context's flags.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxGetFlags(flags: Out<c_uint>) -> hipError_t {
    entry("hipCtxGetFlags", |runtime| flags.set(runtime.current().settings.lock().flags))
}

/// Lets the current context's kernels use another's memory.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxEnablePeerAccess(peer: hipCtx_t, flags: c_uint) -> hipError_t {
    entry("hipCtxEnablePeerAccess", |runtime| {
        ensure!(flags == 0, "the flags must be zero");
        runtime.current().enable_peer(runtime.context(peer)?)
    })
}

/// Undoes `hipCtxEnablePeerAccess`.
#[unsafe(no_mangle)]
pub extern "C" fn hipCtxDisablePeerAccess(peer: hipCtx_t) -> hipError_t {
    entry("hipCtxDisablePeerAccess", |runtime| runtime.current().disable_peer(runtime.context(peer)?))
}

/// Gives a device's context, which lasts as long as the process.
#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxRetain(context: Out<hipCtx_t>, device: hipDevice_t) -> hipError_t {
    entry("hipDevicePrimaryCtxRetain", |runtime| context.set(runtime.device(device)?.context()))
}

/// Ends a use of a device's context.
#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxRelease(device: hipDevice_t) -> hipError_t {
    entry("hipDevicePrimaryCtxRelease", |runtime| runtime.device(device).map(drop))
}

/// `hipDeviceReset`, for any device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxReset(device: hipDevice_t) -> hipError_t {
    entry("hipDevicePrimaryCtxReset", |runtime| runtime.device(device)?.reset())
}

/// `hipSetDeviceFlags`, for any device.
#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxSetFlags(device: hipDevice_t, flags: c_uint) -> hipError_t {
    entry("hipDevicePrimaryCtxSetFlags", |runtime| set_flags(runtime.device(device)?, flags))
}

/// Gives a device's flags, and whether it has been used.
#[unsafe(no_mangle)]
pub extern "C" fn hipDevicePrimaryCtxGetState(
    device: hipDevice_t,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> hipError_t {
    entry("hipDevicePrimaryCtxGetState", |runtime| {
        let device = runtime.device(device)?;
        flags.set_if_wanted(device.settings.lock().flags);
        active.set_if_wanted(device.is_open().into());
        Ok(())
    })
}
