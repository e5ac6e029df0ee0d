//! Hides from drivers' compilers the facts that lead them to wrong code.

use crate::analysis::divergence::Divergence;
use crate::analysis::regions::{Kind, OUTERMOST, Regions};
use crate::analysis::strides::stepping;
use crate::indices::block_size;
use crate::ssa::*;

/// The same integers, of an origin that the driver cannot see.
pub fn disguise(b: &mut Builder, numbers: Value) -> Value {
    let [width, ..] = block_size(b);
    let zero = b.lshr(width, 16);
    let zero = b.unsigned(zero, b.ty(numbers).element());
    let zeros = b.splat_like(zero, numbers);
    b.xor(numbers, zeros)
}

/// Where a counter leaves a loop as it was before its last step, takes it from after that step, and steps back. When
/// Intel's CPU driver vectorises such a loop, it can give the later value for the earlier.
pub fn last_counts(b: &mut Builder, regions: &Regions) {
    let homes = b.function.homes();
    let loops = regions.all[OUTERMOST + 1..].iter();
    for region in loops.filter(|region| !region.nodes.iter().any(|node| matches!(node.kind, Kind::Loop(_)))) {
        let is_fixed = |value: Value| {
            homes.get(value.index()).copied().flatten().is_none_or(|home| !region.blocks.contains(&home))
        };
        for &exit in &region.exits {
            let &[latch] = regions.cfg.predecessors(exit) else { continue };
            for phi in b.function.phis(exit).collect::<Vec<_>>() {
                let counter = b.function[phi].args[0];
                let Some((next, step)) = stepping(&b.function, counter, latch) else { continue };
                if homes[counter.index()] != Some(region.blocks[0]) || !is_fixed(step) {
                    continue;
                }
                let (mut phis, rest): (Vec<_>, Vec<_>) =
                    std::mem::take(&mut b.function[exit].insts).into_iter().partition(|&v| b.function[v].is_phi());
                phis.retain(|&other| other != phi);
                b.function[exit].insts = phis;
                b.switch_to(exit);
                let after = b.emit(Op::Phi(vec![latch]), b.ty(next), &[next]);
                let step = disguise(b, step);
                let back = b.negate(step);
                b.function[phi] = Inst { args: [after, back][..].into(), ..b.function[next].clone() };
                b.function[exit].insts.extend([phi].into_iter().chain(rest));
            }
        }
    }
}

/// Hides that a counter starts from zero, in loops that threads leave at different times. PoCL takes such a counter to
/// be the same in all work-items, and keeps one copy of it across a barrier.
pub fn first_counts(b: &mut Builder, regions: &Regions, divergence: &Divergence) {
    b.switch_to(BlockId::ENTRY);
    for (region, _) in regions.all.iter().zip(&divergence.regions).skip(OUTERMOST + 1).filter(|(_, flow)| flow.splits) {
        for phi in b.function.phis(region.blocks[0]).collect::<Vec<_>>() {
            if b.function[phi].incoming().any(|(from, _)| stepping(&b.function, phi, from).is_some()) {
                for (at, start) in b.function[phi].args.clone().into_iter().enumerate() {
                    if b.known(start) == Some(0) && b.ty(start).space().is_none() {
                        b.function[phi].args[at] = disguise(b, start);
                    }
                }
            }
        }
    }
}

/// Hides the threads' indices if one is shifted as far as the sign bit. Intel's CPU driver widens such a number as if it
/// could not be negative.
pub fn shifted_indices(function: &mut Function) {
    struct Indices;
    impl Rewrite for Indices {
        fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
            if matches!(b.function[value].op, Op::ThreadIndex(_)) { disguise(b, value) } else { value }
        }
    }
    // An index has ten bits.
    let is_far = |count: Value| function.constant(count).is_some_and(|count| count > 31 - 10);
    let is_index = |mut value: Value| {
        while matches!(function[value].op, Op::Cast(_)) {
            value = function[value].args[0];
        }
        matches!(function[value].op, Op::ThreadIndex(_))
    };
    if function.any(|inst| inst.op == Op::Binary(Binary::Shl) && is_far(inst.args[1]) && is_index(inst.args[0])) {
        function.rewrite(&function.block_ids().collect::<Vec<_>>(), &mut Indices);
    }
}

/// Hides that threads leave a loop together, within one that all of them enter but leave at different times. PoCL would
/// put barriers of its own in the inner loop, as if all threads were still there.
pub fn inner_loops(b: &mut Builder, regions: &Regions, divergence: &Divergence) {
    let loops = || regions.all.iter().zip(&divergence.regions).skip(OUTERMOST + 1);
    for (outer, _) in loops().filter(|(_, flow)| flow.splits) {
        let header = outer.blocks[0];
        let is_way_in = |block| regions.cfg.predecessors(header).contains(&block) && !outer.blocks.contains(&block);
        if divergence.is_partly_reached(regions, OUTERMOST, &is_way_in) {
            continue;
        }
        for (inner, _) in loops().filter(|(inner, flow)| !flow.splits && outer.blocks.contains(&inner.blocks[0])) {
            for &block in &inner.blocks {
                let end = &b.function[block].end;
                let leaves = end.successors().iter().any(|to| inner.exits.contains(to));
                let Some(condition) = end.operand().filter(|_| leaves) else { continue };
                b.switch_to(block);
                let (thread, [width, ..]) = (b.at_entry(Op::ThreadIndex(0), Type::I32), block_size(b));
                let always = b.compare(Compare::ULt, thread, width);
                let hidden = b.and(condition, always);
                b.function[block].end.operand_mut().into_iter().for_each(|operand| *operand = hidden);
            }
        }
    }
}
