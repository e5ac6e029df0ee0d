//! Self-checking HIP programs: each is built once, and then run on every device.

use crate::devices::{DEVICES, Device};
use crate::directives::{self, Build, Exit};
use crate::workspace::{COMPLAINTS, Run, Workspace, prefix, repository};
use crate::{Test, gpu_compiler};
use anyhow::{Context, Result, anyhow, ensure};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const FOLDERS: [&str; 10] = [
    "tests/thrust",
    "tests/libraries",
    "tests/rand",
    "tests/cases",
    "tests/compiler",
    "tests/device",
    "tests/checks",
    "tests/runtime",
    "tests/driver",
    "samples",
];
const SIGABRT: i32 = 6;

struct Program {
    name: String,
    source: PathBuf,
    build: Build,
    folder: PathBuf,
    built: OnceLock<Result<Workspace>>,
}

/// A test for each build, and then one for each run, so that no thread waits for another's build.
pub fn discover(scratch: &Path) -> Result<Vec<Test>> {
    let (mut builds, mut runs) = (Vec::new(), Vec::new());
    for program in programs(scratch)?.into_iter().map(Arc::new) {
        let shared = program.clone();
        builds.push(Test::new(format!("{}::build", program.name), move || shared.check_build()));
        if !program.build.errors.is_empty() {
            continue;
        }
        for Device { name: device, forms, .. } in DEVICES.iter().filter(|device| program.runs_on(device)) {
            let forms = program.build.forms.iter().filter(|form| forms.contains(&&form[..]));
            for form in [None].into_iter().chain(forms.cloned().map(Some)) {
                let suffix = form.as_ref().map_or(String::new(), |form| format!(".{form}"));
                let shared = program.clone();
                runs.push(Test::new(format!("{}::{device}{suffix}", program.name), move || shared.run(device, form)));
            }
        }
        runs.push(Test::new(format!("{}::ocloc", program.name), move || gpu_compiler::check(program.built()?)));
    }
    builds.append(&mut runs);
    Ok(builds)
}

fn programs(scratch: &Path) -> Result<Vec<Program>> {
    let root = glob::Pattern::escape(&repository().to_string_lossy());
    let mut programs = Vec::new();
    for folder in FOLDERS {
        for source in glob::glob(&format!("{root}/{folder}/*.hip"))? {
            let source = source?;
            let stem = source.file_stem().unwrap_or_default().display();
            let text = fs::read(&source)?;
            for build in directives::parse(&String::from_utf8_lossy(&text)).context(source.display().to_string())? {
                let name = format!("{}/{stem}{}", folder.trim_start_matches("tests/"), build.suffix);
                let folder = scratch.join(&name);
                programs.push(Program { name, source: source.clone(), build, folder, built: OnceLock::new() });
            }
        }
    }
    Ok(programs)
}

impl Program {
    fn runs_on(&self, device: &Device) -> bool {
        device.runs(&self.name) && self.build.device.as_ref().is_none_or(|only| only == device.name)
    }

    fn substitute(&self, word: &str) -> String {
        let places = [
            ("{dir}", self.source.parent().unwrap_or(&self.source)),
            ("{work}", &self.folder),
            ("{prefix}", &prefix()),
            ("{hipcc}", &prefix().join("bin/hipcc")),
            ("{deps}", &repository().join(".deps")),
        ];
        places.iter().fold(word.to_owned(), |word, (name, path)| word.replace(name, &path.to_string_lossy()))
    }

    fn substitute_all(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.substitute(word)).collect()
    }

    fn compile(&self) -> Result<Workspace> {
        let workspace = Workspace::create(self.folder.clone())?;
        for command in &self.build.before {
            let command = self.substitute_all(command);
            workspace.tool(&command[0]).args(&command[1..]).succeed()?;
        }
        let mut hipcc = workspace.hipcc();
        hipcc.arg("-O2").arg(&self.source).args(self.substitute_all(&self.build.flags)).args(["-o", "program"]);
        if self.build.errors.is_empty() {
            hipcc.succeed()?;
            return Ok(workspace);
        }
        let outcome = hipcc.fail()?;
        for error in &self.build.errors {
            outcome.expect_stderr(error)?;
        }
        let crashed = ["panicked at", "due to signal", "Stack dump"].iter().any(|sign| outcome.stderr.contains(sign));
        ensure!(!crashed, "the compiler crashed: {outcome}");
        Ok(workspace)
    }

    fn workspace(&self) -> Result<&Workspace, &anyhow::Error> {
        self.built.get_or_init(|| self.compile()).as_ref()
    }

    fn check_build(&self) -> Result<()> {
        self.workspace().map_err(|error| anyhow!("{error:#}"))?.validate_modules().map(drop)
    }

    fn built(&self) -> Result<&Workspace> {
        self.workspace().map_err(|error| anyhow!("the build failed: {:.1500}", error.to_string()))
    }

    fn run(&self, device: &str, form: Option<String>) -> Result<()> {
        let workspace = self.built()?;
        // Through `env`, so that a program's own settings override those that choose the device.
        let mut command = workspace.on(device, self.build.seconds, "env");
        // Both CPU drivers accept much that is not valid.
        let launched = Workspace::create(workspace.path(format!("{device}-{}", form.as_deref().unwrap_or("default"))))?;
        launched.keep_modules_of(&mut command);
        command.args(form.map(|form| format!("ROSEHIP_KERNEL_FORM={form}")));
        command.args(self.build.environment.iter().map(|(name, value)| format!("{name}={}", self.substitute(value))));
        let outcome = command.arg("./program").args(self.substitute_all(&self.build.arguments)).finish()?;
        let as_expected = match self.build.exit {
            Exit::Success => outcome.status.success(),
            Exit::Code(code) => outcome.status.code() == Some(code),
            Exit::Abort => outcome.status.signal() == Some(SIGABRT),
        };
        ensure!(as_expected, "expected {:?}, got {outcome}", self.build.exit);
        let misused = COMPLAINTS.iter().any(|text| outcome.stderr.contains(text) || outcome.stdout.contains(text));
        ensure!(!misused, "the driver was misused: {outcome}");
        for text in &self.build.stdout {
            outcome.expect_stdout(text)?;
        }
        for text in &self.build.stderr {
            outcome.expect_stderr(text)?;
        }
        launched.validate_modules().map(drop)
    }
}
