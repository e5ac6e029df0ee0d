//! What a kernel needs of a device, as far as its code shows. The runtime must know that before it lowers the kernel.

use crate::analysis::regions::Regions;
use crate::analysis::{spaces, waits};
use crate::passes::canonical;
use crate::ssa::*;
use rosehip_image::Needs;

pub fn needs(imported: &Function) -> Needs {
    let mut function = imported.clone();
    spaces::infer(&mut function);
    canonical::run(&mut function);
    let function = &function;

    let is_atomic_64 = |inst: &Inst| matches!(inst.op, Op::Atomic(_)) && function.accessed_type(inst).bits() == 64;
    let is_double = |inst: &Inst| inst.ty == Type::F64 || inst.args.iter().any(|&arg| function[arg].ty == Type::F64);
    let makes_address = |inst: &Inst| match inst.op {
        Op::Cast(Cast::IntToPtr) => !matches!(function[inst.args[0]].op, Op::Parameter(_)),
        Op::Load(_) | Op::Atomic(_) => inst.ty.space().is_some(),
        _ => false,
    };
    Needs {
        double: first_use(function, "it uses double", is_double),
        atomics_64: first_use(function, "it uses 64-bit atomics", is_atomic_64),
        loads_addresses: function.any(makes_address),
        resident_blocks: waits::find(function, &Regions::new(function)).iter().any(|wait| wait.is_global(function)),
        ..Needs::default()
    }
}

/// The clause, with the first line that is known to hold such an instruction.
fn first_use(function: &Function, clause: &str, test: impl Fn(&Inst) -> bool) -> Option<String> {
    let mut uses = function.values().filter(|&value| test(&function[value]));
    let first = uses.next()?;
    let located = [first].into_iter().chain(uses).find(|&value| function.locations.get(value).is_some());
    Some(function.locations.cite(clause, located.unwrap_or(first)))
}
