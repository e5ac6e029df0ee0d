//! Device code: images, the kernels and variables in them, and launches.

mod architecture;
mod builds;
mod cache;
mod clock;
mod findings;
mod forms;
mod function;
pub(crate) mod heap;
mod known;
mod launch;
mod lowering;
mod module;
pub(crate) mod occupancy;
mod registry;
mod stand_ins;
mod textures;

pub use architecture::{Architecture, architecture};
pub(crate) use findings::Findings;
pub use function::Function;
pub(crate) use launch::Groups;
pub use launch::{Arguments, Launch, Shape};
pub use module::Module;
pub(crate) use module::{reset_variables, warp_size};
pub(crate) use registry::is_symbol;
pub use registry::{register_function, register_managed, register_texture, register_variable, symbol};
pub(crate) use registry::{texture_named, texture_variables};
pub use rosehip_image::launch::{MAX_ARGUMENT_BYTES, MAX_SHARED_BYTES};
pub(crate) use textures::{Bindings, LIVE_TEXTURES, LiveTexture};
