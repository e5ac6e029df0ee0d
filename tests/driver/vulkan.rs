//! Which Vulkan devices a program sees, and what it gets at a driver's limits.

use super::backends::hip_info;
use super::fixture;
use anyhow::{Result, ensure};
use rosehip_tests::workspace::{COMPLAINTS, RUN_SECONDS, Run, Workspace, repository};
use std::fs;

pub fn a_refused_device_says_what_it_lacks(workspace: &Workspace) -> Result<()> {
    let found = hip_info(workspace, "vulkan-discrete", &["ROSEHIP_TEST_DRIVER=poor"]).fail()?;
    found.expect_stdout("it lacks device addresses (bufferDeviceAddress), and 64-bit integers (shaderInt64)")?;
    hip_info(workspace, "vulkan-8", &["LP_NATIVE_VECTOR_WIDTH=1024"])
        .fail()?
        .expect_stdout("computes wrongly")
        .map(drop)
}

pub fn a_software_device_is_a_last_resort(workspace: &Workspace) -> Result<()> {
    let drivers = |name: &str| format!("OCL_ICD_VENDORS={}/.deps/{name}/vendors/", repository().display());
    let beside = hip_info(workspace, "vulkan-8", &["ROSEHIP_BACKEND=", &drivers("intel-cpu")]).succeed()?;
    beside
        .expect_stdout("driver               Intel(R) OpenCL")?
        .expect_stdout("hidden unless ROSEHIP_BACKEND=vulkan")?;
    ensure!(!beside.stdout.contains("device 1"), "lavapipe is shown: {beside}");
    let alone = hip_info(workspace, "vulkan-8", &["ROSEHIP_BACKEND=", &drivers("pocl-3.1")]).succeed()?;
    alone.expect_stdout("device 0: llvmpipe")?.expect_stdout("denormals            may be flushed to zero")?;
    let as_gpu = hip_info(workspace, "vulkan-discrete", &["ROSEHIP_BACKEND=", &drivers("intel-cpu")]).succeed()?;
    as_gpu.expect_stdout("device 0: llvmpipe")?.expect_stdout("device 1").map(drop)
}

pub fn limits_and_faults(workspace: &Workspace) -> Result<()> {
    workspace.hipcc().arg("-O2").arg(fixture("parts/vulkan_limits.hip")).args(["-o", "limits"]).succeed()?;
    // The loader takes a copy of the library for a second driver.
    let drivers = repository().join(".deps/vulkan/env");
    fs::copy(drivers.join("lib/libvulkan_lvp.so"), workspace.path("second.so"))?;
    let manifest =
        r#"{"file_format_version": "1.0.1", "ICD": {"api_version": "1.4.0", "library_path": "./second.so"}}"#;
    fs::write(workspace.path("second.json"), manifest)?;
    let two_drivers =
        format!("VK_DRIVER_FILES={}/share/vulkan/icd.d:{}", drivers.display(), workspace.path("second.json").display());
    for (item, setting, complaint) in [
        ("grids", "ROSEHIP_TEST_DRIVER=placed", ""),
        ("allocations", "ROSEHIP_TEST_DRIVER=placed", "this driver's allocations have at most 2147483648"),
        ("pointers", "ROSEHIP_TEST_DRIVER=placed", ""),
        ("pointers", "ROSEHIP_TEST_DRIVER=bare", ""),
        ("apart", "ROSEHIP_TEST_DRIVER=apart", "pinned memory, which serves only for copies"),
        ("lost", "ROSEHIP_TEST_DRIVER=losing", "the device was lost"),
        ("devices", &two_drivers, "another device's pinned or managed memory"),
    ] {
        let outcome =
            workspace.on("vulkan-discrete", RUN_SECONDS, "env").args([setting, "./limits", item]).succeed()?;
        outcome.expect_stderr(complaint)?;
        ensure!(!COMPLAINTS.iter().any(|text| outcome.stdout.contains(text)), "the driver was misused: {outcome}");
    }
    Ok(())
}

pub fn pipelines_are_cached(workspace: &Workspace) -> Result<()> {
    workspace.hipcc().arg(fixture("parts/square.hip")).args(["-o", "square"]).succeed()?;
    for said in ["rosehip: built", "from the cache"] {
        let outcome = workspace.on("vulkan-8", RUN_SECONDS, "./square").env("ROSEHIP_LOG", "debug").succeed()?;
        outcome.expect_stdout("square 49")?.expect_stderr(said)?;
    }
    Ok(())
}
