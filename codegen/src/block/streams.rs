//! Finds the stores that should pass the cache by, as nontemporal stores do.
//!
//! An ordinary store first reads its line, which is a third of the traffic of a copy. That is well spent if the line is
//! used again before it is evicted. It is not if the launch writes more than the cache keeps, and never comes back to it.
//! Only the launch shows either, so the code tests both. A wrong guess costs time, and changes no result.
//!
//! Other cores may see nontemporal stores in any order. So a kernel has none if it could signal to another block. A
//! worker ends with an atomic update, which on x86 waits for them all.

use super::counters::Counter;
use crate::analysis::strides::stepping;
use crate::gang::{Shaped, versions};
use crate::indices::{block_size, grid_size, volume};
use crate::routines::lanewise::Action;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions back an address is followed.
const DEPTH: u32 = 12;
/// Each needs a test at every store.
const MOST_CACHED_ARRAYS: usize = 16;

pub struct Streams<'a> {
    source: &'a Shaped,
    cache_bytes: u32,
    stores: FxHashMap<Value, Stream>,
    /// The pointers to the arrays that the kernel reads, or writes twice or irregularly.
    cached: Vec<Value>,
    /// For each region, the bytes that a thread stores in one pass.
    bytes: Vec<u64>,
}

struct Stream {
    array: Value,
    region: usize,
    /// That of the innermost loop round the store.
    counter: Option<Counter>,
}

/// Whether one thread's code may tell another block that its stores are done.
pub fn may_signal(function: &Function) -> bool {
    function.any(|inst| match inst.op {
        Op::Fence(_, scope) => scope != Scope::Block,
        ref op => (op.is_volatile() || matches!(op, Op::Atomic(_))) && !function[inst.args[0]].ty.points_within_block(),
    })
}

impl<'a> Streams<'a> {
    /// There are none if `cache_bytes` is zero.
    pub fn find(source: &'a Shaped, cache_bytes: u32) -> Self {
        let bytes = vec![0; source.regions.all.len()];
        let mut found = Self { source, cache_bytes, stores: FxHashMap::default(), cached: Vec::new(), bytes };
        if cache_bytes > 0 {
            found.search().unwrap_or_else(|| found.stores.clear());
        }
        found
    }

    /// Finds none in a kernel that accesses memory of which it cannot name the array.
    fn search(&mut self) -> Option<()> {
        let source = self.source;
        let Shaped { function, regions, .. } = source;
        let (homes, is_rare) = (function.homes(), versions::for_few_gangs(source));
        let counters: Vec<_> = (0..regions.all.len()).map(|region| Counter::of(source, &homes, region)).collect();
        // For each value, how many instructions come before it.
        let mut places = vec![0; function.value_count()];
        let mut written = FxHashSet::default();
        for (place, value) in function.values_in(&regions.cfg.order).enumerate() {
            places[value.index()] = place;
            let (inst, block) = (&source[value], homes[value.index()]?);
            let (Op::Masked(action), &[address, stored, ..]) = (&inst.op, &inst.args[..]) else { continue };
            if is_rare[block.index()] || source[address].ty.points_within_block() || source.is_uniform(address) {
                continue;
            }
            let array = array_of(source, address, DEPTH)?;
            if matches!(action, Action::Store(_))
                && source[address].ty.space() == Some(Space::Global)
                && source.stride(address).is_some()
                && regions.loops_round(block).all(|region| moves_in(source, &homes, address, region, DEPTH))
                && written.insert(address)
            {
                let region = regions.innermost(block);
                self.bytes[region] += u64::from(source[stored].ty.bytes());
                self.stores.insert(value, Stream { array, region, counter: counters[region] });
            } else if !self.cached.contains(&array) {
                (self.cached.len() < MOST_CACHED_ARRAYS).then_some(())?;
                self.cached.push(array);
            }
        }
        // A pointer that is itself loaded may not be at hand for the test.
        let precedes = |pointer: Value, store: Value| match (homes[pointer.index()], homes[store.index()]) {
            (Some(early), Some(late)) => {
                places[pointer.index()] < places[store.index()] && regions.cfg.dominates(early, late)
            }
            _ => true,
        };
        self.stores.retain(|&store, own| self.cached.iter().all(|&other| other != own.array && precedes(other, store)));
        Some(())
    }

    /// Whether a gang that writes so many consecutive bytes, from a store's address on, should pass the cache by.
    pub fn test(&self, b: &mut Builder, store: Value, bytes: u32) -> Value {
        let Some(stream) = self.stores.get(&store).filter(|_| bytes.is_multiple_of(LINE)) else {
            return b.boolean(false);
        };
        let mut passes = self.is_large(b, stream);
        let own = b.as_number(stream.array);
        for &other in &self.cached {
            let other = b.as_number(other);
            let differs = b.compare(Compare::Ne, other, own);
            passes = b.and(passes, differs);
        }
        let start = self.source.base(b, self.source[store].args[0]);
        let within_line = b.and(start, u64::from(LINE) - 1);
        let fills_lines = b.compare(Compare::Eq, within_line, 0);
        b.and(passes, fills_lines)
    }

    /// Whether the launch stores more than the cache holds, or half of that if it also reads arrays.
    fn is_large(&self, b: &mut Builder, stream: &Stream) -> Value {
        let sizes = [grid_size(b), block_size(b)].map(|size| size.map(|side| b.unsigned(side, Type::I64)));
        let [blocks, threads] = sizes.map(|size| volume(b, size));
        let threads = b.mul(blocks, threads);
        let mut stored = b.mul(threads, self.bytes[stream.region]);
        let room = if self.cached.is_empty() { self.cache_bytes } else { self.cache_bytes / 2 };
        let mut least = b.constant(Type::I64, room.into());
        if let Some(counter) = stream.counter {
            let [distance, step] = counter.distance_and_step(self.source, b);
            // The rounds are the distance over the step, and a division would cost more than the store.
            let distance = b.greatest(Compare::SLt, distance, step);
            (stored, least) = (b.mul(stored, distance), b.mul(least, step));
        }
        b.compare(Compare::ULe, least, stored)
    }
}

/// The uniform pointer from which an address is offset.
fn array_of(source: &Shaped, address: Value, depth: u32) -> Option<Value> {
    let inst = &source[address];
    match inst.op {
        Op::Offset | Op::Copy | Op::Phi(_) => array_of(source, inst.args[0], depth.checked_sub(1)?),
        _ => source.is_uniform(address).then_some(address),
    }
}

/// Whether each round of a loop gives a value that no earlier one did, as far as its form shows.
fn moves_in(source: &Shaped, homes: &[Option<BlockId>], value: Value, region: usize, depth: u32) -> bool {
    let (inst, regions) = (&source[value], &source.regions);
    let inherits = || depth > 0 && inst.args.iter().any(|&arg| moves_in(source, homes, arg, region, depth - 1));
    match inst.op {
        Op::Phi(_) if homes[value.index()] == Some(regions.all[region].header()) => {
            stepping(&source.function, value, regions.latch(region)).is_some()
        }
        Op::Phi(_) => depth > 0 && moves_in(source, homes, inst.args[0], region, depth - 1),
        Op::Offset | Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) => inherits(),
        Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Mul | Binary::Shl) => inherits(),
        _ => false,
    }
}
