//! Translates AMD's inline assembly, an instruction at a time.
//!
//! [`syntax`] reads the text, and [`registers`] holds what each operand is so far. [`arithmetic`] applies an
//! instruction's modifiers round a call of its function in the device library, which is the table of instructions
//! (`bitcode/amdgcn/names.h`). [`memory`] makes loads and stores.
//!
//! Runs after `inline`, so that operands are values and not variables. A statement that cannot be translated stays, with
//! a note of the reason, and is refused if it survives optimisation.

mod arithmetic;
mod memory;
mod registers;
mod syntax;

use super::{Program, library};
use crate::Error;
use crate::ir::{Editor, Module, Value, ValueKind};
use registers::Registers;
use syntax::Instruction;

/// The kind of note that says why a statement was not translated.
pub const REFUSAL: &str = "rosehip.refusal";

/// Instructions that only pace AMD's hardware, by the start of their names. Here an access is over before the next.
const WAITS: [&str; 9] =
    ["s_wait", "s_nop", "v_nop", "s_sleep", "s_setprio", "s_clause", "s_delay_alu", "s_inst_prefetch", "s_icache_inv"];

/// The error says what is wrong with an instruction.
type Translated<T = ()> = Result<T, String>;

/// One `asm` statement, as it is translated.
struct Statement<'a, 'c> {
    module: &'a Module<'c>,
    library: &'a Module<'c>,
    at: &'a Editor<'c>,
    registers: Registers<'a, 'c>,
    warp_size: u32,
    is_volatile: bool,
    /// Some load of 16 bytes in the module looks for other threads' writes, so every such access must be indivisible.
    has_wide_atomics: bool,
}

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    let mut statements = module.calls();
    statements.retain(|&(call, callee)| callee.kind() == ValueKind::LLVMInlineAsmValueKind && !is_barrier(call));
    if statements.is_empty() {
        return Ok(());
    }
    let library = Module::read_lazily(module.context, program.library)?;
    let parsed: Vec<_> =
        statements.iter().map(|(_, callee)| syntax::parse(&String::from_utf8_lossy(callee.assembly()))).collect();
    let has_wide_atomics = parsed.iter().flatten().any(memory::is_wide_atomic);
    for ((call, callee), instructions) in statements.into_iter().zip(parsed) {
        let at = Editor::before(call);
        let translated = Registers::new(module, &at, call).and_then(|registers| {
            let is_volatile = callee.has_side_effects();
            let warp_size = program.warp_size;
            Statement { module, library: &library, at: &at, registers, warp_size, is_volatile, has_wide_atomics }
                .translate(call, instructions)
        });
        match translated {
            Ok(()) => call.erase(),
            Err(reason) => call.set_note(REFUSAL, &reason),
        }
    }
    library::link_again(program)
}

/// With no text and no results, a statement only keeps the optimiser from moving things.
pub fn is_barrier(call: Value<'_>) -> bool {
    call.ty().is_void() && call.callee().is_some_and(|callee| callee.assembly().trim_ascii().is_empty())
}

impl<'c> Statement<'_, 'c> {
    fn translate(mut self, call: Value<'c>, instructions: Vec<Instruction>) -> Translated {
        // The compiler may move no access across the statement, and the first or the last instruction may be one.
        let clobbers_memory = self.registers.clobbers_memory;
        if clobbers_memory {
            self.at.clobber_memory();
        }
        for mut instruction in instructions {
            let written = instruction.written.clone();
            self.instruction(&mut instruction)
                .map_err(|problem| format!("the instruction {written} in inline assembly {problem}"))?;
        }
        if clobbers_memory {
            self.at.clobber_memory();
        }
        self.registers.replace_results(call);
        Ok(())
    }

    fn instruction(&mut self, instruction: &mut Instruction) -> Translated {
        if WAITS.iter().any(|start| instruction.name.starts_with(start)) {
            return Ok(());
        }
        match memory::Access::named(&instruction.name) {
            Some(access) => self.access(access, instruction)?,
            None => self.arithmetic(instruction)?,
        }
        instruction.modifiers.finish()
    }
}
