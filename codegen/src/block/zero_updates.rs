//! Branches round an atomic update of global memory by zero, as a block makes for each empty bin of its own histogram.
//!
//! A CPU locks a line of its cache for each update, and takes it from the other cores. Nothing can tell that this one was
//! left out, if it is relaxed and its result is unused.

use crate::ssa::*;
use rustc_hash::FxHashSet;

/// Gives nothing if there is no such update. Those among `meetings` stay, since later passes know them by their values.
pub fn skip(source: &Function, meetings: &FxHashSet<Value>) -> Option<Function> {
    use Update::*;
    let used = source.used();
    let may_be_idle = |value: &Value| match (&source[*value].op, &source[*value].args[..]) {
        (Op::Atomic(Atomic { update: Add | Sub | Or | Xor, order: Order::Relaxed, .. }), &[address, operand]) => {
            !used[value.index()]
                && !meetings.contains(value)
                && !source[address].ty.points_within_block()
                && source.constant(operand).is_none()
        }
        _ => false,
    };
    let updates = FxHashSet::from_iter(source.values().filter(may_be_idle));
    (!updates.is_empty()).then_some(())?;

    let mut function = source.clone();
    function.expand_values(|b, value| {
        let update = &source[*updates.get(&value)?];
        let changes = b.is_set(update.args[1]);
        b.if_then(changes, |b| _ = b.copy(update.clone()));
        // Nothing uses the result.
        Some(changes)
    });
    Some(function)
}
