//! Finds which lanes a condition can hold in, and which lanes of each value are ever used.
//!
//! Most reductions end with `if (lane == 0)`. A work-item that carries several lanes then needs one store and not
//! several, and most of the shuffles before that move nothing that matters.

use super::collective::Collective;
use crate::analysis::residues::Residues;
use crate::analysis::shape::Shape;
use crate::gang::Shaped;
use crate::ssa::*;

/// The lanes in which a boolean or a mask may be true, and those in which it may be false.
#[derive(Clone, Copy)]
struct Truth {
    yes: u64,
    no: u64,
}

impl Truth {
    const UNKNOWN: Self = Self { yes: !0, no: !0 };

    fn exactly(lanes: u64) -> Self {
        Self { yes: lanes, no: !lanes }
    }

    fn only_in(lanes: u64) -> Self {
        Self { yes: lanes, no: !0 }
    }

    fn not(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    fn and(self, other: Self) -> Self {
        Self { yes: self.yes & other.yes, no: self.no | other.no }
    }

    fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    fn either(self, other: Self) -> Self {
        Self { yes: self.yes | other.yes, no: self.no | other.no }
    }
}

pub struct LiveLanes<'a> {
    source: &'a Shaped,
    truths: Vec<Truth>,
    live: Vec<u64>,
}

impl<'a> LiveLanes<'a> {
    pub fn new(source: &'a Shaped, collective: &Collective, residues: &mut Residues<'_>) -> Self {
        let count = source.function.value_count();
        let mut this = Self { source, truths: vec![Truth::UNKNOWN; count], live: vec![0; count] };
        let values: Vec<_> = source.function.values_in(&source.regions.cfg.order).collect();
        // What comes round a loop is still unknown when its phi is met, so one pass is sound.
        for &value in values.iter().filter(|&&value| source[value].ty == Type::BOOL || collective.is_mask(value)) {
            this.truths[value.index()] = this.work_out(&source[value], residues);
        }
        this.find_live(values, residues);
        this
    }

    /// What a boolean or a mask is in all these lanes, if that is known.
    pub fn known(&self, value: Value, lanes: u64) -> Option<bool> {
        let Truth { yes, no } = self.truth(value);
        (yes & lanes == 0 || no & lanes == 0).then_some(yes & lanes != 0)
    }

    /// The lanes of a value that can have any effect.
    pub fn of(&self, value: Value) -> u64 {
        self.live[value.index()]
    }

    fn truth(&self, value: Value) -> Truth {
        match self.source.function.constant(value) {
            Some(bit) if self.source[value].ty == Type::BOOL => Truth::exactly(bit.wrapping_neg()),
            Some(lanes) => Truth::exactly(lanes),
            None => self.truths[value.index()],
        }
    }

    fn work_out(&self, inst: &Inst, residues: &mut Residues<'_>) -> Truth {
        let operand = |at: usize| self.truth(inst.args[at]);
        match inst.op {
            Op::Copy | Op::Mask(Mask::Where | Mask::Has | Mask::Again) => operand(0),
            Op::Select => operand(1).either(operand(2)),
            Op::Phi(_) => (0..inst.args.len()).map(operand).reduce(Truth::either).unwrap_or(Truth::UNKNOWN),
            Op::Binary(Binary::And) => operand(0).and(operand(1)),
            Op::Binary(Binary::Or) => operand(0).or(operand(1)),
            Op::Binary(Binary::Xor) => match &self.source[inst.args[1]] {
                // The mask of a branch's other arm.
                Inst { op: Op::Binary(Binary::And), args, .. } if args[0] == inst.args[0] => {
                    operand(0).and(self.truth(args[1]).not())
                }
                _ => operand(0).and(operand(1).not()).or(operand(0).not().and(operand(1))),
            },
            Op::Compare(compare) if !compare.is_for_floats() => self.compare(inst, compare, residues),
            _ => Truth::UNKNOWN,
        }
    }

    /// Two numbers differ if their low bits do, and an unsigned number is no less than its low bits.
    fn compare(&self, inst: &Inst, compare: Compare, residues: &mut Residues<'_>) -> Truth {
        let source = self.source;
        let mut lanes_where = |bits| {
            let (left, right) = (residues.of(inst.args[0], bits)?, residues.of(inst.args[1], bits)?);
            let holds = |lane: usize| evaluate(&inst.op, source[inst.args[0]].ty, &[left[lane], right[lane]]);
            (0..left.len()).map(|lane| Some(holds(lane)? << lane)).sum::<Option<u64>>()
        };
        if let Some(lanes) = lanes_where(64) {
            return Truth::exactly(lanes);
        }
        let is_small = |at: usize| source.function.constant(inst.args[at]).is_some_and(|n| n < source.lanes.into());
        let Some(lanes) = lanes_where(source.lanes.ilog2()) else { return Truth::UNKNOWN };
        match compare {
            Compare::Eq => Truth::only_in(lanes),
            Compare::Ne => Truth::only_in(!lanes).not(),
            Compare::ULt | Compare::ULe if is_small(1) => Truth::only_in(lanes),
            Compare::ULt | Compare::ULe if is_small(0) => Truth::only_in(!lanes).not(),
            _ => Truth::UNKNOWN,
        }
    }

    fn find_live(&mut self, mut pending: Vec<Value>, residues: &mut Residues<'_>) {
        let Shaped { function, regions, .. } = self.source;
        for condition in regions.cfg.order.iter().filter_map(|&block| function[block].end.operand()) {
            self.live[condition.index()] = !0;
        }
        while let Some(user) = pending.pop() {
            for (at, &operand) in function[user].args.iter().enumerate() {
                let lanes = self.read_by(user, at, residues);
                if lanes & !self.live[operand.index()] != 0 {
                    self.live[operand.index()] |= lanes;
                    pending.push(operand);
                }
            }
        }
    }

    /// The lanes in which an instruction needs one of its operands.
    fn read_by(&self, user: Value, at: usize, residues: &mut Residues<'_>) -> u64 {
        let (inst, live) = (&self.source[user], self.of(user));
        match inst.op {
            Op::Masked(_) | Op::Call(_) if at + 1 < inst.args.len() => self.truth(inst.args[inst.args.len() - 1]).yes,
            Op::Shuffle if at == 0 => {
                let Some(sources) = residues.of(inst.args[1], self.source.lanes.ilog2()) else { return !0 };
                let read = sources.iter().enumerate().filter(|&(lane, _)| live >> lane & 1 != 0);
                read.fold(0, |all, (_, source)| all | 1 << source)
            }
            // Each work-item works out any other shape for itself, from its first lane.
            _ if self.source.shape(user) != Shape::Varying => !0,
            Op::Phi(_) | Op::Copy | Op::Select | Op::Negate | Op::Offset | Op::Shuffle => live,
            Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Math(_) | Op::Dot(_) | Op::Sample { .. } => live,
            _ => !0,
        }
    }
}
