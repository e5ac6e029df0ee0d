//! Asks whether two different lanes of a warp can touch the same byte, each with one of two accesses.
//!
//! Each lane's address, and the conditions under which it gets there, become linear sums over unknowns. What is the same
//! for both lanes is one unknown, and anything else is two. If the sums cannot meet, the lanes cannot either.
//!
//! For the step `if (t < s) cell[t] += cell[t + s]` of a reduction, one lane writes at `t < s` and the other reads at
//! `t' + s` with `t' >= 0`. No integers satisfy `t = t' + s` as well, so the step needs no lockstep.
//!
//! Machine arithmetic wraps. So a value is first a sum that is only congruent to it, and a comparison or an extension
//! takes the member of that class which lies in the type's range, with one more unknown if that needs one.

use super::facts::{self, Fact};
use super::linear::{Interval, Linear, System};
use super::strides::stepping;
use super::{Analysed, Setting};
use crate::indices::block_axis;
use crate::ssa::*;
use rosehip_image::launch::MAX_THREADS;
use rustc_hash::FxHashMap;

/// How many instructions back a value is followed.
const DEPTH: u32 = 16;
/// Two addresses that are equal are also equal modulo this, which keeps the numbers small.
const ADDRESS_MODULUS: i128 = 1 << 44;
/// After this many unknowns a question would take too long.
const MOST_VALUES: usize = 96;

/// Which of the two lanes a value belongs to.
type Lane = usize;

struct Question<'a> {
    analysed: &'a Analysed,
    function: &'a Function,
    homes: &'a [Option<BlockId>],
    /// The outermost loop that may have gone round between the accesses.
    lap: Option<usize>,
    system: System,
    block_size: [Linear; 3],
    threads: [[Linear; 3]; 2],
    sums: FxHashMap<(Value, Lane), Linear>,
    quotients: FxHashMap<(Value, Lane, i128), Linear>,
}

/// The variable in shared memory that a pointer points into, if that is plain to see.
pub fn shared_variable(function: &Function, mut pointer: Value) -> Option<&Op> {
    while function[pointer].op == Op::Offset {
        pointer = function[pointer].args[0];
    }
    Some(&function[pointer].op).filter(|op| matches!(op, Op::Shared(_) | Op::DynamicShared))
}

/// `lap` is the outermost loop that may have gone round between the first access and the second.
pub fn is_possible(analysed: &Analysed, homes: &[Option<BlockId>], accesses: [Value; 2], lap: Option<usize>) -> bool {
    let function = &analysed.function;
    let mut question = Question::new(analysed, homes, lap);
    let [first, second] = [0, 1].map(|lane| question.sum(function[accesses[lane]].args[0], lane, DEPTH));
    let [first_bytes, second_bytes] =
        accesses.map(|access| i128::from(function.accessed_type(&function[access]).bytes()));
    let distance = question.wrap(second - first, -ADDRESS_MODULUS / 2, ADDRESS_MODULUS);
    question.system.require_within(distance, 1 - second_bytes..=first_bytes - 1);
    for (lane, access) in accesses.into_iter().enumerate() {
        let home = homes[access.index()].expect("an access is in a block");
        facts::in_block(function, &analysed.regions.cfg, home).into_iter().for_each(|fact| question.assume(fact, lane));
    }
    question.pairs_of_lanes().iter().any(|system| !system.is_infeasible())
}

impl<'a> Question<'a> {
    fn new(analysed: &'a Analysed, homes: &'a [Option<BlockId>], lap: Option<usize>) -> Self {
        let mut system = System::default();
        let most = i128::from(MAX_THREADS);
        let shape = analysed.setting.shape;
        let block_size = [0, 1, 2].map(|axis| {
            let unit = if axis == 0 { shape.row_unit().into() } else { 1 };
            shape.size(axis).map_or_else(|| system.unknown(1..=most / unit) * unit, |size| i128::from(size).into())
        });
        let mut index_below = |size: &Linear| {
            let index = system.unknown(0..=system.interval(size).end() - 1);
            system.require_at_most(index.clone() + 1, size.clone());
            index
        };
        let threads = [(); 2].map(|()| block_size.each_ref().map(&mut index_below));
        let (sums, quotients) = Default::default();
        Self { analysed, function: &analysed.function, homes, lap, system, block_size, threads, sums, quotients }
    }

    /// The system so far, once for each way in which two threads of one warp can differ.
    fn pairs_of_lanes(&self) -> Vec<System> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.threads[1][axis].clone() - self.threads[0][axis].clone());
        let Setting { warp_size, shape, .. } = self.analysed.setting;
        let last = i128::from(warp_size) - 1;
        let mut ways = vec![[1..=last, 0..=0, 0..=0]];
        let any = -i128::from(MAX_THREADS)..=MAX_THREADS.into();
        match shape.size(0) {
            _ if shape.is_along_rows(warp_size) => {}
            // A warp is whole rows of one plane.
            Some(width) if warp_size.is_multiple_of(width) && shape.size(2) == Some(1) => {
                ways.push([any, 1..=last / i128::from(width), 0..=0]);
            }
            _ => ways.extend([[any.clone(), 1..=last, 0..=0], [any.clone(), any, 1..=last]]),
        }
        let apply = |way: &[Interval; 3], sign: i128| {
            let mut system = self.system.clone();
            [&x, &y, &z]
                .into_iter()
                .zip(way)
                .for_each(|(gap, range)| system.require_within(gap.clone() * sign, range.clone()));
            system
        };
        ways.iter().flat_map(|way| [apply(way, 1), apply(way, -1)]).collect()
    }

    fn assume(&mut self, Fact { compare, left, right, holds }: Fact, lane: Lane) {
        let is_unequal = compare == if holds { Compare::Ne } else { Compare::Eq };
        if compare.is_for_floats() || is_unequal || self.function[left].ty.bits() > 32 {
            return;
        }
        let is_signed = matches!(compare, Compare::SLt | Compare::SLe);
        let [left, right] = [left, right].map(|value| self.number(value, lane, is_signed, DEPTH));
        let is_strict = matches!(compare, Compare::ULt | Compare::SLt);
        match compare {
            Compare::Eq | Compare::Ne => self.system.require_within(left - right, 0..=0),
            _ if holds => self.system.require_at_most(left + i128::from(is_strict), right),
            _ => self.system.require_at_most(right + i128::from(!is_strict), left),
        }
    }

    /// The one number that is congruent to `sum`, at least `least` and below `least + modulus`.
    fn wrap(&mut self, sum: Linear, least: i128, modulus: i128) -> Linear {
        let interval = self.system.interval(&sum);
        let turns = [interval.start(), interval.end()].map(|end| (end - least).div_euclid(modulus));
        if turns == [0, 0] {
            return sum;
        }
        let wrapped = self.system.unknown(least..=least + modulus - 1);
        if turns.iter().all(|turns| i64::try_from(*turns).is_ok()) {
            let turns = self.system.unknown(turns[0]..=turns[1]);
            self.system.require_within(sum - turns * modulus - wrapped.clone(), 0..=0);
        }
        wrapped
    }

    /// A value as the number that it is, with or without a sign.
    fn number(&mut self, value: Value, lane: Lane, is_signed: bool, depth: u32) -> Linear {
        let modulus = 1 << self.function[value].ty.bits();
        let sum = self.sum(value, lane, depth);
        self.wrap(sum, if is_signed { -modulus / 2 } else { 0 }, modulus)
    }

    /// Lane 0 stands for both if they are sure to hold the same value.
    fn owner(&self, value: Value, lane: Lane) -> Lane {
        let Analysed { regions, divergence, .. } = self.analysed;
        let is_made_again =
            self.lap.zip(self.homes[value.index()]).is_some_and(|(lap, home)| regions.contains(lap, home));
        if divergence.shape(self.function, value).is_uniform() && !is_made_again { 0 } else { lane }
    }

    /// A sum that is congruent to a value, modulo the size of its type.
    fn sum(&mut self, value: Value, lane: Lane, depth: u32) -> Linear {
        let lane = self.owner(value, lane);
        if let Some(known) = self.sums.get(&(value, lane)) {
            return known.clone();
        }
        let has_room = self.sums.len() < MOST_VALUES;
        let found = depth.checked_sub(1).filter(|_| has_room).and_then(|depth| self.take_apart(value, lane, depth));
        let half = 1 << (self.function[value].ty.bits() - 1);
        let sum = found.filter(Linear::is_modest).unwrap_or_else(|| self.system.unknown(-half..=half - 1));
        self.sums.insert((value, lane), sum.clone());
        sum
    }

    fn take_apart(&mut self, value: Value, lane: Lane, depth: u32) -> Option<Linear> {
        let inst = &self.function[value];
        let small = |at: usize| {
            let bits = self.function.constant(*inst.args.get(at)?)?;
            i32::try_from(inst.ty.signed(bits)).ok().map(i128::from)
        };
        let constant = small(1);
        let power = constant.filter(|count| (0..32).contains(count)).map(|count| 1 << count);
        let divisor = constant.filter(|&divisor| divisor > 0);
        Some(match (&inst.op, &inst.args[..]) {
            (Op::Const(bits), _) => i128::from(inst.ty.signed(*bits)).into(),
            _ if inst.ty.is_bool() || inst.ty.is_float() => return None,
            (Op::ThreadIndex(axis), _) => self.threads[lane][usize::from(*axis)].clone(),
            (Op::Parameter(_), _) => self.block_size[block_axis(inst)?].clone(),
            (Op::Copy | Op::Cast(Cast::Trunc), &[inner]) => self.sum(inner, lane, depth),
            (&Op::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[inner]) => {
                self.number(inner, lane, cast == Cast::SExt, depth)
            }
            (Op::Offset | Op::Binary(Binary::Add), &[a, b]) => self.sum(a, lane, depth) + self.sum(b, lane, depth),
            (Op::Binary(Binary::Sub), &[a, b]) => self.sum(a, lane, depth) - self.sum(b, lane, depth),
            (Op::Binary(Binary::Mul), &[a, _]) => constant.map(|factor| self.sum(a, lane, depth) * factor)?,
            (Op::Binary(Binary::Shl), &[a, _]) => power.map(|factor| self.sum(a, lane, depth) * factor)?,
            (Op::Binary(Binary::Xor), &[a, _]) if constant == Some(-1) => -self.sum(a, lane, depth) - 1,
            (Op::Binary(Binary::LShr), &[a, _]) => self.quotient(a, lane, power?, depth),
            (Op::Binary(Binary::UDiv), &[a, _]) => self.quotient(a, lane, divisor?, depth),
            (Op::Binary(Binary::URem), &[a, _]) => self.sum(a, lane, depth) - self.rounded(a, lane, divisor?, depth),
            (Op::Binary(Binary::And), &[a, _]) => self.field(a, lane, constant.filter(|&mask| mask != 0)?, depth)?,
            (Op::Phi(_), _) => self.counter(value, lane, depth)?,
            _ => return None,
        })
    }

    fn quotient(&mut self, value: Value, lane: Lane, divisor: i128, depth: u32) -> Linear {
        if let Some(known) = self.quotients.get(&(value, lane, divisor)) {
            return known.clone();
        }
        let dividend = self.number(value, lane, false, depth);
        let interval = self.system.interval(&dividend);
        let quotient = self.system.unknown(interval.start() / divisor..=interval.end() / divisor);
        self.system.require_within(dividend - quotient.clone() * divisor, 0..=divisor - 1);
        self.quotients.insert((value, lane, divisor), quotient.clone());
        quotient
    }

    /// An unsigned value rounded down to a multiple of `unit`.
    fn rounded(&mut self, value: Value, lane: Lane, unit: i128, depth: u32) -> Linear {
        if unit == 1 { self.sum(value, lane, depth) } else { self.quotient(value, lane, unit, depth) * unit }
    }

    /// The bits of a value under a mask, if the mask is one run of ones.
    fn field(&mut self, value: Value, lane: Lane, mask: i128, depth: u32) -> Option<Linear> {
        let low = 1 << mask.trailing_zeros();
        match mask + low {
            0 => Some(self.rounded(value, lane, low, depth)),
            high if high.count_ones() == 1 => {
                Some(self.rounded(value, lane, low, depth) - self.rounded(value, lane, high, depth))
            }
            _ => None,
        }
    }

    /// A loop's counter differs from its first value by a multiple of each power of two that divides its step. That
    /// stays true if it wraps.
    fn counter(&mut self, phi: Value, lane: Lane, depth: u32) -> Option<Linear> {
        let (function, regions) = (self.function, &self.analysed.regions);
        let header = self.homes[phi.index()]?;
        let latch = regions.cfg.latches(header).next()?;
        let (next, step) = stepping(function, phi, latch).filter(|_| function[phi].args.len() == 2)?;
        let (_, first) = function[phi].incoming().find(|&(from, _)| from != latch)?;
        if self.homes[step.index()].is_some_and(|home| regions.contains(regions.innermost(header), home)) {
            return None;
        }
        let bits = function[phi].ty.bits();
        let unit = 1 << self.sum(step, lane, depth).trailing_zeros().min(bits - 1).min(31);
        let start = self.sum(first, lane, depth);
        let range = self.counted_range([phi, next, step], &start, (latch, header));
        let counter = self.system.unknown(range.unwrap_or(-1 << (bits - 1)..=(1 << (bits - 1)) - 1));
        let [own, from] = [&counter, &start].map(|sum| self.system.interval(sum));
        let reach = [own.start() - from.end(), own.end() - from.start()].map(|distance| distance.div_euclid(unit));
        reach.iter().all(|steps| i64::try_from(*steps).is_ok()).then_some(())?;
        let steps = self.system.unknown(reach[0]..=reach[1]);
        self.system.require_within(start + steps * unit - counter.clone(), 0..=0);
        Some(counter)
    }

    /// The values of a counter that starts at zero or above, and goes up by a constant while it is below one.
    fn counted_range(
        &self,
        [phi, next, step]: [Value; 3],
        start: &Linear,
        edge: (BlockId, BlockId),
    ) -> Option<Interval> {
        let function = self.function;
        // Nothing this small wraps when it steps, and it is the same with a sign or without.
        let safe = 0..=i128::from(function[phi].ty.ones() / 4);
        let constant = |value| function.constant(value).map(i128::from).filter(|number| safe.contains(number));
        let step = constant(step).filter(|_| function[next].op == Op::Binary(Binary::Add))?;
        let start =
            Some(self.system.interval(start)).filter(|own| safe.contains(own.start()) && safe.contains(own.end()))?;
        let highest_next = |fact: Fact| {
            let (counter, highest) = match (fact.compare, fact.holds) {
                (Compare::ULt | Compare::SLt, true) => (fact.left, constant(fact.right)? - 1),
                (Compare::ULt | Compare::SLt, false) => (fact.right, constant(fact.left)?),
                _ => return None,
            };
            (counter == next).then_some(highest).or((counter == phi).then_some(highest + step))
        };
        let facts = facts::on_edge(function, &self.analysed.regions.cfg, edge.0, edge.1);
        let highest = facts.into_iter().filter_map(highest_next).min()?;
        Some(*start.start()..=highest.max(*start.end()))
    }
}
