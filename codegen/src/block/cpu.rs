//! What the CPU can do to a vector in one instruction, of the things that its driver can be asked for.

use crate::routines::lanewise::Action;
use crate::ssa::{Order, Type, Update};
use rosehip_image::Features;

#[derive(Clone, Copy)]
pub struct Cpu(pub Features);

/// Whether a gather can itself scale its indices by this.
pub fn is_scale(bytes: &u64) -> bool {
    matches!(bytes, 1 | 2 | 4 | 8)
}

impl Cpu {
    /// How many vector registers it has. Those of a CPU that is not known are taken to be AVX2's, as Arm's hold as much.
    pub fn registers(self) -> u32 {
        if self.0.contains(Features::AVX_512) { 32 } else { 16 }
    }

    pub fn register_bytes(self) -> u32 {
        if self.0.contains(Features::AVX_512) { 64 } else { 32 }
    }

    /// Whether it accesses consecutive elements of a type under a mask.
    pub fn masks(self, action: Action, ty: Type) -> bool {
        action.is_plain() && self.0.contains(if ty.bytes() >= 4 { Features::INTRINSICS } else { Features::AVX_512 })
    }

    /// AMD's processors take long over the masked stores of AVX2, even if the mask is full. Its masked loads are several
    /// times as slow as plain ones where a loop strides through more memory than the cache holds.
    pub fn has_fast_masks(self) -> bool {
        self.0.contains(Features::AVX_512)
    }

    /// Whether a few masked stores are faster than a scatter.
    pub fn stores_sparsely(self, action: Action) -> bool {
        matches!(action, Action::Store(_)) && action.is_plain() && self.has_fast_masks()
    }

    /// Whether it gathers or scatters them. AVX2 has no scatters.
    pub fn gathers(self, action: Action, ty: Type) -> bool {
        let exists = match action {
            Action::Load(access) => !access.volatile,
            Action::Store(access) => !access.volatile && self.0.contains(Features::AVX_512),
            Action::Atomic(atomic) => (atomic.update, atomic.order) == (Update::Load, Order::Relaxed),
            Action::Unshared(_) => false,
        };
        exists && ty.bytes() >= 4 && self.0.contains(Features::GATHERS)
    }

    /// How many lanes one gather or scatter has, if the wider of its values and its indices has so many bits.
    pub fn gathered_lanes(self, bits: u32) -> u32 {
        8 * self.register_bytes() / bits
    }

    /// Whether it picks a vector's words by indices that are not constant.
    pub fn permutes(self) -> bool {
        self.0.contains(Features::AVX_512)
    }

    /// Whether it has no registers for masks.
    pub fn has_word_masks(self) -> bool {
        self.0 & (Features::INTRINSICS | Features::AVX_512) == Features::INTRINSICS
    }

    /// Whether it multiplies the low words of 64-bit lanes, as [`half_product`](crate::routines::lanewise::half_product) does.
    pub fn multiplies_low_words(self) -> bool {
        self.0.contains(Features::INTRINSICS)
    }

    pub fn prefetches(self) -> bool {
        self.0.contains(Features::INTRINSICS)
    }

    /// Whether it has stores that pass the cache by.
    pub fn streams(self) -> bool {
        self.0.contains(Features::INTRINSICS)
    }

    /// Whether it turns a vector of booleans into bits.
    pub fn packs(self) -> bool {
        self.0.contains(Features::INTRINSICS)
    }
}
