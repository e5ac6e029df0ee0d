//! Unrolls three kinds of loop, once the block's size has fixed their rounds.
//!
//! | Loops | Why |
//! |---|---|
//! | Trees, in which a distance doubles or halves | With each distance a constant, a shuffle is a fixed permute, and the lanes that take part in a round are a fixed pattern |
//! | Those in which a block shares out a tile, as `for (i = threadIdx.x; i < 1024; i += 256)` does | All threads then make the same rounds, and the lanes of each access lie in a fixed pattern |
//! | Those that index a private array | A GPU keeps an array in registers only if each index is a constant. The image has only what is short enough for a CPU unrolled, whatever `#pragma unroll` says |

use super::{canonical, specialise};
use crate::BlockShape;
use crate::analysis::bounds::Limits;
use crate::analysis::counted;
use crate::analysis::regions::{Region, Regions};
use crate::analysis::strides::stepping;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct Budget {
    most_rounds: usize,
    /// The most instructions that one loop may become, and that all may still add.
    longest: usize,
    room: usize,
}

/// A tree over the largest block has no more rounds.
const FOR_TREES: Budget = Budget { most_rounds: 11, longest: 600, room: 2000 };
const FOR_TILES: Budget = Budget { most_rounds: 8, longest: 300, room: 1000 };
const FOR_ARRAYS: Budget = Budget { most_rounds: counted::MOST_ROUNDS, longest: 8000, room: 24_000 };
/// Each sweep takes the innermost loops of every nest.
const MOST_SWEEPS: usize = 6;
/// How many instructions back a counter's start is followed.
const DEPTH: u32 = 6;
/// No thread has registers for a larger array.
const LARGEST_ARRAY: u32 = 512;

/// Each of these takes a function in canonical form, and leave it so.
pub fn trees(function: &mut Function, shape: BlockShape) {
    let regions = Regions::new(function);
    let wanted = regions.loops().map(|(region, _)| region).filter(|&region| has_distance(function, &regions, region));
    let wanted = with_rounds(function, &regions, wanted);
    sweep(function, &regions, shape, &wanted, &mut { FOR_TREES });
}

pub fn tiles(function: &mut Function, shape: BlockShape) {
    let (regions, limits) = (Regions::new(function), Limits { shape, blocks: None });
    let rounds_of_first_thread = |(region, own): (usize, &Region)| {
        let latch = regions.latch(region);
        let start = |phi: Value| {
            let (_, step) = stepping(function, phi, latch)?;
            let (_, start) = function[phi].incoming().find(|&(from, _)| from != latch)?;
            let last = limits.upper_bound(function, start, DEPTH)?;
            (function.constant(start).is_none() && last < function.constant(step)?).then_some((start, 0))
        };
        let starts: FxHashMap<_, _> = function.phis(own.header()).filter_map(start).collect();
        (!starts.is_empty()).then(|| Some((region, counted::rounds_from(function, &regions, region, starts)?)))?
    };
    let wanted: Vec<_> = regions.loops().filter_map(rounds_of_first_thread).collect();
    sweep(function, &regions, shape, &wanted, &mut { FOR_TILES });
}

pub fn arrays(function: &mut Function, shape: BlockShape) {
    let mut budget = FOR_ARRAYS;
    if function.privates.is_empty() {
        return;
    }
    for _ in 0..MOST_SWEEPS {
        let regions = Regions::new(function);
        let indexing = indexing_loops(function, &regions);
        // A loop can be unrolled only after those within it.
        let is_wanted = |header| regions.loops_round(header).any(|outer| indexing.contains(&outer));
        let wanted = regions.loops().filter(|(_, own)| is_wanted(own.header())).map(|(region, _)| region);
        let wanted = with_rounds(function, &regions, wanted);
        if !sweep(function, &regions, shape, &wanted, &mut budget) {
            return;
        }
    }
}

fn with_rounds(function: &Function, regions: &Regions, loops: impl Iterator<Item = usize>) -> Vec<(usize, usize)> {
    loops.filter_map(|region| Some((region, counted::rounds(function, regions, region)?))).collect()
}

/// Peels so many rounds off those of the `wanted` loops that are innermost, and says whether there were any.
fn sweep(
    function: &mut Function,
    regions: &Regions,
    shape: BlockShape,
    wanted: &[(usize, usize)],
    budget: &mut Budget,
) -> bool {
    let room = budget.room;
    for &(region, rounds) in wanted {
        let own = &regions.all[region];
        let is_innermost = own.blocks.iter().all(|&block| regions.innermost(block) == region);
        // An earlier loop that leads straight here has a way in from each of its copies by now.
        let has_one_way_in = function.phis(own.header()).all(|phi| function[phi].args.len() == 2);
        if !is_innermost || !has_one_way_in || function.phis(own.header()).next().is_none() {
            continue;
        }
        let size = rounds * function.values_in(&own.blocks).count();
        if rounds <= budget.most_rounds && size <= budget.longest.min(budget.room) {
            budget.room -= size;
            (0..rounds).for_each(|_| peel(function, regions, region));
        }
    }
    if budget.room < room {
        // Nothing reaches the loops themselves once their counters have folded.
        *function = specialise::run(function, shape);
        canonical::run(function);
    }
    budget.room < room
}

/// The counted loops whose counters go into an address within a small private array.
fn indexing_loops(function: &Function, regions: &Regions) -> FxHashSet<usize> {
    let (homes, mut arrays, mut pending) = (function.homes(), FxHashSet::default(), Vec::new());
    for value in function.values_in(&regions.cfg.order) {
        match (&function[value].op, &function[value].args[..]) {
            (&Op::Private(slot), _) if function.privates[slot as usize].bytes <= LARGEST_ARRAY => {
                _ = arrays.insert(value)
            }
            (Op::Offset, &[base, index]) if arrays.contains(&base) => {
                arrays.insert(value);
                pending.push(index);
            }
            _ => {}
        }
    }
    let (mut seen, mut loops) = (FxHashSet::default(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match function[value].op {
            _ if !seen.insert(value) => {}
            Op::Binary(_) | Op::Cast(_) => pending.extend(&function[value].args),
            Op::Phi(_) => {
                let home = homes[value.index()].expect("a phi is in a block");
                loops.extend(regions.loops_round(home).next().filter(|&own| regions.all[own].header() == home));
            }
            _ => {}
        }
    }
    loops.retain(|&region| counted::rounds(function, regions, region).is_some());
    loops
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
