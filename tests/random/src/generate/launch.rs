//! Launch shapes and arguments.

use crate::syntax::Launch;
use fastrand::Rng;

/// Rows that fill whole vectors take another variant of the block form than the ragged ones, so a kernel gets both.
const WHOLE_1D: [u32; 10] = [16, 32, 48, 64, 80, 96, 128, 256, 320, 1024];
const RAGGED_1D: [u32; 12] = [1, 7, 17, 31, 33, 40, 63, 65, 100, 200, 257, 1000];
const WHOLE_3D: [[u32; 3]; 9] =
    [[16, 16, 1], [32, 4, 1], [16, 3, 1], [48, 3, 1], [16, 1, 5], [32, 2, 2], [16, 3, 3], [32, 32, 1], [64, 1, 1]];
const RAGGED_3D: [[u32; 3]; 10] = [
    [8, 8, 1],
    [5, 7, 3],
    [1, 64, 1],
    [1, 1, 37],
    [4, 4, 4],
    [24, 3, 1],
    [17, 2, 2],
    [2, 33, 1],
    [8, 8, 16],
    [33, 3, 1],
];
const GRIDS_3D: [[u32; 3]; 6] = [[1, 1, 1], [2, 1, 1], [1, 3, 1], [2, 2, 1], [1, 1, 2], [2, 3, 2]];
/// The output buffers have room for this many threads, at the widest stride.
const MAX_GRID_THREADS: usize = 4096;

pub fn choose(rng: &mut Rng, flat: bool) -> Vec<Launch> {
    let first = rng.bool();
    [true, false, first].into_iter().map(|whole| one(rng, flat, whole)).collect()
}

fn one(rng: &mut Rng, flat: bool, whole: bool) -> Launch {
    let (block, grid) = if flat {
        let sizes: &[u32] = if whole { &WHOLE_1D } else { &RAGGED_1D };
        ([sizes[rng.usize(..sizes.len())], 1, 1], [rng.u32(1..6), 1, 1])
    } else {
        let shapes: &[[u32; 3]] = if whole { &WHOLE_3D } else { &RAGGED_3D };
        (shapes[rng.usize(..shapes.len())], GRIDS_3D[rng.usize(..GRIDS_3D.len())])
    };
    let mut launch = Launch { grid, block, arguments: [0; 4] };
    if launch.threads() * launch.blocks() > MAX_GRID_THREADS {
        launch.grid = [2, 1, 1];
    }
    let total = (launch.threads() * launch.blocks()) as i64;
    // Each limit is crossed by the first few threads that add their number to it.
    let edge = (1_i64 << [7, 8, 15, 16, 31, 31, 32, 32][rng.usize(..8)]) - rng.i64(1..40);
    let wide = [0, 1 << 31, 1 << 32, -(1 << 31), i64::MIN][rng.usize(..5)].wrapping_sub(rng.i64(1..40));
    launch.arguments = [rng.i64(total / 2..=total).max(1), rng.i64(-20..40), edge, wide];
    launch
}
