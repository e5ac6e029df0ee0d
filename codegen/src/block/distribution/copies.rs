//! Writes the loops that stand in for one.

use super::{Loop, Values};
use crate::ssa::*;
use rustc_hash::FxHashMap;

impl Loop<'_> {
    pub fn write(&self, b: &mut Builder, groups: &[Values]) {
        let start = b.function.split_edge(self.entry, self.block);
        b.switch_to(start);
        let array = |&value: &Value| {
            let Slot { bytes, align } = Slot::of(b.ty(value));
            let bytes = bytes * self.rounds.expect("the rounds are known") as u32;
            (value, b.private(Slot { bytes, align }, Type::pointer(Space::Private)))
        };
        let arrays: FxHashMap<_, _> = self.expanded.iter().map(array).collect();
        if !arrays.is_empty() {
            self.copy(b, start, &arrays, None);
        }
        let mut results = FxHashMap::default();
        for group in groups {
            results.extend(self.copy(b, start, &arrays, Some(group)));
        }
        let end = b.block();
        b.end(End::Jump(self.exit));
        for phi in Vec::from_iter(b.function.phis(self.exit)) {
            let value = b.function[phi].operand_from(self.block);
            b.add_incoming(phi, end, results.get(&value).copied().unwrap_or(value));
        }
    }

    /// Writes a group's loop, or else the one that fills the arrays. Gives the copy of each phi's last result.
    fn copy(
        &self,
        b: &mut Builder,
        start: BlockId,
        arrays: &FxHashMap<Value, Value>,
        group: Option<&Values>,
    ) -> Vec<(Value, Value)> {
        let is_wanted = |phi: &Value| !self.accumulators.contains(phi) || group.is_some_and(|own| own.contains(phi));
        let phis = Vec::from_iter(self.source.function.phis(self.block).filter(is_wanted));
        let mut first = Vec::from_iter(phis.iter().map(|&phi| b.as_for(phi, b.function[phi].operand_from(start))));
        first.push(b.constant(Type::I64, 0));
        let last = b.repeat(&first, |b, now| {
            let copies = phis.iter().copied().zip(now.iter().copied()).collect();
            let mut round = Round { own: self, copies, arrays, number: now[phis.len()], loads: group.is_some() };
            for &value in self.expanded.iter().filter(|_| group.is_none()) {
                let (made, place) = (round.value(b, value), round.place(b, value));
                b.store(place, made, Access::aligned(b.ty(made).bytes()));
            }
            let mut next = Vec::from_iter(phis.iter().map(|&phi| round.value(b, self.next(phi))));
            next.push(b.add(round.number, 1));
            let condition = round.value(b, self.condition);
            let goes_on = self.source.function[self.block].end.successors()[0] == self.block;
            (next, if goes_on { condition } else { b.not(condition) })
        });
        phis.iter().map(|&phi| self.next(phi)).zip(last).collect()
    }
}

/// One round of a copy of the loop.
struct Round<'a> {
    own: &'a Loop<'a>,
    copies: FxHashMap<Value, Value>,
    arrays: &'a FxHashMap<Value, Value>,
    number: Value,
    /// The arrays have been filled.
    loads: bool,
}

impl Round<'_> {
    fn place(&self, b: &mut Builder, expanded: Value) -> Value {
        let offset = b.mul(self.number, u64::from(b.ty(expanded).bytes()));
        b.offset(self.arrays[&expanded], offset)
    }

    /// Each value is made just before its first use, which keeps few alive at once.
    fn value(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(known) = self.copies.get(&value).copied().or((!self.own.body.contains(&value)).then_some(value)) {
            return known;
        }
        let inst = &self.own.source[value];
        let copy = if self.loads && self.arrays.contains_key(&value) {
            let place = self.place(b, value);
            b.load(inst.ty, place, Access::aligned(inst.ty.bytes()))
        } else {
            let args = inst.args.iter().map(|&arg| self.value(b, arg)).collect();
            b.location = b.function.locations.get(value);
            b.copy(Inst { args, ..inst.clone() })
        };
        self.copies.insert(value, copy);
        copy
    }
}
