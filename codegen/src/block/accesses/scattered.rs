//! Accesses that go lane by lane: unrolled where they are likely and few, and otherwise in a loop.

use super::Choice;
use crate::analysis::regions::{OUTERMOST, Regions};
use crate::block::cpu::is_scale;
use crate::gang::Shaped;
use crate::gang::versions::is_border;
use crate::routines::lanewise::{Action, Index, WIDTH};
use crate::ssa::*;
use rustc_hash::FxHashSet;

/// Drivers take longer than linear time to build a long function, so only this many vectors are unrolled.
const UNROLLED_VECTORS: usize = 64;
/// How many instructions back an address is followed.
const DEPTH: u32 = 12;
/// How many of those may be repeated.
const REPEATS: u32 = 16;
/// How many instructions back a mask is followed.
const CONDITION_DEPTH: u32 = 4;

/// Where in a function the accesses that go lane by lane may be unrolled.
#[derive(Clone, Copy, PartialEq)]
pub enum Unrolling {
    Everywhere,
    InLoops,
    Nowhere,
}

impl Unrolling {
    /// From one thread's function, in which no code has two versions yet.
    pub fn choose(source: &Shaped) -> Self {
        if source.function.signature.is_cold {
            return Self::Nowhere;
        }
        let is_scattered = |&value: &Value| {
            let inst = &source[value];
            inst.op.is_access() && source.stride(inst.args[0]).is_none_or(|stride| stride.step.unsigned_abs() > 8)
        };
        let is_enough = |unrolling: &Self| {
            let blocks = source.regions.cfg.order.iter().filter(|&&block| unrolling.applies(&source.regions, block));
            let accesses = blocks.flat_map(|&block| &source.function[block].insts).filter(|value| is_scattered(value));
            accesses.count() * (source.lanes / u32::from(WIDTH)) as usize <= UNROLLED_VECTORS
        };
        [Self::Everywhere, Self::InLoops].into_iter().find(is_enough).unwrap_or(Self::Nowhere)
    }

    pub fn applies(self, regions: &Regions, block: BlockId) -> bool {
        self == Self::Everywhere || self == Self::InLoops && regions.innermost(block) != OUTERMOST
    }
}

/// The lanes' addresses, as `base + index * scale`. Indices of 32 bits take half the registers of addresses.
pub struct Indexed {
    pub base: Value,
    pub scale: u64,
    pub kind: Index,
    pub index: Value,
}

impl Choice<'_> {
    pub fn is_guess(&self) -> bool {
        is_guess(self.source, self.address)
    }

    pub fn indexed(&self, b: &mut Builder) -> Indexed {
        indexed(self.source, b, self.address, DEPTH)
    }

    /// Gives the result, if there is one. `is_likely` says that this is not just the fallback of a faster way.
    pub fn scattered(&self, b: &mut Builder, is_likely: bool) -> Vec<Value> {
        let source = self.source;
        let in_general = |b: &mut Builder, is_likely: bool| {
            let mut at = self.indexed(b);
            if !is_likely {
                at.index = made_again(source, b, at.index, &mut { REPEATS });
            }
            self.lane_by_lane(b, &at, self.mask, is_likely)
        };
        let is_guess = self.is_guess();
        if !is_likely {
            return in_general(b, is_guess);
        }
        let Some(stride) = source.stride(self.address).filter(|stride| !stride.exact && self.may_unroll) else {
            return in_general(b, true);
        };
        let (base, guard) = self.unwrapped(b);
        let is_full = self.is_full(b);
        let is_usable = b.and(guard, is_full);
        let strided = |b: &mut Builder| {
            let at = by_stride(b, base, stride.step);
            let every = b.constant(Type::I64, source.every_lane());
            self.lane_by_lane(b, &at, every, true)
        };
        b.if_else(is_usable, strided, |b| in_general(b, is_guess))
    }

    fn lane_by_lane(&self, b: &mut Builder, at: &Indexed, mask: Value, is_likely: bool) -> Vec<Value> {
        let gathers = self.cpu.gathers(self.action, self.ty);
        let compact = if gathers { Manner::Gathered } else { Manner::InLoop };
        // A gather of less than a whole vector is slower than unrolling.
        let is_narrow = self.ty.bytes() == 4 && at.kind != Index::Wide && is_scale(&at.scale);
        let gathers_fast = gathers && self.cpu.gathered_lanes(if is_narrow { 32 } else { 64 }) == WIDTH.into();
        let manner = if self.has_few_lanes() {
            Manner::InLoop
        } else if !(is_likely && self.may_unroll) {
            let is_hot = is_likely && !self.is_rare && !self.source.function.signature.is_cold;
            if is_hot && !gathers && !matches!(self.action, Action::Atomic(_)) { Manner::InBatches } else { compact }
        } else if gathers && !self.action.is_plain() {
            Manner::Gathered
        } else if !self.action.is_plain() || b.function[at.index].op == Op::Lane {
            // Idle lanes may not repeat the first kind of access, and would cost the second its constant offsets.
            let (is_full, every) = (self.source.every(b, mask), b.constant(Type::I64, self.source.every_lane()));
            let unrolled = |b: &mut Builder| self.each_lane(b, at, every, Manner::Unrolled);
            return b.if_else(is_full, unrolled, |b| self.each_lane(b, at, mask, compact));
        } else if gathers_fast {
            Manner::Gathered
        } else {
            Manner::Unrolled
        };
        self.each_lane(b, at, mask, manner)
    }

    pub fn has_few_lanes(&self) -> bool {
        self.picks_few(self.mask, CONDITION_DEPTH)
    }

    /// Whether a mask or a condition picks out a few lanes by their indices, as `threadIdx.x == 0` does.
    fn picks_few(&self, value: Value, depth: u32) -> bool {
        let (source, inst) = (self.source, &self.source[value]);
        let inherits = |args: &[Value]| depth > 0 && args.iter().any(|&arg| self.picks_few(arg, depth - 1));
        let is_distinctive = |index: Value| {
            let distinct = self.patterns.of(index).map_or(0, |lanes| FxHashSet::from_iter(lanes).len());
            distinct >= usize::from(WIDTH) / 2
        };
        match (&inst.op, &inst.args[..]) {
            (Op::Mask(Mask::Where) | Op::Binary(Binary::And), args) => inherits(args),
            (Op::Select, &[condition, yes, no]) if source.function.constant(no) == Some(0) => {
                inherits(&[condition, yes])
            }
            (Op::Compare(Compare::Eq), &[index, wanted]) => source.is_uniform(wanted) && is_distinctive(index),
            _ => false,
        }
    }

    /// Whether the CPU's masked access would serve, if the lanes of each vector were at these offsets.
    pub fn can_mask_vectors(&self, offsets: &[u32]) -> bool {
        let are_consecutive =
            |own: &[u32]| own.len() == WIDTH.into() && own.windows(2).all(|pair| pair[0] + self.ty.bytes() == pair[1]);
        self.cpu.masks(self.action, self.ty) && offsets.chunks(WIDTH.into()).all(are_consecutive)
    }

    /// The CPU's masked access, or a `whole` one if that `is_allowed` and may be faster. Gives the result, if there is one.
    pub fn masked(
        &self,
        b: &mut Builder,
        at: &Indexed,
        is_allowed: Value,
        whole: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Vec<Value> {
        let (writes, is_fast) = (!self.operands.is_empty(), self.cpu.has_fast_masks());
        let is_whole = if is_fast && !writes { b.boolean(b.known(is_allowed) == Some(1)) } else { is_allowed };
        let is_slow = writes && !is_fast;
        let manner = if is_slow && is_border(self.source, self.mask) { Manner::ByHalves } else { Manner::Consecutive };
        b.if_else(is_whole, whole, |b| self.each_lane(b, at, self.mask, manner))
    }

    pub fn each_lane(&self, b: &mut Builder, at: &Indexed, mask: Value, manner: Manner) -> Vec<Value> {
        let scattered = Scattered { action: self.action, index: at.kind, manner };
        let scale = b.constant(Type::I64, at.scale);
        let args = [&[at.base, scale, at.index], self.operands, &[mask]].concat();
        let ty = self.action.result(self.ty);
        let result = b.gang(Gang::Scattered(scattered), ty, &args);
        Vec::from_iter((ty != Type::VOID).then_some(result))
    }
}

/// Whether a stride's guard may well fail. Most fail only if an index wraps, but that of `lane ^ n` does for small `n`.
pub fn is_guess(source: &Shaped, address: Value) -> bool {
    fn within(source: &Shaped, value: Value, depth: u32) -> bool {
        let inst = &source[value];
        let inherits = || depth > 0 && inst.args.iter().any(|&arg| within(source, arg, depth - 1));
        source.stride(value).is_some_and(|stride| !stride.exact)
            && (matches!(inst.op, Op::Binary(Binary::Xor | Binary::Or)) || inherits())
    }
    within(source, address, DEPTH)
}

/// Repeats the 64-bit arithmetic that ends in a varying value, so that only this path has the work.
fn made_again(source: &Shaped, b: &mut Builder, value: Value, budget: &mut u32) -> Value {
    let is_new = value.index() >= source.function.value_count();
    if *budget == 0 || is_new || source.stride(value).is_some() || source[value].ty.bits() < 64 {
        return value;
    }
    let inst = &source[value];
    if !matches!(inst.op, Op::Offset | Op::Binary(Binary::Add | Binary::Mul | Binary::Shl) | Op::Cast(_)) {
        return value;
    }
    *budget -= 1;
    let args = inst.args.iter().map(|&arg| made_again(source, b, arg, budget)).collect();
    b.copy(Inst { args, ..inst.clone() })
}

pub fn by_stride(b: &mut Builder, base: Value, step: i64) -> Indexed {
    Indexed { base, scale: step as u64, kind: Index::Unsigned32, index: b.emit(Op::Lane, Type::I32, &[]) }
}

/// Takes the uniform terms and constant factors off a 64-bit value.
fn indexed(source: &Shaped, b: &mut Builder, value: Value, depth: u32) -> Indexed {
    if let Some(stride) = source.exact_stride(value) {
        let base = source.base(b, value);
        return by_stride(b, base, stride.step);
    }
    let inst = &source[value];
    let factor = match inst.op {
        Op::Binary(Binary::Mul) => source.second_constant(value),
        Op::Binary(Binary::Shl) => source.second_constant(value).map(|count| 1u64.wrapping_shl(count as u32)),
        _ => None,
    };
    let base = b.constant(Type::I64, 0);
    let operands = if depth > 0 { &inst.args[..] } else { &[] };
    match (&inst.op, operands, factor) {
        (_, &[inner, _], Some(factor)) => {
            let inner = indexed(source, b, inner, depth - 1);
            Indexed { base: b.mul(inner.base, factor), scale: inner.scale.wrapping_mul(factor), ..inner }
        }
        (Op::Offset | Op::Binary(Binary::Add), &[left, right], _)
            if source.is_uniform(left) || source.is_uniform(right) =>
        {
            let [term, inner] = if source.is_uniform(left) { [left, right] } else { [right, left] };
            let term = source.base(b, term);
            let inner = indexed(source, b, inner, depth - 1);
            Indexed { base: b.add(inner.base, term), ..inner }
        }
        (Op::Cast(Cast::PtrToInt | Cast::IntToPtr), &[inner], _) => indexed(source, b, inner, depth - 1),
        (&Op::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[narrow], _) => {
            let kind = if cast == Cast::SExt { Index::Signed32 } else { Index::Unsigned32 };
            Indexed { base, scale: 1, kind, index: b.cast(cast, narrow, Type::I32) }
        }
        _ => Indexed { base, scale: 1, kind: Index::Wide, index: value },
    }
}
