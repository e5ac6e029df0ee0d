//! Accesses that the CPU itself makes under a mask: masked loads and stores, gathers and scatters.

use super::Vectoriser;
use super::scattered::{Indices, Operands};
use crate::routines::lanewise::{Index, WIDTH};
use crate::ssa::*;

impl Vectoriser<'_> {
    /// Gives nothing if the CPU has no instruction for the access.
    pub fn predicated(&mut self, scattered: Scattered, at: &Operands) -> Option<Vec<Value>> {
        let (cpu, Scattered { action, index, .. }) = (self.options.cpu, scattered);
        let is_consecutive = matches!(at.indices, Indices::Ramp(first, 1) if self.b.known(first) == Some(0))
            && self.b.known(at.scale) == Some(at.ty.bytes().into());
        let loads = at.values.is_empty();
        let places: Vec<_> = if is_consecutive && cpu.masks(action, at.ty) {
            let intrinsic = if loads { Intrinsic::MaskedLoad } else { Intrinsic::MaskedStore };
            let bytes = u64::from(at.ty.times(WIDTH).bytes());
            self.parts().map(|part| (intrinsic, vec![self.b.add(at.base, part as u64 * bytes)])).collect()
        } else if cpu.gathers(action, at.ty) {
            let all = self.indices(at);
            let place = |indices| {
                let (base, scale, indices) = signed(&mut self.b, at, index, indices);
                (if loads { Intrinsic::Gather(scale) } else { Intrinsic::Scatter(scale) }, vec![base, indices])
            };
            all.into_iter().map(place).collect()
        } else {
            return None;
        };
        let access = |(part, (intrinsic, mut operands)): (usize, (_, Vec<_>))| {
            operands.extend(at.values.iter().map(|values| values[part]));
            operands.push(self.b.on_mask(Mask::Flags(part as u8), at.mask));
            let result = self.b.intrinsic(intrinsic, if loads { at.ty.times(WIDTH) } else { Type::VOID }, &operands);
            loads.then_some(result)
        };
        Some(places.into_iter().enumerate().filter_map(access).collect())
    }
}

/// The same addresses as a gather takes them: a base, a scale of up to 8, and signed indices.
fn signed(b: &mut Builder, at: &Operands, index: Index, indices: Value) -> (Value, u8, Value) {
    const SIGN: u64 = 1 << 31;
    match (b.known(at.scale), index) {
        (Some(scale @ (1 | 2 | 4 | 8)), Index::Unsigned32) => {
            (b.add(at.base, SIGN * scale), scale as u8, b.xor(indices, SIGN))
        }
        (Some(scale @ (1 | 2 | 4 | 8)), _) => (at.base, scale as u8, indices),
        _ => {
            let wide = b.cast(if index == Index::Signed32 { Cast::SExt } else { Cast::ZExt }, indices, Type::I64);
            let scale = b.splat(at.scale, WIDTH);
            (at.base, 1, b.mul(wide, scale))
        }
    }
}
