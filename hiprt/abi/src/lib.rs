//! The types of HIP's C API, generated from `include/hip`, and the pointers through which a caller passes them.

mod pointers;

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unsafe_op_in_unsafe_fn, unnecessary_transmutes)]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/types.rs"));
}

pub use generated::*;
pub use pointers::{In, NullPointer, Out};
pub use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

impl hipMemAllocationProp {
    pub fn handle_type(&self) -> hipMemAllocationHandleType {
        // SAFETY: the union only gives one field two names.
        unsafe { self.__bindgen_anon_1.requestedHandleType }
    }
}

impl hipLaunchAttribute {
    pub fn value(&self) -> In<hipLaunchAttributeValue> {
        // SAFETY: the union only gives one field two names.
        unsafe { In::new(&raw const self.__bindgen_anon_1.value) }
    }
}

/// The macros that bindgen cannot evaluate, because they hold casts.
pub mod casts {
    pub const STREAM_LEGACY: usize = 1;
    pub const STREAM_PER_THREAD: usize = 2;
    pub const CPU_DEVICE: i32 = -1;
    pub const INVALID_DEVICE: i32 = -2;
    pub const LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
    pub const LAUNCH_PARAM_BUFFER_SIZE: usize = 2;
    pub const LAUNCH_PARAM_END: usize = 3;
}
