//! The texels and positions with which a driver's sampler is tried, and how near its results must come.
//!
//! A point sample must be exact. So must a linear one at a texel's centre, but for the rounding of a float. Between
//! centres it may be off by one step of the weights, which is all the precision that HIP's filter has.

use rosehip_backend::sampling::{Channel, Sampling, Shape};
use rosehip_image::texture::WEIGHT_STEPS;
use serde::{Deserialize, Serialize};

pub const SAMPLES: usize = 256;
const STEP: f64 = 1.0 / WEIGHT_STEPS as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Accuracy {
    Wrong,
    /// A normalised channel is rounded badly, but still shows its integer.
    Integers,
    Right,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Texels {
    /// Of all sizes, with the extremes of their type.
    Varied,
    /// A filter that keeps too few bits cannot tell them apart.
    Alike,
}

pub struct Trial {
    sampling: Sampling,
    texels: Texels,
}

/// No side is a power of two, so normalised coordinates are rounded.
pub fn extent(sampling: Sampling) -> [usize; 3] {
    [7, 5, if sampling.image.shape == Shape::Plane { 1 } else { 3 }]
}

fn scatter(number: usize) -> u32 {
    let product = (number as u32 + 1).wrapping_mul(0x9e37_79b9);
    (product ^ product >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
}

impl Trial {
    pub fn new(sampling: Sampling, texels: Texels) -> Self {
        Self { sampling, texels }
    }

    /// The coordinates of each sample, as four floats, and then the texels.
    pub fn input(&self) -> Vec<u8> {
        let (Sampling { image, sampler }, extent) = (self.sampling, extent(self.sampling));
        let coordinates = (0..SAMPLES).flat_map(|sample| {
            let scale = |axis: usize| if sampler.repeats { (extent[axis] as f32).recip() } else { 1.0 };
            let [x, y, z] = self.position(sample).map(|texels| texels as f32);
            [x * scale(0), y * scale(1), if image.shape == Shape::Volume { z * scale(2) } else { z.floor() }, 0.0]
        });
        let channels = extent.iter().product::<usize>() * usize::from(image.channels);
        let texels = (0..channels).flat_map(|at| self.bits(at).to_le_bytes().into_iter().take(image.channel.bytes()));
        coordinates.flat_map(f32::to_le_bytes).chain(texels).collect()
    }

    /// In texels. Every other one is a centre, and the rest lie wherever lowering may put them.
    fn position(&self, sample: usize) -> [f64; 3] {
        let (Sampling { image, sampler }, extent) = (self.sampling, extent(self.sampling));
        let index = [sample / 2, sample / 2 / extent[0], sample / 2 / extent[0] / extent[1]];
        std::array::from_fn(|axis| {
            let side = extent[axis] as f64;
            if sample.is_multiple_of(2) || axis >= image.shape.axes() {
                return (index[axis] % extent[axis]) as f64 + 0.5;
            }
            let anywhere = (f64::from(scatter(3 * sample + axis)) * STEP) % (side + 0.5);
            let stepped = if sampler.is_linear { anywhere } else { anywhere.floor() + 0.5 };
            if sampler.repeats { stepped } else { stepped.clamp(0.5, side - 0.5) }
        })
    }

    /// Channels are numbered through the whole image. Those beyond its size have no meaning.
    fn bits(&self, number: usize) -> u32 {
        let (channel, random) = (self.sampling.image.channel, scatter(number));
        let sign = 1 << (8 * channel.bytes() - 1);
        let bits = match (self.texels, channel) {
            (Texels::Alike, Channel::Float) => 1000f32.to_bits() + (random & 0xfff),
            (Texels::Alike, _) => sign / 2 + (random & 3),
            (_, Channel::Float) if self.sampling.sampler.is_linear => (random as i32 as f32).to_bits(),
            // A denormal, minus zero and a signalling NaN, or an integer's extremes.
            _ => [1, sign, sign + 1, sign - 1, 0x7fa0_0001, !0].get(number).copied().unwrap_or(random),
        };
        // That keeps a half finite.
        if channel == Channel::Half && bits & 0x7c00 == 0x7c00 { bits & !0x400 } else { bits }
    }

    fn value(&self, number: usize) -> f32 {
        let (channel, bits) = (self.sampling.image.channel, self.bits(number));
        let spare = 32 - 8 * channel.bytes();
        match channel.unit() {
            Some(unit) if channel.is_snorm() => (((bits << spare) as i32 >> spare) as f32 / unit as f32).max(-1.0),
            Some(unit) => (bits & unit) as f32 / unit as f32,
            None if channel == Channel::Half => {
                f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112)
            }
            None => f32::from_bits(bits),
        }
    }

    /// The texels round a position, each with its weight. The first is the one at or before it.
    fn corners(&self, position: [f64; 3]) -> [(usize, f64); 8] {
        let extent = extent(self.sampling);
        std::array::from_fn(|corner| {
            (0..3).rev().fold((0, 1.0), |(texel, weight), axis| {
                let (before, is_second) = ((position[axis] - 0.5).floor(), corner >> axis & 1 != 0);
                let fraction = position[axis] - 0.5 - before;
                let index = (before as isize + isize::from(is_second)).rem_euclid(extent[axis] as isize);
                (texel * extent[axis] + index as usize, weight * if is_second { fraction } else { 1.0 - fraction })
            })
        })
    }

    pub fn judge(&self, results: &[[u32; 4]; SAMPLES]) -> Accuracy {
        let channels = usize::from(self.sampling.image.channels);
        let each = results.iter().enumerate().flat_map(|(sample, result)| {
            let corners = self.corners(self.position(sample));
            (0..channels).map(move |channel| {
                let values = corners.map(|(texel, weight)| (self.value(texel * channels + channel), weight));
                match self.sampling.sampler.is_linear {
                    true => self.judge_blend(values, f32::from_bits(result[channel])),
                    false => self.judge_point(values[0].0, f32::from_bits(result[channel])),
                }
            })
        });
        each.min().unwrap_or(Accuracy::Wrong)
    }

    fn judge_point(&self, wanted: f32, got: f32) -> Accuracy {
        match self.sampling.image.channel.unit() {
            _ if got.to_bits() == wanted.to_bits() => Accuracy::Right,
            Some(unit) if (got - wanted).abs() * (unit as f32) < 0.25 => Accuracy::Integers,
            _ => Accuracy::Wrong,
        }
    }

    fn judge_blend(&self, corners: [(f32, f64); 8], got: f32) -> Accuracy {
        let values = corners.map(|(value, _)| f64::from(value));
        let wanted: f64 = corners.iter().map(|&(value, weight)| f64::from(value) * weight).sum();
        let (lowest, highest) = (values.into_iter().fold(wanted, f64::min), values.into_iter().fold(wanted, f64::max));
        let is_centre = corners[0].1 == 1.0;
        let of_weights = (highest - lowest) * if is_centre { STEP / 64.0 } else { STEP };
        // Hardware blends normalised channels in fixed point.
        let of_numbers = match self.sampling.image.channel.unit() {
            Some(_) => 2f64.powi(-16),
            None => highest.max(-lowest) * 2f64.powi(-20),
        };
        if (f64::from(got) - wanted).abs() <= of_weights + of_numbers { Accuracy::Right } else { Accuracy::Wrong }
    }
}
