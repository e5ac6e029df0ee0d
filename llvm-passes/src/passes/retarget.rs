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
            let advice = "give each the same --offload-arch and -mwavefrontsize64";
            return Err(Error::Refused(format!("some files have warps of 64 lanes, and some of 32: {advice}")));
        }
        (false, true) => 64,
        (_, false) => 32,
    };
    if module.variable("llvm.global_ctors").is_some() || module.variable("llvm.global_dtors").is_some() {
        return Err(Error::Refused("constructors and destructors of device variables are not supported".into()));
    }
    Ok(())
}
