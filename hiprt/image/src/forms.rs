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
    /// A work-group of one dimension for each block, and a sub-group for each warp.
    Portable(PortableForm),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeForm {
    /// The entry point takes a second argument: local memory of the launch's dynamic size, in whole words and at least one.
    pub dynamic_shared: bool,
}

/// The instruction with which a driver's work-items read each other's values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Shuffles {
    #[default]
    None,
    /// That of `SPV_INTEL_subgroups`.
    Intel,
    /// That of SPIR-V 1.3.
    Khronos,
}

/// Sub-groups that a driver offers. Those of more than one work-item have OpenCL's votes, sums and broadcasts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubGroups {
    /// A power of two, up to 64.
    pub width: u32,
    pub shuffles: Shuffles,
    /// A kernel asks for that width, in SPIR-V 1.1. Otherwise it is the driver's choice, and must be checked.
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PortableForm {
    /// The threads that a sub-group runs.
    pub lanes: u32,
    pub sub_groups: SubGroups,
    /// The size of its static variables in local memory.
    pub local_bytes: u32,
    /// As for the native form.
    pub dynamic_shared: bool,
    /// What each block of a batch needs, if its shared and private memory lie in scratch memory.
    pub scratch: Option<ScratchSlot>,
    /// It counts its work-groups in [`Counters::tickets`](crate::launch::Counters::tickets).
    pub draws_tickets: bool,
    /// It also draws tickets. A trap sets [`Counters::ended`](crate::launch::Counters::ended), which the host must clear after the launch.
    pub may_end_waits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScratchSlot {
    /// What comes before dynamic shared memory.
    pub fixed_bytes: u32,
    /// What each thread has after it.
    pub thread_bytes: u32,
}

/// A worker keeps a block in scratch memory, as gangs of consecutive threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkerForm {
    /// The threads in a gang.
    pub lanes: u32,
    /// What it runs in the place of the program's blocks.
    pub tiles: Option<crate::Tiles>,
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

impl SubGroups {
    /// Each work-item is by itself.
    pub const NONE: Self = Self { width: 1, shuffles: Shuffles::None, is_required: false };
}

impl Form {
    pub fn kind(self) -> FormKind {
        match self {
            Self::Native(_) => FormKind::Native,
            Self::Block(_) => FormKind::Block,
            Self::Portable(_) => FormKind::Portable,
        }
    }

    /// The work-group that runs a block.
    pub fn group_size(self, block: [u32; 3]) -> [u32; 3] {
        match self {
            Self::Native(_) => block,
            Self::Block(_) => [1; 3],
            Self::Portable(form) => [block.iter().product::<u32>().div_ceil(form.lanes) * form.sub_groups.width, 1, 1],
        }
    }

    pub fn sub_groups(self) -> SubGroups {
        if let Self::Portable(form) = self { form.sub_groups } else { SubGroups::NONE }
    }

    /// See [`NativeForm::dynamic_shared`].
    pub fn takes_local_memory(self) -> bool {
        match self {
            Self::Native(NativeForm { dynamic_shared }) | Self::Portable(PortableForm { dynamic_shared, .. }) => {
                dynamic_shared
            }
            Self::Block(_) => false,
        }
    }

    pub fn is_by_address(self) -> bool {
        matches!(self, Self::Block(worker) if worker.by_address)
    }
}
