//! Accesses that the CPU itself makes under a mask: masked loads and stores, gathers and scatters.

use super::Vectoriser;
use super::scattered::Operands;
use crate::block::cpu::is_scale;
use crate::routines::lanewise::{Action, Index, WIDTH};
use crate::ssa::*;

impl Vectoriser<'_> {
    /// For [`Manner::Consecutive`] and [`Manner::ByHalves`].
    pub fn masked(&mut self, manner: Manner, index: Index, at: &Operands) -> Vec<Value> {
        let intrinsic = if at.values.is_empty() { Intrinsic::MaskedLoad } else { Intrinsic::MaskedStore };
        let parts = self.parts();
        let masked = |part: usize| {
            let first = self.first_index(at, part);
            let b = &mut self.b;
            let address = index.address(b, at.base, first, at.scale);
            if manner == Manner::ByHalves {
                store_by_halves(b, at, address, part);
                return None;
            }
            let vectors = values_and_flags(b, at, part);
            access(b, at, intrinsic, address, &vectors)
        };
        parts.filter_map(masked).collect()
    }

    /// The CPU must have gathers for the type. One takes as long with few lanes as with many, so an idle vector skips it.
    pub fn gathered(&mut self, action: Action, index: Index, at: &Operands) -> Vec<Value> {
        let all = self.indices(at);
        let (intrinsic, base): (fn(u8) -> Intrinsic, _) = match action {
            Action::Load(_) => (Intrinsic::Gather, at.base),
            Action::Store(_) => (Intrinsic::Scatter, at.base),
            _ => (Intrinsic::AtomicGather, self.afresh(at.base)),
        };
        let (b, cpu, is_alone) = (&mut self.b, self.options.cpu, all.len() == 1);
        let gathered = |(part, indices): (usize, Value)| {
            let lanes = low_bits(WIDTH.into()) << (part * usize::from(WIDTH));
            let any = if is_alone { b.boolean(true) } else { b.on_mask(Mask::Any(lanes), at.mask) };
            b.if_then_or(any, |b| {
                let (base, scale, indices) = signed(b, base, at.scale, index, indices);
                let vectors = [vec![indices], values_and_flags(b, at, part)].concat();
                let width = cpu.gathered_lanes(at.ty.bits().max(b.ty(indices).bits()));
                let in_register = |first: u32| {
                    let own: Vec<_> = vectors.iter().map(|&all| b.slice(all, first, width)).collect();
                    access(b, at, intrinsic(scale), base, &own)
                };
                let pieces: Vec<_> = (0..WIDTH.into()).step_by(width as usize).filter_map(in_register).collect();
                let loaded = (!pieces.is_empty()).then(|| b.concatenate(&pieces));
                loaded.into_iter().map(|loaded| (loaded, b.constant(b.ty(loaded), 0))).collect()
            })
        };
        all.into_iter().enumerate().flat_map(gathered).collect()
    }

    /// The same address, which a driver must take to be another each time.
    fn afresh(&mut self, address: Value) -> Value {
        let (word, access) = (self.lane_arrays(), Access { align: 8, volatile: true });
        self.b.store(word, address, access);
        self.b.load(Type::I64, word, access)
    }
}

fn store_by_halves(b: &mut Builder, at: &Operands, address: Value, part: usize) {
    const HALF: u32 = WIDTH as u32 / 2;
    let (bits, whole) = (b.on_mask(Mask::Bits, at.mask), values_and_flags(b, at, part));
    for first in [0, HALF] {
        let lanes = low_bits(HALF) << (part as u32 * u32::from(WIDTH) + first);
        let (own, address) = (b.and(bits, lanes), b.add(address, u64::from(first * at.ty.bytes())));
        let [values, flags] = [whole[0], whole[1]].map(|vector| b.slice(vector, first, HALF));
        let plain = |b: &mut Builder| {
            b.store(address, values, Access::aligned(1));
            Vec::new()
        };
        let masked = |b: &mut Builder| {
            let any = b.is_set(own);
            b.if_then(any, |b| _ = b.intrinsic(Intrinsic::MaskedStore, Type::VOID, &[address, values, flags]));
            Vec::new()
        };
        let is_full = b.compare(Compare::Eq, own, lanes);
        b.if_else(is_full, plain, masked);
    }
}

/// The last operands of one vector's access.
fn values_and_flags(b: &mut Builder, at: &Operands, part: usize) -> Vec<Value> {
    at.values.iter().map(|values| values[part]).chain([b.on_mask(Mask::Flags(part as u8), at.mask)]).collect()
}

/// Gives the result, if there is one.
fn access(b: &mut Builder, at: &Operands, intrinsic: Intrinsic, address: Value, vectors: &[Value]) -> Option<Value> {
    let ty = if at.values.is_empty() { at.ty.times(b.ty(vectors[0]).lanes) } else { Type::VOID };
    let result = b.intrinsic(intrinsic, ty, &[&[address], vectors].concat());
    (ty != Type::VOID).then_some(result)
}

/// The same addresses as a gather takes them: a base, a scale of up to 8, and signed indices.
fn signed(b: &mut Builder, base: Value, scale: Value, index: Index, indices: Value) -> (Value, u8, Value) {
    const SIGN: u64 = 1 << 31;
    match (b.known(scale).filter(is_scale), index) {
        (Some(scale), Index::Unsigned32) => (b.add(base, SIGN * scale), scale as u8, b.xor(indices, SIGN)),
        (Some(scale), _) => (base, scale as u8, indices),
        _ => {
            let wide = index.widen(b, indices);
            let scale = b.splat(scale, WIDTH);
            let offsets = b.mul(wide, scale);
            // Such are those of a constant stride. One instruction takes twice as many words.
            let fit = |lanes: Vec<u64>| lanes.into_iter().all(|offset| i32::try_from(offset as i64).is_ok());
            let are_words = b.function.constant_lanes(offsets).is_some_and(fit);
            (base, 1, if are_words { b.unsigned(offsets, Type::I32) } else { offsets })
        }
    }
}
