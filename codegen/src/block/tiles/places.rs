//! Proves that a kernel knows only each thread's *place* along an axis: `blockIdx * size + threadIdx`.
//!
//! Then the kernel does the same with zero for the block's index, and the place for the thread's.
//!
//! The optimiser scatters that sum among other terms, so it is not matched as a pattern. Instead each value is written as
//! a multiple of either index, plus a rest that follows from the place. It is *balanced* if the first factor is `size`
//! times the second, since all of it then follows from the place. Only linear arithmetic may take any other value.

use crate::analysis::Analysed;
use crate::ssa::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Factors {
    block: u64,
    thread: u64,
    has_rest: bool,
}

const BALANCED: Factors = Factors { block: 0, thread: 0, has_rest: true };

impl Factors {
    fn plus(self, other: Self) -> Self {
        Self {
            block: self.block.wrapping_add(other.block),
            thread: self.thread.wrapping_add(other.thread),
            has_rest: self.has_rest || other.has_rest,
        }
    }

    fn times(self, factor: u64) -> Self {
        Self { block: self.block.wrapping_mul(factor), thread: self.thread.wrapping_mul(factor), ..self }
    }

    fn minus(self, other: Self) -> Self {
        self.plus(other.times(u64::MAX))
    }

    fn is_balanced(self, size: u32, ty: Type) -> bool {
        self.block.wrapping_sub(self.thread.wrapping_mul(size.into())) & ty.ones() == 0
    }

    /// Whether the value lies between zero and the place, and so is the same in 32 bits as in 64.
    fn is_small(self, size: u32) -> bool {
        !self.has_rest && self.block <= size.into() && self.thread <= 1
    }
}

pub fn are_all_it_knows(thread: &Analysed, axis: u8, size: u32) -> bool {
    // The block's index is the place.
    if size == 1 {
        return true;
    }
    let (function, order) = (&thread.function, &thread.regions.cfg.order);
    let mut unbalanced = FxHashMap::default();
    let mut other_uses = Vec::from_iter(order.iter().filter_map(|&block| function[block].end.operand()));
    for value in function.values_in(order) {
        let inst = &function[value];
        let of = |at: usize| unbalanced.get(&inst.args[at]).copied().unwrap_or(BALANCED);
        let from = inst.args.first().map_or(inst.ty, |&first| function[first].ty);
        let factors = match (&inst.op, inst.args.get(1).and_then(|&second| function.constant(second))) {
            (&Op::BlockIndex(own), _) if own == axis => Factors { block: 1, thread: 0, has_rest: false },
            (&Op::ThreadIndex(own), _) if own == axis => Factors { block: 0, thread: 1, has_rest: false },
            (Op::Offset | Op::Binary(Binary::Add), _) => of(0).plus(of(1)),
            (Op::Binary(Binary::Sub), _) => of(0).minus(of(1)),
            (Op::Binary(Binary::Mul), Some(factor)) => of(0).times(factor),
            (Op::Binary(Binary::Shl), Some(count)) => of(0).times(1u64.wrapping_shl(count as u32)),
            (Op::Copy | Op::Cast(Cast::Trunc), _) => of(0),
            (Op::Cast(Cast::ZExt | Cast::SExt), _) if from == Type::I32 && of(0).is_small(size) => of(0),
            (Op::Compare(Compare::Eq | Compare::Ne), _) if of(0).minus(of(1)).is_balanced(size, from) => continue,
            _ => {
                other_uses.extend(&inst.args);
                continue;
            }
        };
        if !factors.is_balanced(size, inst.ty) {
            unbalanced.insert(value, factors);
        }
    }
    !other_uses.iter().any(|value| unbalanced.contains_key(value))
}
