//! A kernel's builds on one device: one for each form and shape of block that launches have needed.

use super::cache::Outcome;
use super::known::Place;
use crate::Result;
use rosehip_codegen::{BlockShape, Layout};
use rosehip_image::{Dialect, FormKind};
use std::sync::OnceLock;

/// So many shapes get code of their own. Later ones share that of their class.
const EXACT_SHAPES: usize = 3;

/// A list that only grows, so that a launch finds its code without a lock.
#[derive(Default)]
pub struct Builds(OnceLock<Box<Build>>);

/// What a launch chooses of a target, beside the shape.
#[derive(Clone, Copy, PartialEq)]
pub struct Variant {
    pub form: FormKind,
    pub layout: Layout,
    pub textures: Place,
    pub grants: Place,
    pub fusable_axes: [bool; 3],
}

impl Variant {
    /// For a form that has no layout.
    pub fn of(form: FormKind) -> Self {
        Self { form, layout: Layout::USUAL, textures: None, grants: None, fusable_axes: [false; 3] }
    }
}

struct Build {
    variant: Variant,
    shape: BlockShape,
    /// Only threads that need the same build wait for it.
    outcome: OnceLock<Result<Outcome>>,
    rest: Builds,
}

/// Any other length of a single row is likely to come from a program's input, and each new input would cost a build.
fn is_usual(block: [u32; 3]) -> bool {
    let shape = BlockShape::Exactly(block);
    block == [1; 3] || shape.holds(16) || !shape.is_flat()
}

impl Builds {
    #[inline]
    pub fn find(
        &self,
        variant: Variant,
        block: [u32; 3],
        dialect: Dialect,
        build: impl FnOnce(BlockShape) -> Result<Outcome>,
    ) -> Result<&Outcome> {
        let exact = BlockShape::Exactly(block);
        let mut exact_shapes = 0;
        let mut list = self;
        loop {
            let next = list.0.get_or_init(|| {
                // A shader's work-groups have one size.
                let is_exact = dialect == Dialect::Vulkan
                    || exact_shapes < EXACT_SHAPES && (is_usual(block) || variant.fusable_axes.contains(&true));
                let shape = if is_exact { exact } else { BlockShape::class_of(block) };
                Box::new(Build { variant, shape, outcome: OnceLock::new(), rest: Self::default() })
            });
            if next.variant == variant && (next.shape == exact || next.shape == BlockShape::class_of(block)) {
                return next.outcome.get_or_init(|| build(next.shape)).as_ref().map_err(Clone::clone);
            }
            exact_shapes += usize::from(next.variant == variant && matches!(next.shape, BlockShape::Exactly(_)));
            list = &next.rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_usual_shapes_get_code_of_their_own() {
        let builds = Builds::default();
        let mut built = Vec::new();
        for width in [64, 100, 64, 101, 128, 256, 512, 1024, 128] {
            let build = |shape| {
                built.push(shape);
                Ok(Outcome::Refused(String::new()))
            };
            assert!(builds.find(Variant::of(FormKind::Native), [width, 1, 1], Dialect::OpenCl, build).is_ok());
        }
        let exactly = |width| BlockShape::Exactly([width, 1, 1]);
        let odd = BlockShape::Class { row_unit: 1, unit: 1, is_flat: true };
        assert_eq!(built, [exactly(64), odd, exactly(128), exactly(256), BlockShape::USUAL]);
    }
}
