//! The state of vectorising a kernel, and the ways in which a gang holds its threads' values.

use super::Plan;
use super::control::Pending;
use super::masks;
use super::phases::{Phases, Written};
use super::scattered::Expansion;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::OUTERMOST;
use crate::analysis::shape::Stride;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::{Scratch, machine_type};
use rustc_hash::FxHashMap;

/// Which threads a gang runs, and where its memory is. `handover` carries these from the first phase to the others.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub scratch: Scratch<'a>,
    pub memory: Value,
    pub block: [Value; 3],
    /// The number in its block of the thread in lane 0.
    pub first_thread: Value,
    /// The index of that thread, if the gang lies along one row.
    pub row: Option<[Value; 3]>,
}

/// A value of the source, for all lanes.
#[derive(Clone)]
pub enum Held {
    /// Lane 0's value, from which the stride gives the others while `guard` is true.
    Strided { base: Value, guard: Value },
    /// A vector for each [`WIDTH`] lanes.
    Vectors(Vec<Value>),
    /// A boolean, as a 64-bit mask.
    Bits(Value),
}

pub struct Gang<'a> {
    pub b: &'a mut Builder,
    pub plan: &'a Plan<'a>,
    pub source: &'a Function,
    pub divergence: &'a Divergence,
    pub place: Place<'a>,
    /// The active lanes, as 64 bits. Code runs only while there is one.
    pub mask: Value,
    pub pending: Pending,
    /// Whether gathers and scatters are written out in place here.
    pub expands_accesses: bool,
    /// For each region and node, whether it is worth writing a second time for gangs that have every lane.
    pub has_full_version: Vec<Vec<bool>>,
    held: Vec<Option<Held>>,
    /// The other ways of holding values that have been worked out here, or on the way here.
    converted: Vec<FxHashMap<(Value, Way), Vec<Value>>>,
    pub phases: Phases<'a>,
    /// The innermost loop, by its region, in whose every round the other gangs run too.
    pub turning: Option<usize>,
    /// A loop in this phase waits for other threads.
    pub waits: bool,
    /// A phase with such a loop has ended before a barrier, so what it waits for might come only in the next.
    pub may_hang: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Vectors,
    Bits,
    /// The memory round an address has been asked for.
    Prefetched,
}

impl Structured for Gang<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.b
    }

    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.converted.push(FxHashMap::default());
        let result = body(self);
        self.converted.pop();
        result
    }
}

impl<'a> Gang<'a> {
    /// Writes the kernel for one block. Gives its phases, unless they might hang.
    pub fn run(
        b: &'a mut Builder,
        plan: &'a Plan<'a>,
        scratch: Scratch<'a>,
        block: [Value; 3],
        mut phases: Phases<'a>,
    ) -> Option<Written> {
        let [memory, first_thread, x, y, z] = phases.begin(b);
        let place = Place {
            scratch,
            memory,
            block,
            first_thread,
            row: plan.shape.is_along_rows(plan.lanes).then_some([x, y, z]),
        };
        let (source, divergence) = (&plan.source, &plan.divergence);
        let mut gang = Self {
            mask: b.constant(Type::I64, low_bits(plan.lanes)),
            b,
            plan,
            source,
            divergence,
            place,
            pending: Pending::default(),
            expands_accesses: plan.expansion == Expansion::Everywhere,
            held: vec![None; source.value_count()],
            converted: vec![FxHashMap::default()],
            has_full_version: super::versions::find(plan),
            phases,
            turning: None,
            waits: false,
            may_hang: false,
        };
        if !plan.shape.holds(plan.lanes) {
            gang.mask = gang.lanes_below(Compare::ULt, first_thread, gang.phases.threads);
        }
        gang.run_node(OUTERMOST, 0);
        gang.phases.end(gang.b);
        (!gang.may_hang).then_some(gang.phases.done)
    }

    pub fn lanes(&self) -> u32 {
        self.plan.lanes
    }

    /// The numbers of the vectors that make up the gang.
    pub fn parts(&self) -> std::ops::Range<usize> {
        0..(self.lanes() / u32::from(WIDTH)) as usize
    }

    /// The mask with every lane.
    pub fn every_lane(&self) -> u64 {
        low_bits(self.lanes())
    }

    pub fn is_full(&mut self) -> Value {
        self.every(self.mask)
    }

    pub fn every(&mut self, mask: Value) -> Value {
        self.on_mask(Mask::Every(self.every_lane()), mask)
    }

    pub fn any(&mut self, mask: Value) -> Value {
        self.on_mask(Mask::Any(self.every_lane()), mask)
    }

    pub fn on_mask(&mut self, op: Mask, mask: Value) -> Value {
        let ty = match op {
            _ if self.b.known(mask).is_some() => return masks::fold(self.b, op, mask),
            Mask::Flags(_) => Type::BOOL.times(WIDTH),
            Mask::Any(_) | Mask::Every(_) => Type::BOOL,
            _ => Type::I64,
        };
        self.b.emit(Op::Mask(op), ty, &[mask])
    }

    /// Whether that is known already, when the code is written.
    pub fn has_every_lane(&self) -> bool {
        self.b.known(self.mask) == Some(self.every_lane())
    }

    /// The active lanes that `mask` has too.
    pub fn active(&mut self, mask: Value) -> Value {
        if self.has_every_lane() { mask } else { self.b.and(self.mask, mask) }
    }

    /// The lanes for which `base + lane` comes before `bound` by `order`. The sum must not wrap.
    pub fn lanes_below(&mut self, order: Compare, base: Value, bound: Value) -> Value {
        self.b.emit(Op::Mask(Mask::Below(order)), Type::I64, &[base, bound])
    }

    pub fn stride(&self, value: Value) -> Option<Stride> {
        self.divergence.shape(self.source, value).stride()
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.stride(value).is_some_and(Stride::is_uniform)
    }

    pub fn define(&mut self, value: Value, held: Held) {
        self.held[value.index()] = Some(held);
    }

    pub fn exactly(&mut self, base: Value) -> Held {
        Held::Strided { base, guard: self.b.boolean(true) }
    }

    pub fn held(&mut self, value: Value) -> Held {
        match self.source.constant(value) {
            Some(bits) => {
                let constant = self.b.constant(machine_type(self.source[value].ty), bits);
                self.exactly(constant)
            }
            None => self.held[value.index()].clone().expect("a value is made before it is used"),
        }
    }

    /// The base and the guard of a strided value.
    pub fn strided(&mut self, value: Value) -> (Value, Value) {
        let Held::Strided { base, guard } = self.held(value) else { unreachable!("the value varies") };
        (base, guard)
    }

    pub fn base(&mut self, value: Value) -> Value {
        self.strided(value).0
    }

    pub fn vectors(&mut self, value: Value) -> Vec<Value> {
        match self.held(value) {
            Held::Vectors(vectors) => vectors,
            Held::Bits(bits) => self.convert(value, Way::Vectors, |this| this.flags(bits)),
            Held::Strided { base, guard } => self.convert(value, Way::Vectors, |this| {
                let stride = this.stride(value).expect("it is held by its stride");
                match this.source[value].op {
                    _ if stride.exact => this.ramp(base, stride.step),
                    // Dividing lane by lane costs far more than a branch.
                    Op::Binary(op) if op.divides() => {
                        this.if_else(guard, |this| this.ramp(base, stride.step), |this| this.lane_by_lane(value))
                    }
                    _ => this.lane_by_lane(value),
                }
            }),
        }
    }

    /// A boolean as a mask. The bits of idle lanes mean nothing.
    pub fn bits(&mut self, value: Value) -> Value {
        match self.held(value) {
            Held::Bits(bits) => bits,
            Held::Strided { base, .. } => {
                let every = self.b.constant(Type::I64, self.every_lane());
                self.b.select(base, every, 0)
            }
            Held::Vectors(flags) => match (&self.source[value].op, &self.source[value].args[..]) {
                (&Op::Binary(op), &[left, right]) if self.is_uniform(left) || self.is_uniform(right) => {
                    let (left, right) = (self.bits(left), self.bits(right));
                    self.b.binary(op, left, right)
                }
                _ => self.convert(value, Way::Bits, |this| vec![this.pack(&flags)])[0],
            },
        }
    }

    fn convert(&mut self, value: Value, way: Way, make: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        if let Some(made) = self.converted.iter().rev().find_map(|scope| scope.get(&(value, way))) {
            return made.clone();
        }
        let made = make(self);
        self.converted.last_mut().expect("the outermost scope stays").insert((value, way), made.clone());
        made
    }

    /// Whether no prefetch has been made for `address` on the way here.
    pub fn first_time(&mut self, address: Value) -> bool {
        let mut is_first = false;
        self.convert(address, Way::Prefetched, |_| {
            is_first = true;
            Vec::new()
        });
        is_first
    }

    /// Working a conversion out again is cheaper than saving it while other gangs run.
    pub fn forget_conversions(&mut self) {
        self.converted.iter_mut().for_each(FxHashMap::clear);
    }

    /// `base` plus `step` for each lane.
    pub fn ramp(&mut self, base: Value, step: i64) -> Vec<Value> {
        let first = self.b.splat(base, WIDTH);
        let part = |part: usize| {
            if step == 0 {
                return first;
            }
            let lanes =
                (0..i64::from(WIDTH)).map(|lane| step.wrapping_mul(part as i64 * i64::from(WIDTH) + lane) as u64);
            let steps = self.b.constant_lanes(self.b.ty(first), lanes);
            self.b.add(first, steps)
        };
        (0..(self.plan.lanes / u32::from(WIDTH)) as usize).map(part).collect()
    }

    /// A mask as vectors of booleans.
    pub fn flags(&mut self, mask: Value) -> Vec<Value> {
        self.parts().map(|part| self.on_mask(Mask::Flags(part as u8), mask)).collect()
    }

    /// Vectors of booleans as a mask.
    pub fn pack(&mut self, flags: &[Value]) -> Value {
        let known: Option<Vec<_>> = flags.iter().map(|&flags| self.b.function.constant_lanes(flags)).collect();
        match known {
            Some(known) => self.b.constant(Type::I64, known.concat().iter().rev().fold(0, |bits, bit| bits << 1 | bit)),
            None => self.b.emit(Op::Mask(Mask::Pack), Type::I64, flags),
        }
    }

    /// The value in one lane, chosen at run time.
    pub fn lane_of(&mut self, vectors: &[Value], lane: Value) -> Value {
        let (within, part) = (self.b.and(lane, u64::from(WIDTH) - 1), self.b.udiv(lane, u64::from(WIDTH)));
        let mut value = self.b.extract(vectors[0], within);
        for (number, &vector) in (0..).zip(vectors).skip(1) {
            let (is_here, here) = (self.b.compare(Compare::Eq, part, number), self.b.extract(vector, within));
            value = self.b.select(is_here, here, value);
        }
        value
    }
}
