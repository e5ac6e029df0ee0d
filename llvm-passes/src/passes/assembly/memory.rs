//! Loads and stores. Their names give their shapes, so they need no table of their own.

use super::syntax::{CACHE_BITS, Instruction, Operand, Place};
use super::{Statement, Translated};
use crate::ir::{Opcode, Value, space};

/// The modifiers that make an access look past its own compute unit's cache.
const COHERENT: [&str; 5] = ["glc", "scc", "sc0", "sc1", "scope"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    is_store: bool,
    bits: u32,
    is_signed: bool,
    /// For an access to half of a register, the bit at which that half starts.
    half: Option<u32>,
    /// For a pair of accesses, the number of elements that an offset counts.
    pair: Option<u64>,
}

impl Access {
    pub fn named(name: &str) -> Option<Self> {
        let (space, rest) = name.split_once('_')?;
        let (verb, mut shape) = rest.split_once('_')?;
        let (verb, pair) = [("2st64", 64), ("2", 1)]
            .into_iter()
            .find_map(|(end, unit)| Some((verb.strip_suffix(end)?, Some(unit))))
            .unwrap_or((verb, None));
        let is_store = match (space, verb) {
            ("flat" | "global" | "s" | "ds", "load") | ("ds", "read") => false,
            ("flat" | "global" | "ds", "store") | ("ds", "write") => true,
            _ => return None,
        };
        let mut half = None;
        for (word, start) in [("d16_hi", 16), ("d16", 0)] {
            if shape.starts_with(word) || shape.ends_with(word) {
                shape = shape.trim_start_matches(word).trim_end_matches(word).trim_matches('_');
                half = Some(start);
            }
        }
        let (bits, is_signed) = match shape {
            "byte" | "ubyte" | "b8" | "u8" => (8, false),
            "sbyte" | "i8" => (8, true),
            "short" | "ushort" | "b16" | "u16" => (16, false),
            "sshort" | "i16" => (16, true),
            "dword" | "b32" => (32, false),
            "dwordx2" | "b64" => (64, false),
            "dwordx3" | "b96" => (96, false),
            "dwordx4" | "b128" => (128, false),
            _ => return None,
        };
        Some(Self { is_store, bits, is_signed, half, pair })
    }
}

fn is_coherent(instruction: &Instruction) -> bool {
    COHERENT.iter().any(|bit| instruction.modifiers.has(bit))
}

pub fn is_wide_atomic(instruction: &Instruction) -> bool {
    let is_wide_load = Access::named(&instruction.name).is_some_and(|access| !access.is_store && access.bits == 128);
    is_wide_load && is_coherent(instruction)
}

impl<'c> Statement<'_, 'c> {
    pub(super) fn access(&mut self, access: Access, instruction: &mut Instruction) -> Translated {
        let is_volatile = self.is_volatile || is_coherent(instruction);
        for hint in CACHE_BITS.iter().chain(&["scope", "th"]) {
            instruction.modifiers.take(hint);
        }
        let places = instruction.operands.iter().map(|text| Ok(Operand::parse(text)?.place));
        let mut places = places.collect::<Translated<Vec<_>>>()?;
        // A store has its data after the first part of its address, and a load its destination before.
        let count = if access.is_store && access.pair.is_some() { 2 } else { 1 };
        if places.len() <= count {
            return Err("has too few operands".into());
        }
        let first = usize::from(access.is_store);
        let data: Vec<_> = places.drain(first..first + count).collect();
        let base = self.base(&places)?;

        let element = u64::from(access.bits / 8);
        let offsets = match access.pair {
            Some(unit) => vec![("offset0", unit * element), ("offset1", unit * element)],
            None => vec![("offset", 1)],
        };
        let mut loaded = Vec::new();
        for (index, (modifier, scale)) in offsets.into_iter().enumerate() {
            let offset = instruction.modifiers.take(modifier).unwrap_or("0".into());
            let offset = self.registers.with(self.registers.expression(modifier, &offset)?, Opcode::LLVMMul, scale);
            let address = self.at.offset(base, offset);
            if access.is_store {
                let whole = self.registers.read(&data[index], access.bits.max(32), 32)?;
                self.store(address, self.registers.field(whole, access.half.unwrap_or(0), access.bits), is_volatile);
            } else {
                loaded.push(self.load(address, access.bits, is_volatile));
            }
        }
        if access.is_store {
            return Ok(());
        }
        let value = self.registers.join(&loaded);
        let value = match access.half {
            Some(start) => self.merge(&data[0], self.registers.resize(value, 16, access.is_signed), start)?,
            None if access.bits < 32 => self.registers.resize(value, 32, access.is_signed),
            None => value,
        };
        self.registers.write(&data[0], value)
    }

    /// The sum of an address's parts: one of 64 bits, and perhaps an unsigned offset.
    fn base(&self, parts: &[Place]) -> Translated<Value<'c>> {
        let parts = parts.iter().filter(|&part| *part != Place::Nothing);
        let values = parts.map(|part| self.registers.value(part)).collect::<Translated<Vec<_>>>()?;
        let is_address = |value: &Value<'c>| self.module.bits_of(value.ty()) == 64 && value.integer().is_none();
        let (bases, offsets): (Vec<_>, Vec<_>) = values.into_iter().partition(is_address);
        let generic = self.module.pointer(space::GENERIC);
        let base = match (&bases[..], &offsets[..]) {
            (&[base], _) => base,
            ([], &[narrow]) => truncated_pointer(narrow).ok_or("needs a pointer as its address")?,
            _ => return Err("needs one pointer as its address".into()),
        };
        let mut address = match base.ty().space() {
            Some(_) => self.at.cast(Opcode::LLVMAddrSpaceCast, base, generic),
            None => self.registers.reinterpret(base, generic),
        };
        for offset in offsets.into_iter().filter(|_| !bases.is_empty()) {
            address = self.at.offset(address, self.registers.reinterpret(offset, self.module.integer(64)));
        }
        Ok(address)
    }

    fn is_indivisible(&self, bits: u32, is_volatile: bool) -> bool {
        bits == 128 && is_volatile && self.has_wide_atomics
    }

    fn load(&self, address: Value<'c>, bits: u32, is_volatile: bool) -> Value<'c> {
        if self.is_indivisible(bits, is_volatile) {
            let words = self.module.integer(32).vector(4);
            return self.registers.bits_of(self.module.call(self.at, "__rosehip_load_indivisibly", words, &[address]));
        }
        self.at.load(self.module.integer(bits), address).with_access(alignment(bits), is_volatile)
    }

    fn store(&self, address: Value<'c>, value: Value<'c>, is_volatile: bool) {
        let bits = self.module.bits_of(value.ty());
        if self.is_indivisible(bits, is_volatile) {
            let words = self.registers.reinterpret(value, self.module.integer(32).vector(4));
            self.module.call(self.at, "__rosehip_store_indivisibly", self.module.void(), &[address, words]);
        } else {
            self.at.store(address, value).with_access(alignment(bits), is_volatile);
        }
    }
}

/// Eight bytes must stay one access, since programs pass a value with its flag in them. Wider ones are split anyway.
fn alignment(bits: u32) -> u32 {
    if bits <= 64 { bits / 8 } else { 4 }
}

/// An address in shared memory has 32 bits on AMD's GPUs, so programs cut their pointers down to that.
fn truncated_pointer(value: Value<'_>) -> Option<Value<'_>> {
    match value.opcode()? {
        Opcode::LLVMPtrToInt => Some(value.operand(0)),
        Opcode::LLVMTrunc => truncated_pointer(value.operand(0)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_spells_an_access_its_own_way() {
        let named = |name| Access::named(name).unwrap();
        assert_eq!(named("flat_load_sbyte_d16_hi"), named("global_load_d16_hi_i8"));
        assert_eq!(named("ds_write_b128"), named("global_store_dwordx4"));
        assert_eq!(named("ds_read2st64_b32").pair, Some(64));
        assert_eq!(["global_atomic_add", "buffer_load_dword", "ds_read_addtid_b32"].map(Access::named), [None; 3]);
    }
}
