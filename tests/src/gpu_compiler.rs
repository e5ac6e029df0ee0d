//! Intel's GPU compiler must build each module that the runtime could send to one of its GPUs. Nothing runs.

use crate::workspace::{Run, Workspace};
use anyhow::Result;
use rosehip_image::spirv::has_capability;
use spirv::Capability;
use std::fs;

/// Each GPU by `ocloc`'s name for it, and whether it has `double`.
const GPUS: [(&str, bool); 3] = [("dg2", false), ("pvc", true), ("tgllp", false)];
const OPTIONS: &str = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";

pub fn check(workspace: &Workspace) -> Result<()> {
    for module in workspace.modules()?.iter().filter(|module| !module.to_string_lossy().ends_with("-block.spv")) {
        let needs_double = has_capability(&fs::read(module)?, Capability::Float64 as u32);
        for (gpu, _) in GPUS.iter().filter(|(_, has_double)| *has_double || !needs_double) {
            let mut ocloc = workspace.tool("ocloc");
            ocloc.args(["compile", "-spirv_input", "-device", gpu, "-options", OPTIONS, "-output", "gpu", "-file"]);
            ocloc.arg(module).succeed()?.expect_stdout("Build succeeded")?;
        }
    }
    Ok(())
}
