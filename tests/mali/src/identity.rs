//! What the platform and the device say of themselves.

use crate::{answer, below, is_variant};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::{c_char, c_void};

pub const LARGEST_GROUP: usize = 384;
pub const LOCAL_BYTES: u64 = 32 << 10;
pub const PARAMETER_BYTES: usize = 1024;
pub const SUB_GROUP_SIZE: usize = 8;

const VERSION: &str = "OpenCL 3.0 v1.r38p1";
const EXTENSIONS: &str = "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_byte_addressable_store \
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16 cl_khr_icd cl_khr_subgroups \
    cl_khr_subgroup_ballot cl_khr_create_command_queue cl_khr_il_program cl_arm_core_id";
/// Intel's queries lie from here up.
const VENDOR_QUERIES: cl_uint = 0x4000;

/// The most work-items of a group along each axis.
pub fn largest_sides() -> [usize; 3] {
    [LARGEST_GROUP, LARGEST_GROUP, if is_variant("shallow") { 64 } else { LARGEST_GROUP }]
}

pub fn has_shuffles() -> bool {
    !is_variant("no-shuffles")
}

pub fn replace(table: &mut cl_icd_dispatch) {
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceInfo = Some(device_info);
    table.clGetDeviceIDs = Some(devices);
    table.clGetExtensionFunctionAddressForPlatform = Some(no_extension);
}

fn text(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

unsafe extern "C" fn platform_info(
    platform: cl_platform_id,
    name: cl_platform_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let bytes = text(match name {
        CL_PLATFORM_NAME => "ARM Platform",
        CL_PLATFORM_VENDOR => "ARM",
        CL_PLATFORM_VERSION => VERSION,
        CL_PLATFORM_EXTENSIONS => EXTENSIONS,
        _ => return below!(clGetPlatformInfo(platform, name, room, value, size)),
    });
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&bytes, room, value, size) }
}

unsafe extern "C" fn device_info(
    device: cl_device_id,
    name: cl_device_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let (word, long) = (|value: u32| value.to_ne_bytes().to_vec(), |value: u64| value.to_ne_bytes().to_vec());
    let bytes = match name {
        CL_DEVICE_NAME => text("Mali-G52 r1p0"),
        CL_DEVICE_VENDOR => text("ARM"),
        CL_DEVICE_VENDOR_ID => word(0x7402_1000),
        CL_DEVICE_VERSION if is_variant("2.0") => text("OpenCL 2.0"),
        CL_DEVICE_VERSION => text(VERSION),
        CL_DRIVER_VERSION if is_variant("unfiltered") => text("2.9"),
        CL_DRIVER_VERSION => text("3.0"),
        CL_DEVICE_EXTENSIONS if has_shuffles() => text(&format!("{EXTENSIONS} cl_khr_subgroup_shuffle")),
        CL_DEVICE_EXTENSIONS => text(EXTENSIONS),
        CL_DEVICE_IL_VERSION => text("SPIR-V_1.0"),
        CL_DEVICE_TYPE => long(CL_DEVICE_TYPE_GPU),
        CL_DEVICE_MAX_COMPUTE_UNITS => word(2),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => word(1000),
        CL_DEVICE_HOST_UNIFIED_MEMORY => word(CL_TRUE),
        CL_DEVICE_SVM_CAPABILITIES => long(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
        CL_DEVICE_EXECUTION_CAPABILITIES => long(CL_EXEC_KERNEL),
        CL_DEVICE_SINGLE_FP_CONFIG => long(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA),
        CL_DEVICE_DOUBLE_FP_CONFIG => long(0),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => word(0),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => LARGEST_GROUP.to_ne_bytes().to_vec(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => largest_sides().map(usize::to_ne_bytes).concat(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => word((LARGEST_GROUP / SUB_GROUP_SIZE) as u32),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => SUB_GROUP_SIZE.to_ne_bytes().to_vec(),
        CL_DEVICE_LOCAL_MEM_SIZE => long(LOCAL_BYTES),
        CL_DEVICE_MAX_PARAMETER_SIZE => PARAMETER_BYTES.to_ne_bytes().to_vec(),
        VENDOR_QUERIES.. => return CL_INVALID_VALUE,
        _ => return below!(clGetDeviceInfo(device, name, room, value, size)),
    };
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&bytes, room, value, size) }
}

unsafe extern "C" fn devices(
    platform: cl_platform_id,
    kinds: cl_device_type,
    room: cl_uint,
    devices: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    if kinds & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT) == 0 {
        return CL_DEVICE_NOT_FOUND;
    }
    below!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, room, devices, count))
}

extern "C" fn no_extension(_: cl_platform_id, _: *const c_char) -> *mut c_void {
    std::ptr::null_mut()
}
