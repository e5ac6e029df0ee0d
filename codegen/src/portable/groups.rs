//! Tells a work-group which block it runs.
//!
//! A launch is dispatched in *batches* of consecutive blocks. As a rule, a work-group's index is its block's within the
//! batch. But a driver may start work-groups in any order, and a block that waits for an earlier one must find it
//! running. So a kernel that may wait for another block draws a *ticket* from a counter, and runs the block of that number.

use super::{as_uniform, local_variable};
use crate::indices::grid_size;
use crate::ssa::*;
use crate::worker::counters;
use rosehip_image::SubGroups;
use rosehip_image::launch::{Counters, Header};
use std::mem::offset_of;

/// The index of the batch's first block.
fn first_block(b: &mut Builder) -> [Value; 3] {
    [0, 4, 8].map(|axis| b.parameter(offset_of!(Header, first_block) + axis, Type::I32))
}

/// In one thread's code, the number of its block in the batch.
pub fn number_in_batch(b: &mut Builder) -> Value {
    let first = first_block(b);
    let grid = grid_size(b);
    (0..3).rev().fold(b.constant(Type::I32, 0), |outer, axis| {
        let index = b.at_entry(Op::BlockIndex(axis as u8), Type::I32);
        let within = b.sub(index, first[axis]);
        let before = b.mul(outer, grid[axis]);
        b.add(before, within)
    })
}

/// Until now, [`Op::BlockIndex`] has meant the block's index. Afterwards it is the work-group's.
pub fn find_block(function: &mut Function, draws_ticket: bool, sub_groups: SubGroups) {
    let uses: Vec<_> = function.values().filter(|&value| matches!(function[value].op, Op::BlockIndex(_))).collect();
    let body = function.split_block(BlockId::ENTRY, 0);
    function.edit(|b| {
        let within = if draws_ticket {
            by_ticket(b, sub_groups)
        } else {
            [0, 1, 2].map(|axis| b.emit(Op::BlockIndex(axis), Type::I32, &[]))
        };
        let first = first_block(b);
        for value in uses {
            let Op::BlockIndex(axis) = b.function[value].op else { unreachable!("it was chosen for that") };
            let args = [first, within].map(|index| index[usize::from(axis)]);
            b.function[value] = Inst { op: Op::Binary(Binary::Add), ty: Type::I32, args: args[..].into() };
        }
        b.end(End::Jump(body));
    });
    function.remove_dead_code();
}

fn by_ticket(b: &mut Builder, sub_groups: SubGroups) -> [Value; 3] {
    let word = local_variable(b, Slot::of(Type::I32));
    let item = b.at_entry(Op::ThreadIndex(0), Type::I32);
    let leads = b.compare(Compare::Eq, item, 0);
    b.if_then(leads, |b| {
        let ticket = counters::take(b, offset_of!(Counters, tickets));
        b.store(word, ticket, Access::aligned(4));
        // Whoever draws the last leaves the counter ready for the next batch.
        let drawn = b.add(ticket, 1);
        let groups = b.parameter(offset_of!(Header, workers), Type::I32);
        let is_last = b.compare(Compare::Eq, drawn, groups);
        b.if_then(is_last, |b| {
            let operands = [counters::address(b, offset_of!(Counters, tickets)), b.constant(Type::I32, 0)];
            b.relaxed(Update::Store, Type::I32, &operands);
        });
    });
    b.effect(Op::Barrier);
    let ticket = b.load(Type::I32, word, Access::aligned(4));
    let ticket = as_uniform(b, ticket, sub_groups);
    let [width, height, _] = grid_size(b);
    let row = b.udiv(ticket, width);
    [b.urem(ticket, width), b.urem(row, height), b.udiv(row, height)]
}
