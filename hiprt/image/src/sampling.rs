//! The driver's images and samplers, as lowering and the backends both describe them.
//!
//! Launches choose these, so they are no part of the device image.

use crate::texture::*;
use serde::Serialize;

/// The most images that a kernel takes.
pub const MAX_IMAGES: usize = 8;

/// An array of one dimension is a plane of one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Shape {
    Plane,
    Layers,
    Volume,
}

/// Integers of 8 and 16 bits are always normalised, so that one image serves both read modes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Channel {
    Unorm8,
    Snorm8,
    Unorm16,
    Snorm16,
    Half,
    Float,
    /// Any integer of 32 bits.
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ImageType {
    pub shape: Shape,
    pub channel: Channel,
    /// One, two or four.
    pub channels: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sampler {
    pub is_linear: bool,
    /// Its coordinates are normalised, and it repeats. Otherwise they count texels, and it clamps to the edge.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sampling {
    pub image: ImageType,
    pub sampler: Sampler,
}

impl Shape {
    /// Those along which a sampler filters.
    pub fn axes(self) -> usize {
        if self == Self::Volume { 3 } else { 2 }
    }
}

impl Channel {
    pub fn bytes(self) -> usize {
        match self {
            Self::Unorm8 | Self::Snorm8 => 1,
            Self::Unorm16 | Self::Snorm16 | Self::Half => 2,
            Self::Float | Self::Word => 4,
        }
    }

    pub fn is_snorm(self) -> bool {
        matches!(self, Self::Snorm8 | Self::Snorm16)
    }

    /// The integer that reads as 1, if it is normalised.
    pub fn unit(self) -> Option<u32> {
        let is_normalised = self.is_snorm() || matches!(self, Self::Unorm8 | Self::Unorm16);
        is_normalised.then(|| (1 << (8 * self.bytes() - usize::from(self.is_snorm()))) - 1)
    }
}

impl ImageType {
    pub fn texel_bytes(self) -> usize {
        self.channel.bytes() * usize::from(self.channels)
    }
}

/// A descriptor's [`modes`](Texture::modes).
#[derive(Clone, Copy)]
pub struct Modes(pub u32);

impl Modes {
    pub fn has(self, flag: u32) -> bool {
        self.0 >> flag & 1 != 0
    }

    pub fn gives_floats(self) -> bool {
        self.0 >> MODE_KIND & 3 == KIND_FLOAT || self.has(MODE_READS_NORMALIZED)
    }

    /// The mode that takes effect. Only normalised coordinates wrap or mirror.
    pub fn address(self, axis: usize) -> u32 {
        let mode = self.0 >> MODE_ADDRESS >> (2 * axis) & 3;
        if mode == ADDRESS_BORDER || self.has(MODE_NORMALIZED_COORDINATES) { mode } else { ADDRESS_CLAMP }
    }
}
