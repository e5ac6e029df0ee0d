//! For [`Workarounds::EAGER_INLINING`](rosehip_image::Workarounds::EAGER_INLINING): the driver's library is called on one
//! register at a time.
//!
//! A function that calls it on a wider vector is inlined, and so is each function that leads to that one. The code would
//! then grow with the number of paths through the call graph, and a long kernel would lose its outlined parts.
//!
//! The driver's reader of SPIR-V makes such a call of every conversion of a vector too. Those are left whole where the
//! entry point would hold them anyway, since LLVM folds them better so.

use crate::ssa::*;

pub fn split(functions: &mut [Function], register_bytes: u32) {
    let mut is_outside_entry = Vec::from_iter(functions.iter().map(|function| !function.signature.is_inline));
    is_outside_entry[0] = false;
    for (number, function) in functions.iter_mut().enumerate() {
        let is_outside = is_outside_entry[number];
        function.callees().for_each(|callee| is_outside_entry[callee] |= is_outside);
        function.expand(|b, inst| {
            let is_split = match inst.op {
                Op::Math(_) | Op::Cast(Cast::FromHalf | Cast::ToHalf) => true,
                Op::Cast(Cast::Bits | Cast::PtrToInt | Cast::IntToPtr) => false,
                Op::Cast(_) => is_outside,
                _ => false,
            };
            is_split.then(|| by_registers(b, inst, register_bytes))?
        });
    }
}

/// Gives nothing if one register holds all the lanes, or only one of them.
fn by_registers(b: &mut Builder, inst: &Inst, register_bytes: u32) -> Option<Value> {
    let widest = inst.args.iter().map(|&arg| b.ty(arg).element().bytes()).fold(inst.ty.element().bytes(), u32::max);
    let (lanes, own) = (u32::from(inst.ty.lanes), register_bytes / widest);
    (2..lanes).contains(&own).then_some(())?;
    let piece = |first: u32| {
        let args: Vec<_> = inst.args.iter().map(|&arg| b.slice(arg, first, own)).collect();
        b.emit(inst.op.clone(), inst.ty.times(own as u8), &args)
    };
    let pieces: Vec<_> = (0..lanes).step_by(own as usize).map(piece).collect();
    Some(b.concatenate(&pieces))
}
