//! Puts the requests for a striped tile in the order of their addresses.
//!
//! A *stripe* is what a block's threads move in one access, if that is one run of memory. A *tile* is several adjacent
//! stripes, which a loop takes in the rounds of one turn, or else code that has been unrolled. A gang moves its piece of every
//! stripe before the next gang runs, so memory is read in hops. The CPU's own prefetcher cannot follow those, and it alone
//! keeps enough reads in flight to fill the bus. So the gangs ask for a later tile's pieces in order, whoever will use them.

use super::footprint::contiguous_bytes;
use crate::BlockShape;
use crate::analysis::affine::Sum;
use crate::gang::Shaped;
use crate::indices::thread_number;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// So many tiles may be open at once, which keeps the search linear.
const MOST_OPEN: usize = 24;

pub struct Stripes<'a> {
    source: &'a Shaped,
    shape: BlockShape,
    /// For each unrolled access to a tile, the number of its stripe, and how many there are.
    unrolled: FxHashMap<Value, [u64; 2]>,
}

struct Tile {
    first: Sum,
    stripe_bytes: i64,
    /// Each with how many stripes it lies beyond the first.
    accesses: Vec<(Value, i64)>,
}

impl<'a> Stripes<'a> {
    pub fn find(source: &'a Shaped, shape: BlockShape) -> Self {
        let mut stripes = Self { source, shape, unrolled: FxHashMap::default() };
        let mut tiles: Vec<Tile> = Vec::new();
        for access in source.function.values_in(&source.regions.cfg.order) {
            let Some(stripe_bytes) = stripes.size(access).map(|bytes| bytes as i64) else { continue };
            let first = Sum::of(&source.function, source[access].args[0]);
            let joined = tiles.iter_mut().rev().take(MOST_OPEN).find_map(|tile| {
                let (distance, _) = tile.first.signed_distance_to(&first)?;
                let fits = tile.stripe_bytes == stripe_bytes && distance % stripe_bytes == 0;
                fits.then(|| tile.accesses.push((access, distance / stripe_bytes)))
            });
            if joined.is_none() {
                tiles.push(Tile { first, stripe_bytes, accesses: vec![(access, 0)] });
            }
        }
        for Tile { accesses, .. } in tiles {
            let places: FxHashSet<_> = accesses.iter().map(|&(_, place)| place).collect();
            let (lowest, count) = (places.iter().copied().min().unwrap_or(0), places.len() as u64);
            if count > 1 && places.iter().all(|place| place.abs_diff(lowest) < count) {
                let numbered = accesses.into_iter().map(|(access, place)| (access, [place.abs_diff(lowest), count]));
                stripes.unrolled.extend(numbered);
            }
        }
        stripes
    }

    /// The bytes of the stripe that an access would move, in a block of several gangs.
    pub fn size(&self, access: Value) -> Option<u64> {
        let threads = self.shape.threads().filter(|&threads| threads > self.source.lanes)?;
        Some(u64::from(contiguous_bytes(self.source, &self.source[access])? / self.source.lanes * threads))
    }

    /// [`Self::shift`] for an access that may be one of several to a tile.
    pub fn shift_of_unrolled(&self, b: &mut Builder, access: Value) -> Option<Value> {
        let [number, count] = *self.unrolled.get(&access)?;
        let (number, count) = (b.constant(Type::I32, number), b.constant(Type::I64, count));
        self.shift(b, access, number, count)
    }

    /// How far it is from the gang's piece of stripe `number`, of `count`, to the piece that is next in order of address.
    pub fn shift(&self, b: &mut Builder, access: Value, number: Value, count: Value) -> Option<Value> {
        let (stripe, piece) = (self.size(access)?, u64::from(contiguous_bytes(self.source, &self.source[access])?));
        let (first_thread, number, others) = (self.first_thread(b), b.unsigned(number, Type::I64), b.sub(count, 1));
        let bytes = b.mul(others, piece / u64::from(self.source.lanes));
        let forwards = b.mul(first_thread, bytes);
        let back = b.mul(number, stripe - piece);
        Some(b.sub(forwards, back))
    }

    /// The number in its block of the gang's first thread, in 64 bits.
    pub fn first_thread(&self, b: &mut Builder) -> Value {
        let thread = thread_number(b, self.shape);
        let first = b.gang(Gang::Base, Type::I32, &[thread]);
        b.unsigned(first, Type::I64)
    }
}
