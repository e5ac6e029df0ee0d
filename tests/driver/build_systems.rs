//! Projects written for ROCm build when only the path changes.

use super::{fixture, run, run_square};
use anyhow::{Context, Result};
use rosehip_tests::workspace::{Run, Workspace, prefix};
use std::env;

fn cmake(workspace: &Workspace, project: &str, environment: &[(&str, &str)]) -> Result<()> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([prefix().join("bin")].into_iter().chain(env::split_paths(&inherited)))?;
    let mut configure = workspace.tool("cmake");
    configure.env("PATH", path).envs(environment.iter().copied());
    configure.arg(format!("-DCMAKE_PREFIX_PATH={}", prefix().display())).args(["-B", "out", "-S"]);
    configure.arg(fixture("projects").join(project)).succeed()?;
    workspace.tool("cmake").args(["--build", "out"]).succeed().map(drop)
}

pub fn cmake_language(workspace: &Workspace) -> Result<()> {
    cmake(workspace, "language", &[])?;
    run(workspace, "out/program").map(drop)
}

pub fn cmake_packages(workspace: &Workspace) -> Result<()> {
    cmake(workspace, "package", &[("CXX", "hipcc")])?;
    run_square(workspace, "out/program")?;
    run(workspace, "out/host_api")?.expect_stdout("filled 1010101").map(drop)
}

pub fn cmake_macros(workspace: &Workspace) -> Result<()> {
    cmake(workspace, "macros", &[])?;
    run(workspace, "out/program").map(drop)
}

pub fn pkg_config_and_rocm_names(workspace: &Workspace) -> Result<()> {
    let lib = prefix().join("lib");
    let mut pkg_config = workspace.tool("pkg-config");
    let answer =
        pkg_config.env("PKG_CONFIG_PATH", lib.join("pkgconfig")).args(["--cflags", "--libs", "hip"]).succeed()?;
    let flags = shlex::split(&answer.stdout).context("pkg-config's answer does not split")?;
    workspace.tool("cc").arg(fixture("parts/host_api.c")).args(flags).args(["-o", "by-pkg-config"]).succeed()?;

    let mut cc = workspace.tool("cc");
    cc.arg(fixture("parts/host_api.c")).args(["-D__HIP_PLATFORM_AMD__", "-I"]).arg(prefix().join("include"));
    cc.arg("-L")
        .arg(&lib)
        .args(["-lamdhip64", "-o", "by-name", "-Xlinker", "-rpath", "-Xlinker"])
        .arg(&lib)
        .succeed()?;

    for program in ["by-pkg-config", "by-name"] {
        run(workspace, program)?.expect_stdout("filled 1010101")?;
    }
    Ok(())
}

pub fn cuda_sources(workspace: &Workspace) -> Result<()> {
    let cucc = |flags: &str| {
        let mut cucc = workspace.tool(prefix().join("bin/cucc"));
        cucc.args(flags.split(' '));
        cucc
    };
    std::fs::write(workspace.path("weight.cu"), "__device__ int weight() { return 2; }\n")?;
    let flags = "-dc -std=c++14 -arch sm_70 -Xcompiler -Wall,-Werror -Xptxas=-v --use_fast_math -lineinfo weight.cu";
    cucc(flags).arg(fixture("parts/cuda_program.cu")).succeed()?;
    cucc("-gencode arch=compute_80,code=sm_80 cuda_program.o weight.o -lcudart -o program").succeed()?;
    run(workspace, "program")?.expect_stdout("sum 1992").map(drop)
}
