//! Builds and runs the clang command for a request.

use crate::installation::{Installation, PLATFORM_MACROS};
use crate::interrupt::{self, End};
use crate::request::Request;
use crate::{precompiled, response_file};
use anyhow::{Context, Result, ensure};
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A list of arguments from strings and paths.
macro_rules! arguments {
    ($($argument:expr),* $(,)?) => { vec![$(OsString::from($argument)),*] };
}

pub struct Clang {
    program: OsString,
}

impl Clang {
    pub fn from_environment() -> Self {
        Self { program: env::var_os("ROSEHIP_CLANG").filter(|name| !name.is_empty()).unwrap_or("clang++-22".into()) }
    }

    pub fn program(&self) -> &OsStr {
        &self.program
    }

    /// What clang prints for flags such as `--version`.
    pub fn ask(&self, flags: &[&str]) -> Result<OsString> {
        let output = Command::new(&self.program).args(flags).output().with_context(|| self.cannot_run())?;
        ensure!(output.status.success(), "`{} {}` failed", self.program.display(), flags.join(" "));
        Ok(OsStr::from_bytes(output.stdout.trim_ascii_end()).to_owned())
    }

    /// Every argument for clang. Ours come first, so that the user's override them.
    pub fn arguments(&self, installation: &Installation, request: &Request) -> Result<Vec<OsString>> {
        let mut own = arguments!["--driver-mode=g++"];
        own.extend(PLATFORM_MACROS.map(OsString::from));
        // CMake takes the installation that `clang -v` reports, which would otherwise be any ROCm on the machine.
        own.push(joined("--hip-path=", installation.root()));
        // HIP's own headers come before any of AMD's. The libraries beside them come after the user's copies, even those in
        // CPLUS_INCLUDE_PATH, and before the system's, which may be NVIDIA's Thrust.
        own.extend(arguments!["-isystem", installation.hip_include()]);
        for language in ["-c-isystem", "-cxx-isystem"] {
            own.extend(arguments!["-Xclang", language, "-Xclang", installation.include()]);
        }
        if request.has_hip || request.links() {
            installation.require_device_linker()?;
            own.extend(arguments!["--offload-arch=amdgcnspirv", "-nogpulib", "-B", installation.libexec()]);
        }
        if request.has_hip {
            own.extend(Self::language_flags(installation, request)?);
            if env::var_os("ROSEHIP_PRECOMPILE").is_none_or(|value| value != "0") {
                let flags = precompiled::flags(self, &own, &request.arguments);
                own.extend(flags.inspect_err(|why| log::info!("no precompiled prelude: {why:#}")).unwrap_or_default());
            }
        }
        if request.links() {
            own.extend(arguments!["--hip-link", "-no-hip-rt", "-L", installation.lib()]);
        }
        if request.links() && request.has_objects {
            own.extend(arguments!["-B", installation.libexec().join("quiet")]);
        }
        // Which of our flags a command uses depends on how far it goes, and `-Werror` must not trip over the rest.
        let mut all =
            [arguments!["--start-no-unused-arguments"], own, arguments!["--end-no-unused-arguments"]].concat();
        all.extend_from_slice(&request.arguments);
        if request.links() {
            all.extend(self.builtins(request)?);
        }
        if request.links_runtime() {
            all.extend(runtime_flags(&installation.lib())?);
        }
        Ok(all)
    }

    /// GCC 12's support library lacks the bfloat16 conversions that clang calls. `--rtlib` would also bring clang's
    /// start-up files, and with those, a program that gold links crashes when it throws.
    fn builtins(&self, request: &Request) -> Result<Vec<OsString>> {
        let target =
            request.arguments.iter().filter_map(|word| word.to_str()).rfind(|word| word.starts_with("--target="));
        let question: Vec<_> = target.into_iter().chain(["--rtlib=compiler-rt", "-print-libgcc-file-name"]).collect();
        let archive = self.ask(&question)?;
        // Debian has the archive only for the machine's own architecture.
        if target.is_some() && !PathBuf::from(&archive).exists() {
            return Ok(Vec::new());
        }
        Ok(arguments!["--start-no-unused-arguments", "-Xlinker", archive, "--end-no-unused-arguments"])
    }

    fn language_flags(installation: &Installation, request: &Request) -> Result<Vec<OsString>> {
        // Given a version, clang adds its wrappers that give <new> and <complex> to devices, and only for HIP sources.
        let version = format!("--hip-version={}", installation.hip_version()?);
        let mut flags = arguments!["-nogpuinc", version, "-include", installation.prelude()];
        // The device linker lowers printf itself, so it needs the plain call.
        flags.extend(arguments!["-Xarch_device", "-fno-builtin-printf"]);
        // Vtables then say where their slots start.
        flags.extend(arguments!["-Xclang", "-flto-unit"]);
        if request.buffered_printf {
            flags.extend(arguments!["-Xarch_device", "-D__ROSEHIP_BUFFERED_PRINTF__"]);
        }
        if request.warps.lanes() == 64 {
            // The prelude records the width in the bitcode, where the device linker reads it.
            flags.push("-D__AMDGCN_WAVEFRONT_SIZE=64".into());
        }
        Ok(flags)
    }

    /// `output` is the file that the arguments ask for.
    pub fn run(&self, arguments: &[OsString], output: Option<&Path>) -> Result<End> {
        match interrupt::run(Command::new(&self.program).args(arguments), output) {
            Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
                let mut file = tempfile::NamedTempFile::new().context("cannot make a response file")?;
                file.write_all(&response_file::join(arguments)).context("cannot write a response file")?;
                interrupt::run(Command::new(&self.program).arg(joined("@", file.path())), output)
            }
            ended => ended,
        }
        .with_context(|| self.cannot_run())
    }

    fn cannot_run(&self) -> String {
        format!("cannot run {} (install clang 22, or name it in ROSEHIP_CLANG)", self.program.display())
    }
}

/// Links the runtime, and records where it lies so that programs need no `LD_LIBRARY_PATH`.
fn runtime_flags(lib: &Path) -> Result<Vec<OsString>> {
    ensure!(
        !lib.as_os_str().as_bytes().contains(&b':'),
        "programs cannot load libraries from {}, whose path holds a colon: move Rosehip",
        lib.display()
    );
    Ok(arguments!["-lrosehip", "-Xlinker", "-rpath", "-Xlinker", lib])
}

fn joined(flag: &str, path: &Path) -> OsString {
    [flag.as_ref(), path.as_os_str()].into_iter().collect()
}
