//! Tests of the tools round a program: hipcc's command line, hipconfig, backends, build systems and installation.

mod backends;
mod build_systems;
mod clang_flags;
mod command_line;
mod cucc;
mod installation;
mod intel_compiler;
mod precompiled;
mod vulkan;

use anyhow::Result;
use rosehip_tests::Test;
use rosehip_tests::devices;
use rosehip_tests::workspace::{Outcome, RUN_SECONDS, Run, Workspace, repository};
use std::path::{Path, PathBuf};

type Check = fn(&Workspace) -> Result<()>;

macro_rules! checks {
    ($($check:path),* $(,)?) => { [$((stringify!($check), $check as Check)),*] };
}

pub fn tests(scratch: &Path) -> Vec<Test> {
    let checks = checks![
        backends::a_device_appears_once,
        backends::no_loader,
        backends::the_test_driver_stops_a_misuse,
        backends::level_zero_leaks_nothing,
        backends::self_test_on_an_old_driver,
        backends::dry_tgllp,
        backends::dry_dg2,
        backends::dry_dg2_opencl,
        backends::dry_pvc,
        build_systems::cmake_language,
        build_systems::cmake_packages,
        build_systems::cmake_macros,
        build_systems::cmake_libraries,
        build_systems::a_users_own_library_wins,
        build_systems::versioned_names,
        build_systems::pkg_config_and_rocm_names,
        clang_flags::preprocessing_as_its_own_step,
        clang_flags::coverage,
        clang_flags::library_assertions,
        clang_flags::a_kernel_with_no_header_and_an_archive,
        command_line::separate_steps_with_files_as_saved,
        command_line::longer_than_the_system_allows,
        command_line::partial_outputs,
        command_line::flags_from_the_environment,
        command_line::exceptions_with_each_linker,
        command_line::failed_writes,
        command_line::interrupts,
        command_line::missing_parts,
        command_line::answers,
        cucc::separate_steps,
        cucc::beside_plain_sources,
        cucc::math_libraries,
        cucc::cmake_language,
        cucc::lanes_do_not_meet_across_arms,
        installation::moved_tree,
        installation::packages,
        installation::no_usable_device,
        intel_compiler::volatile_loads_pass_the_cache,
        intel_compiler::each_lane_asks_the_sampler_once,
        intel_compiler::an_indexed_argument_is_not_copied,
        intel_compiler::floats_are_added_by_one_instruction,
        intel_compiler::the_clock_is_a_register,
        intel_compiler::accesses_count_as_indirect,
        intel_compiler::double_in_software_builds,
        precompiled::follows_flags_and_files,
        vulkan::a_refused_device_says_what_it_lacks,
        vulkan::a_software_device_is_a_last_resort,
        vulkan::limits_and_faults,
        vulkan::pipelines_are_cached,
    ];
    let test = |(name, check): (&str, Check)| {
        let folder = scratch.join("driver").join(name.replace("::", "."));
        Test::new(format!("driver/{name}"), move || {
            let workspace = Workspace::create(folder)?;
            check(&workspace)?;
            workspace.validate_modules().map(drop)
        })
    };
    checks.into_iter().map(test).collect()
}

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/driver").join(name)
}

/// What these tests check does not depend on the device, so one is enough.
fn run(workspace: &Workspace, program: &str) -> Result<Outcome> {
    workspace.on(devices::ANY, RUN_SECONDS, workspace.path(program)).succeed()
}

/// Runs a build of `parts/square.hip`.
fn run_square(workspace: &Workspace, program: &str) -> Result<()> {
    run(workspace, program)?.expect_stdout("square 49").map(drop)
}
