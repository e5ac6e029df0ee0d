//! The AMD GPU that every device passes for.

use super::warp_size;
use std::ffi::c_int;

pub struct Architecture {
    pub name: &'static str,
    pub major: c_int,
    pub minor: c_int,
}

/// A GPU with the program's warps that build systems know, and that has no matrix instructions. Device code is
/// built with its macros, so the host and device halves of ROCm's libraries agree on their tuning.
pub fn architecture() -> Architecture {
    match warp_size() {
        64 => Architecture { name: "gfx906", major: 9, minor: 0 },
        _ => Architecture { name: "gfx1030", major: 10, minor: 3 },
    }
}
