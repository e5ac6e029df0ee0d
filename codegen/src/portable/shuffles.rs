//! A warp's shuffles, on a sub-group whose work-items each carry several lanes.
//!
//! A driver's shuffle moves one element. If the lane that each reads is known when the code is written, only the
//! elements that it names are moved, and often none need leave its work-item. Otherwise each element is fetched in turn, and
//! the right one kept. That is quadratic in the elements, so many go through local memory, as all do without shuffles.

use super::lanes::Seat;
use super::{Plan, element, local_variable};
use crate::analysis::residues::Residues;
use crate::ssa::*;
use rosehip_image::Shuffles;
use rosehip_image::launch::MAX_THREADS;
use std::collections::BTreeMap;

const MOST_FETCHED_ELEMENTS: usize = 4;
/// The most moves that are worth making for one element of a known pattern.
const MOST_MOVES: usize = 3;

/// Which work-item another reads, from its own number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Rotate(u64),
    Xor(u64),
}

/// For each element and route, a bit for each work-item that reads that.
type Moves = BTreeMap<(usize, Route), u64>;

pub struct Shuffler<'a> {
    plan: Plan,
    seat: Seat,
    residues: Residues<'a>,
    /// A word for each thread, once one is needed.
    exchange: Option<Value>,
}

impl<'a> Shuffler<'a> {
    pub fn new(residues: Residues<'a>, plan: Plan, seat: Seat) -> Self {
        Self { plan, seat, residues, exchange: None }
    }

    fn items(&self) -> u64 {
        self.plan.items().into()
    }

    /// One work-item's copy of a value of any type.
    pub fn broadcast_any(&self, b: &mut Builder, value: Value, item: Value) -> Value {
        let ty = b.ty(value);
        let bits = match ty.space() {
            Some(_) => b.cast(Cast::PtrToInt, value, Type::I64),
            None => b.cast(Cast::Bits, value, Type::integer(ty.bits())),
        };
        let word = b.unsigned(bits, Type::integer(ty.bits().max(32)));
        let word = self.broadcast(b, word, item);
        let bits = b.unsigned(word, b.ty(bits));
        b.cast(if ty.space().is_some() { Cast::IntToPtr } else { Cast::Bits }, bits, ty)
    }

    fn broadcast(&self, b: &mut Builder, value: Value, item: Value) -> Value {
        if self.items() == 1 { value } else { b.emit(Op::SubGroupBroadcast, b.ty(value), &[value, item]) }
    }

    /// A shuffle in which all lanes read the same one.
    pub fn read_lane(&self, b: &mut Builder, values: &[Value], lane: Value) -> Value {
        let own = self.choose(b, values, lane);
        let item = b.and(lane, self.items() - 1);
        self.broadcast(b, own, item)
    }

    /// Of one value for each element, that of the element which holds `lane`.
    fn choose(&self, b: &mut Builder, values: &[Value], lane: Value) -> Value {
        if let &[only] = values {
            return only;
        }
        let (low, high) = values.split_at(values.len() / 2);
        let bit = b.and(lane, low.len() as u64 * self.items());
        let is_high = b.is_set(bit);
        let [high, low] = [high, low].map(|half| self.choose(b, half, lane));
        b.select(is_high, high, low)
    }

    /// `lanes` is the source's value that says which lane each reads, and `own_lanes` are its elements.
    /// Only the `live` lanes of the result need be right.
    pub fn shuffle(
        &mut self,
        b: &mut Builder,
        values: &[Value],
        lanes: Value,
        own_lanes: &[Value],
        live: u64,
    ) -> Vec<Value> {
        let can_shuffle = self.plan.sub_groups.shuffles != Shuffles::None;
        let pattern = self.residues.of(lanes, self.plan.lanes.ilog2()).filter(|_| values.len() > 1);
        let moves = pattern.and_then(|pattern| {
            let each = pattern.chunks(self.items() as usize).zip(0..);
            let each = each.map(|(read, element)| self.moves(read, live >> (element * self.items())));
            let stay = |moves: &Moves| moves.keys().all(|&(_, route)| route == Route::Xor(0));
            each.map(|moves| (moves.len() <= MOST_MOVES && (can_shuffle || stay(&moves))).then_some(moves)).collect()
        });
        match moves {
            Some::<Vec<_>>(moves) => moves.iter().map(|moves| self.by_moves(b, values, moves)).collect(),
            None if can_shuffle && values.len() <= MOST_FETCHED_ELEMENTS => {
                own_lanes.iter().map(|&lane| self.by_fetching(b, values, lane)).collect()
            }
            None => self.through_memory(b, values, own_lanes),
        }
    }

    /// The fewest moves that give each `live` work-item the lane which `read` names for it.
    fn moves(&self, read: &[u64], live: u64) -> Moves {
        let items = self.items();
        let along = |route: &dyn Fn(u64, u64) -> Route| {
            let mut moves = Moves::new();
            for (item, &lane) in (0..).zip(read).filter(|&(item, _)| live >> item & 1 != 0) {
                let route = if lane % items == item { Route::Xor(0) } else { route(item, lane % items) };
                *moves.entry(((lane / items) as usize, route)).or_default() |= 1 << item;
            }
            moves
        };
        let rotations = along(&|item, other| Route::Rotate((other + items - item) % items));
        let exchanges = along(&|item, other| Route::Xor(item ^ other));
        if exchanges.len() < rotations.len() { exchanges } else { rotations }
    }

    /// The builder shares a move among the elements that make it.
    fn by_moves(&self, b: &mut Builder, values: &[Value], moves: &Moves) -> Value {
        let mut result = None;
        for (&(element, route), &readers) in moves {
            let other = match route {
                Route::Xor(bits) => b.xor(self.seat.lane, bits),
                Route::Rotate(distance) => {
                    let further = b.add(self.seat.lane, distance);
                    b.and(further, self.items() - 1)
                }
            };
            let stays = route == Route::Xor(0);
            let moved = if stays { values[element] } else { b.emit(Op::Shuffle, Type::I32, &[values[element], other]) };
            // With several elements, a sub-group has at most 32 work-items.
            let readers = b.constant(Type::I32, readers);
            let from_own = b.lshr(readers, self.seat.lane);
            let bit = b.and(from_own, 1);
            let reads = b.is_set(bit);
            result = Some(result.map_or(moved, |earlier| b.select(reads, moved, earlier)));
        }
        result.unwrap_or(values[0])
    }

    fn by_fetching(&self, b: &mut Builder, values: &[Value], lane: Value) -> Value {
        let item = b.and(lane, self.items() - 1);
        let fetched: Vec<_> = values.iter().map(|&value| b.emit(Op::Shuffle, Type::I32, &[value, item])).collect();
        self.choose(b, &fetched, lane)
    }

    fn through_memory(&mut self, b: &mut Builder, values: &[Value], lanes: &[Value]) -> Vec<Value> {
        let Plan { lanes: warp_size, shape, sub_groups, .. } = self.plan;
        let threads = shape.threads().unwrap_or(MAX_THREADS).next_multiple_of(warp_size);
        let words = *self.exchange.get_or_insert_with(|| local_variable(b, Slot { bytes: 4 * threads, align: 4 }));
        let meet = |b: &mut Builder| (sub_groups.width > 1).then(|| b.effect(Op::WarpBarrier));
        b.if_then(self.seat.is_in_warp, |b| {
            let own = element(b, words, self.seat.thread, 4);
            for (bytes, &value) in (0..).step_by(4 * self.items() as usize).zip(values) {
                let address = b.offset(own, bytes as u64);
                b.store(address, value, Access::aligned(4));
            }
        });
        meet(b);
        let read = |&lane: &Value| {
            let lane = b.and(lane, u64::from(warp_size) - 1);
            let thread = b.add(self.seat.leader, lane);
            let address = element(b, words, thread, 4);
            b.load(Type::I32, address, Access::aligned(4))
        };
        let results = lanes.iter().map(read).collect();
        meet(b);
        results
    }
}
