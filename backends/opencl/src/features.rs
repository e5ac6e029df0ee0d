//! What a device offers its kernels of the things that OpenCL leaves optional.

use opencl3::device::*;
use rosehip_backend::{Features, Workarounds};

/// The queries of `cl_ext_float_atomics`, and its bits for additions in global and in local memory.
const FLOAT_ATOMICS: u32 = 0x4231;
const DOUBLE_ATOMICS: u32 = 0x4232;
const ADDITIONS: u64 = 1 << 1 | 1 << 17;
/// The query of `cl_khr_kernel_clock`, and its bit for a clock that the whole device shares.
const CLOCKS: u32 = 0x1076;
const DEVICE_CLOCK: u64 = 1;
/// The query of `cl_khr_integer_dot_product`, and its bit for four bytes in a word.
const DOT_PRODUCTS: u32 = 0x1073;
const PACKED_BYTES: u64 = 1;

pub fn of(device: &Device, has: impl Fn(&str) -> bool) -> Features {
    let offers = |extension, query, wanted: u64| {
        let bits = || device.get_data(query).ok()?.try_into().ok().map(u64::from_ne_bytes);
        has(extension) && bits().is_some_and(|bits| bits & wanted == wanted)
    };
    let all = [
        (has("cl_khr_fp64"), Features::DOUBLE),
        (has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"), Features::ATOMICS_64),
        (offers("cl_ext_float_atomics", FLOAT_ATOMICS, ADDITIONS), Features::FLOAT_ADD),
        (offers("cl_ext_float_atomics", DOUBLE_ATOMICS, ADDITIONS), Features::DOUBLE_ADD),
        (offers("cl_khr_kernel_clock", CLOCKS, DEVICE_CLOCK), Features::CLOCK),
        (offers("cl_khr_fp16", CL_DEVICE_HALF_FP_CONFIG, CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST), Features::HALF),
        (offers("cl_khr_integer_dot_product", DOT_PRODUCTS, PACKED_BYTES), Features::DOT),
    ];
    all.into_iter().filter(|&(has, _)| has).map(|(_, feature)| feature).collect()
}

/// What it lacks of HIP's memory model. Before version 3.0, OpenCL had no such queries, and required all of it.
pub fn gaps(device: &Device) -> Workarounds {
    let atomics = device.atomic_memory_capabilities().unwrap_or(u64::MAX);
    let fences = device.atomic_fence_capabilities().unwrap_or(u64::MAX);
    let all = [
        (atomics & CL_DEVICE_ATOMIC_ORDER_SEQ_CST == 0, Workarounds::RELAXED_ATOMICS),
        (fences & CL_DEVICE_ATOMIC_ORDER_SEQ_CST == 0, Workarounds::NO_SEQUENTIAL_FENCES),
        (atomics & fences & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES == 0, Workarounds::NO_SYSTEM_SCOPE),
        (!device.generic_address_space_support().unwrap_or(true), Workarounds::NO_GENERIC_POINTERS),
        (!device.sub_group_independent_forward_progress().unwrap_or(false), Workarounds::SERIAL_SUB_GROUPS),
    ];
    all.into_iter().filter(|&(lacks, _)| lacks).map(|(_, gap)| gap).collect()
}
