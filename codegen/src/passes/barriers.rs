//! Gives lockstep to a form that has no warps, by making each meeting of lanes a barrier.

use crate::analysis::demands::Demands;
use crate::ssa::*;

/// [`Demands::allows_barriers_for_meetings`] must hold.
pub fn at_meetings(function: &mut Function, demands: &Demands) {
    function.edit(|b| {
        for block in b.function.block_ids() {
            b.switch_to(block);
            for value in std::mem::take(&mut b.function[block].insts) {
                if demands.meetings.contains(&value) {
                    b.location = b.function.locations.get(value);
                    b.effect(Op::Barrier);
                }
                if b.function[value].op != Op::WarpBarrier {
                    b.function[block].insts.push(value);
                }
            }
        }
    });
}
