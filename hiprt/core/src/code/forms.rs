//! Chooses the form in which a launch runs.

use super::cache::{Code, Outcome};
use super::{Function, Shape};
use crate::device::Device;
use crate::runtime::Runtime;
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_backend::DeviceKind;
use rosehip_image::{Form, FormKind, Workarounds};

const TOO_LARGE: &str = "its blocks are larger than the device's work-groups";

/// What the user asks of every kernel's lowering.
#[derive(Clone, Copy)]
pub(crate) struct Forced {
    form: Option<FormKind>,
    pub workarounds: Workarounds,
}

impl Forced {
    pub fn from_environment() -> Result<Self> {
        let setting = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let refusal = |reason: String| Error::loud(hipErrorInvalidValue, reason);
        let wanted = setting("ROSEHIP_KERNEL_FORM");
        let form = FormKind::ALL.into_iter().find(|kind| wanted == kind.name());
        if form.is_none() && !wanted.is_empty() {
            return Err(refusal(format!("ROSEHIP_KERNEL_FORM is {wanted}, not native, block or portable")));
        }
        let workarounds = Workarounds::from_list(&setting("ROSEHIP_WORKAROUNDS"))
            .map_err(|name| refusal(format!("ROSEHIP_WORKAROUNDS names {name}, and there is no such workaround")))?;
        Ok(Self { form, workarounds })
    }
}

impl Function {
    /// The code that runs a launch, built for the device.
    pub(super) fn choose(&self, device: &Device, shape: &Shape, cooperative: bool) -> Result<(Form, &Code)> {
        let forced = Runtime::get().forced.clone()?.form;
        let kind = match forced {
            // Only the block form is sure to hold many blocks at once.
            _ if cooperative => FormKind::Block,
            None if device.properties().kind == DeviceKind::Cpu => FormKind::Block,
            Some(FormKind::Native) | None => match self.native(device, shape)? {
                Ok(found) => return Ok(found),
                Err(_) if forced.is_none() => FormKind::Portable,
                Err(obstacle) => {
                    let reason = format!("ROSEHIP_KERNEL_FORM asks for the native form, but {obstacle}");
                    return Err(self.refusal(hipErrorNotSupported, &reason));
                }
            },
            Some(kind) => kind,
        };
        match self.build(device, kind, shape.block)? {
            Outcome::Built(form, code) => Ok((*form, code)),
            Outcome::NotNative(reason) => Err(self.refusal(hipErrorNotSupported, reason)),
        }
    }

    /// The inner error says why the launch must take another form, as a clause.
    fn native(&self, device: &Device, shape: &Shape) -> Result<std::result::Result<(Form, &Code), &str>> {
        let properties = device.properties();
        if self.kernel()?.shared_bytes as usize + shape.shared_bytes > properties.local_bytes {
            return Ok(Err("it needs more shared memory than the device has"));
        } else if shape.threads() > properties.largest_group as u64 {
            return Ok(Err(TOO_LARGE));
        }
        let is_too_wide = u64::from(shape.grid[0]) * shape.threads() > u32::MAX.into();
        Ok(match self.build(device, FormKind::Native, shape.block) {
            Err(error) if error.code == hipErrorInvalidKernelFile => Err("the driver cannot build that form"),
            Err(error) => return Err(error),
            Ok(Outcome::NotNative(reason)) => Err(reason),
            Ok(Outcome::Built(_, code)) if shape.threads() > code.largest_group() as u64 => Err(TOO_LARGE),
            Ok(Outcome::Built(Form::Native(form), _)) if form.sub_groups && is_too_wide => {
                Err("a row of its grid has more than 2^32 threads")
            }
            Ok(Outcome::Built(form, code)) => Ok((*form, code)),
        })
    }
}
