//! The memory from which device code's `malloc` takes. `bitcode/heap.cl` manages it.

use bytemuck::{Pod, Zeroable};

pub const HEAP_PAGE_BYTES: u32 = 4096;
/// How many sizes of small block there are.
pub const HEAP_CLASSES: usize = 14;
/// A heap is no smaller, whatever its limit. That gives each class a page.
pub const LEAST_HEAP_BYTES: usize = 65536;

/// The runtime sets `bytes`, and zeroes all the rest of the heap.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Heap {
    /// The size of the whole heap.
    pub bytes: u64,
    /// For each power of two, the page at which to start a search for a run at least that long.
    pub first_runs: [u32; 31],
    /// For each class, the word of its map at which to start a search for a slab with room.
    pub first_roomy: [u32; HEAP_CLASSES],
    /// For each class, how many threads have found no room just now.
    pub seekers: [u32; HEAP_CLASSES],
    /// No slab has been beyond so many words of a map.
    pub slab_words: u32,
}
