//! Finds the loops that end whatever the launch, by running their counters.

use super::regions::Regions;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// Both keep the cost small. Beyond them, there is no answer.
pub const MOST_ROUNDS: usize = 64;
const MOST_DEPTH: u32 = 4;

/// After how many rounds the latch leaves the loop, if it tests only constants, and counters that start as constants.
pub fn rounds(function: &Function, regions: &Regions, region: usize) -> Option<usize> {
    rounds_from(function, regions, region, FxHashMap::default())
}

/// The same, if some of the values from before the loop are taken to be these.
pub fn rounds_from(
    function: &Function,
    regions: &Regions,
    region: usize,
    starts: FxHashMap<Value, u64>,
) -> Option<usize> {
    let header = regions.all[region].header();
    let latch = regions.latch(region);
    let End::Branch(condition, yes, no) = function[latch].end else { return None };
    let mut ways_in = regions.cfg.predecessors(header).iter().filter(|&&from| from != latch);
    let (Some(&preheader), None) = (ways_in.next(), ways_in.next()) else { return None };
    let mut counters = starts;
    let mut from = preheader;
    for round in 1..=MOST_ROUNDS {
        let next = |phi: Value| Some((phi, value(function, &counters, function[phi].operand_from(from), MOST_DEPTH)?));
        counters = function.phis(header).filter_map(next).collect();
        let truth = value(function, &counters, condition, MOST_DEPTH)?;
        if !regions.contains(region, if truth != 0 { yes } else { no }) {
            return Some(round);
        }
        from = latch;
    }
    None
}

fn value(function: &Function, counters: &FxHashMap<Value, u64>, of: Value, depth: u32) -> Option<u64> {
    if let Some(known) = function.constant(of).or(counters.get(&of).copied()) {
        return Some(known);
    }
    let inst = &function[of];
    let depth = depth.checked_sub(1)?;
    let args: Vec<_> = inst.args.iter().map(|&arg| value(function, counters, arg, depth)).collect::<Option<_>>()?;
    match args[..] {
        [only] if inst.is_phi() => Some(only),
        [_, ..] => evaluate(&inst.op, function[inst.args[0]].ty, &args).map(|bits| bits & inst.ty.ones()),
        [] => None,
    }
}
