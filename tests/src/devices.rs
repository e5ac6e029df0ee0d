//! The devices that tests run on. `scripts/on` sets each one up.

pub struct Device {
    pub name: &'static str,
    /// The values of `ROSEHIP_KERNEL_FORM` that are worth forcing on it. Between them the devices cover every form.
    pub forms: &'static [&'static str],
    /// How the names of the programs that it runs start, if it cannot run all.
    only: Option<&'static [&'static str]>,
}

pub const DEVICES: &[Device] = &[
    Device { name: "pocl", forms: &["block", "native"], only: None },
    Device { name: "intel-cpu", forms: &["block", "native"], only: None },
    Device { name: "level0", forms: &["block", "native"], only: None },
    Device { name: "level0-gpu", forms: &["portable"], only: None },
    Device { name: "mali-g52", forms: &["portable"], only: None },
    Device { name: "mali-no-shuffles", forms: &[], only: Some(WARP_PROGRAMS) },
    Device { name: "vulkan-4", forms: &["portable"], only: None },
    Device { name: "vulkan-8", forms: &["native", "portable"], only: None },
    Device { name: "vulkan-16", forms: &["portable"], only: None },
    Device { name: "vulkan-discrete", forms: &["portable"], only: None },
    Device { name: "vulkan-bare", forms: &["portable"], only: None },
    // No program there can start another.
    Device { name: "vulkan-arm64", forms: &[], only: Some(&["cases/"]) },
    Device { name: "rusticl", forms: &["portable"], only: Some(&["cases/", "compiler/", "samples/"]) },
];

const WARP_PROGRAMS: &[&str] =
    &["cases/arch_wave64", "cases/ballot", "cases/shuffle", "cases/warp", "compiler/whole_warps", "device/groups"];

/// The quickest, for what does not depend on the driver.
pub const ANY: &str = "intel-cpu";

impl Device {
    pub fn named(name: &str) -> Option<&'static Self> {
        DEVICES.iter().find(|device| device.name == name)
    }

    pub fn runs_everything(&self) -> bool {
        self.only.is_none()
    }

    /// `program` is a test's name, which starts with its folder.
    pub fn runs(&self, program: &str) -> bool {
        self.only.is_none_or(|starts| starts.iter().any(|start| program.starts_with(start)))
    }
}
