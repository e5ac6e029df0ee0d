//! Tells which of a worker's loads and stores are the reloads and the spills that `carry` has made.

use super::gang_loops::Region;
use crate::ssa::*;
use crate::worker::scratch::Scratch;
use rustc_hash::FxHashSet;

pub struct Spills<'a> {
    pub scratch: Scratch<'a>,
    /// In each region, the address of the running gang's memory.
    memories: FxHashSet<Value>,
    gang_bytes: u32,
}

impl<'a> Spills<'a> {
    pub fn new(regions: &[Region], scratch: Scratch<'a>, gang_bytes: u32) -> Self {
        Self { scratch, memories: regions.iter().map(|region| region.cursor[0]).collect(), gang_bytes }
    }

    /// The offset in its gang's memory of the slot that an instruction reads or writes, if it does.
    pub fn slot(&self, function: &Function, inst: &Inst) -> Option<u64> {
        let address = *inst.args.first().filter(|_| inst.op.is_access())?;
        let offset = match (function.constant_term(address), self.scratch.spot(function, address)) {
            ((base, offset), _) if self.memories.contains(&base) => offset,
            (_, spot) => spot.filter(|spot| spot.is_in_gangs)?.offset as u64 % u64::from(self.gang_bytes),
        };
        (offset >= self.scratch.frame.saved_values.into()).then_some(offset)
    }
}
