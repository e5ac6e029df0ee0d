//! Intel's GPU compiler must build each module that the runtime could send to one of its GPUs. Nothing runs.

use crate::workspace::{Run, Workspace};
use anyhow::Result;
use std::fs;

/// Each GPU by `ocloc`'s name for it, and whether it has `double`.
const GPUS: [(&str, bool); 3] = [("dg2", false), ("pvc", true), ("tgllp", false)];
const OPTIONS: &str = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";
/// `OpCapability Float64`.
const NEEDS_DOUBLE: [u8; 8] = [17, 0, 2, 0, 10, 0, 0, 0];

pub fn check(workspace: &Workspace) -> Result<()> {
    for module in workspace.modules()?.iter().filter(|module| !module.to_string_lossy().ends_with("-block.spv")) {
        // Capabilities come first, after a header of five words.
        let bytes = fs::read(module)?;
        let mut capabilities = bytes[20..].as_chunks().0.iter().take_while(|words| words[..4] == NEEDS_DOUBLE[..4]);
        let needs_double = capabilities.any(|words| *words == NEEDS_DOUBLE);
        for (gpu, _) in GPUS.iter().filter(|(_, has_double)| *has_double || !needs_double) {
            let mut ocloc = workspace.tool("ocloc");
            ocloc.args(["compile", "-spirv_input", "-device", gpu, "-options", OPTIONS, "-output", "gpu", "-file"]);
            ocloc.arg(module).succeed()?.expect_stdout("Build succeeded")?;
        }
    }
    Ok(())
}
