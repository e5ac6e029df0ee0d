//! The forms to which a kernel is lowered, and what a launch must know of each.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum FormKind {
    Native,
    Block,
    Portable,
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
    /// Its warps are sub-groups of [`SUB_GROUP_SIZE`](crate::launch::SUB_GROUP_SIZE), in a work-group of one dimension.
    pub sub_groups: bool,
}

/// A worker keeps a block in scratch memory, as gangs of consecutive threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkerForm {
    /// The threads in a gang.
    pub lanes: u32,
    /// The entry point takes the address of its parameter, as a `u64`.
    pub by_address: bool,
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

impl FormKind {
    pub const ALL: [Self; 3] = [Self::Block, Self::Native, Self::Portable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Block => "block",
            Self::Portable => "portable",
        }
    }
}

impl NativeForm {
    /// The work-group that runs a block.
    pub fn group_size(self, block: [u32; 3]) -> [u32; 3] {
        if self.sub_groups { [block.iter().product(), 1, 1] } else { block }
    }
}

impl Form {
    pub fn kind(self) -> FormKind {
        match self {
            Self::Native(_) => FormKind::Native,
            Self::Block(_) => FormKind::Block,
            Self::Portable(_) => FormKind::Portable,
        }
    }

    pub fn is_by_address(self) -> bool {
        matches!(self, Self::Block(worker) if worker.by_address)
    }
}
