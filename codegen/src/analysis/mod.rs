//! What the kernel forms need to know about a kernel.

pub mod cfg;
pub mod divergence;
pub mod lockstep;
pub mod loops;
pub mod regions;
pub mod shape;
pub mod skeleton;
pub mod spaces;
