//! For [`Workarounds::SPLIT_LOADS`](rosehip_image::Workarounds::SPLIT_LOADS). It hides from the driver which lanes of a loaded
//! register are picked.

use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use rustc_hash::FxHashMap;

pub fn keep_whole(function: &mut Function) {
    let is_register =
        |inst: &Inst| matches!(inst.op, Op::Load(_)) && inst.ty.lanes == WIDTH && inst.ty.element().bits() == 32;
    // For each such load, a bit for each lane that is picked.
    let mut picked = FxHashMap::<Value, u64>::default();
    for Inst { op, args, .. } in function.values().map(|value| &function[value]) {
        let Op::Permute(picks) = op else { continue };
        for &pick in picks.iter() {
            let source = args[usize::from(pick >= function[args[0]].ty.lanes.into())];
            if is_register(&function[source]) {
                *picked.entry(source).or_default() |= 1 << (pick % u32::from(WIDTH));
            }
        }
    }
    picked.retain(|_, lanes| *lanes != low_bits(WIDTH.into()));
    if picked.is_empty() {
        return;
    }
    function.expand_values(|b, value| {
        picked.contains_key(&value).then(|| {
            let loaded = b.copy(b.function[value].clone());
            let words = b.cast(Cast::Bits, loaded, Type::I32.times(WIDTH));
            let opaque = b.intrinsic(Intrinsic::Opaque, b.ty(words), &[words]);
            b.cast(Cast::Bits, opaque, b.ty(loaded))
        })
    });
}
