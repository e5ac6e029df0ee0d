//! The parts of each type, and the values that are not instructions.

use super::integers::Int;
use super::{Importer, Lowered, Parts, unsupported};
use crate::ir::{self, TypeKind, ValueKind, space};
use crate::passes::Entry;
use rosehip_codegen::ssa::{Cast, Op, Slot, Type, Value};
use rosehip_image::launch::{self, Header};
use std::mem::offset_of;

impl<'c> Importer<'_, 'c> {
    pub fn part_types(&self, ty: ir::Type<'c>) -> Lowered<Vec<Type>> {
        if let Some(members) = ty.members() {
            return Ok((0..members)
                .map(|index| self.part_types(ty.member(index)))
                .collect::<Lowered<Vec<_>>>()?
                .concat());
        }
        Ok(match (ty.kind(), ty.integer_bits()) {
            (_, Some(1)) => vec![Type::BOOL],
            (_, Some(bits)) => vec![Type::integer(bits); bits.div_ceil(64) as usize],
            (TypeKind::LLVMVoidTypeKind, _) => vec![],
            (TypeKind::LLVMHalfTypeKind | TypeKind::LLVMBFloatTypeKind, _) => vec![Type::I16],
            (TypeKind::LLVMFloatTypeKind, _) => vec![Type::F32],
            (TypeKind::LLVMDoubleTypeKind, _) => vec![Type::F64],
            (TypeKind::LLVMPointerTypeKind, _) => vec![Type::PTR],
            _ => return Err(format!("the type `{ty}` is not supported")),
        })
    }

    pub fn zeros(&mut self, ty: ir::Type<'c>) -> Lowered<Parts> {
        Ok(self.part_types(ty)?.into_iter().map(|ty| self.b.constant(ty, 0)).collect())
    }

    pub fn parts(&mut self, value: ir::Value<'c>) -> Lowered<Parts> {
        if let Some(parts) = self.values.get(&value) {
            return Ok(parts.clone());
        }
        let ty = value.ty();
        Ok(match value.kind() {
            _ if value.is_zero_or_undefined() => self.zeros(ty)?,
            ValueKind::LLVMConstantExprValueKind => self.instruction(value)?,
            ValueKind::LLVMGlobalAliasValueKind => self.parts(value.operand(0))?,
            ValueKind::LLVMGlobalVariableValueKind => vec![self.variable(value)?],
            ValueKind::LLVMFunctionValueKind => {
                let number = self.b.constant(Type::I64, self.variables.function(value));
                vec![self.b.cast(Cast::IntToPtr, number, Type::PTR)]
            }
            _ if ty.members().is_some() => {
                let members = (0..ty.members().unwrap_or(0)).map(|index| self.parts(value.member(index)));
                members.collect::<Lowered<Vec<_>>>()?.concat()
            }
            ValueKind::LLVMConstantIntValueKind | ValueKind::LLVMConstantFPValueKind => {
                (0..).zip(self.part_types(ty)?).map(|(word, ty)| self.b.constant(ty, value.word(word))).collect()
            }
            _ => return Err(unsupported(value)),
        })
    }

    /// A value that has one part.
    pub fn scalar(&mut self, value: ir::Value<'c>) -> Lowered<Value> {
        match self.parts(value)?[..] {
            [part] => Ok(part),
            _ => Err(format!("a value of type `{}` is not supported here", value.ty())),
        }
    }

    /// The parts of each lane of a vector, or of a scalar as one lane.
    pub fn lanes(&mut self, value: ir::Value<'c>) -> Lowered<Vec<Parts>> {
        let each = self.part_types(value.ty().scalar())?.len();
        Ok(self.parts(value)?.chunks(each.max(1)).map(<[Value]>::to_vec).collect())
    }

    /// An integer of any width, extended with its sign or cut to 64 bits.
    pub fn index(&mut self, value: ir::Value<'c>) -> Lowered<Value> {
        let bits = value.ty().integer_bits().ok_or_else(|| unsupported(value))?;
        let parts = self.parts(value)?;
        Ok(Int::new(&mut self.b, bits, &parts).resize(&mut self.b, 64, true).low())
    }

    /// The address of a kernel's arguments.
    pub fn arguments(&mut self, entry: &Entry) -> Value {
        if !launch::arguments_are_inline(entry.argument_bytes) {
            return self.b.parameter(offset_of!(Header, arguments), Type::PTR);
        }
        let parameter = self.b.at_entry(Op::ParameterAddress, Type::PTR);
        self.b.offset(parameter, size_of::<Header>() as u64)
    }

    fn variable(&mut self, variable: ir::Value<'c>) -> Lowered<Value> {
        if variable.ty().space() != Some(space::SHARED) {
            let (arena, offset) =
                (self.b.parameter(offset_of!(Header, arena), Type::PTR), self.variables.offset(variable)?);
            return Ok(self.b.offset(arena, offset));
        }
        if variable.is_declaration() {
            return Ok(self.b.at_entry(Op::DynamicShared, Type::PTR));
        }
        let slot = self.slot(variable.value_type(), 1, variable.alignment())?;
        self.b.function.shared.push(slot);
        let address = self.b.at_entry(Op::Shared(self.b.function.shared.len() as u32 - 1), Type::PTR);
        self.values.insert(variable, vec![address]);
        Ok(address)
    }

    /// The memory for a shared or private array of `count` values.
    pub fn slot(&self, ty: ir::Type<'c>, count: u64, alignment: u32) -> Lowered<Slot> {
        let align = alignment.max(self.module.align_of(ty));
        if u64::from(align) > launch::SCRATCH_ALIGNMENT {
            return Err(format!(
                "a shared or local variable can be aligned to {} bytes, not {align}",
                launch::SCRATCH_ALIGNMENT
            ));
        }
        let bytes = self.module.size_of(ty).saturating_mul(count).clamp(1, u32::MAX.into());
        Ok(Slot { bytes: bytes as u32, align })
    }
}
