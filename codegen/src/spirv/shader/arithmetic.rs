//! A shader's arithmetic. Integers of 8 and 16 bits are held in words, since a device need not have them.

use super::held;
use crate::spirv::function::Writer;
use crate::spirv::instruction::{binary, compare, conversion};
use crate::spirv::module::{Id, MATH};
use crate::ssa::{Binary, Cast, Compare, Math, Type};
use rosehip_image::Features;
use spirv::{Capability, Decoration, GLOp, Op};

/// `OpFmaKHR`, with the capability and the extension that it needs.
const FUSED: (u16, u32, &str) = (4427, 6030, "SPV_KHR_fma");

fn is_narrow(ty: Type) -> bool {
    ty == Type::I8 || ty == Type::I16
}

impl Writer<'_> {
    /// Clears the bits of a word that lie above its type's.
    pub(super) fn wrapped(&mut self, id: Id, ty: Type) -> Id {
        if !is_narrow(ty) {
            return id;
        }
        let ones = self.word(ty.ones() as u32);
        self.make(Op::BitwiseAnd, ty, &[id, ones])
    }

    /// Fills them with the sign.
    fn signed(&mut self, id: Id, ty: Type) -> Id {
        if !is_narrow(ty) {
            return id;
        }
        let spare = self.word(32 - ty.bits());
        let raised = self.make(Op::ShiftLeftLogical, ty, &[id, spare]);
        self.make(Op::ShiftRightArithmetic, ty, &[raised, spare])
    }

    pub(super) fn resized(&mut self, id: Id, from: Type, to: Type) -> Id {
        if held(from) == held(to) { id } else { self.make(Op::UConvert, to, &[id]) }
    }

    /// Keeps the driver from fusing or reordering an operation on floats. Whatever may be fused already is.
    fn precise(&mut self, id: Id) -> Id {
        self.module.decorate(id, Decoration::NoContraction, &[]);
        id
    }

    pub(super) fn shader_binary(&mut self, op: Binary, ty: Type, mut args: [Id; 2]) -> Id {
        if matches!(op, Binary::SDiv | Binary::AShr) {
            args = args.map(|arg| self.signed(arg, ty));
        }
        let result = self.make(binary(op, ty), ty, &args);
        match op {
            _ if op.is_for_floats() => self.precise(result),
            Binary::And | Binary::Or | Binary::Xor | Binary::LShr => result,
            _ => self.wrapped(result, ty),
        }
    }

    pub(super) fn shader_compare(&mut self, op: Compare, ty: Type, mut args: [Id; 2]) -> Id {
        if matches!(op, Compare::SLt | Compare::SLe) {
            args = args.map(|arg| self.signed(arg, ty));
        }
        self.make(compare(op), Type::BOOL, &args)
    }

    pub(super) fn shader_cast(&mut self, cast: Cast, id: Id, from: Type, to: Type) -> Id {
        let id = if matches!(cast, Cast::SExt | Cast::SignedToFloat) { self.signed(id, from) } else { id };
        let converted = match cast {
            Cast::PtrToInt => return self.number_of(id, from),
            Cast::IntToPtr => return self.with_bits(id, to),
            Cast::FromHalf | Cast::ToHalf => return self.shader_half(cast, id),
            _ if held(from) == held(to) => id,
            Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::Bits => self.make(conversion(cast), to, &[id]),
            // A driver may otherwise drop a conversion there and back.
            _ => {
                let converted = self.make(conversion(cast), to, &[id]);
                self.precise(converted)
            }
        };
        if cast == Cast::ZExt { converted } else { self.wrapped(converted, to) }
    }

    /// A word is cast to and from a pair of halves, since a device need not have integers of their width.
    fn shader_half(&mut self, cast: Cast, id: Id) -> Id {
        self.module.need(Capability::Float16);
        let half = self.module.declare(Op::TypeFloat, None, &[16]);
        let pair = self.module.declare(Op::TypeVector, None, &[half, 2]);
        if cast == Cast::FromHalf {
            let both = self.make_typed(Op::Bitcast, pair, &[id]);
            let low = self.make_typed(Op::CompositeExtract, half, &[both, 0]);
            let widened = self.make(Op::FConvert, Type::F32, &[low]);
            return self.precise(widened);
        }
        let narrowed = self.make_typed(Op::FConvert, half, &[id]);
        let halves = [self.precise(narrowed), self.module.declare(Op::ConstantNull, Some(half), &[])];
        let both = self.make_typed(Op::CompositeConstruct, pair, &halves);
        self.make(Op::Bitcast, Type::I32, &[both])
    }

    fn glsl(&mut self, function: GLOp, ty: Type, args: &[Id]) -> Id {
        self.make(Op::ExtInst, ty, &[&[MATH, function as u32], args].concat())
    }

    pub(super) fn shader_math(&mut self, function: Math, ty: Type, args: &[Id]) -> Id {
        let same = match function {
            Math::popcount => return self.make(Op::BitCount, ty, args),
            // Both searches give -1 if no bit is set.
            Math::clz => {
                let operands = [self.word(31), self.glsl(GLOp::FindUMsb, ty, args)];
                return self.make(Op::ISub, ty, &operands);
            }
            Math::ctz => {
                let operands = [self.word(32), self.glsl(GLOp::FindILsb, ty, args)];
                return self.glsl(GLOp::UMin, ty, &operands);
            }
            Math::fma => {
                let sum = self.fused(ty, args);
                return self.precise(sum);
            }
            Math::ceil => GLOp::Ceil,
            Math::floor => GLOp::Floor,
            Math::trunc => GLOp::Trunc,
            Math::rint => GLOp::RoundEven,
            Math::fabs => GLOp::FAbs,
            Math::sqrt => GLOp::Sqrt,
            Math::fmin => GLOp::NMin,
            Math::fmax => GLOp::NMax,
            other => unreachable!("{other:?} has been written out"),
        };
        self.glsl(same, ty, args)
    }

    fn fused(&mut self, ty: Type, args: &[Id]) -> Id {
        if !self.shader().features.contains(Features::FMA_INSTRUCTION) {
            return self.glsl(GLOp::Fma, ty, args);
        }
        let (opcode, capability, extension) = FUSED;
        self.module.need_numbered(capability);
        self.module.extend_with(extension);
        let (ty, id) = (self.module.ty(ty), self.module.id());
        self.code.push_numbered(opcode, &[&[ty, id], args].concat());
        id
    }
}
