//! Which threads a gang runs, and where its memory is.

use super::Vectoriser;
use super::held::Held;
use crate::indices::{block_size, thread_index};
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::{Scratch, machine_type};

/// A called function is told only of `scratch`, since its caller works out all that depends on the rest.
#[derive(Clone, Copy)]
pub struct Place {
    /// The addresses of the block's memory, of its first gang's, and of this gang's.
    pub scratch: Value,
    pub first_gang: Value,
    pub memory: Value,
    pub block: [Value; 3],
    /// How many of the block's threads run.
    pub threads: Value,
    /// The number in its block of the thread in lane 0, and that thread's index.
    pub first_thread: Value,
    pub first_index: [Value; 3],
}

impl Place {
    /// Gives a function its first parameters. A called one then takes the mask with which it starts.
    pub(super) fn declare(b: &mut Builder, is_kernel: bool) -> (Self, Value) {
        let scratch = b.add_parameter(Type::I64);
        let mut next = |ty| if is_kernel { b.add_parameter(ty) } else { b.constant(ty, 0) };
        let place = Self {
            scratch,
            first_gang: next(Type::I64),
            memory: next(Type::I64),
            block: [Type::I32; 3].map(&mut next),
            threads: next(Type::I32),
            first_thread: next(Type::I32),
            first_index: [Type::I32; 3].map(&mut next),
        };
        (place, if is_kernel { b.constant(Type::I64, 0) } else { b.add_parameter(Type::I64) })
    }

    /// Whether a kernel's argument is the same for all the gangs of a block.
    pub fn is_common(number: u32) -> bool {
        const MEMORY: u32 = 2;
        const FIRST_THREAD: u32 = 7;
        number != MEMORY && number < FIRST_THREAD
    }

    /// A kernel's arguments.
    pub fn arguments(self) -> Vec<Value> {
        let Self { scratch, first_gang, memory, block, threads, first_thread, first_index } = self;
        [&[scratch, first_gang, memory], &block[..], &[threads, first_thread], &first_index[..]].concat()
    }
}

impl<'a> Vectoriser<'a> {
    pub fn scratch(&self) -> Scratch<'a> {
        Scratch { frame: self.options.frame, start: self.place.scratch, first_gang: self.place.first_gang }
    }

    pub fn initial_mask(&mut self) -> Value {
        if self.options.function != 0 {
            return self.initial_mask;
        }
        assert!(self.options.padded_row.is_none() || self.options.shape.rows_hold(self.source.lanes));
        let first_and_end = match self.options.padded_row {
            Some(threads) => [self.place.first_index[0], self.b.constant(Type::I32, threads.into())],
            None => [self.place.first_thread, self.place.threads],
        };
        self.b.emit(Op::Mask(Mask::Below(Compare::ULt)), Type::I64, &first_and_end)
    }

    /// The threads' indices along an axis, in a gang that spans rows.
    fn indices_across_rows(&mut self, axis: u8) -> Vec<Value> {
        let Some(pattern) = self.options.shape.pattern_of_indices(self.source.lanes, axis) else {
            let (size, numbers) = (block_size(&mut self.b), self.ramp(self.place.first_thread, 1).into_iter());
            return numbers.map(|numbers| thread_index(&mut self.b, size, numbers, axis)).collect();
        };
        let first = self.index_across_rows(axis, 0);
        let first = self.b.splat(first, WIDTH);
        let in_part = |pattern: &[u64]| {
            let pattern = self.b.constant_lanes(Type::I32.times(WIDTH), pattern.iter().copied());
            self.b.add(first, pattern)
        };
        pattern.chunks(WIDTH.into()).map(in_part).collect()
    }

    /// The same, in one lane.
    pub fn index_across_rows(&mut self, axis: u8, lane: u32) -> Value {
        let (size, first_thread) = (block_size(&mut self.b), self.place.first_thread);
        let Some(pattern) = self.options.shape.pattern_of_indices(self.source.lanes, axis) else {
            let number = self.b.add(first_thread, u64::from(lane));
            return thread_index(&mut self.b, size, number, axis);
        };
        let first =
            if axis == 0 { self.b.constant(Type::I32, 0) } else { thread_index(&mut self.b, size, first_thread, axis) };
        self.b.add(first, pattern[lane as usize])
    }

    /// An instruction with no operands.
    pub fn source_value(&mut self, inst: &Inst) -> Held {
        let place = self.place;
        let base = match inst.op {
            Op::ThreadIndex(axis) if self.source.lanes > 1 && !self.options.shape.is_along_rows(self.source.lanes) => {
                return Held::Vectors(self.indices_across_rows(axis));
            }
            Op::ThreadIndex(axis) => place.first_index[usize::from(axis)],
            Op::BlockIndex(axis) => place.block[usize::from(axis)],
            Op::Parameter(offset) => self.b.parameter(offset as usize, machine_type(inst.ty)),
            Op::Lane => self.b.constant(Type::I32, 0),
            ref op => self.scratch().variable(&mut self.b, place.memory, op),
        };
        self.exactly(base)
    }
}
