//! Lays a module's variables out in one arena, and turns their initialisers into bytes and relocations.

use crate::Error;
use crate::addresses::Addresses;
use crate::error::demangle;
use crate::ir::{Linkage, Module, Opcode, Value, ValueKind, space};
use rosehip_image::{Arena, Variable, launch};
use rustc_hash::FxHashMap;

/// These follow each variable, so that checks can tell an overrun from an access to the next.
const RED_ZONE_BYTES: u64 = 32;

pub struct Variables<'c> {
    pub arena: Arena<'static>,
    offsets: FxHashMap<Value<'c>, u64>,
    functions: Addresses,
}

/// A constant's value, which may be an address in the arena.
struct Number {
    bits: u64,
    is_address: bool,
}

impl<'c> Variables<'c> {
    pub fn new(module: &Module<'c>, functions: Addresses) -> Result<Self, Error> {
        let mut this =
            Self { arena: Arena { alignment: 1, ..Arena::default() }, offsets: FxHashMap::default(), functions };
        let mut variables = module.variables();
        variables.retain(|variable| !variable.is_declaration() && variable.ty().space() != Some(space::SHARED));
        for &variable in &variables {
            let alignment = variable.alignment().max(module.align_of(variable.value_type())).into();
            let offset = this.arena.size.next_multiple_of(alignment);
            this.offsets.insert(variable, offset);
            this.arena.size = offset + module.size_of(variable.value_type()).max(1) + RED_ZONE_BYTES;
            this.arena.alignment = this.arena.alignment.max(alignment);
        }
        for variable in variables {
            let (offset, mut initial) = (this.offsets[&variable], Vec::new());
            let value = variable.initializer().expect("a definition has an initialiser");
            this.write(module, value, offset, 0, &mut initial).map_err(|problem| Error::of(variable, problem))?;
            let is_named = variable.linkage() == Linkage::LLVMExternalLinkage || variable.name() == launch::CLOCK;
            let name = is_named.then(|| variable.name().into());
            let size = module.size_of(variable.value_type());
            this.arena.variables.push(Variable { name, offset, size, initial: initial.into() });
        }
        Ok(this)
    }

    pub fn offset(&self, variable: Value<'c>) -> Result<u64, String> {
        self.offsets.get(&variable).copied().ok_or_else(|| {
            let name = demangle(&variable.name());
            match variable.is_declaration() {
                true => format!("undefined device variable {name}; one from another file needs -fgpu-rdc"),
                false => format!("the address of __shared__ variable {name} is not a constant"),
            }
        })
    }

    /// The value of a pointer to a function.
    pub fn function(&self, function: Value<'c>) -> u64 {
        self.functions.of(function)
    }

    /// Writes a constant at offset `at` of the variable that starts at `start` in the arena.
    fn write(
        &mut self,
        module: &Module<'c>,
        value: Value<'c>,
        start: u64,
        at: u64,
        bytes: &mut Vec<u8>,
    ) -> Result<(), String> {
        let ty = value.ty();
        let data = if value.is_zero_or_undefined() {
            return Ok(());
        } else if let Some(data) = value.raw_data() {
            data.to_vec()
        } else if let Some(members) = ty.members() {
            return (0..members).try_for_each(|index| {
                self.write(module, value.member(index), start, at + module.offset_of(ty, index), bytes)
            });
        } else {
            let length = module.bits_of(ty).div_ceil(8);
            let words =
                if matches!(value.kind(), ValueKind::LLVMConstantIntValueKind | ValueKind::LLVMConstantFPValueKind) {
                    (0..length.div_ceil(8)).map(|index| value.word(index)).collect()
                } else {
                    let number = self.evaluate(module, value)?;
                    self.arena.relocations.extend(number.is_address.then_some(start + at));
                    vec![number.bits]
                };
            words.into_iter().flat_map(u64::to_le_bytes).take(length as usize).collect()
        };
        bytes.resize(at as usize, 0);
        bytes.extend(data);
        Ok(())
    }

    /// A 64-bit constant expression.
    fn evaluate(&self, module: &Module<'c>, value: Value<'c>) -> Result<Number, String> {
        let value = value.without_casts();
        let plain = |bits| Ok(Number { bits, is_address: false });
        let unsupported = || format!("the initial value `{value}` is not supported");
        match value.opcode() {
            _ if module.bits_of(value.ty()) != 64 => Err(unsupported()),
            _ if value.is_variable() => Ok(Number { bits: self.offset(value)?, is_address: true }),
            _ if value.is_function() => plain(self.function(value)),
            _ if value.is_zero_or_undefined() => plain(0),
            Some(Opcode::LLVMPtrToInt | Opcode::LLVMIntToPtr) => self.evaluate(module, value.operand(0)),
            Some(Opcode::LLVMGetElementPtr) => {
                let base = self.evaluate(module, value.operand(0))?;
                let (offset, terms) = module.offset_terms(value);
                terms
                    .is_empty()
                    .then_some(Number { bits: base.bits.wrapping_add(offset), ..base })
                    .ok_or_else(unsupported)
            }
            Some(opcode @ (Opcode::LLVMAdd | Opcode::LLVMSub)) => {
                let (left, right) =
                    (self.evaluate(module, value.operand(0))?, self.evaluate(module, value.operand(1))?);
                let bits = match (opcode, left.is_address, right.is_address) {
                    (Opcode::LLVMAdd, true, true) | (Opcode::LLVMSub, false, true) => return Err(unsupported()),
                    (Opcode::LLVMAdd, ..) => left.bits.wrapping_add(right.bits),
                    _ => left.bits.wrapping_sub(right.bits),
                };
                Ok(Number { bits, is_address: left.is_address != right.is_address })
            }
            _ => value.integer().map_or_else(|| Err(unsupported()), plain),
        }
    }
}
