//! Rewrites a module for a driver that needs it. Each rewrite fails if the module is not one that the compiler could have
//! written.

mod by_address;
mod loads;
mod negations;
mod vectoriser;

pub use by_address::taking_an_address;
pub use loads::loading_once;
pub use vectoriser::ALREADY_VECTORS;

use crate::spirv::{HEADER_BYTES, instructions};
use ::spirv::Op;

/// Works around the faults of the compiler in Intel's CPU driver.
pub fn for_intel_cpu(module: &[u8]) -> Option<Vec<u8>> {
    let mut module = Module::read(module)?;
    vectoriser::keep_out(&mut module)?;
    if module.has_barrier() {
        negations::hide(&mut module)?;
    }
    Some(module.write())
}

/// The word of a module's header that is above all its ids.
const BOUND: usize = 3;

struct Module {
    header: Vec<u32>,
    all: Vec<(Op, Vec<u32>)>,
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

impl Module {
    fn read(bytes: &[u8]) -> Option<Self> {
        let all = instructions(bytes).map(|one| Some((Op::from_u32(one.opcode.into())?, words(one.operands))));
        Some(Self { header: words(bytes.get(..HEADER_BYTES)?), all: all.collect::<Option<_>>()? })
    }

    /// Takes ids that are not yet in use.
    fn ids<const COUNT: usize>(&mut self) -> Option<[u32; COUNT]> {
        let unused = self.header[BOUND];
        self.header[BOUND] = unused.checked_add(COUNT as u32)?;
        Some(std::array::from_fn(|at| unused + at as u32))
    }

    fn first(&self, op: Op) -> Option<usize> {
        self.all.iter().position(|one| one.0 == op)
    }

    fn has_barrier(&self) -> bool {
        self.first(Op::ControlBarrier).is_some()
    }

    fn write(self) -> Vec<u8> {
        let mut out = self.header;
        for (op, operands) in self.all {
            out.push((operands.len() as u32 + 1) << 16 | op as u32);
            out.extend(operands);
        }
        out.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
