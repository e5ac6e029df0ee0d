//! Refuses an image whose numbers would take the loader or a launch out of bounds.

use crate::launch::{MAX_ARGUMENT_BYTES, MAX_THREADS};
use crate::{Error, Form, Image, Kernel, spirv};

fn require(holds: bool, part: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Unsound(part)) }
}

fn fits(offset: u64, size: u64, limit: u64) -> bool {
    offset.checked_add(size).is_some_and(|end| end <= limit)
}

impl Image<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let arena = &self.arena;
        require(matches!(self.warp_size, 32 | 64), "the width of a warp")?;
        require(arena.alignment.max(1).is_power_of_two(), "the variables' alignment")?;
        for variable in &arena.variables {
            let holds_its_value = variable.initial.len() as u64 <= variable.size;
            require(holds_its_value && fits(variable.offset, variable.size, arena.size), "a variable's place")?;
        }
        require(arena.relocations.iter().all(|&offset| fits(offset, 8, arena.size)), "a pointer's place")?;
        self.kernels.iter().try_for_each(Kernel::check)
    }
}

impl Kernel<'_> {
    fn check(&self) -> Result<(), Error> {
        require(self.argument_bytes <= MAX_ARGUMENT_BYTES, "the size of a kernel's arguments")?;
        for argument in &self.arguments {
            let inside = fits(argument.offset.into(), argument.size.into(), self.argument_bytes.into());
            require(inside, "an argument's place")?;
        }
        for variant in &self.variants {
            require(variant.spirv.starts_with(&spirv::MAGIC) && variant.spirv.len() % 4 == 0, "a kernel's SPIR-V")?;
            if let Form::Block(form) | Form::Portable(form) = variant.form {
                require((1..=MAX_THREADS).contains(&form.lanes), "the width of a gang")?;
            }
        }
        Ok(())
    }
}
