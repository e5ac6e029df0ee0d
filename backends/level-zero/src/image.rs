//! Images, and the copies to them from device memory.

use crate::call::{Owned, call, structure};
use crate::device::Site;
use level_zero_sys::*;
use rosehip_backend::sampling::{Channel, ImageType, Shape};
use rosehip_backend::{self as backend, Error, ImageLayout, Patch, Result};
use std::ptr::null_mut;

pub struct Image {
    pub raw: Owned<_ze_image_handle_t>,
    site: Site,
}

impl backend::Image for Image {}

impl Image {
    pub fn new(site: &Site, ImageLayout { ty, extent }: ImageLayout) -> Result<Self> {
        let (loader, [width, height, depth]) = (site.loader(), extent.map(|length| length as u32));
        let mut limits = structure!(ze_device_image_properties_t, ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES);
        // SAFETY: the device is live, and the structure is of the type that it names.
        unsafe { call!(loader, zeDeviceGetImageProperties(site.device(), &mut limits)) }?;
        let (kind, side, slices) = match ty.shape {
            Shape::Plane => (ZE_IMAGE_TYPE_2D, limits.maxImageDims2D, 1),
            Shape::Layers => (ZE_IMAGE_TYPE_2DARRAY, limits.maxImageDims2D, limits.maxImageArraySlices),
            Shape::Volume => (ZE_IMAGE_TYPE_3D, limits.maxImageDims3D, limits.maxImageDims3D),
        };
        if width.max(height) > side || depth > slices || limits.maxSamplers == 0 {
            return Err(Error::Unsupported("the device cannot sample an image of that size".into()));
        }
        let wanted = structure!(
            ze_image_desc_t,
            ZE_STRUCTURE_TYPE_IMAGE_DESC,
            type_: kind,
            format: format(ty),
            width: width.into(),
            height: height,
            depth: if ty.shape == Shape::Volume { depth } else { 1 },
            arraylevels: if ty.shape == Shape::Layers { depth } else { 0 }
        );
        let create = |out: &mut _| {
            // SAFETY: the context and the device are live.
            unsafe { call!(loader, zeImageCreate(site.context(), site.device(), &wanted, out)) }
        };
        // SAFETY: the two functions are a pair.
        Ok(Self { raw: unsafe { Owned::new(loader.zeImageDestroy, create) }?, site: site.clone() })
    }

    /// # Safety
    /// No other thread is using `list`, and this and the source stay alive until the copy completes.
    pub unsafe fn append(&self, list: ze_command_list_handle_t, patch: &Patch) -> Result<()> {
        let [[x, y, z], [width, height, depth]] = [patch.origin, patch.extent].map(|all| all.map(|one| one as u32));
        let region = &ze_image_region_t { originX: x, originY: y, originZ: z, width, height, depth };
        let (loader, image, src) = (self.site.loader(), self.raw.get(), patch.src as *const _);
        // SAFETY: the caller's promise is the same.
        unsafe {
            call!(loader, zeCommandListAppendImageCopyFromMemory(list, image, src, region, null_mut(), 0, null_mut()))
        }
    }
}

fn format(ty: ImageType) -> ze_image_format_t {
    let layouts = [
        [ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8],
        [ZE_IMAGE_FORMAT_LAYOUT_16, ZE_IMAGE_FORMAT_LAYOUT_16_16, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16],
        [ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_LAYOUT_32_32, ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32],
    ];
    let own_or_zero = |at, own| if at < ty.channels { own } else { ZE_IMAGE_FORMAT_SWIZZLE_0 };
    ze_image_format_t {
        layout: layouts[ty.channel.bytes().ilog2() as usize][ty.channels.ilog2() as usize],
        type_: match ty.channel {
            Channel::Unorm8 | Channel::Unorm16 => ZE_IMAGE_FORMAT_TYPE_UNORM,
            Channel::Snorm8 | Channel::Snorm16 => ZE_IMAGE_FORMAT_TYPE_SNORM,
            Channel::Half | Channel::Float => ZE_IMAGE_FORMAT_TYPE_FLOAT,
            Channel::Word => ZE_IMAGE_FORMAT_TYPE_SINT,
        },
        x: ZE_IMAGE_FORMAT_SWIZZLE_R,
        y: own_or_zero(1, ZE_IMAGE_FORMAT_SWIZZLE_G),
        z: own_or_zero(2, ZE_IMAGE_FORMAT_SWIZZLE_B),
        w: own_or_zero(3, ZE_IMAGE_FORMAT_SWIZZLE_A),
    }
}
