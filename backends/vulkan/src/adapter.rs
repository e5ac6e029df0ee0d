//! What one device means for kernels, or why it cannot be used.

use crate::device::Device;
use crate::offer::{Figures, Offer, Switches};
use crate::placement::Placement;
use ash::vk;
use rosehip_backend::{
    self as backend, DeviceKind, Dialect, Error, Features, Properties, Result, Shuffles, SubGroups, Unusable,
    Workarounds,
};
use std::ffi::{CStr, FromBytesUntilNulError};
use std::sync::Arc;

const AMD: u32 = 0x1002;
const ARM: u32 = 0x13b5;
const INTEL: u32 = 0x8086;
const NVIDIA: u32 = 0x10de;
/// lavapipe reports wider sub-groups if it is told to, and then computes rubbish.
const WIDEST_IN_LAVAPIPE: u32 = 16;
/// Some before this one end a loop after 65,535 rounds, and say nothing.
const OLDEST_LAVAPIPE: u32 = vk::make_api_version(0, 26, 1, 0);
/// The first whose `fma` has been looked into.
const KNOWN_RADV: u32 = vk::make_api_version(0, 24, 0, 0);

pub struct Adapter {
    offer: Arc<Offer>,
    properties: Properties,
}

fn text(name: std::result::Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn all<const N: usize>(switches: [vk::Bool32; N]) -> bool {
    switches == [vk::TRUE; N]
}

impl Adapter {
    pub fn examine(
        instance: &'static ash::Instance,
        handle: vk::PhysicalDevice,
    ) -> std::result::Result<Self, Unusable> {
        // SAFETY: the device is the instance's.
        let basics = unsafe { instance.get_physical_device_properties(handle) };
        let offer = match basics.api_version {
            vk::API_VERSION_1_2.. => Offer::read(instance, handle).and_then(require_essentials),
            _ => Err(Error::Unsupported("its driver is older than Vulkan 1.2".into())),
        };
        offer.map(|offer| Self { properties: properties(&offer), offer: Arc::new(offer) }).map_err(|error| Unusable {
            name: format!("{} (Vulkan)", text(basics.device_name_as_c_str())),
            reason: error.to_string(),
        })
    }
}

fn is_lavapipe(offer: &Offer) -> bool {
    offer.figures.v12.driver_id == vk::DriverId::MESA_LLVMPIPE
}

fn require_essentials(offer: Offer) -> Result<Offer> {
    let essentials = [
        (offer.switches.v12.buffer_device_address, "device addresses (bufferDeviceAddress)"),
        (offer.core.shader_int64, "64-bit integers (shaderInt64)"),
        (offer.switches.v12.vulkan_memory_model, "Vulkan's memory model (vulkanMemoryModel)"),
        (
            offer.figures.v12.shader_signed_zero_inf_nan_preserve_float32,
            "infinities and NaN (shaderSignedZeroInfNanPreserveFloat32)",
        ),
        (offer.family().is_some().into(), "a queue for kernels with timestamps"),
    ];
    let missing: Vec<_> = essentials.iter().filter(|(has, _)| *has == vk::FALSE).map(|(_, name)| *name).collect();
    if !missing.is_empty() {
        return Err(Error::Unsupported(format!("it lacks {}", missing.join(", and "))));
    } else if is_lavapipe(&offer) && offer.basics.driver_version < OLDEST_LAVAPIPE {
        return Err(Error::Unsupported("lavapipe before Mesa 26.1 may cut long loops short".into()));
    } else if is_lavapipe(&offer) && offer.figures.v11.subgroup_size > WIDEST_IN_LAVAPIPE {
        return Err(Error::Unsupported("lavapipe computes wrongly with LP_NATIVE_VECTOR_WIDTH above 512".into()));
    }
    Ok(offer)
}

fn properties(offer: &Offer) -> Properties {
    let Offer { basics, figures: Figures { v11, v12, pci, nvidia, .. }, .. } = offer;
    let limits = &basics.limits;
    let name = text(basics.device_name_as_c_str());
    let driver = format!("Vulkan, {} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str()));
    let kind = match basics.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
        vk::PhysicalDeviceType::INTEGRATED_GPU | vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::IntegratedGpu,
        vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
        _ => DeviceKind::Accelerator,
    };
    let heaps = offer
        .memory
        .memory_heaps_as_slice()
        .iter()
        .filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let width = sub_group_width(offer);
    let [columns, rows, _] = limits.max_compute_work_group_size;
    Properties {
        binary_identity: format!("{name}\n{driver}\n{:?}", basics.pipeline_cache_uuid),
        name,
        driver,
        kind,
        dialect: Dialect::Vulkan,
        uuid: Some(v11.device_uuid).filter(|id| *id != [0; 16]),
        pci: offer.has(ash::ext::pci_bus_info::NAME).then_some([pci.pci_domain, pci.pci_bus, pci.pci_device]),
        compute_units: compute_units(offer),
        processors: None,
        // Vulkan does not tell the cores' rate. This is that of the clock which kernels read.
        clock_mhz: ((1000.0 / limits.timestamp_period).round() as u32).max(1),
        memory_bytes: heaps.map(|heap| heap.size as usize).max().unwrap_or(0),
        cache_bytes: 0,
        register_bytes: 0,
        local_bytes: limits.max_compute_shared_memory_size as usize,
        largest_group: limits.max_compute_work_group_invocations.min(columns).min(rows) as usize,
        features: features(offer),
        host_memory: true,
        host_atomics: Placement::offered(offer).next().is_some()
            && (basics.vendor_id, kind) != (INTEL, DeviceKind::DiscreteGpu),
        shared_memory: true,
        lends_memory: false,
        shares_memory: false,
        in_process: false,
        workarounds: workarounds(offer),
        sub_groups: Vec::from_iter(width.map(|width| SubGroups {
            width,
            shuffles: Shuffles::Khronos,
            is_required: true,
        })),
        // Registers may leave room for only a quarter of a multiprocessor's warps.
        sub_groups_per_unit: Some(nvidia.shader_warps_per_sm / 4).filter(|&warps| warps > 0),
    }
}

/// Only some vendors' extensions say. A device is sure to have one.
fn compute_units(offer: &Offer) -> u32 {
    if is_lavapipe(offer) {
        let setting = std::env::var("LP_NUM_THREADS").ok().and_then(|threads| threads.parse().ok());
        return setting.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)).clamp(1, 32)
            as u32;
    }
    let Figures { nvidia, amd, arm, .. } = offer.figures;
    nvidia.shader_sm_count.max(amd.active_compute_unit_count).max(arm.shader_core_count).max(1)
}

/// The width nearest to a warp's at which the driver promises full sub-groups, with all that the portable form uses.
pub fn sub_group_width(offer: &Offer) -> Option<u32> {
    use vk::SubgroupFeatureFlags as Operations;
    let (Offer { switches, figures: Figures { v11, sizes, .. }, .. }, compute) = (offer, vk::ShaderStageFlags::COMPUTE);
    let needed =
        Operations::BASIC | Operations::VOTE | Operations::BALLOT | Operations::SHUFFLE | Operations::ARITHMETIC;
    let suits = all([switches.sizes.compute_full_subgroups, switches.v12.shader_subgroup_extended_types])
        && v11.subgroup_supported_stages.contains(compute)
        && v11.subgroup_supported_operations.contains(needed);
    let width = match may_choose_width(offer) {
        true => sizes.max_subgroup_size.min(32).max(sizes.min_subgroup_size),
        false => v11.subgroup_size,
    };
    (suits && (2..=64).contains(&width)).then_some(width)
}

pub fn may_choose_width(offer: &Offer) -> bool {
    all([offer.switches.sizes.subgroup_size_control])
        && offer.figures.sizes.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
}

fn features(offer: &Offer) -> Features {
    const ALL: vk::ShaderFloatControlsIndependence = vk::ShaderFloatControlsIndependence::ALL;
    let Switches { v11, v12, aliasing, floats, clock, flow, fma, dot, .. } = offer.switches;
    let controls = &offer.figures.v12;
    let has_double = all([offer.core.shader_float64, controls.shader_signed_zero_inf_nan_preserve_float64]);
    let is_aliased = all([
        aliasing.workgroup_memory_explicit_layout,
        aliasing.workgroup_memory_explicit_layout8_bit_access,
        aliasing.workgroup_memory_explicit_layout16_bit_access,
    ]);
    let for_both = |float, double| all([float]) && (!has_double || all([double]));
    // Where the widths are not independent, a shader keeps denormals in all of them or in none.
    let (keeps_32, keeps_64) = (controls.shader_denorm_preserve_float32, controls.shader_denorm_preserve_float64);
    let may_keep = controls.denorm_behavior_independence != vk::ShaderFloatControlsIndependence::NONE
        || for_both(keeps_32, keeps_64);
    let rounds = for_both(controls.shader_rounding_mode_rte_float32, controls.shader_rounding_mode_rte_float64);
    let has_exact_halves = all([
        v12.shader_float16,
        controls.shader_denorm_preserve_float16,
        controls.shader_rounding_mode_rte_float16,
        controls.shader_signed_zero_inf_nan_preserve_float16,
    ]) && (controls.denorm_behavior_independence == ALL || for_both(keeps_32, keeps_64))
        && (controls.rounding_mode_independence == ALL || rounds);
    let each = [
        (Features::HALF, has_exact_halves),
        (Features::MANY_REGISTERS, offer.basics.device_type != vk::PhysicalDeviceType::CPU),
        (Features::DOUBLE, has_double),
        (Features::ATOMICS_64, all([v12.shader_buffer_int64_atomics])),
        (
            Features::FLOAT_ADD,
            is_aliased && all([floats.shader_buffer_float32_atomic_add, floats.shader_shared_float32_atomic_add]),
        ),
        (
            Features::DOUBLE_ADD,
            is_aliased && all([floats.shader_buffer_float64_atomic_add, floats.shader_shared_float64_atomic_add]),
        ),
        // lavapipe's clock loses its high word.
        (Features::CLOCK, all([clock.shader_device_clock]) && !is_lavapipe(offer)),
        (Features::NARROW_ACCESSES, all([v11.storage_buffer16_bit_access, v12.storage_buffer8_bit_access])),
        (Features::ALIASED_SHARED, is_aliased),
        (Features::SHARED_ATOMICS_64, is_aliased && all([v12.shader_shared_int64_atomics])),
        (Features::DENORMALS, may_keep && all([keeps_32])),
        (Features::DOUBLE_DENORMALS, may_keep && all([keeps_64])),
        (Features::ROUNDING_MODE, rounds),
        (Features::RECONVERGENCE, all([flow.shader_subgroup_uniform_control_flow])),
        (Features::DOT, all([dot.shader_integer_dot_product])),
        (Features::FMA_INSTRUCTION, for_both(fma.widths[1], fma.widths[2])),
    ];
    each.into_iter().filter_map(|(feature, has)| has.then_some(feature)).collect()
}

/// Vulkan promises none of what these lack, so a driver has each fault unless its hardware is known not to.
fn workarounds(offer: &Offer) -> Workarounds {
    let vendor = offer.basics.vendor_id;
    #[cfg(target_arch = "x86_64")]
    let host_fuses = is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    let host_fuses = true;
    let fuses = features(offer).contains(Features::FMA_INSTRUCTION)
        || [ARM, INTEL, NVIDIA].contains(&vendor)
        || is_lavapipe(offer) && host_fuses;
    // RADV fuses doubles on every GPU, and floats from RDNA 2, which is the first to have variable shading rates.
    let is_radv = offer.figures.v12.driver_id == vk::DriverId::MESA_RADV && offer.basics.driver_version >= KNOWN_RADV;
    let radv_fuses_floats = is_radv && offer.has(ash::khr::fragment_shading_rate::NAME);
    let mut workarounds = Workarounds::empty();
    workarounds.set(Workarounds::ROUGH_DIVISION, !is_lavapipe(offer));
    let of_lavapipe = Workarounds::UNMASKED_LOADS | Workarounds::CONFUSED_BARRIERS | Workarounds::UNROUNDED_DOUBLES;
    workarounds.set(of_lavapipe, is_lavapipe(offer));
    let is_wide = is_lavapipe(offer) && offer.figures.v11.subgroup_size == WIDEST_IN_LAVAPIPE;
    workarounds.set(Workarounds::FAULTY_HALVES | Workarounds::ROUGH_ROUNDING, is_wide);
    workarounds.set(Workarounds::UNFUSED_FMA, !fuses && !radv_fuses_floats);
    workarounds.set(Workarounds::UNFUSED_DOUBLE_FMA, !fuses && !is_radv);
    workarounds.set(Workarounds::SERIAL_SUB_GROUPS, ![AMD, INTEL, NVIDIA].contains(&vendor));
    workarounds
}

impl backend::Adapter for Adapter {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn open(&self) -> Result<Box<dyn backend::Device>> {
        Ok(Box::new(Device::open(self.offer.clone())?))
    }
}
