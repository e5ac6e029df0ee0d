//! Uses what the device has, and stands in for what it lacks.

mod dot;
pub mod half;
pub mod multiply_add;

use crate::routines::double;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::{Refused, Target};
use rosehip_image::{Features, FormKind};

/// Writes out the operations on halves and bytes that the device lacks.
pub(crate) fn small_numbers(function: &mut Function, target: &Target) {
    // Every OpenCL driver converts halves on the way to and from memory. A CPU's then uses one instruction for a vector.
    let converts = target.features.contains(Features::HALF) || target.form == FormKind::Block;
    let has_dot = |ty: Type| match target.form {
        FormKind::Block => target.calls_intrinsics() && ty.lanes == WIDTH,
        _ => target.features.contains(Features::DOT),
    };
    if !function.any(|inst| matches!(inst.op, Op::Cast(Cast::FromHalf | Cast::ToHalf) | Op::Dot(_))) {
        return;
    }
    function.expand(|b, inst| {
        let is_constant = inst.args.iter().all(|&arg| b.known(arg).is_some());
        match inst.op {
            Op::Cast(Cast::FromHalf) if !converts || is_constant => Some(half::widen(b, inst.args[0])),
            Op::Cast(Cast::ToHalf) if !converts => Some(half::narrow(b, inst.args[0])),
            Op::Cast(cast @ (Cast::FromHalf | Cast::ToHalf))
                if target.converts_halves_by_intrinsics() && inst.ty.lanes == 1 =>
            {
                let all = b.splat(inst.args[0], WIDTH);
                let converted = b.cast(cast, all, inst.ty);
                Some(b.extract(converted, 0))
            }
            Op::Dot(signs) if !has_dot(inst.ty) => Some(dot::write_out(b, signs, [inst.args[0], inst.args[1]])),
            _ => None,
        }
    });
}

pub(crate) fn apply(function: &mut Function, target: &Target) -> Result<(), Refused> {
    let reads_clock = |inst: &Inst| matches!(inst.op, Op::Atomic(Atomic { update: Update::Clock, .. }));
    if function.any(reads_clock) {
        function.expand(|b, inst| {
            reads_clock(inst).then(|| match target.features.contains(Features::CLOCK) {
                true => b.emit(Op::ReadClock, Type::I64, &[]),
                false => b.relaxed(Update::Add, Type::I64, &inst.args),
            })
        });
    }
    if target.features.contains(Features::DOUBLE) {
        return Ok(());
    }
    let refusal = |name| Refused(format!("it calls OpenCL's own `{name:?}` on a double, and the device has no double"));
    double::substitute(function).map_err(refusal)
}
