//! For [`Workarounds::EAGER_INLINING`](rosehip_image::Workarounds::EAGER_INLINING): the driver's library is called on one
//! register at a time.
//!
//! A function that calls it on a wider vector is inlined, and so is each function that leads to that one. The code would
//! then grow with the number of paths through the call graph, and a long kernel would lose its outlined parts.

use crate::ssa::*;

pub fn split(function: &mut Function, register_bytes: u32) {
    function.expand(|b, inst| {
        matches!(inst.op, Op::Math(_) | Op::Cast(Cast::FromHalf | Cast::ToHalf)).then_some(())?;
        let widest = inst.args.iter().map(|&arg| b.ty(arg).element().bytes()).fold(inst.ty.element().bytes(), u32::max);
        let (lanes, own) = (u32::from(inst.ty.lanes), register_bytes / widest);
        (2..lanes).contains(&own).then_some(())?;
        let piece = |first: u32| {
            let args: Vec<_> = inst.args.iter().map(|&arg| b.slice(arg, first, own)).collect();
            b.emit(inst.op.clone(), inst.ty.times(own as u8), &args)
        };
        let pieces: Vec<_> = (0..lanes).step_by(own as usize).map(piece).collect();
        Some(b.concatenate(&pieces))
    });
}
