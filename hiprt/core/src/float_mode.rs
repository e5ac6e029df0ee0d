//! Keeps the host's floating-point mode from kernels and drivers.
//!
//! A CPU driver runs kernels on the calling thread, and on threads that inherit its mode. With the host's traps, an idle
//! lane's division by zero would end the program. With its rounding or its flushing of denormals, results would differ
//! from a GPU's. So each call runs in the default mode.

use std::ffi::{c_int, c_void};

/// Room for the C library's `fenv_t`.
type Environment = [u64; 4];

/// The default `femode_t`, and the bits of one that are flags and not modes.
const DEFAULT_MODE: u64 = if cfg!(target_arch = "x86_64") { 0x1f80 << 32 | 0x037f } else { 0 };
const FLAGS: u64 = if cfg!(target_arch = "x86_64") { 0x3f << 32 } else { 0 };
const FE_DFL_ENV: *const c_void = std::ptr::without_provenance(usize::MAX);

#[link(name = "m")]
unsafe extern "C" {
    fn fegetmode(mode: *mut u64) -> c_int;
    fn fegetenv(environment: *mut Environment) -> c_int;
    fn fesetenv(environment: *const c_void) -> c_int;
}

/// Puts back the thread's own mode and flags when it is dropped.
pub struct DefaultFloatMode(Environment);

impl DefaultFloatMode {
    /// Gives nothing if the thread is in that mode already.
    #[inline]
    pub fn enter() -> Option<Self> {
        let mut mode = 0;
        // SAFETY: there is room for what each call writes, and Rust assumes the default mode.
        unsafe {
            fegetmode(&mut mode);
            (mode & !FLAGS != DEFAULT_MODE).then(|| {
                let mut own = Environment::default();
                fegetenv(&mut own);
                fesetenv(FE_DFL_ENV);
                Self(own)
            })
        }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        // SAFETY: the environment came from `fegetenv`, and only the caller's own code runs in it.
        unsafe { fesetenv(self.0.as_ptr().cast()) };
    }
}
