//! Distributes a loop whose accumulators outnumber the CPU's registers.
//!
//! A kernel that is tiled for a GPU's registers keeps dozens of sums in each thread, and a gang needs several vectors for each.
//! In one loop, every update would be a load and a store. So the sums are dealt into *groups* that fit, and each group gets a
//! loop of its own. That is sound because the loop writes no memory, and its exit depends on none.
//!
//! What several groups need is worked out again in each. If that is dear and the rounds are few, it is *expanded* instead:
//! a first loop puts each round's value in a private array.

mod copies;
mod groups;

use super::cpu::Cpu;
use crate::analysis::patterns::Patterns;
use crate::analysis::shape::Group;
use crate::analysis::strides::stepping;
use crate::analysis::{Analysed, counted};
use crate::gang::Shaped;
use crate::passes::canonical;
use crate::ssa::*;
use crate::worker::frame::Frame;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The search takes quadratic time in a loop's length.
const LONGEST_LOOP: usize = 1500;
const FEWEST_ROUNDS: usize = 4;

type Values = BTreeSet<Value>;

/// A loop of one block.
struct Loop<'a> {
    source: &'a Shaped,
    patterns: &'a Patterns,
    cpu: Cpu,
    block: BlockId,
    entry: BlockId,
    exit: BlockId,
    condition: Value,
    body: Values,
    /// The phis other than counters.
    accumulators: Values,
    /// Those that the groups load from arrays.
    expanded: Values,
    rounds: Option<usize>,
}

/// Gives nothing if no loop gains. One that has any of the `meetings` keeps the order of its accesses.
pub fn run(thread: &Analysed, lanes: u32, cpu: Cpu, meetings: &FxHashSet<Value>) -> Option<Function> {
    let crowded = Crowded::find(thread, lanes, cpu)?;
    let plans = Vec::from_iter(crowded.plans(meetings));
    let mut function = (!plans.is_empty()).then(|| thread.function.clone())?;
    function.edit(|b| plans.iter().for_each(|(own, groups)| own.write(b, groups)));
    canonical::run(&mut function);
    Some(function)
}

/// Whether [`run`] would change anything.
pub fn gains(thread: &Analysed, lanes: u32, cpu: Cpu, meetings: &FxHashSet<Value>) -> bool {
    Crowded::find(thread, lanes, cpu).is_some_and(|crowded| crowded.plans(meetings).next().is_some())
}

/// A kernel's loops of one block whose phis outnumber the registers.
struct Crowded {
    source: Shaped,
    patterns: Patterns,
    cpu: Cpu,
    blocks: Vec<BlockId>,
}

impl Crowded {
    fn find(thread: &Analysed, lanes: u32, cpu: Cpu) -> Option<Self> {
        let is_crowded = |block: BlockId| {
            let bytes: u32 = thread.function.phis(block).map(|phi| thread.function[phi].ty.bytes() * lanes).sum();
            bytes > room(cpu) * cpu.register_bytes()
        };
        let loops = thread.regions.loops().filter(|(_, own)| own.blocks.len() == 1 && is_crowded(own.header()));
        let blocks = Some(Vec::from_iter(loops.map(|(_, own)| own.header()))).filter(|all| !all.is_empty())?;

        let mut framed = thread.function.clone();
        let frame = Frame::new(&mut framed, lanes, thread.setting.parameter_bytes);
        let mut source = Shaped::new(framed, &Group::gang(lanes, thread.setting.shape, &frame.private_steps));
        let patterns = Patterns::new(&source, thread.setting.shape);
        // The frame has scaled the offsets into private arrays, and will do so again. Every value keeps its number.
        source.function = thread.function.clone();
        Some(Self { source, patterns, cpu, blocks })
    }

    fn plans(&self, meetings: &FxHashSet<Value>) -> impl Iterator<Item = (Loop<'_>, Vec<Values>)> {
        self.blocks.iter().filter_map(|&block| Loop::find(self, block, meetings)?.plan())
    }
}

/// The registers that a group's accumulators may fill. With AVX2, three quarters leave a driver too few for the operands.
fn room(cpu: Cpu) -> u32 {
    cpu.registers() / 2
}

impl<'a> Loop<'a> {
    fn find(crowded: &'a Crowded, block: BlockId, meetings: &FxHashSet<Value>) -> Option<Self> {
        let &Crowded { ref source, ref patterns, cpu, .. } = crowded;
        let Shaped { function, regions, .. } = source;
        let End::Branch(condition, yes, no) = function[block].end else { return None };
        let exit = if yes == block { no } else { yes };
        let &[first, second] = regions.cfg.predecessors(block) else { return None };
        let entry = if first == block { second } else { first };
        let body: Values = function[block].insts.iter().copied().collect();
        let only_reads = |value: &Value| {
            let inst = &source[*value];
            inst.is_phi() || inst.is_plain() && !inst.op.writes() && !meetings.contains(value)
        };
        let stands_alone = regions.cfg.latches(exit).next().is_none();
        (stands_alone && body.len() <= LONGEST_LOOP && body.iter().all(only_reads)).then_some(())?;
        let is_counter = |phi: Value| {
            source.stride(phi).is_some()
                || stepping(function, phi, block).is_some_and(|(_, step)| !body.contains(&step))
        };
        let accumulators = function.phis(block).filter(|&phi| !is_counter(phi)).collect();
        let rounds = counted::rounds(function, regions, regions.innermost(block));
        let found = Self {
            source,
            patterns,
            cpu,
            block,
            entry,
            exit,
            condition,
            body,
            accumulators,
            expanded: Values::new(),
            rounds,
        };

        let results: Values = function.phis(block).map(|phi| found.next(phi)).collect();
        let mut leaving = function.phis(exit).map(|phi| function[phi].operand_from(block));
        let leaves_results = leaving.all(|value| results.contains(&value) || !found.body.contains(&value));
        let is_counted = !found.slice([condition]).iter().any(|&value| found.is_data(value));
        (leaves_results && is_counted && rounds.is_none_or(|rounds| rounds >= FEWEST_ROUNDS)).then_some(found)
    }

    fn next(&self, phi: Value) -> Value {
        self.source[phi].operand_from(self.block)
    }

    fn is_data(&self, value: Value) -> bool {
        self.source[value].op.is_access() || self.accumulators.contains(&value)
    }

    /// All of the loop that these values need, as far back as the expanded ones.
    fn slice(&self, roots: impl IntoIterator<Item = Value>) -> Values {
        let (mut found, mut pending) = (Values::new(), Vec::from_iter(roots));
        while let Some(value) = pending.pop() {
            if self.body.contains(&value) && found.insert(value) && !self.expanded.contains(&value) {
                pending.extend(&self.source[value].args);
            }
        }
        found
    }
}
