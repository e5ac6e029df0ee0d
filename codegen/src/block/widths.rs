//! Chooses how many lanes a kernel's gangs have, from what its demands allow.

use super::cost::Cost;
use super::cpu::Cpu;
use super::distribution;
use crate::BlockShape;
use crate::analysis::demands::Demands;
use crate::analysis::{Analysed, Setting};
use crate::gang::versions::is_short;
use crate::routines::lanewise::WIDTH;
use rosehip_image::Tiles;
use std::cmp::Ordering;

/// How many times as much work a gang may do for not lying along a row, if it can then be twice as wide.
const ROWS_GAIN: f64 = 1.25;

/// How many times as fast a short kernel is with two vectors as with one.
const SECOND_VECTOR_GAIN: f64 = 1.4;

pub const NARROWEST: u32 = WIDTH as u32;
const _: () = assert!(Tiles::ROW_UNIT == NARROWEST, "a padded row is made of whole gangs");
/// A mask has a bit for each lane.
const WIDEST: u32 = u64::BITS;

/// A gang narrower than a warp needs the kernel's meetings, if it has any, to become barriers. The lanes that pad a row are
/// masked as the end of a gang, so each gang must then be a vector within one row.
pub fn choose(thread: &Analysed, demands: &Demands, cpu: Cpu, is_padded: bool) -> u32 {
    let is_alone = thread.setting.shape.threads() == Some(1) && demands.allows_split_warps();
    if is_alone || demands.wants_single_lanes() {
        1
    } else if demands.allows_split_warps() && distribution::gains(thread, NARROWEST, cpu, &demands.meetings) {
        // The registers then hold more of a thread's sums, which share their operands.
        NARROWEST
    } else if thread.function.uses_shared_memory() || !demands.allows_split_warps() {
        round_a_warp(thread, demands)
    } else if is_padded {
        Some(by_cost(thread)).filter(|&lanes| lanes > 1 && thread.setting.shape.rows_hold(lanes)).unwrap_or(NARROWEST)
    } else {
        by_cost(thread)
    }
}

/// For a kernel whose threads work together.
fn round_a_warp(thread: &Analysed, demands: &Demands) -> u32 {
    let Analysed { function, setting, .. } = thread;
    let is_allowed = |lanes: u32| match lanes.cmp(&setting.warp_size) {
        // Short regions cost little but the change from gang to gang.
        Ordering::Greater => {
            is_short(function) && function.uses_shared_memory() && demands.allows_fused_warps(function)
        }
        Ordering::Equal => true,
        Ordering::Less => demands.allows_split_warps() || demands.allows_barriers_for_meetings(),
    };
    // A gang that spans rows gathers all that it reads, so a narrow block does better with a gang for each row.
    let in_rows = [WIDEST, 2 * NARROWEST, NARROWEST].into_iter().filter(|&lanes| setting.shape.rows_hold(lanes));
    let otherwise = if demands.allows_split_warps() { NARROWEST } else { setting.warp_size };
    let allowed = Vec::from_iter(in_rows.filter(|&lanes| is_allowed(lanes)));
    if allowed.len() < 2 || !is_short(function) {
        return allowed.first().copied().unwrap_or(otherwise);
    }
    let costs = allowed.into_iter().map(|lanes| (lanes, Cost::of_kernel(thread, setting.shape, lanes)));
    let best = costs.reduce(|wide, narrow| if width_pays(&wide.1, &narrow.1) { wide } else { narrow });
    best.map_or(otherwise, |(lanes, _)| lanes)
}

fn width_pays(wide: &Cost, narrow: &Cost) -> bool {
    wide.in_gang <= ROWS_GAIN * narrow.in_gang
}

/// For a kernel that cannot tell. No gang is wider than the narrowest warp.
fn by_cost(thread: &Analysed) -> u32 {
    let shape = thread.setting.shape;
    let (narrow, wide) = (Cost::of_kernel(thread, shape, NARROWEST), 2 * NARROWEST);
    let may_be_wide = is_short(&thread.function) && shape.threads().is_none_or(|threads| threads > NARROWEST);
    // Where rows gain little, the second vector is worth more: it fills the waits of a chain of arithmetic.
    // A kernel may also cut rows of its own, as with `threadIdx.x % 16`.
    let rows = if shape.is_along_rows(wide) { shape } else { BlockShape::ANY };
    match narrow.pays() {
        false => 1,
        true if may_be_wide && width_pays(&Cost::of_kernel(thread, rows, wide), &narrow) => wide,
        true => NARROWEST,
    }
}

/// The cost of a thread in a kernel that demands nothing, with the lanes that it would get.
pub fn estimate(thread: &Analysed, padded_row: Option<u32>) -> f64 {
    let Analysed { function, setting: Setting { shape, .. }, .. } = thread;
    let Cost { alone, mut in_gang } = Cost::of_kernel(thread, *shape, NARROWEST);
    let [threads, lanes] = match padded_row {
        Some(threads) => [threads, shape.row_unit()],
        None => shape.threads().map_or([1, 1], |threads| [threads, threads.next_multiple_of(NARROWEST)]),
    };
    in_gang *= f64::from(lanes) / f64::from(threads);
    if is_short(function) && shape.rows_hold(2 * NARROWEST) {
        in_gang /= SECOND_VECTOR_GAIN;
    }
    if padded_row.is_some() || function.uses_shared_memory() { in_gang } else { in_gang.min(alone) }
}
