//! How workers share out a grid's blocks.

use crate::ssa::*;
use rosehip_image::launch::Header;
use std::mem::offset_of;

/// Consecutive blocks, at least one.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub first: [Value; 3],
    pub count: Value,
}

impl Blocks {
    /// Gives the index of the block after the last.
    pub fn each(self, b: &mut Builder, run: impl FnOnce(&mut Builder, [Value; 3])) -> [Value; 3] {
        let grid = dimensions(b, offset_of!(Header, grid));
        self.in_runs_of(b, 1, |b, one| {
            run(b, one.first);
            advance(b, one.first, grid, 1)
        })
    }

    /// Splits the blocks into runs of up to `length`. Both `run` and this give the index of the block after their last.
    pub fn in_runs_of(
        self,
        b: &mut Builder,
        length: u64,
        run: impl FnOnce(&mut Builder, Self) -> [Value; 3],
    ) -> [Value; 3] {
        let [x, y, z] = self.first;
        let last = b.repeat(&[x, y, z, self.count], |b, now| {
            let count = if length == 1 { b.constant(Type::I64, 1) } else { b.least(Compare::ULt, now[3], length) };
            let [x, y, z] = run(b, Self { first: [now[0], now[1], now[2]], count });
            let left = b.sub(now[3], count);
            (vec![x, y, z, left], b.is_set(left))
        });
        [last[0], last[1], last[2]]
    }
}

pub fn dimensions(b: &mut Builder, offset: usize) -> [Value; 3] {
    [0, 4, 8].map(|axis| b.parameter(offset + axis, Type::I32))
}

pub fn volume(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let area = b.mul(x, y);
    b.mul(area, z)
}

/// The index that follows `index` in a box of the given size, `step` further along x.
pub fn advance(b: &mut Builder, index: [Value; 3], size: [Value; 3], step: u64) -> [Value; 3] {
    let mut carry = b.constant(Type::I32, step);
    [0, 1, 2].map(|axis| {
        let next = b.add(index[axis], carry);
        let wraps = b.compare(Compare::Eq, next, size[axis]);
        carry = b.unsigned(wraps, Type::I32);
        let zero = b.constant(Type::I32, 0);
        b.select(wraps, zero, next)
    })
}

/// Workers take blocks in order from a common counter, so a block that waits for an earlier one finds it running.
pub fn each_ticket(b: &mut Builder, counters: Value, run: impl FnOnce(&mut Builder, Blocks)) {
    let atomic = |update, order| Op::Atomic(Atomic { update, order, scope: Scope::Device });
    let (zero, one) = (b.constant(Type::I32, 0), b.constant(Type::I32, 1));
    let grid = dimensions(b, offset_of!(Header, grid));
    let wide = grid.map(|size| b.unsigned(size, Type::I64));
    let blocks = volume(b, wide);
    let per_ticket = b.parameter(offset_of!(Header, blocks_per_ticket), Type::I64);
    b.repeat(&[], |b, _| {
        let ticket = b.emit(atomic(Update::Add, Order::Relaxed), Type::I32, &[counters, one]);
        let ticket = b.unsigned(ticket, Type::I64);
        let first = b.mul(ticket, per_ticket);
        let more = b.compare(Compare::ULt, first, blocks);
        b.if_then(more, |b| {
            let left = b.sub(blocks, first);
            let count = b.least(Compare::ULt, left, per_ticket);
            let row = b.udiv(first, wide[0]);
            let index = [b.urem(first, wide[0]), b.urem(row, wide[1]), b.udiv(row, wide[1])];
            let first = index.map(|index| b.unsigned(index, Type::I32));
            run(b, Blocks { first, count });
        });
        (Vec::new(), more)
    });

    // The last worker to finish clears the counters for the next launch.
    let finished = b.add(counters, 4);
    let before = b.emit(atomic(Update::Add, Order::AcquireRelease), Type::I32, &[finished, one]);
    let (count, workers) = (b.add(before, 1), b.parameter(offset_of!(Header, workers), Type::I32));
    let is_last = b.compare(Compare::Eq, count, workers);
    b.if_then(is_last, |b| {
        for counter in [counters, finished] {
            b.emit(atomic(Update::Store, Order::Relaxed), Type::VOID, &[counter, zero]);
        }
    });
}
