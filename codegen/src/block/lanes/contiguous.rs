//! Contiguous accesses, as whole vectors.

use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

/// Lane `n` has the element `step * (n ^ permutation)` after `base`.
#[derive(Clone, Copy)]
pub struct Contiguous {
    pub base: Value,
    pub step: i64,
    /// Of 32 bits, and below the number of lanes.
    pub permutation: Value,
    /// See [`Gang::Contiguous`].
    pub skew: u8,
}

impl Contiguous {
    pub fn array(b: &mut Builder, base: Value) -> Self {
        Self { base, step: 1, permutation: b.constant(Type::I32, 0), skew: 0 }
    }

    /// Without a skew, it reads nothing beyond the first and the last lane.
    pub fn load(self, b: &mut Builder, access: Access, ty: Type, parts: usize) -> Vec<Value> {
        if self.skew != 0 {
            let (skew, width) = (u32::from(self.skew), u32::from(WIDTH));
            let base = b.sub(self.base, u64::from(skew * ty.bytes()));
            let stored = Self::array(b, base).load(b, access, ty, parts + 1);
            return stored.windows(2).map(|pair| b.permute(pair[0], pair[1], skew..skew + width)).collect();
        }
        let vectors = (0..parts).map(|part| self.load_part(b, element_access(access, ty), ty, part)).collect();
        self.permute_lanes(b, vectors)
    }

    /// For a step of one element, up or down.
    pub fn store(self, b: &mut Builder, access: Access, vectors: Vec<Value>) {
        for (part, vector) in self.permute_lanes(b, vectors).into_iter().enumerate() {
            let ty = b.ty(vector).element();
            let vector = if self.step < 0 { b.permute(vector, vector, (0..WIDTH.into()).rev()) } else { vector };
            let start = self.start(b, ty, part);
            b.store(start, vector, element_access(access, ty));
        }
    }

    /// The lowest address of one vector's lanes.
    fn start(self, b: &mut Builder, ty: Type, part: usize) -> Value {
        let (width, whole_vectors) = (u64::from(WIDTH), b.and(self.permutation, !(u64::from(WIDTH) - 1)));
        let first = b.xor(whole_vectors, part as u64 * width);
        let lane = b.add(first, if self.step < 0 { width - 1 } else { 0 });
        let lane = b.unsigned(lane, Type::I64);
        let offset = b.mul(lane, (self.step * i64::from(ty.bytes())) as u64);
        b.add(self.base, offset)
    }

    /// Applies the permutation within each vector. It usually has one bit, so each bit has a branch.
    fn permute_lanes(self, b: &mut Builder, vectors: Vec<Value>) -> Vec<Value> {
        (0..WIDTH.ilog2()).map(|bit| 1 << bit).fold(vectors, |vectors, bit: u32| {
            let own = b.and(self.permutation, u64::from(bit));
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
