//! Finds the integers whose lanes lie at constant distances from lane 0's, though not at equal ones.
//!
//! `threadIdx.x / 4 * 34 + threadIdx.x % 4 * 8` is such a *pattern*, as is most that neighbouring threads do to share out an
//! array of structs. Like a stride, a pattern holds for idle lanes too, and wraps as its type does.

use super::affine::trailing_zeros;
use super::bounds::upper_bound;
use super::residues::Residues;
use crate::BlockShape;
use crate::gang::Shaped;
use crate::ssa::*;
use std::rc::Rc;

const DEPTH: u32 = 10;

#[derive(Clone, PartialEq)]
enum Found {
    /// Not reached yet.
    Unknown,
    Pattern(Rc<[u64]>),
    Nothing,
}

pub struct Patterns(Vec<Found>);

struct Search<'a> {
    source: &'a Shaped,
    shape: BlockShape,
    residues: Residues<'a>,
    found: Vec<Found>,
}

impl Patterns {
    /// The function must have been linearised, so that no phi mixes lanes.
    pub fn new(source: &Shaped, shape: BlockShape) -> Self {
        let found = vec![Found::Unknown; source.function.value_count()];
        let mut search = Search { source, shape, residues: Residues::new(source, shape), found };
        let is_number = |&value: &Value| source[value].ty.is_integer() || source[value].ty.space().is_some();
        let values: Vec<_> = source.function.values_in(&source.regions.cfg.order).filter(is_number).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &value in &values {
                let old = search.found[value.index()].clone();
                if old != Found::Nothing {
                    search.found[value.index()] = old.clone().join(search.work_out(value));
                    changed |= search.found[value.index()] != old;
                }
            }
        }
        Self(search.found)
    }

    /// Each lane's value less lane 0's.
    pub fn of(&self, value: Value) -> Option<&[u64]> {
        if let Found::Pattern(lanes) = &self.0[value.index()] { Some(lanes) } else { None }
    }
}

impl Found {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, found) | (found, Self::Unknown) => found,
            (first, second) if first == second => first,
            _ => Self::Nothing,
        }
    }
}

impl Search<'_> {
    fn lanes(&self, ty: Type, lane: impl Fn(usize) -> u64) -> Found {
        Found::Pattern((0..self.source.lanes as usize).map(|at| lane(at).wrapping_sub(lane(0)) & ty.ones()).collect())
    }

    fn of(&self, value: Value) -> Found {
        match self.source.function.constant(value) {
            Some(_) => self.lanes(Type::I64, |_| 0),
            None if self.source[value].ty.is_bool() => Found::Nothing,
            None => self.found[value.index()].clone(),
        }
    }

    fn work_out(&mut self, value: Value) -> Found {
        let source = self.source;
        let inst = &source[value];
        if let Some(stride) = source.exact_stride(value) {
            return self.lanes(inst.ty, |lane| (stride.step as u64).wrapping_mul(lane as u64));
        }
        match inst.op {
            Op::Gang(Gang::Undefined) => return Found::Unknown,
            Op::Phi(_) | Op::Copy => return inst.args.iter().fold(Found::Unknown, |all, &arg| all.join(self.of(arg))),
            Op::Select if source.is_uniform(inst.args[0]) => return self.of(inst.args[1]).join(self.of(inst.args[2])),
            Op::ThreadIndex(axis) => return self.thread_index(axis).unwrap_or(Found::Nothing),
            Op::Binary(_)
            | Op::Offset
            | Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr) => {}
            _ => return Found::Nothing,
        }
        if let Some(lanes) = self.residues.of(value, 64) {
            return self.lanes(inst.ty, |lane| lanes[lane]);
        }
        let mut args = Vec::new();
        for &arg in &inst.args {
            match self.of(arg) {
                Found::Pattern(lanes) => args.push(lanes),
                other => return other,
            }
        }
        self.combine(value, &args).unwrap_or(Found::Nothing)
    }

    fn thread_index(&self, axis: u8) -> Option<Found> {
        Some(Found::Pattern(self.shape.pattern_of_indices(self.source.lanes, axis)?.into()))
    }

    fn combine(&mut self, value: Value, args: &[Rc<[u64]>]) -> Option<Found> {
        let source = self.source;
        let (inst, first) = (&source[value], &args[0]);
        let (ty, from) = (inst.ty, source[inst.args[0]].ty);
        let is_bounded = || upper_bound(&source.function, inst.args[0], DEPTH).is_some();
        Some(match (&inst.op, source.second_constant(value)) {
            (Op::Offset | Op::Binary(Binary::Add), _) => self.lanes(ty, |at| first[at].wrapping_add(args[1][at])),
            (Op::Binary(Binary::Sub), _) => self.lanes(ty, |at| first[at].wrapping_sub(args[1][at])),
            (Op::Binary(Binary::Mul), Some(factor)) => self.lanes(ty, |at| first[at].wrapping_mul(factor)),
            (Op::Binary(Binary::Shl), Some(count)) => self.lanes(ty, |at| first[at].wrapping_shl(count as u32)),
            (Op::Cast(Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr), _) => self.lanes(ty, |at| first[at]),
            (Op::Cast(_), _) if is_bounded() => self.lanes(ty, |at| from.signed(first[at]) as u64),
            (Op::Binary(Binary::Or), _) if self.are_disjoint(inst) => {
                self.lanes(ty, |at| first[at].wrapping_add(args[1][at]))
            }
            // Without its low bits, each lane is a whole number of units from lane 0. That is so unless some lane wraps.
            (Op::Binary(Binary::LShr | Binary::AShr), Some(count)) if count < 32 && is_bounded() => {
                let low = self.residues.of(inst.args[0], count as u32)?;
                self.lanes(ty, |at| {
                    (from.signed(first[at]).wrapping_sub(low[at] as i64).wrapping_add(low[0] as i64) >> count) as u64
                })
            }
            // Only low bits change, and those follow from the lane.
            (&Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)), Some(bits)) => {
                let changed = if op == Binary::And { self.cleared(inst, bits) } else { bits };
                let low = self.residues.of(inst.args[0], 64 - changed.leading_zeros())?;
                let after = |at: usize| {
                    evaluate(&inst.op, ty, &[low[at], bits]).expect("it is logic")
                        & low_bits(64 - changed.leading_zeros())
                };
                self.lanes(ty, |at| first[at].wrapping_sub(low[at]).wrapping_add(after(at)))
            }
            _ => return None,
        })
    }

    /// The bits that a mask takes from an operand which could have them.
    fn cleared(&self, inst: &Inst, mask: u64) -> u64 {
        let bound = upper_bound(&self.source.function, inst.args[0], DEPTH);
        !mask & bound.map_or(inst.ty.ones(), |bound| low_bits(64 - bound.leading_zeros()))
    }

    fn are_disjoint(&self, inst: &Inst) -> bool {
        let function = &self.source.function;
        let lies_below = |low: Value, high: Value| {
            upper_bound(function, low, DEPTH)
                .is_some_and(|bound| bound <= low_bits(trailing_zeros(function, high, DEPTH)))
        };
        lies_below(inst.args[0], inst.args[1]) || lies_below(inst.args[1], inst.args[0])
    }
}
