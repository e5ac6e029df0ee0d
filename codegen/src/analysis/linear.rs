//! Shows that linear inequalities over the integers have no solution.
//!
//! This is Fourier-Motzkin elimination, with each inequality divided by the greatest common divisor of its coefficients
//! and its constant rounded down, as in Pugh's Omega test. Eliminating an unknown keeps every solution, so a
//! contradiction is a proof. It may also admit solutions that are not integers, so failing to find one proves nothing.
//! Where that could happen and the unknown has only a few values, each is tried instead.

use std::ops::{Add, Mul, Neg, RangeInclusive, Sub};

/// The search gives up at this many inequalities, or at a coefficient this large.
const MOST_INEQUALITIES: usize = 160;
const LARGEST: i128 = 1 << 56;
/// An unknown with at most so many values may be split into cases, and a search has at most so many of those.
const FEW_VALUES: i128 = 5;
const MOST_CASES: i128 = 128;

/// A constant, and then the coefficient of each unknown. Those that are missing are zero.
#[derive(Clone, Debug)]
pub struct Linear(Vec<i128>);

pub type Interval = RangeInclusive<i128>;

#[derive(Clone, Default)]
pub struct System {
    ranges: Vec<Interval>,
    /// Each is at least zero.
    inequalities: Vec<Linear>,
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self(vec![constant])
    }
}

impl<T: Into<Linear>> Add<T> for Linear {
    type Output = Self;
    fn add(mut self, other: T) -> Self {
        let other = other.into().0;
        self.0.resize(self.0.len().max(other.len()), 0);
        self.0.iter_mut().zip(other).for_each(|(own, other)| *own += other);
        self
    }
}

impl<T: Into<Linear>> Sub<T> for Linear {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl Mul<i128> for Linear {
    type Output = Self;
    fn mul(mut self, factor: i128) -> Self {
        self.0.iter_mut().for_each(|own| *own *= factor);
        self
    }
}

impl Neg for Linear {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}

impl Linear {
    /// How many low bits are zero, whatever the unknowns are.
    pub fn trailing_zeros(&self) -> u32 {
        self.0.iter().fold(0, |all, own| all | own).trailing_zeros()
    }

    /// Whether the arithmetic here is sure not to overflow on it, also after it is scaled by a number of 32 bits.
    pub fn is_modest(&self) -> bool {
        self.0[0].abs() <= 1 << 66 && self.0[1..].iter().all(|own| own.abs() <= LARGEST)
    }

    /// The sum with a value in the place of an unknown.
    fn with(&self, unknown: usize, value: i128) -> Self {
        let mut sum = self.clone();
        let coefficient = sum.0.get_mut(unknown + 1).map_or(0, std::mem::take);
        sum + coefficient * value
    }

    fn coefficient(&self, unknown: usize) -> i128 {
        self.0.get(unknown + 1).copied().unwrap_or(0)
    }
}

impl System {
    /// A new unknown. Its range has at most 64 bits.
    pub fn unknown(&mut self, range: Interval) -> Linear {
        if range.start() == range.end() {
            return (*range.start()).into();
        }
        self.ranges.push(range.clone());
        let mut unknown = Linear(vec![0; self.ranges.len() + 1]);
        unknown.0[self.ranges.len()] = 1;
        self.require_within(unknown.clone(), range);
        unknown
    }

    pub fn require_at_most(&mut self, low: impl Into<Linear>, high: impl Into<Linear>) {
        self.inequalities.push(high.into() - low);
    }

    pub fn require_within(&mut self, sum: Linear, range: Interval) {
        self.require_at_most(*range.start(), sum.clone());
        self.require_at_most(sum, *range.end());
    }

    /// The values that a modest sum can have, by the ranges of its unknowns alone.
    pub fn interval(&self, sum: &Linear) -> Interval {
        let mut ends = [sum.0[0]; 2];
        for (coefficient, range) in sum.0[1..].iter().zip(&self.ranges) {
            let [one, other] = [range.start(), range.end()].map(|end| end * coefficient);
            ends = [ends[0] + one.min(other), ends[1] + one.max(other)];
        }
        ends[0]..=ends[1]
    }

    pub fn is_infeasible(&self) -> bool {
        self.refutes(self.inequalities.clone(), &mut { MOST_CASES })
    }

    fn refutes(&self, mut inequalities: Vec<Linear>, cases_left: &mut i128) -> bool {
        let mut settled = 0;
        loop {
            let mut fresh = inequalities.split_off(settled);
            fresh.iter_mut().for_each(tighten);
            fresh.retain(Linear::is_modest);
            for inequality in fresh {
                let values = self.interval(&inequality);
                if *values.end() < 0 {
                    return true;
                }
                // The inequalities that state the ranges make this one needless, unless it is among them.
                let unknowns = inequality.0[1..].iter().filter(|&&own| own != 0).count();
                inequalities.extend((*values.start() < 0 || unknowns == 1).then_some(inequality));
            }
            // Of those that are parallel, the strongest has the least constant.
            inequalities.sort_by(|one, other| (&one.0[1..], one.0[0]).cmp(&(&other.0[1..], other.0[0])));
            inequalities.dedup_by(|later, first| later.0[1..] == first.0[1..]);
            let has_room = inequalities.len() <= MOST_INEQUALITIES;
            let Some((unknown, is_exact)) = cheapest(&inequalities, self.ranges.len()).filter(|_| has_room) else {
                return false;
            };
            let mut values = self.ranges[unknown].clone();
            let count = values.end() - values.start() + 1;
            if !is_exact && count <= FEW_VALUES.min(*cases_left) {
                *cases_left -= count;
                let case = |value| inequalities.iter().map(|one| one.with(unknown, value)).collect();
                return values.all(|value| self.refutes(case(value), cases_left));
            }
            settled = eliminate(&mut inequalities, unknown);
        }
    }
}

fn gcd(first: u128, second: u128) -> u128 {
    match (first, second) {
        (1, _) | (_, 0) => first,
        _ => gcd(second, first % second),
    }
}

/// Divides an inequality by the common divisor of its coefficients, and drops the zeros at their end.
fn tighten(Linear(terms): &mut Linear) {
    terms.truncate(terms.iter().rposition(|&own| own != 0).map_or(1, |last| last + 1));
    let divisor = terms[1..].iter().map(|own| own.unsigned_abs()).fold(0, gcd) as i128;
    if divisor > 1 {
        terms.iter_mut().filter(|own| **own != 0).for_each(|own| *own = own.div_euclid(divisor));
    }
}

/// The lower or the upper bounds of an unknown.
#[derive(Clone, Copy, Default)]
struct Bounds {
    count: usize,
    largest_coefficient: u128,
}

/// The unknown to eliminate next, and whether that is exact. It is if the unknown has unit coefficients in all its lower
/// or all its upper bounds.
fn cheapest(inequalities: &[Linear], unknowns: usize) -> Option<(usize, bool)> {
    let mut all = vec![[Bounds::default(); 2]; unknowns];
    for Linear(terms) in inequalities {
        for (sides, coefficient) in all.iter_mut().zip(&terms[1..]).filter(|(_, coefficient)| **coefficient != 0) {
            let bounds = &mut sides[usize::from(*coefficient < 0)];
            bounds.count += 1;
            bounds.largest_coefficient = bounds.largest_coefficient.max(coefficient.unsigned_abs());
        }
    }
    let cost = |&unknown: &usize| {
        let [lower, upper] = all[unknown];
        (lower.largest_coefficient.min(upper.largest_coefficient).max(1), lower.count * upper.count)
    };
    let best = (0..unknowns).filter(|&unknown| all[unknown].iter().any(|bounds| bounds.count > 0)).min_by_key(cost)?;
    Some((best, cost(&best).0 == 1))
}

/// Replaces the bounds of an unknown with what they imply, at the end. Gives how many inequalities are as they were.
fn eliminate(inequalities: &mut Vec<Linear>, unknown: usize) -> usize {
    let bounds: Vec<_> = inequalities.extract_if(.., |one| one.coefficient(unknown) != 0).collect();
    let untouched = inequalities.len();
    for lower in bounds.iter().filter(|one| one.coefficient(unknown) > 0) {
        for upper in bounds.iter().filter(|one| one.coefficient(unknown) < 0) {
            inequalities.push(lower.clone() * -upper.coefficient(unknown) + upper.clone() * lower.coefficient(unknown));
        }
    }
    untouched
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two unknowns, and some inequalities from a seed. Says whether they have a solution, and what the system thinks.
    fn by_search_and_by_elimination(seed: u64) -> (bool, bool) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut system = System::default();
        let reach = rng.i128(1..7);
        let [x, y] = [(); 2].map(|()| system.unknown(-reach..=reach));
        let rows: Vec<_> = (0..4).map(|_| [rng.i128(-5..6), rng.i128(-5..6), rng.i128(-9..9)]).collect();
        rows.iter().for_each(|&[a, b, c]| system.require_at_most(0, x.clone() * a + y.clone() * b + c));
        let solves = |x, y| rows.iter().all(|[a, b, c]| a * x + b * y + c >= 0);
        ((-reach..=reach).any(|x| (-reach..=reach).any(|y| solves(x, y))), system.is_infeasible())
    }

    #[test]
    fn a_proof_is_never_wrong_and_seldom_missing() {
        let outcomes: Vec<_> = (0..3000).map(by_search_and_by_elimination).collect();
        let count = |outcome| outcomes.iter().filter(|&&other| other == outcome).count();
        assert_eq!(count((true, true)), 0);
        assert!(count((false, false)) * 20 < count((false, true)));
    }

    #[test]
    fn no_multiple_lies_strictly_between_two_others() {
        let mut system = System::default();
        let [x, y] = [(); 2].map(|()| system.unknown(0..=1000));
        system.require_within(x * 16 - y * 48, 1..=15);
        assert!(system.is_infeasible());
    }
}
