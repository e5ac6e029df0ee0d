//! The precompiled prelude is used when it can be, and never changes what a program means.

use anyhow::{Result, ensure};
use rosehip_tests::workspace::{Run, Workspace, prefix};
use std::fs;

/// A tree whose prelude is small enough to precompile at once, and shows what it saw.
fn make_tree(workspace: &Workspace) -> Result<()> {
    for folder in ["tree/bin", "tree/include/hip/rosehip", "other"] {
        fs::create_dir_all(workspace.path(folder))?;
    }
    std::os::unix::fs::symlink(prefix().join("libexec"), workspace.path("tree/libexec"))?;
    workspace.tool("cp").arg(prefix().join("bin/hipcc")).arg("tree/bin").succeed()?;
    fs::copy(prefix().join("include/hip/hip_version.h"), workspace.path("tree/include/hip/hip_version.h"))?;
    let prelude = "#pragma once\n#include <base.h>\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n\
                   #ifdef __FAST_MATH__\nconst int seen = -1;\n\
                   #elif __has_include(<optional.h>)\nconst int seen = -2;\n\
                   #else\nconst int seen = BASE + EXTRA;\n#endif\n\
                   #ifdef __HIP_DEVICE_COMPILE__\nusing device = int;\n#else\nusing host = int;\n#endif\n";
    fs::write(workspace.path("tree/include/hip/rosehip/prelude.h"), prelude)?;
    fs::write(workspace.path("tree/include/base.h"), "#define BASE 1\n")?;
    let source = "static_assert(seen == WANTED);\n#ifdef __HIP_DEVICE_COMPILE__\ndevice x;\n#else\nhost x;\n#endif\n";
    Ok(fs::write(workspace.path("a.hip"), source)?)
}

pub fn follows_flags_and_files(workspace: &Workspace) -> Result<()> {
    make_tree(workspace)?;
    let check = |cache: &str, flags: &[&str], wanted: i32, precompiled: bool| {
        let mut hipcc = workspace.tool("tree/bin/hipcc");
        hipcc.env("XDG_CACHE_HOME", workspace.path(cache)).env("HIPCC_VERBOSE", "1").env_remove("ROSEHIP_PRECOMPILE");
        let outcome = hipcc.args(["-fsyntax-only", "a.hip", &format!("-DWANTED={wanted}")]).args(flags).succeed()?;
        ensure!(outcome.stdout.contains("-include-pch") == precompiled, "precompiled is not {precompiled}: {outcome}");
        Ok(())
    };
    check("cache", &["-Iother"], 1, true)?;
    check("cache", &["-ffast-math"], -1, true)?;
    check("cache", &["-DEXTRA=10"], 11, false)?;

    fs::write(workspace.path("other/base.h"), "#define BASE 5\n")?;
    check("cache", &["-Iother"], 5, false)?;
    fs::rename(workspace.path("other/base.h"), workspace.path("other/optional.h"))?;
    check("cache", &["-Iother"], -2, false)?;

    fs::write(workspace.path("tree/include/base.h"), "#define BASE 2\n")?;
    check("cache", &[], 2, true)?;
    for damaged in ["device.pch", "record"] {
        for entry in fs::read_dir(workspace.path("cache/rosehip-hipcc"))? {
            fs::write(entry?.path().join(damaged), "damaged")?;
        }
        check("cache", &[], 2, true)?;
    }
    check("a.hip/no folder can be here", &[], 2, false)
}
