//! Stands in for the packets in which AMD's runtime describes a launch. Each function that asks for one gets a private
//! copy, which the device library fills in and the optimiser takes apart.
//!
//! Runs after `inline`, so that no such copy outlives its function.

use super::{Program, library};
use crate::Error;
use crate::ir::{Editor, Opcode, space};

/// Enough for either packet.
const WORDS: u64 = 32;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let mut found = false;
    for packet in ["dispatch", "implicitarg"] {
        let intrinsic = module.function(&format!("llvm.amdgcn.{packet}.ptr"));
        for call in intrinsic.map(|intrinsic| intrinsic.users()).unwrap_or_default() {
            let entry = call.block().function().blocks()[0];
            let at = Editor::before(entry.instructions().next().expect("a block is not empty"));
            let words = module.integer(64).array(WORDS);
            let copy = at.alloca(words);
            at.store(copy, words.zero());
            let generic = at.cast(Opcode::LLVMAddrSpaceCast, copy, module.pointer(space::GENERIC));
            module.call(&at, &format!("__rosehip_fill_{packet}_ptr"), module.void(), &[generic]);
            call.replace_with(at.cast(Opcode::LLVMAddrSpaceCast, copy, call.ty()));
            call.erase();
            found = true;
        }
    }
    if found { library::link_again(program) } else { Ok(()) }
}
