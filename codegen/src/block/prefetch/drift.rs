//! Guesses how much an address grows before the same gang comes to it again.

use crate::analysis::regions::OUTERMOST;
use crate::analysis::strides::stepping;
use crate::gang::Shaped;
use crate::ssa::*;
use rustc_hash::FxHashMap;

/// How many of an address's instructions are followed.
const BUDGET: usize = 96;

pub struct Drift<'a> {
    source: &'a Shaped,
    homes: &'a [Option<BlockId>],
    /// The innermost loop in whose every round the other gangs run too, and how many of those rounds are to pass. With none,
    /// the gang returns in the next block.
    rounds: Option<(usize, u64)>,
    found: FxHashMap<Value, Value>,
}

impl<'a> Drift<'a> {
    pub fn new(source: &'a Shaped, homes: &'a [Option<BlockId>], rounds: Option<(usize, u64)>) -> Self {
        Self { source, homes, rounds, found: FxHashMap::default() }
    }

    pub fn of(&mut self, b: &mut Builder, value: Value) -> Value {
        let zero = b.constant(Type::I64, 0);
        if let Some(&drift) = self.found.get(&value) {
            return drift;
        } else if self.found.len() == BUDGET {
            return zero;
        }
        self.found.insert(value, zero);
        let drift = self.through_operands(b, value).unwrap_or(zero);
        self.found.insert(value, drift);
        drift
    }

    fn through_operands(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        use Binary::*;
        let source = self.source;
        let inst = &source[value];
        Some(match (&inst.op, &inst.args[..]) {
            (Op::BlockIndex(0), _) if self.rounds.is_none() => b.constant(Type::I64, 1),
            (Op::Phi(_), _) => self.of_phi(b, value)?,
            (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::PtrToInt | Cast::IntToPtr), &[inner]) => {
                self.of(b, inner)
            }
            (Op::Offset | Op::Binary(Add | Or | Sub), &[left, right]) => {
                let [left, right] = [left, right].map(|arg| self.of(b, arg));
                b.binary(if inst.op == Op::Binary(Sub) { Sub } else { Add }, left, right)
            }
            (Op::Select, &[_, yes, no]) => self.of(b, if source.is_uniform(yes) { no } else { yes }),
            (Op::Binary(Shl), &[left, count]) => {
                let left = self.of(b, left);
                let count = self.wide_base(b, count);
                b.shl(left, count)
            }
            (Op::Binary(Mul), &[left, right]) => {
                let [left, right] = [(left, right), (right, left)].map(|(changing, other)| {
                    let drift = self.of(b, changing);
                    let other = self.wide_base(b, other);
                    b.mul(drift, other)
                });
                b.add(left, right)
            }
            (&Op::Binary(op @ (UDiv | SDiv | URem | SRem | LShr | AShr | And)), _) if source.is_uniform(value) => {
                self.of_digit(b, op, value)?
            }
            _ => return None,
        })
    }

    /// For a quotient or a remainder, such as the row and the column into which a tile's number is split.
    ///
    /// The next block seldom begins another row. But a loop strides over many, so there the split is made again.
    fn of_digit(&mut self, b: &mut Builder, op: Binary, value: Value) -> Option<Value> {
        use Binary::*;
        let (ty, &[whole, mut base]) = (self.source[value].ty, &self.source[value].args[..]) else { return None };
        let drift = self.of(b, whole);
        (b.known(drift) != Some(0)).then_some(())?;
        if self.rounds.is_none() {
            return matches!(op, URem | SRem).then_some(drift);
        }
        // A guess must not trap.
        let op = match op {
            SDiv => UDiv,
            SRem => URem,
            op => op,
        };
        if op.divides() {
            base = b.greatest(Compare::ULt, base, 1);
        }
        let drift = b.unsigned(drift, ty);
        let later = b.add(whole, drift);
        let later = b.binary(op, later, base);
        let difference = b.sub(later, value);
        Some(b.resize(Cast::SExt, difference, Type::I64))
    }

    fn of_phi(&mut self, b: &mut Builder, phi: Value) -> Option<Value> {
        let Self { source, homes, .. } = *self;
        let header = homes[phi.index()]?;
        let region = source.regions.innermost(header);
        if region == OUTERMOST || source.regions.all[region].header() != header {
            return None;
        }
        let latch = source.regions.latch(region);
        let Some((_, rounds)) = self.rounds.filter(|&(shared, _)| shared == region) else {
            let (_, first) = source[phi].incoming().find(|&(from, _)| from != latch)?;
            return Some(self.of(b, first));
        };
        let (next, step) = stepping(&source.function, phi, latch)?;
        let is_fixed = homes[step.index()].is_none_or(|home| !source.regions.contains(region, home));
        let is_added = source[next].op != Op::Binary(Binary::Sub);
        (is_fixed && is_added && source.is_uniform(step)).then_some(())?;
        let step = self.wide_base(b, step);
        Some(b.mul(step, rounds))
    }

    fn wide_base(&self, b: &mut Builder, value: Value) -> Value {
        let base = self.source.base(b, value);
        b.cast(Cast::SExt, base, Type::I64)
    }
}
