//! Which backends are asked for devices, and which gets a device that several offer.

use rosehip_backend::{DeviceKind, Dialect, Discovery, Properties, Unusable};

const VARIABLE: &str = "ROSEHIP_BACKEND";
const ADVICE: &str = "Rosehip needs a Level Zero, OpenCL or Vulkan driver that takes SPIR-V, and its loader: install \
    intel-opencl-icd for an Intel GPU, the Vulkan driver of any other GPU, or for a CPU, PoCL 7 (conda-forge's pocl-cpu) \
    or Intel's runtime (PyPI's intel-opencl-rt)";

struct Backend {
    /// The value of [`VARIABLE`] that chooses it.
    setting: &'static str,
    discover: fn(&mut Discovery),
}

/// The most preferred first.
const BACKENDS: [Backend; 3] = [
    Backend { setting: "level0", discover: rosehip_level_zero::discover },
    Backend { setting: "opencl", discover: rosehip_opencl::discover },
    Backend { setting: "vulkan", discover: rosehip_vulkan::discover },
];

pub fn discover() -> Discovery {
    let wanted = std::env::var_os(VARIABLE).unwrap_or_default();
    let mut all = Discovery { advice: ADVICE, ..Discovery::default() };
    if !wanted.is_empty() && BACKENDS.iter().all(|backend| wanted != backend.setting) {
        let name = format!("{VARIABLE}={}", wanted.display());
        all.unusable.push(Unusable { name, reason: "the backends are level0, opencl and vulkan".into() });
    }
    for backend in BACKENDS.iter().filter(|backend| wanted.is_empty() || wanted == backend.setting) {
        let mut found = Discovery::default();
        (backend.discover)(&mut found);
        // The tiles of one card share its address, so a backend's devices are not compared with each other.
        let earlier = all.usable.len();
        for adapter in found.usable {
            let own = adapter.properties();
            match all.usable[..earlier].iter().map(|other| other.properties()).find(|other| are_one(own, other)) {
                None => all.usable.push(adapter),
                Some(other) => all.unusable.push(Unusable {
                    name: format!("{} ({})", own.name, own.driver),
                    reason: format!("it is used through {}, unless {VARIABLE}={}", other.driver, backend.setting),
                }),
            }
        }
        all.unusable.append(&mut found.unusable);
    }
    if wanted.is_empty() {
        hide_software_vulkan(&mut all);
    }
    all
}

/// Most desktops have lavapipe. It is far slower than a CPU's OpenCL driver, so it is only a last resort.
fn hide_software_vulkan(all: &mut Discovery) {
    let is_software = |found: &Properties| found.dialect == Dialect::Vulkan && found.kind == DeviceKind::Cpu;
    if !all.usable.iter().all(|adapter| is_software(adapter.properties())) {
        all.unusable.extend(all.usable.extract_if(.., |adapter| is_software(adapter.properties())).map(|adapter| {
            Unusable {
                name: format!("{} ({})", adapter.properties().name, adapter.properties().driver),
                reason: format!("it is a software device, and so is hidden unless {VARIABLE}=vulkan"),
            }
        }));
    }
}

fn are_one(device: &Properties, other: &Properties) -> bool {
    device.uuid.is_some() && device.uuid == other.uuid || device.pci.is_some() && device.pci == other.pci
}
