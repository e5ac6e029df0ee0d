//! What Intel's GPU compiler makes of the modules that the runtime sends to `level0-gpu`.

use super::fixture;
use anyhow::{Result, ensure};
use rosehip_tests::gpu_compiler::{Compiled, able_to_run};
use rosehip_tests::workspace::{RUN_SECONDS, Run, Workspace};

/// Asks `is_right` of a kernel of the fixture, for each GPU. It is given the GPU's name.
fn check(workspace: &Workspace, kernel: &str, is_right: impl Fn(&str, &Compiled) -> bool) -> Result<()> {
    check_from("level0-gpu", workspace, kernel, is_right)
}

fn check_from(
    device: &str,
    workspace: &Workspace,
    kernel: &str,
    is_right: impl Fn(&str, &Compiled) -> bool,
) -> Result<()> {
    workspace.hipcc().arg("-O2").arg(fixture("parts/intel_compiler.hip")).args(["-o", "program"]).succeed()?;
    let launched = Workspace::create(workspace.path("launched"))?;
    let mut command = workspace.on(device, RUN_SECONDS, "./program");
    launched.keep_modules_of(&mut command);
    command.arg(kernel).succeed()?;
    let modules = launched.modules()?;
    ensure!(modules.len() == 1, "the launch made {} modules", modules.len());
    for gpu in able_to_run(&modules[0])? {
        let compiled = gpu.compile(workspace, &modules[0], &format!("{kernel}.kernel"))?;
        ensure!(is_right(gpu.name, &compiled), "for {}:\n{}\n{}", gpu.name, compiled.description, compiled.assembly);
    }
    Ok(())
}

/// The oldest has neither a first-level cache for data nor an instruction that adds floats.
const OLDEST: &str = "tgllp";

pub fn volatile_loads_pass_the_cache(workspace: &Workspace) -> Result<()> {
    check(workspace, "flag", |gpu, compiled| {
        let mut loads = compiled.assembly.lines().filter(|line| line.contains("load.ugm") && line.contains(".a64"));
        gpu == OLDEST || loads.clone().count() > 0 && loads.all(|line| line.contains(".uc."))
    })
}

pub fn an_indexed_argument_is_not_copied(workspace: &Workspace) -> Result<()> {
    check(workspace, "table", |_, compiled| !compiled.description.contains("per_thread_memory_buffers"))
}

pub fn floats_are_added_by_one_instruction(workspace: &Workspace) -> Result<()> {
    check(workspace, "sum", |gpu, compiled| gpu == OLDEST || compiled.assembly.contains("atomic_fadd"))
}

pub fn the_clock_is_a_register(workspace: &Workspace) -> Result<()> {
    check(workspace, "cycles", |_, compiled| compiled.assembly.contains("tm0"))
}

/// The older GPUs send a warp's request in two halves.
pub fn each_lane_asks_the_sampler_once(workspace: &Workspace) -> Result<()> {
    let lanes = |line: &str| line.split_once("send.smpl (")?.1.split_once('|')?.0.parse::<u32>().ok();
    check(workspace, "colour", |_, compiled| compiled.assembly.lines().filter_map(lanes).sum::<u32>() == 32)
}

/// No argument is declared as a pointer, so the driver keeps a kernel's memory resident only for one of these marks: an
/// access through a loaded address, or a pointer within an argument that is passed by value.
pub fn accesses_count_as_indirect(workspace: &Workspace) -> Result<()> {
    let is_mark =
        |line: &str| line.contains("indirect_stateless_count") || line.contains("is_ptr:") && line.ends_with("true");
    check(workspace, "sum", |_, compiled| compiled.description.lines().any(is_mark))
}

/// The test driver's GPU has `double`, so the module is Mali's.
pub fn double_in_software_builds(workspace: &Workspace) -> Result<()> {
    check_from("mali-g52", workspace, "root", |_, compiled| !compiled.assembly.contains(":df"))
}
