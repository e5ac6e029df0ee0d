//! Finds the devices of every installed driver, and says why some cannot be used.

use crate::During;
use crate::memory::{Mechanism, Offer};
use crate::quirks::{Quirks, imitates_gpu};
use crate::{features, sub_groups};
use cl3::OpenClRuntime;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::platform::{Platform, get_platforms};
use rosehip_backend::{self as backend, DeviceKind, Discovery, Error, Properties, Result, Unusable};

#[derive(Clone)]
pub struct Adapter {
    pub loader: &'static OpenClRuntime,
    pub platform: Platform,
    pub device: Device,
    pub mechanism: Mechanism,
    pub quirks: Quirks,
    pub properties: Properties,
}

/// Adds what OpenCL offers to `found`.
pub fn discover(found: &mut Discovery) {
    let mut refuse = |name: &str, reason: &str| {
        found.unusable.push(Unusable { name: name.into(), reason: reason.into() });
    };
    let Ok(loader) = cl3::load_library() else {
        return refuse("OpenCL", "its loader, libOpenCL.so.1, is not installed");
    };
    let platforms = get_platforms().unwrap_or_default();
    if platforms.is_empty() {
        refuse("OpenCL", "its loader finds no driver");
    }
    for platform in platforms {
        let driver = platform.name().unwrap_or_default();
        let devices = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        if devices.is_empty() {
            refuse(&driver, "the driver finds no device");
        }
        for device in devices.into_iter().map(Device::new) {
            let name = device.name().unwrap_or_default().trim().to_owned();
            let driver = format!("{driver} {}", device.driver_version().unwrap_or_default());
            match examine(loader, platform, device, &name, &driver) {
                Ok(adapter) => found.usable.push(Box::new(adapter)),
                Err(error) => refuse(&format!("{name} ({driver})"), &error.to_string()),
            }
        }
    }
}

fn examine(
    loader: &'static OpenClRuntime,
    platform: Platform,
    device: Device,
    name: &str,
    driver: &str,
) -> Result<Adapter> {
    const QUERY: &str = "clGetDeviceInfo";
    let refuse = |reason: &str| Err(Error::Unsupported(reason.into()));
    if !device.available().during(QUERY)? {
        return refuse("its driver says that it is not available");
    }
    if !device.il_version().is_ok_and(|languages| languages.contains("SPIR-V")) {
        return refuse("its driver does not take SPIR-V");
    }
    // Before version 2.1 a driver takes SPIR-V only through an extension's function, and may lack the others.
    let version = device.version().during(QUERY)?;
    if version.starts_with("OpenCL 1.") || version.starts_with("OpenCL 2.0") {
        return refuse("its driver is older than OpenCL 2.1");
    }
    if device.address_bits().during(QUERY)? != 64 {
        return refuse("its addresses are not 64 bits wide");
    }
    let extensions = device.extensions().during(QUERY)?;
    let has = |wanted: &str| extensions.split_whitespace().any(|extension| extension == wanted);
    let kind = match device.dev_type().during(QUERY)? {
        bits if bits & CL_DEVICE_TYPE_CPU != 0 && !imitates_gpu(&device) => DeviceKind::Cpu,
        bits if bits & CL_DEVICE_TYPE_GPU == 0 => DeviceKind::Accelerator,
        _ if device.host_unified_memory().unwrap_or(false) => DeviceKind::IntegratedGpu,
        _ => DeviceKind::DiscreteGpu,
    };
    let offer = Offer::of(&device, has("cl_intel_unified_shared_memory"))?;
    let quirks = Quirks::of(&device, kind, &offer);
    let pci = has("cl_khr_pci_bus_info").then(|| device.pcibusinfokhr_intel().ok()).flatten();
    let versions = [platform.version().unwrap_or_default(), version];
    let sides = device.max_work_item_sizes().during(QUERY)?;
    let units = sub_groups::Units::of(&device, kind, has).during(QUERY)?;
    let processors = quirks.has_wandering_threads.then(std::thread::available_parallelism).and_then(|count| count.ok());
    let properties = Properties {
        name: name.into(),
        driver: driver.into(),
        binary_identity: format!("{name}\n{driver}\n{versions:?}\n{extensions}\n{}", quirks.build_options),
        kind,
        dialect: backend::Dialect::OpenCl,
        uuid: has("cl_khr_device_uuid").then(|| device.uuid_khr().ok()).flatten(),
        pci: pci.map(|pci| [pci.pci_domain, pci.pci_bus, pci.pci_device]),
        compute_units: units.count,
        processors: processors.map(|count| count.get() as u32),
        clock_mhz: quirks.clock_mhz(device.max_clock_frequency().during(QUERY)?),
        memory_bytes: device.global_mem_size().during(QUERY)? as usize,
        cache_bytes: quirks.cache_bytes(device.global_mem_cache_size().during(QUERY)? as usize),
        register_bytes: quirks.register_bytes,
        local_bytes: device.local_mem_size().during(QUERY)? as usize,
        largest_group: sides.into_iter().take(3).fold(device.max_work_group_size().during(QUERY)?, usize::min),
        features: features::of(&device, has) | quirks.features,
        host_memory: offer.host,
        host_atomics: offer.host_atomics,
        shared_memory: offer.shared,
        lends_memory: offer.coarse,
        shares_memory: quirks.in_process,
        in_process: quirks.in_process,
        workarounds: quirks.workarounds | features::gaps(&device),
        sub_groups: if quirks.has_true_sub_groups { sub_groups::offered(&device, has) } else { Vec::new() },
        sub_groups_per_unit: units.sub_groups_each,
    };
    Ok(Adapter { loader, platform, device, mechanism: offer.mechanism, quirks, properties })
}

impl backend::Adapter for Adapter {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn open(&self) -> Result<Box<dyn backend::Device>> {
        Ok(Box::new(crate::device::Device::open(self.clone())?))
    }
}
