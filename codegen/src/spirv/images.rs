//! Images and their samplers.
//!
//! For OpenCL an image is a parameter of the entry point, after all others, and its sampler is a constant. In a shader
//! the two are one descriptor of the second set.

use super::function::Writer;
use super::module::{Id, Module};
use crate::ssa::Type;
use rosehip_image::sampling::{Sampler, Sampling, Shape};
use spirv::{
    AccessQualifier, Capability, Decoration, Dim, ImageFormat, ImageOperands, Op, SamplerAddressingMode,
    SamplerFilterMode, StorageClass,
};

pub struct Image {
    sampling: Sampling,
    pub ty: Id,
    /// Only a shader has one.
    variable: Option<Id>,
}

impl Module {
    pub fn add_image(&mut self, sampling: Sampling) {
        let (shape, is_shader) = (sampling.image.shape, self.shader.is_some());
        let element = self.ty(if is_shader { Type::of_channel(sampling.image.channel) } else { Type::VOID });
        let dimensions = if shape == Shape::Volume { Dim::Dim3D } else { Dim::Dim2D };
        let (has_depth, is_arrayed, is_multisampled) = (0, (shape == Shape::Layers).into(), 0);
        let mut operands = vec![element, dimensions as u32, has_depth, is_arrayed, is_multisampled];
        operands.extend([is_shader.into(), ImageFormat::Unknown as u32]);
        if !is_shader {
            operands.push(AccessQualifier::ReadOnly as u32);
            self.need(Capability::ImageBasic);
        }
        let ty = self.declare(Op::TypeImage, None, &operands);
        let variable = is_shader.then(|| self.descriptor(ty));
        self.images.push(Image { sampling, ty, variable });
    }

    fn descriptor(&mut self, image_type: Id) -> Id {
        let combined = self.declare(Op::TypeSampledImage, None, &[image_type]);
        let pointer = self.pointer_to(StorageClass::UniformConstant, combined);
        let variable = self.declare_anew(Op::Variable, Some(pointer), &[StorageClass::UniformConstant as u32]);
        self.decorate(variable, Decoration::DescriptorSet, &[1]);
        self.decorate(variable, Decoration::Binding, &[self.images.len() as u32]);
        self.interface.push(variable);
        variable
    }

    fn sampler(&mut self, Sampler { is_linear, repeats }: Sampler) -> Id {
        self.need(Capability::LiteralSampler);
        let address = if repeats { SamplerAddressingMode::Repeat } else { SamplerAddressingMode::ClampToEdge };
        let filter = if is_linear { SamplerFilterMode::Linear } else { SamplerFilterMode::Nearest };
        let ty = self.declare(Op::TypeSampler, None, &[]);
        self.declare(Op::ConstantSampler, Some(ty), &[address as u32, repeats.into(), filter as u32])
    }
}

impl Writer<'_> {
    /// The channels of one sample share an instruction.
    pub fn sample(&mut self, image: u8, channel: u8, ty: Type, coordinates: [Id; 3]) -> Id {
        let known = self.samples.get(&(image, coordinates)).copied();
        let texel = known.unwrap_or_else(|| self.texel(image.into(), coordinates));
        self.samples.insert((image, coordinates), texel);
        self.make(Op::CompositeExtract, ty, &[texel, channel.into()])
    }

    fn texel(&mut self, number: usize, [x, y, z]: [Id; 3]) -> Id {
        let Image { sampling, ty, variable } = self.module.images[number];
        let combined = self.module.declare(Op::TypeSampledImage, None, &[ty]);
        let sampled = match variable {
            Some(variable) => self.make_typed(Op::Load, combined, &[variable]),
            None => {
                let image = self.arguments[self.arguments.len() - self.module.images.len() + number];
                let sampler = self.module.sampler(sampling.sampler);
                self.make_typed(Op::SampledImage, combined, &[image, sampler])
            }
        };
        let zero = self.module.constant(Type::F32, 0);
        let all = &[x, y, z, zero][..if sampling.image.shape == Shape::Plane { 2 } else { 4 }];
        let position = self.make(Op::CompositeConstruct, Type::F32.times(all.len() as u8), all);
        let operands = [sampled, position, ImageOperands::LOD.bits(), zero];
        self.make(Op::ImageSampleExplicitLod, Type::of_channel(sampling.image.channel).times(4), &operands)
    }
}
