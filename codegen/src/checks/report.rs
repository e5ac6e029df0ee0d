//! Numbers the places that are checked, and records findings in the launch's ledger.

use super::objects::Object;
use super::{Checker, Plan, ledger};
use crate::ssa::*;
use rosehip_image::checks::*;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Read,
    Write,
    Atomic,
    /// A barrier, a warp operation, or a call of the heap's.
    Other,
    Shuffle,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub action: Action,
    pub bytes: u32,
    pub align: u32,
    /// Under `-g`, the file and line, and then those of the calls through which it was inlined.
    pub lines: Vec<(String, u32)>,
}

/// Instructions that differ in nothing but their copy of a line are one place.
#[derive(Default)]
pub struct Sites {
    pub all: Vec<Site>,
    numbers: FxHashMap<Site, u32>,
}

impl Sites {
    fn number(&mut self, site: Site) -> u32 {
        if let Some(&number) = self.numbers.get(&site) {
            return number;
        }
        // The first number is left out, so that no taint is zero. Those beyond the last have no description.
        let number = (self.all.len() as u32 + 1).min(MOST_SITES - 1);
        if number < MOST_SITES - 1 {
            self.numbers.extend((!site.lines.is_empty()).then(|| (site.clone(), number)));
            self.all.push(site);
        }
        number
    }
}

impl Checker<'_> {
    /// The number of an instruction's place, in 32 bits. They count from one.
    pub(super) fn site(&mut self, value: Value) -> Value {
        let function = &self.source.function;
        let number = *self.site_numbers.entry(value).or_insert_with(|| {
            let inst = &function[value];
            let bytes = if inst.op.is_access() { function.accessed_type(inst).bytes() } else { 0 };
            let (action, align) = match inst.op {
                Op::Load(access) => (Action::Read, access.align),
                Op::Store(access) => (Action::Write, access.align),
                Op::Atomic(_) => (Action::Atomic, bytes),
                Op::Shuffle => (Action::Shuffle, 0),
                _ => (Action::Other, 0),
            };
            let chain =
                function.locations.get(value).into_iter().flat_map(|location| function.locations.chain(location));
            self.sites.number(Site {
                action,
                bytes,
                align,
                lines: chain.map(|(file, line)| (file.into(), line)).collect(),
            })
        });
        self.b.constant(Type::I32, number.into())
    }
}

pub fn key(b: &mut Builder, site: Value, fault: Fault) -> Value {
    let shifted = b.shl(site, u64::from(FAULT_BITS));
    b.or(shifted, fault as u64)
}

pub fn report(b: &mut Builder, plan: &Plan, key: Value, object: Object, other: Value) {
    b.call(plan.report, &[key, object.start, object.size, object.flags, object.offset, other], &[]);
}

/// What [`report`] calls. The findings are a hash table with linear probing, and whoever claims an entry fills it.
pub fn function() -> Function {
    let mut builder = Builder::default();
    let b = &mut builder;
    let key = b.add_parameter(Type::I32);
    let details = [(); 5].map(|()| b.add_parameter(Type::I64));
    b.function.signature.is_cold = true;
    b.go_on();
    let (ledger, zero, one) = (ledger(b), b.constant(Type::I32, 0), b.constant(Type::I32, 1));
    let store = |b: &mut Builder, start: Value, offset: usize, value: Value| {
        let address = b.add(start, offset as u64);
        b.store(address, value, Access::aligned(b.ty(value).bytes()));
    };
    let raise = |b: &mut Builder, flag: usize| {
        let address = b.add(ledger, flag as u64);
        b.relaxed(Update::Store, Type::I32, &[address, one]);
    };
    let announce = |b: &mut Builder| {
        raise(b, offset_of!(Ledger, has_findings));
        let fault = b.and(key, low_bits(FAULT_BITS));
        let is_error = b.compare(Compare::ULt, fault, Fault::FIRST_NOTE as u64);
        b.if_then(is_error, |b| raise(b, offset_of!(Ledger, has_failed)));
    };

    let (findings, home) = (b.add(ledger, FINDINGS_OFFSET as u64), b.lshr(key, u64::from(FAULT_BITS)));
    let mut outcome = [zero; 2];
    b.repeat(&[zero], |b, tries| {
        let place = b.add(home, tries[0]);
        let place = b.urem(place, FINDINGS as u64);
        let place = b.unsigned(place, Type::I64);
        let offset = b.mul(place, size_of::<Finding>() as u64);
        let entry = b.add(findings, offset);
        let seen = b.relaxed(Update::Load, Type::I32, &[entry]);
        let is_free = b.compare(Compare::Eq, seen, 0);
        let held = b
            .if_then_or(is_free, |b| vec![(b.relaxed(Update::CompareExchange, Type::I32, &[entry, key, zero]), seen)])
            [0];
        let (is_other, is_taken, next) = (b.compare(Compare::Ne, held, key), b.is_set(held), b.add(tries[0], 1));
        let (is_missed, has_more) = (b.and(is_other, is_taken), b.compare(Compare::ULt, next, FINDINGS as u64));
        outcome = [entry, held];
        (vec![next], b.and(is_missed, has_more))
    });
    let [entry, held] = outcome;
    let is_first = b.compare(Compare::Eq, held, 0);
    b.if_then(is_first, |b| {
        for axis in 0..3 {
            let [block, thread] = [Op::BlockIndex(axis), Op::ThreadIndex(axis)].map(|op| b.at_entry(op, Type::I32));
            store(b, entry, offset_of!(Finding, block) + 4 * usize::from(axis), block);
            store(b, entry, offset_of!(Finding, thread) + 4 * usize::from(axis), thread);
        }
        details
            .into_iter()
            .enumerate()
            .for_each(|(at, detail)| store(b, entry, offset_of!(Finding, start) + 8 * at, detail));
        announce(b);
    });
    let is_known = b.compare(Compare::Eq, held, key);
    let has_entry = b.or(is_first, is_known);
    let count = |b: &mut Builder| {
        let address = b.add(entry, offset_of!(Finding, count) as u64);
        b.relaxed(Update::Add, Type::I32, &[address, one]);
        Vec::new()
    };
    let lose = |b: &mut Builder| {
        raise(b, offset_of!(Ledger, has_lost));
        announce(b);
        Vec::new()
    };
    b.if_else(has_entry, count, lose);
    b.give(&[]);
    builder.function
}
