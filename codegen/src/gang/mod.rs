//! The passes that run a *gang* of threads in lockstep, whatever holds its lanes.
//!
//! Their result obeys [`Stage::Masked`](crate::Stage::Masked). It is still written for one lane, but every branch is
//! uniform over the gang, and each access names the lanes that make it.

pub mod fission;
pub mod linearise;
mod loops;
pub mod versions;

use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::{Group, Shape, Stride};
use crate::ssa::*;
use std::ops::Index;

/// A function, with the shapes that its values have in a gang.
pub struct Shaped {
    pub function: Function,
    pub regions: Regions,
    pub divergence: Divergence,
    pub lanes: u32,
}

impl Shaped {
    pub fn new(function: Function, group: &Group<'_>) -> Self {
        let &Group::Gang { lanes, .. } = group else { unreachable!("a block has no lanes") };
        let regions = Regions::new(&function);
        let divergence = Divergence::new(&function, &regions, group);
        Self { function, regions, divergence, lanes }
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.divergence.shape(&self.function, value)
    }

    pub fn stride(&self, value: Value) -> Option<Stride> {
        self.shape(value).stride()
    }

    pub fn exact_stride(&self, value: Value) -> Option<Stride> {
        self.stride(value).filter(|stride| stride.exact)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.shape(value).is_uniform()
    }

    /// An instruction's second operand, if that is a constant.
    pub fn second_constant(&self, value: Value) -> Option<u64> {
        self.function.constant(*self[value].args.get(1)?)
    }

    /// The mask that has every lane.
    pub fn every_lane(&self) -> u64 {
        low_bits(self.lanes)
    }

    pub fn any(&self, b: &mut Builder, mask: Value) -> Value {
        b.on_mask(Mask::Any(self.every_lane()), mask)
    }

    pub fn every(&self, b: &mut Builder, mask: Value) -> Value {
        b.on_mask(Mask::Every(self.every_lane()), mask)
    }

    /// Lane 0's value of a stride, in a function that extends this one.
    pub fn base(&self, b: &mut Builder, value: Value) -> Value {
        let number = b.as_number(value);
        if self.is_uniform(value) { number } else { b.gang(Gang::Base, b.ty(number), &[number]) }
    }
}

impl Index<Value> for Shaped {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.function[value]
    }
}
