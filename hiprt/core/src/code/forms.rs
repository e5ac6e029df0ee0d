//! Chooses the form in which a launch runs.

use super::builds::Variant;
use super::cache::{Code, Outcome};
use super::known::Place;
use super::textures::Bindings;
use super::{Function, Shape, occupancy};
use crate::device::Device;
use crate::{Error, Result, checks};
use rosehip_abi::*;
use rosehip_backend::{Dialect, Properties};
use rosehip_codegen::Layout;
use rosehip_image::{Features, Form, FormKind, SubGroups, Tiles, Workarounds};
use std::sync::LazyLock;

/// A shader that has any dynamic shared memory gets at least two to the power of this.
const LEAST_DYNAMIC_BITS: u32 = 10;
const TOO_LARGE: &str = "its blocks are larger than the device's work-groups";

/// What the user asks of every kernel's lowering.
#[derive(Clone, Copy)]
pub(super) struct Forced {
    form: Option<FormKind>,
    pub workarounds: Workarounds,
}

impl Forced {
    pub fn get() -> Result<Self> {
        static FORCED: LazyLock<Result<Forced>> = LazyLock::new(Forced::from_environment);
        FORCED.clone()
    }

    fn from_environment() -> Result<Self> {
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
    /// The code that runs a launch, built for the device, and the images that it takes.
    pub(super) fn choose(
        &self,
        device: &Device,
        shape: &Shape,
        arguments: &[u8],
        cooperative: bool,
    ) -> Result<(Form, &Code, Bindings)> {
        // Checks must see each read, and the block form has only vectors.
        let may_sample = !checks::are_on() && Forced::get()?.form != Some(FormKind::Block);
        let mut sampled_on = may_sample.then_some(device);
        loop {
            let (textures, bindings) = self.textures(arguments, sampled_on)?;
            match self.for_textures(device, shape, arguments, textures, cooperative) {
                Err(error) if error.code == hipErrorInvalidKernelFile && !bindings.images.is_empty() => {
                    sampled_on = None
                }
                chosen => return chosen.map(|(form, code)| (form, code, bindings)),
            }
        }
    }

    #[inline]
    fn for_textures(
        &self,
        device: &Device,
        shape: &Shape,
        arguments: &[u8],
        textures: Place,
        cooperative: bool,
    ) -> Result<(Form, &Code)> {
        let forced = Forced::get()?.form;
        let is_cpu = device.properties().prefers_block_form();
        let block = || {
            let grants = self.grants(shape, arguments)?;
            self.block(device, shape, Variant { textures, grants, ..Variant::of(FormKind::Block) })
        };
        match forced {
            // A CPU's occupancy counts the blocks that only this form holds at once.
            _ if cooperative && is_cpu => block(),
            None if is_cpu => block(),
            Some(FormKind::Block) => block(),
            Some(FormKind::Portable) => self.portable(device, shape, textures),
            Some(FormKind::Native) => self.native(device, shape, textures)?.map_err(|obstacle| {
                let reason = format!("ROSEHIP_KERNEL_FORM asks for the native form, but {obstacle}");
                self.refusal(hipErrorNotSupported, &reason)
            }),
            None if self.gains_from_sub_groups(device)? => self.portable(device, shape, textures),
            None => self.native(device, shape, textures)?.or_else(|_| self.portable(device, shape, textures)),
        }
    }

    /// Fuses blocks if the launch and the kernel both gain by it.
    #[inline]
    fn block(&self, device: &Device, shape: &Shape, variant: Variant) -> Result<(Form, &Code)> {
        let fusable_axes = Tiles::fusable_axes(shape.grid, shape.block, device.properties().workers());
        if fusable_axes.contains(&true)
            && self.kernel()?.shared_bytes == 0
            && let Outcome::Built(form, code) = self.build(device, Variant { fusable_axes, ..variant }, shape.block)?
        {
            return Ok((*form, code));
        }
        self.built(device, variant, shape)
    }

    /// Where a float is added by compare-and-swap, it pays to add up a warp's first.
    fn gains_from_sub_groups(&self, device: &Device) -> Result<bool> {
        let Properties { features, sub_groups, .. } = device.properties();
        Ok(self.kernel()?.needs.sums_floats && !features.contains(Features::FLOAT_ADD) && !sub_groups.is_empty())
    }

    #[inline]
    fn built(&self, device: &Device, variant: Variant, shape: &Shape) -> Result<(Form, &Code)> {
        match self.build(device, variant, shape.block)? {
            Outcome::Built(form, code) => Ok((*form, code)),
            Outcome::Refused(reason) => Err(self.refusal(hipErrorNotSupported, reason)),
        }
    }

    /// A layout that has only the sizes of local memory.
    ///
    /// A shader is built for one size of dynamic shared memory. So that launches can share it, that is rounded up to a
    /// power of two where there is room, and else to a multiple of as large a one as there is room for.
    fn sizes(&self, device: &Properties, shape: &Shape) -> Result<Layout> {
        let local_bytes = device.local_bytes.try_into().unwrap_or(u32::MAX);
        let mut dynamic_bytes = if device.dialect == Dialect::Vulkan { shape.shared_bytes as u32 } else { 0 };
        if dynamic_bytes > 0 {
            let room = local_bytes.saturating_sub(self.kernel()?.shared_bytes + occupancy::PORTABLE_LOCAL_BYTES);
            let steps = (4..=dynamic_bytes.next_power_of_two().ilog2().max(LEAST_DYNAMIC_BITS)).rev();
            let mut rounded = steps.map(|bits| dynamic_bytes.next_multiple_of(1 << bits));
            dynamic_bytes = rounded.find(|&bytes| bytes <= room).unwrap_or(dynamic_bytes.next_multiple_of(16));
        }
        Ok(Layout { local_bytes, dynamic_bytes, ..Layout::USUAL })
    }

    /// Tries the device's sub-groups in order, and last none, until the driver builds code that can run the block.
    fn portable(&self, device: &Device, shape: &Shape, textures: Place) -> Result<(Form, &Code)> {
        let properties = device.properties();
        let is_too_large = |bytes: u32| bytes as usize + shape.shared_bytes > properties.local_bytes;
        let sizes = self.sizes(properties, shape)?;
        let warps = shape.threads().div_ceil(self.module.image()?.warp_size.into());
        let offers = properties.sub_groups.iter().copied().chain([SubGroups::NONE]);
        let mut offers = offers.filter(|offer| warps * u64::from(offer.width) <= properties.largest_group as u64);
        let mut layout = Layout {
            sub_groups: offers.next().unwrap_or(SubGroups::NONE),
            local_bytes: if is_too_large(self.kernel()?.shared_bytes) { 0 } else { sizes.local_bytes },
            may_part_lanes: shape.threads() <= properties.largest_group as u64,
            ..sizes
        };
        loop {
            let variant = Variant { layout, textures, ..Variant::of(FormKind::Portable) };
            let failure = match self.built(device, variant, shape) {
                Ok((form @ Form::Portable(portable), code)) => {
                    let width = portable.sub_groups.width;
                    let is_too_wide = form.group_size(shape.block)[0] as usize > code.largest_group();
                    if portable.dynamic_shared && is_too_large(portable.local_bytes) {
                        layout.local_bytes = 0;
                        continue;
                    } else if is_too_wide && portable.lanes == 1 {
                        layout.may_part_lanes = false;
                        continue;
                    } else if !is_too_wide && (width == 1 || code.sub_group_width() == Some(width)) {
                        return Ok((form, code));
                    }
                    None
                }
                Err(error) if error.code == hipErrorInvalidKernelFile => Some(error),
                other => return other,
            };
            let refusal = || failure.unwrap_or_else(|| self.refusal(hipErrorLaunchOutOfResources, TOO_LARGE));
            layout.sub_groups = offers.next().ok_or_else(refusal)?;
        }
    }

    /// The inner error says why the launch must take another form, as a clause.
    fn native(
        &self,
        device: &Device,
        shape: &Shape,
        textures: Place,
    ) -> Result<std::result::Result<(Form, &Code), &str>> {
        let properties = device.properties();
        if self.kernel()?.shared_bytes as usize + shape.shared_bytes > properties.local_bytes {
            return Ok(Err("it needs more shared memory than the device has"));
        } else if shape.threads() > properties.largest_group as u64 {
            return Ok(Err(TOO_LARGE));
        }
        let variant = Variant { layout: self.sizes(properties, shape)?, textures, ..Variant::of(FormKind::Native) };
        Ok(match self.build(device, variant, shape.block) {
            Err(error) if error.code == hipErrorInvalidKernelFile => Err("the driver cannot build that form"),
            Err(error) => return Err(error),
            Ok(Outcome::Refused(reason)) => Err(reason),
            Ok(Outcome::Built(_, code)) if shape.threads() > code.largest_group() as u64 => Err(TOO_LARGE),
            Ok(Outcome::Built(form, code)) => Ok((*form, code)),
        })
    }
}
