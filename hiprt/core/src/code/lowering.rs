//! Turns a kernel of an image into SPIR-V for one target.

use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_codegen::checks::Site;
use rosehip_codegen::{Dumps, Refused, Target, stored};
use rosehip_image::checks::Checks;
use rosehip_image::{Form, Image, Kernel};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The form, and its SPIR-V.
type Lowered = std::result::Result<(Form, Vec<u8>), Refused>;

/// Numbers the dumps.
static LOWERED: AtomicU32 = AtomicU32::new(0);

pub fn lower(image: &Image<'_>, kernel: &Kernel<'_>, target: &Target) -> Result<Lowered> {
    with_code(image, kernel, |kernel| {
        let mut dumps = Dumps::new(&format!("launch-{}", LOWERED.fetch_add(1, Relaxed)));
        let lowered = kernel.lower(target, &mut dumps)?;
        let spirv = kernel.spirv(&lowered, target);
        dumps.spirv(target.form, &spirv).unwrap_or_else(|error| log::error!("{error}"));
        Ok((lowered.form, spirv))
    })
}

pub fn sites(image: &Image<'_>, kernel: &Kernel<'_>, checks: Checks) -> Result<Vec<Site>> {
    with_code(image, kernel, |kernel| kernel.checked(checks).1)
}

fn with_code<T>(image: &Image<'_>, kernel: &Kernel<'_>, run: impl FnOnce(&rosehip_codegen::Kernel) -> T) -> Result<T> {
    let kernel = stored::kernel(image, kernel).map_err(|error| Error::loud(hipErrorInvalidImage, error.to_string()))?;
    // The caller's stack may be any size. A new thread would not start while the caller holds the loader's lock.
    let outcome = catch_unwind(AssertUnwindSafe(|| stacker::grow(kernel.stack_bytes(), || run(&kernel))));
    outcome.map_err(|_| Error::loud(hipErrorNotSupported, "it could not be lowered, which is a fault in Rosehip"))
}
