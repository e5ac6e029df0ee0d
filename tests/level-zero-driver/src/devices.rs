//! The driver, its devices and its contexts.

use crate::faults::may_fail;
use crate::{answer, handles, is_gpu, is_old};
use level_zero_sys::*;
use rosehip_backend::{self as backend, Adapter, DeviceKind, Discovery, Features, Properties, Result};
use std::ffi::c_char;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

/// Small, so that ordinary tests pass it.
pub const LARGEST_ALLOCATION: usize = 1 << 20;
/// The timer is that of many of Intel's GPUs.
pub const TICKS_PER_SECOND: u64 = 19_200_000;
pub const TIMESTAMP_BITS: u32 = 36;
/// The first group only copies, so a caller must look for this one.
pub const COMPUTE_GROUP: u32 = 1;

pub struct Device {
    adapter: Box<dyn Adapter>,
    opened: OnceLock<Result<Box<dyn backend::Device>>>,
}

pub struct Context;

static DRIVER: LazyLock<usize> = LazyLock::new(|| handles::add::<()>(()) as usize);
static DEVICES: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let mut found = Discovery::default();
    rosehip_opencl::discover(&mut found);
    found
        .usable
        .into_iter()
        .map(|adapter| handles::add::<()>(Device { adapter, opened: OnceLock::new() }) as usize)
        .collect()
});

impl Device {
    pub fn first() -> Arc<Self> {
        handles::get(DEVICES[0] as *mut ())
    }

    pub fn rounds_division(&self) -> bool {
        rounds_division(self.adapter.properties())
    }

    pub fn opencl(&self) -> Result<&dyn backend::Device> {
        self.opened.get_or_init(|| self.adapter.open()).as_deref().map_err(Clone::clone)
    }
}

/// Lets `fill` set the fields of `out` from the OpenCL device's properties.
unsafe fn describe<T>(device: ze_device_handle_t, out: *mut T, fill: impl FnOnce(&Properties, &mut T)) -> ze_result_t {
    may_fail!();
    // SAFETY: `out` is the caller's structure.
    fill(handles::get::<Device>(device).adapter.properties(), unsafe { &mut *out });
    ZE_RESULT_SUCCESS
}

fn name(text: &[u8]) -> [c_char; 256] {
    std::array::from_fn(|index| text.get(index).filter(|_| index < 255).map_or(0, |&byte| byte as c_char))
}

fn flag(is_set: bool, flag: u32) -> u32 {
    if is_set { flag } else { 0 }
}

/// The Arc A-series does not.
fn rounds_division(found: &Properties) -> bool {
    !found.workarounds.contains(rosehip_backend::Workarounds::ROUGH_DIVISION) && !is_gpu()
}

pub extern "C" fn init(_: ze_init_flags_t) -> ze_result_t {
    if DEVICES.is_empty() { ZE_RESULT_ERROR_UNINITIALIZED } else { ZE_RESULT_SUCCESS }
}

pub unsafe extern "C" fn drivers(count: *mut u32, out: *mut ze_driver_handle_t) -> ze_result_t {
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&[*DRIVER as _], count, out) }
}

pub unsafe extern "C" fn api_version(_: ze_driver_handle_t, out: *mut ze_api_version_t) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    unsafe { *out = make_version(1, if is_old() { 3 } else { 7 }) };
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn driver_properties(_: ze_driver_handle_t, out: *mut ze_driver_properties_t) -> ze_result_t {
    // SAFETY: the pointer is the caller's.
    unsafe { (*out).driverVersion = 1 << 24 };
    ZE_RESULT_SUCCESS
}

pub unsafe extern "C" fn extensions(
    _: ze_driver_handle_t,
    count: *mut u32,
    out: *mut ze_driver_extension_properties_t,
) -> ze_result_t {
    may_fail!();
    let names = [&ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME[..], ZE_FLOAT_ATOMICS_EXT_NAME];
    let all = names.map(|text| ze_driver_extension_properties_t { name: name(text), version: make_version(1, 0) });
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&all, count, out) }
}

pub unsafe extern "C" fn devices(_: ze_driver_handle_t, count: *mut u32, out: *mut ze_device_handle_t) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&DEVICES.iter().map(|&device| device as _).collect::<Vec<_>>(), count, out) }
}

pub unsafe extern "C" fn properties(device: ze_device_handle_t, out: *mut ze_device_properties_t) -> ze_result_t {
    let fill = |found: &Properties, out: &mut ze_device_properties_t| {
        out.type_ = if found.kind == DeviceKind::Cpu && !is_gpu() { ZE_DEVICE_TYPE_CPU } else { ZE_DEVICE_TYPE_GPU };
        out.name = name(found.name.as_bytes());
        out.uuid.id = found.uuid.unwrap_or_default();
        out.coreClockRate = found.clock_mhz;
        out.maxMemAllocSize = LARGEST_ALLOCATION as u64;
        out.numSlices = 1;
        out.numSubslicesPerSlice = found.compute_units;
        // Those of an Xe core of the Arc A-series.
        [out.numEUsPerSubslice, out.numThreadsPerEU] = if is_gpu() { [16, 8] } else { [1, 1] };
        out.timestampValidBits = TIMESTAMP_BITS;
        out.timerResolution = match out.stype {
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 => TICKS_PER_SECOND,
            _ => 1_000_000_000 / TICKS_PER_SECOND,
        };
    };
    // SAFETY: the pointer is the caller's.
    unsafe { describe(device, out, fill) }
}

pub unsafe extern "C" fn compute(device: ze_device_handle_t, out: *mut ze_device_compute_properties_t) -> ze_result_t {
    let fill = |found: &Properties, out: &mut ze_device_compute_properties_t| {
        [out.maxTotalGroupSize, out.maxGroupSizeX, out.maxGroupSizeY, out.maxGroupSizeZ] =
            [found.largest_group as u32; 4];
        [out.maxGroupCountX, out.maxGroupCountY, out.maxGroupCountZ] = [u32::MAX; 3];
        out.subGroupSizes.iter_mut().zip(&found.sub_groups).for_each(|(size, offered)| *size = offered.width);
        out.numSubGroupSizes = found.sub_groups.len() as u32;
        out.maxSharedLocalMemory = found.local_bytes as u32;
    };
    // SAFETY: the pointer is the caller's.
    unsafe { describe(device, out, fill) }
}

pub unsafe extern "C" fn modules(device: ze_device_handle_t, out: *mut ze_device_module_properties_t) -> ze_result_t {
    let fill = |found: &Properties, out: &mut ze_device_module_properties_t| {
        out.spirvVersionSupported = make_version(1, 2);
        out.flags = flag(found.features.contains(Features::DOUBLE), ZE_DEVICE_MODULE_FLAG_FP64);
        out.flags |= flag(found.features.contains(Features::ATOMICS_64), ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS);
        out.fp32flags = flag(rounds_division(found), ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT);
        // SAFETY: the only extension that the driver lists for this structure is that of float atomics.
        if let Some(atomics) = unsafe { out.pNext.cast::<ze_float_atomic_ext_properties_t>().as_mut() } {
            let additions = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD;
            atomics.fp32Flags = flag(found.features.contains(Features::FLOAT_ADD), additions);
        }
        let mut identity = DefaultHasher::new();
        found.binary_identity.hash(&mut identity);
        out.nativeKernelSupported.id = u128::from(identity.finish()).to_le_bytes();
    };
    // SAFETY: the pointer is the caller's.
    unsafe { describe(device, out, fill) }
}

pub unsafe extern "C" fn access(
    device: ze_device_handle_t,
    out: *mut ze_device_memory_access_properties_t,
) -> ze_result_t {
    let fill = |found: &Properties, out: &mut ze_device_memory_access_properties_t| {
        out.deviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
        // As on Intel's discrete GPUs, the host's memory takes no atomics.
        out.hostAllocCapabilities = flag(found.host_memory, ZE_MEMORY_ACCESS_CAP_FLAG_RW);
        out.sharedSingleDeviceAllocCapabilities = flag(found.shared_memory, ZE_MEMORY_ACCESS_CAP_FLAG_RW);
    };
    // SAFETY: the pointer is the caller's.
    unsafe { describe(device, out, fill) }
}

pub unsafe extern "C" fn memories(
    device: ze_device_handle_t,
    count: *mut u32,
    out: *mut ze_device_memory_properties_t,
) -> ze_result_t {
    may_fail!();
    let totalSize = handles::get::<Device>(device).adapter.properties().memory_bytes as u64;
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&[ze_device_memory_properties_t { totalSize, ..Default::default() }], count, out) }
}

pub unsafe extern "C" fn caches(
    device: ze_device_handle_t,
    count: *mut u32,
    out: *mut ze_device_cache_properties_t,
) -> ze_result_t {
    may_fail!();
    let cacheSize = handles::get::<Device>(device).adapter.properties().cache_bytes;
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&[ze_device_cache_properties_t { cacheSize, ..Default::default() }], count, out) }
}

pub unsafe extern "C" fn engines(
    _: ze_device_handle_t,
    count: *mut u32,
    out: *mut ze_command_queue_group_properties_t,
) -> ze_result_t {
    may_fail!();
    let groups = [0, ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE].map(|flags| ze_command_queue_group_properties_t {
        flags: flags | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
        maxMemoryFillPatternSize: 4,
        numQueues: 1,
        ..Default::default()
    });
    // SAFETY: the pointers are the caller's.
    unsafe { answer(&groups, count, out) }
}

pub unsafe extern "C" fn create_context(
    _: ze_driver_handle_t,
    _: *const ze_context_desc_t,
    out: *mut ze_context_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    unsafe { *out = handles::add(Context) };
    ZE_RESULT_SUCCESS
}

pub extern "C" fn destroy_context(context: ze_context_handle_t) -> ze_result_t {
    handles::remove::<Context>(context);
    ZE_RESULT_SUCCESS
}
