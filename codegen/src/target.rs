//! What a kernel is lowered for.

use crate::ssa::Type;
use rosehip_image::checks::Checks;
use rosehip_image::launch::{Header, LEAST_STACK_BYTES, MAX_SHARED_BYTES};
use rosehip_image::premises::Grants;
use rosehip_image::sampling::{MAX_IMAGES, Sampling};
use rosehip_image::{Dialect, Features, FormKind, Shuffles, SubGroups, Workarounds};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Target {
    pub dialect: Dialect,
    pub form: FormKind,
    pub shape: BlockShape,
    pub layout: Layout,
    pub features: Features,
    pub workarounds: Workarounds,
    /// The size of the last level of cache, or zero if that is not known.
    pub cache_bytes: u32,
    /// The size of a vector register, or zero if that is not known.
    pub register_bytes: u32,
    /// Only the block form can have those that need shadows.
    pub checks: Checks,
    pub textures: Textures,
    pub grants: Grants,
    /// See [`Tiles::fusable_axes`](rosehip_image::Tiles::fusable_axes). If there are any, the block form refuses a kernel
    /// whose blocks it would not fuse, so that its launches all share one build.
    pub fusable_axes: [bool; 3],
    /// For tests: picks among the tiles that are possible, whatever they cost.
    pub forced_tiles: Option<u8>,
}

/// The first few textures among a launch's arguments.
pub type Textures = [Option<KnownTexture>; MAX_IMAGES];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct KnownTexture {
    /// Of its handle, among the arguments.
    pub offset: u32,
    pub modes: u32,
    /// If there is one, the kernel takes the texture's image. Only the native and portable forms can.
    pub sampling: Option<Sampling>,
}

impl KnownTexture {
    pub(crate) fn in_parameter(&self) -> usize {
        size_of::<Header>() + self.offset as usize
    }
}

/// Where the portable form may put a block. The native form takes notice only in a shader, and only of the sizes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Layout {
    pub sub_groups: SubGroups,
    /// If a kernel's static variables need more local memory than this, all its shared memory goes to scratch memory.
    pub local_bytes: u32,
    /// The most dynamic shared memory that a shader's launches have. OpenCL is told at each launch, and has zero here.
    pub dynamic_bytes: u32,
    /// The size of each stack for recursion, in any form.
    pub stack_bytes: u32,
    /// A work-group may have a work-item for each thread, which suits lanes that contend for a lock.
    pub may_part_lanes: bool,
}

impl Layout {
    /// That of Intel's GPUs.
    pub const USUAL: Self = Self {
        sub_groups: SubGroups { width: 32, shuffles: Shuffles::Intel, is_required: true },
        local_bytes: MAX_SHARED_BYTES,
        dynamic_bytes: 0,
        stack_bytes: LEAST_STACK_BYTES,
        may_part_lanes: true,
    };
}

/// What is known of the blocks that the code will run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum BlockShape {
    Exactly([u32; 3]),
    /// Any block whose rows are a multiple of `row_unit` threads, and which is itself a multiple of `unit`.
    Class {
        row_unit: u32,
        unit: u32,
        is_flat: bool,
    },
}

impl BlockShape {
    pub const ANY: Self = Self::Class { row_unit: 1, unit: 1, is_flat: false };
    /// The class of the blocks that most programs use.
    pub const USUAL: Self = Self::Class { row_unit: 64, unit: 64, is_flat: true };

    /// The narrowest class that holds a block. There are few, since they tell only what gangs and warps can use.
    pub fn class_of(size: [u32; 3]) -> Self {
        let exact = Self::Exactly(size);
        let row_unit = [64, 32, 16].into_iter().find(|&lanes| exact.rows_hold(lanes)).unwrap_or(1);
        let unit = if exact.holds(32) { row_unit.max(32) } else { row_unit };
        Self::Class { row_unit, unit, is_flat: exact.is_flat() }
    }

    /// The block's size along an axis, if that is known.
    pub fn size(self, axis: usize) -> Option<u32> {
        match self {
            Self::Exactly(size) => Some(size[axis]),
            Self::Class { is_flat, .. } => (is_flat && axis > 0).then_some(1),
        }
    }

    pub fn threads(self) -> Option<u32> {
        (0..3).map(|axis| self.size(axis)).product()
    }

    /// Whether the block is one row.
    pub fn is_flat(self) -> bool {
        self.size(1) == Some(1) && self.size(2) == Some(1)
    }

    /// A number that divides the length of a row.
    pub fn row_unit(self) -> u32 {
        match self {
            Self::Exactly([row_unit, ..]) | Self::Class { row_unit, .. } => row_unit,
        }
    }

    /// Whether each row is a whole number of gangs.
    pub fn rows_hold(self, lanes: u32) -> bool {
        self.row_unit().is_multiple_of(lanes)
    }

    /// The block's width, if each gang is whole rows of one plane.
    pub fn width_of_whole_rows(self, lanes: u32) -> Option<u32> {
        let Self::Exactly([width, height, _]) = self else { return None };
        (lanes.is_multiple_of(width) && (width * height).is_multiple_of(lanes)).then_some(width)
    }

    /// In such a gang, each lane's index along an axis less that of lane 0.
    pub(crate) fn pattern_of_indices(self, lanes: u32, axis: u8) -> Option<Vec<u64>> {
        let width = self.width_of_whole_rows(lanes)?;
        Some((0..lanes).map(|lane| [lane % width, lane / width, 0][usize::from(axis)].into()).collect())
    }

    /// Whether the block is a whole number of gangs.
    pub fn holds(self, lanes: u32) -> bool {
        match self {
            Self::Exactly(size) => size.iter().product::<u32>().is_multiple_of(lanes),
            Self::Class { unit, .. } => unit.is_multiple_of(lanes),
        }
    }

    /// Whether no gang spans two rows.
    pub fn is_along_rows(self, lanes: u32) -> bool {
        self.is_flat() || self.rows_hold(lanes)
    }
}

impl Target {
    /// A device with no faults, and no feature that needs an extension of SPIR-V.
    pub fn new(form: FormKind, shape: BlockShape) -> Self {
        Self {
            dialect: Dialect::OpenCl,
            form,
            shape,
            layout: Layout::USUAL,
            features: Features::DOUBLE | Features::ATOMICS_64,
            workarounds: Workarounds::empty(),
            cache_bytes: 0,
            register_bytes: 0,
            checks: Checks::empty(),
            textures: Textures::default(),
            grants: Grants::default(),
            fusable_axes: [false; 3],
            forced_tiles: None,
        }
    }

    /// The textures whose images the kernel takes, in order.
    pub fn images(&self) -> impl Iterator<Item = (&KnownTexture, Sampling)> {
        self.textures.iter().flatten().filter_map(|texture| Some((texture, texture.sampling?)))
    }

    pub(crate) fn calls_intrinsics(&self) -> bool {
        self.form == FormKind::Block && self.features.contains(Features::INTRINSICS)
    }

    /// PoCL's library converts half a vector at a time, and a scalar in integer arithmetic.
    pub(crate) fn converts_halves_by_intrinsics(&self) -> bool {
        self.calls_intrinsics() && self.features & (Features::AVX_512 | Features::HALF) == Features::AVX_512
    }

    /// Whether `fma` of this type can be left as it is. Where doubles are in software, their routine is fused.
    pub(crate) fn fuses(&self, ty: Type) -> bool {
        self.dialect != Dialect::Vulkan
            || match ty {
                Type::F32 => !self.has(Workarounds::UNFUSED_FMA),
                _ => !self.has(Workarounds::UNFUSED_DOUBLE_FMA) || !self.features.contains(Features::DOUBLE),
            }
    }

    pub(crate) fn has(&self, fault: Workarounds) -> bool {
        self.workarounds.contains(fault)
    }
}
