//! Chooses [`Tiles`] for a kernel whose blocks suit vectors badly, and rewrites it so that they are its blocks.
//!
//! A block of 8 by 8 makes each gang span rows, and one whose y runs along memory makes it gather. There are three cures.
//!
//! | Cure | What it changes | The kernel must |
//! |---|---|---|
//! | Exchanging two axes | The order in which threads run | Demand none of the guarantees |
//! | Padding each row with idle lanes | Which threads make up a gang | Do the same |
//! | Fusing the rows of neighbouring blocks | Which threads make up a block | Also have no barrier or shared memory, and know only each thread's place: see `places` |

mod places;

use super::{axes, widths};
use crate::analysis::demands::Demands;
use crate::analysis::{Analysed, Setting};
use crate::indices::{grid_axis, untiled_grid_size};
use crate::ssa::*;
use crate::{BlockShape, Target, passes};
use rosehip_image::Tiles;
use rosehip_image::launch::Header;
use std::mem::offset_of;

/// The estimate of cost is rough, so each choice must beat the simpler ones by this factor.
const LEAST_GAIN: f64 = 1.15;
/// A shorter row would leave most of a gang idle.
const SHORTEST_PADDED_ROW: u32 = 8;

pub struct Tiled {
    pub thread: Analysed,
    pub tiles: Tiles,
    /// The threads in a row, if idle lanes follow them.
    pub padded_row: Option<u32>,
}

/// Gives nothing if the kernel's own blocks are best.
pub fn choose(thread: &Analysed, callees: &[Function], demands: &Demands, target: &Target) -> Option<Tiled> {
    let (function, BlockShape::Exactly(block)) = (&thread.function, thread.setting.shape) else { return None };
    // Findings name the program's own blocks, and users expect a warp's lines of text in order.
    let is_watched =
        !target.checks.is_empty() || function.any(|inst| inst.op == Op::Parameter(offset_of!(Header, report) as u32));
    (Tiles::may_improve(block) && !is_watched).then_some(())?;
    (demands.allows_split_warps() && demands.allows_fused_warps(function)).then_some(())?;

    let meets = |function: &Function| function.uses_shared_memory() || function.any(|inst| inst.op == Op::Barrier);
    let meets = [function].into_iter().chain(callees).any(meets);
    let is_possible = |&Tiles { axis, are_fused }: &Tiles| {
        let width = block[usize::from(axis)];
        match are_fused {
            true => target.fusable_axes[usize::from(axis)] && !meets && places::are_all_it_knows(thread, axis, width),
            false => width >= SHORTEST_PADDED_ROW,
        }
    };
    let all = (0..3).flat_map(|axis| [false, true].map(|are_fused| Tiles { axis, are_fused }));
    let candidates = all.filter(|tiles| tiles.size(block) != block || tiles.axis != 0);
    let candidates = Vec::from_iter(candidates.filter(|tiles| !tiles.are_too_large(block)).filter(is_possible));
    if let Some(number) = target.forced_tiles {
        return candidates.iter().cycle().nth(number.into()).map(|&tiles| rewrite(thread, tiles, block));
    }
    let mut best = None;
    let mut least = widths::estimate(axes::turn(thread).as_ref().unwrap_or(thread), None);
    for tiles in candidates {
        let tiled = rewrite(thread, tiles, block);
        let cost = widths::estimate(&tiled.thread, tiled.padded_row);
        if cost * LEAST_GAIN < least {
            (best, least) = (Some(tiled), cost);
        }
    }
    best
}

fn rewrite(thread: &Analysed, tiles: Tiles, block: [u32; 3]) -> Tiled {
    let (axes, size, width) = (tiles.axes(), tiles.size(block), block[usize::from(tiles.axis)]);
    let mut b = Builder::with_variables_of(&thread.function);
    let place = tiles.are_fused.then(|| enter_grid(&mut b, width, size[0]));
    b.append(&thread.function, &mut |b: &mut Builder, mut inst: Inst| {
        if let Op::ThreadIndex(axis) | Op::BlockIndex(axis) = &mut inst.op {
            *axis = axes[usize::from(*axis)] as u8;
        }
        match (&inst.op, place, grid_axis(&inst)) {
            (Op::BlockIndex(0), Some(_), _) if width > 1 => b.constant(Type::I32, 0),
            (Op::BlockIndex(0) | Op::ThreadIndex(0), Some(place), _) => place,
            (.., Some(axis)) => untiled_grid_size(b)[axes[axis]],
            _ => b.copy(inst),
        }
    });
    passes::canonical::run(&mut b.function);
    let thread = Analysed::new(b.function, Setting { shape: BlockShape::Exactly(size), ..thread.setting.clone() });
    Tiled { thread, tiles, padded_row: (!tiles.are_fused && width < size[0]).then_some(width) }
}

/// Gives a thread's place along the grid, after those beyond it have returned.
fn enter_grid(b: &mut Builder, block_width: u32, tile_width: u32) -> Value {
    let [tile, thread] = [Op::BlockIndex(0), Op::ThreadIndex(0)].map(|index| b.at_entry(index, Type::I32));
    let (start, blocks) = (b.mul(tile, u64::from(tile_width)), untiled_grid_size(b)[0]);
    let (place, length) = (b.add(start, thread), b.mul(blocks, u64::from(block_width)));
    let (is_in_grid, inside, outside) = (b.compare(Compare::ULt, place, length), b.add_block(), b.add_block());
    b.end(End::Branch(is_in_grid, inside, outside));
    b.switch_to(outside);
    b.give(&[]);
    b.switch_to(inside);
    place
}
