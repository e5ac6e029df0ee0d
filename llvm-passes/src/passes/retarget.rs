//! Makes the module a plain SPIR-V one, and reads the warp width that the headers recorded in it.
//!
//! Runs first: `symbols` drops the functions that record the width.

use super::Program;
use crate::Error;

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    module.target_spirv();
    let is_recorded = |width| module.function(&format!("__rosehip_warps_of_{width}")).is_some();
    program.warp_size = match (is_recorded(32), is_recorded(64)) {
        (true, true) => {
            return Err(Error::Refused("some files were built with -mwavefrontsize64 and some without".into()));
        }
        (false, true) => 64,
        (_, false) => 32,
    };
    if module.variable("llvm.global_ctors").is_some() || module.variable("llvm.global_dtors").is_some() {
        return Err(Error::Refused("constructors and destructors of device variables are not supported".into()));
    }
    Ok(())
}
