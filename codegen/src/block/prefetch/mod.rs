//! Asks early for the global memory that a gang will use in a later round, or in a later block.
//!
//! A kernel whose gangs stop for each other touches memory in short bursts and far apart, which a CPU does not foresee.
//! One that only streams has too many instructions between its loads for the CPU to keep enough of them in flight.

mod drift;
mod stripes;

use super::accesses::contiguous_step;
use super::counters::Counter;
use super::streams::Streams;
use crate::BlockShape;
use crate::analysis::regions::OUTERMOST;
use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;
use drift::Drift;
use rosehip_image::WorkerForm;
use rosehip_image::launch::Header;
use rustc_hash::FxHashMap;
use std::mem::offset_of;
use stripes::Stripes;

/// A round of a grid-stride loop may take less time than a read of memory.
const STRIDES_AHEAD: u64 = 2;
/// So may a block. These are the worker's own, so where workers take single blocks in turn, they lie further on.
const BLOCKS_AHEAD: u64 = 2;
/// The least distance in a kernel that only streams. A tile's rows would evict each other before they were used.
const BYTES_AHEAD: u64 = 2048;

pub fn insert(source: &Shaped, streams: &Streams<'_>, form: WorkerForm, shape: BlockShape) -> Function {
    let Shaped { regions, .. } = source;
    let homes = &source.function.homes();
    let (shared_loops, stripes) = (shared_loops(source, homes), Stripes::find(source, shape));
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

        let shared_loop = regions.loops_round(home).find(|&region| shared_loops[region].is_some());
        let drift = Drift { source, homes, shared_loop }.of(b, inst.args[0]);
        if b.known(drift) != Some(0) {
            let own_loop = shared_loop.and_then(|region| shared_loops[region]);
            let mut distance = match own_loop {
                Some(SharedLoop { rounds_ahead, round_of_turn, .. }) => {
                    let round = round_of_turn.filter(|_| b.known(drift) == stripes.size(value));
                    let shift = round.and_then(|round| stripes.shift(b, value, round, rounds_ahead));
                    let ahead = b.mul(drift, rounds_ahead);
                    shift.map_or(ahead, |shift| b.add(ahead, shift))
                }
                None => to_later_block(b, drift, form),
            };
            // A grid often has a thread for each element, and its loop then has no later round.
            if let Some(counter) = own_loop.and_then(|own| own.counter) {
                let [left, step] = counter.distance_and_step(source, b);
                let drift = Drift { source, homes, shared_loop: None }.of(b, inst.args[0]);
                let (has_one_round, later) = (b.compare(Compare::SLe, left, step), to_later_block(b, drift, form));
                distance = b.select(has_one_round, later, distance);
            }
            if let Some(shift) = stripes.shift_of_unrolled(b, value) {
                distance = b.add(distance, shift);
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

/// A loop in which the other gangs run too.
#[derive(Clone, Copy)]
struct SharedLoop {
    rounds_ahead: u64,
    /// If a gang makes that many rounds in each turn, how many of them are over.
    round_of_turn: Option<Value>,
    counter: Option<Counter>,
}

/// Of each region, unless a gang goes round it alone.
fn shared_loops(source: &Shaped, homes: &[Option<BlockId>]) -> Vec<Option<SharedLoop>> {
    let mut loops = vec![None; source.regions.all.len()];
    for &block in &source.regions.cfg.order {
        let region = source.regions.innermost(block);
        for &value in &source.function[block].insts {
            let (rounds_ahead, round_of_turn) = match source[value].op {
                Op::Gang(Gang::ChangeOver(1)) => (STRIDES_AHEAD, None),
                Op::Gang(Gang::ChangeOver(turn)) => (turn.into(), Some(source[value].args[0])),
                Op::Gang(Gang::StartRegion) if loops[region].is_none() => (1, None),
                _ => continue,
            };
            loops[region] =
                Some(SharedLoop { rounds_ahead, round_of_turn, counter: Counter::of(source, homes, region) });
        }
    }
    loops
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
