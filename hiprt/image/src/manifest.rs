//! The manifest of a device image: one module's variables and kernels, and the table of its functions.

use crate::premises::Premise;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image<'a> {
    /// They come first, so that too many are refused before any takes up memory.
    #[serde(borrow)]
    pub kernels: Vec<Kernel<'a>>,
    pub warp_size: u32,
    #[serde(borrow)]
    pub arena: Arena<'a>,
    /// A function calls only earlier ones.
    pub functions: Vec<Function<'a>>,
}

/// One thread's code for a kernel, or for a function that is really called. `rosehip_codegen` reads and writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function<'a> {
    /// The places in the table of those that it calls, which its code numbers from zero.
    pub callees: Vec<u32>,
    /// The hash of its compressed code.
    pub digest: [u8; 32],
    /// It follows the manifest, so that one kernel can be read and checked without the rest.
    #[serde(skip)]
    pub(crate) compressed: Cow<'a, [u8]>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The offsets among its arguments of the handles from which it fetches.
    pub textures: Vec<u32>,
    /// No more than [`MAX_PREMISES`](crate::premises::MAX_PREMISES) count.
    pub premises: Vec<Premise>,
    pub needs: Needs,
    /// Its place in [`Image::functions`].
    pub function: u32,
    /// The place of an earlier instance of its template that has the same code. One build serves both.
    pub twin: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
}

/// What a kernel may do with addresses of global memory, beyond using those in its parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Addresses {
    pub are_loaded: bool,
    pub are_stored: bool,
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
    /// Except in the block form, it also reads its arguments at [`Header::arguments`](crate::launch::Header::arguments).
    pub indexes_arguments: bool,
    pub addresses: Addresses,
    /// It has a loop that may wait for another block.
    pub resident_blocks: bool,
    /// For each loop that nothing in the launch could end, the offset in the parameter of the pointer that it watches.
    pub awaited_arguments: Vec<u32>,
    pub clock: bool,
    /// It recurses, and so is lowered for the size of a stack.
    pub stack: bool,
    /// A block's threads add floats to one word, and do not look at what it held.
    pub sums_floats: bool,
    /// It writes nothing and calls nothing.
    pub is_empty: bool,
}
