//! Settings that Intel's CPU driver reads only from the environment, as it makes the process's first context.

use crate::intel_avx512;
use crate::quirks::Quirks;
use parking_lot::Mutex;
use std::env;
use std::ffi::OsString;

const LLVM_OPTIONS: &str = "CL_CONFIG_LLVM_OPTIONS";
pub const TARGET: &str = "CL_CONFIG_CPU_TARGET_ARCH";
pub const AVX_2: &str = "core-avx2";

/// Runs the call that makes a context.
pub fn while_set<T>(quirks: &Quirks, create_context: impl FnOnce() -> T) -> T {
    static CHANGING: Mutex<()> = Mutex::new(());
    let _changing = CHANGING.lock();
    let options = quirks.has_faulty_pass.then(|| (LLVM_OPTIONS, without_the_pass()));
    let picks_target = quirks.intel_cpu_compiler && env::var_os(TARGET).is_none() && stalls_on_sse4a();
    let set = |(name, value): (&'static str, OsString)| {
        let given = env::var_os(name);
        // SAFETY: a race needs another thread to be in `getenv` just as the first device opens. The driver has no other
        // way to be told.
        unsafe { env::set_var(name, value) };
        (name, given)
    };
    let changed: Vec<_> = options.into_iter().chain(picks_target.then(|| (TARGET, AVX_2.into()))).map(set).collect();
    let result = create_context();
    for (name, given) in changed {
        // SAFETY: as above. A child process may load another version, so no setting may stay.
        unsafe { given.map_or_else(|| env::remove_var(name), |given| env::set_var(name, given)) };
    }
    result
}

fn without_the_pass() -> OsString {
    let mut options = env::var_os(LLVM_OPTIONS).unwrap_or_default();
    if !options.to_string_lossy().contains(intel_avx512::OPTION) {
        options.push(format!(" {}", intel_avx512::OPTION));
    }
    options
}

/// Building for an AMD processor, the driver makes some permutes with SSE4a's `extrq` and `insertq`. Those have no VEX
/// form, and among AVX instructions each stalls a Zen 3 for 100 ns. Without AVX-512, a build for Haswell loses nothing.
/// A Zen 5, which has that, does not stall.
fn stalls_on_sse4a() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("sse4a")
        && is_x86_feature_detected!("avx2")
        && !is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
