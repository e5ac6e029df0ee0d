//! What concerns every layer: starting the runtime, and waiting for, limiting or resetting a whole device.

use crate::code::{self, Module};
use crate::device::{Device, Settings};
use crate::float_mode::DefaultFloatMode;
use crate::runtime::Runtime;
use crate::stream::{self, Stream};
use crate::{Result, checks, ensure, graph, ipc, memory, pool, process, sessions, texture, trace};
use rosehip_abi::*;
use rosehip_backend::Discovery;

pub fn start(discover: impl FnOnce() -> Discovery) -> &'static Runtime {
    Runtime::get_or_start(|| {
        let _mode = DefaultFloatMode::enter();
        process::watch_for_forks();
        let runtime = Runtime::new(discover());
        stream::finish_work_at_exit();
        trace::start();
        runtime
    })
}

/// Refuses a value of `ROSEHIP_CHECK` that names no check. The program would otherwise seem to have passed it.
#[inline]
pub fn validate_checks() -> Result {
    checks::validate()
}

/// Follows a wait that the program asked for, which is when pools give back what they do not need.
pub fn after_wait(device: &Device, result: Result) -> Result {
    pool::release_unused(device);
    result
}

pub fn synchronize(device: &Device) -> Result {
    if sessions::any_capture() {
        stream::on_device(device, Stream::is_capturing).iter().try_for_each(|stream| stream.refuse_capture())?;
        sessions::refuse_during_capture()?;
    }
    after_wait(device, stream::drain_device(device)?)
}

pub fn set_limit(device: &Device, limit: hipLimit_t, value: usize) -> Result {
    match limit {
        hipLimitStackSize => ensure!(value <= 128 << 10, "a thread's stack is at most 128 KiB"),
        hipLimitPrintfFifoSize => {
            ensure!(value < 1 << 31, "the printf buffer must be under 2 GiB");
            // A stream changes its buffer only while no kernel writes to it.
            stream::drain_device(device)??;
        }
        hipLimitMallocHeapSize if value != device.limit(limit)? => {
            ensure!(value <= device.properties().memory_bytes, "the heap is larger than the device's memory");
            ensure!(!code::heap::is_in_use(device), "a kernel has already used the heap");
        }
        _ => {}
    }
    *device.settings.lock().limit(limit)? = value;
    Ok(())
}

/// Frees everything that the program made on the device, and gives its variables their initial values.
pub fn reset(device: &'static Device) -> Result {
    // A fault in earlier work is one of the things that a reset clears.
    _ = stream::drain_device(device)?;
    stream::reset(device);
    texture::destroy_all(device);
    ipc::close_all(device);
    pool::reset(device);
    memory::free_all(device);
    graph::memory::reset(device);
    code::heap::reset(device);
    *device.settings.lock() = Settings::default();
    // Static destructors often end with a reset, when no kernel can run again.
    if process::require_drivers().is_ok() { code::reset_variables(device) } else { Ok(()) }
}

/// Unloads a library's module. At exit that would only cost time, and fail launches from later destructors.
///
/// It does not wait: `dlclose` holds the loader's lock, and a driver may take that lock to start a kernel.
pub fn unregister_module(handle: hipModule_t) -> Result {
    if process::is_ending() || process::is_forked() {
        return Ok(());
    }
    let module = Module::get(handle)?;
    let functions = module.forget();
    if module.is_in_use() {
        stream::on_any_device(Stream::is_unsettled).for_each(|stream| stream.keep((module.clone(), functions.clone())));
    }
    Ok(())
}
