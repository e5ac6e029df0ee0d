//! The state of vectorising a kernel, and the ways in which a gang holds its threads' values.

use super::Plan;
use super::control::Pending;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::OUTERMOST;
use crate::analysis::shape::Stride;
use crate::routines::lanewise::{self, WIDTH};
use crate::ssa::*;
use crate::worker::scratch::{Scratch, machine_type};
use crate::worker::turns::Suspension;
use rustc_hash::FxHashMap;

/// Which threads a gang runs, and where its memory is.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub scratch: Scratch<'a>,
    pub memory: Value,
    pub block: [Value; 3],
    pub threads: Value,
    /// The number in its block of the thread in lane 0.
    pub first_thread: Value,
    /// The index of that thread, if the gang is full and lies along one row.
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
    /// Whether the kernel is small enough to have its gathers and scatters written out in place.
    pub expands_accesses: bool,
    held: Vec<Option<Held>>,
    /// The other ways of holding values that have been worked out here, or on the way here.
    converted: Vec<FxHashMap<(Value, Way), Vec<Value>>>,
    suspensions: Vec<Suspension>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Vectors,
    Bits,
}

/// Drivers take longer than linear time to build a long function, so only this many vectors are accessed in place.
const EXPANDED_ACCESSES: usize = 64;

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
    /// Writes the kernel for one gang into the current block.
    pub fn run(b: &'a mut Builder, plan: &'a Plan<'a>, place: Place<'a>) -> Vec<Suspension> {
        let (source, divergence) = (&plan.source, &plan.divergence);
        let is_scattered = |&value: &Value| {
            let inst = &source[value];
            matches!(inst.op, Op::Load(_) | Op::Store(_) | Op::Atomic(_))
                && divergence.shape(source, inst.args[0]).stride().is_none_or(|stride| stride.step.unsigned_abs() > 8)
        };
        let scattered = source.values().filter(is_scattered).count() * (plan.lanes / u32::from(WIDTH)) as usize;
        let mut gang = Self {
            mask: b.constant(Type::I64, low_bits(plan.lanes)),
            b,
            plan,
            source,
            divergence,
            place,
            pending: Pending::default(),
            expands_accesses: scattered <= EXPANDED_ACCESSES,
            held: vec![None; source.value_count()],
            converted: vec![FxHashMap::default()],
            suspensions: Vec::new(),
        };
        if place.row.is_none() {
            gang.mask = gang.lanes_below(Compare::ULt, place.first_thread, place.threads);
        }
        gang.run_node(OUTERMOST, 0);
        gang.suspensions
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
        self.b.compare(Compare::Eq, self.mask, self.every_lane())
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

    /// Working a conversion out again is cheaper than saving it while other gangs run.
    pub fn forget_conversions(&mut self) {
        self.converted.iter_mut().for_each(FxHashMap::clear);
    }

    /// Lets the other gangs run.
    pub fn suspend(&mut self, yields: bool) {
        self.suspensions.push(Suspension::new(self.b, yields));
        self.forget_conversions();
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

    /// The bits of a mask that belong to one vector, as 32 bits.
    pub fn part_of(&mut self, mask: Value, part: usize) -> Value {
        let low = self.b.lshr(mask, (part * usize::from(WIDTH)) as u64);
        let low = self.b.unsigned(low, Type::I32);
        self.b.and(low, low_bits(WIDTH.into()))
    }

    /// A mask as vectors of booleans.
    pub fn flags(&mut self, mask: Value) -> Vec<Value> {
        self.parts()
            .map(|part| {
                let bits = self.part_of(mask, part);
                lanewise::flags(self.b, bits)
            })
            .collect()
    }

    /// Vectors of booleans as a mask. SPIR-V has no instruction for it, so each lane gives its own bit to a reduction.
    pub fn pack(&mut self, flags: &[Value]) -> Value {
        let b = &mut *self.b;
        let mut mask = b.constant(Type::I64, 0);
        for (first, pair) in (0u64..).step_by(32).zip(flags.chunks(2)) {
            let own_bits = |(start, &flags): (u8, &Value)| {
                let bits = b.constant_lanes(Type::I32.times(WIDTH), (start..start + WIDTH).map(|lane| 1 << lane));
                b.select(flags, bits, 0)
            };
            let bits: Vec<_> = (0..).step_by(WIDTH.into()).zip(pair).map(own_bits).collect();
            let word = lanewise::reduce(b, Update::Or, &bits);
            let word = b.unsigned(word, Type::I64);
            let word = b.shl(word, first);
            mask = b.or(mask, word);
        }
        mask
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
