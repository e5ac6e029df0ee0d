//! Notes which functions each virtual call may reach: those that some vtable has in its slot.
//!
//! This runs before any optimisation, while a virtual call is still plain to see. LLVM drops the note if it merges
//! calls, which is safe. The call's class would tell more, but clang 22 writes invalid type tests for this target.

use super::Program;
use crate::Error;
use crate::ir::{Module, Opcode, Value, space};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The kind of note. It holds a name on each line.
pub const TARGETS: &str = "rosehip.targets";

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    // The vtables, each with the offsets at which objects may point into it.
    let mut address_points = Vec::new();
    for vtable in module.variables() {
        let offsets: BTreeSet<_> = vtable.metadata("type").into_iter().map(|mark| mark.operand(0).word(0)).collect();
        address_points.extend(offsets.into_iter().filter_map(|offset| Some((vtable.initializer()?, offset))));
    }
    let mut notes = FxHashMap::default();
    for (call, callee) in module.calls() {
        let Some(slot) = slot(module, callee) else { continue };
        let note = notes.entry(slot).or_insert_with(|| {
            let entries = address_points.iter().filter_map(|&(vtable, start)| entry(module, vtable, start + slot));
            Vec::from_iter(entries.map(Value::name).collect::<BTreeSet<_>>()).join("\n")
        });
        call.set_note(TARGETS, note);
    }
    Ok(())
}

/// The offset in a vtable from which a callee is loaded. Any other function pointer is a generic one.
fn slot<'c>(module: &Module<'c>, callee: Value<'c>) -> Option<u64> {
    let is_virtual = callee.is(Opcode::LLVMLoad) && callee.ty().space() == Some(space::GLOBAL);
    let address = is_virtual.then(|| callee.operand(0)).filter(|address| address.is(Opcode::LLVMGetElementPtr))?;
    let (offset, terms) = module.offset_terms(address);
    (terms.is_empty() && address.operand(0).is(Opcode::LLVMLoad)).then_some(offset)
}

/// The pointer at an offset in a constant.
fn entry<'c>(module: &Module<'c>, constant: Value<'c>, offset: u64) -> Option<Value<'c>> {
    let ty = constant.ty();
    let Some(members) = ty.members() else { return (offset == 0).then(|| constant.without_casts()) };
    let member = (0..members).rfind(|&member| module.offset_of(ty, member) <= offset)?;
    entry(module, constant.member(member), offset - module.offset_of(ty, member))
}
