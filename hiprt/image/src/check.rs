//! Refuses an image whose numbers would take the loader or a launch out of bounds.

use crate::launch::{MAX_ARGUMENT_BYTES, MAX_SHARED_BYTES};
use crate::{Error, Image, Kernel};

pub fn require(holds: bool, part: &'static str) -> Result<(), Error> {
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
        for (place, function) in (0..).zip(&self.functions) {
            require(function.callees.iter().all(|&callee| callee < place), "a function's callee")?;
        }
        for (place, kernel) in self.kernels.iter().enumerate() {
            let is_same =
                |twin: &Kernel<'_>| (twin.function, twin.argument_bytes) == (kernel.function, kernel.argument_bytes);
            let is_sound = |twin| self.kernels[..place].get(twin as usize).is_some_and(is_same);
            require(kernel.twin.is_none_or(is_sound), "a kernel's twin")?;
        }
        self.kernels.iter().try_for_each(|kernel| kernel.check(self.functions.len()))
    }
}

impl Kernel<'_> {
    fn check(&self, functions: usize) -> Result<(), Error> {
        require((self.function as usize) < functions, "a kernel's function")?;
        require(self.shared_bytes <= MAX_SHARED_BYTES, "the size of a kernel's shared memory")?;
        require(self.argument_bytes <= MAX_ARGUMENT_BYTES, "the size of a kernel's arguments")?;
        for argument in &self.arguments {
            let inside = fits(argument.offset.into(), argument.size.into(), self.argument_bytes.into());
            require(inside, "an argument's place")?;
        }
        Ok(())
    }
}
