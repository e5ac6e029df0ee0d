//! A test's own folder, and the commands that run in it.

use anyhow::{Context, Result, bail, ensure};
use rosehip_image::spirv::has_capability;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fmt, fs};

/// What a test driver or a validation layer causes to be said of a misuse. No run may say it, however it ends.
pub const COMPLAINTS: &[&str] = &["ZE_RESULT_ERROR", "test driver:", "Validation Error", "Validation Warning"];
pub const RUN_SECONDS: u32 = 120;
const BUILD_SECONDS: u32 = 900;
/// The exit code of `timeout` when time runs out.
const TIMED_OUT: i32 = 124;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests lie inside the repository")
}

/// The installation under test.
pub fn prefix() -> PathBuf {
    env::var_os("ROSEHIP_PREFIX").map_or_else(|| repository().join("build"), PathBuf::from)
}

pub struct Workspace {
    folder: PathBuf,
}

impl Workspace {
    /// Empties `folder`. It stays after the test, so that a failure can be examined.
    pub fn create(folder: PathBuf) -> Result<Self> {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("modules"))?;
        Ok(Self { folder })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// A command that builds something. The modules that it makes are kept for [`Self::validate_modules`].
    pub fn tool(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.limited(BUILD_SECONDS, program);
        self.keep_modules_of(&mut command);
        command
    }

    pub fn keep_modules_of(&self, command: &mut Command) {
        command.env("ROSEHIP_DUMP_DIR", self.path("modules")).env("ROSEHIP_VERIFY", "1");
    }

    pub fn hipcc(&self) -> Command {
        self.tool(prefix().join("bin/hipcc"))
    }

    /// A command that sees one driver, and caches that no other test has filled.
    pub fn on(&self, device: &str, seconds: u32, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.limited(seconds, repository().join("scripts/on"));
        let cache = self.path("cache").join(device);
        command.arg(device).arg(program);
        command.env("ROSEHIP_CACHE_DIR", cache.join("rosehip")).env("POCL_CACHE_DIR", cache.join("pocl"));
        command
    }

    fn limited(&self, seconds: u32, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("timeout");
        command.arg("--kill-after=5").arg(seconds.to_string()).arg(program);
        command.current_dir(&self.folder).stdin(Stdio::null());
        // Cargo sets the first, and programs must find the runtime without it. The others come from an outer make.
        for variable in ["LD_LIBRARY_PATH", "MAKEFLAGS", "MAKELEVEL"] {
            command.env_remove(variable);
        }
        command
    }

    /// The SPIR-V modules that have been built here.
    pub fn modules(&self) -> Result<Vec<PathBuf>> {
        let files = fs::read_dir(self.path("modules"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        Ok(files.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "spv")).collect())
    }

    /// Runs `spirv-val` on every module built here, and returns how many there are.
    pub fn validate_modules(&self) -> Result<usize> {
        let (validator, modules) = (repository().join(".deps/spirv-tools/bin/spirv-val"), self.modules()?);
        for module in &modules {
            let code = fs::read(module)?;
            // It does not know that this allows vectors of over 16. Only dot products for AVX-512 use them.
            if has_capability(&code, spirv::Capability::VectorAnyINTEL as u32) {
                continue;
            }
            let is_shader = has_capability(&code, spirv::Capability::Shader as u32);
            self.tool(&validator)
                .args(["--target-env", if is_shader { "vulkan1.2" } else { "spv1.3" }])
                .arg(module)
                .succeed()?;
        }
        Ok(modules.len())
    }
}

/// How a command ended.
pub struct Outcome {
    command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn expect_stdout(&self, text: &str) -> Result<&Self> {
        ensure!(self.stdout.contains(text), "stdout lacks {text:?}: {self}");
        Ok(self)
    }

    pub fn expect_stderr(&self, text: &str) -> Result<&Self> {
        ensure!(self.stderr.contains(text), "stderr lacks {text:?}: {self}");
        Ok(self)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{:.2000}\n{:.8000}{:.8000}", self.status, self.command, self.stdout, self.stderr)
    }
}

pub trait Run {
    /// Runs to the end, however that comes, unless time runs out.
    fn finish(&mut self) -> Result<Outcome>;

    fn succeed(&mut self) -> Result<Outcome> {
        let outcome = self.finish()?;
        ensure!(outcome.status.success(), "{outcome}");
        Ok(outcome)
    }

    fn fail(&mut self) -> Result<Outcome> {
        let outcome = self.finish()?;
        ensure!(!outcome.status.success(), "this should have failed: {outcome}");
        Ok(outcome)
    }
}

impl Run for Command {
    fn finish(&mut self) -> Result<Outcome> {
        let output = self.output().with_context(|| format!("cannot run {self:?}"))?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        let outcome = Outcome { command: format!("{self:?}"), status: output.status, stdout, stderr };
        if outcome.status.code() == Some(TIMED_OUT) {
            bail!("time ran out: {outcome}");
        }
        Ok(outcome)
    }
}
