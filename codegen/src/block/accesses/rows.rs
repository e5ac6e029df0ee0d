//! Accesses whose lanes lie in a constant pattern or in segments, or that move a row of words for each lane. All become
//! [`Op::Rows`].

use super::Choice;
use super::columns::Columns;
use super::guesses::is_worth_testing;
use super::runs::{self, Headroom, Run};
use super::segments::Segments;
use crate::analysis::affine::Sum;
use crate::analysis::bounds::upper_bound;
use crate::gang::Shaped;
use crate::routines::lanewise::{Action, WIDTH};
use crate::ssa::*;

/// Lanes that are further apart may be in different allocations.
const WIDEST_SPREAD: i64 = 1 << 20;
/// Rows of so many words take little code for each, and so need no part of the budget for unrolling.
const CHEAP_WORDS: usize = 4;
/// The permutes for a row that is no power of two grow with the square of its words.
const LONGEST_ODD_ROW: usize = 7;
/// A masked store pays while it writes at least one in so many of its words.
const SPARSEST: u32 = 4;
const DEPTH: u32 = 10;

/// Each lane's address is `low` plus its offset, while `guard` is true.
pub struct Spread {
    low: Value,
    guard: Value,
    offsets: Box<[u32]>,
}

/// The operands of an [`Op::Rows`].
struct Place {
    address: Value,
    offsets: Box<[u32]>,
    /// Whether the lanes are there.
    guard: Value,
    /// Whether they may all make their accesses, the idle ones too.
    is_allowed: Value,
}

/// The runs that would each be one row.
pub fn find(source: &Shaped) -> Vec<Run> {
    runs::find(source, |run| cut(source, run))
}

/// How many of a run's words make its next row.
fn cut(source: &Shaped, run: &Run) -> usize {
    let (left, most) = (run.members.len(), usize::from(WIDTH).min(LINE as usize / run.word_bytes as usize));
    let is_dense =
        source.stride(source[run.members[0]].args[0]).is_some_and(|stride| stride.step == run.bytes().into());
    if left == 3 || is_dense && left <= LONGEST_ODD_ROW { left } else { 1 << left.min(most).ilog2() }
}

impl Spread {
    /// Whether rows of this size are the same or do not overlap.
    fn is_tiled(&self, bytes: u32) -> bool {
        let mut offsets = self.offsets.to_vec();
        offsets.sort();
        offsets.windows(2).all(|pair| pair[0] == pair[1] || pair[1] - pair[0] >= bytes)
    }
}

impl Choice<'_> {
    pub fn spread(&self, b: &mut Builder) -> Option<Spread> {
        let lanes = 0..i64::from(self.source.lanes);
        let (first, guard, distances) = match self.source.stride(self.address).filter(|_| !self.is_guess()) {
            Some(stride) => {
                let (first, guard) = self.unwrapped(b);
                (first, guard, lanes.map(|lane| stride.step.checked_mul(lane)).collect::<Option<Vec<_>>>()?)
            }
            None => self.pattern(b)?,
        };
        let least = distances.iter().copied().min()?;
        let offset = |distance: &i64| {
            distance.checked_sub(least).filter(|&offset| offset < WIDEST_SPREAD).map(|offset| offset as u32)
        };
        Some(Spread {
            offsets: distances.iter().map(offset).collect::<Option<_>>()?,
            low: b.add(first, least as u64),
            guard,
        })
    }

    /// Lane 0's address, the guard, and each lane's distance from that.
    fn pattern(&self, b: &mut Builder) -> Option<(Value, Value, Vec<i64>)> {
        let source = self.source;
        let sum = Sum::of(&source.function, self.address);
        let patterns = sum.terms.iter().map(|term| self.patterns.of(term.value)).collect::<Option<Vec<_>>>()?;
        let (mut first, mut guard) = (b.constant(Type::I64, sum.constant), b.boolean(true));
        let mut distances = vec![0i64; source.lanes as usize];
        for (term, pattern) in sum.terms.iter().zip(patterns) {
            let ty = source[term.value].ty;
            let own: Vec<_> = pattern.iter().map(|&bits| ty.signed(bits)).collect();
            distances
                .iter_mut()
                .zip(&own)
                .for_each(|(total, own)| *total = total.wrapping_add(own.wrapping_mul(term.factor as i64)));
            let mut value = source.base(b, term.value);
            if let Some((cast, _)) = term.extension {
                let narrow = value;
                value = b.cast(cast, narrow, Type::I64);
                // No lane wraps if the two furthest do not.
                let may_wrap = upper_bound(&source.function, term.value, DEPTH).is_none();
                for &furthest in
                    [own.iter().min()?, own.iter().max()?].into_iter().filter(|&&distance| distance != 0 && may_wrap)
                {
                    let (index, expected) = (b.add(narrow, furthest as u64), b.add(value, furthest as u64));
                    let index = b.cast(cast, index, Type::I64);
                    let agrees = b.compare(Compare::Eq, index, expected);
                    guard = b.and(guard, agrees);
                }
            }
            let scaled = b.mul(value, term.factor);
            first = b.add(first, scaled);
        }
        Some((first, guard, distances))
    }

    fn align(&self) -> u32 {
        let (Action::Load(access) | Action::Store(access)) = self.action else {
            unreachable!("an atomic is in no row")
        };
        access.align
    }

    /// For rows of so many bytes.
    fn place(&self, b: &mut Builder, Spread { low, guard, offsets }: Spread, bytes: u32) -> Place {
        let extent = offsets.iter().max().map_or(0, |last| last + bytes);
        let last = b.add(low, u64::from(extent) - 1);
        let is_allowed =
            if self.operands.is_empty() { self.is_full_or_one_page(b, [low, last]) } else { self.is_full(b) };
        Place { address: low, offsets, guard, is_allowed }
    }

    /// One word for each lane. Gives the result, if there is one.
    pub fn by_pattern(&self, b: &mut Builder, spread: Spread) -> Vec<Value> {
        let place = self.place(b, spread, self.ty.bytes());
        Self::by_rows(b, &[self], &[], place)
    }

    /// Makes all of a run's accesses, and gives their results. Gives nothing if it would gain nothing, or could be wrong.
    pub fn run(b: &mut Builder, run: &Run, members: &[&Self]) -> Option<Vec<Value>> {
        let first = members[0];
        let source = first.source;
        let headrooms = run.headrooms(&source.function)?;
        if source.stride(first.address).is_some_and(|stride| stride.step.unsigned_abs() < run.bytes().into()) {
            return None;
        }
        let (spread, needs_test) = (first.spread(b), run.writes && !run.is_tiled(source));
        if spread.is_none()
            && !needs_test
            && let Some(results) = Self::by_segments(b, members, &headrooms)
        {
            return Some(results);
        }
        let place = match spread {
            Some(spread) if !spread.is_tiled(run.bytes()) => return None,
            Some(spread) => first.place(b, spread, run.bytes()),
            None if !run.members.len().is_power_of_two() => return None,
            None if !first.may_unroll && (first.is_rare || members.len() < CHEAP_WORDS) => return None,
            None if needs_test && !is_worth_testing(source, first.address) => return None,
            None => {
                let own = b.as_number(first.address);
                // An idle lane reads what an active one does.
                let (is_active, other) =
                    (b.on_mask(Mask::Has, first.mask), b.gang(Gang::LastActive, Type::I64, &[own, first.mask]));
                let (is_full, always) = (first.is_full(b), b.boolean(true));
                let (address, is_allowed) = if run.writes || b.known(is_full) == Some(1) {
                    (own, is_full)
                } else {
                    (b.select(is_active, own, other), always)
                };
                let guard = if needs_test { are_apart(source, b, own, run.bytes()) } else { always };
                Place { address, offsets: [0].into(), guard, is_allowed }
            }
        };
        Some(Self::by_rows(b, members, &headrooms, place))
    }

    /// Gives nothing unless the lanes seem to lie in segments.
    pub fn by_segments(b: &mut Builder, members: &[&Self], headrooms: &[Headroom]) -> Option<Vec<Value>> {
        let first = members[0];
        (members.len().is_power_of_two() && first.source.stride(first.address).is_none()).then_some(())?;
        let address = b.as_number(first.address);
        let Segments { guard, offsets } = first.segments(b, members.len() as u32)?;
        let is_allowed = first.is_full(b);
        Some(Self::by_rows(b, members, headrooms, Place { address, offsets, guard, is_allowed }))
    }

    /// Gives each member's result, if they have any.
    fn by_rows(b: &mut Builder, members: &[&Self], headrooms: &[Headroom], at: Place) -> Vec<Value> {
        let columns = Columns::of(members, &at.offsets);
        let loaded = Self::by_columns(b, members, headrooms, at, columns);
        columns.unpack(b, &loaded, members)
    }

    fn by_columns(
        b: &mut Builder,
        members: &[&Self],
        headrooms: &[Headroom],
        at: Place,
        columns: Columns,
    ) -> Vec<Value> {
        let first = members[0];
        let can_mask = members.len() == 1 && first.can_mask_vectors(&at.offsets);
        let bytes = members.len() as u32 * first.ty.bytes();
        // A line for each lane is more streams than a CPU follows by itself.
        let prefetches = first.cpu.prefetches()
            && at.offsets.len() == 1
            && bytes >= LINE / 2
            && !first.is_scratch()
            && is_worth_testing(first.source, first.address);
        let by_way = |b: &mut Builder, way| Self::emit_rows(b, members, at.address, at.offsets.clone(), way);
        let cached = |b: &mut Builder| by_way(b, if prefetches { Way::Prefetching } else { Way::Plain });
        let whole = |b: &mut Builder| Self::streamed_or(b, members, at.address, cached);
        let apart = |b: &mut Builder| {
            let results = Self::apart(b, members);
            columns.pack(b, &results)
        };
        if can_mask {
            let masked = |b: &mut Builder| {
                let indexed = first.indexed(b);
                first.masked(b, &indexed, at.is_allowed, whole)
            };
            return b.if_else(at.guard, masked, apart);
        }
        let are_there = headrooms.iter().fold(at.guard, |so_far, headroom| {
            let is_there = headroom.is_there(first.source, b, first.mask);
            b.and(so_far, is_there)
        });
        if first.can_store_masked(&at.offsets, bytes) {
            let is_whole = if at.offsets[1] == bytes { at.is_allowed } else { b.boolean(false) };
            let masked = |b: &mut Builder| by_way(b, Way::Masked);
            return b.if_else(are_there, |b| b.if_else(is_whole, whole, masked), apart);
        }
        let is_usable = b.and(are_there, at.is_allowed);
        b.if_else(is_usable, whole, apart)
    }

    /// The fallback, in which each member is made by itself. Gives their results, if they have any.
    fn apart(b: &mut Builder, members: &[&Self]) -> Vec<Value> {
        let transposed = |b: &mut Builder, values: Vec<Value>, op| {
            if values.is_empty() || !members[0].is_flat {
                return values;
            }
            let first = b.gang(op, b.ty(values[0]), &values);
            columns_from(b, first, values.len() as u8)
        };
        let stored =
            transposed(b, members.iter().flat_map(|member| member.operands).copied().collect(), Gang::Unflatten);
        let alone = |(at, member): (usize, &&Self)| {
            Choice { operands: stored.get(at..=at).unwrap_or_default(), ..**member }.scattered(b, false)
        };
        let loaded = members.iter().enumerate().flat_map(alone).collect();
        transposed(b, loaded, Gang::Flatten)
    }

    /// Whether rows of so many bytes are evenly spaced, and near enough for masked stores.
    fn can_store_masked(&self, offsets: &[u32], bytes: u32) -> bool {
        let step = offsets.get(1).copied().unwrap_or(0);
        let is_even =
            offsets.len() == self.source.lanes as usize && (0..).zip(offsets).all(|(lane, &own)| own == lane * step);
        is_even && self.is_near(step.into(), bytes)
    }

    /// Whether masked stores would serve for rows of so many bytes that are a `step` apart.
    pub fn is_near(&self, step: i64, bytes: u32) -> bool {
        let is_dense = (i64::from(bytes)..=i64::from(SPARSEST * bytes)).contains(&step);
        self.cpu.stores_sparsely(self.action) && is_dense && step % i64::from(self.ty.bytes()) == 0
    }

    /// Every lane's access of its row, past the cache if the rows are a stream's and leave no gaps.
    pub fn streamed_or(
        b: &mut Builder,
        members: &[&Self],
        address: Value,
        cached: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Vec<Value> {
        let Self { source, streams, value, ty, address: own, .. } = *members[0];
        let bytes = members.len() as u32 * ty.bytes();
        if members[0].is_guess() || source.stride(own).is_none_or(|stride| stride.step != bytes.into()) {
            return cached(b);
        }
        let passes_cache = streams.test(b, value, bytes * source.lanes);
        let offsets = (0..source.lanes).map(|lane| lane * bytes).collect();
        b.if_else(passes_cache, |b| Self::emit_rows(b, members, address, offsets, Way::Streaming), cached)
    }

    /// Gives the columns of a load.
    fn emit_rows(b: &mut Builder, members: &[&Self], address: Value, offsets: Box<[u32]>, way: Way) -> Vec<Value> {
        let (first, columns) = (members[0], Columns::of(members, &offsets));
        let words = (members.len() / columns.members) as u8;
        let rows = Op::Rows(Rows { align: first.align(), words, way, is_flat: first.is_flat, offsets });
        if !first.operands.is_empty() {
            let stored = columns.pack(b, &Vec::from_iter(members.iter().map(|member| member.operands[0])));
            let mask = (way == Way::Masked).then_some(first.mask);
            b.emit(rows, Type::VOID, &Vec::from_iter([address].into_iter().chain(stored).chain(mask)));
            return Vec::new();
        }
        let loaded = b.emit(rows, columns.ty, &[address]);
        columns_from(b, loaded, words)
    }
}

fn columns_from(b: &mut Builder, first: Value, count: u8) -> Vec<Value> {
    (0..count).map(|at| if at == 0 { first } else { b.gang(Gang::Column(at), b.ty(first), &[first]) }).collect()
}

/// Whether all the lanes' addresses rise by one step, of at least so many bytes.
fn are_apart(source: &Shaped, b: &mut Builder, addresses: Value, bytes: u32) -> Value {
    let (every, lane) = (b.constant(Type::I64, source.every_lane()), b.emit(Op::Lane, Type::I32, &[]));
    let first = b.gang(Gang::Base, Type::I64, &[addresses]);
    let (last, distance) = (b.gang(Gang::LastActive, Type::I64, &[addresses, every]), b.sub(addresses, first));
    let span = b.sub(last, first);
    let step = b.udiv(span, u64::from(source.lanes - 1));
    let lane = b.unsigned(lane, Type::I64);
    let expected = b.mul(lane, step);
    let agrees = b.compare(Compare::Eq, distance, expected);
    let (agreeing, least) = (b.on_mask(Mask::Where, agrees), b.constant(Type::I64, bytes.into()));
    let (is_even, is_wide) = (source.every(b, agreeing), b.compare(Compare::ULe, least, step));
    b.and(is_even, is_wide)
}
