//! Uses what the device has, and stands in for what it lacks.

use crate::routines::double;
use crate::ssa::*;
use crate::{Refused, Target};
use rosehip_image::Features;

pub fn apply(function: &mut Function, target: &Target) -> Result<(), Refused> {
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
