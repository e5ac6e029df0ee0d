//! Unrolls the loops in which a distance doubles or halves, once the block's size has fixed their rounds.
//!
//! Those are the trees of reductions and scans. With each distance a constant, a shuffle is a fixed permute, and the
//! lanes that take part in a round are a fixed pattern.

use super::{canonical, specialise};
use crate::BlockShape;
use crate::analysis::counted;
use crate::analysis::regions::Regions;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// A tree over the largest block has no more.
const MOST_ROUNDS: usize = 11;
/// The most instructions that one loop may become, and that all may add.
const LONGEST: usize = 600;
const GROWTH: usize = 2000;

/// Takes a function in canonical form, and leaves it so.
pub fn run(function: &mut Function, shape: BlockShape) {
    let regions = Regions::new(function);
    let mut room = GROWTH;
    for (region, own) in regions.loops() {
        let is_innermost = own.blocks.iter().all(|&block| regions.innermost(block) == region);
        // An earlier loop that leads straight here has a way in from each of its copies by now.
        let has_one_way_in = function.phis(own.header()).all(|phi| function[phi].args.len() == 2);
        if !is_innermost || !has_one_way_in || !has_distance(function, &regions, region) {
            continue;
        }
        let Some(rounds) = counted::rounds(function, &regions, region) else { continue };
        let size = rounds * function.values_in(&own.blocks).count();
        if rounds <= MOST_ROUNDS && size <= LONGEST.min(room) {
            room -= size;
            (0..rounds).for_each(|_| peel(function, &regions, region));
        }
    }
    if room < GROWTH {
        // Nothing reaches the loops themselves once their counters have folded.
        *function = specialise::run(function, shape);
        canonical::run(function);
    }
}

fn has_distance(function: &Function, regions: &Regions, region: usize) -> bool {
    use Binary::*;
    let is_scaled = |phi: Value| {
        let next = &function[function[phi].operand_from(regions.latch(region))];
        matches!(next.op, Op::Binary(Mul | Shl | LShr | AShr | UDiv | SDiv)) && next.args[0] == phi
    };
    function.phis(regions.all[region].header()).any(is_scaled)
}

/// Puts a copy of one round before a loop that has one way in.
fn peel(function: &mut Function, regions: &Regions, region: usize) {
    let (own, latch) = (&regions.all[region], regions.latch(region));
    let (header, phis) = (own.header(), Vec::from_iter(function.phis(own.header())));
    let (entry, _) = function[phis[0]].incoming().find(|&(from, _)| from != latch).expect("a loop has a way in");
    let blocks: FxHashMap<_, _> = own.blocks.iter().map(|&block| (block, function.add_block())).collect();
    let mut copies: FxHashMap<_, _> = phis.iter().map(|&phi| (phi, function[phi].operand_from(entry))).collect();
    let copy_of = |copies: &FxHashMap<Value, Value>, value: Value| copies.get(&value).copied().unwrap_or(value);
    for &block in &own.blocks {
        for value in function[block].insts.clone().into_iter().filter(|value| !phis.contains(value)) {
            let copy = function.duplicate(value);
            function[copy].args.iter_mut().for_each(|arg| *arg = copy_of(&copies, *arg));
            if let Op::Phi(sources) = &mut function[copy].op {
                sources.iter_mut().for_each(|from| *from = blocks[from]);
            }
            function[blocks[&block]].insts.push(copy);
            copies.insert(value, copy);
        }
        let mut end = function[block].end.clone();
        end.operand_mut().into_iter().for_each(|operand| *operand = copy_of(&copies, *operand));
        for to in end.successors_mut() {
            if *to != header && blocks.contains_key(to) {
                *to = blocks[to];
                continue;
            }
            for phi in Vec::from_iter(function.phis(*to)) {
                function.add_incoming(phi, blocks[&block], copy_of(&copies, function[phi].operand_from(block)));
            }
        }
        function[blocks[&block]].end = end;
    }
    function.redirect(entry, header, blocks[&header]);
    function.retain_incoming(header, |from| from != entry);
}
