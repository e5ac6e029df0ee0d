//! Failures on demand, which a test asks for as it does of the OpenCL layer: see `tests/runtime/parts/faults.h`.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

#[repr(C)]
pub struct Faults {
    countdown: AtomicI64,
    objects: AtomicI64,
    pub refuses_builds: AtomicBool,
    pub refuses_memory: AtomicBool,
}

#[unsafe(export_name = "faults")]
pub static FAULTS: Faults = Faults {
    countdown: AtomicI64::new(0),
    objects: AtomicI64::new(0),
    refuses_builds: AtomicBool::new(false),
    refuses_memory: AtomicBool::new(false),
};

pub fn is_due() -> bool {
    FAULTS.countdown.fetch_sub(1, SeqCst) == 1
}

/// Fails the call, if it is the chosen one.
macro_rules! may_fail {
    () => {
        if $crate::faults::is_due() {
            return level_zero_sys::ZE_RESULT_ERROR_UNKNOWN;
        }
    };
}
pub(crate) use may_fail;

/// Counts as one of the objects that have not been released.
pub struct Counted(());

impl Counted {
    pub fn new() -> Self {
        FAULTS.objects.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        FAULTS.objects.fetch_sub(1, SeqCst);
    }
}
