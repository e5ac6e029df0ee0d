//! Launch shapes and arguments.

use crate::syntax::Launch;
use fastrand::Rng;

/// The block form has variants for rows that are multiples of 32 threads, of 16, and of neither. A kernel gets one
/// launch of each kind.
const BLOCKS_1D: [&[u32]; 3] =
    [&[32, 64, 96, 128, 256, 320, 1024], &[16, 48, 80, 240], &[1, 7, 17, 31, 33, 40, 63, 65, 100, 200, 257, 1000]];
const BLOCKS_3D: [&[[u32; 3]]; 3] = [
    &[[32, 4, 1], [32, 2, 2], [32, 32, 1], [64, 1, 1], [96, 1, 3]],
    &[[16, 16, 1], [16, 3, 1], [16, 8, 1], [48, 3, 1], [16, 1, 5], [16, 3, 3]],
    &[[8, 8, 1], [5, 7, 3], [1, 64, 1], [1, 1, 37], [4, 4, 4], [24, 3, 1], [17, 2, 2], [2, 33, 1], [8, 8, 16]],
];
const GRIDS_3D: [[u32; 3]; 6] = [[1, 1, 1], [2, 1, 1], [1, 3, 1], [2, 2, 1], [1, 1, 2], [2, 3, 2]];
/// The output buffers have room for this many threads, at the widest stride.
const MAX_GRID_THREADS: usize = 4096;

pub fn choose(rng: &mut Rng, flat: bool) -> Vec<Launch> {
    (0..BLOCKS_1D.len()).map(|kind| one(rng, flat, kind)).collect()
}

fn one(rng: &mut Rng, flat: bool, kind: usize) -> Launch {
    // Large launches take most of the time, and show little more.
    let (most_threads, most_in_grid) = if rng.u8(..40) == 0 { (1024, MAX_GRID_THREADS) } else { (144, 256) };
    let sizes: Vec<_> = BLOCKS_1D[kind].iter().copied().filter(|&size| size <= most_threads).collect();
    let shapes: Vec<_> =
        BLOCKS_3D[kind].iter().copied().filter(|shape| shape.iter().product::<u32>() <= most_threads).collect();
    let (block, grid) = if flat {
        ([sizes[rng.usize(..sizes.len())], 1, 1], [rng.u32(1..6), 1, 1])
    } else {
        (shapes[rng.usize(..shapes.len())], GRIDS_3D[rng.usize(..GRIDS_3D.len())])
    };
    let mut launch = Launch { grid, block, arguments: [0; 4] };
    if launch.threads() * launch.blocks() > most_in_grid {
        launch.grid = [2, 1, 1];
    }
    let total = (launch.threads() * launch.blocks()) as i64;
    // Each limit is crossed by the first few threads that add their number to it.
    let edge = (1_i64 << [7, 8, 15, 16, 31, 31, 32, 32][rng.usize(..8)]) - rng.i64(1..40);
    let wide = [0, 1 << 31, 1 << 32, -(1 << 31), i64::MIN][rng.usize(..5)].wrapping_sub(rng.i64(1..40));
    launch.arguments = [rng.i64(total / 2..=total).max(1), rng.i64(-20..40), edge, wide];
    launch
}
