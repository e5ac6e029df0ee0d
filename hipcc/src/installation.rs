//! Where the parts of Rosehip lie. Every path follows from the running program's own, so the tree may be moved.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The macros that all code which includes HIP's headers needs, whichever compiler builds it.
pub const PLATFORM_MACROS: [&str; 2] = ["-D__HIP_PLATFORM_AMD__=1", "-D__ROSEHIP__=1"];

pub struct Installation {
    root: PathBuf,
}

impl Installation {
    /// The tree whose `bin` holds the running program, after following links.
    pub fn find() -> Result<Self> {
        let program = env::current_exe().context("cannot find this program's own path")?;
        let root = program.ancestors().nth(2).context("this program is not in a `bin` folder")?;
        Ok(Self { root: root.to_owned() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn include(&self) -> PathBuf {
        self.root.join("include")
    }

    /// A folder with nothing but `hip`.
    pub fn hip_include(&self) -> PathBuf {
        self.root.join("lib/rosehip/include")
    }

    pub fn lib(&self) -> PathBuf {
        self.root.join("lib")
    }

    /// The header that precedes every HIP source.
    pub fn prelude(&self) -> PathBuf {
        self.root.join("include/hip/rosehip/prelude.h")
    }

    /// What passes for NVIDIA's toolkit. Its headers give HIP's names their CUDA spellings.
    pub fn toolkit(&self) -> PathBuf {
        self.root.join("lib/rosehip/cuda")
    }

    /// The folder where clang finds the device linker.
    pub fn libexec(&self) -> PathBuf {
        self.root.join("libexec/rosehip")
    }

    /// The folder that holds hipcc under the name `clang++`, for build systems that refuse any other.
    pub fn clang_folder(&self) -> PathBuf {
        self.libexec().join("bin")
    }

    /// The flags with which any C or C++ compiler can include HIP's host headers.
    pub fn preprocessor_flags(&self) -> OsString {
        [format!(" {} -I", PLATFORM_MACROS.join(" ")).as_ref(), self.include().as_os_str()].into_iter().collect()
    }

    /// The flags with which any compiler can link the runtime.
    pub fn linker_flags(&self) -> OsString {
        [" -L", " -Wl,-rpath,", " -lamdhip64"].map(OsStr::new).join(self.lib().as_os_str())
    }

    /// Without the device linker, clang would run any SPIR-V translator on `PATH` and build a program that cannot run.
    pub fn require_device_linker(&self) -> Result<()> {
        let linker = self.libexec().join("llvm-spirv-22");
        ensure!(linker.is_file(), "the device linker {} is missing: install Rosehip again", linker.display());
        Ok(())
    }

    /// The release of HIP that the headers match, as `major.minor.patch-build`.
    pub fn hip_version(&self) -> Result<String> {
        let path = self.root.join("include/hip/hip_version.h");
        let header = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let part = |name: &str| {
            let value = header.lines().find_map(|line| line.strip_prefix("#define HIP_VERSION_")?.strip_prefix(name));
            value.map(str::trim).with_context(|| format!("{} does not define HIP_VERSION_{name}", path.display()))
        };
        Ok(format!("{}.{}.{}-rosehip", part("MAJOR")?, part("MINOR")?, part("PATCH")?))
    }
}
