//! How workers share out a grid's blocks.
//!
//! They take them in order from a common counter, so a block that waits for an earlier one finds it running.

use super::counters;
use crate::indices::{advance, grid_size, volume};
use crate::ssa::*;
use rosehip_image::launch::{Counters, Header, MAX_TICKETS};
use std::mem::offset_of;

/// Consecutive blocks, at least one.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub first: [Value; 3],
    pub count: Value,
}

impl Blocks {
    /// The blocks of a ticket, and whether they are in the grid. If not, there is just one.
    pub fn of_ticket(b: &mut Builder, ticket: Value) -> (Self, Value) {
        let grid = grid_size(b).map(|size| b.unsigned(size, Type::I64));
        let (blocks, per_ticket) = (volume(b, grid), b.parameter(offset_of!(Header, blocks_per_ticket), Type::I64));
        let ticket = b.unsigned(ticket, Type::I64);
        let first = b.mul(ticket, per_ticket);
        let (exist, left) = (b.compare(Compare::ULt, first, blocks), b.sub(blocks, first));
        let count = b.least(Compare::ULt, left, per_ticket);
        let row = b.udiv(first, grid[0]);
        let index = [b.urem(first, grid[0]), b.urem(row, grid[1]), b.udiv(row, grid[1])];
        (Self { first: index.map(|index| b.unsigned(index, Type::I32)), count: b.select(exist, count, 1) }, exist)
    }

    /// Gives the index of the block after the last.
    pub fn each(self, b: &mut Builder, run: impl FnOnce(&mut Builder, [Value; 3])) -> [Value; 3] {
        let grid = grid_size(b);
        self.in_runs_of(b, 1, |b, one| {
            run(b, one.first);
            advance(b, one.first, grid, 1)
        })
    }

    /// Splits the blocks into runs of up to `length`, each within a row of the grid. Both `run` and this give the index of
    /// the block after their last.
    pub fn in_runs_of(
        self,
        b: &mut Builder,
        length: u64,
        run: impl FnOnce(&mut Builder, Self) -> [Value; 3],
    ) -> [Value; 3] {
        let [x, y, z] = self.first;
        let last = b.repeat(&[x, y, z, self.count], |b, now| {
            let mut count = b.constant(Type::I64, length);
            if length > 1 {
                let [width, ..] = grid_size(b);
                let in_row = b.sub(width, now[0]);
                let limits = [now[3], b.unsigned(in_row, Type::I64)];
                count = limits.into_iter().fold(count, |least, limit| b.least(Compare::ULt, limit, least));
            }
            let [x, y, z] = run(b, Self { first: [now[0], now[1], now[2]], count });
            let left = b.sub(now[3], count);
            (vec![x, y, z, left], b.is_set(left))
        });
        [last[0], last[1], last[2]]
    }
}

/// The next ticket. Once a thread has trapped, it is beyond any grid.
pub fn draw(b: &mut Builder, may_trap: bool) -> Value {
    let ticket = counters::take(b, offset_of!(Counters, tickets));
    let has_ended = counters::has_ended(b, may_trap);
    let beyond = b.constant(Type::I32, MAX_TICKETS);
    b.select(has_ended, beyond, ticket)
}
