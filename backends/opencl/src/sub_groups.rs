//! What a device's sub-groups can do, and how many it holds.

use cl3::error_codes::ClError;
use cl3::ext::CL_DEVICE_SUB_GROUP_SIZES_INTEL;
use opencl3::device::Device;
use rosehip_backend::{DeviceKind, Shuffles, SubGroups, required_sub_groups};

/// The parts of a device that each run whole work-groups.
pub struct Units {
    pub count: u32,
    pub sub_groups_each: Option<u32>,
}

/// The best first.
pub fn offered(device: &Device, has: impl Fn(&str) -> bool) -> Vec<SubGroups> {
    let is_recent = |language: &str| language.strip_prefix("SPIR-V_").is_some_and(|version| version != "1.0");
    let takes_a_width = device.il_version().is_ok_and(|languages| languages.split_whitespace().any(is_recent));
    if has("cl_intel_spirv_subgroups") && takes_a_width {
        let sizes = device.get_data(CL_DEVICE_SUB_GROUP_SIZES_INTEL).unwrap_or_default();
        return required_sub_groups(sizes.as_chunks().0.iter().map(|&size| usize::from_ne_bytes(size) as u32));
    }
    // OpenCL gives a width only for a built kernel. On Mali it is always this multiple.
    let width = device.preferred_work_group_size_multiple().unwrap_or(1) as u32;
    if device.max_num_sub_groups().unwrap_or(0) == 0 || !width.is_power_of_two() || !(4..=64).contains(&width) {
        return Vec::new();
    }
    // Arm's driver claims only SPIR-V 1.0, and is reported to take shuffles in 1.3. If it does not, the next serves.
    let shuffles = has("cl_khr_subgroup_shuffle").then_some(Shuffles::Khronos).into_iter().chain([Shuffles::None]);
    shuffles.map(|shuffles| SubGroups { width, shuffles, is_required: false }).collect()
}

impl Units {
    pub fn of(device: &Device, kind: DeviceKind, has: impl Fn(&str) -> bool) -> Result<Self, ClError> {
        let count = device.max_compute_units()?.max(1);
        if kind == DeviceKind::Cpu || !has("cl_intel_device_attribute_query") {
            return Ok(Self { count, sub_groups_each: None });
        }
        // Intel's GPU driver counts execution units, of which an Xe core has several. Each of their threads is a sub-group.
        let in_a_core = device.device_num_eus_per_sub_slice_intel()?.max(1);
        let threads = device.device_num_threads_per_eu_intel()?;
        Ok(Self { count: (count / in_a_core).max(1), sub_groups_each: Some(in_a_core * threads) })
    }
}
