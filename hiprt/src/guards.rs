//! What every call does: start the runtime, contain panics, log a failure and record the thread's last error.

use rosehip_abi::*;
use rosehip_core::float_mode::DefaultFloatMode;
use rosehip_core::rtc::{Failure, Outcome};
use rosehip_core::runtime::Runtime;
use rosehip_core::{Error, Result, context, process, trace};
use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

thread_local! {
    pub static LAST_ERROR: Cell<hipError_t> = const { Cell::new(hipSuccess) };
    pub static LAST_RESULT: Cell<hipError_t> = const { Cell::new(hipSuccess) };
}

fn start_logging() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let filter = std::env::var("ROSEHIP_LOG").ok().filter(|filter| !filter.is_empty());
        _ = env_logger::Builder::new()
            .parse_filters(filter.as_deref().unwrap_or("error"))
            .format(|out, record| writeln!(out, "rosehip: {}", record.args()))
            .try_init();
    });
}

pub fn start() -> &'static Runtime {
    context::start(|| {
        start_logging();
        crate::backends::discover()
    })
}

pub fn with_device(name: &str, call: impl FnOnce(&'static Runtime) -> Result) -> hipError_t {
    without_device(name, || {
        if process::is_forked() {
            let reason = "HIP was started before this process was forked: fork before the first call, or use exec";
            return Err(Error::loud(hipErrorNotInitialized, reason));
        }
        let runtime = start();
        if runtime.devices.is_empty() {
            static EXPLAINED: Once = Once::new();
            EXPLAINED.call_once(|| log::error!("{}", runtime.why_no_device()));
            return Err(Error::new(hipErrorNoDevice, "there is no usable device"));
        }
        context::validate_checks()?;
        let _span = trace::span("call", name);
        call(runtime)
    })
}

pub fn without_device(name: &str, call: impl FnOnce() -> Result) -> hipError_t {
    let _mode = DefaultFloatMode::enter();
    let result = catch_unwind(AssertUnwindSafe(call));
    let code = match result.unwrap_or_else(|_| Err(Error::loud(hipErrorUnknown, "Rosehip itself has a fault"))) {
        Ok(()) => hipSuccess,
        // It is an answer, and not a failure.
        Err(error) if error.code == hipErrorNotReady => error.code,
        Err(error) => fail(name, &error),
    };
    LAST_RESULT.set(code);
    code
}

#[cold]
fn fail(name: &str, error: &Error) -> hipError_t {
    start_logging();
    let level = if error.loud { log::Level::Error } else { log::Level::Warn };
    log::log!(level, "{name}: {} ({})", error.reason, crate::errors::name(error.code).to_string_lossy());
    LAST_ERROR.set(error.code);
    error.code
}

pub fn unsupported(reason: &'static str) -> Result {
    Err(Error::loud(hipErrorNotSupported, reason))
}

/// hipRTC needs no device, and keeps no last error.
pub fn rtc(name: &str, call: impl FnOnce() -> Outcome) -> hiprtcResult {
    start_logging();
    let outcome = catch_unwind(AssertUnwindSafe(call));
    let Err(Failure(code, reason)) = outcome.unwrap_or(Err(Failure(HIPRTC_ERROR_INTERNAL_ERROR, String::new()))) else {
        return HIPRTC_SUCCESS;
    };
    // A linker has no log for the program to print.
    let loud = code == HIPRTC_ERROR_LINKING || code == HIPRTC_ERROR_INTERNAL_ERROR;
    log::log!(if loud { log::Level::Error } else { log::Level::Warn }, "{name}: {}", reason.trim_end());
    code
}
