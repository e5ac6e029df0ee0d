//! Conversions of halves, and dot products of bytes.

use super::function::Writer;
use super::module::{Id, MATH};
use crate::routines::lanewise::WIDTH;
use crate::ssa::{self, Cast, Inst, Math, Signs, Slot, Space, Type};
use spirv::{Capability, FPRoundingMode, Op, PackedVectorFormat, StorageClass};

impl Writer<'_> {
    /// Declares the variable through which halves pass, if the function needs one.
    pub fn declare_halves(&mut self) {
        let converts = |inst: &Inst| matches!(inst.op, ssa::Op::Cast(Cast::FromHalf | Cast::ToHalf));
        if !self.module.has_half && !self.module.converts_halves_by_intrinsics && self.function.any(converts) {
            let operands = self.module.variable(Space::Private, Slot::of(Type::I16.times(WIDTH)));
            self.push(Op::Variable, &operands);
            self.halves = operands[1];
        }
    }

    pub fn convert_half(&mut self, cast: Cast, id: Id, to: Type) -> Id {
        if self.module.converts_halves_by_intrinsics {
            return self.convert_halves_by_intrinsic(cast, id, to);
        }
        self.module.need(if self.module.has_half { Capability::Float16 } else { Capability::Float16Buffer });
        let half = self.module.declare(Op::TypeFloat, None, &[16]);
        if !self.module.has_half {
            return self.through_memory(cast, id, to, half);
        }
        let halves =
            if to.lanes == 1 { half } else { self.module.declare(Op::TypeVector, None, &[half, to.lanes.into()]) };
        let [first, second] =
            if cast == Cast::FromHalf { [Op::Bitcast, Op::FConvert] } else { [Op::FConvert, Op::Bitcast] };
        let between = self.make_typed(first, halves, &[id]);
        self.make(second, to, &[between])
    }

    fn through_memory(&mut self, cast: Cast, id: Id, to: Type, half: Id) -> Id {
        let bits = self.module.ty(Type::I16.times(to.lanes));
        let [as_bits, as_halves] = [bits, half].map(|pointee| {
            let pointer = self.module.pointer_to(StorageClass::Function, pointee);
            self.make_typed(Op::Bitcast, pointer, &[self.halves])
        });
        let first = self.module.constant(Type::I64, 0);
        if cast == Cast::ToHalf {
            let store = if to.lanes == 1 { Math::vstore_half_r } else { Math::vstore_halfn_r };
            self.make(Op::ExtInst, Type::VOID, &[MATH, store as u32, id, first, as_halves, FPRoundingMode::RTE as u32]);
            return self.make(Op::Load, to, &[as_bits]);
        }
        self.push(Op::Store, &[as_bits, id]);
        match to.lanes {
            1 => self.make(Op::ExtInst, to, &[MATH, Math::vload_half as u32, first, as_halves]),
            lanes => self.make(Op::ExtInst, to, &[MATH, Math::vload_halfn as u32, first, as_halves, lanes.into()]),
        }
    }

    pub fn dot(&mut self, signs: Signs, words: &[Id]) -> Id {
        self.module.need(Capability::DotProduct);
        self.module.need(Capability::DotProductInput4x8BitPacked);
        self.module.extend_with("SPV_KHR_integer_dot_product");
        let op = match signs {
            Signs::Neither => Op::UDot,
            Signs::First => Op::SUDot,
            Signs::Both => Op::SDot,
        };
        self.make(op, Type::I32, &[words[0], words[1], PackedVectorFormat::PackedVectorFormat4x8Bit as u32])
    }
}
