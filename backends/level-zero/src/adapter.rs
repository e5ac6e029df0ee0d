//! What one device offers, or why it cannot be used.

use crate::call::{Handle, all, call, structure, text};
use crate::device::Device;
use crate::driver::Driver;
use crate::kernel::build_options;
use crate::sharing;
use level_zero_sys::*;
use rosehip_backend::{
    self as backend, DeviceKind, Dialect, Error, Features, Properties, Result, Unusable, Workarounds,
    required_sub_groups,
};
use std::ffi::CStr;
use std::sync::Arc;

/// The widest pattern of a fill.
const PATTERN_BYTES: usize = 4;

pub struct Facts {
    pub driver: Arc<Driver>,
    pub handle: Handle<_ze_device_handle_t>,
    pub properties: Properties,
    /// The group of engines that runs kernels.
    pub engine_group: u32,
    pub build_options: &'static CStr,
    pub largest_allocation: u64,
    pub most_groups: [u32; 3],
    pub ticks_per_second: u64,
    pub timestamp_bits: u32,
}

pub struct Adapter(Arc<Facts>);

impl Adapter {
    pub fn examine(driver: Arc<Driver>, handle: Handle<_ze_device_handle_t>) -> std::result::Result<Self, Unusable> {
        // This type asks for the timer's frequency. The older gives its period, cut to whole nanoseconds.
        let mut basics = structure!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
        let description = driver.description.clone();
        // SAFETY: the device is live, and the structure is of the type that it names.
        let facts = unsafe { call!(driver.loader, zeDeviceGetProperties(handle.0, &mut basics)) }
            .and_then(|()| Facts::gather(driver, handle, &basics));
        facts.map(|facts| Self(Arc::new(facts))).map_err(|error| Unusable {
            name: format!("{} ({description})", text(&basics.name)),
            reason: error.to_string(),
        })
    }
}

impl Facts {
    fn gather(
        driver: Arc<Driver>,
        handle: Handle<_ze_device_handle_t>,
        basics: &ze_device_properties_t,
    ) -> Result<Self> {
        let refuse = |reason: &str| Err(Error::Unsupported(reason.into()));
        let (loader, device) = (driver.loader, handle.0);
        if driver.api_version < make_version(1, 2) {
            return refuse("its driver is older than Level Zero 1.2");
        }
        let mut modules = structure!(ze_device_module_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
        let mut atomics = structure!(ze_float_atomic_ext_properties_t, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
        if driver.has_float_atomics {
            modules.pNext = (&raw mut atomics).cast();
        }
        // SAFETY: the device is live, and each structure is of the type that it names.
        let known = unsafe { call!(loader, zeDeviceGetModuleProperties(device, &mut modules)) };
        if known.is_err() || modules.spirvVersionSupported == 0 {
            return refuse("its driver does not take SPIR-V");
        }
        let mut compute = structure!(ze_device_compute_properties_t, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
        let mut access =
            structure!(ze_device_memory_access_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
        let memory = structure!(ze_device_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
        let cache = structure!(ze_device_cache_properties_t, ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES);
        let group = structure!(ze_command_queue_group_properties_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
        // SAFETY: the device is live, each structure is of the type that it names, and `all` passes room for a list.
        let (memories, caches, groups) = unsafe {
            call!(loader, zeDeviceGetComputeProperties(device, &mut compute))?;
            call!(loader, zeDeviceGetMemoryAccessProperties(device, &mut access))?;
            (
                all(memory, |count, out| call!(loader, zeDeviceGetMemoryProperties(device, count, out)))?,
                all(cache, |count, out| call!(loader, zeDeviceGetCacheProperties(device, count, out)))?,
                all(group, |count, out| call!(loader, zeDeviceGetCommandQueueGroupProperties(device, count, out)))?,
            )
        };
        let both = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        let suits = |group: &ze_command_queue_group_properties_t| {
            group.flags & both == both && group.maxMemoryFillPatternSize >= PATTERN_BYTES
        };
        let Some(engine_group) = groups.iter().position(suits) else {
            return refuse("none of its engines runs kernels, copies and fills");
        };
        let name = text(&basics.name);
        let model = (basics.vendorId, basics.deviceId, modules.nativeKernelSupported.id);
        let units = [basics.numSlices, basics.numSubslicesPerSlice, basics.numEUsPerSubslice];
        let sides = [compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ];
        let rounds_division = modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT != 0;
        let build_options = build_options(rounds_division);
        let mut workarounds = Workarounds::empty();
        workarounds.set(Workarounds::ROUGH_DIVISION, !rounds_division);
        workarounds.set(Workarounds::CACHED_VOLATILES, kind(basics) != DeviceKind::Cpu);
        let widths = compute.subGroupSizes.into_iter().take(compute.numSubGroupSizes as usize);
        let properties = Properties {
            binary_identity: format!("{name}\n{}\n{model:?}\n{units:?}\n{build_options:?}", driver.description),
            name,
            driver: driver.description.clone(),
            kind: kind(basics),
            dialect: Dialect::OpenCl,
            uuid: Some(basics.uuid.id).filter(|id| *id != [0; 16]),
            pci: pci(&driver, &handle),
            compute_units: basics.numSlices.saturating_mul(basics.numSubslicesPerSlice).max(1),
            processors: None,
            clock_mhz: if basics.coreClockRate > 0 { basics.coreClockRate } else { 1000 },
            memory_bytes: memories.iter().map(|memory| memory.totalSize as usize).sum(),
            cache_bytes: caches.iter().map(|cache| cache.cacheSize).max().unwrap_or(0),
            register_bytes: 0,
            local_bytes: compute.maxSharedLocalMemory as usize,
            largest_group: sides.into_iter().fold(compute.maxTotalGroupSize, u32::min) as usize,
            features: features(&driver, &modules, &atomics),
            host_memory: access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0,
            host_atomics: access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC != 0,
            shared_memory: access.sharedSingleDeviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0,
            lends_memory: false,
            shares_memory: sharing::is_offered(loader, &handle),
            in_process: false,
            workarounds,
            // Level Zero requires Intel's shuffles of every device.
            sub_groups: required_sub_groups(widths.filter(|_| modules.spirvVersionSupported >= make_version(1, 1))),
            sub_groups_per_unit: Some(basics.numEUsPerSubslice * basics.numThreadsPerEU).filter(|&threads| threads > 0),
        };
        if !properties.host_memory {
            return refuse("it cannot reach the host's memory");
        }
        Ok(Self {
            driver,
            handle,
            properties,
            engine_group: engine_group as u32,
            build_options,
            largest_allocation: basics.maxMemAllocSize,
            most_groups: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ],
            ticks_per_second: basics.timerResolution,
            timestamp_bits: basics.timestampValidBits,
        })
    }
}

fn features(
    driver: &Driver,
    modules: &ze_device_module_properties_t,
    atomics: &ze_float_atomic_ext_properties_t,
) -> Features {
    let additions = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD;
    let mut features = Features::empty();
    features.set(Features::DOUBLE, modules.flags & ZE_DEVICE_MODULE_FLAG_FP64 != 0);
    features.set(Features::ATOMICS_64, modules.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS != 0);
    features.set(Features::FLOAT_ADD, atomics.fp32Flags & additions == additions);
    features.set(Features::DOUBLE_ADD, atomics.fp64Flags & additions == additions);
    let exact = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST;
    features.set(Features::HALF, modules.flags & ZE_DEVICE_MODULE_FLAG_FP16 != 0 && modules.fp16flags & exact == exact);
    // An older compiler has the instruction, but not SPIR-V's word for it.
    features.set(
        Features::DOT,
        modules.flags & ZE_DEVICE_MODULE_FLAG_DP4A != 0 && driver.api_version >= make_version(1, 6),
    );
    // Level Zero has no query for a clock. Intel's later compilers read one, and a kernel that fails to build does without.
    features.set(Features::CLOCK, driver.api_version >= make_version(1, 6));
    features
}

fn kind(basics: &ze_device_properties_t) -> DeviceKind {
    match basics.type_ {
        ZE_DEVICE_TYPE_CPU => DeviceKind::Cpu,
        ZE_DEVICE_TYPE_GPU if basics.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0 => DeviceKind::IntegratedGpu,
        ZE_DEVICE_TYPE_GPU => DeviceKind::DiscreteGpu,
        _ => DeviceKind::Accelerator,
    }
}

fn pci(driver: &Driver, device: &Handle<_ze_device_handle_t>) -> Option<[u32; 3]> {
    if driver.api_version < make_version(1, 3) {
        return None;
    }
    let mut pci = structure!(ze_pci_ext_properties_t, ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
    // SAFETY: the device is live, and the structure is of the type that it names.
    unsafe { call!(driver.loader, zeDevicePciGetPropertiesExt(device.0, &mut pci)) }.ok()?;
    Some([pci.address.domain, pci.address.bus, pci.address.device])
}

impl backend::Adapter for Adapter {
    fn properties(&self) -> &Properties {
        &self.0.properties
    }

    fn open(&self) -> Result<Box<dyn backend::Device>> {
        Ok(Box::new(Device::open(self.0.clone())?))
    }
}
