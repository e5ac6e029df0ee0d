//! Images, and the copies to them from device memory.

use crate::During;
use crate::device::Shared;
use crate::objects::Owned;
use cl3::memory::*;
use cl3::types::{cl_command_queue, cl_image_desc, cl_image_format};
use rosehip_backend::sampling::{Channel, Shape};
use rosehip_backend::{self as backend, ImageLayout, Patch, Result};
use std::ptr::{null, null_mut};

pub struct Image(pub Owned);

impl backend::Image for Image {}

impl Image {
    pub fn new(context: &Owned, ImageLayout { ty, extent: [width, height, depth] }: ImageLayout) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: match ty.channels {
                1 => CL_R,
                2 => CL_RG,
                _ => CL_RGBA,
            },
            image_channel_data_type: match ty.channel {
                Channel::Unorm8 => CL_UNORM_INT8,
                Channel::Snorm8 => CL_SNORM_INT8,
                Channel::Unorm16 => CL_UNORM_INT16,
                Channel::Snorm16 => CL_SNORM_INT16,
                Channel::Half => CL_HALF_FLOAT,
                Channel::Float => CL_FLOAT,
                // SPIR-V's integers have no sign, and drivers take its sample for `read_imagei`.
                Channel::Word => CL_SIGNED_INT32,
            },
        };
        let (image_type, image_depth, image_array_size) = match ty.shape {
            Shape::Plane => (CL_MEM_OBJECT_IMAGE2D, 0, 0),
            Shape::Layers => (CL_MEM_OBJECT_IMAGE2D_ARRAY, 0, depth),
            Shape::Volume => (CL_MEM_OBJECT_IMAGE3D, depth, 0),
        };
        let wanted = cl_image_desc {
            image_type,
            image_width: width,
            image_height: height,
            image_depth,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        // SAFETY: the context is alive, and the description names no memory.
        let image = unsafe { create_image(context.get(), CL_MEM_READ_ONLY, &format, &wanted, null_mut()) };
        Ok(Self(Owned::new(image.during("clCreateImage")?, release_mem_object)))
    }

    /// OpenCL has no copy from a pointer to an image, but its memory can be seen as a buffer. `clEnqueueWriteImage` would not
    /// do: Intel's GPU driver of 2022 takes any pointer there for the host's.
    ///
    /// # Safety
    /// The source stays valid until the copy completes.
    pub unsafe fn upload(&self, device: &Shared, queue: cl_command_queue, patch: &Patch) -> Result<()> {
        let (loader, (buffer, offset)) = (device.adapter.loader, device.memory.as_buffer(patch.src)?);
        let (origin, extent) = (patch.origin.as_ptr(), patch.extent.as_ptr());
        loader
            .clEnqueueCopyBufferToImage(queue, buffer, self.0.get(), offset, origin, extent, 0, null(), null_mut())
            .during("clEnqueueCopyBufferToImage")
    }
}
