//! Level Zero's types, and a [`Loader`] that opens the system's library at run time. Nothing links against it.

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::all, clippy::restriction)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));

    impl Loader {
        /// `zeCommandListHostSynchronize`, unless the loader is older than version 1.6.
        pub fn synchronize_list(&self) -> Option<super::SynchronizeList> {
            // SAFETY: the specification gives the function this type.
            unsafe { self.__library.get(b"zeCommandListHostSynchronize\0") }.ok().map(|function| *function)
        }
    }
}

pub use generated::*;

use std::ffi::CStr;

pub const LOADER_FILE: &str = "libze_loader.so.1";

// These are later than the oldest headers that the crate builds with.
pub const ZE_COMMAND_QUEUE_FLAG_IN_ORDER: ze_command_queue_flags_t = 1 << 1;
pub const ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME: &CStr = c"ZE_experimental_event_pool_counter_based";
pub type SynchronizeList = unsafe extern "C" fn(ze_command_list_handle_t, timeout: u64) -> ze_result_t;

pub const fn make_version(major: u32, minor: u32) -> u32 {
    major << 16 | minor
}
