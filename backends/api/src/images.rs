//! The driver's images, which kernels sample. Each holds a copy of some dense device memory.

use rosehip_image::sampling::{ImageType, Sampler};
use std::any::Any;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct ImageLayout {
    pub ty: ImageType,
    /// In texels. The last counts slices or layers.
    pub extent: [usize; 3],
}

/// Dropping one must wait for the work that uses it.
pub trait Image: Any + Send + Sync {
    fn can_filter(&self) -> bool {
        true
    }
}

/// A kernel's argument. Its code has the sampler built in, except in a shader.
#[derive(Clone)]
pub struct Sampled {
    pub image: Arc<dyn Image>,
    pub sampler: Sampler,
}

/// A box of an image, and the address from which its texels follow with no gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub src: usize,
    pub origin: [usize; 3],
    pub extent: [usize; 3],
}

impl ImageLayout {
    pub fn bytes(&self) -> usize {
        self.ty.texel_bytes() * self.extent.iter().product::<usize>()
    }

    /// The patches that cover runs of the memory at `start`, of which the image is a copy.
    pub fn patches(&self, start: usize, runs: impl Iterator<Item = (usize, usize)>) -> Vec<Patch> {
        let (texel, [width, height, _]) = (self.ty.texel_bytes(), self.extent);
        let mut patches = Vec::new();
        for (address, size) in runs {
            let (mut next, end) = ((address - start) / texel, (address - start + size).div_ceil(texel));
            while next < end {
                let (origin, left) = ([next % width, next / width % height, next / width / height], end - next);
                let extent = match origin {
                    [0, 0, _] if left >= width * height => [width, height, left / width / height],
                    [0, y, _] if left >= width => [width, (left / width).min(height - y), 1],
                    [x, ..] => [left.min(width - x), 1, 1],
                };
                patches.push(Patch { src: start + next * texel, origin, extent });
                next += extent.iter().product::<usize>();
            }
        }
        patches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rosehip_image::sampling::{Channel, Shape};

    #[test]
    fn a_run_becomes_the_fewest_boxes_of_whole_texels() {
        let ty = ImageType { shape: Shape::Volume, channel: Channel::Unorm8, channels: 2 };
        let boxes = |offset: usize, size| {
            let patches = ImageLayout { ty, extent: [4, 3, 5] }.patches(1000, [(1000 + offset, size)].into_iter());
            Vec::from_iter(patches.iter().map(|patch| (patch.src, patch.origin, patch.extent)))
        };
        assert_eq!(boxes(0, 120), [(1000, [0, 0, 0], [4, 3, 5])]);
        assert_eq!(boxes(11, 2), [(1010, [1, 1, 0], [2, 1, 1])]);
        let ragged = [
            (1006, [3, 0, 0], [1, 1, 1]),
            (1008, [0, 1, 0], [4, 2, 1]),
            (1024, [0, 0, 1], [4, 3, 2]),
            (1072, [0, 0, 3], [4, 1, 1]),
            (1080, [0, 1, 3], [2, 1, 1]),
        ];
        assert_eq!(boxes(6, 78), ragged);
    }
}
