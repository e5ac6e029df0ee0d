//! The operations. Unless it says otherwise, each works lane by lane on vectors.

use super::{BlockId, Gang, Inst, Intrinsic, Mask, Rows, Scattered, Type, Variable};
use crate::routines::Routine;
use crate::routines::lanewise::Action;
use serde::{Deserialize, Serialize};
pub use spirv::CLOp as Math;

/// Those that an image can hold come first, since it numbers them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// The operand that stands beside the block from which control came.
    Phi(Vec<BlockId>),
    Copy,
    Binary(Binary),
    Negate,
    Compare(Compare),
    Select,
    Cast(Cast),
    /// A function of OpenCL's extended instruction set.
    Math(#[serde(with = "by_number")] Math),
    /// The sum of the products of the four bytes of two words.
    Dot(Signs),
    /// A pointer plus a 64-bit number of bytes.
    Offset,
    Load(Access),
    /// Takes the address, then the value.
    Store(Access),
    /// Takes the address, the value unless it loads, and last the expected value if it compares. Gives the old value.
    Atomic(Atomic),
    Fence(Order, Scope),
    /// Memory may have changed here, as after `asm volatile("" ::: "memory")`. It makes no code.
    Clobber,

    /// A read of the launch's parameter at this offset.
    Parameter(u32),
    ParameterAddress,
    /// The address of one of [`Function::privates`](super::Function::privates).
    Private(u32),
    /// The address of one of [`Function::shared`](super::Function::shared).
    Shared(u32),
    DynamicShared,
    IsShared,
    IsPrivate,
    ThreadIndex(u8),
    BlockIndex(u8),
    Barrier,
    /// Ends the launch. The thread never gets past it, whatever follows in the control flow.
    Trap,

    Lane,
    Ballot,
    /// Takes a value and a lane. Gives that lane's value, or zero if it is not active.
    Shuffle,
    WarpBarrier,
    /// Takes the mask of a `_sync` function. Only checks make code for it.
    SyncMask,

    /// One of the function's parameters.
    Argument(u32),
    /// Gives a tuple of the results of the module's function with this number.
    Call(u32),
    /// One of those results.
    Field(u32),
    /// The function's own results, for its return.
    Tuple,
    /// Takes what an atomic has read from a lock whose holders never stop. It makes no code.
    BriefLock,
    /// One channel of a texture's sample, or [`ANSWERED`]. Takes the operands of the primitive `fetch`.
    Fetch(u8),

    /// These bits in every lane.
    #[serde(skip)]
    Const(u64),
    #[serde(skip)]
    ConstLanes(Box<[u64]>),
    /// Variables spare a pass from placing phis. It promotes them before it ends.
    #[serde(skip)]
    Get(Variable),
    #[serde(skip)]
    Set(Variable),
    /// Lets the other warps and blocks run. It takes whether the thread has done more than wait since it last did so.
    #[serde(skip)]
    Yield,
    /// Few gangs come here, so the code that this dominates should be short. It makes no code.
    #[serde(skip)]
    Unlikely,
    /// Says that this many bytes of global memory may soon be used. The address need not be valid.
    #[serde(skip)]
    Prefetch(u32),
    /// One channel from one of the target's images. Takes its sampler's three coordinates, of which a layer is the last.
    #[serde(skip)]
    Sample {
        image: u8,
        channel: u8,
    },

    /// The device's clock, in 64 bits.
    #[serde(skip)]
    ReadClock,
    /// The number of the work-item's sub-group.
    #[serde(skip)]
    SubGroup,
    /// Combines the operands of a whole sub-group.
    #[serde(skip)]
    SubGroupReduce(Update),
    /// Whether the operand holds anywhere in a whole sub-group.
    #[serde(skip)]
    SubGroupAny,
    /// Takes a value, and the number of a work-item on which the whole sub-group agrees. Gives that one's value.
    #[serde(skip)]
    SubGroupBroadcast,

    #[serde(skip)]
    Splat,
    /// A vector of its scalar operands.
    #[serde(skip)]
    Gather,
    /// Takes a vector and a lane.
    #[serde(skip)]
    Extract,
    /// Picks lanes of two vectors, numbered on from the first to the second.
    #[serde(skip)]
    Permute(Box<[u32]>),
    /// A call of a function that is not yet in the module.
    #[serde(skip)]
    Routine(Routine),
    #[serde(skip)]
    Mask(Mask),
    /// An access by the lanes of the mask that is its last operand. A gang makes any other access just once.
    #[serde(skip)]
    Masked(Action),
    #[serde(skip)]
    Gang(Gang),
    /// Takes an address and, to store, a value for each word. A load gives the first word, and [`Gang::Column`] the others.
    #[serde(skip)]
    Rows(Rows),
    #[serde(skip)]
    Intrinsic(Intrinsic),
}

/// The part of a [`Op::Fetch`] that is zero unless the driver's sampler has given the channels.
pub const ANSWERED: u8 = 4;

mod by_number {
    use super::Math;
    use serde::de::{Deserialize, Deserializer, Error};

    pub fn serialize<S: serde::Serializer>(function: &Math, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u32(*function as u32)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Math, D::Error> {
        Math::from_u32(u32::deserialize(input)?).ok_or_else(|| D::Error::custom("no such function"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    /// The count of a shift is below the width.
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

/// Greater-than is less-than with the operands swapped. Comparisons of floats are false if either is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Compare {
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,
    FEq,
    FNe,
    FLt,
    FLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FloatToFloat,
    FloatToUnsigned,
    FloatToSigned,
    UnsignedToFloat,
    SignedToFloat,
    Bits,
    PtrToInt,
    IntToPtr,
    /// From the 16 bits of a half to a float.
    FromHalf,
    /// The other way, to nearest. A NaN stays one, with any payload.
    ToHalf,
}

/// Which operands of a [`Op::Dot`] have signed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Signs {
    Neither,
    First,
    Both,
}

/// How memory is read or written. An address is a pointer, or a 64-bit integer for global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// In an image it may exceed the size, for the first part of a wider value.
    pub align: u32,
    pub volatile: bool,
}

impl Access {
    pub fn aligned(align: u32) -> Self {
        Self { align, volatile: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Atomic {
    pub update: Update,
    pub order: Order,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Update {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    /// Counts up, and wraps to zero after the operand.
    Increment,
    /// Counts down, and wraps to the operand below zero.
    Decrement,
    FAdd,
    FSub,
    FMin,
    FMax,
    /// Reads the device's clock if it has one. Otherwise it adds to a counter of 64 bits that stands for that.
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    Block,
    Device,
    System,
}

/// The function of OpenCL's extended instruction set with this name.
pub fn math_named(name: &str) -> Option<Math> {
    (0..=Math::u_mad_hi as u32).filter_map(Math::from_u32).find(|function| format!("{function:?}") == name)
}

impl Signs {
    /// Whether each operand's bytes are signed.
    pub fn of_operands(self) -> [bool; 2] {
        [self != Self::Neither, self == Self::Both]
    }
}

impl Binary {
    pub fn is_for_floats(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv)
    }

    pub fn divides(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

impl Compare {
    pub fn is_for_floats(self) -> bool {
        matches!(self, Self::FEq | Self::FNe | Self::FLt | Self::FLe)
    }
}

impl Update {
    pub fn is_for_floats(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMin | Self::FMax)
    }

    /// How many operands follow the address.
    pub fn operands(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }
}

impl Inst {
    /// How it reads memory, if that is all that it does.
    fn only_loads(&self) -> Option<Access> {
        match self.op {
            Op::Load(access) | Op::Masked(Action::Load(access)) | Op::Gang(Gang::Broadcast(access)) => Some(access),
            Op::Gang(Gang::Scattered(Scattered { action: Action::Load(access), .. })) => Some(access),
            Op::Rows(Rows { align, .. }) if self.ty != Type::VOID => Some(Access::aligned(align)),
            Op::Gang(Gang::Contiguous { access, .. }) if self.ty != Type::VOID => Some(access),
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::Gather(_)) => Some(Access::aligned(1)),
            _ => None,
        }
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        if let Some(access) = self.only_loads() {
            return access.volatile;
        }
        let acts = matches!(
            self.op,
            Op::Atomic(_) | Op::ReadClock | Op::Call(_) | Op::Routine(_) | Op::Masked(_) | Op::Gang(Gang::Scattered(_))
        );
        acts || matches!(self.op, Op::Intrinsic(Intrinsic::AtomicGather(_))) || self.ty == Type::VOID
    }

    /// Whether it is an atomic addition of floats that orders nothing else.
    pub fn adds_floats(&self) -> bool {
        let (Op::Atomic(atomic) | Op::Masked(Action::Atomic(atomic))) = self.op else { return false };
        atomic.update == Update::FAdd && atomic.order == Order::Relaxed && self.ty == Type::F32
    }

    /// Whether it only computes, loads or stores, with no regard to other threads.
    pub fn is_plain(&self) -> bool {
        match self.op {
            Op::Load(access) | Op::Store(access) => !access.volatile,
            _ => self.is_repeatable() && !self.op.is_warp_operation(),
        }
    }

    /// Whether the same operands give the same result anywhere in a block.
    pub fn is_repeatable(&self) -> bool {
        !self.has_effect() && self.only_loads().is_none() && !matches!(self.op, Op::Phi(_) | Op::Get(_))
    }
}

impl Op {
    /// Whether other threads of the block may run here.
    pub fn lets_others_run(&self) -> bool {
        matches!(self, Op::Barrier | Op::Yield | Op::Gang(Gang::StartRegion | Gang::ChangeOver(_)))
    }

    /// Whether it reads or writes the memory at its first operand.
    pub fn is_access(&self) -> bool {
        matches!(self, Op::Load(_) | Op::Store(_) | Op::Atomic(_))
    }

    /// Whether it may change the memory at its first operand.
    pub fn writes(&self) -> bool {
        matches!(self, Op::Store(_)) || matches!(self, Op::Atomic(atomic) if atomic.update != Update::Load)
    }

    /// Whether it gives what the memory at its first operand held.
    pub fn reads(&self) -> bool {
        matches!(self, Op::Load(_)) || matches!(self, Op::Atomic(atomic) if atomic.update != Update::Store)
    }

    pub fn is_volatile(&self) -> bool {
        matches!(self, Op::Load(access) | Op::Store(access) if access.volatile)
    }

    pub fn is_warp_operation(&self) -> bool {
        matches!(self, Op::Lane | Op::Ballot | Op::Shuffle | Op::WarpBarrier)
    }
}
