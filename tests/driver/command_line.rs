//! hipcc and hipconfig, called as Makefiles and scripts call them.

use super::{fixture, run_square};
use anyhow::{Result, ensure};
use rosehip_tests::workspace::{Run, Workspace, prefix};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;

pub fn separate_steps_with_files_as_saved(workspace: &Workspace) -> Result<()> {
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let source = fs::read_to_string(fixture("parts/square.hip"))?;
    fs::create_dir(workspace.path("mes données"))?;
    fs::write(workspace.path("mes données/a b.cpp"), from_windows(&source))?;
    fs::write(workspace.path("flags"), from_windows("-c -MD -Werror\n\"mes données/a b.cpp\"\n-o 'a b.o'\n"))?;
    workspace.hipcc().arg("@flags").succeed()?;

    let dependencies = fs::read_to_string(workspace.path("a b.d"))?;
    ensure!(dependencies.starts_with(r"a\ b.o: "), "wrong target: {dependencies:.200}");
    for file in [r" mes\ données/a\ b.cpp", "/hip/hip_runtime.h", "/hip/rosehip/prelude.h", "/stdlib.h"] {
        ensure!(dependencies.contains(file), "the dependencies lack {file}");
    }
    ensure!(workspace.validate_modules()? > 0, "the device linker left no module to validate");

    let latin_1 = OsStr::from_bytes(b"caf\xe9");
    workspace.hipcc().args(["-Werror", "-x", "hip", "a b.o", "-o"]).arg(latin_1).succeed()?;
    fs::rename(workspace.path(latin_1), workspace.path("program"))?;
    run_square(workspace, "program")
}

pub fn longer_than_the_system_allows(workspace: &Workspace) -> Result<()> {
    // Linux takes no argument above 128 KiB.
    fs::write(workspace.path("flags"), format!("'-DTEXT=\"{}\"'", "a ".repeat(100_000)))?;
    fs::write(workspace.path("a.c"), "_Static_assert(sizeof TEXT == SIZE, \"wrong size\");\n")?;
    workspace.hipcc().args(["@flags", "-DSIZE=200001", "-c", "a.c"]).succeed()?;
    workspace.hipcc().args(["@flags", "-DSIZE=1", "-c", "a.c"]).fail()?.expect_stderr("wrong size").map(drop)
}

pub fn partial_outputs(workspace: &Workspace) -> Result<()> {
    let output = |flags: &[&str]| {
        workspace.hipcc().arg(fixture("parts/module.hip")).args(["-Werror", "-o", "-"]).args(flags).succeed()
    };
    output(&["-E"])?.expect_stdout("void scale(")?;
    output(&["-MM"])?.expect_stdout("module.o: ")?;
    output(&["-S"])?.expect_stdout("__device_stub__scale:")?;
    output(&["-S", "--offload-device-only"])?.expect_stdout("spir_kernel void @scale(").map(drop)
}

pub fn flags_from_the_environment(workspace: &Workspace) -> Result<()> {
    fs::write(workspace.path("a.cpp"), "#ifdef __HIP__\nstatic_assert(SUM == 3);\n#else\n#error is C++\n#endif\n")?;
    let check = |variable, value| workspace.hipcc().args(["-fsyntax-only", "a.cpp"]).env(variable, value).finish();
    ensure!(check("HIPCC_COMPILE_FLAGS_APPEND", "'-DSUM=1 + 2'")?.status.success(), "the flag did not arrive");
    check("HIPCC_COMPILE_FLAGS_APPEND", "'")?.expect_stderr("HIPCC_COMPILE_FLAGS_APPEND has an unclosed quote")?;
    check("HIP_COMPILE_CXX_AS_HIP", "0")?.expect_stderr("is C++").map(drop)
}

pub fn failed_writes(workspace: &Workspace) -> Result<()> {
    // A link, so that a tool which removes its failed output cannot remove the device.
    for step in ["-c", "--genco", "-shared"] {
        let output = format!("full{step}");
        std::os::unix::fs::symlink("/dev/full", workspace.path(&output))?;
        let mut hipcc = workspace.hipcc();
        hipcc.args([step, "-fPIC", "-o", &output]).arg(fixture("parts/module.hip"));
        hipcc.fail()?.expect_stderr("No space left on device")?;
    }
    for tool in ["hipcc", "hipconfig"] {
        let mut command = workspace.tool(prefix().join("bin").join(tool));
        command.arg("--version").stdout(File::create("/dev/full")?).fail()?.expect_stderr("cannot write")?;
    }

    fs::write(workspace.path("bad.hip"), "int main() { return undeclared; }\n")?;
    workspace.hipcc().args(["bad.hip", "-o", "bad"]).fail()?.expect_stderr("bad.hip:1:21: error")?;
    ensure!(!workspace.path("bad").exists(), "a failed build left an output");
    Ok(())
}

pub fn missing_parts(workspace: &Workspace) -> Result<()> {
    let mut hipcc = workspace.hipcc();
    hipcc.env("ROSEHIP_CLANG", "absent-clang").arg("a.hip").fail()?.expect_stderr("cannot run absent-clang")?;
    workspace.hipcc().arg("absent.hip").fail()?.expect_stderr("no such file or directory: 'absent.hip'")?;

    fs::create_dir(workspace.path("bin"))?;
    workspace.tool("cp").arg(prefix().join("bin/hipcc")).arg("bin").succeed()?;
    workspace.tool("bin/hipcc").arg("a.hip").fail()?.expect_stderr("llvm-spirv-22 is missing").map(drop)
}

pub fn answers(workspace: &Workspace) -> Result<()> {
    let root = prefix().canonicalize()?.display().to_string();
    let hipconfig = |flag| workspace.tool(prefix().join("bin/hipconfig")).arg(flag).succeed();
    let clang_folder = format!("{root}/libexec/rosehip/bin");
    for (flag, want) in [("--path", &*root), ("--rocmpath", &root), ("--hipclangpath", &clang_folder), ("-P", "amd")] {
        let got = hipconfig(flag)?.stdout;
        ensure!(got == want, "hipconfig {flag} printed {got:?}, not {want:?}");
    }
    hipconfig("--cpp_config")?.expect_stdout(&format!("-I{root}/include"))?;
    hipconfig("--check")?.expect_stdout("clang version 22")?;

    let version = hipconfig("--version")?.stdout;
    ensure!(version.starts_with("6.4."), "the version is {version}");
    let banner = workspace.hipcc().arg("--version").succeed()?;
    ensure!(banner.stdout.starts_with(&format!("HIP version: {version}\n")), "{banner}");
    banner.expect_stdout("clang version 22").map(drop)
}
