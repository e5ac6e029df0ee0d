//! The release of ROCm, which `rocm-core/rocm_version.h` declares.

use rosehip_abi::*;
use rosehip_entry_macro::entry;

#[entry]
fn getROCmVersion(major: Out<c_uint>, minor: Out<c_uint>, patch: Out<c_uint>) -> VerErrors {
    let set: Result<(), NullPointer> =
        major.set(ROCM_VERSION_MAJOR).and(minor.set(ROCM_VERSION_MINOR)).and(patch.set(ROCM_VERSION_PATCH));
    if set.is_ok() { VerSuccess } else { VerIncorrectParameters }
}
