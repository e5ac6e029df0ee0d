//! LLVM's own passes, chosen for code that runs in lockstep.
//!
//! They run at every `-O` level, since the kernel forms need most calls inlined. Left out are those that copy
//! paths and so move the places where lanes meet (jump threading, unswitching), and those that widen loop counters,
//! which would double their vectors.

use super::{Program, inlining};
use crate::Error;

const TIDY: &str = "sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>";
const LOOPS: &str = "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),\
    simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full)";

/// Inlines the direct calls that `inlining` chooses, tidying each function before it is copied.
pub fn inline(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    module.run("function(lower-expect,sroa<modify-cfg>)")?;
    let mut choice = inlining::choose(module, false)?;
    loop {
        module.run(&format!("cgscc(devirt<4>(inline<only-mandatory>,function({TIDY}))),globaldce"))?;
        choice = if choice.keeps_calls { inlining::choose(module, true)? } else { return Ok(()) };
        if !choice.has_changed {
            return Ok(());
        }
    }
}

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let scalars = "gvn,sccp,correlated-propagation,bdce,instcombine<no-verify-fixpoint>,memcpyopt,dse,adce";
    program.module.run(&format!(
        "function(lower-constant-intrinsics,early-cse<memssa>,{LOOPS},{TIDY},{scalars},{LOOPS},{TIDY},\
         early-cse<memssa>,loop-mssa(licm<allowspeculation>),infer-alignment,adce,simplifycfg),globaldce"
    ))
}

/// Leaves what the importer takes: no switches or wide divisions. `rosehip_codegen` mends irreducible loops, since
/// LLVM's `fix-irreducible` loses phis on critical edges.
pub fn canonicalise(program: &mut Program<'_>) -> Result<(), Error> {
    program.module.run(
        "globaldce,require<libcall-lowering-info>,function(expand-reductions,expand-ir-insts<O1>,lower-switch,\
         unreachableblockelim,loop-simplify,lcssa)",
    )
}
