//! The operations that only a gang's code has, and that no image holds.

use super::{Access, Compare, Update};
use crate::routines::lanewise::{Action, Index};

/// The ways into and out of a gang's masks, which are 64-bit values with a bit for each lane. Otherwise they only meet
/// each other, in logic, selects, copies and phis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mask {
    /// The lanes with which the function starts.
    Initial,
    /// From a boolean in each lane.
    Where,
    /// To a boolean in each lane.
    Has,
    /// The same mask, worked out here, so that a path which does not need it is spared the work.
    Again,
    /// From all the gang's vectors of booleans.
    Pack,
    /// The lanes whose number plus the first operand comes before the second. The sum must not wrap.
    Below(Compare),
    /// To the vector of booleans with this number.
    Flags(u8),
    /// To an ordinary number.
    Bits,
    /// Whether it has any of these lanes, which are whole vectors.
    Any(u64),
    Every(u64),
}

/// What a gang does as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gang {
    /// A phi's operand on an edge that no lane takes. It agrees with any shape.
    Undefined,
    /// No gang of the block goes on until all have come here. See `gang::fission`.
    StartRegion,
    /// Lets the block's other gangs run, so that they make better use of the cache. It comes after so many rounds.
    /// Its operand counts those of the turn that came before this one.
    ChangeOver(u8),
    /// A load whose result serves every gang of the block.
    Broadcast(Access),
    /// The address of the block's scratch memory.
    Scratch,
    /// Lane 0's value.
    Base,
    /// That of the lane with this number.
    InLane(u8),
    /// In each run of this many lanes, the value of the first.
    Leader(u8),
    /// Whether the lanes do keep to an inexact stride.
    Guard,
    /// Takes a value and a mask. Gives the value in the highest lane of that.
    LastActive,
    /// Combines all lanes.
    Reduce(Update),
    /// In each lane, the sum of the integers in the lanes below it.
    Prefix,
    /// Takes a base, a permutation and, to store, a value. Each lane `n`, idle or not, has the element that lies
    /// `step * (n ^ permutation)` after the base. A load of scratch memory with a step of one may have a skew. Its
    /// vectors then begin so many elements earlier, and it reads one more of them.
    Contiguous { step: i8, access: Access, skew: u8 },
    /// Takes columns, and gives the first of them as [flat](Rows::is_flat) ones.
    Flatten,
    /// The other way.
    Unflatten,
    /// A later column of either, or of a load of [`Rows`].
    Column(u8),
    /// Takes a base, a scale, an index, the action's operands and a mask. A lane's address is `base + index * scale`.
    Scattered(Scattered),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scattered {
    pub action: Action,
    pub index: Index,
    pub manner: Manner,
}

/// How the lanes of a [`Scattered`] make their accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manner {
    /// In a loop over the active ones.
    InLoop,
    /// The same, but several at a time while all are active.
    InBatches,
    /// By the CPU's gather or scatter.
    Gathered,
    /// In a line. An idle lane repeats an active one's access, so an atomic or a volatile one needs every lane.
    Unrolled,
    /// By a masked instruction. Each vector's lanes, idle or not, have consecutive elements.
    Consecutive,
    /// The same for a store, but with no mask for each half of a vector that has all its lanes.
    ByHalves,
    /// By permuting [the window](crate::routines::lanewise::WINDOW_BYTES) that starts at each vector's first lane.
    /// It must hold the others, each at a multiple of its size.
    Windowed,
}

/// Every lane, idle or not, accesses a *row* of consecutive words of one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rows {
    pub align: u32,
    /// At most a vector's width.
    pub words: u8,
    pub way: Way,
    /// The rows of each vector's lanes are not transposed: the columns' vectors hold them end to end.
    pub is_flat: bool,
    /// The lanes fall into segments of this length, and these are their distances in bytes from the address that the first
    /// has. In a segment that is not the whole gang, the rows are consecutive, or else are one and the same word.
    pub offsets: Box<[u32]>,
}

/// How [`Rows`] are accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    Plain,
    /// Each lane asks early for the row that the next gang's will access, if their addresses go on as these do.
    Prefetching,
    /// It is a store by only the lanes of a mask, which is its last operand. Their rows must be apart.
    Masked,
    /// It is a store past the cache. The rows must be consecutive, and fill whole lines.
    Streaming,
}

/// What SPIR-V has no instruction for, and LLVM has. Each needs [`Features::INTRINSICS`](rosehip_image::Features).
///
/// A masked access, a gather and a scatter take a vector of booleans last, and are made in the lanes where that holds. A
/// load gives zero in the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// Takes the address of consecutive elements.
    MaskedLoad,
    /// Takes that, and the values.
    MaskedStore,
    /// Takes a base and signed indices, which it scales by this number of bytes. The wider of its vectors fills a register.
    Gather(u8),
    /// The same, for relaxed atomic loads: the CPU reads each aligned element whole. A driver takes it for a plain read, which it
    /// may share or hoist, so its base must come from a volatile load.
    AtomicGather(u8),
    /// Takes those, and the values. Lower lanes store first.
    Scatter(u8),
    /// A nontemporal store. Takes an address, aligned as a [`Slot`](super::Slot) would be, and a vector.
    StreamingStore,
    /// Takes two vectors of 16 words, and indices. Gives the words that their low five bits number.
    Pick,
    /// The sign bits of 16 bytes, as a word.
    SignBits,
    /// A vector of words as it is, of which the optimiser then knows nothing. It takes no instruction.
    Opaque,
}
