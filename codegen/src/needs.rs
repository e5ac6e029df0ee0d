//! What a kernel needs of a device, as far as its code shows. The runtime must know that before it lowers the kernel.

use crate::Kernel;
use crate::analysis::regions::Regions;
use crate::analysis::{spaces, waits};
use crate::passes::{calls, canonical};
use crate::ssa::*;
use rosehip_image::Needs;
use rosehip_image::launch::Header;
use std::mem::offset_of;

impl Kernel {
    pub fn needs(&self) -> Needs {
        let mut all = self.functions.iter().map(of_function);
        let own = all.next().expect("a kernel has a function");
        all.fold(own, |all, callee| Needs {
            double: all.double.or(callee.double),
            atomics_64: all.atomics_64.or(callee.atomics_64),
            loads_addresses: all.loads_addresses || callee.loads_addresses,
            report: all.report || callee.report,
            heap: all.heap || callee.heap,
            resident_blocks: all.resident_blocks,
        })
    }

    /// The size of a thread's variables, with those of its deepest calls.
    pub fn private_bytes(&self) -> u32 {
        calls::frames(&self.functions)[0].map_or(0, |frame| frame.bytes)
    }
}

fn of_function(imported: &Function) -> Needs {
    let mut function = imported.clone();
    spaces::infer(&mut function);
    canonical::run(&mut function);
    let function = &function;

    let reads = |field: usize| function.any(|inst| inst.op == Op::Parameter(field as u32));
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
        report: reads(offset_of!(Header, report)) || reads(offset_of!(Header, verdict)),
        heap: reads(offset_of!(Header, heap)),
    }
}

/// The clause, with the first line that is known to hold such an instruction.
fn first_use(function: &Function, clause: &str, test: impl Fn(&Inst) -> bool) -> Option<String> {
    let mut uses = function.values().filter(|&value| test(&function[value]));
    let first = uses.next()?;
    let located = [first].into_iter().chain(uses).find(|&value| function.locations.get(value).is_some());
    Some(function.locations.cite(clause, located.unwrap_or(first)))
}
