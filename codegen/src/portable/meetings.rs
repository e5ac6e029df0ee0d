//! Spells out, in one thread's code, what a wavefront does without being asked.
//!
//! The work-items of a sub-group need not move in step, and a driver may reorder their accesses. So a warp barrier goes
//! wherever the kernel could tell. A loop that may wait keeps its yield only if warps must give way to each other. If
//! the kernel may trap, the loop also looks whether the launch has ended.

use crate::analysis::Analysed;
use crate::analysis::demands::Demands;
use crate::passes::{canonical, yields};
use crate::ssa::*;
use crate::worker::counters;
use rosehip_image::launch::Counters;
use std::mem::offset_of;

pub fn mark(thread: &Analysed, demands: &Demands, keeps_yields: bool) -> Function {
    let waits = demands.waiting_loop.is_some();
    let may_end_waits = waits && thread.function.any(|inst| inst.op == Op::Trap);
    let mut function = if waits { yields::insert(thread) } else { thread.function.clone() };
    function.expand_values(|b, value| {
        if demands.orderings.contains(&value) {
            b.effect(Op::WarpBarrier);
        }
        match b.function[value].op {
            Op::Trap if may_end_waits => {
                let operands = [ended_word(b), b.constant(Type::I32, 1)];
                b.relaxed(Update::Store, Type::I32, &operands);
                None
            }
            Op::Yield => {
                if may_end_waits {
                    let word = ended_word(b);
                    let ended = b.relaxed(Update::Load, Type::I32, &[word]);
                    let has_ended = b.is_set(ended);
                    b.if_then(has_ended, |b| b.effect(Op::Trap));
                }
                // Only the block form tells the host whether it has got anywhere.
                let unknown = b.boolean(true);
                Some(if keeps_yields { b.emit(Op::Yield, Type::VOID, &[unknown]) } else { unknown })
            }
            Op::WarpBarrier | Op::Clobber | Op::BriefLock => Some(b.boolean(true)),
            _ => None,
        }
    });
    canonical::run(&mut function);
    function
}

fn ended_word(b: &mut Builder) -> Value {
    let address = counters::address(b, offset_of!(Counters, ended));
    b.cast(Cast::IntToPtr, address, Type::pointer(Space::Global))
}
