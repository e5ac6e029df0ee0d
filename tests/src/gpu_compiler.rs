//! Intel's GPU compiler must build each module that the runtime could send to one of its GPUs. Nothing runs.

use crate::workspace::{Run, Workspace, repository};
use anyhow::Result;
use rosehip_image::spirv::has_capability;
use spirv::Capability;
use std::fs;
use std::path::Path;
use std::process::Command;

pub struct Gpu {
    /// That by which `ocloc` knows it.
    pub name: &'static str,
    /// Those that have `double` also round the division of floats correctly.
    has_double: bool,
    has_samplers: bool,
}

static GPUS: [Gpu; 5] = [
    Gpu { name: "tgllp", has_double: false, has_samplers: true },
    Gpu { name: "dg2", has_double: false, has_samplers: true },
    Gpu { name: "mtl", has_double: true, has_samplers: true },
    Gpu { name: "pvc", has_double: true, has_samplers: false },
    Gpu { name: "bmg", has_double: true, has_samplers: true },
];

/// What the compiler made of a module.
pub struct Compiled {
    pub assembly: String,
    /// What it tells the driver, in YAML.
    pub description: String,
}

fn ocloc(workspace: &Workspace) -> Command {
    workspace.tool(repository().join("scripts/ocloc"))
}

impl Gpu {
    /// Writes `gpu.bin`, with the options that the Level Zero backend passes.
    fn build(&self, workspace: &Workspace, module: &Path) -> Result<()> {
        let rounding = if self.has_double { " -cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
        let options = format!("-ze-opt-greater-than-4GB-buffer-required{rounding}");
        let mut ocloc = ocloc(workspace);
        ocloc.args(["compile", "-spirv_input", "-device", self.name, "-options", &options]);
        ocloc.args(["-output", "gpu", "-output_no_suffix", "-file"]).arg(module);
        ocloc.succeed()?.expect_stdout("Build succeeded").map(drop)
    }

    /// `entry` is the name of the module's entry point.
    pub fn compile(&self, workspace: &Workspace, module: &Path, entry: &str) -> Result<Compiled> {
        self.build(workspace, module)?;
        ocloc(workspace).args(["disasm", "-device", self.name, "-file", "gpu.bin", "-dump", "gpu"]).succeed()?;
        Ok(Compiled {
            assembly: fs::read_to_string(workspace.path(format!("gpu/.text.{entry}.asm")))?,
            description: fs::read_to_string(workspace.path("gpu/.ze_info"))?,
        })
    }
}

/// The GPUs to which the runtime could send a module.
pub fn able_to_run(module: &Path) -> Result<impl Iterator<Item = &'static Gpu>> {
    let bytes = fs::read(module)?;
    let [double, samplers] =
        [Capability::Float64, Capability::ImageBasic].map(|one| has_capability(&bytes, one as u32));
    Ok(GPUS.iter().filter(move |gpu| (gpu.has_double || !double) && (gpu.has_samplers || !samplers)))
}

pub fn check(workspace: &Workspace) -> Result<()> {
    for module in workspace.modules()?.iter().filter(|module| !module.to_string_lossy().ends_with("-block.spv")) {
        able_to_run(module)?.try_for_each(|gpu| gpu.build(workspace, module))?;
    }
    Ok(())
}
