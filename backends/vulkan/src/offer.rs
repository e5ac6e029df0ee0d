//! What a driver says of one device, and the request that turns on all of it that kernels use.

use crate::During;
use ash::{amd, arm, ext, khr, nv, vk};
use rosehip_backend::Result;
use std::ffi::{CStr, c_void};

const FMA: &CStr = c"VK_KHR_shader_fma";

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`, which `ash` lacks.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Fma {
    kind: vk::StructureType,
    next: *mut c_void,
    /// For floats of 16, 32 and 64 bits.
    pub widths: [vk::Bool32; 3],
}

// SAFETY: it has the layout of such a structure.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Fma {}

impl Default for Fma {
    fn default() -> Self {
        Self { kind: vk::StructureType::from_raw(1_000_579_000), next: std::ptr::null_mut(), widths: [0; 3] }
    }
}

/// Defines a set of structures. Each has the extension that brings it, if it is not part of Vulkan 1.2.
macro_rules! chain {
    ($name:ident, $head:ident { $($field:ident: $ty:ty $(= $extension:expr)?,)* }) => {
        #[derive(Clone, Copy, Default)]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl $name {
            #[allow(dead_code, reason = "only those of features are turned on")]
            const EXTENSIONS: &[&CStr] = &[$($($extension,)?)*];

            /// Links those that the device knows, for one call. Their old links are stale after any move.
            fn linked<'a>(&'a mut self, has: impl Fn(&CStr) -> bool) -> vk::$head<'a> {
                let mut head = vk::$head::default();
                $(if true $(&& has($extension))? {
                    // SAFETY: each of Vulkan's structures starts with these fields.
                    unsafe { (*(&raw mut self.$field).cast::<vk::BaseOutStructure>()).p_next = std::ptr::null_mut() };
                    head = head.push_next(&mut self.$field);
                })*
                head
            }
        }
    };
}

chain!(Switches, PhysicalDeviceFeatures2 {
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    sizes: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static> = ext::subgroup_size_control::NAME,
    aliasing: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static> = khr::workgroup_memory_explicit_layout::NAME,
    floats: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static> = ext::shader_atomic_float::NAME,
    clock: vk::PhysicalDeviceShaderClockFeaturesKHR<'static> = khr::shader_clock::NAME,
    flow: vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR<'static> = khr::shader_subgroup_uniform_control_flow::NAME,
    placing: vk::PhysicalDeviceMapMemoryPlacedFeaturesEXT<'static> = ext::map_memory_placed::NAME,
    dot: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static> = khr::shader_integer_dot_product::NAME,
    fma: Fma = FMA,
});

chain!(Figures, PhysicalDeviceProperties2 {
    v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static> = ext::subgroup_size_control::NAME,
    buffers: vk::PhysicalDeviceMaintenance4Properties<'static> = khr::maintenance4::NAME,
    placing: vk::PhysicalDeviceMapMemoryPlacedPropertiesEXT<'static> = ext::map_memory_placed::NAME,
    importing: vk::PhysicalDeviceExternalMemoryHostPropertiesEXT<'static> = ext::external_memory_host::NAME,
    pci: vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static> = ext::pci_bus_info::NAME,
    nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static> = nv::shader_sm_builtins::NAME,
    amd: vk::PhysicalDeviceShaderCoreProperties2AMD<'static> = amd::shader_core_properties2::NAME,
    arm: vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM<'static> = arm::shader_core_builtins::NAME,
});

pub struct Offer {
    pub instance: &'static ash::Instance,
    pub handle: vk::PhysicalDevice,
    pub basics: vk::PhysicalDeviceProperties,
    pub core: vk::PhysicalDeviceFeatures,
    pub switches: Switches,
    pub figures: Figures,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub families: Vec<vk::QueueFamilyProperties>,
    extensions: Vec<vk::ExtensionProperties>,
}

// SAFETY: the only pointers are the links between structures, which nothing follows until they are made again.
unsafe impl Send for Offer {}
// SAFETY: as above.
unsafe impl Sync for Offer {}

impl Offer {
    /// The device must have Vulkan 1.2.
    pub fn read(instance: &'static ash::Instance, handle: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the device is the instance's, and knows each structure that is linked.
        unsafe {
            let mut offer = Self {
                instance,
                handle,
                basics: instance.get_physical_device_properties(handle),
                core: instance.get_physical_device_features(handle),
                switches: Switches::default(),
                figures: Figures::default(),
                memory: instance.get_physical_device_memory_properties(handle),
                families: instance.get_physical_device_queue_family_properties(handle),
                extensions: instance.enumerate_device_extension_properties(handle).during("listing extensions")?,
            };
            let (mut switches, mut figures) = (offer.switches, offer.figures);
            instance.get_physical_device_features2(handle, &mut switches.linked(|name| offer.has(name)));
            instance.get_physical_device_properties2(handle, &mut figures.linked(|name| offer.has(name)));
            (offer.switches, offer.figures) = (switches, figures);
            Ok(offer)
        }
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|own| own.extension_name_as_c_str() == Ok(extension))
    }

    /// The first family of queues that runs kernels, and can time them.
    pub fn family(&self) -> Option<(u32, &vk::QueueFamilyProperties)> {
        let suits = |own: &vk::QueueFamilyProperties| {
            own.queue_flags.contains(vk::QueueFlags::COMPUTE) && own.timestamp_valid_bits > 0
        };
        (0..).zip(&self.families).find(|(_, family)| suits(family))
    }

    pub fn open(&self, family: u32, queues: usize) -> Result<ash::Device> {
        let Switches { v11, v12, .. } = self.switches;
        // Some of the others cost a driver time or memory.
        let mut switches = Switches {
            v11: vk::PhysicalDeviceVulkan11Features {
                storage_buffer16_bit_access: v11.storage_buffer16_bit_access,
                ..Default::default()
            },
            v12: vk::PhysicalDeviceVulkan12Features {
                storage_buffer8_bit_access: v12.storage_buffer8_bit_access,
                shader_float16: v12.shader_float16,
                shader_buffer_int64_atomics: v12.shader_buffer_int64_atomics,
                shader_shared_int64_atomics: v12.shader_shared_int64_atomics,
                shader_subgroup_extended_types: v12.shader_subgroup_extended_types,
                ..vk::PhysicalDeviceVulkan12Features::default()
                    .buffer_device_address(true)
                    .timeline_semaphore(true)
                    .vulkan_memory_model(true)
            },
            ..self.switches
        };
        let core = vk::PhysicalDeviceFeatures {
            shader_float64: self.core.shader_float64,
            shader_int64: vk::TRUE,
            ..Default::default()
        };
        let mut features = switches.linked(|name| self.has(name)).features(core);
        let wanted = Switches::EXTENSIONS.iter().chain(&[
            khr::map_memory2::NAME,
            ext::external_memory_host::NAME,
            khr::push_descriptor::NAME,
        ]);
        let names: Vec<_> = wanted.filter(|name| self.has(name)).map(|name| name.as_ptr()).collect();
        let priorities = vec![0.5; queues];
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&priorities)];
        let request = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
        // SAFETY: the request names only what the device offers.
        unsafe { self.instance.create_device(self.handle, &request.push_next(&mut features), None) }
            .during("opening the device")
    }
}
