//! Brings together the stores to a struct's fields, as in `p[i].x += v[i].x; p[i].y += v[i].y`.
//!
//! A load between two such stores may read what the first has written, so LLVM leaves them apart, and each is a scatter.
//! Made last, and in order of address, they are a run, and so are the loads. Accesses through one pointer are compared
//! here. For two pointers the lanes test the distance between them, and vote on which version of the code to run.

use crate::analysis::affine::{Sum, Term};
use crate::gang::Shaped;
use crate::passes::canonical;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most instructions from a stretch's first store to its last, and in all that a function has twice.
const LONGEST_STRETCH: usize = 200;
const GROWTH: usize = 600;
/// The most before its first store.
const LONGEST_LEAD: usize = 16;
/// The most pairs of pointers that are tested.
const MOST_TESTS: usize = 4;
/// Fields lie within so many bytes of each other.
const WIDEST_STRUCT: i64 = 256;

/// Some of a block's instructions, which do nothing but compute, load and store.
struct Stretch {
    block: BlockId,
    insts: Vec<Value>,
    accesses: Vec<Field>,
    /// For two bases, the distances from the first to the second at which the order of their accesses matters.
    hazards: BTreeMap<[usize; 2], Range<i64>>,
    /// What must be worked out before the test: all that does not follow from the stretch's own loads.
    early: FxHashSet<Value>,
}

struct Field {
    access: Value,
    sum: Sum,
    /// The first of the accesses from which this one lies at a constant distance, and that distance.
    base: usize,
    offset: i64,
    bytes: i64,
    writes: bool,
    /// The indices that must not wrap for the distance to hold.
    moved: Vec<(Term, u32)>,
}

/// A stretch has none of the `meetings`.
fn find(source: &Shaped, meetings: &FxHashSet<Value>) -> Vec<Stretch> {
    let is_plain = |value: &Value| !meetings.contains(value) && source[*value].is_plain();
    let is_store =
        |value: &Value| matches!(source[*value].op, Op::Store(_)) && !source.is_uniform(source[*value].args[0]);
    let (mut found, mut room) = (Vec::new(), GROWTH);
    for &block in source.regions.cfg.order.iter().filter(|_| !source.function.signature.is_cold) {
        for plain in source.function[block].insts.split(|value| !is_plain(value)) {
            let Some(first) = plain.iter().position(is_store) else { continue };
            let within = &plain[..plain.len().min(first + LONGEST_STRETCH)];
            let last = within.iter().rposition(is_store).unwrap_or(first);
            // The loads of the first field come before its store, and belong with those of the others.
            let starts = (first.saturating_sub(LONGEST_LEAD)..=first).filter(|&at| source[plain[at]].op.is_access());
            let mut stretches = starts.filter_map(|start| Stretch::new(source, block, &plain[start..=last]));
            if let Some(stretch) = stretches.next().filter(|stretch| stretch.growth() <= room) {
                room -= stretch.growth();
                found.push(stretch);
            }
        }
    }
    found
}

/// Gives nothing if there are no such stores.
pub fn run(source: &Shaped, meetings: &FxHashSet<Value>) -> Option<Function> {
    let stretches = find(source, meetings);
    let mut function = (!stretches.is_empty()).then(|| source.function.clone())?;
    let mut replaced = FxHashMap::default();
    // A later stretch goes first, so that an earlier one is still in its block.
    function.edit(|b| stretches.iter().rev().for_each(|stretch| stretch.write(b, &mut replaced)));
    function.replace_operands(|operand| {
        std::iter::successors(Some(operand), |own| replaced.get(own).copied()).last().unwrap_or(operand)
    });
    canonical::run(&mut function);
    Some(function)
}

fn fields(function: &Function, insts: &[Value]) -> Vec<Field> {
    let mut all: Vec<Field> = Vec::new();
    for &access in insts.iter().filter(|&&value| function[value].op.is_access()) {
        let (inst, sum) = (&function[access], Sum::of(function, function[access].args[0]));
        let near = |(base, first): (usize, &Field)| {
            let (offset, moved) = first.sum.signed_distance_to(&sum).filter(|_| first.base == base)?;
            let moved = moved.into_iter().map(|(term, added)| (term.clone(), added)).collect();
            (-WIDEST_STRUCT..WIDEST_STRUCT).contains(&offset).then_some((base, offset, moved))
        };
        let (base, offset, moved) = all.iter().enumerate().find_map(near).unwrap_or((all.len(), 0, Vec::new()));
        let (bytes, writes) = (function.accessed_type(inst).bytes().into(), inst.op.writes());
        all.push(Field { access, sum, base, offset, bytes, writes, moved });
    }
    all
}

impl Stretch {
    /// Gives nothing if it would gain nothing, or if its order is sure to matter.
    fn new(source: &Shaped, block: BlockId, insts: &[Value]) -> Option<Self> {
        let function = &source.function;
        let accesses = fields(function, insts);
        let space = |field: &Field| function.accessed_space(&function[field.access]).unwrap_or(Space::Generic);
        let (mut hazards, mut gains) = (BTreeMap::<_, Range<i64>>::new(), false);
        for (at, store) in accesses.iter().enumerate().filter(|(_, field)| field.writes) {
            let mut is_parted = false;
            for later in accesses[at + 1..].iter().filter(|later| space(store).may_be(space(later))) {
                let overlap = store.offset - later.offset - later.bytes + 1..store.offset + store.bytes - later.offset;
                if later.base != store.base {
                    let all = hazards.entry([store.base, later.base]).or_insert(overlap.clone());
                    *all = all.start.min(overlap.start)..all.end.max(overlap.end);
                } else if overlap.contains(&0) {
                    return None;
                }
                let is_own = later.writes && later.base == store.base;
                gains |= is_parted && is_own && later.offset == store.offset + store.bytes && is_sparse(source, store);
                is_parted |= !is_own;
            }
        }
        let mut early = FxHashSet::default();
        let inside = FxHashSet::from_iter(insts.iter().copied());
        let is_known = |early: &FxHashSet<Value>, value: &Value| early.contains(value) || !inside.contains(value);
        for &value in insts.iter().filter(|&&value| function[value].is_repeatable()) {
            if function[value].args.iter().all(|arg| is_known(&early, arg)) {
                early.insert(value);
            }
        }
        let can_test = accesses.iter().all(|field| is_known(&early, &function[field.access].args[0]));
        (gains && hazards.len() <= MOST_TESTS && can_test).then(|| Self {
            block,
            insts: insts.into(),
            accesses,
            hazards,
            early,
        })
    }

    fn growth(&self) -> usize {
        if self.hazards.is_empty() { 0 } else { self.insts.len() - self.early.len() }
    }

    /// Notes which values take the places of the stretch's own.
    fn write(&self, b: &mut Builder, replaced: &mut FxHashMap<Value, Value>) {
        let start = b.function[self.block].insts.iter().position(|&value| value == self.insts[0]).expect("it is there");
        let rest = b.function.split_block(self.block, start + self.insts.len());
        let (early, late): (Vec<_>, Vec<_>) = self.insts.iter().partition(|value| self.early.contains(value));
        b.function[self.block].insts.splice(start.., early);
        b.switch_to(self.block);
        b.location = b.function.locations.get(self.insts[0]);

        let mut stores: Vec<_> = self.accesses.iter().filter(|field| field.writes).collect();
        stores.sort_by_key(|field| (field.base, field.offset));
        let results: Vec<_> = late.iter().copied().filter(|&value| b.ty(value) != Type::VOID).collect();
        let stores_last: Vec<_> = results.iter().copied().chain(stores.iter().map(|field| field.access)).collect();
        let version = |b: &mut Builder, order: &[Value]| {
            let mut copies = FxHashMap::default();
            for &value in order {
                let inst = b.recall(value, &copies);
                copies.insert(value, b.copy(inst));
            }
            results.iter().map(|value| copies[value]).collect()
        };
        let has_hazard = self.test(b);
        let as_written = |b: &mut Builder| {
            b.effect(Op::Unlikely);
            version(b, &late)
        };
        let joined = b.if_else(has_hazard, as_written, |b| version(b, &stores_last));
        replaced.extend(results.iter().copied().zip(joined));
        b.end(End::Jump(rest));
    }

    /// Whether the order matters in any lane.
    fn test(&self, b: &mut Builder) -> Value {
        let mut found = b.boolean(false);
        if self.hazards.is_empty() {
            return found;
        }
        for (bases, overlap) in &self.hazards {
            let [first, second] = bases.map(|base| b.as_number(b.function[self.accesses[base].access].args[0]));
            let distance = b.sub(second, first);
            let within = b.sub(distance, overlap.start as u64);
            let is_near = b.compare(Compare::ULt, within, (overlap.end - overlap.start) as u64);
            found = b.or(found, is_near);
        }
        for (term, added) in self.accesses.iter().flat_map(|field| &field.moved) {
            let wraps = term.would_wrap(b, added.next_multiple_of(WIDEST_STRUCT as u32));
            found = b.or(found, wraps);
        }
        b.in_any_lane(found)
    }
}

/// Whether the lanes leave gaps between their words, or may.
fn is_sparse(source: &Shaped, store: &Field) -> bool {
    source.stride(source[store.access].args[0]).is_none_or(|stride| stride.step.unsigned_abs() > store.bytes as u64)
}
