//! Asks early for the global memory that a gang will use in a later round, or in a later block.
//!
//! A kernel whose gangs stop for each other touches memory in short bursts and far apart, which a CPU does not foresee.
//! One that only streams has too many instructions between its loads for the CPU to keep enough of them in flight.

use super::accesses::contiguous_step;
use super::counters::Counter;
use super::streams::Streams;
use crate::analysis::regions::OUTERMOST;
use crate::analysis::strides::stepping;
use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rosehip_image::WorkerForm;
use rosehip_image::launch::Header;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// How many instructions back an address is followed.
const DEPTH: u32 = 12;
/// A round of a grid-stride loop may take less time than a read of memory.
const STRIDES_AHEAD: u64 = 2;
/// So may a block. These are the worker's own, so where workers take single blocks in turn, they lie further on.
const BLOCKS_AHEAD: u64 = 2;
/// The least distance in a kernel that only streams. A tile's rows would evict each other before they were used.
const BYTES_AHEAD: u64 = 2048;

/// Guesses how much a strided value grows before the same gang comes here again.
struct Drift<'a> {
    source: &'a Shaped,
    homes: &'a [Option<BlockId>],
    /// The innermost loop in whose every round the other gangs run too. With none, the gang returns in the next block.
    shared_loop: Option<usize>,
}

pub fn insert(source: &Shaped, streams: &Streams<'_>, form: WorkerForm) -> Function {
    let Shaped { regions, .. } = source;
    let homes = &source.function.homes();
    let rounds_ahead = rounds_ahead(source);
    let counter = |(region, &ahead): (usize, &u64)| (ahead > 0).then(|| Counter::of(source, homes, region))?;
    let counters: Vec<_> = rounds_ahead.iter().enumerate().map(counter).collect();
    // Where each address was last asked for, since the other gangs ran.
    let mut asked = FxHashMap::default();
    let mut function = source.function.clone();
    function.expand_values(|b, value| {
        let inst = &source[value];
        if inst.op.lets_others_run() {
            asked.clear();
        }
        let bytes = contiguous_bytes(source, inst)?;
        let home = homes[value.index()].filter(|&home| form.suspends || regions.innermost(home) == OUTERMOST)?;
        let near = without_small_offsets(&source.function, inst.args[0]);
        if asked.get(&near).is_some_and(|&earlier| regions.cfg.dominates(earlier, home)) {
            return None;
        }
        asked.insert(near, home);

        let shared_loop = regions.loops_round(home).find(|&region| rounds_ahead[region] > 0);
        let drift = Drift { source, homes, shared_loop }.of(b, inst.args[0], DEPTH);
        if b.known(drift) != Some(0) {
            let mut distance = match shared_loop {
                Some(region) => b.mul(drift, rounds_ahead[region]),
                None => to_later_block(b, drift, form),
            };
            // A grid often has a thread for each element, and its loop then has no later round.
            if let Some(counter) = shared_loop.and_then(|region| counters[region]) {
                let [left, step] = counter.distance_and_step(source, b);
                let drift = Drift { source, homes, shared_loop: None }.of(b, inst.args[0], DEPTH);
                let (has_one_round, later) = (b.compare(Compare::SLe, left, step), to_later_block(b, drift, form));
                distance = b.select(has_one_round, later, distance);
            }
            let base = source.base(b, inst.args[0]);
            // If the lanes straddle lines, the last is the one that neighbours have not brought in.
            let start = b.add(base, u64::from(bytes.min(LINE)) - 1);
            let start = b.add(start, distance);
            let passes_cache = streams.test(b, value, bytes);
            let is_wanted = b.not(passes_cache);
            b.if_then(is_wanted, |b| _ = b.emit(Op::Prefetch(bytes), Type::VOID, &[start]));
        }
        None
    });
    function.remove_dead_code();
    function
}

/// How far ahead to ask, for an address that grows by `drift` from each block to the next.
fn to_later_block(b: &mut Builder, drift: Value, form: WorkerForm) -> Value {
    if form.waits {
        let workers = b.parameter(offset_of!(Header, workers), Type::I32);
        let blocks = b.mul(workers, BLOCKS_AHEAD);
        let blocks = b.unsigned(blocks, Type::I64);
        b.mul(drift, blocks)
    } else if form.suspends {
        b.mul(drift, BLOCKS_AHEAD)
    } else {
        b.greatest(Compare::ULt, drift, BYTES_AHEAD)
    }
}

/// For each region, how many of its rounds ahead to ask, or zero if a gang goes round it alone.
fn rounds_ahead(source: &Shaped) -> Vec<u64> {
    let mut rounds = vec![0; source.regions.all.len()];
    for &block in &source.regions.cfg.order {
        let region = source.regions.innermost(block);
        for &value in &source.function[block].insts {
            match source[value].op {
                Op::Gang(Gang::ChangeOver(turn)) => rounds[region] = STRIDES_AHEAD.max(turn.into()),
                Op::Gang(Gang::StartRegion) => rounds[region] = rounds[region].max(1),
                _ => {}
            }
        }
    }
    rounds
}

/// The size of the global memory that an instruction moves as whole vectors, if it does.
fn contiguous_bytes(source: &Shaped, inst: &Inst) -> Option<u32> {
    let (ty, widest_step) = match inst.op {
        Op::Masked(Action::Load(_)) => (inst.ty, 4),
        Op::Masked(Action::Store(_)) => (source[inst.args[1]].ty, 1),
        _ => return None,
    };
    let step = contiguous_step(source, inst.args[0], ty).filter(|step| (1..=widest_step).contains(step))?;
    (!source[inst.args[0]].ty.points_within_block()).then_some(step as u32 * ty.bytes() * source.lanes)
}

fn without_small_offsets(function: &Function, mut address: Value) -> Value {
    let is_small = |bytes: u64| (bytes as i64).unsigned_abs() < LINE.into();
    while function[address].op == Op::Offset && function.constant(function[address].args[1]).is_some_and(is_small) {
        address = function[address].args[0];
    }
    address
}

impl Drift<'_> {
    fn of(&self, b: &mut Builder, value: Value, depth: u32) -> Value {
        let inst = &self.source[value];
        let zero = b.constant(Type::I64, 0);
        let Some(depth) = depth.checked_sub(1).filter(|_| self.source.stride(value).is_some()) else { return zero };
        match (&inst.op, &inst.args[..]) {
            (Op::BlockIndex(0), _) if self.shared_loop.is_none() => b.constant(Type::I64, 1),
            (Op::Phi(_), _) => self.of_phi(b, value, depth).unwrap_or(zero),
            (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr), &[inner]) => {
                self.of(b, inner, depth)
            }
            (Op::Offset | Op::Binary(Binary::Add | Binary::Or | Binary::Sub), &[left, right]) => {
                let [left, right] = [left, right].map(|arg| self.of(b, arg, depth));
                b.binary(if inst.op == Op::Binary(Binary::Sub) { Binary::Sub } else { Binary::Add }, left, right)
            }
            (Op::Select, &[_, yes, no]) => self.of(b, if self.source.is_uniform(yes) { no } else { yes }, depth),
            (Op::Binary(Binary::Shl), &[left, count]) => {
                let left = self.of(b, left, depth);
                let count = self.wide_base(b, count);
                b.shl(left, count)
            }
            (Op::Binary(Binary::Mul), &[left, right]) => {
                let [left, right] = [(left, right), (right, left)].map(|(changing, other)| {
                    let drift = self.of(b, changing, depth);
                    let other = self.wide_base(b, other);
                    b.mul(drift, other)
                });
                b.add(left, right)
            }
            _ => zero,
        }
    }

    fn of_phi(&self, b: &mut Builder, phi: Value, depth: u32) -> Option<Value> {
        let Self { source, homes, .. } = *self;
        let header = homes[phi.index()]?;
        let region = source.regions.innermost(header);
        if region == OUTERMOST || source.regions.all[region].header() != header {
            return None;
        }
        let latch = source.regions.latch(region);
        if self.shared_loop != Some(region) {
            let (_, first) = source[phi].incoming().find(|&(from, _)| from != latch)?;
            return Some(self.of(b, first, depth));
        }
        let (next, step) = stepping(&source.function, phi, latch)?;
        let is_fixed = homes[step.index()].is_none_or(|home| !source.regions.contains(region, home));
        let is_added = source[next].op != Op::Binary(Binary::Sub);
        (is_fixed && is_added && source.is_uniform(step)).then(|| self.wide_base(b, step))
    }

    fn wide_base(&self, b: &mut Builder, value: Value) -> Value {
        let base = self.source.base(b, value);
        b.cast(Cast::SExt, base, Type::I64)
    }
}
