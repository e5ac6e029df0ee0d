//! Gathers, scatters and atomics under a mask, none of which SPIR-V has for vectors.

use super::atomic;
use crate::ssa::*;

/// The lanes of one vector: the most that SPIR-V allows.
pub const WIDTH: u8 = 16;

/// One access for each lane, at `base + index * scale`, from the lowest lane to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanewise {
    pub action: Action,
    /// The type of what each lane reads or writes.
    pub ty: Type,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Load(Access),
    Store(Access),
    Atomic(Atomic),
    /// An atomic operation on memory that no other work-item can reach, so plain arithmetic will do.
    Unshared(Update),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    Signed32,
    Unsigned32,
    Wide,
}

impl Action {
    fn update(self) -> Update {
        match self {
            Self::Load(_) => Update::Load,
            Self::Store(_) => Update::Store,
            Self::Atomic(Atomic { update, .. }) | Self::Unshared(update) => update,
        }
    }

    /// The access of a single lane.
    pub fn perform(self, b: &mut Builder, ty: Type, address: Value, operands: &[Value]) -> Value {
        let args = [&[address], operands].concat();
        match self {
            Self::Load(access) => b.load(ty, address, access),
            Self::Store(access) => b.emit(Op::Store(access), Type::VOID, &args),
            Self::Atomic(atomic) => b.emit(Op::Atomic(atomic), atomic::result(atomic.update, ty), &args),
            Self::Unshared(update) => {
                let access = Access::aligned(ty.bytes());
                let old = b.load(ty, address, access);
                let new = atomic::updated(b, update, old, operands);
                b.store(address, new, access);
                old
            }
        }
    }
}

impl Lanewise {
    /// The mask, the base, the scale, the indices, and then the action's operands.
    pub(super) fn parameters(self) -> Vec<Type> {
        let index = if self.index == Index::Wide { Type::I64 } else { Type::I32 };
        let operands = vec![self.ty.times(WIDTH); self.action.update().operands()];
        [vec![Type::I32, Type::I64, Type::I64, index.times(WIDTH)], operands].concat()
    }

    pub fn result(self) -> Type {
        atomic::result(self.action.update(), self.ty.times(WIDTH))
    }

    /// Straight-line code for when every lane is active. `vectors` are the indices and then the operands.
    pub fn all_lanes(self, b: &mut Builder, base: Value, scale: Value, vectors: &[Value]) -> Option<Value> {
        let results: Vec<_> = (0..WIDTH.into())
            .map(|lane: u64| {
                let scalars: Vec<_> = vectors.iter().map(|&vector| b.extract(vector, lane)).collect();
                self.one_lane(b, base, scale, &scalars)
            })
            .collect();
        (self.result() != Type::VOID).then(|| b.emit(Op::Gather, self.result(), &results))
    }

    /// The routine's body. It is a loop, since some drivers inline every call and take long over long code.
    pub(super) fn active_lanes(self, b: &mut Builder, args: &[Value]) -> Option<Value> {
        let &[mask, base, scale, ref vectors @ ..] = args else { unreachable!("too few arguments") };
        let any = b.is_set(mask);
        let results = b.if_then_or(any, |b| {
            let result = self.each_set_lane(b, mask, base, scale, vectors);
            result.into_iter().map(|result| (result, b.constant(self.result(), 0))).collect()
        });
        results.first().copied()
    }

    /// A loop over the lanes of a mask that is not empty. Vectors go through memory, which a loop can index cheaply.
    fn each_set_lane(
        self,
        b: &mut Builder,
        mask: Value,
        base: Value,
        scale: Value,
        vectors: &[Value],
    ) -> Option<Value> {
        let array = |b: &mut Builder, vector: Value| {
            let ty = b.ty(vector);
            let array = b.private(Slot { bytes: ty.bytes(), align: 8 }, Type::pointer(Space::Private));
            b.store(array, vector, Access::aligned(8));
            (array, ty.element())
        };
        let arrays: Vec<_> = vectors.iter().map(|&vector| array(b, vector)).collect();
        let results = (self.result() != Type::VOID).then(|| {
            let zeros = b.constant(self.result(), 0);
            array(b, zeros)
        });
        b.repeat(&[mask], |b, left| {
            let lane = b.math(Math::ctz, left);
            let lane = b.unsigned(lane, Type::I64);
            let element = |b: &mut Builder, (array, ty): (Value, Type)| {
                let offset = b.mul(lane, u64::from(ty.bytes()));
                (b.offset(array, offset), Access::aligned(ty.bytes()))
            };
            let read = |&array| {
                let (address, access) = element(b, array);
                b.load(array.1, address, access)
            };
            let scalars: Vec<_> = arrays.iter().map(read).collect();
            let result = self.one_lane(b, base, scale, &scalars);
            if let Some(results) = results {
                let (address, access) = element(b, results);
                b.store(address, result, access);
            }
            let below = b.sub(left[0], 1);
            let left = b.and(left[0], below);
            (vec![left], b.is_set(left))
        });
        results.map(|(array, _)| b.load(self.result(), array, Access::aligned(8)))
    }

    fn one_lane(self, b: &mut Builder, base: Value, scale: Value, scalars: &[Value]) -> Value {
        let index = b.cast(if self.index == Index::Signed32 { Cast::SExt } else { Cast::ZExt }, scalars[0], Type::I64);
        let offset = b.mul(index, scale);
        let address = b.add(base, offset);
        self.action.perform(b, self.ty, address, &scalars[1..])
    }
}

/// A vector of booleans from the low bits of a 32-bit mask.
pub fn flags(b: &mut Builder, mask: Value) -> Value {
    let bits = b.constant_lanes(Type::I32.times(WIDTH), (0..WIDTH).map(|lane| 1 << lane));
    let mask = b.splat(mask, WIDTH);
    let own = b.and(mask, bits);
    b.compare(Compare::Eq, own, bits)
}
