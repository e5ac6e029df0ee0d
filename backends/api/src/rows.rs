//! Copies and fills of up to three dimensions, and how they break into runs of adjacent bytes.

/// A box of memory. The width is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// Where a box starts, and the bytes from one row, and from one slice, to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub address: usize,
    pub pitch: usize,
    pub slice_pitch: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Copy {
    pub dst: Rows,
    pub src: Rows,
    pub extent: Extent,
    /// HIP lets no kernel write such a source. So it may be read early, once the gates before the copy have opened.
    pub is_from_pageable: bool,
}

/// The low `bytes` bytes of `value`: one, two or four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub value: u32,
    pub bytes: usize,
}

/// The start of every row and the width are multiples of the pattern's size.
#[derive(Clone, Copy, Debug)]
pub struct Fill {
    pub dst: Rows,
    pub pattern: Pattern,
    pub extent: Extent,
}

impl Extent {
    pub fn linear(width: usize) -> Self {
        Self { width, height: 1, depth: 1 }
    }

    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    pub fn bytes(self) -> usize {
        self.width.saturating_mul(self.height).saturating_mul(self.depth)
    }

    /// The same box, with rows and slices joined wherever none of `sides` has a gap between them.
    fn joined(self, sides: &[Rows]) -> Self {
        if self.height > 1 && sides.iter().any(|side| side.pitch != self.width) {
            return self;
        }
        let slice = self.width * self.height;
        if sides.iter().all(|side| side.slice_pitch == slice) {
            Self::linear(slice * self.depth)
        } else {
            Self { width: slice, height: 1, depth: self.depth }
        }
    }

    fn rows(self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        (0..self.height * self.depth).map(move |row| (row % self.height, row / self.height))
    }
}

impl Rows {
    /// Rows with no gaps between them.
    pub fn dense(address: usize, extent: Extent) -> Self {
        Self { address, pitch: extent.width, slice_pitch: extent.width.saturating_mul(extent.height) }
    }

    /// The bytes from the first of a box that is not empty to its last, unless that overflows.
    pub fn span(self, extent: Extent) -> Option<usize> {
        let slices = self.slice_pitch.checked_mul(extent.depth - 1)?;
        self.pitch.checked_mul(extent.height - 1)?.checked_add(slices)?.checked_add(extent.width)
    }

    fn at(self, (y, z): (usize, usize)) -> usize {
        self.address + y * self.pitch + z * self.slice_pitch
    }
}

impl Copy {
    pub fn linear(dst: usize, src: usize, size: usize) -> Self {
        let extent = Extent::linear(size);
        Self { dst: Rows::dense(dst, extent), src: Rows::dense(src, extent), extent, is_from_pageable: false }
    }

    /// The destination, source and size of each run.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = (usize, usize, usize)> {
        let extent = self.extent.joined(&[self.dst, self.src]);
        extent.rows().map(move |row| (self.dst.at(row), self.src.at(row), extent.width))
    }

    /// # Safety
    /// The host can read the source and write the destination.
    pub unsafe fn run_here(&self) {
        for (dst, src, size) in self.runs() {
            // SAFETY: the run lies within the box that the caller vouches for.
            unsafe { std::ptr::copy(src as *const u8, dst as *mut u8, size) };
        }
    }
}

impl Fill {
    pub fn zeros(address: usize, size: usize) -> Self {
        let extent = Extent::linear(size);
        Self { dst: Rows::dense(address, extent), pattern: Pattern { value: 0, bytes: 1 }, extent }
    }

    /// The address and size of each run.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let extent = self.extent.joined(&[self.dst]);
        extent.rows().map(move |row| (self.dst.at(row), extent.width))
    }

    /// # Safety
    /// The host can write the destination.
    pub unsafe fn run_here(&self) {
        let Pattern { value, bytes } = self.pattern;
        for (dst, size) in self.runs() {
            // SAFETY: the run lies within the box that the caller vouches for, and is aligned to the pattern.
            unsafe {
                match bytes {
                    1 => std::slice::from_raw_parts_mut(dst as *mut u8, size).fill(value as u8),
                    2 => std::slice::from_raw_parts_mut(dst as *mut u16, size / 2).fill(value as u16),
                    _ => std::slice::from_raw_parts_mut(dst as *mut u32, size / 4).fill(value),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(pitch: usize, slice_pitch: usize) -> Vec<(usize, usize, usize)> {
        let extent = Extent { width: 4, height: 2, depth: 2 };
        Copy {
            dst: Rows { address: 100, pitch, slice_pitch },
            src: Rows::dense(0, extent),
            extent,
            is_from_pageable: false,
        }
        .runs()
        .collect()
    }

    #[test]
    fn runs_are_as_long_as_the_gaps_allow() {
        assert_eq!(runs(4, 8), [(100, 0, 16)]);
        assert_eq!(runs(4, 20), [(100, 0, 8), (120, 8, 8)]);
        assert_eq!(runs(5, 10), [(100, 0, 4), (105, 4, 4), (110, 8, 4), (115, 12, 4)]);
    }

    #[test]
    fn a_span_that_overflows_is_refused() {
        let extent = Extent { width: 4, height: 3, depth: 1 };
        assert_eq!(Rows { address: 0, pitch: 10, slice_pitch: 0 }.span(extent), Some(24));
        assert_eq!(Rows { address: 0, pitch: usize::MAX, slice_pitch: 0 }.span(extent), None);
    }
}
