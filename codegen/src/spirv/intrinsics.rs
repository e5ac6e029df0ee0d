//! Calls of LLVM's intrinsics, for [`Features::INTRINSICS`](rosehip_image::Features::INTRINSICS).
//!
//! The CPU drivers turn SPIR-V into LLVM's IR, where an imported function with an intrinsic's name is that intrinsic.

use super::function::Writer;
use super::module::{Id, Module, text};
use crate::ssa::{Cast, Inst, Intrinsic, LINE, Math, Scalar, Space, Type, Value};
use spirv::{Capability, Decoration, FunctionControl, LinkageType, Op};

/// An operand's type, and its value.
pub type Typed = (Id, Id);

/// A type, as it is written at the end of an overloaded intrinsic's name.
fn mangled(ty: Type) -> String {
    format!("v{}{}{}", ty.lanes, if ty.is_float() { 'f' } else { 'i' }, ty.bits())
}

/// The name of one of AVX-512's gathers or scatters.
fn indexed(action: &str, indices: Type, values: Type) -> String {
    let index = if indices.bits() == 32 { 'd' } else { 'q' };
    let value = match values.scalar {
        Scalar::I32 => 'i',
        Scalar::F32 => 's',
        Scalar::F64 => 'd',
        _ => 'q',
    };
    format!("x86.avx512.mask.{action}.{index}p{value}.512")
}

fn avx_2_gather(indices: Type, values: Type) -> String {
    let value = match values.scalar {
        Scalar::I32 => "d",
        Scalar::F32 => "ps",
        Scalar::F64 => "pd",
        _ => "q",
    };
    format!("x86.avx2.gather.{}.{value}.256", if indices.bits() == 32 { 'd' } else { 'q' })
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
        let values = if inst.ty == Type::VOID { self.function[inst.args[args.len() - 2]].ty } else { inst.ty };
        let (name, operands) = match (intrinsic, &args[..]) {
            (Intrinsic::MaskedLoad, &[_, flags]) => {
                let operands =
                    [self.global_pointer(inst.args[0], 0), self.immediate(1), flags, self.typed_constant(values, 0)];
                (format!("masked.load.{}.p1", mangled(values)), operands.to_vec())
            }
            (Intrinsic::MaskedStore, &[_, stored, flags]) => {
                let operands = [stored, self.global_pointer(inst.args[0], 0), self.immediate(1), flags];
                (format!("masked.store.{}.p1", mangled(values)), operands.to_vec())
            }
            // These take a pointer of LLVM's own address space, which SPIR-V calls private.
            (Intrinsic::Gather(scale) | Intrinsic::AtomicGather(scale), &[(_, base), indices, flags]) => {
                let (idle, base) = (self.typed_constant(values, 0), self.private_pointer(base));
                let index = self.function[inst.args[1]].ty;
                if self.module.has_avx_512 {
                    (indexed("gather", index, values), vec![idle, base, indices, flags, self.immediate(scale.into())])
                } else {
                    let (signs, scale) = (self.as_signs(flags.1, values), self.typed_constant(Type::I8, scale.into()));
                    (avx_2_gather(index, values), vec![idle, base, indices, signs, scale])
                }
            }
            (Intrinsic::Scatter(scale), &[(_, base), indices, stored, flags]) => {
                let operands = vec![self.private_pointer(base), flags, indices, stored, self.immediate(scale.into())];
                (indexed("scatter", self.function[inst.args[1]].ty, values), operands)
            }
            (Intrinsic::Pick, &[low, high, indices]) => {
                ("x86.avx512.vpermi2var.d.512".into(), vec![low, indices, high])
            }
            (Intrinsic::SignBits, &[bytes]) => ("x86.sse2.pmovmskb.128".into(), vec![bytes]),
            (Intrinsic::Opaque, &[(_, words)]) => return self.behind_fence(words, inst.ty),
            _ => unreachable!("it has been verified"),
        };
        self.call_intrinsic(&name, inst.ty, &operands)
    }

    /// For the functions on vectors that PoCL's library does in pieces, or in many steps.
    pub fn math_intrinsic(&mut self, function: Math, inst: &Inst) -> Option<Id> {
        let (name, may_poison) = match function {
            _ if !self.module.has_intrinsics || inst.ty.lanes == 1 => return None,
            Math::popcount => ("ctpop", false),
            Math::clz => ("ctlz", true),
            Math::ctz => ("cttz", true),
            Math::s_abs => ("abs", true),
            Math::fmin => ("minnum", false),
            Math::fmax => ("maxnum", false),
            Math::floor => ("floor", false),
            Math::ceil => ("ceil", false),
            Math::trunc => ("trunc", false),
            Math::round => ("round", false),
            Math::rint => ("rint", false),
            _ => return None,
        };
        let mut operands = self.typed_operands(inst);
        operands.extend(may_poison.then(|| self.typed_constant(Type::BOOL, 0)));
        Some(self.call_intrinsic(&format!("{name}.{}", mangled(inst.ty)), inst.ty, &operands))
    }

    /// For a whole vector.
    pub fn convert_halves_by_intrinsic(&mut self, cast: Cast, id: Id, to: Type) -> Id {
        const TO_NEAREST: u64 = 0;
        const AS_THE_THREAD_DOES: u64 = 4;
        let (idle, every_lane) = (self.typed_constant(to, 0), self.typed_constant(Type::I16, u16::MAX.into()));
        if cast == Cast::ToHalf {
            let operands =
                [(self.module.ty(Type::F32.times(to.lanes)), id), self.immediate(TO_NEAREST), idle, every_lane];
            return self.call_intrinsic("x86.avx512.mask.vcvtps2ph.512", to, &operands);
        }
        let operands =
            [(self.module.ty(Type::I16.times(to.lanes)), id), idle, every_lane, self.immediate(AS_THE_THREAD_DOES)];
        self.call_intrinsic("x86.avx512.mask.vcvtph2ps.512", to, &operands)
    }

    /// PoCL ignores OpenCL's own `prefetch`.
    pub fn prefetch_lines(&mut self, address: Value, bytes: u32) {
        const TO_READ: u64 = 0;
        const INTO_EVERY_CACHE: u64 = 3;
        const AS_DATA: u64 = 1;
        let manner = [TO_READ, INTO_EVERY_CACHE, AS_DATA].map(|number| self.immediate(number));
        for offset in (0..bytes).step_by(LINE as usize) {
            let pointer = self.global_pointer(address, offset.into());
            self.call_intrinsic("prefetch.p1", Type::VOID, &[&[pointer], &manner[..]].concat());
        }
    }

    pub fn call_intrinsic(&mut self, name: &str, result: Type, operands: &[Typed]) -> Id {
        let (result, (types, values)): (_, (Vec<_>, Vec<_>)) =
            (self.module.ty(result), operands.iter().copied().unzip());
        let callee = self.module.imported_function(&format!("llvm.{name}"), result, &types);
        self.make_typed(Op::FunctionCall, result, &[vec![callee], values].concat())
    }

    fn typed_operands(&mut self, inst: &Inst) -> Vec<Typed> {
        inst.args.iter().map(|&arg| (self.module.ty(self.function[arg].ty), self.id(arg))).collect()
    }

    pub fn typed_constant(&mut self, ty: Type, bits: u64) -> Typed {
        (self.module.ty(ty), self.module.constant(ty, bits))
    }

    /// LLVM's fence is only for floats.
    fn behind_fence(&mut self, words: Id, ty: Type) -> Id {
        let floats = Type::F32.times(ty.lanes);
        let operand = (self.module.ty(floats), self.make(Op::Bitcast, floats, &[words]));
        let fenced = self.call_intrinsic(&format!("arithmetic.fence.{}", mangled(floats)), floats, &[operand]);
        self.make(Op::Bitcast, ty, &[fenced])
    }

    /// Booleans as AVX2 takes them: in the sign bits of a vector of the values' type.
    fn as_signs(&mut self, flags: Id, ty: Type) -> Typed {
        let words = Type::integer(ty.bits()).times(ty.lanes);
        let operands = [flags, self.module.constant(words, words.ones()), self.module.constant(words, 0)];
        let signs = self.make(Op::Select, words, &operands);
        (self.module.ty(ty), if ty == words { signs } else { self.make(Op::Bitcast, ty, &[signs]) })
    }

    fn immediate(&mut self, number: u64) -> Typed {
        self.typed_constant(Type::I32, number)
    }

    fn global_pointer(&mut self, address: Value, ahead: u64) -> Typed {
        (self.module.ty(Type::pointer(Space::Global)), self.pointer_from_number(address, ahead))
    }

    fn private_pointer(&mut self, address: Id) -> Typed {
        let ty = Type::pointer(Space::Private);
        (self.module.ty(ty), self.make(Op::ConvertUToPtr, ty, &[address]))
    }
}
