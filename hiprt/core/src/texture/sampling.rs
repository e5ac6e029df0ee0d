//! Chooses the driver's sampler for a texture, if there is one that gives HIP's result.

use super::probe;
use super::trial::Accuracy;
use crate::Result;
use crate::memory::{Array, Images, Mirror};
use rosehip_backend::Dialect;
use rosehip_backend::sampling::{Channel, Modes, Sampler, Sampling, Shape};
use rosehip_image::texture::*;
use std::sync::Arc;

/// Along a longer side, a float's normalised coordinate could miss a filter's step by more than half of one.
const LONGEST_NORMALISED: usize = 8192;

pub fn choose(array: &Array, modes: u32) -> Result<Option<(Arc<Mirror>, Sampler)>> {
    let Some(mirror) = array.mirror.as_ref().filter(|mirror| !mirror.is_stale()) else { return Ok(None) };
    let (modes, image) = (Modes(modes), mirror.layout.ty);
    let axes = if array.extent.height == 0 { 1 } else { image.shape.axes() };
    // Vulkan can count texels only in a plane.
    let must_normalise = mirror.device.properties().dialect == Dialect::Vulkan && image.shape != Shape::Plane;
    let sampler = Sampler {
        is_linear: modes.has(MODE_FILTER) && modes.gives_floats(),
        repeats: must_normalise || (0..axes).any(|axis| modes.address(axis) == ADDRESS_WRAP),
    };
    let needs_software = modes.has(MODE_READS_NORMALIZED) && (modes.has(MODE_SRGB) || image.channel == Channel::Word)
        || sampler.is_linear && !mirror.image.can_filter()
        || sampler.repeats && mirror.layout.extent.iter().any(|&side| side > LONGEST_NORMALISED);
    if needs_software {
        return Ok(None);
    }
    let needed = if modes.gives_floats() { Accuracy::Right } else { Accuracy::Integers };
    let is_fit =
        Images::wanted()? == Images::Unchecked || probe::accuracy(mirror.device, Sampling { image, sampler }) >= needed;
    Ok(is_fit.then(|| (mirror.clone(), sampler)))
}
