//! What the device says of itself.

use crate::{SETTING, find, instance};
use ash::{ext, khr, vk};
use rosehip_backend::host::page;
use std::ffi::{CStr, c_char};

fn hidden() -> &'static [&'static CStr] {
    match &SETTING[..] {
        "bare" => &[
            khr::workgroup_memory_explicit_layout::NAME,
            khr::shader_clock::NAME,
            ext::shader_atomic_float::NAME,
            ext::shader_atomic_float2::NAME,
        ],
        "placed" | "apart" => &[ext::external_memory_host::NAME],
        _ => &[],
    }
}

pub unsafe extern "system" fn extensions(
    device: vk::PhysicalDevice,
    _layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: see the crate's comment.
    unsafe {
        let mut all = instance().enumerate_device_extension_properties(device).unwrap_or_default();
        all.retain(|own| !hidden().contains(&own.extension_name_as_c_str().unwrap_or_default()));
        if *SETTING == "placed" {
            all.extend(vk::ExtensionProperties::default().spec_version(1).extension_name(ext::map_memory_placed::NAME));
        }
        if !out.is_null() {
            all.truncate(*count as usize);
            out.copy_from(all.as_ptr(), all.len());
        }
        *count = all.len() as u32;
    }
    vk::Result::SUCCESS
}

fn change_features(core: &mut vk::PhysicalDeviceFeatures) {
    core.shader_float64 = (*SETTING != "bare").into();
    core.shader_int64 = (*SETTING != "poor").into();
    core.shader_int16 = vk::FALSE;
}

pub unsafe extern "system" fn features(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceFeatures) {
    // SAFETY: see the crate's comment.
    *out = unsafe { instance().get_physical_device_features(device) };
    change_features(out);
}

pub unsafe extern "system" fn features2(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceFeatures2) {
    // SAFETY: see the crate's comment.
    unsafe {
        instance().get_physical_device_features2(device, out);
        change_features(&mut out.features);
        if let Some(v12) = find::<vk::PhysicalDeviceVulkan12Features>(out.p_next) {
            v12.buffer_device_address = (*SETTING != "poor").into();
            v12.storage_buffer8_bit_access = (*SETTING != "bare").into();
        }
        if let Some(placing) = find::<vk::PhysicalDeviceMapMemoryPlacedFeaturesEXT>(out.p_next) {
            (placing.memory_map_placed, placing.memory_unmap_reserve) = (vk::TRUE, vk::TRUE);
        }
    }
}

pub unsafe extern "system" fn properties(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceProperties) {
    // SAFETY: see the crate's comment.
    *out = unsafe { instance().get_physical_device_properties(device) };
    out.device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
    out.limits.max_memory_allocation_count = 4096;
    out.limits.max_compute_work_group_size[2] = 64;
    out.limits.min_uniform_buffer_offset_alignment = 256;
}

pub unsafe extern "system" fn properties2(device: vk::PhysicalDevice, out: &mut vk::PhysicalDeviceProperties2) {
    // SAFETY: see the crate's comment.
    unsafe {
        instance().get_physical_device_properties2(device, out);
        properties(device, &mut out.properties);
        if let Some(v12) = find::<vk::PhysicalDeviceVulkan12Properties>(out.p_next) {
            match &SETTING[..] {
                "bare" => v12.driver_id = vk::DriverId::GOOGLE_SWIFTSHADER,
                // lavapipe does so, but does not promise it.
                _ => v12.shader_denorm_preserve_float16 = vk::TRUE,
            }
        }
        if let Some(placing) = find::<vk::PhysicalDeviceMapMemoryPlacedPropertiesEXT>(out.p_next) {
            placing.min_placed_memory_map_alignment = page() as u64;
        }
    }
}
