//! The routine that makes an access for each active lane of a gang.
//!
//! It takes a mask that is not empty, the base, the scale, and the address of the arrays of indices and of each
//! operand. For a ramp, it then takes the first index and the step. Results go to the second array.
//!
//! It is short and has no variables, since some drivers inline every call and take long over long code.

use super::lanewise::{ARRAY_BYTES, Index, Lanewise};
use crate::ssa::*;

/// The lanes of a batch. Their indices fit in the registers of x86.
const BATCH: u8 = 8;

struct Call<'a> {
    routine: Lanewise,
    base: Value,
    scale: Value,
    arrays: Value,
    ramp: &'a [Value],
}

/// Volatile, or a driver would take the lanes from the vector after all.
fn staged(align: u32) -> Access {
    Access { align, volatile: true }
}

pub fn build(b: &mut Builder, routine: Lanewise, args: &[Value]) {
    let &[mask, base, scale, arrays, ref ramp @ ..] = args else { unreachable!("it has four parameters") };
    let call = Call { routine, base, scale, arrays, ramp };
    if !routine.has_batches {
        return call.singly(b, mask);
    }
    // The lanes below the first idle one, in whole batches.
    let idle = b.not(mask);
    let leading = b.math(Math::ctz, &[idle]);
    let batched = b.and(leading, !(u64::from(BATCH) - 1));
    let has_batch = b.is_set(batched);
    let rest = b.if_else(has_batch, |b| vec![call.batches(b, mask, batched)], |_| vec![mask])[0];
    let any = b.is_set(rest);
    b.if_then(any, |b| call.singly(b, rest));
}

impl Call<'_> {
    fn singly(&self, b: &mut Builder, mask: Value) {
        b.repeat(&[mask], |b, left| {
            let lane = b.math(Math::ctz, left);
            let place = self.element(b, 0, self.index_type(), lane);
            let mut scalars = vec![self.index(b, lane, place, Access::aligned)];
            for array in self.operand_arrays() {
                let address = self.element(b, array, self.routine.ty, lane);
                scalars.push(b.load(self.routine.ty, address, self.aligned()));
            }
            let result = self.routine.one_lane(b, self.base, self.scale, &scalars);
            self.give(b, lane, result);
            let below = b.sub(left[0], 1);
            let left = b.and(left[0], below);
            (vec![left], b.is_set(left))
        });
    }

    /// Makes the accesses of the first `count` lanes, and gives the mask of the rest.
    ///
    /// A batch reads all its indices and operands before its first access, so no load waits to see where a store goes.
    /// It writes its results as a vector, since the caller's load of a vector would wait long for several stores.
    fn batches(&self, b: &mut Builder, mask: Value, count: Value) -> Value {
        let (ty, index_bytes, zero) = (self.routine.ty, u64::from(self.index_type().bytes()), b.constant(Type::I64, 0));
        // The indices have a pointer of their own, or a driver would hoist an address for each and then spill them.
        b.repeat(&[zero, self.arrays], |b, cursor| {
            let (first, places) = (cursor[0], cursor[1]);
            let operand = |array| {
                let address = self.element(b, array, ty, first);
                b.load(ty.times(BATCH), address, staged(ty.bytes()))
            };
            let operands: Vec<_> = self.operand_arrays().map(operand).collect();
            let index = |lane: u64| {
                let (lane, place) = (b.add(first, lane), b.add(places, lane * index_bytes));
                self.index(b, lane, place, staged)
            };
            let indices: Vec<_> = (0..BATCH.into()).map(index).collect();
            let access = |(lane, index): (u64, Value)| {
                let own = operands.iter().map(|&vector| b.extract(vector, lane));
                let scalars: Vec<_> = [index].into_iter().chain(own).collect();
                self.routine.one_lane(b, self.base, self.scale, &scalars)
            };
            let results: Vec<_> = (0..).zip(indices).map(access).collect();
            if self.routine.has_result() {
                let all = b.concatenate(&results);
                self.give(b, first, all);
            }
            let next = vec![b.add(first, u64::from(BATCH)), b.add(places, u64::from(BATCH) * index_bytes)];
            let goes_on = b.compare(Compare::Ne, next[0], count);
            (next, goes_on)
        });
        // No shift may be by all 64 bits.
        let (all_but_one, last) = (b.constant(Type::I64, !1), b.sub(count, 1));
        let later = b.shl(all_but_one, last);
        b.and(mask, later)
    }

    fn index_type(&self) -> Type {
        if self.routine.index == Index::Wide { Type::I64 } else { Type::I32 }
    }

    /// That of a ramp, or else the one at `place`.
    fn index(&self, b: &mut Builder, lane: Value, place: Value, access: fn(u32) -> Access) -> Value {
        if let &[first, step] = self.ramp {
            let lane = b.unsigned(lane, Type::I32);
            let further = b.mul(lane, step);
            return b.add(first, further);
        }
        b.load(self.index_type(), place, access(self.index_type().bytes()))
    }

    /// Stores the result of one lane, or those of several from that lane on, if the action has any.
    fn give(&self, b: &mut Builder, lane: Value, result: Value) {
        if self.routine.has_result() {
            let address = self.element(b, 1, self.routine.ty, lane);
            b.store(address, result, self.aligned());
        }
    }

    fn operand_arrays(&self) -> impl Iterator<Item = u64> {
        1..=self.routine.action.update().operands() as u64
    }

    fn aligned(&self) -> Access {
        Access::aligned(self.routine.ty.bytes())
    }

    fn element(&self, b: &mut Builder, array: u64, ty: Type, lane: Value) -> Value {
        let (start, offset) = (b.add(self.arrays, array * u64::from(ARRAY_BYTES)), b.mul(lane, u64::from(ty.bytes())));
        b.add(start, offset)
    }
}
