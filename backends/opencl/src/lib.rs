//! The OpenCL backend. The system's loader is opened at run time, so a program starts without one.

mod adapter;
mod coarse;
mod device;
mod features;
mod first_runs;
mod gates;
mod image;
mod intel_avx512;
mod intel_settings;
mod intrinsics;
mod kernel;
mod launches;
mod memory;
mod objects;
mod pinning;
mod queue;
mod quirks;
mod sharing;
mod sub_groups;
mod usm;

pub use adapter::discover;

use opencl3::error_codes::{
    CL_INVALID_WORK_GROUP_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
    CL_SUCCESS, ClError,
};
use rosehip_backend::{Error, Result};

/// Names the OpenCL call that gave a result.
trait During<T> {
    fn during(self, call: &str) -> Result<T>;
}

impl<T, E: Into<ClError>> During<T> for std::result::Result<T, E> {
    fn during(self, call: &str) -> Result<T> {
        self.map_err(|error| match error.into() {
            ClError(CL_OUT_OF_HOST_MEMORY | CL_MEM_OBJECT_ALLOCATION_FAILURE) => Error::OutOfMemory,
            ClError(CL_OUT_OF_RESOURCES | CL_INVALID_WORK_GROUP_SIZE) if call == "clEnqueueNDRangeKernel" => {
                Error::TooLarge("the driver has too few registers or too little memory for the kernel's blocks".into())
            }
            error => Error::Driver(format!("{call} returned {error} ({})", error.0)),
        })
    }
}

/// The status of a call through the loader, which is `None` if the loader lacks the function.
impl During<()> for Option<i32> {
    #[inline(always)]
    fn during(self, call: &str) -> Result<()> {
        match self {
            Some(CL_SUCCESS) => Ok(()),
            Some(status) => Err(status).during(call),
            None => Err(Error::Unsupported(format!("the OpenCL loader has no {call}"))),
        }
    }
}
