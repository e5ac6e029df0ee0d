//! What a checked kernel and the runtime tell each other. None of it is in an image, since lowering adds the checks.
//!
//! Each launch has a [`Ledger`], and after that a table of [`Extent`]s in order of address. The first starts at zero.

use bytemuck::{Contiguous, Pod, Zeroable};
use std::ops::Range;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
    pub struct Checks: u8 {
        const MEMORY = 1 << 0;
        const RACE = 1 << 1;
        const SYNC = 1 << 2;
        const INIT = 1 << 3;
    }
}

/// A launch records so many places.
pub const FINDINGS: usize = 128;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Ledger {
    /// The kernel sets these: whether it has any finding, whether any is an error, and whether any found no room.
    pub has_findings: u32,
    pub has_failed: u32,
    pub has_lost: u32,
    pub extents: u32,
    /// As the program asked for it. The header's figure also holds the shadow.
    pub dynamic_shared_bytes: u64,
    /// The threads of all launches are numbered on from each other, with [`block_span`] numbers for each block.
    pub first_thread: u64,
    pub threads: u64,
    /// The device's heap, which [`HEAP_GRANULE`] describes.
    pub heap: u64,
    pub heap_bytes: u64,
    /// All of the module's variables together.
    pub arena: Extent,
}

/// Where the [`FINDINGS`] start, and then the table.
pub const FINDINGS_OFFSET: usize = size_of::<Ledger>();
pub const TABLE_OFFSET: usize = FINDINGS_OFFSET + FINDINGS * size_of::<Finding>();

/// Memory that a kernel may use.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Extent {
    pub start: u64,
    pub size: u64,
    pub flags: u64,
    /// The address of its [shadow](shadow_bytes), or zero.
    pub shadow: u64,
    /// How many bytes that covers, and which of them is this extent's first.
    pub covered: u64,
    pub origin: u64,
}

/// A pointer to its start is never meant for another extent, whatever is added to it.
pub const STRICT: u64 = 1 << 0;
pub const SHARED: u64 = 1 << 1;
pub const PRIVATE: u64 = 1 << 2;
pub const HEAP: u64 = 1 << 3;
pub const FREED: u64 = 1 << 4;

/// The first time that one place showed one fault.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Finding {
    /// The place's number, shifted by [`FAULT_BITS`], and the [`Fault`].
    pub key: u32,
    pub count: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// The extent, as far as the kernel knows it. A variable starts at zero.
    pub start: u64,
    pub size: u64,
    pub flags: u64,
    pub offset: u64,
    /// For a race, the other thread's cell. For a warp's fault, the mask of the lanes that were missing.
    pub other: u64,
}

pub const FAULT_BITS: u32 = 4;

/// The notes come last.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Contiguous)]
pub enum Fault {
    Outside = 1,
    Misaligned,
    BadFree,
    /// The offset is the payload of a [taint](TAINT_SITE_SHIFT).
    Undefined,
    AbsentLane,
    PartialBarrier,
    /// A thread has read what an [`Overwrite`](Self::Overwrite) at this place left, and so that is a race.
    ContestedRead,
    Race,
    Lockstep,
    SameValue,
    /// Unordered writes of different values to shared memory.
    Overwrite,
}

impl Fault {
    pub const FIRST_NOTE: Self = Self::Lockstep;

    pub fn of(key: u32) -> Option<Self> {
        Self::from_integer(key % (1 << FAULT_BITS))
    }
}

/// An undefined value has a *taint*: the number of the place that it came from, shifted by this, and a payload. That is an
/// address, an offset in shared memory, or a shuffle's source plus [`LEAST_ADDRESS`].
pub const TAINT_SITE_SHIFT: u32 = 48;
pub const LEAST_ADDRESS: u64 = 1 << 20;

/// A *cell* says who last made an access: the thread's number shifted by this, the place's by two, and two flags.
pub const CELL_THREAD_SHIFT: u32 = 18;
pub const CELL_SITE_SHIFT: u32 = 2;
pub const MOST_SITES: u32 = 1 << (CELL_THREAD_SHIFT - CELL_SITE_SHIFT);

/// So that each warp's numbers are aligned.
pub const fn block_span(threads: u32) -> u64 {
    threads.next_multiple_of(64) as u64
}

/// What a shadow covers is a multiple of this.
pub const SHADOW_UNIT: u64 = 64;

/// A shadow starts with a byte for each that it covers. Under `race`, two arrays of cells follow, and then two of times.
/// These say where, in multiples of the bytes that are covered.
pub const SHADOW_CELLS: Range<u64> = 1..17;
pub const SHADOW_TIMES: Range<u64> = 17..25;

pub fn shadow_bytes(checks: Checks, covered: u64) -> u64 {
    match () {
        () if checks.contains(Checks::RACE) => SHADOW_TIMES.end * covered,
        () if checks.contains(Checks::INIT) => covered,
        () => 0,
    }
}

/// A shadow's byte is zero until a kernel, a copy or a fill writes. Since the host can write a CPU's memory unseen, such
/// a byte is undefined only if it still holds [`POISON`].
pub const WRITTEN: u8 = 1;
/// It is undefined, whatever it holds.
pub const UNDEFINED: u8 = 2;
pub const POISON: u8 = 0xa5;

/// After the heap comes a pair of words for each granule: the first granule of the block that holds it, with
/// [`HEAP_FREED`], and that block's size. Then come a counter and a ring of [`HEAP_QUARANTINE`] freed blocks.
pub const HEAP_GRANULE: u64 = 16;
pub const HEAP_FREED: u64 = 1 << 31;
pub const HEAP_QUARANTINE: u64 = 64;

pub fn heap_shadow_bytes(heap_bytes: u64) -> u64 {
    heap_bytes / HEAP_GRANULE * 8 + 4 * (1 + HEAP_QUARANTINE)
}
