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
use ::spirv::{MemoryAccess, Op, StorageClass};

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

    fn operands_of(&self, op: Op) -> impl Iterator<Item = &[u32]> {
        self.all.iter().filter(move |one| one.0 == op).map(|one| &one.1[..])
    }

    /// Gives each function a variable, and loads it before each instruction that `wants` it.
    fn load_volatile(&mut self, ty: u32, mut wants: impl FnMut(Op, &[u32]) -> bool) -> Option<()> {
        let ([pointer, mut variable], class) = (self.ids()?, StorageClass::Function as u32);
        let (code, mut is_new_function) = (self.all.split_off(self.first(Op::Function)?), false);
        self.all.push((Op::TypePointer, vec![pointer, class, ty]));
        for (op, operands) in code {
            if wants(op, &operands) {
                let [loaded] = self.ids()?;
                self.all.push((Op::Load, vec![ty, loaded, variable, MemoryAccess::VOLATILE.bits()]));
            }
            self.all.push((op, operands));
            is_new_function |= op == Op::Function;
            if op == Op::Label && std::mem::take(&mut is_new_function) {
                [variable] = self.ids()?;
                self.all.push((Op::Variable, vec![pointer, variable, class]));
            }
        }
        Some(())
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
