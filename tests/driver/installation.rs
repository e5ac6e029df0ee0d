//! An installed tree stands on its own, wherever it is put.

use super::{fixture, run, run_square};
use anyhow::{Context, Result, ensure};
use rosehip_tests::workspace::{RUN_SECONDS, Run, Workspace, prefix, repository};
use std::fs;

/// Builds and runs a program with `hipcc`, and checks that neither step used the checkout's tree.
fn use_tree(workspace: &Workspace, hipcc: &str, tree: &str) -> Result<()> {
    let mut build = workspace.tool(workspace.path(hipcc));
    let steps = build.args(["-v", "-o", "program"]).arg(fixture("parts/square.hip")).succeed()?;
    for own in [prefix().canonicalize()?, repository().join("include")] {
        ensure!(!steps.stderr.contains(&format!("{}/", own.display())), "{} was used: {steps}", own.display());
    }
    workspace.tool("ldd").arg("program").succeed()?.expect_stdout(&format!("{tree}/lib/librosehip.so"))?;

    let outward_links = workspace.tool("find").args([tree, "-xtype", "l", "-o", "-lname", "/*"]).succeed()?.stdout;
    ensure!(outward_links.is_empty(), "these links leave the tree: {outward_links}");
    run_square(workspace, "program")
}

/// The tree has ROCm's libraries, with their licences and packages.
fn use_libraries(workspace: &Workspace, tree: &str) -> Result<()> {
    let tree = workspace.path(tree);
    for library in ["rocthrust", "rocprim", "hipcub"] {
        for file in [format!("doc/rosehip/LICENSE-{library}"), format!("cmake/{library}/{library}-config.cmake")] {
            ensure!(tree.join("share").join(&file).exists(), "{file} is missing");
        }
    }
    let mut build = workspace.tool(tree.join("bin/hipcc"));
    build.args(["-O1", "-o", "sample"]).arg(repository().join("samples/thrust_sort.hip")).succeed()?;
    run(workspace, "sample")?;

    let mut build = workspace.tool(tree.join("bin/cucc"));
    build.args(["-lcublas", "-lcufft", "-lcurand"]).arg(fixture("parts/cuda_libraries.cu")).succeed()?;
    run(workspace, "a.out").map(drop)
}

pub fn moved_tree(workspace: &Workspace) -> Result<()> {
    let mut make = workspace.tool("make");
    make.arg("-C").arg(repository()).args(["--assume-old=all", "install"]);
    make.arg(format!("PREFIX={}", workspace.path("first place").display()));
    make.succeed()?;
    // Installing over an earlier copy works too.
    make.succeed()?;
    // It leaves a library that the user has put there.
    let own = workspace.path("first place/include/thrust/version.h");
    fs::write(&own, "// mine")?;
    make.succeed()?.expect_stderr("its own Thrust")?;
    ensure!(fs::read_to_string(own)? == "// mine", "the user's library was replaced");

    let tree = "l'outil, déplacé";
    fs::rename(workspace.path("first place"), workspace.path(tree))?;
    use_tree(workspace, &format!("{tree}/bin/hipcc"), tree)?;
    workspace.on("pocl", RUN_SECONDS, workspace.path(tree).join("bin/hipInfo")).succeed().map(drop)
}

pub fn packages(workspace: &Workspace) -> Result<()> {
    let files = workspace.tool(repository().join("scripts/package")).arg("dist").succeed()?.stdout;
    let (tarball, package) = files.trim().split_once('\n').context("there should be two packages")?;
    workspace.tool("tar").args(["-xf", tarball]).succeed()?;
    use_tree(workspace, "rosehip/bin/hipcc", "rosehip")?;
    use_libraries(workspace, "rosehip")?;
    workspace.tool("dpkg").args(["-x", package, "system root"]).succeed()?;
    use_tree(workspace, "system root/usr/bin/hipcc", "system root/opt/rosehip")?;
    use_libraries(workspace, "system root/opt/rosehip")
}

pub fn no_usable_device(workspace: &Workspace) -> Result<()> {
    workspace.hipcc().arg(fixture("parts/square.hip")).args(["-o", "program"]).succeed()?;
    fs::create_dir(workspace.path("vendors"))?;
    let no_driver = workspace.on("pocl", RUN_SECONDS, "env").args(["OCL_ICD_VENDORS=vendors/", "./program"]).fail()?;
    let old_driver = workspace.on("pocl-3.1", RUN_SECONDS, "./program").fail()?;
    for outcome in [&no_driver, &old_driver] {
        outcome.expect_stdout("hipErrorNoDevice")?;
        ensure!(outcome.stderr.lines().count() == 1, "the explanation should be one line: {outcome}");
        ensure!(outcome.stderr.to_lowercase().contains("install"), "the explanation gives no remedy: {outcome}");
    }
    old_driver.expect_stderr("pthread-")?;

    let info = workspace.on("pocl-3.1", RUN_SECONDS, prefix().join("bin/hipInfo")).fail()?;
    info.expect_stdout("pthread-")?.expect_stdout("SPIR-V").map(drop)
}
