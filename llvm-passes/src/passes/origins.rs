//! Notes the function in which each doubtful instruction was written, so that an error can name it.
//!
//! Runs before inlining. The errors come only after optimisation, since code that never runs may hold anything.

use super::Program;
use crate::error::{Error, ORIGIN};
use crate::ir::{Opcode, Value};

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    for function in program.module.functions() {
        let name = function.name();
        function
            .instructions()
            .into_iter()
            .filter(|&inst| is_doubtful(inst))
            .for_each(|inst| inst.set_note(ORIGIN, &name));
    }
    Ok(())
}

fn is_doubtful(instruction: Value<'_>) -> bool {
    match instruction.callee() {
        Some(callee) => !callee.is_function() || callee.is_declaration(),
        None if instruction.is(Opcode::LLVMAlloca) => instruction.operand(0).integer().is_none(),
        None => instruction.is(Opcode::LLVMVAArg) || instruction.is(Opcode::LLVMIndirectBr),
    }
}
