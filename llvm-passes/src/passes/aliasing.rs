//! Forgets what C++'s types say about aliasing.
//!
//! Kernels often write an array as one type and read it as a wider one. That is undefined, but works on AMD's GPUs, whose
//! compiler has put the array in registers before it draws any conclusion. Here loops are unrolled later, and the writes
//! would be dropped as dead. Runs before any optimisation.

use super::Program;
use crate::Error;
use crate::ir::Value;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    for instruction in program.module.functions().into_iter().flat_map(Value::instructions) {
        ["tbaa", "tbaa.struct"].into_iter().for_each(|kind| instruction.remove_metadata(kind));
    }
    Ok(())
}
