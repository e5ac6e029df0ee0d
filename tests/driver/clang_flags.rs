//! What stock clang takes for an AMD GPU, hipcc takes.

use super::{fixture, run, run_square};
use anyhow::{Result, ensure};
use rosehip_tests::devices;
use rosehip_tests::workspace::{RUN_SECONDS, Run, Workspace};
use std::fs;

fn build_square(workspace: &Workspace, flags: &str) -> Result<()> {
    let mut hipcc = workspace.hipcc();
    hipcc.args(flags.split(' ')).arg(fixture("parts/square.hip")).args(["-Werror", "-o", "program"]).succeed()?;
    run_square(workspace, "program")
}

pub fn preprocessing_as_its_own_step(workspace: &Workspace) -> Result<()> {
    build_square(workspace, "--save-temps")?;
    build_square(workspace, "-no-integrated-cpp")
}

pub fn coverage(workspace: &Workspace) -> Result<()> {
    build_square(workspace, "-fprofile-instr-generate -fcoverage-mapping")?;
    ensure!(workspace.path("default.profraw").exists(), "the host's code left no profile");
    build_square(workspace, "--coverage")
}

pub fn library_assertions(workspace: &Workspace) -> Result<()> {
    let source = "#include <hip/hip_runtime.h>\n#include <array>\n\
                  __global__ void k(std::array<int, 3> a, int i) { __builtin_printf(\"got %d\\n\", a[i]); }\n\
                  int main(int n, char **) { k<<<1, 1>>>({4, 5, 6}, n); return hipDeviceSynchronize() != 0; }\n";
    fs::write(workspace.path("a.hip"), source)?;
    workspace.hipcc().args(["-O2", "-D_GLIBCXX_ASSERTIONS", "-D_FORTIFY_SOURCE=2", "a.hip"]).succeed()?;
    run(workspace, "a.out")?.expect_stdout("got 5")?;
    workspace.on(devices::ANY, RUN_SECONDS, "./a.out").args(["past", "it"]).fail().map(drop)
}

pub fn a_kernel_with_no_header_and_an_archive(workspace: &Workspace) -> Result<()> {
    fs::write(workspace.path("k.cu"), "struct dim3 { char own; };\n__global__ void k() {}\n")?;
    workspace.hipcc().args(["-c", "k.cu"]).succeed()?;
    workspace.tool("ar").args(["rc", "libk.a", "k.o"]).succeed()?;
    fs::write(workspace.path("a.cpp"), "#include <hip/hip_runtime.h>\nint main() { return hipGetLastError(); }\n")?;
    let outcome = workspace.hipcc().args(["k.cu", "libk.a", "-x", "c++", "a.cpp"]).succeed()?;
    ensure!(outcome.stderr.is_empty(), "{outcome}");
    run(workspace, "a.out").map(drop)
}
