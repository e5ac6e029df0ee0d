//! Gathers, scatters and atomics under a mask, none of which SPIR-V has for vectors.

use super::atomic;
use crate::ssa::*;

/// The lanes of one vector: the most that SPIR-V allows.
pub const WIDTH: u8 = 16;
/// What a [`Manner::Windowed`] load reads for each of its vectors: four vectors of words.
pub const WINDOW_BYTES: u32 = 4 * LINE;
/// The routine takes up to this many arrays, each with room for the widest value in the most lanes.
pub const ARRAYS: u32 = 3;
pub const ARRAY_BYTES: u32 = 8 * 64;

/// One access for each lane, at `base + index * scale`, from the lowest lane to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanewise {
    pub action: Action,
    /// The type of what each lane reads or writes.
    pub ty: Type,
    pub index: Index,
    /// The routine works out the indices from the first and a step, and needs no array of them.
    pub is_ramp: bool,
    /// It has unrolled code too, for lanes that are all active.
    pub has_batches: bool,
    /// Nothing uses what an atomic operation has found.
    pub is_unused: bool,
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

impl Index {
    /// The comparison that orders two such indices as their addresses are ordered.
    pub fn at_most(self) -> Compare {
        if self == Self::Signed32 { Compare::SLe } else { Compare::ULe }
    }

    pub fn widen(self, b: &mut Builder, index: Value) -> Value {
        b.cast(if self == Self::Signed32 { Cast::SExt } else { Cast::ZExt }, index, Type::I64)
    }

    pub fn address(self, b: &mut Builder, base: Value, index: Value, scale: impl Operand) -> Value {
        let index = self.widen(b, index);
        let offset = b.mul(index, scale);
        b.add(base, offset)
    }
}

impl Action {
    pub fn update(self) -> Update {
        match self {
            Self::Load(_) => Update::Load,
            Self::Store(_) => Update::Store,
            Self::Atomic(Atomic { update, .. }) | Self::Unshared(update) => update,
        }
    }

    /// Whether it is a load or a store that is not volatile.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Load(access) | Self::Store(access) if !access.volatile)
    }

    /// The type of its result, for memory of type `ty`.
    pub fn result(self, ty: Type) -> Type {
        atomic::result(self.update(), ty)
    }

    /// The same, on memory that no other work-item can reach.
    pub fn unshared(self) -> Self {
        match self {
            Self::Load(access) => Self::Load(Access::aligned(access.align)),
            Self::Store(access) => Self::Store(Access::aligned(access.align)),
            _ => Self::Unshared(self.update()),
        }
    }

    /// [`Self::perform`] for a CPU, which can branch freely, and pays much for an atomic update.
    pub fn perform_on_cpu(self, b: &mut Builder, ty: Type, address: Value, operands: &[Value]) -> Value {
        match self {
            Self::Atomic(atomic) if atomic::often_changes_nothing(atomic) => {
                atomic::if_it_changes(b, atomic, ty, &[&[address], operands].concat())
            }
            _ => self.perform(b, ty, address, operands),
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
    pub fn has_result(self) -> bool {
        self.action.update() != Update::Store && !self.is_unused
    }

    /// Straight-line code for a vector whose lanes are all active. `vectors` are the indices and then the operands.
    pub fn all_lanes(self, b: &mut Builder, base: Value, scale: Value, vectors: &[Value]) -> Option<Value> {
        let mut results = Vec::new();
        self.each_index(b, vectors[0], |b, index| {
            let lane = results.len() as u64;
            let operands: Vec<_> = vectors[1..].iter().map(|&vector| b.extract(vector, lane)).collect();
            let address = Index::Wide.address(b, base, index, scale);
            results.push(self.action.perform_on_cpu(b, self.ty, address, &operands));
        });
        self.has_result().then(|| b.concatenate(&results))
    }

    /// Shows `each` the index of every lane in turn, as 64 bits.
    ///
    /// A move out of a vector costs more than the access that it serves, so each takes 64 bits, which are then cut up.
    /// That is done without narrowing, which LLVM would turn back into a move for each lane.
    fn each_index(self, b: &mut Builder, indices: Value, mut each: impl FnMut(&mut Builder, Value)) {
        let Inst { op, args, .. } = &b.function[indices];
        if self.is_ramp || self.index == Index::Wide || *op == Op::Splat || b.function.is_constant(indices) {
            return (0..u64::from(WIDTH)).for_each(|lane| {
                let index = b.extract(indices, lane);
                let wide = self.index.widen(b, index);
                each(b, wide)
            });
        }
        // A driver works out bytes in the lanes of words, and would have to pack them first.
        let is_packed =
            |narrow| !b.ty(narrow).is_bool() && !matches!(b.function[narrow].op, Op::Binary(_) | Op::Cast(_));
        let (packed, is_signed) = match op {
            Op::Cast(Cast::ZExt) if is_packed(args[0]) => (args[0], false),
            _ => (indices, self.index == Index::Signed32),
        };
        let (bits, count) = (u64::from(b.ty(packed).bits()), b.ty(packed).bytes() / 8);
        let words = b.emit(Op::Cast(Cast::Bits), Type::I64.times(count as u8), &[packed]);
        for number in 0..u64::from(count) {
            let word = b.extract(words, number);
            for above in (0..64 / bits).rev() {
                let top = b.shl(word, above * bits);
                let index = b.binary(if is_signed { Binary::AShr } else { Binary::LShr }, top, 64 - bits);
                each(b, index);
            }
        }
    }

    pub(super) fn one_lane(self, b: &mut Builder, base: Value, scale: Value, scalars: &[Value]) -> Value {
        let address = self.index.address(b, base, scalars[0], scale);
        self.action.perform_on_cpu(b, self.ty, address, &scalars[1..])
    }
}

/// A vector of booleans from the low bits of a 32-bit mask.
pub fn flags(b: &mut Builder, mask: Value) -> Value {
    let bits = b.constant_lanes(Type::I32.times(WIDTH), (0..WIDTH).map(|lane| 1 << lane));
    let mask = b.splat(mask, WIDTH);
    let own = b.and(mask, bits);
    b.compare(Compare::Eq, own, bits)
}

/// The words of two or four vectors that `lanes` number, by the CPU's own instruction.
pub fn pick(b: &mut Builder, vectors: &[Value], lanes: Value) -> Value {
    let from = |b: &mut Builder, pair: &[Value]| b.intrinsic(Intrinsic::Pick, b.ty(lanes), &[pair[0], pair[1], lanes]);
    let low = from(b, vectors);
    if vectors.len() == 2 {
        return low;
    }
    let (high, is_low) = (from(b, &vectors[2..]), b.compare(Compare::ULt, lanes, 2 * u64::from(WIDTH)));
    b.select(is_low, low, high)
}

/// One of a gang's vectors, in which each lane has `first` plus a step for every lane of the gang before it.
pub fn ramp(b: &mut Builder, first: Value, step: i64, part: usize) -> Value {
    let lanes = (part * usize::from(WIDTH)..).take(WIDTH.into());
    let steps = b.constant_lanes(b.ty(first), lanes.map(|lane| step.wrapping_mul(lane as i64) as u64));
    b.add(first, steps)
}

/// One half of each lane's product of two unsigned words.
///
/// A CPU multiplies the low words of 64-bit lanes. So the even lanes and the odd ones each take one multiplication where
/// they lie, and need no widening and narrowing across the vector.
pub fn half_product(b: &mut Builder, factors: [Value; 2], is_high: bool) -> Value {
    const LOW: u64 = u32::MAX as u64;
    let pairs = factors.map(|words| b.emit(Op::Cast(Cast::Bits), Type::I64.times(WIDTH / 2), &[words]));
    let [even, odd] = [pairs.map(|pair| b.and(pair, LOW)), pairs.map(|pair| b.lshr(pair, 32))];
    let [even, odd] = [even, odd].map(|[left, right]| b.mul(left, right));
    let [even, odd] = if is_high { [b.lshr(even, 32), b.and(odd, !LOW)] } else { [b.and(even, LOW), b.shl(odd, 32)] };
    let both = b.or(even, odd);
    b.emit(Op::Cast(Cast::Bits), Type::I32.times(WIDTH), &[both])
}

/// Combines all the lanes of some vectors.
pub fn reduce(b: &mut Builder, update: Update, vectors: &[Value]) -> Value {
    let mut total = vectors[1..].iter().fold(vectors[0], |total, &vector| atomic::updated(b, update, total, &[vector]));
    for half in [8, 4, 2] {
        let [low, high] = [0, half].map(|start| b.slice(total, start, half));
        total = atomic::updated(b, update, low, &[high]);
    }
    let [low, high] = [0, 1].map(|lane: u64| b.extract(total, lane));
    atomic::updated(b, update, low, &[high])
}

/// For each lane of some vectors, the sum of all the lanes before it.
pub fn prefix(b: &mut Builder, vectors: &[Value]) -> Vec<Value> {
    let (zeros, width) = (b.constant(b.ty(vectors[0]), 0), u32::from(WIDTH));
    let mut carried = zeros;
    let scan = |&own: &Value| {
        let sums = (0..width.ilog2()).fold(own, |sums, step| {
            let below = b.permute(zeros, sums, (width - (1 << step)..).take(WIDTH.into()));
            b.add(sums, below)
        });
        let sums = b.add(sums, carried);
        carried = b.permute(sums, sums, vec![width - 1; WIDTH.into()]);
        b.sub(sums, own)
    };
    vectors.iter().map(scan).collect()
}
