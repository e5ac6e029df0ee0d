//! How a kernel is called.
//!
//! Every entry point takes one struct by value: a [`Header`], then the kernel's arguments if they fit, padded to
//! [`parameter_bytes`]. Pointers travel inside it as plain addresses.

use crate::{PortableForm, ScratchSlot, WorkerForm};
use bytemuck::{Pod, Zeroable};

/// The name of the `u64` variable that kernels read as a clock, if a module has one. The host may advance it.
pub const CLOCK: &str = "__rosehip_clock";
/// The most threads in a block.
pub const MAX_THREADS: u32 = 1024;
/// The most shared memory for a block, static and dynamic together.
pub const MAX_SHARED_BYTES: u32 = 65536;
/// A shader's dynamic shared memory starts at a multiple of this.
pub const DYNAMIC_SHARED_ALIGNMENT: u32 = 16;
/// The most memory for one thread's arrays, as on AMD's GPUs.
pub const MAX_PRIVATE_BYTES: u32 = 128 << 10;
/// A stack for recursion, as an image has it: a private variable of just this size. `hipLimitStackSize` can only raise that.
pub const LEAST_STACK_BYTES: u32 = 16 << 10;
/// The most bytes of arguments that a kernel may take.
pub const MAX_ARGUMENT_BYTES: u32 = 32768;
/// The most bytes of arguments that follow the header. OpenCL promises 1,024 bytes for all parameters, and a pointer
/// to local memory may be among them.
pub const MAX_INLINE_ARGUMENT_BYTES: u32 = (1024 - size_of::<Header>() - size_of::<u64>()) as u32;

/// A launch has fewer tickets than this.
pub const MAX_TICKETS: u64 = 1 << 31;
/// The blocks that the block form can hold at once, at the least, memory permitting.
pub const RESIDENT_BLOCKS: u32 = 256;
/// Each worker takes about this many tickets. More even out the load, and fewer keep workers off the shared counter
/// and on adjacent memory.
const TICKETS_PER_WORKER: u64 = 32;

/// The alignment of scratch memory, and of each slot in it.
pub const SCRATCH_ALIGNMENT: u64 = 128;
/// Scratch memory starts with this much room for the [`Counters`]. A slot for each worker follows, and then the spare ones.
pub const SCRATCH_COUNTER_BYTES: u64 = 128;
/// Unused bytes at each end of a block's memory, so that a vector access with idle lanes stays inside it. There is room
/// for the widest gang's 64-bit words, and for a vector more.
pub const SCRATCH_MARGIN: u64 = 640;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Header {
    /// The address of the module's [`Arena`](crate::Arena).
    pub arena: u64,
    /// The address of a [`report`](crate::report) buffer, if the kernel needs one.
    pub report: u64,
    /// With that, the address of this launch's [`Verdict`](crate::report::Verdict).
    pub verdict: u64,
    /// The address of the device's heap, if the kernel needs it.
    pub heap: u64,
    /// The address of the launch's [`Ledger`](crate::checks::Ledger), if it is checked.
    pub ledger: u64,
    /// The address of the arguments in device memory, if they are too large to follow the header or a GPU indexes them.
    pub arguments: u64,
    /// The address of [`Header::scratch_bytes`] of device memory that no other running kernel uses.
    pub scratch: u64,
    /// The part of that which holds one block.
    pub slot_bytes: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// The work-groups of a dispatch, if they use scratch memory.
    pub workers: u32,
    /// Workers: how many blocks a worker takes at a time.
    pub blocks_per_ticket: u64,
    /// [`COOPERATIVE`], or zero.
    pub flags: u32,
    /// Workers that wait: the slots beyond their own.
    pub spare_slots: u32,
    /// Workers that wait: the address of a [`Pulse`] for each, or zero.
    pub pulses: u64,
    /// The host's address of the kernel's name, and the launch's number. Workers that wait copy it to [`Pulse::identity`].
    pub identity: [u64; 2],
    /// The portable form: the index of the [`Batch`]'s first block.
    pub first_block: [u32; 3],
    /// Workers that run [`Tiles`](crate::Tiles): the program's own grid, with its axes in their order.
    pub untiled_grid: [u32; 3],
    pub unused: u32,
    /// No launch sets it: lowering puts the size of a stack in the place of each read.
    pub stack_bytes: u32,
}

/// What comes before the parameter in a shader's uniform buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Preamble {
    /// A program's pointer is the device's address plus this.
    pub bias: u64,
    /// What to add to a work-group's index, in a grid that is too large for one dispatch.
    pub first_group: [u32; 3],
    pub unused: [u32; 3],
}

/// Consecutive blocks that one dispatch of the portable form runs. They are part of a row, whole rows, or whole planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Batch {
    pub first_block: [u32; 3],
    pub groups: [u32; 3],
}

/// While it runs, a worker keeps two words on its stack: the address of the kernel's name, and the exclusive or of that with
/// this. A handler of signals can then tell which kernel has crashed its thread.
pub const STACK_MARK: u64 = 0x9e37_79b9_7f4a_7c15;

/// The launch is cooperative, so its blocks may meet at a grid barrier.
pub const COOPERATIVE: u32 = 1;

/// What a launch's workers share. All must be zero before it, and it leaves them so.
#[repr(C)]
pub struct Counters {
    pub tickets: u32,
    /// The workers that have no more to do.
    pub finished: u32,
    /// A thread has trapped.
    pub ended: u32,
    pub spare_slots_taken: u32,
    /// The blocks that have come to the grid barrier, and how many times it has opened.
    pub grid_barrier: [u32; 2],
}

/// What a worker that may wait tells the host while it runs. Each has a cache line.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Pulse {
    /// It grows by one after a turn in which a block only waited, and by [`Pulse::PROGRESS`] after any other. It is
    /// zero unless the worker is running.
    pub beats: u64,
    /// Which kernel is running, and in which launch.
    pub identity: [u64; 2],
    pub unused: [u64; 5],
}

impl Pulse {
    pub const PROGRESS: u64 = 1 << 32;
}

/// Whether arguments of this size follow the header, or else lie at [`Header::arguments`].
pub fn arguments_are_inline(argument_bytes: u32) -> bool {
    argument_bytes <= MAX_INLINE_ARGUMENT_BYTES
}

/// How many images a kernel can take beside such arguments. Each counts as a pointer among the parameters.
pub fn room_for_images(argument_bytes: u32) -> usize {
    MAX_INLINE_ARGUMENT_BYTES.saturating_sub(argument_bytes) as usize / size_of::<u64>()
}

/// The size of the entry point's first parameter.
pub fn parameter_bytes(argument_bytes: u32) -> usize {
    let inline = if arguments_are_inline(argument_bytes) { argument_bytes } else { 0 };
    size_of::<Header>() + inline.next_multiple_of(8) as usize
}

impl Header {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    /// Shares the grid out among at most so many workers, any one of which can hold `resident` blocks.
    pub fn share_out(&mut self, form: &WorkerForm, workers: u32, resident: u32) {
        form.tiles.inspect(|tiles| tiles.apply(self));
        let blocks = self.blocks();
        let workers = blocks.min(workers.into());
        self.workers = workers as u32;
        self.slot_bytes = form.slot_bytes(self.threads(), self.dynamic_shared_bytes);
        self.blocks_per_ticket = if form.waits { 1 } else { (blocks / (workers * TICKETS_PER_WORKER)).max(1) };
        self.spare_slots = if form.waits_for_blocks { blocks.min(resident.into()) as u32 - 1 } else { 0 };
    }

    /// Gives the most blocks for a batch, whose slots should fit in `room` bytes unless fewer than `least` would.
    pub fn limit_batches(&mut self, form: &PortableForm, room: u64, least: u32) -> u32 {
        self.slot_bytes = form.scratch.map_or(0, |slot| slot.bytes(self.threads(), self.dynamic_shared_bytes));
        let most = room.checked_div(self.slot_bytes).unwrap_or(u64::MAX).max(least.into()).min(MAX_TICKETS);
        if form.scratch.is_some() || form.draws_tickets {
            self.workers = self.blocks().min(most) as u32;
        }
        most as u32
    }

    /// Splits the grid, in order. A batch has at most so many blocks, and a row of it fewer than 2^32 work-items.
    pub fn batches(&self, most_blocks: u32, group_size: u32) -> impl Iterator<Item = Batch> + use<> {
        let grid = self.grid;
        let width = grid[0].min(most_blocks).min(u32::MAX / group_size);
        let height = if width < grid[0] { 1 } else { grid[1].min(most_blocks / width) };
        let depth = if width < grid[0] || height < grid[1] { 1 } else { grid[2].min(most_blocks / width / height) };
        let steps = [width, height, depth];
        let starts = move |axis: usize| (0..grid[axis]).step_by(steps[axis] as usize);
        let firsts = starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        firsts.map(move |first_block| Batch {
            first_block,
            groups: [0, 1, 2].map(|axis| steps[axis].min(grid[axis] - first_block[axis])),
        })
    }

    /// The header of one dispatch.
    pub fn for_batch(self, batch: Batch) -> Self {
        Self { first_block: batch.first_block, workers: batch.groups.iter().product(), ..self }
    }

    pub fn scratch_bytes(&self) -> u64 {
        SCRATCH_COUNTER_BYTES + u64::from(self.workers + self.spare_slots) * self.slot_bytes
    }
}

impl ScratchSlot {
    fn bytes(self, threads: u32, dynamic_shared_bytes: u32) -> u64 {
        let shared_end =
            (u64::from(self.fixed_bytes) + u64::from(dynamic_shared_bytes)).next_multiple_of(SCRATCH_ALIGNMENT);
        (shared_end + u64::from(threads) * u64::from(self.thread_bytes)).next_multiple_of(SCRATCH_ALIGNMENT)
    }
}

impl WorkerForm {
    /// The scratch memory that one block needs.
    pub fn slot_bytes(&self, threads: u32, dynamic_shared_bytes: u32) -> u64 {
        let gangs = if self.suspends { threads.div_ceil(self.lanes) } else { 1 };
        let before_gangs = u64::from(self.block_bytes) + u64::from(self.fixed_bytes) + u64::from(dynamic_shared_bytes);
        let end = before_gangs.next_multiple_of(SCRATCH_ALIGNMENT) + u64::from(gangs) * u64::from(self.gang_bytes);
        (end + SCRATCH_MARGIN).next_multiple_of(SCRATCH_ALIGNMENT)
    }
}
