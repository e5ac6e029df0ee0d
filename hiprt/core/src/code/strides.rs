//! The strides that launches give a kernel as one element. The block form is lowered anew for them.

use rosehip_codegen::UnitStrides;
use rosehip_image::{Kernel, Stride};
use std::sync::OnceLock;

/// So many sets get code of their own. Later ones share the code that takes any strides.
const KNOWN_SETS: usize = 2;

/// A bit for each of [`Kernel::strides`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct StrideSet(u8);

#[derive(Default)]
pub struct StrideSets([OnceLock<u8>; KNOWN_SETS]);

impl StrideSets {
    #[inline]
    pub fn find(&self, kernel: &Kernel<'_>, arguments: &[u8]) -> StrideSet {
        let is_unit = |stride: &Stride| {
            let given = arguments.get(stride.offset as usize..).and_then(|rest| rest.get(..stride.bytes.into()));
            given.is_some_and(|given| u64::from(stride.unit).to_le_bytes().starts_with(given))
        };
        let own = (0..u8::BITS).zip(&kernel.strides).map(|(bit, stride)| u8::from(is_unit(stride)) << bit).sum();
        let is_known = own != 0 && self.0.iter().any(|set| *set.get_or_init(|| own) == own);
        StrideSet(if is_known { own } else { 0 })
    }
}

impl StrideSet {
    pub fn of(self, kernel: &Kernel<'_>) -> UnitStrides {
        std::array::from_fn(|bit| kernel.strides.get(bit).copied().filter(|_| self.0 >> bit & 1 != 0))
    }
}
