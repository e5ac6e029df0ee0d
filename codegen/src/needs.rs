//! What a kernel needs of a device, as far as its code shows. The runtime must know that before it lowers the kernel.

use crate::Kernel;
use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::analysis::{outside_waits, spaces, waits};
use crate::passes::{arguments, calls, canonical, premises};
use crate::ssa::*;
use rosehip_image::launch::Header;
use rosehip_image::premises::Premise;
use rosehip_image::{Addresses, Needs};
use std::mem::offset_of;

impl Kernel {
    pub fn needs(&self) -> Needs {
        let mut all = self.functions.iter().map(of_function);
        let own = all.next().expect("a kernel has a function");
        all.fold(own, |all, callee| Needs {
            double: all.double.or(callee.double),
            atomics_64: all.atomics_64.or(callee.atomics_64),
            addresses: Addresses {
                are_loaded: all.addresses.are_loaded || callee.addresses.are_loaded,
                are_stored: all.addresses.are_stored || callee.addresses.are_stored,
            },
            report: all.report || callee.report,
            heap: all.heap || callee.heap,
            clock: all.clock || callee.clock,
            ..all
        })
    }

    pub fn premises(&self) -> Vec<Premise> {
        premises::find(&self.functions[0])
    }

    /// The size of a thread's variables, with those of its deepest calls.
    pub fn private_bytes(&self) -> u32 {
        calls::frames(&self.functions)[0].map_or(0, |frame| frame.bytes)
    }
}

fn of_function(imported: &Function) -> Needs {
    let mut function = imported.clone();
    function.retain(|inst| inst.op != Op::SyncMask);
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
    let may_write_address = |inst: &Inst| inst.op.writes() && function.accessed_type(inst) == Type::I64;
    let regions = Regions::new(function);
    let waits = waits::find(function, &regions);
    Needs {
        clock: function.any(|inst| matches!(inst.op, Op::Atomic(Atomic { update: Update::Clock, .. }))),
        is_empty: !function.any(|inst| inst.op.writes() || matches!(inst.op, Op::Call(_))),
        sums_floats: sums_floats(function, &regions),
        awaited_arguments: outside_waits::arguments(function, &waits),
        double: first_use(function, "it uses double", is_double),
        atomics_64: first_use(function, "it uses 64-bit atomics", is_atomic_64),
        addresses: Addresses { are_loaded: function.any(makes_address), are_stored: function.any(may_write_address) },
        resident_blocks: waits.iter().any(|wait| wait.is_global(function)),
        report: reads(offset_of!(Header, report)) || reads(offset_of!(Header, verdict)),
        indexes_arguments: arguments::are_indexed(imported),
        stack: reads(offset_of!(Header, stack_bytes)),
        heap: reads(offset_of!(Header, heap)),
    }
}

fn sums_floats(function: &Function, regions: &Regions) -> bool {
    if !function.any(Inst::adds_floats) {
        return false;
    }
    let used = function.used();
    let divergence = Divergence::new(function, regions, &Group::Block);
    let is_unused_sum = |value: &Value| function[*value].adds_floats() && !used[value.index()];
    function.values().filter(is_unused_sum).any(|sum| divergence.shape(function, function[sum].args[0]).is_uniform())
}

/// The clause, with the first line that is known to hold such an instruction.
fn first_use(function: &Function, clause: &str, test: impl Fn(&Inst) -> bool) -> Option<String> {
    let mut uses = function.values().filter(|&value| test(&function[value]));
    let first = uses.next()?;
    let located = [first].into_iter().chain(uses).find(|&value| function.locations.get(value).is_some());
    Some(function.locations.cite(clause, located.unwrap_or(first)))
}
