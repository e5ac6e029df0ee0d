//! Dot products of bytes in vectors, by x86's instructions that multiply and add pairs.

use super::function::Writer;
use super::module::Id;
use crate::ssa::{self, Binary, Function, Inst, Signs, Type, Value};
use spirv::{Capability, Op};

/// The instructions that multiply and add pairs, for one size of register.
struct Pairing {
    bytes: &'static str,
    halfwords: &'static str,
}

const AVX_2: Pairing = Pairing { bytes: "x86.avx2.pmadd.ub.sw", halfwords: "x86.avx2.pmadd.wd" };
const AVX_512: Pairing = Pairing { bytes: "x86.avx512.pmaddubs.w.512", halfwords: "x86.avx512.pmaddw.d.512" };
/// The highest bit of each byte in a word.
const SIGNS: u64 = 0x8080_8080;
/// How many instructions back an operand is followed.
const DEPTH: u32 = 4;

/// The bits that may be set in some lane.
fn possible_bits(function: &Function, value: Value, depth: u32) -> u64 {
    let inst = &function[value];
    let of = |at: usize| depth.checked_sub(1).map_or(u64::MAX, |depth| possible_bits(function, inst.args[at], depth));
    match inst.op {
        ssa::Op::Const(bits) => bits,
        ssa::Op::Binary(Binary::And) => of(0) & of(1),
        ssa::Op::Binary(Binary::Or | Binary::Xor) => of(0) | of(1),
        _ => u64::MAX,
    }
}

impl Writer<'_> {
    /// The dot products of two vectors' bytes, a register at a time. An instruction multiplies halfwords and adds each
    /// pair, so the even bytes take one and the odd bytes another.
    pub fn dots_by_pairs(&mut self, signs: Signs, inst: &Inst, words: [Id; 2]) -> Id {
        let is_small = |side: usize| possible_bits(self.function, inst.args[side], DEPTH) & SIGNS == 0;
        let small = (0..2).find(|&side| signs.of_operands()[1 - side] && is_small(side));
        let in_register = |this: &mut Self, names: &Pairing, ty: Type, words: [Id; 2]| match small {
            Some(small) => this.dots_of_small_bytes(names, ty, words[small], words[1 - small]),
            None => this.dots_in_register(names.halfwords, signs, ty, words),
        };
        if self.module.has_avx_512 || small.is_some() {
            self.module.need(Capability::VectorAnyINTEL);
            self.module.extend_with("SPV_INTEL_vector_compute");
        }
        if self.module.has_avx_512 {
            return in_register(self, &AVX_512, inst.ty, words);
        }
        let half = inst.ty.times(inst.ty.lanes / 2);
        let [low, high] = [0, half.lanes.into()].map(|first: u32| {
            let lanes = Vec::from_iter(first..first + u32::from(half.lanes));
            let words = words.map(|all| self.make(Op::VectorShuffle, half, &[&[all; 2], &lanes[..]].concat()));
            in_register(self, &AVX_2, half, words)
        });
        self.make(Op::VectorShuffle, inst.ty, &[vec![low, high], (0..inst.ty.lanes.into()).collect()].concat())
    }

    fn dots_in_register(&mut self, name: &str, signs: Signs, ty: Type, words: [Id; 2]) -> Id {
        let halfwords = Type::I16.times(2 * ty.lanes);
        let (eight, halfwords_id) = (self.module.constant(halfwords, 8), self.module.ty(halfwords));
        let odd = words.map(|word| self.make(Op::Bitcast, halfwords, &[word]));
        let even = odd.map(|both| self.make(Op::ShiftLeftLogical, halfwords, &[both, eight]));
        let shifts = signs
            .of_operands()
            .map(|is_signed| if is_signed { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical });
        let sums = [even, odd].map(|high_bytes| {
            let factors =
                [0, 1].map(|side| (halfwords_id, self.make(shifts[side], halfwords, &[high_bytes[side], eight])));
            self.call_intrinsic(name, ty, &factors)
        });
        self.make(Op::IAdd, ty, &sums)
    }

    /// Quantised weights have a few bits each. An instruction multiplies such bytes by signed ones, and adds each pair.
    /// It would saturate if the first were over 128.
    fn dots_of_small_bytes(&mut self, names: &Pairing, ty: Type, small: Id, signed: Id) -> Id {
        let (bytes, halfwords) = (Type::I8.times(4 * ty.lanes), Type::I16.times(2 * ty.lanes));
        let factors = [small, signed].map(|words| (self.module.ty(bytes), self.make(Op::Bitcast, bytes, &[words])));
        let pairs = self.call_intrinsic(names.bytes, halfwords, &factors);
        let factors = [(self.module.ty(halfwords), pairs), self.typed_constant(halfwords, 1)];
        self.call_intrinsic(names.halfwords, ty, &factors)
    }
}
