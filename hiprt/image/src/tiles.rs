//! The *tiles* that the block form may run in the place of a launch's blocks.
//!
//! A tile groups threads for vectors: its rows are whole gangs, and lie along the axis that lies along memory.

use crate::launch::{Header, MAX_THREADS};
use serde::{Deserialize, Serialize};

/// The length of a row that has threads of several blocks.
const FUSED_ROW: u32 = 32;
/// All of a tile's threads may hold their memory at once.
const MOST_THREADS: u32 = 4 * MAX_THREADS;
/// With fewer, the last tiles would leave workers idle.
const TILES_PER_WORKER: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiles {
    /// The program's axis along which their rows lie. It changes places with x.
    pub axis: u8,
    /// A row goes on into the next block. Otherwise a tile is a block whose rows are padded with idle lanes.
    pub are_fused: bool,
}

impl Tiles {
    /// The lanes of the narrowest gang.
    pub const ROW_UNIT: u32 = 16;

    /// Whether a block has more than one row, or too few threads for a gang.
    #[inline]
    pub fn may_improve(block: [u32; 3]) -> bool {
        let threads: u32 = block.iter().product();
        threads < Self::ROW_UNIT || !block.contains(&threads)
    }

    /// For each axis, whether fused tiles along it would fill their gangs and keep every worker busy.
    #[inline]
    pub fn fusable_axes(grid: [u32; 3], block: [u32; 3], workers: u32) -> [bool; 3] {
        [0, 1, 2].map(|axis| Self::may_improve(block) && Self { axis, are_fused: true }.fit(grid, block, workers))
    }

    fn fit(self, grid: [u32; 3], block: [u32; 3], workers: u32) -> bool {
        let count = |sizes: [u32; 3]| sizes.map(u64::from).iter().product::<u64>();
        let length = self.row_length(grid, block);
        let fills_gangs = 3 * length.next_multiple_of(FUSED_ROW.into()) <= 4 * length;
        // The kernel's code takes a thread's place along the grid to be a positive `int`.
        length < 1 << 30
            && fills_gangs
            && !block[usize::from(self.axis)].is_multiple_of(FUSED_ROW)
            && count(self.grid(grid, block)) >= TILES_PER_WORKER * u64::from(workers)
    }

    /// For each of a tile's axes, the program's. The same takes them back.
    pub fn axes(self) -> [usize; 3] {
        let mut axes = [0, 1, 2];
        axes.swap(0, self.axis.into());
        axes
    }

    fn turned(self, sizes: [u32; 3]) -> [u32; 3] {
        self.axes().map(|axis| sizes[axis])
    }

    /// The size of each, with its idle lanes.
    pub fn size(self, block: [u32; 3]) -> [u32; 3] {
        let [width, height, depth] = self.turned(block);
        [if self.are_fused { FUSED_ROW } else { width.next_multiple_of(Self::ROW_UNIT) }, height, depth]
    }

    pub fn are_too_large(self, block: [u32; 3]) -> bool {
        self.size(block).iter().product::<u32>() > MOST_THREADS
    }

    /// The threads from one end of the grid to the other.
    fn row_length(self, grid: [u32; 3], block: [u32; 3]) -> u64 {
        u64::from(self.turned(grid)[0]) * u64::from(self.turned(block)[0])
    }

    /// The size of their own grid. The last fused tile of each row may overhang the program's.
    fn grid(self, grid: [u32; 3], block: [u32; 3]) -> [u32; 3] {
        let [width, height, depth] = self.turned(grid);
        let fused = self.row_length(grid, block).div_ceil(FUSED_ROW.into()) as u32;
        [if self.are_fused { fused } else { width }, height, depth]
    }

    /// Makes them a launch's blocks.
    pub(crate) fn apply(self, header: &mut Header) {
        let Header { grid, block, .. } = *header;
        (header.grid, header.block) = (self.grid(grid, block), self.size(block));
        header.untiled_grid = self.turned(grid);
    }
}

#[cfg(test)]
mod tests {
    use super::Tiles;

    #[test]
    fn blocks_are_fused_only_where_that_fills_gangs_and_workers() {
        for (grid, block, wanted) in [
            ([1000, 1, 1], [256, 1, 1], ""),
            ([1000, 1, 1], [1, 100, 1], ""),
            ([1000, 1, 1], [1, 1, 1], "x"),
            ([64, 1, 1], [1, 1, 1], ""),
            ([64, 64, 1], [8, 8, 1], "xy"),
            ([64, 64, 1], [32, 8, 1], "y"),
            ([1, 64, 1], [8, 8, 1], "y"),
            ([5, 8, 8], [8, 8, 8], "yz"),
            ([1 << 30, 1, 1], [3, 1, 1], ""),
        ] {
            let found = "xyz".chars().zip(Tiles::fusable_axes(grid, block, 2)).filter(|&(_, is_fusable)| is_fusable);
            assert_eq!(String::from_iter(found.map(|(axis, _)| axis)), wanted, "{grid:?} of {block:?}");
        }
    }
}
