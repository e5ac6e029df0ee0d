//! Projects written for ROCm build when only the path changes.

use super::{fixture, run, run_square};
use anyhow::{Context, Result};
use rosehip_tests::workspace::{Run, Workspace, prefix, repository};
use std::env;

pub fn cmake(workspace: &Workspace, project: &str, environment: &[(&str, &str)]) -> Result<()> {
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

pub fn cmake_libraries(workspace: &Workspace) -> Result<()> {
    cmake(workspace, "libraries", &[])?;
    run(workspace, "out/program")?.expect_stdout("4 4 4").map(drop)
}

pub fn a_users_own_library_wins(workspace: &Workspace) -> Result<()> {
    let own = repository().join(".deps/rocm-6.4/include");
    for (flags, search_path) in [(&["-I"][..], None), (&["-isystem"], None), (&[], Some(&own))] {
        let mut hipcc = workspace.hipcc();
        hipcc.args(flags).args(flags.iter().map(|_| &own)).envs(search_path.map(|path| ("CPLUS_INCLUDE_PATH", path)));
        hipcc.arg(fixture("parts/library_versions.hip")).succeed()?;
        workspace.tool("./a.out").succeed()?.expect_stdout("3 3 3")?;
    }
    Ok(())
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

pub fn versioned_names(workspace: &Workspace) -> Result<()> {
    let script = "import ctypes, sys\n\
                  for name, function in zip(sys.argv[2::2], sys.argv[3::2]):\n\
                  \tgetattr(ctypes.CDLL(f'{sys.argv[1]}/{name}'), function)";
    let mut python = workspace.tool("python3");
    python.args(["-c", script]).arg(prefix().join("lib"));
    python.args(["libamdhip64.so.7", "hipMalloc", "libhiprtc.so.7", "hiprtcVersion", "libroctx64.so.4", "roctxMarkA"]);
    python.args(["libroctracer64.so.4", "roctracer_start", "librocm-core.so.1", "getROCmVersion"]);
    python.args(["libhipblas.so.3", "hipblasSgemm", "libhipfft.so.0", "hipfftPlan1d"]);
    python.args(["libhiprand.so.1", "hiprandGenerate"]).succeed().map(drop)
}
