//! Lets the lanes of one warp contend for a lock.
//!
//! In `while (atomicCAS(lock, 0, 1)); work(); atomicExch(lock, 0);` the lane that wins would wait after the loop for
//! the others, which wait for it. This pass moves the critical section into the loop, so that each round's winners run
//! it and release their locks before the losers try again. All meet after the release.
//!
//! A program that AMD's GPUs can run never has two lanes of a warp at one lock, and could tell only if lanes that hold
//! different locks relied on lockstep. So a section with a barrier or a warp operation is left alone, as is a lock of
//! which each lane plainly has its own.

use super::canonical;
use crate::BlockShape;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::analysis::waits::{self, Wait};
use crate::ssa::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// How many instructions back two addresses are compared.
const DEPTH: u32 = 8;

/// The blocks of a loop and of its critical section. Each that releases the lock has the position of that.
struct Section {
    header: BlockId,
    blocks: BTreeMap<BlockId, Option<usize>>,
}

pub fn run(function: &mut Function, warp_size: u32, block: BlockShape) {
    // A section may hold another lock's, which then goes first.
    loop {
        let sections = sections(function, warp_size, block);
        if sections.is_empty() {
            return;
        }
        sections.into_iter().for_each(|section| enclose(function, section));
        canonical::run(function);
    }
}

/// Sections that share no block.
fn sections(function: &Function, warp_size: u32, block: BlockShape) -> Vec<Section> {
    let regions = Regions::new(function);
    let mut waits = waits::find(function, &regions);
    waits.retain(|wait| wait.attempts(function).next().is_some());
    if waits.is_empty() {
        return Vec::new();
    }
    let private_steps = &vec![1; function.privates.len()];
    let divergence = Divergence::new(function, &regions, &Group::gang(warp_size, block, private_steps));
    let may_contend = |&attempt: &Value| {
        divergence.shape(function, function[attempt].args[0]).stride().is_none_or(|stride| stride.step == 0)
    };
    let used = function.used();
    let mut taken = FxHashSet::default();
    let mut found = Vec::new();
    for wait in waits.iter().rev() {
        let of_attempt = |attempt| {
            section(function, &regions, wait, |value| !used[value.index()] && releases(function, value, attempt))
        };
        let Some(section) = wait.attempts(function).filter(may_contend).find_map(of_attempt) else { continue };
        if section.blocks.keys().all(|block| !taken.contains(block)) {
            taken.extend(section.blocks.keys().copied());
            found.push(section);
        }
    }
    found
}

/// Whether an instruction may undo a successful attempt.
fn releases(function: &Function, value: Value, attempt: Value) -> bool {
    let (inst, attempt) = (&function[value], &function[attempt]);
    if !inst.op.writes() || !is_same(function, inst.args[0], attempt.args[0], DEPTH) {
        return false;
    }
    let is_arithmetic =
        matches!(inst.op, Op::Atomic(Atomic { update: Update::Add | Update::Sub | Update::And | Update::Xor, .. }));
    let expected = attempt.args.get(2);
    is_arithmetic || expected.is_none_or(|&free| is_same(function, inst.args[1], free, DEPTH))
}

/// Whether two values are computed in the same way. A pointer to a lock is often read again after each atomic.
fn is_same(function: &Function, first: Value, second: Value, depth: u32) -> bool {
    let (one, other) = (&function[first], &function[second]);
    let is_plain = one.is_repeatable() || matches!(one.op, Op::Load(_));
    let operands_match = || one.args.iter().zip(&other.args).all(|(&a, &b)| is_same(function, a, b, depth - 1));
    first == second || depth > 0 && is_plain && one.op == other.op && one.ty == other.ty && operands_match()
}

fn section(function: &Function, regions: &Regions, wait: &Wait, is_release: impl Fn(Value) -> bool) -> Option<Section> {
    let region = &regions.all[wait.region];
    let header = region.header();
    if function.values_in(&region.blocks).any(&is_release) {
        return None;
    }
    // The blocks from the loop's exits to the first release on each path, within one round of the loop round it.
    let is_near = |block| regions.cfg.dominates(header, block) && regions.contains(regions.parent(wait.region), block);
    let mut ahead = BTreeMap::new();
    let mut pending = region.exits.clone();
    while let Some(block) = pending.pop() {
        if is_near(block) && !ahead.contains_key(&block) {
            let release = function[block].insts.iter().position(|&value| is_release(value));
            ahead.insert(block, release);
            pending.extend(function[block].end.successors().into_iter().filter(|_| release.is_none()));
        }
    }
    // Of those, the ones that lead to a release. Each must be entered only from the loop or from another of them.
    let mut blocks: BTreeMap<_, _> = region.blocks.iter().map(|&block| (block, None)).collect();
    let mut pending: Vec<_> = ahead.iter().filter(|(_, release)| release.is_some()).map(|(&block, _)| block).collect();
    (!pending.is_empty()).then_some(())?;
    while let Some(block) = pending.pop() {
        if blocks.contains_key(&block) {
            continue;
        }
        let release = *ahead.get(&block)?;
        let sources = regions.cfg.predecessors(block);
        let before_release = &function[block].insts[..release.unwrap_or(function[block].insts.len())];
        let meets = |&value: &Value| function[value].op == Op::Barrier || function[value].op.is_warp_operation();
        if before_release.iter().any(meets) || sources.iter().any(|from| matches!(ahead.get(from), Some(Some(_)))) {
            return None;
        }
        blocks.insert(block, release);
        pending.extend(sources);
    }
    Some(Section { header, blocks })
}

/// Sends the loop's way round, and every way out of the section, through one new latch.
fn enclose(function: &mut Function, Section { header, blocks }: Section) {
    let mut edges = Vec::new();
    for (&block, release) in &blocks {
        if let Some(at) = release {
            function.split_block(block, at + 1);
        }
        let leaving =
            function[block].end.successors().into_iter().filter(|to| *to == header || !blocks.contains_key(to));
        edges.extend(leaving.map(|to| (block, to)));
    }
    function.funnel(&edges);
}
