//! Asks early for the global memory that a gang will use in its next round, or in the next block.
//!
//! A kernel whose gangs stop for each other touches memory in short bursts and far apart, which a CPU does not foresee.

use super::gang::Gang;
use super::window::Window;
use crate::ssa::*;
use crate::worker::frame::LINE;

/// How many instructions back an address is followed.
const DEPTH: u32 = 12;
/// A round of a grid-stride loop may take less time than a read of memory.
const STRIDES_AHEAD: u64 = 2;

impl Gang<'_> {
    pub fn prefetch(&mut self, address: Value, window: Window, ty: Type) {
        let (source, mut near) = (self.source, address);
        while source[near].op == Op::Offset && source.constant(source[near].args[1]).is_some_and(is_small) {
            near = source[near].args[0];
        }
        let is_ours = self.plan.suspends && !self.plan.waits;
        if !is_ours || window.step < 1 || self.is_scratch(address) || !self.first_time(near) {
            return;
        }
        let drift = self.drift(address, DEPTH);
        if self.b.known(drift) == Some(0) {
            return;
        }
        let strides = self.turning.is_some_and(|region| self.plan.strides_grid[region]);
        let distance = self.b.mul(drift, if strides { STRIDES_AHEAD } else { 1 });
        let bytes = window.step as u64 * u64::from(ty.bytes() * self.lanes());
        // If the lanes straddle lines, the last is the one that neighbours have not brought in.
        let start = self.b.add(window.base, bytes.min(LINE.into()) - 1);
        let start = self.b.add(start, distance);
        self.b.emit(Op::Prefetch(bytes as u32), Type::VOID, &[start]);
    }

    /// A guess at how much a strided value grows by the next round of the loop in which gangs change over, or by the
    /// next block if there is none.
    fn drift(&mut self, value: Value, depth: u32) -> Value {
        let (inst, zero) = (&self.source[value], self.b.constant(Type::I64, 0));
        let Some(depth) = depth.checked_sub(1).filter(|_| self.stride(value).is_some()) else { return zero };
        match (&inst.op, &inst.args[..]) {
            (Op::BlockIndex(0), _) if self.turning.is_none() => self.b.constant(Type::I64, 1),
            (Op::Phi(_), _) => self.drift_of_phi(value, depth).unwrap_or(zero),
            (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr), &[inner]) => {
                self.drift(inner, depth)
            }
            (Op::Offset | Op::Binary(Binary::Add | Binary::Or | Binary::Sub), &[left, right]) => {
                let [left, right] = [left, right].map(|arg| self.drift(arg, depth));
                self.b.binary(if inst.op == Op::Binary(Binary::Sub) { Binary::Sub } else { Binary::Add }, left, right)
            }
            (Op::Binary(Binary::Shl), &[left, count]) => {
                let (left, count) = (self.drift(left, depth), self.wide_base(count));
                self.b.shl(left, count)
            }
            (Op::Binary(Binary::Mul), &[left, right]) => {
                let [left, right] = [(left, right), (right, left)].map(|(changing, other)| {
                    let (drift, other) = (self.drift(changing, depth), self.wide_base(other));
                    self.b.mul(drift, other)
                });
                self.b.add(left, right)
            }
            _ => zero,
        }
    }

    fn drift_of_phi(&mut self, phi: Value, depth: u32) -> Option<Value> {
        let (source, regions) = (self.source, &self.plan.regions.all);
        let index = regions.iter().position(|region| source.phis(region.blocks[0]).any(|own| own == phi))?;
        let inside = &regions[index].blocks;
        let operand = |again| source[phi].incoming().find(|(from, _)| inside.contains(from) == again);
        if self.turning != Some(index) {
            return Some(self.drift(operand(false)?.1, depth));
        }
        let next = &source[operand(true)?.1];
        let is_step = matches!(next.op, Op::Offset | Op::Binary(Binary::Add)) && next.args.contains(&phi);
        let is_fixed = |arg: &Value| inside.iter().all(|&block| !source[block].insts.contains(arg));
        let step = next.args.iter().copied().find(is_fixed).filter(|&step| is_step && self.is_uniform(step))?;
        Some(self.wide_base(step))
    }

    fn wide_base(&mut self, value: Value) -> Value {
        let base = self.base(value);
        self.b.cast(Cast::SExt, base, Type::I64)
    }
}

fn is_small(bytes: u64) -> bool {
    (bytes as i64).unsigned_abs() < LINE.into()
}
