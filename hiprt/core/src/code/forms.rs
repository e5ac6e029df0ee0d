//! Chooses the form in which a launch runs.

use super::function::Code;
use super::{Function, Shape};
use crate::device::Device;
use crate::runtime::Runtime;
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_backend::{DeviceKind, Properties};
use rosehip_image::{Form, FormKind, Kernel, NativeForm, Warps};

/// The form that the user forces, if any.
pub(crate) fn forced_form() -> Result<Option<FormKind>> {
    let wanted = std::env::var_os("ROSEHIP_KERNEL_FORM").unwrap_or_default();
    let found = [FormKind::Native, FormKind::Block, FormKind::Portable].into_iter().find(|kind| wanted == kind.name());
    if found.is_some() || wanted.is_empty() {
        return Ok(found);
    }
    let reason = format!("ROSEHIP_KERNEL_FORM is {}, not native, block or portable", wanted.display());
    Err(Error::loud(hipErrorInvalidValue, reason))
}

/// Whether a variant is adapted to take the address of its parameter.
pub(super) fn takes_an_address(form: Form, device: &Properties) -> bool {
    device.prefers_addresses && form.kind() == FormKind::Block
}

impl Function {
    /// The variant that runs a launch, built for the device.
    pub(super) fn choose(&self, device: &Device, shape: &Shape, cooperative: bool) -> Result<(Form, &Code)> {
        let (kernel, properties, forced) = (self.kernel()?, device.properties(), Runtime::get().form.clone()?);
        let kinds = match &forced {
            // Only the block form is sure to hold many blocks at once.
            _ if cooperative => &[FormKind::Block][..],
            Some(kind) => std::slice::from_ref(kind),
            None if properties.kind == DeviceKind::Cpu => &[FormKind::Block],
            None => &[FormKind::Native, FormKind::Portable],
        };
        let mut obstacle = kernel.not_native.as_deref().unwrap_or("its blocks or their rows are not whole warps");
        for &kind in kinds {
            for (index, variant) in kernel.variants.iter().enumerate() {
                let form = variant.form;
                if form.kind() != kind || !form.suits(shape.block) || !variant.shapes.contain(shape.block) {
                    continue;
                }
                let Form::Native(native) = form else { return Ok((form, self.build(device, kernel, index)?)) };
                obstacle = match native_obstacle(kernel, native, properties, shape) {
                    Some(obstacle) => obstacle,
                    None => match self.build(device, kernel, index) {
                        Ok(code) if shape.threads() <= code.largest_group() as u64 => return Ok((form, code)),
                        Ok(_) => "its blocks are larger than the device's work-groups",
                        Err(error) if error.code == hipErrorNotSupported => return Err(error),
                        Err(_) => "the driver cannot build that form",
                    },
                };
            }
        }
        let reason = match forced {
            Some(FormKind::Native) => format!("ROSEHIP_KERNEL_FORM asks for the native form, but {obstacle}"),
            _ => "none of its variants suits the launch".into(),
        };
        Err(self.refusal(hipErrorNotSupported, &reason))
    }
}

fn native_obstacle(kernel: &Kernel<'_>, form: NativeForm, device: &Properties, shape: &Shape) -> Option<&'static str> {
    let is_too_wide = || u64::from(shape.grid[0]) * shape.threads() > u32::MAX.into();
    if form.warps != Warps::Unseen && !device.warp_sub_groups {
        Some("this device has no sub-groups that can serve as its warps")
    } else if form.warps != Warps::Unseen && is_too_wide() {
        Some("a row of its grid has more than 2^32 threads")
    } else if form.skips_barriers && !device.skippable_barriers {
        Some("this driver mishandles a barrier that a block may skip")
    } else if form.mixes_spaces && !device.generic_pointers {
        Some("this driver cannot choose a pointer's memory at run time")
    } else if kernel.shared_bytes as usize + shape.shared_bytes > device.local_bytes {
        Some("it needs more shared memory than the device has")
    } else if shape.threads() > device.largest_group as u64 {
        Some("its blocks are larger than the device's work-groups")
    } else {
        None
    }
}
