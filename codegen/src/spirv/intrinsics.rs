//! Calls of LLVM's intrinsics, for [`Features::INTRINSICS`](rosehip_image::Features::INTRINSICS).
//!
//! The CPU drivers turn SPIR-V into LLVM's IR, where an imported function with an intrinsic's name is that intrinsic.

use super::function::Writer;
use super::module::{Id, Module, text};
use crate::ssa::{Cast, Inst, Intrinsic, LINE, Math, Signs, Space, Type};
use spirv::{Capability, Decoration, FunctionControl, LinkageType, Op, StorageClass};

/// The capability `MaskedGatherScatterINTEL`.
const VECTORS_OF_POINTERS: u32 = 6427;

/// An operand's type, and its value.
type Typed = (Id, Id);

/// A type, as it is written at the end of an overloaded intrinsic's name.
fn mangled(ty: Type) -> String {
    format!("v{}{}{}", ty.lanes, if ty.is_float() { 'f' } else { 'i' }, ty.bits())
}

impl Module {
    fn imported_function(&mut self, name: &str, result: Id, parameters: &[Id]) -> Id {
        if let Some(&id) = self.imported.get(name) {
            return id;
        }
        let (id, signature) = (self.id(), self.declare(Op::TypeFunction, None, &[&[result], parameters].concat()));
        self.need(Capability::Linkage);
        self.decorate(id, Decoration::LinkageAttributes, &[text(name), vec![LinkageType::Import as u32]].concat());
        self.prototypes.push(Op::Function, &[result, id, FunctionControl::NONE.bits(), signature]);
        for &ty in parameters {
            let parameter = self.id();
            self.prototypes.push(Op::FunctionParameter, &[ty, parameter]);
        }
        self.prototypes.push(Op::FunctionEnd, &[]);
        self.imported.insert(name.into(), id);
        id
    }
}

impl Writer<'_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Id {
        let args = self.typed_operands(inst);
        let (name, places) = match intrinsic {
            Intrinsic::SignBits => return self.call_intrinsic("x86.sse2.pmovmskb.128", inst.ty, &args),
            Intrinsic::MaskedLoad => ("load", self.global_pointer(args[0].1, Type::I8)),
            Intrinsic::MaskedStore => ("store", self.global_pointer(args[0].1, Type::I8)),
            Intrinsic::Gather(scale) => ("gather", self.global_pointers(inst, scale)),
            Intrinsic::Scatter(scale) => ("scatter", self.global_pointers(inst, scale)),
        };
        let (last, align) = (args.len() - 1, self.typed_constant(Type::I32, 1));
        let (ty, operands) = match inst.ty {
            Type::VOID => (self.function[inst.args[last - 1]].ty, [args[last - 1], places, align, args[last]]),
            ty => (ty, [places, align, args[last], self.typed_constant(ty, 0)]),
        };
        let is_indexed = matches!(intrinsic, Intrinsic::Gather(_) | Intrinsic::Scatter(_));
        let lanes = if is_indexed { format!("v{}", ty.lanes) } else { String::new() };
        self.call_intrinsic(&format!("masked.{name}.{}.{lanes}p1", mangled(ty)), inst.ty, &operands)
    }

    /// For the functions on vectors that PoCL's library does in pieces, or in many steps.
    pub fn math_intrinsic(&mut self, function: Math, inst: &Inst) -> Option<Id> {
        let (name, may_poison) = match function {
            _ if !self.module.has_intrinsics || inst.ty.lanes == 1 => return None,
            Math::popcount => ("ctpop", false),
            Math::clz => ("ctlz", true),
            Math::ctz => ("cttz", true),
            Math::s_abs => ("abs", true),
            Math::floor => ("floor", false),
            Math::ceil => ("ceil", false),
            Math::trunc => ("trunc", false),
            Math::rint => ("rint", false),
            _ => return None,
        };
        let mut operands = self.typed_operands(inst);
        operands.extend(may_poison.then(|| self.typed_constant(Type::BOOL, 0)));
        Some(self.call_intrinsic(&format!("{name}.{}", mangled(inst.ty)), inst.ty, &operands))
    }

    /// The dot products of two vectors' bytes, a register at a time. An instruction multiplies halfwords and adds each
    /// pair, so the even bytes take one and the odd bytes another.
    pub fn dots_by_pairs(&mut self, signs: Signs, inst: &Inst, words: [Id; 2]) -> Id {
        if self.module.has_avx_512 {
            self.module.need(Capability::VectorAnyINTEL);
            self.module.extend_with("SPV_INTEL_vector_compute");
            return self.dots_in_register("x86.avx512.pmaddw.d.512", signs, inst.ty, words);
        }
        let half = inst.ty.times(inst.ty.lanes / 2);
        let [low, high] = [0, half.lanes.into()].map(|first: u32| {
            let lanes = Vec::from_iter(first..first + u32::from(half.lanes));
            let words = words.map(|all| self.make(Op::VectorShuffle, half, &[&[all; 2], &lanes[..]].concat()));
            self.dots_in_register("x86.avx2.pmadd.wd", signs, half, words)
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

    /// For a whole vector.
    pub fn convert_halves_by_intrinsic(&mut self, cast: Cast, id: Id, to: Type) -> Id {
        const TO_NEAREST: u64 = 0;
        const AS_THE_THREAD_DOES: u64 = 4;
        let (idle, every_lane) = (self.typed_constant(to, 0), self.typed_constant(Type::I16, u16::MAX.into()));
        if cast == Cast::ToHalf {
            let operands = [
                (self.module.ty(Type::F32.times(to.lanes)), id),
                self.typed_constant(Type::I32, TO_NEAREST),
                idle,
                every_lane,
            ];
            return self.call_intrinsic("x86.avx512.mask.vcvtps2ph.512", to, &operands);
        }
        let operands = [
            (self.module.ty(Type::I16.times(to.lanes)), id),
            idle,
            every_lane,
            self.typed_constant(Type::I32, AS_THE_THREAD_DOES),
        ];
        self.call_intrinsic("x86.avx512.mask.vcvtph2ps.512", to, &operands)
    }

    /// PoCL ignores OpenCL's own `prefetch`.
    pub fn prefetch_lines(&mut self, address: Id, bytes: u32) {
        const TO_READ: u64 = 0;
        const INTO_EVERY_CACHE: u64 = 3;
        const AS_DATA: u64 = 1;
        let manner = [TO_READ, INTO_EVERY_CACHE, AS_DATA].map(|number| self.typed_constant(Type::I32, number));
        for offset in (0..bytes).step_by(LINE as usize) {
            let offset = self.module.constant(Type::I64, offset.into());
            let line = self.make(Op::IAdd, Type::I64, &[address, offset]);
            let pointer = self.global_pointer(line, Type::I8);
            self.call_intrinsic("prefetch.p1", Type::VOID, &[&[pointer], &manner[..]].concat());
        }
    }

    fn call_intrinsic(&mut self, name: &str, result: Type, operands: &[Typed]) -> Id {
        let (result, (types, values)): (_, (Vec<_>, Vec<_>)) =
            (self.module.ty(result), operands.iter().copied().unzip());
        let callee = self.module.imported_function(&format!("llvm.{name}"), result, &types);
        self.make_typed(Op::FunctionCall, result, &[vec![callee], values].concat())
    }

    fn typed_operands(&mut self, inst: &Inst) -> Vec<Typed> {
        inst.args.iter().map(|&arg| (self.module.ty(self.function[arg].ty), self.id(arg))).collect()
    }

    fn typed_constant(&mut self, ty: Type, bits: u64) -> Typed {
        (self.module.ty(ty), self.module.constant(ty, bits))
    }

    fn global_pointer(&mut self, address: Id, pointee: Type) -> Typed {
        let pointee = self.module.ty(pointee);
        let ty = self.module.pointer_to(StorageClass::CrossWorkgroup, pointee);
        (ty, self.make_typed(Op::ConvertUToPtr, ty, &[address]))
    }

    /// The pointers of a gather or a scatter, as pointers to bytes.
    fn global_pointers(&mut self, inst: &Inst, scale: u8) -> Typed {
        self.module.need_numbered(VECTORS_OF_POINTERS);
        self.module.extend_with("SPV_INTEL_masked_gather_scatter");
        let [base, indices] = [0, 1].map(|at| self.id(inst.args[at]));
        let lanes = self.function[inst.args[1]].ty.lanes.into();
        let (to_element, base) = self.global_pointer(base, Type::integer(8 * u32::from(scale)));
        let to_byte = self.module.ty(Type::pointer(Space::Global));
        let [to_elements, to_bytes] =
            [to_element, to_byte].map(|ty| self.module.declare(Op::TypeVector, None, &[ty, lanes]));
        let pointers = self.make_typed(Op::PtrAccessChain, to_elements, &[base, indices]);
        (to_bytes, if scale == 1 { pointers } else { self.make_typed(Op::Bitcast, to_bytes, &[pointers]) })
    }
}
