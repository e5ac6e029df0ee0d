//! Gives each kernel an entry point that reads its arguments, of any type, from one block of memory.
//!
//! Runs after `symbols` and before any optimisation. The entry point takes the kernel's name and calls it, so that
//! inlining keeps what `__restrict__` promised.

use super::Program;
use crate::error::{BODY, Error};
use crate::ir::{Attribute, Editor, Linkage, Module, Opcode, Place, Value, space};
use rosehip_image::Argument;
use rosehip_image::launch::{MAX_ARGUMENT_BYTES, MAX_THREADS};
use std::collections::BTreeSet;

pub struct Entry {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub argument_bytes: u32,
    pub max_threads: u32,
    /// The offsets of the handles from which it fetches.
    pub textures: BTreeSet<u32>,
}

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    for kernel in module.functions().into_iter().filter(|function| function.is_kernel() && !function.is_declaration()) {
        store_pointers_as_generic(module, kernel);
        program.entries.push(wrap(module, kernel)?);
    }
    Ok(())
}

/// clang stores a pointer argument as global and reloads it as generic, which would optimise to a cast through an
/// integer and hide what the pointer can reach.
fn store_pointers_as_generic<'c>(module: &Module<'c>, kernel: Value<'c>) {
    for pointer in kernel.parameters().into_iter().filter(|parameter| parameter.ty().space() == Some(space::GLOBAL)) {
        for store in pointer.users().into_iter().filter(|user| user.is(Opcode::LLVMStore) && user.operand(0) == pointer)
        {
            let generic =
                Editor::before(store).cast(Opcode::LLVMAddrSpaceCast, pointer, module.pointer(space::GENERIC));
            store.set_operand(0, generic);
        }
    }
}

fn wrap<'c>(module: &Module<'c>, kernel: Value<'c>) -> Result<Entry, Error> {
    let name = kernel.name();
    let entry = module.add_function("entry", module.void().function(&[module.pointer(space::CONSTANT)]));
    let (at, memory) = (Editor::at_end(entry.add_block()), entry.parameters()[0]);
    let (mut arguments, mut values, mut end) = (Vec::new(), Vec::new(), 0u64);
    for (index, parameter) in kernel.parameters().into_iter().enumerate() {
        let aggregate = kernel.parameter_type(index, "byref");
        let ty = aggregate.unwrap_or(parameter.ty());
        let size = module.size_of(ty);
        // A scalar is aligned to its size, also where the data layout asks for less.
        let natural = if ty.members().is_some() { module.align_of(ty).into() } else { size.next_power_of_two() };
        let offset = end.next_multiple_of(aggregate.and(kernel.parameter_number(index, "align")).unwrap_or(natural));
        end = offset + size;
        arguments.push(Argument { offset: offset as u32, size: size as u32 });
        let address = at.offset(memory, module.integer(64).constant(offset));
        values.push(match aggregate {
            Some(_) => at.cast(Opcode::LLVMAddrSpaceCast, address, parameter.ty()),
            None => at.load(ty, address),
        });
    }
    if end > MAX_ARGUMENT_BYTES.into() {
        return Err(Error::of(
            kernel,
            format!("the arguments take {end} bytes, and a kernel may have {MAX_ARGUMENT_BYTES}"),
        ));
    }
    at.call(kernel, &values);
    at.ret(None);
    for (attribute, number) in [("noalias", 0), ("readonly", 0), ("dereferenceable", end.max(1))] {
        entry.add_attribute(Place::Parameter(0), Attribute::Known(attribute, number));
    }

    let bound = kernel.metadata("max_work_group_size").pop().and_then(|node| node.operand(0).integer());
    let bound = bound.filter(|&threads| threads != 0);
    let max_threads = bound.map_or(MAX_THREADS, |threads| threads.min(MAX_THREADS.into()) as u32);
    kernel.set_linkage(Linkage::LLVMInternalLinkage);
    kernel.rename(&format!("{name}{BODY}"));
    entry.rename(&name);
    Ok(Entry { name, arguments, argument_bytes: end as u32, max_threads, textures: BTreeSet::new() })
}

/// The offset of an address among an entry point's arguments, if that is a constant.
pub fn offset_in<'c>(module: &Module<'c>, arguments: Value<'c>, address: Value<'c>) -> Option<u64> {
    let address = address.without_casts();
    if !address.is(Opcode::LLVMGetElementPtr) {
        return (address == arguments).then_some(0);
    }
    let (offset, _) = Some(module.offset_terms(address)).filter(|(_, terms)| terms.is_empty())?;
    Some(offset_in(module, arguments, address.operand(0))?.wrapping_add(offset))
}
