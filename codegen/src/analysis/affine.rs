//! Writes an address as a sum, so that two can be compared: a constant, and terms that are each a value times a factor.
//!
//! An index that is extended from fewer bits is itself such a sum. Its constant is taken outside the extension, which is
//! right unless the index wraps. Whoever relies on that must see to it.

use crate::ssa::*;

/// How many instructions back a value is followed.
const DEPTH: u32 = 14;

#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    pub terms: Vec<Term>,
    pub constant: u64,
}

#[derive(Clone, PartialEq)]
pub struct Term {
    pub value: Value,
    pub factor: u64,
    /// If the term is an extension of `value`: which, and what `value` is made of.
    pub extension: Option<(Cast, Sum)>,
}

impl Sum {
    pub fn of(function: &Function, value: Value) -> Self {
        let mut sum = Self::default();
        sum.add(function, value, 1, DEPTH, true);
        sum
    }

    fn add(&mut self, function: &Function, value: Value, factor: u64, depth: u32, may_extend: bool) {
        let inst = &function[value];
        let constant = inst.args.get(1).and_then(|&arg| function.constant(arg));
        let mut add = |value, factor| self.add(function, value, factor, depth - 1, may_extend);
        match (&inst.op, &inst.args[..], constant) {
            (&Op::Const(bits), ..) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            _ if depth == 0 => self.terms.push(Term { value, factor, extension: None }),
            (Op::Offset | Op::Binary(Binary::Add), &[left, right], _) => {
                _ = [left, right].map(|part| add(part, factor))
            }
            (Op::Binary(Binary::Or), &[left, right], Some(bits))
                if bits <= low_bits(trailing_zeros(function, left, depth)) =>
            {
                _ = [left, right].map(|part| add(part, factor));
            }
            (Op::Binary(Binary::Sub), &[left, right], _) => {
                _ = [(left, factor), (right, factor.wrapping_neg())].map(|(part, factor)| add(part, factor))
            }
            (Op::Binary(Binary::Mul), &[left, _], Some(by)) => add(left, factor.wrapping_mul(by)),
            (Op::Binary(Binary::Shl), &[left, _], Some(count)) => add(left, factor.wrapping_shl(count as u32)),
            (Op::Cast(Cast::PtrToInt | Cast::IntToPtr), &[inner], _) => add(inner, factor),
            (&Op::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[narrow], _)
                if may_extend && function[narrow].ty == Type::I32 =>
            {
                let (narrow, low) = without_low_constant(function, narrow, depth);
                self.constant = self.constant.wrapping_add(low.wrapping_mul(factor));
                let mut inner = Self::default();
                inner.add(function, narrow, 1, depth - 1, false);
                self.terms.push(Term { value: narrow, factor, extension: Some((cast, inner)) });
            }
            _ => self.terms.push(Term { value, factor, extension: None }),
        }
    }

    /// How many bytes `other` lies beyond this, if they differ only in constants and no index of `other` is the lesser. Also
    /// gives the terms whose indices differ, each with that difference.
    pub fn distance_to(&self, other: &Self) -> Option<(u64, Vec<(&Term, u32)>)> {
        let mut distance = other.constant.wrapping_sub(self.constant);
        let mut moved = Vec::new();
        (self.terms.len() == other.terms.len()).then_some(())?;
        for (own, theirs) in self.terms.iter().zip(&other.terms) {
            match (&own.extension, &theirs.extension) {
                _ if own.factor != theirs.factor => return None,
                (Some((cast, inner)), Some((other_cast, other)))
                    if cast == other_cast && inner.terms == other.terms =>
                {
                    let step = u16::try_from(other.constant.wrapping_sub(inner.constant) as u32).ok()?;
                    distance = distance.wrapping_add(own.factor.wrapping_mul(step.into()));
                    moved.extend((step > 0).then_some((own, step.into())));
                }
                (None, None) if own.value == theirs.value => {}
                _ => return None,
            }
        }
        Some((distance, moved))
    }

    /// The same in either direction, with the terms of whichever is the lesser.
    pub fn signed_distance_to<'a>(&'a self, other: &'a Self) -> Option<(i64, Vec<(&'a Term, u32)>)> {
        let backwards = || other.distance_to(self).map(|(distance, moved)| (distance.wrapping_neg(), moved));
        self.distance_to(other).or_else(backwards).map(|(distance, moved)| (distance as i64, moved))
    }
}

impl Term {
    /// Whether its index would wrap if so much were added.
    pub fn would_wrap(&self, b: &mut Builder, added: u32) -> Value {
        let is_signed = matches!(self.extension, Some((Cast::SExt, _)));
        let (order, most) = if is_signed { (Compare::SLt, i32::MAX as u32) } else { (Compare::ULt, u32::MAX) };
        let limit = b.constant(Type::I32, (most - added).into());
        b.compare(order, limit, self.value)
    }
}

/// Splits off a constant that only fills an index's low bits, and so cannot make it wrap.
fn without_low_constant(function: &Function, index: Value, depth: u32) -> (Value, u64) {
    let inst = &function[index];
    let (Op::Binary(Binary::Add | Binary::Or), &[rest, low]) = (&inst.op, &inst.args[..]) else { return (index, 0) };
    let fits = |&bits: &u64| bits <= low_bits(trailing_zeros(function, rest, depth).min(31));
    function.constant(low).filter(fits).map_or((index, 0), |bits| (rest, bits))
}

/// How many low bits of a value are zero in every thread.
pub fn trailing_zeros(function: &Function, value: Value, depth: u32) -> u32 {
    let inst = &function[value];
    let of = |at: usize| depth.checked_sub(1).map_or(0, |depth| trailing_zeros(function, inst.args[at], depth.min(6)));
    let zeros = match inst.op {
        Op::Const(bits) => bits.trailing_zeros(),
        Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor) => of(0).min(of(1)),
        Op::Binary(Binary::Mul) => of(0) + of(1),
        Op::Binary(Binary::And) => of(0).max(of(1)),
        Op::Binary(Binary::Shl) => of(0) + function.constant(inst.args[1]).map_or(0, |count| count.min(64) as u32),
        Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc) => of(0),
        _ => 0,
    };
    zeros.min(inst.ty.bits())
}
