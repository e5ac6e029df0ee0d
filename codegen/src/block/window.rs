//! Finds the accesses whose lanes lie in a window of memory that can be read as whole vectors.

use super::gang::Gang;
use crate::analysis::shape::linear_step;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

/// No device protects memory in smaller pieces.
const PAGE: u64 = 4096;

/// Lane `n` has the element `step * (n ^ twist)` after `base`, while `guard` is true.
#[derive(Clone, Copy)]
pub struct Window {
    pub base: Value,
    pub guard: Value,
    pub step: i64,
    /// Of 32 bits, and below the number of lanes.
    pub twist: Value,
}

/// Why the stride of an address in scratch memory is not exact, where that does no harm.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    /// Some idle lane's index may have wrapped. Scratch memory is so small that the low 32 bits of an address tell.
    Wraps,
    /// The index also goes through an exclusive or with this uniform value, as in a butterfly network.
    Twisted(Value),
}

impl Gang<'_> {
    /// Whether the memory is the worker's own. No other worker sees it, and its margins make a vector's idle lanes
    /// safe to read and to write back.
    pub fn is_scratch(&self, address: Value) -> bool {
        self.source[address].ty.points_within_block()
    }

    /// Gives nothing unless the lanes' addresses are likely to be a whole number of elements of type `ty` apart.
    pub fn window(&mut self, address: Value, ty: Type) -> Option<Window> {
        let (stride, bytes) = (self.stride(address)?, i64::from(ty.bytes()));
        let step = Some(stride.step / bytes).filter(|_| stride.step % bytes == 0)?;
        let (base, guard, twist) = match self.flaw_in_scratch(address) {
            Some(Flaw::Twisted(value)) if step.abs() == 1 => {
                let (base, twist, top) = (self.base(address), self.base(value), u64::from(self.lanes()) - 1);
                let twist = self.b.unsigned(twist, Type::I64);
                let twist = self.b.and(twist, top);
                let skipped = self.b.mul(twist, stride.step as u64);
                let base = self.b.sub(base, skipped);
                (self.near_scratch(base), self.b.boolean(true), self.b.unsigned(twist, Type::I32))
            }
            _ => {
                let (base, guard) = self.unwrapped(address);
                (base, guard, self.b.constant(Type::I32, 0))
            }
        };
        Some(Window { base, guard, step, twist })
    }

    /// The base and the guard of an address's stride, which may be wrong in idle lanes.
    pub fn unwrapped(&mut self, address: Value) -> (Value, Value) {
        let (base, guard) = self.strided(address);
        match self.flaw_in_scratch(address) {
            Some(Flaw::Wraps) => (self.near_scratch(base), self.b.boolean(true)),
            _ => (base, guard),
        }
    }

    /// The address in or near scratch memory that has the same low 32 bits.
    fn near_scratch(&mut self, address: Value) -> Value {
        let start = self.place.scratch.start;
        let offset = self.b.sub(address, start);
        let offset = self.b.unsigned(offset, Type::I32);
        let offset = self.b.cast(Cast::SExt, offset, Type::I64);
        self.b.add(start, offset)
    }

    fn flaw_in_scratch(&self, address: Value) -> Option<Flaw> {
        (self.is_scratch(address) && !self.stride(address)?.exact).then(|| self.flaw(address))?
    }

    /// Gives nothing if the stride of `value` may fail in some other way.
    fn flaw(&self, value: Value) -> Option<Flaw> {
        let inst = &self.source[value];
        if self.stride(value)?.exact {
            return Some(Flaw::Wraps);
        }
        let strides: Vec<_> = inst.args.iter().map(|&arg| self.stride(arg)).collect::<Option<_>>()?;
        let constant = inst.args.get(1).and_then(|&arg| self.source.constant(arg));
        let is_linear = linear_step(&inst.op, &strides, constant, inst.ty).is_some();
        if inst.op == Op::Binary(Binary::Xor) && !is_linear {
            let is_aligned = strides[0].exact && strides[0].step == 1 && strides[0].zeros >= self.lanes().ilog2();
            return (is_aligned && strides[1].is_uniform()).then_some(Flaw::Twisted(inst.args[1]));
        }
        let is_wide = inst.args.iter().all(|&arg| self.source[arg].ty.bits() >= 32) && inst.ty.bits() >= 32;
        // Any operation keeps a step of zero, but not the low bits alone.
        let keeps = (is_linear && strides.iter().any(|stride| stride.step != 0))
            || matches!(inst.op, Op::Cast(Cast::ZExt | Cast::SExt));
        let mut varying = inst.args.iter().filter(|&&arg| !self.is_uniform(arg));
        match (varying.next(), varying.next()) {
            (Some(&only), None) if is_wide && keeps => self.flaw(only),
            _ => None,
        }
    }

    /// Whether all lanes may read, the idle ones too, because an active one shows that their page exists.
    pub fn is_readable(&mut self, window: Window, ty: Type) -> Value {
        let full = self.is_full();
        let span = (window.step * i64::from(ty.bytes()) * (i64::from(self.lanes()) - 1)) as u64;
        let (first, last) = (window.base, self.b.add(window.base, span));
        let (low, high) = if window.step < 0 { (last, first) } else { (first, last) };
        let high = self.b.add(high, u64::from(ty.bytes()) - 1);
        let differing = self.b.xor(low, high);
        let one_page = self.b.compare(Compare::ULt, differing, PAGE);
        self.b.or(full, one_page)
    }
}

impl Window {
    pub fn untwisted(b: &mut Builder, base: Value) -> Self {
        Self { base, guard: b.boolean(true), step: 1, twist: b.constant(Type::I32, 0) }
    }

    /// Reads nothing beyond the first and the last lane.
    pub fn load(self, b: &mut Builder, access: Access, ty: Type, parts: usize) -> Vec<Value> {
        let vectors = (0..parts).map(|part| self.load_part(b, element_access(access, ty), ty, part)).collect();
        self.twist_lanes(b, vectors)
    }

    /// For a step of one element, up or down.
    pub fn store(self, b: &mut Builder, access: Access, vectors: Vec<Value>) {
        for (part, vector) in self.twist_lanes(b, vectors).into_iter().enumerate() {
            let ty = b.ty(vector).element();
            let vector = if self.step < 0 { b.permute(vector, vector, (0..WIDTH.into()).rev()) } else { vector };
            let start = self.start(b, ty, part);
            b.store(start, vector, element_access(access, ty));
        }
    }

    /// The lowest address of one vector's lanes.
    fn start(self, b: &mut Builder, ty: Type, part: usize) -> Value {
        let (width, whole_vectors) = (u64::from(WIDTH), b.and(self.twist, !(u64::from(WIDTH) - 1)));
        let first = b.xor(whole_vectors, part as u64 * width);
        let lane = b.add(first, if self.step < 0 { width - 1 } else { 0 });
        let lane = b.unsigned(lane, Type::I64);
        let offset = b.mul(lane, (self.step * i64::from(ty.bytes())) as u64);
        b.add(self.base, offset)
    }

    /// Applies the twist within each vector. It usually has one bit, so each bit has a branch.
    fn twist_lanes(self, b: &mut Builder, vectors: Vec<Value>) -> Vec<Value> {
        (0..WIDTH.ilog2()).map(|bit| 1 << bit).fold(vectors, |vectors, bit: u32| {
            let own = b.and(self.twist, u64::from(bit));
            let swaps = b.is_set(own);
            let swap = |b: &mut Builder, &vector: &Value| b.permute(vector, vector, (0..WIDTH.into()).map(|n| n ^ bit));
            b.if_else(swaps, |b| vectors.iter().map(|vector| swap(b, vector)).collect(), |_| vectors.clone())
        })
    }

    fn load_part(self, b: &mut Builder, access: Access, ty: Type, part: usize) -> Value {
        let (start, step) = (self.start(b, ty, part), self.step);
        if step == 0 {
            let value = b.load(ty, start, access);
            return b.splat(value, WIDTH);
        }
        let (width, spacing) = (u32::from(WIDTH), step.unsigned_abs() as u32);
        let mut lanes = b.constant(ty.times(WIDTH), 0);
        for chunk in 0..spacing {
            let first = (chunk * width).min((width - 1) * (spacing - 1));
            let address = b.add(start, u64::from(first * ty.bytes()));
            let elements = b.load(ty.times(WIDTH), address, access);
            if step == 1 {
                return elements;
            }
            let pick = |lane: u32| match if step < 0 { width - 1 - lane } else { lane * spacing } {
                element if (first..first + width).contains(&element) => width + element - first,
                _ => lane,
            };
            lanes = b.permute(lanes, elements, (0..width).map(pick));
        }
        lanes
    }
}

/// A vector is only as aligned as every one of its elements.
fn element_access(access: Access, ty: Type) -> Access {
    Access { align: access.align.min(ty.bytes()), ..access }
}
