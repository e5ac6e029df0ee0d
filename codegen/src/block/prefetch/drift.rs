//! Guesses how much a strided value grows before the same gang comes to it again.

use crate::analysis::regions::OUTERMOST;
use crate::analysis::strides::stepping;
use crate::gang::Shaped;
use crate::ssa::*;

/// How many instructions back an address is followed.
const DEPTH: u32 = 12;

pub struct Drift<'a> {
    pub source: &'a Shaped,
    pub homes: &'a [Option<BlockId>],
    /// The innermost loop in whose every round the other gangs run too. With none, the gang returns in the next block.
    pub shared_loop: Option<usize>,
}

impl Drift<'_> {
    pub fn of(&self, b: &mut Builder, address: Value) -> Value {
        self.within(b, address, DEPTH)
    }

    fn within(&self, b: &mut Builder, value: Value, depth: u32) -> Value {
        let inst = &self.source[value];
        let zero = b.constant(Type::I64, 0);
        let Some(depth) = depth.checked_sub(1).filter(|_| self.source.stride(value).is_some()) else { return zero };
        match (&inst.op, &inst.args[..]) {
            (Op::BlockIndex(0), _) if self.shared_loop.is_none() => b.constant(Type::I64, 1),
            (Op::Phi(_), _) => self.of_phi(b, value, depth).unwrap_or(zero),
            (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr), &[inner]) => {
                self.within(b, inner, depth)
            }
            (Op::Offset | Op::Binary(Binary::Add | Binary::Or | Binary::Sub), &[left, right]) => {
                let [left, right] = [left, right].map(|arg| self.within(b, arg, depth));
                b.binary(if inst.op == Op::Binary(Binary::Sub) { Binary::Sub } else { Binary::Add }, left, right)
            }
            (Op::Select, &[_, yes, no]) => self.within(b, if self.source.is_uniform(yes) { no } else { yes }, depth),
            (Op::Binary(Binary::Shl), &[left, count]) => {
                let left = self.within(b, left, depth);
                let count = self.wide_base(b, count);
                b.shl(left, count)
            }
            (Op::Binary(Binary::Mul), &[left, right]) => {
                let [left, right] = [(left, right), (right, left)].map(|(changing, other)| {
                    let drift = self.within(b, changing, depth);
                    let other = self.wide_base(b, other);
                    b.mul(drift, other)
                });
                b.add(left, right)
            }
            _ => zero,
        }
    }

    fn of_phi(&self, b: &mut Builder, phi: Value, depth: u32) -> Option<Value> {
        let Self { source, homes, .. } = *self;
        let header = homes[phi.index()]?;
        let region = source.regions.innermost(header);
        if region == OUTERMOST || source.regions.all[region].header() != header {
            return None;
        }
        let latch = source.regions.latch(region);
        if self.shared_loop != Some(region) {
            let (_, first) = source[phi].incoming().find(|&(from, _)| from != latch)?;
            return Some(self.within(b, first, depth));
        }
        let (next, step) = stepping(&source.function, phi, latch)?;
        let is_fixed = homes[step.index()].is_none_or(|home| !source.regions.contains(region, home));
        let is_added = source[next].op != Op::Binary(Binary::Sub);
        (is_fixed && is_added && source.is_uniform(step)).then(|| self.wide_base(b, step))
    }

    fn wide_base(&self, b: &mut Builder, value: Value) -> Value {
        let base = self.source.base(b, value);
        b.cast(Cast::SExt, base, Type::I64)
    }
}
