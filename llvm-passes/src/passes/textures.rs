//! Finds the fetches whose handle is among a kernel's arguments, so that a launch can put in that texture's modes.
//!
//! Runs after `argument-copies`, when a fetch lies in its kernel and a struct's member is read in place. Until then the
//! modes are a call that reads no memory, which LLVM shares among fetches and moves out of loops. Here it becomes a load.

use super::Program;
use crate::Error;
use crate::ir::{Editor, Module, Opcode, Value};
use rosehip_image::primitives::Primitive;
use rosehip_image::texture::Texture;
use rustc_hash::FxHashMap;

const _: () = assert!(std::mem::offset_of!(Texture, modes) == 0);

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let Some(modes) = module.function(&Primitive::TextureModes.symbol()) else { return Ok(()) };
    let mut entries: FxHashMap<_, _> = program.entries.iter_mut().map(|entry| (entry.name.clone(), entry)).collect();
    for call in modes.users() {
        let (function, handle) = (call.block().function(), call.operand(0));
        if let Some(entry) = entries.get_mut(&function.name()) {
            entry.textures.extend(argument_offset(module, function.parameters()[0], handle));
        }
        call.replace_with(Editor::before(call).load(call.ty(), handle));
        call.erase();
    }
    modes.erase();
    Ok(())
}

fn argument_offset<'c>(module: &Module<'c>, arguments: Value<'c>, handle: Value<'c>) -> Option<u32> {
    let handle = handle.without_casts();
    let loaded = if handle.is(Opcode::LLVMIntToPtr) { handle.operand(0) } else { handle };
    let address = loaded.is(Opcode::LLVMLoad).then(|| loaded.operand(0))?;
    super::kernels::offset_in(module, arguments, address)?.try_into().ok()
}
