//! The code that keeps a worker's sums for one window.
//!
//! A sum of integers starts from zero. One of floats starts from what memory held at the first addition, its *origin*, so
//! that each addition rounds as it would have there. If memory still holds the origin, the sum replaces it, and the result
//! is exactly that of the atomics. Otherwise another worker has added too, and the difference from the origin is added.

use crate::indices::{grid_size, volume};
use crate::routines::lanewise::{WIDTH, reduce};
use crate::ssa::*;
use crate::worker::scratch::Scratch;

/// A worker clears and reads its whole table, so the window grows with the launch. It does so by whole vectors.
const LEAST_BYTES: u64 = 2048;
const BYTES_PER_BLOCK: u64 = 128;
const MOST_BYTES: u32 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Table {
    /// The offset in the parameter of the pointer to the array.
    pub parameter: u32,
    /// The window starts so many bytes from where that points.
    pub start: i64,
    /// Whether all additions are to its first word.
    pub is_one_word: bool,
    pub ty: Type,
    /// Its number among the kernel's shared variables.
    pub slot: u32,
}

impl Table {
    /// The sums, and then any origins.
    pub(super) fn variable(self) -> Slot {
        Slot { bytes: self.room() * if self.ty.is_float() { 2 } else { 1 }, align: LINE }
    }

    /// In a thread's code, makes an addition to the table if its address is in the window.
    pub(super) fn add(self, b: &mut Builder, addition: &Inst) {
        let address = b.as_number(addition.args[0]);
        let (offset, is_inside) = self.locate(b, address);
        let in_table = |b: &mut Builder| {
            let cell = self.cell(b, offset);
            if self.ty.is_float() {
                self.begin_sum(b, cell, addition.args[0]);
            }
            b.emit(addition.op.clone(), self.ty, &[cell, addition.args[1]]);
            Vec::new()
        };
        b.if_else(is_inside, in_table, |b| {
            b.copy(addition.clone());
            Vec::new()
        });
    }

    /// Gives a cell its origin, if it is empty.
    fn begin_sum(self, b: &mut Builder, cell: Value, address: Value) {
        let sum = b.relaxed(Update::Load, self.word(), &[cell]);
        let is_empty = b.compare(Compare::Eq, sum, self.empty());
        b.if_then(is_empty, |b| {
            b.effect(Op::Unlikely);
            let origin = b.relaxed(Update::Load, self.word(), &[address]);
            for place in [cell, b.offset(cell, u64::from(self.room()))] {
                b.relaxed(Update::Store, self.word(), &[place, origin]);
            }
        });
    }

    /// In a thread's code, brings up to date the word that holds the byte at this address.
    pub(super) fn settle(self, b: &mut Builder, byte: Value) {
        let (offset, is_inside) = self.locate(b, byte);
        b.if_then(is_inside, |b| {
            b.effect(Op::Unlikely);
            let (offset, empty) = (self.align(b, offset), b.constant(self.word(), self.empty()));
            let (cell, (window, _)) = (self.cell(b, offset), self.window(b));
            let address = b.add(window, offset);
            let address = b.cast(Cast::IntToPtr, address, Type::PTR);
            let sum = b.relaxed(Update::Exchange, self.word(), &[cell, empty]);
            self.hand_over(b, sum, cell, address);
        });
    }

    /// In a worker's code, before its first block.
    pub fn clear(self, b: &mut Builder, scratch: Scratch<'_>) {
        self.each_vector(b, scratch, |b, [cells, _]| {
            let empty = b.constant(self.vector(), self.empty());
            b.store(cells, empty, Access::aligned(LINE));
        });
    }

    /// In a worker's code, after its last block.
    pub fn flush(self, b: &mut Builder, scratch: Scratch<'_>) {
        self.each_vector(b, scratch, |b, starts @ [cells, _]| {
            let sums = b.load(self.vector(), cells, Access::aligned(LINE));
            let differences = b.xor(sums, self.empty());
            let differences = reduce(b, Update::Or, &[differences]);
            let (is_used, bytes) = (b.is_set(differences), b.constant(Type::I64, self.vector().bytes().into()));
            b.if_then(is_used, |b| {
                each_step(b, starts, self.ty.bytes(), bytes, |b, [cell, address]| {
                    let sum = b.load(self.word(), cell, Access::aligned(self.ty.bytes()));
                    self.hand_over(b, sum, cell, address);
                });
            });
        });
    }

    /// Shows `each` the address of a vector of the table, and that of its part of the window.
    fn each_vector(self, b: &mut Builder, scratch: Scratch<'_>, each: impl FnOnce(&mut Builder, [Value; 2])) {
        let table = b.add(scratch.start, u64::from(scratch.frame.shared[self.slot as usize]));
        let (window, bytes) = self.window(b);
        each_step(b, [table, window], self.vector().bytes(), bytes, each);
    }

    /// Brings memory up to date with what a cell held. A window may reach beyond its array, where the cells stay empty.
    fn hand_over(self, b: &mut Builder, sum: Value, cell: Value, address: Value) {
        let is_used = b.compare(Compare::Ne, sum, self.empty());
        b.if_then(is_used, |b| match self.ty.is_float() {
            true => self.replace_origin(b, sum, cell, address),
            false => _ = b.relaxed(Update::Add, self.ty, &[address, sum]),
        });
    }

    fn replace_origin(self, b: &mut Builder, sum: Value, cell: Value, address: Value) {
        let place = b.offset(cell, u64::from(self.room()));
        let origin = b.relaxed(Update::Load, self.word(), &[place]);
        let found = b.relaxed(Update::CompareExchange, self.word(), &[address, sum, origin]);
        // Additions that have changed nothing are complete, as those to an infinity are.
        let [has_failed, has_grown] = [found, sum].map(|bits| b.compare(Compare::Ne, bits, origin));
        let is_owed = b.and(has_failed, has_grown);
        b.if_then(is_owed, |b| {
            let [sum, origin] = [sum, origin].map(|bits| b.cast(Cast::Bits, bits, self.ty));
            let difference = b.binary(Binary::FSub, sum, origin);
            b.relaxed(Update::FAdd, self.ty, &[address, difference]);
        });
    }

    /// Its address and its size.
    fn window(self, b: &mut Builder) -> (Value, Value) {
        let array = b.parameter(self.parameter as usize, Type::I64);
        let start = b.add(array, self.start as u64);
        if self.is_one_word {
            return (start, b.constant(Type::I64, self.ty.bytes().into()));
        }
        let grid = grid_size(b).map(|size| b.unsigned(size, Type::I64));
        let blocks = volume(b, grid);
        let blocks = b.least(Compare::ULt, blocks, (u64::from(MOST_BYTES) - LEAST_BYTES) / BYTES_PER_BLOCK);
        let more = b.mul(blocks, BYTES_PER_BLOCK);
        (self.align(b, start), b.add(more, LEAST_BYTES))
    }

    /// An address's offset in the window, and whether it is inside.
    fn locate(self, b: &mut Builder, address: Value) -> (Value, Value) {
        let (window, bytes) = self.window(b);
        let offset = b.sub(address, window);
        (offset, b.compare(Compare::ULt, offset, bytes))
    }

    fn cell(self, b: &mut Builder, offset: Value) -> Value {
        let table = b.at_entry(Op::Shared(self.slot), Type::pointer(Space::Shared));
        let narrow = b.unsigned(offset, Type::I32);
        let offset = b.unsigned(narrow, Type::I64);
        b.offset(table, offset)
    }

    fn align(self, b: &mut Builder, address: Value) -> Value {
        b.and(address, !u64::from(self.ty.bytes() - 1))
    }

    /// The size of the largest window, in whole vectors.
    fn room(self) -> u32 {
        if self.is_one_word { self.vector().bytes() } else { MOST_BYTES }
    }

    fn word(self) -> Type {
        Type::integer(self.ty.bits())
    }

    fn vector(self) -> Type {
        self.word().times(WIDTH)
    }

    /// The bits of a cell to which nothing has been added. For floats they are a signalling NaN, which no sum is.
    fn empty(self) -> u64 {
        match self.ty {
            Type::F32 => u64::from(f32::INFINITY.to_bits()) + 1,
            Type::F64 => f64::INFINITY.to_bits() + 1,
            _ => 0,
        }
    }
}

/// Shows `each` the two addresses, as both advance through so many `bytes`.
fn each_step(
    b: &mut Builder,
    starts: [Value; 2],
    step: u32,
    bytes: Value,
    each: impl FnOnce(&mut Builder, [Value; 2]),
) {
    let zero = b.constant(Type::I64, 0);
    b.repeat(&[zero], |b, offset| {
        let addresses = starts.map(|start| b.add(start, offset[0]));
        each(b, addresses);
        let next = b.add(offset[0], u64::from(step));
        (vec![next], b.compare(Compare::ULt, next, bytes))
    });
}
