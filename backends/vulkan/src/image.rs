//! Images. Each stays in the general layout, so that copies and kernels on any queue can use it with no transition.

use crate::During;
use crate::buffer::{Use, allocate};
use crate::gpu::Gpu;
use crate::line::{Fence, Line, Work};
use ash::vk::{self, Format, FormatFeatureFlags as Uses};
use rosehip_backend::sampling::{Channel, ImageType, Shape};
use rosehip_backend::{self as backend, Error, ImageLayout, Patch, Result};
use std::sync::Arc;

pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const COLOUR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

pub struct Image {
    gpu: &'static Gpu,
    pub handle: vk::Image,
    pub view: vk::ImageView,
    memory: vk::DeviceMemory,
    shape: Shape,
    can_filter: bool,
    /// It has its layout after this. The host does not wait, since the queue may hold a kernel that waits for the host.
    ready: Option<Fence>,
}

impl backend::Image for Image {
    fn can_filter(&self) -> bool {
        self.can_filter
    }
}

impl Image {
    pub fn new(line: &Arc<Line>, ImageLayout { ty, extent }: ImageLayout) -> Result<Self> {
        let (gpu, format, shape) = (line.gpu, format(ty), ty.shape);
        let (extent, layers) = split(shape, extent, 1);
        let (kind, seen_as) = match shape {
            Shape::Plane => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Shape::Layers => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Shape::Volume => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        };
        let request = vk::ImageCreateInfo::default().image_type(kind).format(format).extent(extent);
        let request = request.mip_levels(1).array_layers(layers).samples(vk::SampleCountFlags::TYPE_1);
        let request = request.usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
        let can_filter = offered_uses(gpu, &request)?.contains(Uses::SAMPLED_IMAGE_FILTER_LINEAR);
        let all = vk::ImageSubresourceRange::default().aspect_mask(COLOUR).level_count(1).layer_count(layers);
        // SAFETY: the device offers such an image, which has memory before it has a view, and outlives its transition.
        unsafe {
            let handle = gpu.watch("making an image", || gpu.create_image(&request, None))?;
            let (view, memory, ready) = Default::default();
            let mut image = Self { gpu, handle, view, memory, shape, can_filter, ready };
            image.memory = allocate(gpu, gpu.get_image_memory_requirements(handle), Use::Device)?;
            gpu.bind_image_memory(handle, image.memory, 0).during("making an image")?;
            let view = vk::ImageViewCreateInfo::default().image(handle).view_type(seen_as).format(format);
            image.view = gpu.create_image_view(&view.subresource_range(all), None).during("making an image")?;

            let transition = vk::ImageMemoryBarrier::default().image(handle).subresource_range(all).new_layout(LAYOUT);
            let (stages, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
            line.submit(Work::Transfer, |slot| {
                gpu.cmd_pipeline_barrier(slot.commands, stages, stages, flags, &[], &[], &[transition]);
            })?;
            image.ready = Some(line.signal()?);
            Ok(image)
        }
    }

    /// Comes before a line's use of the image.
    pub fn prepare(&self, line: &Line) {
        self.ready.iter().for_each(|ready| line.wait_for(ready));
    }

    pub fn region(&self, patch: &Patch, buffer_offset: u64) -> vk::BufferImageCopy {
        let ((origin, first_layer), (extent, layers)) =
            (split(self.shape, patch.origin, 0), split(self.shape, patch.extent, 1));
        let part = vk::ImageSubresourceLayers::default().aspect_mask(COLOUR).base_array_layer(first_layer);
        vk::BufferImageCopy::default()
            .buffer_offset(buffer_offset)
            .image_subresource(part.layer_count(layers))
            .image_offset(vk::Offset3D { x: origin.width as i32, y: origin.height as i32, z: origin.depth as i32 })
            .image_extent(extent)
    }
}

/// Vulkan counts layers apart from depth. Whichever the shape lacks is `absent`.
fn split(shape: Shape, lengths: [usize; 3], absent: u32) -> (vk::Extent3D, u32) {
    let [width, height, last] = lengths.map(|length| length as u32);
    let (depth, layers) = if shape == Shape::Layers { (absent, last) } else { (last, absent) };
    (vk::Extent3D { width, height, depth }, layers)
}

/// Fails unless kernels can sample such an image.
fn offered_uses(gpu: &Gpu, wanted: &vk::ImageCreateInfo<'_>) -> Result<Uses> {
    let &vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, array_layers, .. } = wanted;
    let (instance, device) = (gpu.offer.instance, gpu.offer.handle);
    // SAFETY: the device is the instance's.
    let (limits, uses) = unsafe {
        (
            instance.get_physical_device_image_format_properties(device, format, image_type, tiling, usage, flags),
            instance.get_physical_device_format_properties(device, format).optimal_tiling_features,
        )
    };
    let fits = limits.is_ok_and(|vk::ImageFormatProperties { max_extent: most, max_array_layers, .. }| {
        extent.width <= most.width
            && extent.height <= most.height
            && extent.depth <= most.depth
            && array_layers <= max_array_layers
    });
    let refusal = || Error::Unsupported("the device cannot sample such an image".into());
    (fits && gpu.samplers.is_some()).then_some(uses).ok_or_else(refusal)
}

fn format(ty: ImageType) -> Format {
    let formats = match ty.channel {
        Channel::Unorm8 => [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM],
        Channel::Snorm8 => [Format::R8_SNORM, Format::R8G8_SNORM, Format::R8G8B8A8_SNORM],
        Channel::Unorm16 => [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM],
        Channel::Snorm16 => [Format::R16_SNORM, Format::R16G16_SNORM, Format::R16G16B16A16_SNORM],
        Channel::Half => [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT],
        Channel::Float => [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
        Channel::Word => [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT],
    };
    formats[ty.channels.ilog2() as usize]
}

impl Drop for Image {
    fn drop(&mut self) {
        self.ready.iter().for_each(|ready| _ = backend::Fence::wait(ready));
        // SAFETY: an owner drops an image only once no work uses it.
        unsafe {
            self.gpu.destroy_image_view(self.view, None);
            self.gpu.destroy_image(self.handle, None);
            self.gpu.free_memory(self.memory, None);
        }
    }
}
