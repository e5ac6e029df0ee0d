//! What a texture or surface handle points to. The runtime writes it into device memory.

use bytemuck::{Pod, Zeroable};

/// One mipmap level. The slices of a layered image are its layers, and a cube has six.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Level {
    pub data: u64,
    pub row_bytes: u64,
    pub slice_bytes: u64,
    /// Each is at least 1.
    pub extent: [u32; 3],
    pub unused: u32,
}

/// A surface uses only the format and the first level.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Texture {
    /// All that decides which way a fetch takes, in the fields that the `MODE_` constants place.
    pub modes: u32,
    pub border: [f32; 4],
    pub level_filter: u32,
    pub level_bias: f32,
    pub lowest_level: f32,
    pub highest_level: f32,
    pub level_count: u32,
    /// The first level's extent and its reciprocal, for the coordinates of a driver's sampler.
    pub size: [f32; 3],
    pub texel_size: [f32; 3],
    pub levels: [Level; 0],
}

// The lowest bit of each field of `modes`. The first two fields have three bits, `kind` has two, and each axis's address mode two.
pub const MODE_CHANNELS: u32 = 0;
pub const MODE_CHANNEL_BYTES: u32 = 3;
pub const MODE_KIND: u32 = 6;
pub const MODE_READS_NORMALIZED: u32 = 8;
pub const MODE_NORMALIZED_COORDINATES: u32 = 9;
pub const MODE_SRGB: u32 = 10;
pub const MODE_FILTER: u32 = 11;
pub const MODE_ADDRESS: u32 = 12;

/// Hardware keeps eight bits of a position between texels.
pub const WEIGHT_STEPS: u32 = 256;

// The values of `hipChannelFormatKind`, `hipTextureAddressMode` and `hipTextureFilterMode`.
pub const KIND_SIGNED: u32 = 0;
pub const KIND_UNSIGNED: u32 = 1;
pub const KIND_FLOAT: u32 = 2;
pub const ADDRESS_WRAP: u32 = 0;
pub const ADDRESS_CLAMP: u32 = 1;
pub const ADDRESS_MIRROR: u32 = 2;
pub const ADDRESS_BORDER: u32 = 3;
pub const FILTER_POINT: u32 = 0;
pub const FILTER_LINEAR: u32 = 1;
