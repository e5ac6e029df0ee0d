//! Choosing a backend, Level Zero's drivers, and `hipInfo --self-test`.

use super::fixture;
use anyhow::{Context, Result, ensure};
use rosehip_tests::workspace::{COMPLAINTS, Outcome, RUN_SECONDS, Run, Workspace, prefix, repository};
use std::fs;
use std::process::Command;

pub fn hip_info(workspace: &Workspace, device: &str, settings: &[&str]) -> Command {
    let mut command = workspace.on(device, RUN_SECONDS * 3, "env");
    command.args(settings).arg(prefix().join("bin/hipInfo"));
    command
}

/// The test driver offers the device that OpenCL does, with the same UUID.
pub fn a_device_appears_once(workspace: &Workspace) -> Result<()> {
    for (setting, driver) in [("", "Level Zero"), ("level0", "Level Zero"), ("opencl", "Intel(R) OpenCL")] {
        let found = hip_info(workspace, "level0", &[&format!("ROSEHIP_BACKEND={setting}")]).succeed()?;
        found.expect_stdout(&format!("driver               {driver}"))?;
        ensure!(!found.stdout.contains("device 1"), "the device appears twice: {found}");
        let explained = found.stdout.contains("unless ROSEHIP_BACKEND=opencl");
        ensure!(explained == setting.is_empty(), "only a choice that Rosehip made is explained: {found}");
    }
    let misspelt = hip_info(workspace, "level0", &["ROSEHIP_BACKEND=ze"]).fail()?;
    misspelt.expect_stderr("ROSEHIP_BACKEND=ze: the backends are level0, opencl and vulkan").map(drop)
}

pub fn no_loader(workspace: &Workspace) -> Result<()> {
    // The search for a library ends at the first file of its name, even one that cannot be loaded.
    for loader in ["libze_loader.so.1", "libOpenCL.so.1", "libOpenCL.so", "libvulkan.so.1"] {
        fs::write(workspace.path(loader), "")?;
    }
    let found = hip_info(workspace, "intel-cpu", &["ROSEHIP_BACKEND=", "LD_LIBRARY_PATH=."]).fail()?;
    found.expect_stderr("Level Zero: its loader, libze_loader.so.1")?;
    found.expect_stderr("OpenCL: its loader, libOpenCL.so.1")?.expect_stderr("install intel-opencl-icd")?;
    found.expect_stderr("Vulkan: its loader, libvulkan.so.1")?;

    let needs = workspace.tool("ldd").arg(prefix().join("lib/librosehip.so")).succeed()?.stdout;
    ensure!(
        !["libze", "OpenCL", "vulkan"].iter().any(|loader| needs.contains(loader)),
        "the runtime links a loader: {needs}"
    );
    Ok(())
}

pub fn the_test_driver_stops_a_misuse(workspace: &Workspace) -> Result<()> {
    workspace.tool("cc").arg(fixture("parts/misuse.c")).args(["-lze_loader", "-o", "misuse"]).succeed()?;
    let run = || workspace.on("level0", RUN_SECONDS, "./misuse");
    run().succeed()?;
    for (mistake, complaint) in [
        ("wait", "a list waits for a signal not yet submitted"),
        ("overrun", "a command runs past the end"),
        ("order", "nothing orders a command"),
        ("early", "a copy could read ordinary memory too early"),
        ("reset", "an event was reset"),
        ("stale", "no live"),
    ] {
        run().arg(mistake).fail()?.expect_stderr(&format!("test driver: {complaint}"))?;
    }
    Ok(())
}

/// The runtime keeps a few objects until the process ends, so a leak is a count that grows with the work done.
pub fn level_zero_leaks_nothing(workspace: &Workspace) -> Result<()> {
    /// How many events are in use at once depends a little on timing.
    const SLACK: i64 = 5;
    let module = repository().join("tests/runtime/parts/module.hip");
    workspace.hipcc().arg("--genco").arg(module).args(["-o", "module.co"]).succeed()?;
    workspace.hipcc().arg(fixture("parts/churn.hip")).args(["-o", "churn"]).succeed()?;
    let left_after = |rounds: &str| -> Result<(Vec<i64>, Outcome)> {
        let mut command = workspace.on("level0", RUN_SECONDS, "./churn");
        let outcome = command.arg(rounds).env("ZEL_ENABLE_BASIC_LEAK_CHECKER", "1").succeed()?;
        ensure!(!outcome.stderr.contains("rosehip:"), "the runtime reported a failure: {outcome}");
        let rows = outcome.stderr.lines().filter(|line| line.contains("--->"));
        let left = rows.map(|row| row.split_once("LEAK = ").map_or(Ok(0), |(_, count)| count.trim().parse()));
        Ok((left.collect::<Result<_, _>>()?, outcome))
    };
    let ((few, first), (many, second)) = (left_after("2")?, left_after("22")?);
    ensure!(few.iter().any(|&count| count > 0) && few.len() == many.len(), "the checker counted nothing: {first}");
    ensure!(few.iter().zip(&many).all(|(few, many)| many - few <= SLACK), "from {first}\nit grew to {second}");
    Ok(())
}

/// Each item of a self-test's report, with its verdict.
fn verdicts(report: &Outcome) -> Result<Vec<(&str, &str)>> {
    let (_, results) = report.stdout.split_once("results for").with_context(|| format!("no results: {report}"))?;
    let items = results.lines().filter_map(|line| line.strip_prefix("  ")).filter(|line| !line.starts_with(' '));
    let items: Vec<_> =
        items.filter_map(|line| line.split_once("  ")).map(|(item, rest)| (item, rest.trim())).collect();
    ensure!(items.len() > 10, "there are too few items: {report}");
    ensure!(!COMPLAINTS.iter().any(|complaint| results.contains(complaint)), "the driver was misused: {report}");
    Ok(items)
}

/// The rest of the suite runs on in-order lists, so this takes the path for drivers that have none.
pub fn self_test_on_an_old_driver(workspace: &Workspace) -> Result<()> {
    let report = hip_info(workspace, "level0", &["ROSEHIP_TEST_DRIVER=old"]).arg("--self-test").succeed()?;
    report.expect_stdout("Level Zero 1.3")?.expect_stdout("\n0 failed")?;
    for (item, verdict) in verdicts(&report)? {
        ensure!(verdict == if item == "over 4 GiB" { "not offered" } else { "pass" }, "{item} is {verdict}: {report}");
    }
    Ok(())
}

/// Intel's driver builds each kernel and checks each call, but runs nothing. So the self-test must find wrong results,
/// and no other failure.
fn intel_driver_accepts(workspace: &Workspace, device: &str, settings: &[&str], not_offered: &[&str]) -> Result<()> {
    let report = hip_info(workspace, device, settings).arg("--self-test").fail()?;
    for (item, verdict) in verdicts(&report)? {
        let expected = if not_offered.contains(&item) { "not offered" } else { "FAIL: wrong result" };
        ensure!(verdict == expected, "{item} is {verdict}: {report}");
    }
    // A GPU without `double` gets a notice, which is no failure.
    let is_failure = |line: &str| line.contains("rosehip:") && !line.contains("It is done in software");
    ensure!(!report.stdout.lines().any(is_failure), "the runtime reported a failure: {report}");
    Ok(())
}

pub fn dry_tgllp(workspace: &Workspace) -> Result<()> {
    intel_driver_accepts(workspace, "dry-tgllp", &[], &["over 4 GiB"])
}

pub fn dry_dg2(workspace: &Workspace) -> Result<()> {
    intel_driver_accepts(workspace, "dry-dg2", &[], &[])
}

pub fn dry_pvc(workspace: &Workspace) -> Result<()> {
    intel_driver_accepts(workspace, "dry-pvc", &[], &[])
}

/// Without hardware the driver counts no compute engine, and aborts at a queue of low priority on one. So this takes
/// the engine for rendering. For Ponte Vecchio, which has none, its first wait never ends.
pub fn dry_dg2_opencl(workspace: &Workspace) -> Result<()> {
    intel_driver_accepts(workspace, "dry-dg2", &["ROSEHIP_BACKEND=opencl", "NodeOrdinal=0"], &[])
}
