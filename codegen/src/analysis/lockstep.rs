//! Finds what makes a kernel depend on the lanes of a warp running in step.

use crate::ssa::{Function, Inst, Op, Scope, Space};

/// The first reason, as a clause.
pub fn reason(function: &Function) -> Option<&'static str> {
    let is_volatile_shared = |inst: &Inst| {
        matches!(inst.op, Op::Load(access) | Op::Store(access) if access.volatile)
            && matches!(function[inst.args[0]].ty.space(), Some(Space::Shared | Space::Generic))
    };
    if function.any(|inst| inst.op.is_warp_operation()) {
        Some("it uses warp operations")
    } else if function.any(is_volatile_shared) {
        Some("its lanes may exchange values through volatile shared memory")
    } else if function.uses_shared_memory() && function.any(|inst| matches!(inst.op, Op::Fence(_, Scope::Block))) {
        Some("its lanes may exchange values through shared memory with only a fence")
    } else {
        None
    }
}
