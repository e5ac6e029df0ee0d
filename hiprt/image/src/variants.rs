//! Which launches and devices a kernel's variants suit.

use crate::launch::SUB_GROUP_SIZE;
use crate::{Form, Shapes, Variant, Warps, spirv};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormKind {
    Native,
    Block,
    Portable,
}

impl FormKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Block => "block",
            Self::Portable => "portable",
        }
    }
}

impl Shapes {
    pub const FLAT_UNIT: u32 = 32;

    pub fn contain(self, [x, y, z]: [u32; 3]) -> bool {
        match self {
            Self::Any => true,
            Self::Flat => x.is_multiple_of(Self::FLAT_UNIT) && y == 1 && z == 1,
            Self::Width(width) => x == width && z == 1,
        }
    }
}

impl Form {
    pub fn kind(self) -> FormKind {
        match self {
            Self::Native(_) => FormKind::Native,
            Self::Block(_) => FormKind::Block,
            Self::Portable(_) => FormKind::Portable,
        }
    }

    /// Whether this form can run blocks of the given shape.
    pub fn suits(&self, block: [u32; 3]) -> bool {
        match self {
            Form::Native(form) => match form.warps {
                Warps::Unseen => true,
                Warps::Full => block.iter().product::<u32>().is_multiple_of(SUB_GROUP_SIZE),
                Warps::AlongRows => block[0].is_multiple_of(SUB_GROUP_SIZE),
            },
            Form::Block(form) | Form::Portable(form) => !form.whole_rows || block[0].is_multiple_of(form.lanes),
        }
    }
}

impl Variant<'_> {
    /// The module for a device whose division and square root of floats are not correctly rounded: its one boolean
    /// specialisation constant, if it has that, is made true. OpenCL 2.1 has no call that sets one.
    pub fn for_rough_division(&self) -> Vec<u8> {
        const SPEC_CONSTANT_TRUE: u8 = 48;
        const SPEC_CONSTANT_FALSE: u16 = 49;
        let mut module = self.spirv.to_vec();
        for constant in spirv::instructions(&self.spirv).filter(|found| found.opcode == SPEC_CONSTANT_FALSE) {
            module[constant.at] = SPEC_CONSTANT_TRUE;
        }
        module
    }
}
