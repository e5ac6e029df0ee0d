//! How a kernel is called.
//!
//! Every entry point takes one struct by value: a [`Header`], then the kernel's arguments if they fit, padded to
//! [`parameter_bytes`]. Pointers travel inside it as plain addresses.

use crate::WorkerForm;
use bytemuck::{Pod, Zeroable};

/// The name of the entry point in every SPIR-V module.
pub const ENTRY_POINT: &str = "rosehip_kernel";
/// The name of the `u64` variable that kernels read as a clock, if a module has one. The host may advance it.
pub const CLOCK: &str = "__rosehip_clock";
/// The most threads in a block.
pub const MAX_THREADS: u32 = 1024;
/// The size of the sub-groups that serve as warps.
pub const SUB_GROUP_SIZE: u32 = 32;
/// The most shared memory for a block, static and dynamic together.
pub const MAX_SHARED_BYTES: u32 = 65536;
/// The most bytes of arguments that a kernel may take.
pub const MAX_ARGUMENT_BYTES: u32 = 32768;
/// The most bytes of arguments that follow the header. OpenCL promises 1,024 bytes for all parameters.
pub const MAX_INLINE_ARGUMENT_BYTES: u32 = 896;

/// The alignment of scratch memory, and of each worker's part of it.
pub const SCRATCH_ALIGNMENT: u64 = 128;
/// Scratch memory starts with the workers' counters. They must be zero before a launch, which leaves them zero.
pub const SCRATCH_COUNTER_BYTES: u64 = 128;
/// Unused bytes at each end of a worker's part, so that a vector access with idle lanes stays inside it.
pub const SCRATCH_MARGIN: u64 = 512;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Header {
    /// The address of the module's [`Arena`](crate::Arena).
    pub arena: u64,
    /// The address of a [`report`](crate::report) buffer, if the kernel needs one.
    pub report: u64,
    /// The address of the device's heap, if the kernel needs it.
    pub heap: u64,
    /// The address of the arguments in device memory, if they are too large to follow the header.
    pub arguments: u64,
    /// Workers: the address of [`scratch_bytes`] of device memory that no other running kernel uses.
    pub scratch: u64,
    /// Workers: the result of [`WorkerForm::worker_bytes`].
    pub worker_bytes: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Workers: how many are launched, as work-groups in one dimension.
    pub workers: u32,
    /// Workers: how many blocks a worker takes at a time. A launch has fewer than 2^31 tickets.
    pub blocks_per_ticket: u64,
    /// [`COOPERATIVE`], or zero.
    pub flags: u64,
}

/// All of the launch's blocks run at once, so they may wait for each other.
pub const COOPERATIVE: u64 = 1;

/// Whether arguments of this size follow the header, or else lie at [`Header::arguments`].
pub fn arguments_are_inline(argument_bytes: u32) -> bool {
    argument_bytes <= MAX_INLINE_ARGUMENT_BYTES
}

/// The size of the entry point's first parameter.
pub fn parameter_bytes(argument_bytes: u32) -> usize {
    let inline = if arguments_are_inline(argument_bytes) { argument_bytes } else { 0 };
    size_of::<Header>() + inline.next_multiple_of(8) as usize
}

/// The size of a launch's scratch memory.
pub fn scratch_bytes(workers: u32, worker_bytes: u64) -> u64 {
    SCRATCH_COUNTER_BYTES + u64::from(workers) * worker_bytes
}

impl WorkerForm {
    /// The scratch memory that one worker needs.
    pub fn worker_bytes(&self, threads: u32, dynamic_shared_bytes: u32) -> u64 {
        let gangs = if self.suspends { threads.div_ceil(self.lanes) } else { 1 };
        let shared =
            (u64::from(self.fixed_bytes) + u64::from(dynamic_shared_bytes)).next_multiple_of(SCRATCH_ALIGNMENT);
        (shared + u64::from(gangs) * u64::from(self.gang_bytes) + SCRATCH_MARGIN).next_multiple_of(SCRATCH_ALIGNMENT)
    }
}
