//! The calls that are left after inlining: real ones, Rosehip's primitives, OpenCL C's functions, and those that are errors.

use super::{Importer, Lowered, Parts};
use crate::error::demangle;
use crate::ir::{self, ValueKind};
use crate::passes::{assembly, library, recursion};
use rosehip_codegen::ssa::{ANSWERED, Math, Op, Signs, Slot, Type, Update, Value, math_named};
use rosehip_image::launch::{COOPERATIVE, Counters, Header};
use rosehip_image::primitives::Primitive;
use rosehip_image::report::{self, Verdict};
use std::mem::offset_of;

impl<'c> Importer<'_, 'c> {
    pub fn call(&mut self, call: ir::Value<'c>) -> Lowered<Parts> {
        let callee = call.callee().expect("it is a call").without_casts();
        if callee.kind() == ValueKind::LLVMInlineAsmValueKind {
            if !assembly::is_barrier(call) {
                return Err(call.note(assembly::REFUSAL).unwrap_or("this inline assembly is not supported".into()));
            }
            self.b.effect(Op::Clobber);
            return Ok(Vec::new());
        }
        let name = callee.name();
        if !callee.is_function() || (call.signature().is_variadic() && !callee.is_declaration()) {
            Err("a pointer to a function with variable arguments is not supported".into())
        } else if let Some(number) = self.callees.iter().position(|&known| known == callee) {
            let args = call.arguments().into_iter().map(|arg| self.parts(arg)).collect::<Lowered<Vec<_>>>()?;
            let results = self.part_types(call.ty())?;
            Ok(self.b.call(number as u32, &args.concat(), &results))
        } else if !callee.is_declaration() {
            Err(format!("the call to {} cannot be inlined", demangle(&name)))
        } else if let Some(intrinsic) = name.strip_prefix("llvm.") {
            self.intrinsic(call, intrinsic)
        } else if let Some(primitive) = Primitive::named(&name) {
            self.primitive(call, primitive)
        } else if let Some(function) = name.strip_prefix(library::OPENCL).and_then(opencl_function) {
            let args = call.arguments().into_iter().map(|arg| self.scalar(arg)).collect::<Lowered<Vec<_>>>()?;
            Ok(vec![self.b.emit(Op::Math(function), self.part_types(call.ty())?[0], &args)])
        } else {
            Err(format!("undefined device function {}; one from another file needs -fgpu-rdc", demangle(&name)))
        }
    }

    /// Gives a called function its parameters and results.
    pub fn signature(&mut self, function: ir::Value<'c>) -> Lowered<()> {
        self.b.function.signature.results = self.part_types(function.value_type().result())?;
        for (at, parameter) in function.parameters().into_iter().enumerate() {
            let mut parts: Parts =
                self.part_types(parameter.ty())?.into_iter().map(|ty| self.b.add_parameter(ty)).collect();
            if let Some(ty) = function.parameter_type(at, "byval") {
                let alignment = function.parameter_number(at, "align").unwrap_or(1);
                parts[0] = self.private_copy(parts[0], ty, alignment as u32)?;
            }
            self.values.insert(parameter, parts);
        }
        Ok(())
    }

    fn primitive(&mut self, call: ir::Value<'c>, primitive: Primitive) -> Lowered<Parts> {
        let axis = || {
            call.operand(0)
                .integer()
                .filter(|&axis| axis < 3)
                .map(|axis| axis as u8)
                .ok_or("an axis must be a constant")
        };
        let args = call.arguments().into_iter().map(|arg| self.scalar(arg)).collect::<Lowered<Vec<_>>>()?;
        let b = &mut self.b;
        let result = match primitive {
            Primitive::ThreadIndex => b.at_entry(Op::ThreadIndex(axis()?), Type::I32),
            Primitive::BlockIndex => b.at_entry(Op::BlockIndex(axis()?), Type::I32),
            Primitive::BlockSize => b.parameter(offset_of!(Header, block) + 4 * usize::from(axis()?), Type::I32),
            Primitive::GridSize => b.parameter(offset_of!(Header, grid) + 4 * usize::from(axis()?), Type::I32),
            Primitive::IsCooperative => {
                let flags = b.parameter(offset_of!(Header, flags), Type::I32);
                b.and(flags, u64::from(COOPERATIVE))
            }
            Primitive::GridBarrierWords => {
                let counters = b.parameter(offset_of!(Header, scratch), Type::PTR);
                b.offset(counters, offset_of!(Counters, grid_barrier) as u64)
            }
            Primitive::Lane => b.at_entry(Op::Lane, Type::I32),
            Primitive::Ballot => {
                let vote = b.is_set(args[0]);
                b.emit(Op::Ballot, Type::I64, &[vote])
            }
            Primitive::Shuffle => b.emit(Op::Shuffle, Type::I32, &args),
            Primitive::SyncMask | Primitive::BriefLock => {
                b.emit(if primitive == Primitive::SyncMask { Op::SyncMask } else { Op::BriefLock }, Type::VOID, &args);
                return Ok(Vec::new());
            }
            Primitive::Dot => {
                let signs =
                    b.known(args[2]).and_then(|count| [Signs::Neither, Signs::First, Signs::Both].get(count as usize));
                b.emit(Op::Dot(*signs.ok_or("the signs of a dot product must be constants")?), Type::I32, &args[..2])
            }
            Primitive::Fetch => {
                let mut parts: Parts = (0..=ANSWERED).map(|part| b.emit(Op::Fetch(part), Type::I32, &args)).collect();
                parts.resize(8, b.constant(Type::I32, 0));
                return Ok(parts);
            }
            Primitive::IsShared | Primitive::IsPrivate => {
                let answer = b.emit(
                    if primitive == Primitive::IsShared { Op::IsShared } else { Op::IsPrivate },
                    Type::BOOL,
                    &args,
                );
                b.unsigned(answer, Type::I32)
            }
            Primitive::Stack => {
                let slot = Slot { bytes: recursion::STACK_BYTES as u32, align: recursion::FRAME_ALIGNMENT as u32 };
                *self.stacks.entry(args[0]).or_insert_with(|| b.private(slot, Type::PTR))
            }
            Primitive::StackBytes => b.parameter(offset_of!(Header, stack_bytes), Type::I32),
            Primitive::ReportBuffer => self.report_buffer(),
            Primitive::Verdict => b.parameter(offset_of!(Header, verdict), Type::PTR),
            Primitive::Heap => b.parameter(offset_of!(Header, heap), Type::PTR),
            Primitive::Barrier | Primitive::WarpBarrier => {
                b.effect(if primitive == Primitive::Barrier { Op::Barrier } else { Op::WarpBarrier });
                return Ok(Vec::new());
            }
            Primitive::TextureModes => unreachable!("the pass `textures` has made it a load"),
            Primitive::WarpSize => unreachable!("the pass `calls` has made it a constant"),
        };
        Ok(vec![result])
    }

    fn report_buffer(&mut self) -> Value {
        self.b.parameter(offset_of!(Header, report), Type::PTR)
    }

    pub fn trap(&mut self) {
        let buffer = self.report_buffer();
        let b = &mut self.b;
        let used = b.offset(buffer, offset_of!(report::Header, used) as u64);
        let used = b.relaxed(Update::Load, Type::I32, &[used]);
        let fault = b.constant(Type::I32, report::FAULT_TRAP.into());
        let verdict = b.parameter(offset_of!(Header, verdict), Type::PTR);
        for (field, value) in [(offset_of!(Verdict, used), used), (offset_of!(Verdict, fault), fault)] {
            let address = b.offset(verdict, field as u64);
            b.relaxed(Update::UMax, Type::I32, &[address, value]);
        }
        b.effect(Op::Trap);
    }
}

/// The OpenCL C function with this mangled name, if it takes only scalars.
fn opencl_function(mangled: &str) -> Option<Math> {
    let rest = mangled.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (name, parameters) = rest.split_at_checked(length.parse().ok()?)?;
    let prefix = match parameters.chars().next().filter(|_| parameters.chars().all(|c| "cahstijlmfd".contains(c)))? {
        'f' | 'd' => "f",
        'c' | 'a' | 's' | 'i' | 'l' => "s_",
        _ => "u_",
    };
    math_named(name).or_else(|| math_named(&format!("{prefix}{name}")))
}
