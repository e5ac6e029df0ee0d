//! Gives each block of the device's heap an extent, by wrapping `malloc` and `free`. [`HEAP_GRANULE`] has the layout.

use super::objects::Object;
use super::report::{key, report};
use super::{Plan, Source, field, for_each, from_ledger, has_flag, number};
use crate::ssa::*;
use rosehip_image::checks::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

/// A freed block waits in the quarantine only if it is under this share of the heap.
const QUARANTINED_SHARE: u64 = 4 * HEAP_QUARANTINE;

/// Only `malloc` and `free` ask where the heap is, and both are always called.
pub fn is_part(source: &Source) -> bool {
    !source.is_kernel && source.function.any(|inst| inst.op == Op::Parameter(offset_of!(Header, heap) as u32))
}

#[derive(Clone, Copy)]
struct Heap {
    start: Value,
    bytes: Value,
}

impl Heap {
    fn new(b: &mut Builder) -> Self {
        Self { start: from_ledger(b, offset_of!(Ledger, heap)), bytes: from_ledger(b, offset_of!(Ledger, heap_bytes)) }
    }

    fn granule(self, b: &mut Builder, address: Value) -> Value {
        let offset = b.sub(address, self.start);
        b.udiv(offset, HEAP_GRANULE)
    }

    fn address(self, b: &mut Builder, granule: Value) -> Value {
        let offset = b.mul(granule, HEAP_GRANULE);
        b.add(self.start, offset)
    }

    /// The address of a granule's pair of words.
    fn entry(self, b: &mut Builder, granule: Value) -> Value {
        let (shadow, offset) = (b.add(self.start, self.bytes), b.mul(granule, 8));
        b.add(shadow, offset)
    }

    /// Describes a block in each of its granules, and in its red zone.
    fn mark(self, b: &mut Builder, start: Value, size: Value, flag: u64) {
        let (first, high) = (self.granule(b, start), b.shl(size, 32));
        let low = b.or(first, flag);
        let (pair, count) = (b.or(high, low), b.udiv(size, HEAP_GRANULE));
        let last = b.add(first, count);
        let range = [first, b.add(last, 1), number(b, 1)];
        for_each(b, range, |b, granule| {
            let entry = self.entry(b, granule);
            b.store(entry, pair, Access::aligned(8));
        });
    }

    /// Puts a block in the quarantine, and gives the one that leaves, or null.
    fn detain(self, b: &mut Builder, block: Value) -> Value {
        let end = b.udiv(self.bytes, HEAP_GRANULE);
        let (counter, one) = (self.entry(b, end), b.constant(Type::I32, 1));
        let turn = b.relaxed(Update::Add, Type::I32, &[counter, one]);
        let place = b.urem(turn, HEAP_QUARANTINE);
        let place = b.add(place, 1);
        let place = b.unsigned(place, Type::I64);
        let (offset, granule) = (b.mul(place, 4), self.granule(b, block));
        let operands = [b.add(counter, offset), b.unsigned(granule, Type::I32)];
        let oldest = b.relaxed(Update::Exchange, Type::I32, &operands);
        let (is_there, oldest) = (b.is_set(oldest), b.unsigned(oldest, Type::I64));
        let address = self.address(b, oldest);
        b.select(is_there, address, 0)
    }
}

/// The block that an address is in or just after, if it is in the heap at all. Otherwise `other`.
pub fn block_or(b: &mut Builder, address: Value, other: Object) -> Object {
    let heap = Heap::new(b);
    let offset = b.sub(address, heap.start);
    let is_in_heap = b.compare(Compare::ULt, offset, heap.bytes);
    Object::of(&b.if_then_or(is_in_heap, |b| {
        let granule = heap.granule(b, address);
        let entry = heap.entry(b, granule);
        let pair = field(b, Type::I64, entry, 0);
        let (first, size, is_freed) = (b.and(pair, HEAP_FREED - 1), b.lshr(pair, 32), has_flag(b, pair, HEAP_FREED));
        let (start, freed) = (heap.address(b, first), number(b, HEAP | FREED));
        let (flags, offset) = (b.select(is_freed, freed, HEAP), b.sub(address, start));
        Object { start, size, flags, offset, ..Object::nothing(b) }.fields().into_iter().zip(other.fields()).collect()
    }))
}

/// The function that is called in the place of one of the heap's. It also takes the number of the place.
pub fn wrap(source: &Source, original: u32, plan: &Plan) -> Function {
    let mut builder = Builder::default();
    let b = &mut builder;
    let results = &source.function.signature.results;
    let (operand, site) = (b.add_parameter(Type::I64), b.add_parameter(Type::I32));
    b.function.signature.results = results.clone();
    b.function.signature.is_cold = true;
    b.go_on();
    let given = match results[..] {
        _ if !plan.has(Checks::MEMORY) => b.call(original, &[operand], results),
        [Type::I64] => vec![allocate(b, operand, original)],
        _ => {
            let block = free(b, operand, site, plan);
            b.call(original, &[block], results)
        }
    };
    b.give(&given);
    builder.function
}

fn allocate(b: &mut Builder, size: Value, original: u32) -> Value {
    let (below, padded) = (b.sub(size, 1), b.add(size, HEAP_GRANULE));
    let is_possible = b.compare(Compare::ULt, below, u64::from(u32::MAX));
    let wanted = b.select(is_possible, padded, 0);
    let block = b.call(original, &[wanted], &[Type::I64])[0];
    let has_succeeded = b.is_set(block);
    b.if_then(has_succeeded, |b| Heap::new(b).mark(b, block, size, 0));
    block
}

/// Gives the block that is really freed now, or null.
fn free(b: &mut Builder, address: Value, site: Value, plan: &Plan) -> Value {
    let (heap, null) = (Heap::new(b), number(b, 0));
    let nowhere = Object { offset: address, ..Object::nothing(b) };
    let block = block_or(b, address, nowhere);
    let (is_live, is_start) = (b.compare(Compare::Eq, block.flags, HEAP), b.compare(Compare::Eq, block.offset, 0));
    let (is_block, has_size) = (b.and(is_live, is_start), b.is_set(block.size));
    let is_block = b.and(is_block, has_size);
    let release = |b: &mut Builder| {
        heap.mark(b, address, block.size, HEAP_FREED);
        let limit = b.udiv(heap.bytes, QUARANTINED_SHARE);
        let is_small = b.compare(Compare::ULt, block.size, limit);
        b.if_then_or(is_small, |b| vec![(heap.detain(b, address), address)])
    };
    let refuse = |b: &mut Builder| {
        let is_pointer = b.is_set(address);
        b.if_then(is_pointer, |b| {
            let key = key(b, site, Fault::BadFree);
            report(b, plan, key, block, null);
        });
        vec![null]
    };
    b.if_else(is_block, release, refuse)[0]
}
