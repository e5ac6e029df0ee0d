//! Finds the loops that nothing in the launch could end, so that they wait for the host or for another launch.

use super::waits::Wait;
use crate::ssa::*;
use std::ops::Range;

/// What an access touches.
struct Place {
    /// The offset in the parameter of the pointer from which its address is made.
    argument: u32,
    /// The bytes from where that points, if they are known.
    bytes: Option<Range<i128>>,
}

/// The offsets of the pointer arguments through which such a loop reads. Two arguments are taken to point apart.
pub fn arguments(function: &Function, waits: &[Wait]) -> Vec<u32> {
    let is_global = |inst: &Inst| function.accessed_space(inst).is_some_and(|space| space.may_be(Space::Global));
    // Adding zero is a common way to read.
    let adds_zero = |inst: &Inst| match inst.op {
        Op::Atomic(Atomic { update: Update::Add | Update::Or, .. }) => function.constant(inst.args[1]) == Some(0),
        _ => false,
    };
    let changes = |inst: &&Inst| is_global(inst) && inst.op.writes() && !adds_zero(inst);
    let writes = function.values().map(|value| &function[value]).filter(changes);
    let writes: Option<Vec<_>> = writes.map(|write| Place::of(function, write)).collect();
    // Only a kernel's own function is searched.
    let Some(writes) = writes.filter(|_| function.callees().next().is_none()) else { return Vec::new() };

    let awaited = |wait: &Wait| {
        let &[poll] = &wait.polls[..] else { return None };
        let read = Place::of(function, Some(&function[poll]).filter(|read| is_global(read) && !wait.advances)?)?;
        (!writes.iter().any(|write| write.may_overlap(&read))).then_some(read.argument)
    };
    waits.iter().filter_map(awaited).collect()
}

impl Place {
    fn of(function: &Function, access: &Inst) -> Option<Self> {
        let mut pointer = &function[access.args[0]];
        let mut start = Some(0);
        while pointer.op == Op::Offset {
            start = start.zip(function.constant(pointer.args[1])).map(|(start, more)| start + i128::from(more as i64));
            pointer = &function[pointer.args[0]];
        }
        let Op::Parameter(argument) = pointer.op else { return None };
        let size = i128::from(function.accessed_type(access).bytes());
        Some(Self { argument, bytes: start.map(|start| start..start + size) })
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let are_apart =
            matches!((&self.bytes, &other.bytes), (Some(a), Some(b)) if a.end <= b.start || b.end <= a.start);
        self.argument == other.argument && !are_apart
    }
}
