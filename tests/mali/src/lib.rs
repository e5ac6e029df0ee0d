//! A test-only OpenCL layer that makes a CPU driver look like Arm's driver for the Mali-G52, and refuses what that
//! refuses. Where the real one would hang or give stale data, this ends the process with the reason.
//!
//! `ROSEHIP_TEST_DRIVER` makes it another driver that OpenCL allows: `2.0` is of that version, `shallow` has work-groups
//! at most 64 deep, `no-shuffles` is an older one of Arm's, `unfiltered` has samplers that do not blend, and `faulting` ends
//! every kernel and says so only in its event.
//!
//! Under `level0-gpu` it changes only how many work-groups run at once.
//!
//! The loader calls each replaced function as OpenCL specifies it, so its pointers are valid as the specification says.

mod events;
mod identity;
mod kernels;
mod memory;
mod residency;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::c_void;
use std::sync::OnceLock;

const CL_LAYER_API_VERSION: cl_uint = 0x4240;
const CL_LAYER_API_VERSION_100: cl_uint = 100;

struct Table(cl_icd_dispatch);

// SAFETY: the table holds only the addresses of functions.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}

static BELOW: OnceLock<Table> = OnceLock::new();
static OWN: OnceLock<Table> = OnceLock::new();

/// Calls the driver under the layer.
macro_rules! below {
    ($name:ident($($argument:expr),*)) => {{
        let function = crate::BELOW.get().and_then(|table| table.0.$name).expect("the loader has every function");
        #[allow(unused_unsafe)]
        // SAFETY: the arguments are the caller's own, or were made to suit the call.
        unsafe { function($($argument),*) }
    }};
}
use below;

fn is_variant(name: &str) -> bool {
    std::env::var_os("ROSEHIP_TEST_DRIVER").is_some_and(|setting| setting == name)
}

fn violation(what: &str) -> ! {
    eprintln!("mali-g52: {what}");
    std::process::abort()
}

fn first_failure(statuses: [cl_int; 3]) -> cl_int {
    statuses.into_iter().find(|&status| status != CL_SUCCESS).unwrap_or(CL_SUCCESS)
}

/// Answers a query, as every `clGet…Info` does.
unsafe fn answer(bytes: &[u8], room: usize, value: *mut c_void, size: *mut usize) -> cl_int {
    if !value.is_null() && room < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each pointer is null or the caller's, with the room that it gave.
    unsafe {
        if !value.is_null() {
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), value.cast(), bytes.len());
        }
        size.as_mut().into_iter().for_each(|size| *size = bytes.len());
    }
    CL_SUCCESS
}

/// A list from the caller, which may be null if it is empty.
unsafe fn list<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller gave this many elements.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// # Safety
/// The pointers are as `cl_loader_layers` specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetLayerInfo(name: cl_uint, room: usize, value: *mut c_void, size: *mut usize) -> cl_int {
    match name {
        // SAFETY: the pointers are the loader's.
        CL_LAYER_API_VERSION => unsafe { answer(&CL_LAYER_API_VERSION_100.to_ne_bytes(), room, value, size) },
        _ => CL_INVALID_VALUE,
    }
}

/// # Safety
/// The pointers are as `cl_loader_layers` specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clInitLayer(
    entries: cl_uint,
    target: *const cl_icd_dispatch,
    own_entries: *mut cl_uint,
    own: *mut *const cl_icd_dispatch,
) -> cl_int {
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: a table of null functions is valid, and the loader's has this many entries.
    let mut table = unsafe {
        let mut table = std::mem::zeroed::<cl_icd_dispatch>();
        std::ptr::copy_nonoverlapping(target.cast::<usize>(), (&raw mut table).cast(), entries);
        table
    };
    BELOW.get_or_init(|| Table(table));
    if std::env::var_os("ROSEHIP_TEST_DEVICE").is_some_and(|device| device == "level0-gpu") {
        kernels::replace_only_residency(&mut table);
    } else {
        for replace in [events::replace, identity::replace, kernels::replace, memory::replace] {
            replace(&mut table);
        }
    }
    // SAFETY: the pointers are the loader's.
    unsafe { (*own_entries, *own) = (entries as cl_uint, &OWN.get_or_init(|| Table(table)).0) };
    CL_SUCCESS
}
