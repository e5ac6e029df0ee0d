//! What each operand and each named register of a statement holds, as its instructions go by.

use super::Translated;
use super::syntax::{self, Place};
use crate::ir::{Editor, IntPredicate, Module, Opcode, Type, TypeKind, Value};
use rosehip_image::primitives::Primitive;
use rustc_hash::FxHashMap;

const UNWRITTEN: &str = "reads a register that its own statement has not written";

pub struct Registers<'a, 'c> {
    module: &'a Module<'c>,
    at: &'a Editor<'c>,
    given: Vec<Given<'c>>,
    /// Each has 32 bits.
    named: FxHashMap<(char, u32), Value<'c>>,
    carry: Option<Value<'c>>,
    pub clobbers_memory: bool,
}

/// A value keeps its type until it is read as another, so a pointer stays a pointer. One of a single bit is this lane's
/// part of a mask, which becomes a ballot only if something reads it whole.
struct Given<'c> {
    value: Option<Value<'c>>,
    /// The width of its registers.
    bits: u32,
    /// The output whose registers it shares.
    tie: Option<usize>,
}

impl<'a, 'c> Registers<'a, 'c> {
    pub fn new(module: &'a Module<'c>, at: &'a Editor<'c>, call: Value<'c>) -> Translated<Self> {
        let constraints = String::from_utf8_lossy(call.callee().expect("it is a call").constraints());
        let clobbers_memory = constraints.contains("~{memory}");
        let mut this =
            Self { module, at, given: Vec::new(), named: FxHashMap::default(), carry: None, clobbers_memory };
        let mut results = result_types(call.ty()).into_iter();
        let mut arguments = call.arguments().into_iter();
        for constraint in constraints.split(',').filter(|one| !one.is_empty() && !one.starts_with('~')) {
            if constraint.contains('*') {
                return Err("an operand of inline assembly that lies in memory is not supported".into());
            }
            let argument = (!constraint.starts_with('=')).then(|| arguments.next()).flatten();
            let ty = argument.map(Value::ty).or_else(|| results.next()).expect("each constraint has an operand");
            // A program's own bool is a number.
            let widen = |value| if ty.integer_bits() == Some(1) { this.resize(value, 32, false) } else { value };
            let value = argument.map(widen);
            let tie: Option<usize> = constraint.parse().ok();
            if let Some(output) = tie {
                this.given[output].value = value;
            }
            this.given.push(Given { value, bits: module.bits_of(ty).next_multiple_of(32), tie });
        }
        Ok(this)
    }

    pub fn resize(&self, integer: Value<'c>, bits: u32, is_signed: bool) -> Value<'c> {
        self.at.resize(integer, self.module.integer(bits), is_signed)
    }

    /// An integer and a constant.
    pub fn with(&self, integer: Value<'c>, opcode: Opcode, constant: u64) -> Value<'c> {
        self.at.binary(opcode, integer, integer.ty().constant(constant))
    }

    /// The `bits` bits of an integer from bit `start` on.
    pub fn field(&self, integer: Value<'c>, start: u32, bits: u32) -> Value<'c> {
        self.resize(self.with(integer, Opcode::LLVMLShr, start.into()), bits, false)
    }

    /// The first part is the lowest.
    pub fn join(&self, parts: &[Value<'c>]) -> Value<'c> {
        let whole = self.module.integer(parts.iter().map(|part| self.module.bits_of(part.ty())).sum());
        let mut joined = whole.zero();
        let mut start = 0;
        for &part in parts {
            let moved = self.with(self.at.resize(self.bits_of(part), whole, false), Opcode::LLVMShl, start);
            joined = self.at.binary(Opcode::LLVMOr, joined, moved);
            start += u64::from(self.module.bits_of(part.ty()));
        }
        joined
    }

    /// Any value as an integer.
    pub fn bits_of(&self, value: Value<'c>) -> Value<'c> {
        let integer = self.module.integer(self.module.bits_of(value.ty()));
        match value.ty().space() {
            Some(_) => self.at.cast(Opcode::LLVMPtrToInt, value, integer),
            None if is_lane(value.ty()) => {
                let vote = self.resize(value, 32, false);
                self.module.call(self.at, &Primitive::Ballot.symbol(), self.module.integer(64), &[vote])
            }
            None => self.at.cast(Opcode::LLVMBitCast, value, integer),
        }
    }

    /// The low bits of any value, as a type.
    pub fn reinterpret(&self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty {
            return value;
        }
        let bits = self.resize(self.bits_of(value), self.module.bits_of(ty), false);
        self.at.cast(if ty.space().is_some() { Opcode::LLVMIntToPtr } else { Opcode::LLVMBitCast }, bits, ty)
    }

    fn slot(&self, number: usize) -> Translated<usize> {
        let given = self.given.get(number).ok_or("names an operand that its statement lacks")?;
        Ok(given.tie.unwrap_or(number))
    }

    /// What a place holds, or nothing if it has not been written.
    pub fn held(&self, place: &Place) -> Translated<Option<Value<'c>>> {
        Ok(match place {
            Place::Given(number) => self.given[self.slot(*number)?].value,
            Place::Named(file, numbers) => {
                let words: Option<Vec<_>> = numbers.clone().map(|at| self.named.get(&(*file, at)).copied()).collect();
                words.map(|words| self.join(&words))
            }
            Place::Carry => self.carry,
            Place::Exec => Some(self.module.integer(1).constant(1)),
            Place::Nothing => Some(self.module.integer(64).zero()),
            Place::Integer(number) => Some(self.module.integer(64).constant(number.cast_unsigned())),
            Place::Real(number) => Some(self.module.real(32).real(*number)),
        })
    }

    pub fn value(&self, place: &Place) -> Translated<Value<'c>> {
        Ok(self.held(place)?.ok_or(UNWRITTEN)?)
    }

    /// The registers for a source of `bits` bits, as an integer. A literal with a point is a float of `real_bits`.
    pub fn read(&self, place: &Place, bits: u32, real_bits: u32) -> Translated<Value<'c>> {
        if let Place::Real(number) = place {
            return Ok(self.resize(self.bits_of(self.module.real(real_bits).real(*number)), bits, false));
        }
        let value = self.bits_of(self.value(place)?);
        let has = self.module.bits_of(value.ty());
        // The assembler extends a constant's sign.
        let is_constant = value.integer().is_some() && has >= 32;
        if !is_constant && has.next_multiple_of(32) < bits {
            return Err(format!("needs an operand of {bits} bits, and has one of {has}"));
        }
        Ok(self.resize(value, bits, is_constant))
    }

    /// This lane's bit of a mask.
    pub fn read_lane(&self, place: &Place) -> Translated<Value<'c>> {
        let mask = self.value(place)?;
        if is_lane(mask.ty()) {
            return Ok(mask);
        }
        let lane = self.module.call(self.at, &Primitive::Lane.symbol(), self.module.integer(32), &[]);
        let mask = self.resize(self.bits_of(mask), 64, false);
        Ok(self.field(self.at.binary(Opcode::LLVMLShr, mask, self.resize(lane, 64, false)), 0, 1))
    }

    pub fn write(&mut self, place: &Place, value: Value<'c>) -> Translated {
        match place {
            Place::Given(number) => {
                let slot = self.slot(*number)?;
                let (has, needs) = (self.given[slot].bits, self.module.bits_of(value.ty()));
                if has < needs {
                    return Err(format!("needs a destination of {needs} bits, and has one of {has}"));
                }
                self.given[slot].value = Some(value);
            }
            Place::Named(file, numbers) => {
                let whole = self.resize(self.bits_of(value), 32 * numbers.len() as u32, false);
                for number in numbers.clone() {
                    self.named.insert((*file, number), self.field(whole, 32 * (number - numbers.start), 32));
                }
            }
            Place::Carry => self.carry = Some(value),
            Place::Nothing => {}
            Place::Exec => return Err("is not supported with exec as its destination".into()),
            Place::Integer(_) | Place::Real(_) => return Err("has a constant as its destination".into()),
        }
        Ok(())
    }

    /// A modifier's value: a sum of products of numbers and operands.
    pub fn expression(&self, modifier: &str, text: &str) -> Translated<Value<'c>> {
        let long = self.module.integer(64);
        let factor = |factor: &str| match syntax::place(factor) {
            Some(place @ (Place::Given(_) | Place::Integer(_))) => {
                Ok(self.resize(self.bits_of(self.value(&place)?), 64, true))
            }
            _ => Err(syntax::unsupported(modifier, text)),
        };
        text.split('+').try_fold(long.zero(), |sum, term| {
            let multiply = |product, one| Translated::Ok(self.at.binary(Opcode::LLVMMul, product, factor(one)?));
            Ok(self.at.binary(Opcode::LLVMAdd, sum, term.split('*').try_fold(long.constant(1), multiply)?))
        })
    }

    pub fn is_zero(&self, integer: Value<'c>) -> Value<'c> {
        self.at.compare(IntPredicate::LLVMIntEQ, integer, integer.ty().zero())
    }

    /// Gives the statement's users its outputs. A carry that nothing reads must not cost a ballot.
    pub fn replace_results(&self, call: Value<'c>) {
        let is_read = |index: usize| {
            let reads = |user: &Value<'c>| !user.is(Opcode::LLVMExtractValue) || user.indices()[0] as usize == index;
            call.users().iter().any(reads)
        };
        let output = |index: usize, ty| {
            let value = self.given[index].value.filter(|_| is_read(index));
            value.map_or(Type::zero(ty), |value| self.reinterpret(value, ty))
        };
        match result_types(call.ty())[..] {
            [] => {}
            [only] => call.replace_with(output(0, only)),
            ref several => call.replace_with(
                (0..several.len())
                    .fold(call.ty().zero(), |all, at| self.at.insert_member(all, at, output(at, several[at]))),
            ),
        }
    }
}

pub fn is_lane(ty: Type<'_>) -> bool {
    ty.integer_bits() == Some(1)
}

fn result_types(ty: Type<'_>) -> Vec<Type<'_>> {
    match ty.kind() {
        TypeKind::LLVMVoidTypeKind => Vec::new(),
        TypeKind::LLVMStructTypeKind => (0..ty.members().unwrap_or(0)).map(|at| ty.member(at)).collect(),
        _ => vec![ty],
    }
}
