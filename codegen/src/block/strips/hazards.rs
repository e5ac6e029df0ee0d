//! Whether a strip may make its stores last.
//!
//! It may if no store overlaps another of the loop's accesses. Two kinds of overlap are allowed too, of a load that comes
//! before the store in its round and moves in step with it. If the load is level with the store or ahead of it, it reads
//! only words that have yet to be written. If it is just one round behind, as in `x[j] += x[j - 1]`, it is *forwarded*: it
//! takes the value that was stored.

use crate::analysis::affine::Sum;
use crate::analysis::induction::Counted;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// The most accesses in a loop that stores, since each pair needs a test.
const MOST_ACCESSES: usize = 8;
/// So no distance overflows.
const LONGEST_STEP: u64 = 1 << 24;

#[derive(Default)]
pub struct Hazards {
    /// Each store, with each other access that may meet it. The earlier in the round is first.
    pairs: Vec<[Stream; 2]>,
    /// For each forwarded load, its store.
    pub forwarded: FxHashMap<Value, Value>,
}

/// An access whose address moves by a constant.
#[derive(Clone, Copy)]
struct Stream {
    access: Value,
    address: Value,
    ty: Type,
    step: i64,
    writes: bool,
}

impl Stream {
    fn of(function: &Function, counted: &Counted, access: Value) -> Option<Self> {
        let inst = &function[access];
        let step = counted.growth(function, inst.args[0])?.step;
        let (address, ty, writes) = (inst.args[0], function.accessed_type(inst), inst.op.writes());
        (step.unsigned_abs() < LONGEST_STEP).then_some(Self { access, address, ty, step, writes })
    }

    fn is_load_beside(self, store: Self) -> bool {
        let is_in_step = (self.step, self.ty) == (store.step, store.ty);
        !self.writes && is_in_step && self.step.unsigned_abs() >= self.ty.bytes().into()
    }

    /// How many bytes the other lies beyond this, if that is a constant.
    fn distance_to(self, function: &Function, other: Self) -> Option<i64> {
        let [own, other] = [self, other].map(|stream| Sum::of(function, stream.address));
        Some(own.signed_distance_to(&other)?.0)
    }

    /// The first and the number of the bytes that it passes over.
    fn range(self, b: &mut Builder, counted: &Counted, later_rounds: Value) -> [Value; 2] {
        let lowest = if self.step < 0 { later_rounds } else { b.constant(Type::I64, 0) };
        let (start, travel) = (counted.after(b, self.address, lowest), b.mul(later_rounds, self.step.unsigned_abs()));
        [b.as_number(start), b.add(travel, u64::from(self.ty.bytes()))]
    }
}

impl Hazards {
    /// Gives nothing if they cannot be tested, or are sure to be found.
    pub fn of(function: &Function, counted: &Counted) -> Option<Self> {
        let all = Vec::from_iter(
            function[counted.block].insts.iter().copied().filter(|&value| function[value].op.is_access()),
        );
        let mut hazards = Self::default();
        if !all.iter().any(|&access| function[access].op.writes()) {
            return Some(hazards);
        }
        (all.len() <= MOST_ACCESSES).then_some(())?;
        for pair in (0..all.len())
            .flat_map(|at| all[..at].iter().map(move |&earlier| (earlier, at)))
            .map(|(earlier, at)| [earlier, all[at]])
        {
            let [one, other] = pair.map(|access| function.accessed_space(&function[access]).unwrap_or(Space::Generic));
            if !one.may_be(other) || !pair.iter().any(|&access| function[access].op.writes()) {
                continue;
            }
            let [earlier, later] = [Stream::of(function, counted, pair[0])?, Stream::of(function, counted, pair[1])?];
            match earlier.distance_to(function, later).map(|distance| distance.wrapping_mul(earlier.step.signum())) {
                Some(..=0) if earlier.is_load_beside(later) => {}
                Some(lag) if earlier.is_load_beside(later) && lag == earlier.step.abs() => {
                    hazards.forwarded.insert(earlier.access, later.access);
                }
                Some(lag) if lag.unsigned_abs() < LINE.into() => return None,
                _ => {}
            }
            hazards.pairs.push([earlier, later]);
        }
        Some(hazards)
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Whether a lane has one, in the first round and so many more.
    pub fn test(&self, b: &mut Builder, counted: &Counted, later_rounds: Value) -> Value {
        let mut is_safe = b.boolean(true);
        for &[earlier, later] in &self.pairs {
            let [[first, first_size], [second, second_size]] = [earlier, later].map(|stream| {
                let is_even = counted.grows_evenly(b, stream.address, later_rounds);
                is_safe = b.and(is_safe, is_even);
                stream.range(b, counted, later_rounds)
            });
            let (ahead, behind) = (b.sub(first, second), b.sub(second, first));
            let own = if self.forwarded.get(&earlier.access) == Some(&later.access) {
                b.compare(Compare::Eq, behind, earlier.step as u64)
            } else {
                let sides =
                    [(first_size, behind), (second_size, ahead)].map(|(size, gap)| b.compare(Compare::ULe, size, gap));
                let are_apart = b.and(sides[0], sides[1]);
                let lag = if earlier.step < 0 { ahead } else { behind };
                let leads =
                    if earlier.is_load_beside(later) { b.compare(Compare::SLe, lag, 0) } else { b.boolean(false) };
                b.or(are_apart, leads)
            };
            is_safe = b.and(is_safe, own);
        }
        b.not(is_safe)
    }
}
