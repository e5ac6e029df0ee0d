//! Looks at run time whether an access is contiguous, or uniform, where only a launch's arguments can decide that.
//!
//! General code multiplies an index by a stride that is nearly always one, or divides it by a size that is nearly always
//! larger than a gang. The test costs a tenth of the gather that it may spare.

use super::Choice;
use super::scattered::Indexed;
use super::spans::Span;
use crate::gang::Shaped;
use crate::routines::lanewise::Action;
use crate::ssa::*;

/// How many instructions an address may be made of.
const BUDGET: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Guess {
    Uniform,
    Contiguous,
}

/// Gives nothing for a value that depends on what each lane loads, or on too much.
fn guess(source: &Shaped, value: Value, budget: &mut u32) -> Option<Guess> {
    if let Some(stride) = source.stride(value) {
        return Some(if stride.step == 0 { Guess::Uniform } else { Guess::Contiguous });
    }
    *budget = budget.checked_sub(1)?;
    let inst = &source[value];
    let mut of = |at: usize| guess(source, inst.args[at], budget);
    match inst.op {
        // What is left of a quotient, or of the high half of a product, changes seldom.
        Op::Binary(Binary::UDiv | Binary::SDiv) if source.is_uniform(inst.args[1]) => of(0).map(|_| Guess::Uniform),
        Op::Binary(Binary::LShr | Binary::AShr) if source.second_constant(value).is_none_or(|count| count >= 4) => {
            of(0).map(|_| Guess::Uniform)
        }
        Op::Math(Math::u_mul_hi | Math::s_mul_hi) => of(0).and(of(1)).map(|_| Guess::Uniform),
        Op::Binary(_) | Op::Offset if !inst.ty.is_float() => Some(of(0)?.max(of(1)?)),
        Op::Copy | Op::Cast(Cast::ZExt | Cast::SExt | Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr) => of(0),
        // Lanes that look up one row of a table all find the same start.
        Op::Load(_) | Op::Masked(Action::Load(_)) => of(0).filter(|&address| address == Guess::Uniform),
        // An index is seldom at the bound to which it is clamped.
        Op::Select => of(1).max(of(2)),
        Op::Math(Math::s_min | Math::s_max | Math::u_min | Math::u_max | Math::s_clamp | Math::u_clamp) => {
            of(0).max(of(1))
        }
        // The way into a loop, or the first way to a join, stands for the others.
        Op::Phi(_) => of(0),
        _ => None,
    }
}

/// Whether an address with no stride may turn out to be contiguous or uniform.
pub fn is_worth_testing(source: &Shaped, address: Value) -> bool {
    guess(source, address, &mut { BUDGET }).is_some()
}

impl Choice<'_> {
    /// Gives the result, if there is one.
    pub fn by_guess(&self, b: &mut Builder, access: Access) -> Vec<Value> {
        let source = self.source;
        let guess =
            source.stride(self.address).is_none().then(|| guess(source, self.address, &mut { BUDGET })).flatten();
        self.tested(b, access, guess, |b, at| self.by_windows(b, at)).unwrap_or_else(|| self.scattered(b, true))
    }

    /// The way for an access whose span cannot be used. An index that has been split into a quotient and a remainder is
    /// mostly put together again, so its lanes may keep their step though its guard has failed.
    pub fn without_span(&self, b: &mut Builder, access: Access, span: Span) -> Vec<Value> {
        let guess = match span.step {
            _ if !self.is_split || access.volatile => None,
            0 => Some(Guess::Uniform),
            1 => Some(Guess::Contiguous),
            _ => None,
        };
        self.tested(b, access, guess, |b, _| self.scattered(b, false)).unwrap_or_else(|| self.scattered(b, false))
    }

    /// Gives nothing if the guess cannot be tested.
    fn tested(
        &self,
        b: &mut Builder,
        access: Access,
        guess: Option<Guess>,
        otherwise: impl FnOnce(&mut Builder, &Indexed) -> Vec<Value>,
    ) -> Option<Vec<Value>> {
        let writes = !self.operands.is_empty();
        let step = match guess? {
            Guess::Uniform if writes => return None,
            Guess::Uniform => 0,
            Guess::Contiguous => 1,
        };
        let at = self.indexed(b);
        let (guard, first) = self.keeps_step(b, &at, self.source.lanes, step * self.ty.bytes())?;
        let base = at.kind.address(b, at.base, first, at.scale);
        let span = Span::new(b, base, guard, step.into());

        if self.can_mask(span) {
            return Some(b.if_else(guard, |b| self.masked_span(b, span, access), |b| otherwise(b, &at)));
        }
        let is_allowed = if writes { self.is_full(b) } else { self.is_readable(b, span) };
        let is_usable = b.and(guard, is_allowed);
        Some(b.if_else(is_usable, |b| self.whole(b, span, access), |b| otherwise(b, &at)))
    }
}
