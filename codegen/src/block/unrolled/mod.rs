//! Unrolls a barrier region's loop over gangs, where that makes the address of each of its accesses a constant.
//!
//! Such are the steps of a tree in shared memory. With the gang's place known, its masks are constants, and a gang with no
//! active lane has no code. `forwarding` can then keep the tree, and what the regions spill, in registers.
//!
//! One gang may make other accesses too, as the first does that stores a result. Their code is long, but is then not repeated.

mod by_lines;
mod reloads;

use super::gang_loops::Region;
use super::spills::Spills;
use crate::ssa::*;
use crate::worker::scratch::Scratch;
use reloads::Reloads;

/// The most work that one region may become, once it has been folded.
const LONGEST: usize = 500;
/// The most that is copied in all, whether or not it is kept.
const ROOM: usize = 6000;

struct Unroller<'a> {
    source: &'a Function,
    rounds: Rounds<'a>,
    reloads: Reloads<'a>,
    scratch: Scratch<'a>,
    room: usize,
}

/// Gives nothing if it unrolls none. A value that is used after its region is the last gang's, as it was in the loop.
pub fn run(source: &Function, regions: &[Region], spills: &Spills<'_>) -> Option<Function> {
    let (rounds, reloads) = (Rounds::new(source), Reloads::new(source, regions, spills));
    let mut unroller = Unroller { source, rounds, reloads, scratch: spills.scratch, room: ROOM };
    for value in source.values().filter(|&value| source[value].op == Op::Copy) {
        // Such is the size of a gang's memory.
        if source.constant(source[value].args[0]).is_some() {
            unroller.rounds.set(value, source[value].args[0]);
        }
    }
    let mut function = source.clone();
    let count = function.edit(|b| regions.iter().filter(|region| unroller.region(b, region).is_some()).count());
    function.replace_operands(|value| unroller.rounds.latest(value));
    (count > 0).then_some(function)
}

impl Unroller<'_> {
    fn region(&mut self, b: &mut Builder, region: &Region) -> Option<()> {
        let (source, others) = (self.source, self.body(region)?);
        let old_blocks = b.function.block_count();
        let start = b.add_block();
        b.switch_to(start);
        let body = [&[region.header], &others[..]].concat();
        let is_kept = self.copy_gangs(b, region, &others).is_some();
        let dropped = if is_kept {
            b.end(End::Jump(region.after));
            b.function.redirect(region.first, region.header, start);
            body
        } else {
            source.values_in(&body).for_each(|value| self.rounds.set(value, value));
            b.function.blocks_from(old_blocks).collect()
        };
        dropped.into_iter().for_each(|block| b.function[block] = Block::default());
        is_kept.then_some(())
    }

    /// The blocks of the loop over gangs but for its header, if they hold no other loop.
    fn body(&self, region: &Region) -> Option<Vec<BlockId>> {
        (!region.suspends && self.room > 0).then_some(())?;
        let cfg = self.rounds.cfg();
        let blocks = &cfg.order[cfg.place(region.header) + 1..=cfg.place(region.latch)];
        blocks.iter().all(|&block| cfg.latches(block).next().is_none()).then(|| blocks.to_vec())
    }

    /// Gives nothing as soon as the copies prove too long, or no use.
    fn copy_gangs(&mut self, b: &mut Builder, region: &Region, others: &[BlockId]) -> Option<()> {
        let source = self.source;
        let End::Branch(again, ..) = source[region.latch].end else { return None };
        let (mut from, mut length, mut unresolved) = (region.first, 0, 0);
        loop {
            let next = |phi: Value| (phi, self.rounds.latest(source[phi].operand_from(from)));
            for (phi, value) in Vec::from_iter(source.phis(region.header).map(next)) {
                self.rounds.set(phi, value);
            }
            let (start, old_blocks) = (b.go_on(), b.function.block_count());
            self.reloads.enter(b, region, from);
            let mut copy = |b: &mut Builder, inst: Inst| {
                let simpler = self.reloads.constant(b, &inst).or_else(|| by_lines::access(b, self.scratch, &inst));
                simpler.unwrap_or_else(|| b.copy(inst))
            };
            self.rounds.append(b, region.header, others, &mut copy);

            let function = &b.function;
            let blocks = Vec::from_iter([start].into_iter().chain(function.blocks_from(old_blocks)));
            let insts = || function.values_in(&blocks).map(|value| &function[value]);
            let work = insts().filter(|inst| is_work(inst)).count();
            (length, self.room, from) = (length + work, self.room.saturating_sub(work + 1), region.latch);
            unresolved += usize::from(!insts().all(|inst| self.is_resolved(function, inst)));
            (length <= LONGEST && unresolved <= 1).then_some(())?;
            if function.constant(self.rounds.latest(again))? == 0 {
                return Some(());
            }
        }
    }

    /// Whether an instruction touches no memory, or only a known place in scratch memory.
    fn is_resolved(&self, function: &Function, inst: &Inst) -> bool {
        match inst.op {
            Op::Load(_) | Op::Store(_) => self.scratch.spot(function, inst.args[0]).is_some(),
            Op::Phi(_) | Op::Unlikely => true,
            _ => inst.is_repeatable(),
        }
    }
}

/// Scalar integers are mostly addresses, which take no instruction.
fn is_work(inst: &Inst) -> bool {
    inst.ty.lanes > 1 || !inst.ty.is_integer() || !inst.is_repeatable()
}
