//! Says which of LLVM's intrinsics a CPU driver can be asked for. Only the releases that the tests run get any, since
//! LLVM changes their parameters now and then.

use crate::intel_settings;
use opencl3::device::Device;
use opencl3::platform::Platform;
use rosehip_backend::Features;

const AVX_2: Features = Features::INTRINSICS;
const AVX_512: Features = AVX_2.union(Features::AVX_512);

pub fn offered(device: &Device, is_intel: bool) -> Features {
    let mut features = if is_intel { of_intel(device) } else { of_pocl(device) }.unwrap_or_default();
    features.set(Features::GATHERS, !features.is_empty() && gathers_fast());
    features
}

/// Its device's version ends with the CPU for which it builds.
fn of_pocl(device: &Device) -> Option<Features> {
    let platform = Platform::new(device.platform().ok()?).version().ok()?;
    (platform.contains("PoCL 7.") && platform.contains("LLVM 19.")).then_some(())?;
    let version = device.version().ok()?;
    let targets = [("-haswell", AVX_2), ("-skylake-avx512", AVX_512)];
    targets.into_iter().find(|(cpu, _)| version.ends_with(cpu)).map(|(_, features)| features)
}

/// Its widths are the CPU's own, even if it has been told to build for another.
fn of_intel(device: &Device) -> Option<Features> {
    device.driver_version().ok()?.starts_with("2026.").then_some(())?;
    let told = std::env::var(intel_settings::TARGET).ok();
    match (told.as_deref(), device.native_vector_width_char().ok()?) {
        (None, 64) => Some(AVX_512),
        (None | Some(intel_settings::AVX_2), 32..) => Some(AVX_2),
        _ => None,
    }
}

/// The microcode against Gather Data Sampling slows a gather several times over, and AMD's were slow before Zen 3.
/// The later CPUs are those with bfloat16, and those that have VAES without AVX-512.
fn gathers_fast() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16")
        || is_x86_feature_detected!("vaes") && !is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
