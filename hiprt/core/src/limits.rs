//! The limits that every device reports for pitched memory, arrays and textures.

pub const MAX_PITCH: usize = i32::MAX as usize;
pub const MAX_LINEAR_TEXTURE: usize = 1 << 27;
pub const MAX_TEXTURE_1D: usize = 16384;
pub const MAX_TEXTURE_2D: usize = 16384;
pub const MAX_TEXTURE_3D: usize = 2048;
pub const MAX_LAYERS: usize = 2048;
pub const TEXTURE_ALIGNMENT: usize = 256;
