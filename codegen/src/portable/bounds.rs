//! Tests a mask that only checks indices against bounds, as `if (i < n)` does, with no vote.
//!
//! Such a mask has the lanes on one side of some boundary. So the warp's first or last lane speaks for all, and each
//! work-item can work that lane out from the bases. A driver then also sees that the test is uniform.

use super::collective::Collective;
use crate::analysis::strides::stepping;
use crate::gang::Shaped;
use crate::ssa::*;

/// How many instructions a test may look back over.
const BUDGET: u32 = 64;

/// How a boolean, or a mask's bit, changes from the first lane to the last.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Flat,
    Falling,
    Rising,
}

#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub source: &'a Shaped,
    pub collective: &'a Collective,
    /// The block that holds the test.
    pub block: BlockId,
}

impl Trend {
    fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Flat, trend) | (trend, Self::Flat) => Some(trend),
            _ => (self == other).then_some(self),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Flat => Self::Flat,
            Self::Falling => Self::Rising,
            Self::Rising => Self::Falling,
        }
    }
}

impl Bounds<'_> {
    /// The result of a `Mask::Any` or `Mask::Every` for the whole warp. `base` gives what a work-item holds of a stride.
    pub fn test(self, b: &mut Builder, test: Value, base: &impl Fn(&mut Builder, Value) -> Value) -> Option<Value> {
        let Inst { op, args, .. } = &self.source[test];
        let trend = self.trend(args[0], &mut { BUDGET })?;
        let is_last = (trend == Trend::Rising) == matches!(op, Op::Mask(Mask::Any(_)));
        Some(self.in_lane(b, args[0], if is_last { self.source.lanes - 1 } else { 0 }, base))
    }

    fn is_flat(self, value: Value) -> bool {
        self.source.is_uniform(value) && !self.collective.is_mask(value)
    }

    fn trend(self, value: Value, budget: &mut u32) -> Option<Trend> {
        *budget = budget.checked_sub(1)?;
        let source = self.source;
        if self.is_flat(value) {
            return self.is_known_to_all(value, budget).then_some(Trend::Flat);
        }
        match (&source[value].op, &source[value].args[..]) {
            (Op::Copy | Op::Mask(Mask::Where | Mask::Again), &[inner]) => self.trend(inner, budget),
            (Op::Binary(Binary::And | Binary::Or), &[left, right]) => {
                self.trend(left, budget)?.join(self.trend(right, budget)?)
            }
            (Op::Binary(Binary::Xor), &[left, right]) => {
                let is_true = |operand| source.function.constant(operand).is_some_and(|bits| bits != 0);
                let other = [(left, right), (right, left)].into_iter().find(|pair| is_true(pair.0))?.1;
                self.trend(other, budget).map(Trend::negated)
            }
            (Op::Compare(Compare::ULt | Compare::ULe | Compare::SLt | Compare::SLe), &[left, right]) => {
                let (index, bound, trend) =
                    if source.is_uniform(right) { (left, right, Trend::Falling) } else { (right, left, Trend::Rising) };
                // Alignment proves that the index rises without wrapping.
                source.exact_stride(index)?.lane_bits(source.lanes, source[index].ty)?;
                let are_known = [index, bound].into_iter().all(|operand| self.is_known_to_all(operand, budget));
                (source.is_uniform(bound) && are_known).then_some(trend)
            }
            _ => None,
        }
    }

    /// Whether a base is right even in a work-item that has no active lane. Such a one skips loads and branches.
    fn is_known_to_all(self, value: Value, budget: &mut u32) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let inst = &self.source[value];
        match inst.op {
            Op::Const(_) | Op::Parameter(_) | Op::ThreadIndex(_) | Op::BlockIndex(_) | Op::Lane => true,
            _ if self.collective.is_needed(value) => true,
            Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Select | Op::Copy => {
                inst.args.iter().all(|&operand| self.is_known_to_all(operand, budget))
            }
            // The counter of a loop that this block ends. A work-item that is here has taken every step so far.
            Op::Phi(_) => stepping(&self.source.function, value, self.block).is_some_and(|(next, step)| {
                inst.args
                    .iter()
                    .all(|&operand| self.is_known_to_all(if operand == next { step } else { operand }, budget))
            }),
            _ => false,
        }
    }

    /// One lane's boolean, of a value that has a trend.
    fn in_lane(self, b: &mut Builder, value: Value, lane: u32, base: &impl Fn(&mut Builder, Value) -> Value) -> Value {
        let inst = &self.source[value];
        if self.is_flat(value) {
            let whole = base(b, value);
            return if inst.ty.is_bool() { whole } else { b.is_set(whole) };
        }
        let operand = |&operand: &Value| match (&inst.op, self.source.stride(operand)) {
            (Op::Compare(_), Some(stride)) => {
                let first = base(b, operand);
                b.add(first, stride.step as u64 * u64::from(lane))
            }
            _ => self.in_lane(b, operand, lane, base),
        };
        let operands: Vec<_> = inst.args.iter().map(operand).collect();
        if let [only] = operands[..] { only } else { b.emit(inst.op.clone(), Type::BOOL, &operands) }
    }
}
