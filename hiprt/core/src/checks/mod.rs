//! The host's part of `ROSEHIP_CHECK`, below the layers that allocate and launch. `rosehip_codegen::checks` is the kernel's.

mod callers;
mod log;
mod shadow;
mod tracked;

pub use callers::{Callers, Frame};
pub use log::{Line, Memory, Report, Side, finish, publish};
pub use tracked::{Snapshot, Tracked, What, note_written, snapshot, track, untrack};

use crate::device::Device;
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_image::checks::Checks;
use std::sync::{LazyLock, Once};

struct Setting {
    checks: Checks,
    /// Each was named, and none is only part of `all`.
    named: Checks,
}

static SETTING: LazyLock<Result<Setting>> =
    LazyLock::new(|| read(&std::env::var_os("ROSEHIP_CHECK").unwrap_or_default().to_string_lossy()));

/// Those that keep shadows in the host's memory.
const SHADOWED: Checks = Checks::RACE.union(Checks::INIT);

fn read(list: &str) -> Result<Setting> {
    let mut setting = Setting { checks: Checks::empty(), named: Checks::empty() };
    for word in list.split([',', ' ']).filter(|word| !word.is_empty()) {
        let unknown = || {
            Error::loud(
                hipErrorInvalidValue,
                format!("ROSEHIP_CHECK names {word}, and not all, memory, race, sync or init"),
            )
        };
        if word == "all" {
            setting.checks = Checks::all();
        } else {
            setting.named |=
                Checks::all().iter_names().find(|(name, _)| name.to_lowercase() == word).ok_or_else(unknown)?.1;
        }
    }
    setting.checks |= setting.named;
    Ok(setting)
}

/// Refuses a variable that names no check.
pub fn validate() -> Result {
    SETTING.as_ref().map(drop).map_err(Error::clone)
}

#[inline]
pub fn wanted() -> Checks {
    SETTING.as_ref().map_or(Checks::empty(), |setting| setting.checks)
}

/// Whether allocations are tracked.
#[inline]
pub fn are_on() -> bool {
    !wanted().is_empty()
}

/// Those that a device's kernels get, in the block form or in another.
pub fn of(device: &Device, is_block_form: bool) -> Result<Checks> {
    let setting = SETTING.as_ref().map_err(Error::clone)?;
    if is_block_form && device.properties().in_process || !setting.checks.intersects(SHADOWED) {
        return Ok(setting.checks);
    }
    let reason = format!(
        "the checks race and init need the block form on an OpenCL CPU device, and this is {}",
        device.properties().name
    );
    if setting.named.intersects(SHADOWED) {
        return Err(Error::loud(hipErrorNotSupported, reason));
    }
    static TOLD: Once = Once::new();
    TOLD.call_once(|| ::log::error!("ROSEHIP_CHECK=all makes only the checks memory and sync here: {reason}"));
    Ok(setting.checks - SHADOWED)
}

/// Whether a device's new memory is filled with [`POISON`](rosehip_image::checks::POISON).
pub fn poisons(device: &Device) -> bool {
    wanted().contains(Checks::INIT) && device.properties().in_process
}

/// The unused bytes that follow a block of this size.
#[inline]
pub fn red_zone(size: usize) -> usize {
    if are_on() { (size / 8).clamp(256, 1 << 20) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_names_checks() {
        let checks = |list| read(list).map(|setting| setting.checks).map_err(|error| error.reason.into_owned());
        assert_eq!(checks(""), Ok(Checks::empty()));
        assert_eq!(checks("race, memory"), Ok(Checks::RACE | Checks::MEMORY));
        assert_eq!(checks("all"), Ok(Checks::all()));
        assert!(checks("memory,leaks").is_err_and(|reason| reason.contains("names leaks")));
    }
}
