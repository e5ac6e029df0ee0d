//! Adapts a module to a driver that repeats a load after a barrier, in place of saving its result.

use super::Module;
use ::spirv::{MemoryAccess, Op};

/// Makes every load volatile, if the module has a barrier.
pub fn loading_once(module: &[u8]) -> Option<Vec<u8>> {
    let mut module = Module::read(module)?;
    if module.has_barrier() {
        for (op, operands) in &mut module.all {
            if let (Op::Load, [_, _, _, access, ..]) = (op, &mut operands[..]) {
                *access |= MemoryAccess::VOLATILE.bits();
            }
        }
    }
    Some(module.write())
}
