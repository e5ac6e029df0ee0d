//! Modules of one kernel each. A native binary is the kernel's name, a zero, and OpenCL's binary.

use crate::devices::{Context, Device};
use crate::faults::{Counted, FAULTS, may_fail};
use crate::lists::Uses;
use crate::{answer, forward, handles, misuse, require};
use level_zero_sys::*;
use parking_lot::{Mutex, MutexGuard};
use rosehip_backend::{self as backend, Error, Result};
use rosehip_image::spirv::entry_point;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

pub struct Module {
    pub code: Box<dyn backend::Kernel>,
    name: String,
    _context: Arc<Context>,
    _counted: Counted,
}

struct Log(Vec<u8>);

pub struct Kernel {
    pub module: Arc<Module>,
    settings: Mutex<Settings>,
}

#[derive(Default)]
pub struct Settings {
    pub parameter: Vec<u8>,
    pub local_bytes: Option<usize>,
    /// Handles, by the argument's number.
    pub images: BTreeMap<u32, usize>,
    pub group_size: [u32; 3],
    pub indirect_access: ze_kernel_indirect_access_flags_t,
    pub launches: Uses,
}

impl Kernel {
    pub fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.try_lock().unwrap_or_else(|| misuse("two threads are using one kernel"))
    }
}

unsafe fn build(context: Arc<Context>, device: &Device, wanted: &ze_module_desc_t) -> Result<Module> {
    if FAULTS.refuses_builds.load(SeqCst) {
        return Err(Error::Build("a test's own log".into()));
    }
    // SAFETY: the caller gives the bytes and their number.
    let bytes = unsafe { std::slice::from_raw_parts(wanted.pInputModule, wanted.inputSize) };
    // SAFETY: the options are the caller's text.
    let asks_for_rounding =
        unsafe { CStr::from_ptr(wanted.pBuildFlags) }.to_string_lossy().contains("correctly-rounded");
    require(asks_for_rounding == device.rounds_division(), "a division would be corrected twice, or not at all");
    let is_native = wanted.format == ZE_MODULE_FORMAT_NATIVE;
    let name = if is_native { CStr::from_bytes_until_nul(bytes).ok() } else { entry_point(bytes) };
    let name = name.and_then(|name| name.to_str().ok()).ok_or_else(|| Error::Build("it has no kernel".into()))?;
    let code = if is_native {
        // SAFETY: the caller had the binary from this driver.
        unsafe { device.opencl()?.load(&bytes[name.len() + 1..], name) }
    } else {
        device.opencl()?.build(bytes, name)
    }?;
    Ok(Module { code, name: name.into(), _context: context, _counted: Counted::new() })
}

pub unsafe extern "C" fn create(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    wanted: *const ze_module_desc_t,
    out: *mut ze_module_handle_t,
    log: *mut ze_module_build_log_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointers are the caller's, and only `log` may be null.
    unsafe {
        let built = build(handles::get(context), &handles::get(device), &*wanted);
        if let Some(log) = log.as_mut() {
            let text = built.as_ref().err().map(Error::to_string).unwrap_or_default();
            *log = handles::add(Log((text + "\0").into_bytes()));
        }
        let Ok(module) = built else { return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE };
        *out = handles::add(module);
    }
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy(module: ze_module_handle_t) -> ze_result_t {
    handles::remove::<Module>(module);
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn binary(module: ze_module_handle_t, size: *mut usize, out: *mut u8) -> ze_result_t {
    may_fail!();
    let module = handles::get::<Module>(module);
    forward(|| {
        // SAFETY: the pointers are the caller's.
        unsafe { answer(&[module.name.as_bytes(), &[0], &module.code.binary()?].concat(), size, out) };
        Ok(())
    })
}

pub unsafe extern "C" fn log_text(
    log: ze_module_build_log_handle_t,
    size: *mut usize,
    out: *mut c_char,
) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&handles::get::<Log>(log).0, size, out.cast()) }
}

pub extern "C" fn destroy_log(log: ze_module_build_log_handle_t) -> ze_result_t {
    handles::remove::<Log>(log);
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn create_kernel(
    module: ze_module_handle_t,
    wanted: *const ze_kernel_desc_t,
    out: *mut ze_kernel_handle_t,
) -> ze_result_t {
    may_fail!();
    let module = handles::get::<Module>(module);
    // SAFETY: the pointers are the caller's, and the name has a terminator.
    unsafe {
        if CStr::from_ptr((*wanted).pKernelName).to_bytes() != module.name.as_bytes() {
            return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
        }
        *out = handles::add(Kernel { module, settings: Mutex::default() });
    }
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy_kernel(kernel: ze_kernel_handle_t) -> ze_result_t {
    let kernel = handles::remove::<Kernel>(kernel);
    require(kernel.settings().launches.are_over(), "a kernel was destroyed that may still be running");
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn kernel_properties(
    kernel: ze_kernel_handle_t,
    out: *mut ze_kernel_properties_t,
) -> ze_result_t {
    may_fail!();
    let code = &handles::get::<Kernel>(kernel).module.code;
    let width = code.sub_group_width().unwrap_or(1);
    // SAFETY: the pointer is the caller's.
    unsafe { ((*out).maxSubgroupSize, (*out).maxNumSubgroups) = (width, code.largest_group() as u32 / width) };
    ZE_RESULT_SUCCESS
}

pub extern "C" fn set_group_size(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32) -> ze_result_t {
    may_fail!();
    handles::get::<Kernel>(kernel).settings().group_size = [x, y, z];
    ZE_RESULT_SUCCESS
}

pub extern "C" fn set_indirect_access(kernel: ze_kernel_handle_t, flags: u32) -> ze_result_t {
    may_fail!();
    handles::get::<Kernel>(kernel).settings().indirect_access = flags;
    ZE_RESULT_SUCCESS
}

/// A kernel takes one value, then perhaps local memory, and then images.
pub unsafe extern "C" fn set_argument(
    kernel: ze_kernel_handle_t,
    index: u32,
    size: usize,
    value: *const c_void,
) -> ze_result_t {
    may_fail!();
    let kernel = handles::get::<Kernel>(kernel);
    match (index, value.is_null()) {
        // SAFETY: the caller gives the value and its size.
        (0, false) => kernel.settings().parameter = unsafe { std::slice::from_raw_parts(value.cast(), size) }.to_vec(),
        (1, true) => kernel.settings().local_bytes = Some(size),
        (_, false) if size == size_of::<ze_image_handle_t>() => {
            // SAFETY: as above.
            kernel.settings().images.insert(index, unsafe { *value.cast() });
        }
        _ => return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
    }
    ZE_RESULT_SUCCESS
}
