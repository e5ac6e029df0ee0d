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
    pub channels: u32,
    pub channel_bytes: u32,
    pub kind: u32,
    pub reads_normalized: u32,
    pub normalized_coordinates: u32,
    pub srgb: u32,
    pub filter: u32,
    pub address: [u32; 3],
    pub border: [f32; 4],
    pub level_filter: u32,
    pub level_bias: f32,
    pub lowest_level: f32,
    pub highest_level: f32,
    pub level_count: u32,
    pub unused: u32,
    pub levels: [Level; 0],
}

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
