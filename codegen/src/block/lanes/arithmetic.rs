//! Instructions for a gang: as one scalar where the value is strided, as a mask, or as vectors.

use super::Vectoriser;
use super::held::Held;
use crate::analysis::clamps::Clamp;
use crate::analysis::shape::{linear_step, piecewise_step};
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::machine_type;

impl Vectoriser<'_> {
    pub fn arithmetic(&mut self, value: Value) -> Held {
        let inst = &self.source[value];
        if inst.args.is_empty() {
            self.source_value(inst)
        } else if inst.op == Op::Select && self.source.stride(value).is_some_and(|stride| !stride.exact) {
            self.clamp(value)
        } else if self.source.stride(value).is_some() {
            self.on_bases(value)
        } else {
            self.on_masks(value).map_or_else(|| Held::Vectors(self.lane_by_lane(value)), Held::Bits)
        }
    }

    fn on_bases(&mut self, value: Value) -> Held {
        let source = self.source;
        let inst = &source[value];
        let (bases, guards): (Vec<_>, Vec<_>) = inst.args.iter().map(|&arg| self.strided(arg)).unzip();
        let is_exact = self.source.stride(value).is_some_and(|stride| stride.exact);
        let base = match self.known_low_bits(value).filter(|_| is_exact) {
            Some(low) => self.b.and(low, bases[1]),
            None => self.apply(&inst.op, machine_type(inst.ty), &bases),
        };
        if is_exact {
            return self.exactly(base);
        }
        let own = self.keeps_stride(value, &bases, base);
        Held::Strided { base, guard: guards.into_iter().fold(own, |all, guard| self.b.and(all, guard)) }
    }

    /// A [`Clamp`] keeps its stride if every lane makes the choice that lane 0 does, and that is the wanted one.
    fn clamp(&mut self, value: Value) -> Held {
        let source = self.source;
        let Clamp { compare, sides, index, wanted, .. } =
            Clamp::of(&source.function, value, source.lanes, |value| source.shape(value)).expect("its shape says so");
        let operands = [sides[0], sides[1], source[value].args[1], source[value].args[2]];
        let (bases, mut guards): (Vec<_>, Vec<_>) = operands.into_iter().map(|operand| self.strided(operand)).unzip();
        let span = source.stride(sides[index]).map_or(0, |stride| stride.step as u64 * u64::from(source.lanes - 1));
        let b = &mut self.b;
        let choice = b.compare(compare, bases[0], bases[1]);
        if let Compare::Eq | Compare::Ne = compare {
            let (distance, span) = (b.sub(bases[1 - index], bases[index]), b.constant(b.ty(bases[0]), span));
            guards.push(b.compare(Compare::ULt, span, distance));
        } else {
            let mut last = [bases[0], bases[1]];
            last[index] = b.add(last[index], span);
            let (last_choice, is_signed) =
                (b.compare(compare, last[0], last[1]), matches!(compare, Compare::SLt | Compare::SLe));
            let differ = b.xor(choice, last_choice);
            guards.push(b.not(differ));
            guards.push(b.compare(if is_signed { Compare::SLt } else { Compare::ULt }, bases[index], last[index]));
        }
        guards.extend(wanted.map(|wanted| b.xor(choice, u64::from(!wanted))));
        let guard = guards[1..].iter().fold(guards[0], |all, &guard| b.and(all, guard));
        Held::Strided { base: b.select(choice, bases[2], bases[3]), guard }
    }

    /// Whether an instruction whose operands are strided gives a strided result. Each piecewise operation is
    /// monotonic between its boundaries, so the first and last lanes tell.
    fn keeps_stride(&mut self, value: Value, bases: &[Value], first_result: Value) -> Value {
        let source = self.source;
        let lanes = source.lanes;
        let inst = &source[value];
        let strides: Vec<_> = inst.args.iter().filter_map(|&arg| self.source.stride(arg)).collect();
        let constant = source.second_constant(value);
        let is_linear = linear_step(&inst.op, &strides, constant, inst.ty).is_some();
        let step = match piecewise_step(&inst.op, &strides, constant, source[inst.args[0]].ty, lanes) {
            Some((step, false)) if !is_linear => step,
            _ => return self.b.boolean(true),
        };
        let span = |step: i64| step.wrapping_mul(i64::from(lanes) - 1) as u64;
        let last = self.b.add(bases[0], span(strides[0].step));
        if let Op::Cast(cast) = inst.op {
            // The lanes wrap only if the first is within their span of the end of its range.
            let ty = self.b.ty(bases[0]);
            let (order, least) = if cast == Cast::SExt { (Compare::SLe, ty.ones() / 2 + 1) } else { (Compare::ULe, 0) };
            let limit = self.b.constant(ty, least.wrapping_sub(u64::from(step >= 0)).wrapping_sub(span(step)));
            let [low, high] = if step >= 0 { [bases[0], limit] } else { [limit, bases[0]] };
            return self.b.compare(order, low, high);
        } else if matches!(inst.op, Op::Binary(op) if op.divides()) {
            // No lane is negative or wraps, the divisor is positive, and all lanes have the same quotient.
            let signs = self.b.or(bases[0], last);
            let signs = self.b.or(signs, bases[1]);
            let zero = self.b.constant(inst.ty, 0);
            let positive = self.b.compare(Compare::SLe, zero, signs);
            let Op::Binary(op) = inst.op else { unreachable!() };
            let remainder = if matches!(op, Binary::UDiv | Binary::URem) { Binary::URem } else { Binary::SRem };
            let first = self.apply(&Op::Binary(remainder), inst.ty, bases);
            let last = self.b.add(first, span(strides[0].step));
            let together = self.b.compare(Compare::ULt, last, bases[1]);
            return self.b.and(positive, together);
        }
        let last_result = self.apply(&inst.op, inst.ty, &[&[last], &bases[1..]].concat());
        let expected = self.b.add(first_result, span(step));
        self.b.compare(Compare::Eq, last_result, expected)
    }

    /// Where `value` keeps only some low bits of a stride, and alignment fixes those, a constant that will do as the
    /// stride's base. This makes `(threadIdx.x + 1) % 32` a constant in each lane.
    fn known_low_bits(&mut self, value: Value) -> Option<Value> {
        let inst = &self.source[value];
        let mask = self.source.second_constant(value).filter(|_| inst.op == Op::Binary(Binary::And))?;
        let low = self.residue(inst.args[0], 64 - mask.leading_zeros())?;
        Some(self.b.constant(inst.ty, low))
    }

    /// A number with the same lowest `bits` as the base of a stride.
    pub fn residue(&self, value: Value, bits: u32) -> Option<u64> {
        let inst = &self.source[value];
        let stride = self.source.exact_stride(value)?;
        match inst.op {
            Op::Const(number) => Some(number),
            _ if stride.zeros >= bits => Some(0),
            Op::Binary(Binary::Add) => {
                Some(self.residue(inst.args[0], bits)?.wrapping_add(self.source.second_constant(value)?))
            }
            _ => None,
        }
    }

    /// The instruction on vectors, whatever the shapes of its operands.
    pub fn lane_by_lane(&mut self, value: Value) -> Vec<Value> {
        if let Some(halves) = self.half_of_product(value) {
            return halves;
        }
        let inst = &self.source[value];
        let mut args: Vec<_> = inst.args.iter().map(|&arg| self.vectors(arg)).collect();
        if let (Some(low), Some(stride)) = (self.known_low_bits(value), self.source.stride(inst.args[0])) {
            args[0] = self.ramp(low, stride.step);
        }
        let ty = machine_type(inst.ty).times(WIDTH);
        self.parts()
            .map(|part| self.apply(&inst.op, ty, &args.iter().map(|arg| arg[part]).collect::<Vec<_>>()))
            .collect()
    }

    /// A boolean instruction in scalar arithmetic on masks, where that is cheaper.
    fn on_masks(&mut self, value: Value) -> Option<Value> {
        let inst = &self.source[value];
        if let Op::Compare(compare) = inst.op {
            return self.compare_ramp(value, compare);
        }
        let on_booleans = inst.ty.is_bool() && matches!(inst.op, Op::Binary(_) | Op::Select);
        if !on_booleans || !inst.args.iter().any(|&arg| matches!(self.held(arg), Held::Bits(_))) {
            return None;
        }
        if inst.op == Op::Select && self.source.is_uniform(inst.args[0]) {
            let condition = self.scalar(inst.args[0]);
            let [yes, no] = [1, 2].map(|at| self.bits(inst.args[at]));
            return Some(self.b.select(condition, yes, no));
        }
        let masks: Vec<_> = inst.args.iter().map(|&arg| self.bits(arg)).collect();
        Some(match inst.op {
            Op::Binary(op) => self.b.binary(op, masks[0], masks[1]),
            _ => self.select_bits(masks[0], masks[1], masks[2]),
        })
    }

    fn select_bits(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        let differ = self.b.xor(yes, no);
        let change = self.b.and(differ, mask);
        self.b.xor(no, change)
    }

    /// Compares consecutive numbers with one bound, as a guard on the thread index does.
    fn compare_ramp(&mut self, value: Value, compare: Compare) -> Option<Value> {
        let &[left, right] = &self.source[value].args[..] else { return None };
        let swapped = self.source.is_uniform(left);
        let (ramp, bound) = if swapped { (right, left) } else { (left, right) };
        let stride = self
            .source
            .stride(ramp)
            .filter(|stride| stride.step == 1 && stride.exact && self.source.is_uniform(bound))?;
        let [base, bound] = [ramp, bound].map(|value| self.strided(value).0);
        // Vectors of constants fold, and the lanes of a shuffle may follow from them.
        (self.b.known(base).is_none() || self.b.known(bound).is_none()).then_some(())?;

        // The bound is below the ramp where the ramp is not at most the bound.
        let (order, negated) = match (compare, swapped) {
            (Compare::Eq | Compare::Ne, _) => (Compare::Eq, compare == Compare::Ne),
            (_, false) => (compare, false),
            (Compare::ULt, true) => (Compare::ULe, true),
            (Compare::ULe, true) => (Compare::ULt, true),
            (Compare::SLt, true) => (Compare::SLe, true),
            (Compare::SLe, true) => (Compare::SLt, true),
            _ => return None,
        };
        let mask = match order {
            Compare::Eq => self.lane_equal(base, bound),
            // Alignment must show that the ramp does not wrap.
            _ => stride
                .lane_bits(self.source.lanes, self.b.ty(base))
                .map(|_| self.b.emit(Op::Mask(Mask::Below(order)), Type::I64, &[base, bound]))?,
        };
        Some(self.b.xor(mask, if negated { self.source.every_lane() } else { 0 }))
    }

    fn lane_equal(&mut self, base: Value, wanted: Value) -> Value {
        let lanes = u64::from(self.source.lanes);
        let b = &mut self.b;
        let lane = b.sub(wanted, base);
        let (is_here, lane) = (b.compare(Compare::ULt, lane, lanes), b.and(lane, lanes - 1));
        let (bit, lane) = (b.unsigned(is_here, Type::I64), b.unsigned(lane, Type::I64));
        b.shl(bit, lane)
    }

    /// One operation with no effect, on scalars or on vectors.
    pub fn apply(&mut self, op: &Op, ty: Type, args: &[Value]) -> Value {
        self.scratch().apply(&mut self.b, self.place.memory, op, ty, args)
    }
}
