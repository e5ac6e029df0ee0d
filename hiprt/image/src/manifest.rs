//! The contents of a device image: one module's variables and kernels.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image<'a> {
    pub warp_size: u32,
    #[serde(borrow)]
    pub arena: Arena<'a>,
    #[serde(borrow)]
    pub kernels: Vec<Kernel<'a>>,
}

/// All of a module's `__device__`, `__constant__` and static variables, which share one allocation on each device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arena<'a> {
    pub size: u64,
    pub alignment: u64,
    #[serde(borrow)]
    pub variables: Vec<Variable<'a>>,
    /// Offsets of the `u64`s, not always aligned, to which the loader adds the arena's address.
    pub relocations: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable<'a> {
    /// The mangled name, if the host can name the variable.
    #[serde(borrow)]
    pub name: Option<Cow<'a, str>>,
    pub offset: u64,
    pub size: u64,
    /// The first bytes of the initial value. The rest are zero.
    #[serde(borrow, with = "serde_bytes")]
    pub initial: Cow<'a, [u8]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel<'a> {
    /// The mangled name.
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub arguments: Vec<Argument>,
    /// The size of all the arguments, each at its natural alignment.
    pub argument_bytes: u32,
    /// The most threads in a block, from `__launch_bounds__`.
    pub max_threads: u32,
    /// Static shared memory for each block.
    pub shared_bytes: u32,
    /// Memory for each thread's arrays.
    pub private_bytes: u32,
    pub needs: Needs,
    /// The ways to run the kernel. Of those of one form, the first that suits the launch is the fastest.
    #[serde(borrow)]
    pub variants: Vec<Variant<'a>>,
    /// Why there is no [`Form::Native`] variant for [`Shapes::Any`], as a clause such as "its warps have 64 lanes".
    pub not_native: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
}

/// What a kernel needs beyond SPIR-V 1.0 with 64-bit addresses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    /// Each is a clause that says so, with the file and line if those are known.
    pub double: Option<String>,
    pub atomics_64: Option<String>,
    /// It prints, asserts or traps, through [`Header::report`](crate::launch::Header::report).
    pub report: bool,
    /// It allocates from [`Header::heap`](crate::launch::Header::heap).
    pub heap: bool,
    /// It may use addresses that do not come from its parameter.
    pub loads_addresses: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant<'a> {
    pub form: Form,
    pub shapes: Shapes,
    /// A module whose one entry point is [`ENTRY_POINT`](crate::launch::ENTRY_POINT).
    #[serde(borrow, with = "serde_bytes")]
    pub spirv: Cow<'a, [u8]>,
}

/// The blocks for which a variant has been proved right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shapes {
    Any,
    /// One row, of a multiple of [`Shapes::FLAT_UNIT`] threads.
    Flat,
    /// Rows of exactly this many threads, in one plane.
    Width(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// A work-item for each thread and a work-group for each block.
    Native(NativeForm),
    /// A few work-items, the workers, each in a work-group of its own, take whole blocks in order. A gang's threads are
    /// the lanes of vectors.
    Block(WorkerForm),
    /// A few work-groups of one dimension and any size, the workers, take whole blocks in order. A gang is a warp.
    Portable(WorkerForm),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeForm {
    /// The entry point takes a second argument: local memory of the launch's dynamic size, and at least a byte.
    pub dynamic_shared: bool,
    /// The whole block may skip a barrier in some rounds of a loop, or on its way to another.
    pub skips_barriers: bool,
    /// It makes generic pointers from private or local ones.
    pub mixes_spaces: bool,
    pub warps: Warps,
}

/// What a native variant needs of its warps. If it sees them, they are sub-groups of
/// [`SUB_GROUP_SIZE`](crate::launch::SUB_GROUP_SIZE), with Intel's shuffles, in a work-group of one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Warps {
    Unseen,
    /// The block is a whole number of warps.
    Full,
    /// Each of the block's rows is.
    AlongRows,
}

/// A worker keeps a block in scratch memory, as gangs of consecutive threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkerForm {
    /// The threads in a gang.
    pub lanes: u32,
    /// The variant is right only where `blockDim.x` is a multiple of `lanes`.
    pub whole_rows: bool,
    /// Threads wait for each other, so all of a block's gangs hold their memory at once.
    pub suspends: bool,
    /// A loop may wait for another thread, so a ticket must be a single block.
    pub waits: bool,
    /// That thread may be in another block.
    pub waits_for_blocks: bool,
    /// The start of a slot, where a suspended block keeps what is not its gangs'.
    pub block_bytes: u32,
    /// What follows, up to the start of dynamic shared memory.
    pub fixed_bytes: u32,
    /// Scratch memory for each gang.
    pub gang_bytes: u32,
}
