//! A worker's scratch memory. It holds shared memory and private arrays too, so every address is a global one.

use super::frame::Frame;
use crate::ssa::*;
use rosehip_image::launch::{Header, SCRATCH_ALIGNMENT, SCRATCH_COUNTER_BYTES};
use std::mem::offset_of;

#[derive(Clone, Copy)]
pub struct Scratch<'a> {
    pub frame: &'a Frame,
    /// The address of the block's memory.
    pub start: Value,
    pub first_gang: Value,
}

/// A constant number of bytes from the start of the block's memory, or from that of its first gang's.
#[derive(Clone, Copy)]
pub struct Spot {
    pub is_in_gangs: bool,
    pub offset: i64,
}

/// Stands for the size of a gang's part, until what it spills is known.
#[derive(Clone, Copy)]
pub struct GangBytes(pub Value);

impl GangBytes {
    pub fn new(b: &mut Builder) -> Self {
        // At the entry, where no suspension can lose it.
        let unknown = b.constant(Type::I64, 0);
        let bytes = b.function.make(Op::Copy, Type::I64, &[unknown]);
        b.function[BlockId::ENTRY].insts.insert(0, bytes);
        Self(bytes)
    }

    /// Tells `function` the size of a part whose spilled values reach to `end`, and gives it.
    pub fn settle(self, function: &mut Function, source: &Function, end: u32) -> u32 {
        let bytes = end.next_multiple_of(source.privates.iter().map(|slot| slot.align).fold(LINE, u32::max));
        function[self.0].args[0] = function.make(Op::Const(bytes.into()), Type::I64, &[]);
        bytes
    }
}

/// The type that holds a value of the source: addresses are integers.
pub fn machine_type(ty: Type) -> Type {
    if ty.space().is_some() { Type::I64 } else { ty }
}

/// An operation of the source on machine types, if it is written differently there.
pub fn machine_operation(b: &mut Builder, op: &Op, args: &[Value]) -> Option<Value> {
    match *op {
        Op::Copy | Op::Cast(Cast::PtrToInt | Cast::IntToPtr) => Some(args[0]),
        Op::Offset => Some(b.add(args[0], args[1])),
        Op::Binary(op) if op.divides() => Some(divide(b, op, args[0], args[1])),
        _ => None,
    }
}

/// The address of a slot, which holds one block. Each worker's own has its number.
pub fn slot(b: &mut Builder, number: Value) -> Value {
    let scratch = b.parameter(offset_of!(Header, scratch), Type::I64);
    let first = b.add(scratch, SCRATCH_COUNTER_BYTES);
    let size = b.parameter(offset_of!(Header, slot_bytes), Type::I64);
    let number = b.unsigned(number, Type::I64);
    let offset = b.mul(number, size);
    b.add(first, offset)
}

pub fn own_slot(b: &mut Builder) -> Value {
    let worker = b.at_entry(Op::BlockIndex(0), Type::I32);
    slot(b, worker)
}

impl<'a> Scratch<'a> {
    pub fn new(b: &mut Builder, frame: &'a Frame, start: Value) -> Self {
        let dynamic = b.parameter(offset_of!(Header, dynamic_shared_bytes), Type::I32);
        let dynamic = b.unsigned(dynamic, Type::I64);
        let end = b.add(dynamic, u64::from(frame.dynamic_shared) + SCRATCH_ALIGNMENT - 1);
        let end = b.and(end, !(SCRATCH_ALIGNMENT - 1));
        Self { frame, start, first_gang: b.add(start, end) }
    }

    /// Where an address is, if that is known.
    pub fn spot(self, function: &Function, address: Value) -> Option<Spot> {
        let (base, added) = function.constant_term(address);
        [(self.start, false), (self.first_gang, true)].into_iter().find_map(|(start, is_in_gangs)| {
            let (own, already) = function.constant_term(start);
            let offset = added.wrapping_sub(already) as i64;
            (own == base && (0..1 << 32).contains(&offset)).then_some(Spot { is_in_gangs, offset })
        })
    }

    /// Gives the parameter an address, if the kernel takes that.
    pub fn copy_parameter(self, b: &mut Builder) {
        let Some((copy, bytes)) = self.frame.parameter else { return };
        for offset in (0..bytes).step_by(8) {
            let (word, to) = (b.parameter(offset as usize, Type::I64), b.add(self.start, u64::from(copy + offset)));
            b.store(to, word, Access::aligned(8));
        }
    }

    /// The address of a variable, for the first lane of the gang whose part is at `gang`.
    pub fn variable(self, b: &mut Builder, gang: Value, op: &Op) -> Value {
        let (memory, offset) = match *op {
            Op::ParameterAddress => (self.start, self.frame.parameter.expect("the frame has a copy").0),
            Op::Shared(slot) => (self.start, self.frame.shared[slot as usize]),
            Op::DynamicShared => (self.start, self.frame.dynamic_shared),
            Op::Private(slot) => (gang, self.frame.privates[slot as usize]),
            _ => unreachable!("{op:?} is not part of a kernel"),
        };
        b.add(memory, u64::from(offset))
    }

    /// An operation of the source, on scalars or on vectors of its [`machine_type`].
    pub fn apply(self, b: &mut Builder, gang: Value, op: &Op, ty: Type, args: &[Value]) -> Value {
        match *op {
            Op::IsShared => {
                let start = b.add(self.start, u64::from(self.frame.shared_start));
                let bytes = b.sub(self.first_gang, start);
                is_within(b, args[0], start, bytes)
            }
            Op::IsPrivate => {
                let bytes = b.constant(Type::I64, self.frame.saved_values.into());
                is_within(b, args[0], gang, bytes)
            }
            _ => machine_operation(b, op, args).unwrap_or_else(|| b.emit(op.clone(), ty, args)),
        }
    }
}

fn is_within(b: &mut Builder, address: Value, start: Value, bytes: Value) -> Value {
    let [start, bytes] = [start, bytes].map(|value| b.splat_like(value, address));
    let offset = b.sub(address, start);
    b.compare(Compare::ULt, offset, bytes)
}

/// A division that never traps. A GPU's does not, and idle lanes hold any values.
pub fn divide(b: &mut Builder, op: Binary, dividend: Value, divisor: Value) -> Value {
    let divisor = b.unsplat(divisor);
    let usable = b.is_set(divisor);
    let divisor = b.select(usable, divisor, 1);
    let by = |b: &mut Builder, divisor| {
        let divisors = b.splat_like(divisor, dividend);
        b.binary(op, dividend, divisors)
    };
    if matches!(op, Binary::UDiv | Binary::URem) {
        return by(b, divisor);
    }
    let usable = b.compare(Compare::Ne, divisor, u64::MAX);
    let divisor = b.select(usable, divisor, 1);
    let result = by(b, divisor);
    let by_minus_one = if op == Binary::SDiv { b.negate(dividend) } else { result };
    let usable = b.splat_like(usable, dividend);
    b.select(usable, result, by_minus_one)
}
