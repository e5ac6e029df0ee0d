//! Images, of the formats that the runtime uses.

use crate::devices::{Context, Device};
use crate::faults::{Counted, may_fail};
use crate::lists::Uses;
use crate::{forward, handles, misuse, require};
use level_zero_sys::*;
use parking_lot::Mutex;
use rosehip_backend::sampling::{Channel, ImageType, Shape};
use rosehip_backend::{self as backend, ImageLayout};
use std::sync::Arc;

/// Small, so that a test can pass it.
const LONGEST_SIDE: u32 = 2048;

pub struct Image {
    pub opencl: Arc<dyn backend::Image>,
    pub layout: ImageLayout,
    pub uses: Mutex<Uses>,
    _context: Arc<Context>,
    _counted: Counted,
}

pub unsafe extern "C" fn limits(_: ze_device_handle_t, out: *mut ze_device_image_properties_t) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    let out = unsafe { &mut *out };
    (out.maxImageDims2D, out.maxImageDims3D, out.maxImageArraySlices) = (LONGEST_SIDE, LONGEST_SIDE, LONGEST_SIDE);
    (out.maxSamplers, out.maxReadImageArgs) = (16, 128);
    ZE_RESULT_SUCCESS
}

fn layout(wanted: &ze_image_desc_t) -> ImageLayout {
    let (shape, slices) = match (wanted.type_, wanted.depth, wanted.arraylevels) {
        (ZE_IMAGE_TYPE_2D, 1, 0) => (Shape::Plane, 1),
        (ZE_IMAGE_TYPE_2DARRAY, 1, layers) => (Shape::Layers, layers),
        (ZE_IMAGE_TYPE_3D, depth, 0) => (Shape::Volume, depth),
        _ => misuse("an image's sizes do not suit its type"),
    };
    let (bits, channels) = match wanted.format.layout {
        ZE_IMAGE_FORMAT_LAYOUT_8 => (8, 1),
        ZE_IMAGE_FORMAT_LAYOUT_8_8 => (8, 2),
        ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 => (8, 4),
        ZE_IMAGE_FORMAT_LAYOUT_16 => (16, 1),
        ZE_IMAGE_FORMAT_LAYOUT_16_16 => (16, 2),
        ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 => (16, 4),
        ZE_IMAGE_FORMAT_LAYOUT_32 => (32, 1),
        ZE_IMAGE_FORMAT_LAYOUT_32_32 => (32, 2),
        ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 => (32, 4),
        _ => misuse("that layout of image is not supported"),
    };
    let channel = match (wanted.format.type_, bits) {
        (ZE_IMAGE_FORMAT_TYPE_UNORM, 8) => Channel::Unorm8,
        (ZE_IMAGE_FORMAT_TYPE_SNORM, 8) => Channel::Snorm8,
        (ZE_IMAGE_FORMAT_TYPE_UNORM, 16) => Channel::Unorm16,
        (ZE_IMAGE_FORMAT_TYPE_SNORM, 16) => Channel::Snorm16,
        (ZE_IMAGE_FORMAT_TYPE_FLOAT, 16) => Channel::Half,
        (ZE_IMAGE_FORMAT_TYPE_FLOAT, 32) => Channel::Float,
        (ZE_IMAGE_FORMAT_TYPE_SINT, 32) => Channel::Word,
        _ => misuse("that type of channel is not supported"),
    };
    let extent = [wanted.width as usize, wanted.height as usize, slices as usize];
    require(extent.iter().all(|side| (1..=LONGEST_SIDE as usize).contains(side)), "an image exceeds the limits");
    ImageLayout { ty: ImageType { shape, channel, channels }, extent }
}

pub unsafe extern "C" fn create(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    wanted: *const ze_image_desc_t,
    out: *mut ze_image_handle_t,
) -> ze_result_t {
    may_fail!();
    // SAFETY: the pointer is the caller's.
    let layout = layout(unsafe { &*wanted });
    forward(|| {
        let opencl = handles::get::<Device>(device).opencl()?.image(layout)?;
        let (_context, _counted) = (handles::get(context), Counted::new());
        // SAFETY: the pointer is the caller's.
        unsafe { *out = handles::add(Image { opencl, layout, uses: Mutex::default(), _context, _counted }) };
        Ok(())
    })
}

pub extern "C" fn destroy(image: ze_image_handle_t) -> ze_result_t {
    require(handles::remove::<Image>(image).uses.lock().are_over(), "an image was destroyed that may still be in use");
    ZE_RESULT_SUCCESS
}
