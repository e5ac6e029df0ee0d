//! The types of values: only those that every SPIR-V device has, and `double`.

use rosehip_image::sampling::Channel;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Private,
    Shared,
    Global,
    /// Any of the others. Pointers in memory, and pointers as integers, are always generic.
    Generic,
}

impl Space {
    /// Whether a pointer into this space and one into the other could be equal.
    pub fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Generic || other == Self::Generic
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Void,
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Ptr(Space),
    /// A function's results. Their types are in its signature.
    Tuple,
}

/// A scalar, or a vector of them. A kernel arrives with scalars only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Self = Self::of(Scalar::Void);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const I64: Self = Self::of(Scalar::I64);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const F64: Self = Self::of(Scalar::F64);
    pub const TUPLE: Self = Self::of(Scalar::Tuple);
    pub const PTR: Self = Self::pointer(Space::Generic);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub const fn pointer(space: Space) -> Self {
        Self::of(Scalar::Ptr(space))
    }

    /// The narrowest integer type that holds `bits`, or the widest there is.
    pub fn integer(bits: u32) -> Self {
        match bits {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::I64,
        }
    }

    pub const fn times(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    pub const fn element(self) -> Self {
        self.times(1)
    }

    /// The width of one element.
    #[inline]
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Void | Scalar::Tuple => 0,
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 => 16,
            Scalar::I32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::F64 | Scalar::Ptr(_) => 64,
        }
    }

    /// The size of all elements in memory.
    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8) * u32::from(self.lanes)
    }

    pub fn is_bool(self) -> bool {
        self.scalar == Scalar::Bool
    }

    /// What a sampler gives.
    pub fn of_channel(channel: Channel) -> Self {
        if channel == Channel::Word { Self::I32 } else { Self::F32 }
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::F32 | Scalar::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn space(self) -> Option<Space> {
        match self.scalar {
            Scalar::Ptr(space) => Some(space),
            _ => None,
        }
    }

    /// Whether it points into private or shared memory, which no other block sees.
    pub fn points_within_block(self) -> bool {
        matches!(self.space(), Some(Space::Private | Space::Shared))
    }

    /// An element with every bit set.
    #[inline]
    pub fn ones(self) -> u64 {
        low_bits(self.bits())
    }

    /// Reads the bits of an element as a signed number.
    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }
}

/// The lowest `count` bits.
#[inline]
pub fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}
