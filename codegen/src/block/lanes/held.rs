//! The representations of a gang's values, and the conversions between them.

use super::Vectoriser;
use crate::analysis::shape::Shape;
use crate::routines::lanewise::{self, WIDTH};
use crate::ssa::*;
use crate::worker::scratch::machine_type;
use rustc_hash::FxHashMap;

/// A value of the source, for all lanes.
#[derive(Clone)]
pub enum Held {
    /// Lane 0's value, from which the stride gives the others while `guard` is true.
    Strided { base: Value, guard: Value },
    /// A vector for each [`WIDTH`] lanes.
    Vectors(Vec<Value>),
    /// A boolean, as a mask. The bits of idle lanes mean nothing.
    Bits(Value),
}

/// How a value passes along an edge, or between functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    Base,
    Vectors,
    Bits,
}

/// Each with the block of the source in which it was made.
pub type Conversions = FxHashMap<(Value, Layout), (BlockId, Vec<Value>)>;

impl Layout {
    /// A stride must be exact.
    pub fn of(shape: Shape, ty: Type) -> Self {
        match shape {
            Shape::Varying if ty.is_bool() => Self::Bits,
            Shape::Varying => Self::Vectors,
            _ => Self::Base,
        }
    }
}

impl Vectoriser<'_> {
    pub fn part_types(&self, layout: Layout, ty: Type) -> Vec<Type> {
        match layout {
            Layout::Base => vec![machine_type(ty)],
            Layout::Vectors => vec![machine_type(ty).times(WIDTH); self.parts().len()],
            Layout::Bits => vec![Type::I64],
        }
    }

    pub fn laid_out(&mut self, layout: Layout, value: Value) -> Vec<Value> {
        let inst = &self.source[value];
        match layout {
            _ if inst.op == Op::Gang(Gang::Undefined) => {
                self.part_types(layout, inst.ty).into_iter().map(|ty| self.b.constant(ty, 0)).collect()
            }
            Layout::Base => vec![self.strided(value).0],
            Layout::Vectors => self.vectors(value),
            Layout::Bits => vec![self.bits(value)],
        }
    }

    pub fn assemble(&mut self, layout: Layout, parts: Vec<Value>) -> Held {
        match layout {
            Layout::Base => self.exactly(parts[0]),
            Layout::Vectors => Held::Vectors(parts),
            Layout::Bits => Held::Bits(parts[0]),
        }
    }

    pub fn exactly(&mut self, base: Value) -> Held {
        Held::Strided { base, guard: self.b.boolean(true) }
    }

    pub fn held(&mut self, value: Value) -> Held {
        match self.source.function.constant(value) {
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

    pub fn scalar(&mut self, value: Value) -> Value {
        assert!(self.source.is_uniform(value), "{} is not uniform", self.source.function.line(value));
        self.strided(value).0
    }

    pub fn vectors(&mut self, value: Value) -> Vec<Value> {
        match self.held(value) {
            Held::Vectors(vectors) => vectors,
            Held::Bits(bits) => self.convert(value, Layout::Vectors, |this| this.flags(bits)),
            Held::Strided { base, guard } => self.convert(value, Layout::Vectors, |this| {
                let stride = this.source.stride(value).expect("it is held by its stride");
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

    /// A boolean as a mask.
    pub fn bits(&mut self, value: Value) -> Value {
        let source = self.source;
        match self.held(value) {
            Held::Bits(bits) => bits,
            Held::Strided { base, .. } => {
                let every = self.b.constant(Type::I64, source.every_lane());
                self.b.select(base, every, 0)
            }
            Held::Vectors(flags) => match (&source[value].op, &source[value].args[..]) {
                (&Op::Binary(op), &[left, right]) if source.is_uniform(left) || source.is_uniform(right) => {
                    let [left, right] = [left, right].map(|arg| self.bits(arg));
                    self.b.binary(op, left, right)
                }
                _ => self
                    .convert(value, Layout::Bits, |this| vec![this.b.emit(Op::Mask(Mask::Pack), Type::I64, &flags)])[0],
            },
        }
    }

    fn convert(&mut self, value: Value, layout: Layout, make: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        let mut earlier = self.conversions.iter().filter_map(|scope| scope.get(&(value, layout)));
        if let Some((_, made)) = earlier.find(|(home, _)| self.source.regions.cfg.dominates(*home, self.block)) {
            return made.clone();
        }
        let made = make(self);
        let scope = self.conversions.last_mut().expect("the outermost scope stays");
        scope.insert((value, layout), (self.block, made.clone()));
        made
    }

    /// Working a conversion out again is cheaper than spilling it while other gangs run.
    pub fn forget_conversions(&mut self) {
        self.conversions.fill_with(Conversions::default);
    }

    /// `base` plus `step` for each lane.
    pub fn ramp(&mut self, base: Value, step: i64) -> Vec<Value> {
        let parts = self.parts();
        let first = self.b.splat(base, WIDTH);
        parts.map(|part| if step == 0 { first } else { lanewise::ramp(&mut self.b, first, step, part) }).collect()
    }

    /// A mask as vectors of booleans.
    fn flags(&mut self, mask: Value) -> Vec<Value> {
        self.parts().map(|part| self.b.on_mask(Mask::Flags(part as u8), mask)).collect()
    }
}
