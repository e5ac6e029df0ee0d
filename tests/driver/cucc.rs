//! cucc stands in for nvcc.

use super::build_systems::cmake;
use super::{fixture, run};
use anyhow::{Result, ensure};
use rosehip_tests::workspace::{Run, Workspace, prefix};
use std::process::Command;

fn cucc(workspace: &Workspace, flags: &str, sources: &[&str]) -> Command {
    let mut cucc = workspace.tool(prefix().join("bin/cucc"));
    cucc.args(flags.split(' ')).args(sources.iter().map(|source| fixture("parts").join(source)));
    cucc
}

pub fn separate_steps(workspace: &Workspace) -> Result<()> {
    let flags = "-dc -std=c++14 -arch sm_70 -Xcompiler -Wall,-Werror -Xptxas=-v --use_fast_math -lineinfo";
    cucc(workspace, flags, &["cuda_program.cu", "cuda_weight.cu"]).succeed()?;
    let flags = "-gencode arch=compute_80,code=sm_80 cuda_program.o cuda_weight.o -lcudart -o program";
    cucc(workspace, flags, &[]).succeed()?;
    run(workspace, "program")?.expect_stdout("sum 1992").map(drop)
}

pub fn beside_plain_sources(workspace: &Workspace) -> Result<()> {
    cucc(workspace, "--keep --keep-dir . -o program", &["cuda_names.cu", "cuda_host.cpp"]).succeed()?;
    run(workspace, "program").map(drop)
}

pub fn math_libraries(workspace: &Workspace) -> Result<()> {
    cucc(workspace, "-lcublas -lcufft -lcurand -o program", &["cuda_libraries.cu"]).succeed()?;
    run(workspace, "program").map(drop)
}

pub fn cmake_language(workspace: &Workspace) -> Result<()> {
    cmake(workspace, "cuda", &[("CUDACXX", "cucc"), ("CUDAARCHS", "70")])?;
    run(workspace, "out/program")?.expect_stdout("sum 1992")?;
    run(workspace, "out/mixed").map(drop)
}

pub fn lanes_do_not_meet_across_arms(workspace: &Workspace) -> Result<()> {
    cucc(workspace, "-O2 -o program", &["cuda_meetings.cu"]).succeed()?;
    let outcome = run(workspace, "program")?;
    ensure!(outcome.stderr.contains("both arms of a branch call a _sync warp function"), "{outcome}");
    Ok(())
}
