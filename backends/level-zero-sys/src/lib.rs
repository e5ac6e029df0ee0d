//! Level Zero's types, and a [`Loader`] that opens the system's library at run time. Nothing links against it.

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::all, clippy::restriction)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

pub use generated::*;

use std::ffi::CStr;

pub const LOADER_FILE: &str = "libze_loader.so.1";

// These are later than the oldest headers that the crate builds with.
pub const ZE_COMMAND_QUEUE_FLAG_IN_ORDER: ze_command_queue_flags_t = 1 << 1;
pub const ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME: &CStr = c"ZE_experimental_event_pool_counter_based";

pub const fn make_version(major: u32, minor: u32) -> u32 {
    major << 16 | minor
}
