//! Finds the accesses whose lanes lie in a span of memory that can be read as whole vectors.

use super::Choice;
use super::scattered::by_stride;
use crate::analysis::shape::linear_step;
use crate::gang::Shaped;
use crate::ssa::*;

/// No device protects memory in smaller pieces.
pub const PAGE: u64 = 4096;
/// How many instructions back an address is followed.
const DEPTH: u32 = 32;

/// The operands of a [`Gang::Contiguous`], which is right while `guard` is true.
#[derive(Clone, Copy)]
pub struct Span {
    pub base: Value,
    pub guard: Value,
    pub step: i64,
    permutation: Value,
    skew: u8,
}

/// Why the stride of an address in scratch memory is inexact, where that does no harm.
#[derive(Clone, Copy, PartialEq)]
enum Inexact {
    /// Some idle lane's index may have wrapped. Scratch memory is so small that the low 32 bits of an address tell.
    Wraps,
    /// The index also goes through an exclusive or with this uniform value, as in a butterfly network.
    Permuted(Value),
}

/// How many elements of type `ty` the lanes' addresses are likely to be apart, if that is a whole number.
pub fn contiguous_step(source: &Shaped, address: Value, ty: Type) -> Option<i64> {
    let step = source.stride(address)?.step;
    let bytes = i64::from(ty.bytes());
    (step % bytes == 0).then_some(step / bytes)
}

impl Span {
    pub fn new(b: &mut Builder, base: Value, guard: Value, step: i64) -> Self {
        Self { base, guard, step, permutation: b.constant(Type::I32, 0), skew: 0 }
    }

    /// Lanes that are permuted have no skew.
    pub fn skewed_by(self, b: &Builder, skew: u8) -> Self {
        if b.known(self.permutation) == Some(0) { Self { skew, ..self } } else { self }
    }

    pub fn access(self, b: &mut Builder, access: Access, result: Type, stored: &[Value]) -> Value {
        let args = [&[self.base, self.permutation], stored].concat();
        b.gang(Gang::Contiguous { step: self.step as i8, access, skew: self.skew }, result, &args)
    }
}

impl Choice<'_> {
    /// Gives nothing unless the lanes are a number of elements apart that `suits`.
    pub fn span(&self, b: &mut Builder, suits: impl Fn(i64) -> bool) -> Option<Span> {
        let source = self.source;
        let step = contiguous_step(source, self.address, self.ty).filter(|&step| suits(step))?;
        let (Some(Inexact::Permuted(by)), 1) = (self.inexact_in_scratch(), step.abs()) else {
            let (base, guard) = self.unwrapped(b);
            return Some(Span::new(b, base, guard, step));
        };
        let by = b.unsigned(by, Type::I64);
        let lane = b.and(by, u64::from(source.lanes) - 1);
        let skipped = b.mul(lane, (step * i64::from(self.ty.bytes())) as u64);
        let first = source.base(b, self.address);
        let base = b.sub(first, skipped);
        let base = near_scratch(b, base);
        Some(Span { base, guard: b.boolean(true), step, permutation: b.unsigned(lane, Type::I32), skew: 0 })
    }

    /// Whether the CPU's masked access serves. Scratch memory needs none.
    pub fn can_mask(&self, span: Span) -> bool {
        span.step == 1 && !self.is_scratch() && self.cpu.masks(self.action, self.ty)
    }

    /// Gives the result, if there is one.
    pub fn masked_span(&self, b: &mut Builder, span: Span, access: Access) -> Vec<Value> {
        let at = by_stride(b, span.base, self.ty.bytes().into());
        let is_allowed =
            if self.operands.is_empty() && !access.volatile { self.is_readable(b, span) } else { self.is_full(b) };
        self.masked(b, &at, is_allowed, |b| Self::streamed_or(b, &[self], span.base, |b| self.whole(b, span, access)))
    }

    /// The access of every lane, idle or not. Gives the result, if there is one.
    pub fn whole(&self, b: &mut Builder, span: Span, access: Access) -> Vec<Value> {
        let result = span.access(b, access, self.action.result(self.ty), self.operands);
        Vec::from_iter(self.operands.is_empty().then_some(result))
    }

    /// The base and the guard of the address's stride, which may be wrong in idle lanes.
    pub fn unwrapped(&self, b: &mut Builder) -> (Value, Value) {
        let base = self.source.base(b, self.address);
        if self.source.exact_stride(self.address).is_some() {
            (base, b.boolean(true))
        } else if self.inexact_in_scratch() == Some(Inexact::Wraps) {
            (near_scratch(b, base), b.boolean(true))
        } else {
            (base, b.gang(Gang::Guard, Type::BOOL, &[self.address]))
        }
    }

    fn inexact_in_scratch(&self) -> Option<Inexact> {
        let is_inexact = !self.source.stride(self.address)?.exact;
        (self.is_scratch() && is_inexact).then(|| why_inexact(self.source, self.address, DEPTH))?
    }

    /// Whether all lanes may read, the idle ones too, because an active one shows that their page exists.
    pub fn is_readable(&self, b: &mut Builder, span: Span) -> Value {
        let distance = span.step * i64::from(self.ty.bytes()) * (i64::from(self.source.lanes) - 1);
        let last = b.add(span.base, distance as u64);
        let [low, high] = if span.step < 0 { [last, span.base] } else { [span.base, last] };
        let high = b.add(high, u64::from(self.ty.bytes()) - 1);
        self.is_full_or_one_page(b, [low, high])
    }

    /// Takes the first and the last byte that the lanes read.
    pub fn is_full_or_one_page(&self, b: &mut Builder, [low, high]: [Value; 2]) -> Value {
        let (is_full, differing) = (self.is_full(b), b.xor(low, high));
        let is_one_page = b.compare(Compare::ULt, differing, PAGE);
        b.or(is_full, is_one_page)
    }
}

/// The address in or near scratch memory that has the same low 32 bits.
fn near_scratch(b: &mut Builder, address: Value) -> Value {
    let start = b.gang(Gang::Scratch, Type::I64, &[]);
    let offset = b.sub(address, start);
    let offset = b.unsigned(offset, Type::I32);
    let offset = b.cast(Cast::SExt, offset, Type::I64);
    b.add(start, offset)
}

/// Gives nothing if the stride of `value` may fail in some other way.
fn why_inexact(source: &Shaped, value: Value, depth: u32) -> Option<Inexact> {
    let inst = &source[value];
    if source.stride(value)?.exact {
        return Some(Inexact::Wraps);
    }
    let strides: Vec<_> = inst.args.iter().map(|&arg| source.stride(arg)).collect::<Option<_>>()?;
    let is_linear = linear_step(&inst.op, &strides, source.second_constant(value), inst.ty).is_some();
    if inst.op == Op::Binary(Binary::Xor) && !is_linear {
        let is_aligned = strides[0].exact && strides[0].step == 1 && strides[0].zeros >= source.lanes.ilog2();
        return (is_aligned && strides[1].is_uniform()).then_some(Inexact::Permuted(inst.args[1]));
    }
    let is_wide = inst.args.iter().all(|&arg| source[arg].ty.bits() >= 32) && inst.ty.bits() >= 32;
    // Any operation keeps a step of zero, but not the low bits alone.
    let keeps = (is_linear && strides.iter().any(|stride| stride.step != 0))
        || matches!(inst.op, Op::Cast(Cast::ZExt | Cast::SExt));
    let mut varying = inst.args.iter().filter(|&&arg| !source.is_uniform(arg));
    match (varying.next(), varying.next()) {
        (Some(&only), None) if is_wide && keeps => why_inexact(source, only, depth.checked_sub(1)?),
        _ => None,
    }
}
