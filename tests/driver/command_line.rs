//! hipcc and hipconfig, called as Makefiles and scripts call them.

use super::{fixture, run_square};
use anyhow::{Result, ensure};
use rosehip_tests::workspace::{Run, Workspace, prefix};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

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

pub fn exceptions_with_each_linker(workspace: &Workspace) -> Result<()> {
    let source = "int main(int n, char **) { try { throw __bf16(n + 0.5); } catch (__bf16 x) { return x != 1.5f; } }\n";
    fs::write(workspace.path("a.cpp"), source)?;
    for linker in ["-fuse-ld=bfd", "-fuse-ld=gold"] {
        workspace.hipcc().args(["-Werror", linker, "-x", "c++", "a.cpp"]).succeed()?;
        workspace.tool("./a.out").succeed()?;
    }
    Ok(())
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

    // With the signal ignored, a limit on a file's size fails a write part of the way through, as a full disk does.
    fs::write(workspace.path("large.c"), "char bytes[1 << 20] = {1};\nint main(void) { return bytes[1]; }\n")?;
    workspace.hipcc().args(["-c", "large.c"]).succeed()?;
    for inputs in ["-c large.c", "large.o"] {
        let mut shell = workspace.tool("sh");
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" {inputs} -o cut")]);
        shell.arg(prefix().join("bin/hipcc")).fail()?;
        ensure!(!workspace.path("cut").exists(), "a failed write left an output from {inputs}");
    }

    fs::write(workspace.path("bad.hip"), "int main() { return undeclared; }\n")?;
    workspace.hipcc().args(["bad.hip", "-o", "bad"]).fail()?.expect_stderr("bad.hip:1:21: error")?;
    ensure!(!workspace.path("bad").exists(), "a failed build left an output");
    Ok(())
}

pub fn interrupts(workspace: &Workspace) -> Result<()> {
    // A linker that writes some of its output, and then signals hipcc alone, or its whole group as a terminal would.
    let linker =
        "#!/bin/sh\n[ -z \"$WRITES\" ] || echo part >program\nkill -s \"$SIGNAL\" -- \"$TARGET\"\nexec sleep 1\n";
    fs::write(workspace.path("linker"), linker)?;
    fs::set_permissions(workspace.path("linker"), fs::Permissions::from_mode(0o755))?;
    fs::write(workspace.path("a.c"), "int main(void) { return 0; }\n")?;
    for (signal, number, target, writes) in [("INT", 2, "-$$", "yes"), ("TERM", 15, "$$", "yes"), ("HUP", 1, "-$$", "")]
    {
        fs::write(workspace.path("program"), "earlier")?;
        let mut shell = workspace.tool("setsid");
        shell.args(["sh", "-c", &format!("TARGET={target} exec \"$0\" --ld-path=./linker a.c -o program")]);
        let outcome = shell.arg(prefix().join("bin/hipcc")).env("SIGNAL", signal).env("WRITES", writes).fail()?;
        ensure!(outcome.status.signal() == Some(number), "hipcc did not end by SIG{signal}: {outcome}");
        let left = fs::read_to_string(workspace.path("program")).ok();
        ensure!(left.as_deref() == writes.is_empty().then_some("earlier"), "SIG{signal} left {left:?}");
    }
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
    ensure!(version.starts_with("7.2."), "the version is {version}");
    let banner = workspace.hipcc().arg("--version").succeed()?;
    ensure!(banner.stdout.starts_with(&format!("HIP version: {version}\n")), "{banner}");
    banner.expect_stdout("clang version 22").map(drop)
}
