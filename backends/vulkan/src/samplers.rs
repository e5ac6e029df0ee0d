//! The samplers, and the set of descriptors through which a dispatch passes its images.
//!
//! That set is pushed, so it needs no pool. A device that cannot push descriptors has no images.

use crate::image::{Image, LAYOUT};
use crate::offer::Offer;
use ash::khr::push_descriptor;
use ash::prelude::VkResult;
use ash::vk;
use rosehip_backend::sampling::{MAX_IMAGES, Sampler};

const KIND: vk::DescriptorType = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;

pub struct Samplers {
    pub set_layout: vk::DescriptorSetLayout,
    all: Vec<(Sampler, vk::Sampler)>,
    pusher: push_descriptor::Device,
}

impl Samplers {
    pub fn new(offer: &Offer, device: &ash::Device) -> VkResult<Option<Self>> {
        if !offer.has(push_descriptor::NAME) {
            return Ok(None);
        }
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(KIND).descriptor_count(1);
        let bindings: [_; MAX_IMAGES] =
            std::array::from_fn(|at| binding.binding(at as u32).stage_flags(vk::ShaderStageFlags::COMPUTE));
        let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set = set.flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        // SAFETY: the device is live, and the description is complete.
        let set_layout = unsafe { device.create_descriptor_set_layout(&set, None) }?;
        let kinds = [false, true].map(|is_linear| [false, true].map(|repeats| Sampler { is_linear, repeats }));
        let all = kinds.into_iter().flatten().map(|kind| Ok((kind, create(device, kind)?))).collect::<VkResult<_>>()?;
        Ok(Some(Self { set_layout, all, pusher: push_descriptor::Device::new(offer.instance, device) }))
    }

    /// # Safety
    /// The buffer is being recorded, and the layout has this set as its second.
    pub unsafe fn push(&self, commands: vk::CommandBuffer, layout: vk::PipelineLayout, images: &[(&Image, Sampler)]) {
        for (binding, &(image, kind)) in (0..).zip(images) {
            let &(_, sampler) = self.all.iter().find(|(own, _)| *own == kind).expect("there is one of each kind");
            let shown = [vk::DescriptorImageInfo { sampler, image_view: image.view, image_layout: LAYOUT }];
            let write = vk::WriteDescriptorSet::default().dst_binding(binding).descriptor_type(KIND).image_info(&shown);
            // SAFETY: the caller's promise is the same.
            unsafe {
                self.pusher.cmd_push_descriptor_set(commands, vk::PipelineBindPoint::COMPUTE, layout, 1, &[write])
            };
        }
    }
}

fn create(device: &ash::Device, Sampler { is_linear, repeats }: Sampler) -> VkResult<vk::Sampler> {
    let filter = if is_linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let address = if repeats { vk::SamplerAddressMode::REPEAT } else { vk::SamplerAddressMode::CLAMP_TO_EDGE };
    let request = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
    let request = request.address_mode_u(address).address_mode_v(address).address_mode_w(address);
    // SAFETY: the device is live, and the description is complete.
    unsafe { device.create_sampler(&request.unnormalized_coordinates(!repeats), None) }
}
