//! The memory from which device code's `malloc` takes. `bitcode/heap.cl` manages it.

use bytemuck::{Pod, Zeroable};

/// The runtime sets `bytes`, and zeroes all the rest.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Heap {
    /// The size of the whole heap.
    pub bytes: u64,
    /// Where the next search starts. Threads that allocate together start apart, and so do not collide.
    pub cursor: u32,
    pub unused: u32,
    /// A bit for each granule. The granules follow.
    pub taken: [u32; 0],
}
