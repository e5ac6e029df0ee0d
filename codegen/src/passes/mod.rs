//! The passes over one thread's function. Each keeps it in canonical form.

pub mod arguments;
pub mod barriers;
pub mod calls;
pub mod canonical;
pub mod fetches;
pub mod joins;
pub mod locks;
pub mod premises;
pub mod specialise;
pub mod stacks;
pub mod textures;
pub mod traps;
pub mod unroll;
pub mod yields;
