//! The functions of `cl_intel_unified_shared_memory`. They belong to one platform, so the loader cannot dispatch them.

use crate::adapter::Adapter;
use cl3::types::{cl_command_queue, cl_context, cl_device_id, cl_event};
use rosehip_backend::{Error, Result};
use std::ffi::{CStr, c_void};

pub type Address = *mut c_void;
type HostAllocator = unsafe extern "C" fn(cl_context, *const u64, usize, u32, *mut i32) -> Address;
type Allocator = unsafe extern "C" fn(cl_context, cl_device_id, *const u64, usize, u32, *mut i32) -> Address;
type Freer = unsafe extern "C" fn(cl_context, Address) -> i32;
type Copier =
    unsafe extern "C" fn(cl_command_queue, u32, Address, Address, usize, u32, *const cl_event, *mut cl_event) -> i32;
type Filler = unsafe extern "C" fn(
    cl_command_queue,
    Address,
    *const u32,
    usize,
    usize,
    u32,
    *const cl_event,
    *mut cl_event,
) -> i32;

pub struct Usm {
    pub host: HostAllocator,
    pub device: Allocator,
    pub shared: Allocator,
    pub free: Freer,
    pub copy: Copier,
    pub fill: Filler,
}

impl Usm {
    pub fn of(adapter: &Adapter) -> Result<Self> {
        // SAFETY: each field has the type that the extension gives its function.
        unsafe {
            Ok(Self {
                host: extension(adapter, c"clHostMemAllocINTEL")?,
                device: extension(adapter, c"clDeviceMemAllocINTEL")?,
                shared: extension(adapter, c"clSharedMemAllocINTEL")?,
                free: extension(adapter, c"clMemFreeINTEL")?,
                copy: extension(adapter, c"clEnqueueMemcpyINTEL")?,
                fill: extension(adapter, c"clEnqueueMemFillINTEL")?,
            })
        }
    }
}

/// # Safety
/// `F` is the type of the function called `name`.
unsafe fn extension<F: Copy>(adapter: &Adapter, name: &CStr) -> Result<F> {
    let address = adapter.loader.clGetExtensionFunctionAddressForPlatform(adapter.platform.id(), name.as_ptr());
    let address = address.filter(|address| !address.is_null());
    let address = address.ok_or_else(|| Error::Unsupported(format!("the driver has no {name:?}")))?;
    // SAFETY: the caller gives the function's type, which is as large as an address.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}
