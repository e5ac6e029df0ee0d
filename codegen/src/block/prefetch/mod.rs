//! Asks early for the global memory that a gang will use in a later round, or in a later block.
//!
//! A kernel whose gangs stop for each other touches memory in short bursts and far apart, which a CPU does not foresee.
//! One that only streams has too many instructions between its loads for the CPU to keep enough of them in flight.

mod drift;
mod footprint;
mod stripes;

use super::counters::Counter;
use super::streams::Streams;
use crate::BlockShape;
use crate::analysis::patterns::Patterns;
use crate::analysis::regions::OUTERMOST;
use crate::gang::Shaped;
use crate::ssa::*;
use drift::Drift;
use footprint::Footprint;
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

struct Lookahead<'a> {
    source: &'a Shaped,
    homes: &'a [Option<BlockId>],
    stripes: Stripes<'a>,
    form: WorkerForm,
}

pub fn insert(source: &Shaped, streams: &Streams<'_>, form: WorkerForm, shape: BlockShape) -> Function {
    let Shaped { regions, .. } = source;
    let homes = &source.function.homes();
    let (shared_loops, patterns) = (shared_loops(source, homes), Patterns::new(source, shape));
    let lookahead = Lookahead { source, homes, stripes: Stripes::find(source, shape), form };
    // Where each address was last asked for, since the other gangs ran.
    let mut asked = FxHashMap::default();
    let mut function = source.function.clone();
    function.expand_values(|b, value| {
        let inst = &source[value];
        if inst.op.lets_others_run() {
            asked.clear();
        }
        let home = homes[value.index()].filter(|&home| form.suspends || regions.innermost(home) == OUTERMOST)?;
        let footprint = Footprint::of(source, &patterns, inst)?;
        let near = without_small_offsets(&source.function, inst.args[0]);
        if asked.get(&near).is_some_and(|&earlier| regions.cfg.dominates(earlier, home)) {
            return None;
        }
        asked.insert(near, home);

        let mut distance = match regions.loops_round(home).find_map(|region| shared_loops[region]) {
            Some(own) => lookahead.in_loop(b, value, own),
            None => lookahead.to_later_block(b, value),
        }?;
        if let Some(shift) = lookahead.stripes.shift_of_unrolled(b, value) {
            distance = b.add(distance, shift);
        }
        let passes_cache = streams.test(b, value, footprint.bytes);
        let is_wanted = b.not(passes_cache);
        b.if_then(is_wanted, |b| footprint.ask(source, b, inst.args[0], distance));
        None
    });
    function.remove_dead_code();
    function
}

/// Each gives how far ahead to ask, unless the access seems to stay where it is.
impl Lookahead<'_> {
    fn drift(&self, b: &mut Builder, access: Value, rounds: Option<(usize, u64)>) -> Option<Value> {
        let drift = Drift::new(self.source, self.homes, rounds).of(b, self.source[access].args[0]);
        (b.known(drift) != Some(0)).then_some(drift)
    }

    fn to_later_block(&self, b: &mut Builder, access: Value) -> Option<Value> {
        let drift = self.drift(b, access, None)?;
        Some(if self.form.waits {
            let workers = b.parameter(offset_of!(Header, workers), Type::I32);
            let blocks = b.mul(workers, BLOCKS_AHEAD);
            let blocks = b.unsigned(blocks, Type::I64);
            b.mul(drift, blocks)
        } else if self.form.suspends {
            b.mul(drift, BLOCKS_AHEAD)
        } else {
            b.greatest(Compare::ULt, drift, BYTES_AHEAD)
        })
    }

    fn in_loop(&self, b: &mut Builder, access: Value, own: SharedLoop) -> Option<Value> {
        let Self { source, stripes, .. } = self;
        let mut distance = self.drift(b, access, Some((own.region, own.rounds_ahead)))?;
        let tile = stripes.size(access).map(|stripe| stripe * own.rounds_ahead);
        let round = own.round_of_turn.filter(|_| tile.is_some() && b.known(distance) == tile);
        let mut rounds = b.constant(Type::I64, own.rounds_ahead);
        // A grid often has a thread for each element, and a block one for a few. Its loop then has no round so far on.
        if let Some(counter) = own.counter {
            let [mut left, step] = counter.distance_and_step(source, b);
            if round.is_some() {
                // The block's first thread has the most rounds, and so the tile as many stripes.
                let first_thread = stripes.first_thread(b);
                left = b.add(left, first_thread);
                for later in (1..own.rounds_ahead).rev() {
                    let reach = b.mul(step, later);
                    let (ends, fewer) = (b.compare(Compare::SLe, left, reach), b.constant(Type::I64, later));
                    rounds = b.select(ends, fewer, rounds);
                }
            }
            // If the start is looked up in a table, a later block's memory most likely follows this one's.
            if let Some(later) = self.to_later_block(b, access) {
                let reach = b.mul(step, own.rounds_ahead);
                let is_short = b.compare(Compare::SLe, left, reach);
                distance = b.select(is_short, later, distance);
            }
        }
        let shift = round.and_then(|round| stripes.shift(b, access, round, rounds));
        Some(shift.map_or(distance, |shift| b.add(distance, shift)))
    }
}

/// A loop in which the other gangs run too.
#[derive(Clone, Copy)]
struct SharedLoop {
    region: usize,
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
                Some(SharedLoop { region, rounds_ahead, round_of_turn, counter: Counter::of(source, homes, region) });
        }
    }
    loops
}

fn without_small_offsets(function: &Function, mut address: Value) -> Value {
    let is_small = |bytes: u64| (bytes as i64).unsigned_abs() < LINE.into();
    while function[address].op == Op::Offset && function.constant(function[address].args[1]).is_some_and(is_small) {
        address = function[address].args[0];
    }
    address
}
