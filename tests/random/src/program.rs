//! Builds a batch of kernels into one program, runs it, and compares its results with the evaluator's.

use crate::evaluate::{Evaluation, evaluate};
use crate::failure::{Failure, Symptom, compare};
use crate::print;
use crate::syntax::*;
use anyhow::{Context, Result, anyhow};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// `hipErrorNotSupported`, the documented answer to a forced form that a kernel does not have.
const REFUSED: i32 = 801;
/// `hipErrorAssert` and `hipErrorLaunchFailure`.
const TRAPPED: [i32; 2] = [710, 719];
const ANSWER_BYTES: usize = 4 + OUTPUTS * OUTPUT_BYTES;
/// For one kernel to be compiled, or to be built by a driver and run. Only a hang should reach it.
const TIME_FOR_KERNEL: Duration = Duration::from_secs(40);

pub struct Tools {
    /// The repository, for `scripts/on`, `spirv-val` and `host.h`.
    pub root: PathBuf,
    pub hipcc: PathBuf,
    pub flags: Vec<String>,
    /// The value of `ROSEHIP_CHECK`.
    pub checks: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub device: String,
    pub form: String,
}

pub enum Verdict {
    Right,
    Refused,
    Failed(Failure),
}

pub struct Program<'a> {
    tools: &'a Tools,
    kernels: &'a [Kernel],
    /// For each kernel and launch.
    expected: Vec<Vec<Evaluation>>,
    folder: TempDir,
}

pub fn source(kernels: &[Kernel]) -> String {
    let mut text = format!(
        "enum {{ INPUT_BYTES = {INPUT_BYTES}, INPUT_ORIGIN = {INPUT_ORIGIN}, OUTPUT_BYTES = {OUTPUT_BYTES}, \
         OUTPUT_ORIGIN = {OUTPUT_ORIGIN}, ZEROS_START = {}, ZEROS_END = {}, SIGNAL_FACTOR = {SIGNAL_FACTOR} }};\n\
         #include \"host.h\"\n",
        ZEROS.start, ZEROS.end
    );
    let mut table = String::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let name = format!("kernel{index}_seed{}", kernel.seed);
        text += &print::kernel(kernel, &name);
        table += &format!("(const void *){name}, ");
    }
    text + &format!("int main() {{\n  const void *kernels[] = {{{table}}};\n  return serve(kernels);\n}}\n")
}

/// The line that makes the program run a launch of the kernel with this index.
pub fn request(index: usize, kernel: &Kernel, launch: &Launch) -> String {
    let Launch { grid: [gx, gy, gz], block: [x, y, z], arguments: [n, small, edge, wide] } = launch;
    format!("{index} {gx} {gy} {gz} {x} {y} {z} {} {n} {small} {edge} {wide}\n", kernel.dynamic_shared_bytes())
}

/// Runs a command, and returns whether it succeeded and what it wrote to standard error.
fn finish(command: &mut Command, folder: &Path, limit: Duration) -> Result<(bool, String)> {
    let log = tempfile::NamedTempFile::new_in(folder)?;
    let mut child = command.stderr(log.reopen()?).spawn().with_context(|| format!("cannot start {command:?}"))?;
    let status = child.wait_timeout(limit)?;
    let mut messages = String::from_utf8_lossy(&fs::read(log.path())?).into_owned();
    match status {
        Some(status) if status.success() => return Ok((true, messages)),
        Some(status) => messages += &status.to_string(),
        None => {
            child.kill()?;
            child.wait()?;
            messages += "timed out";
        }
    }
    Ok((false, messages))
}

impl<'a> Program<'a> {
    /// Compiles the kernels, and validates every module that the compiler makes of them.
    pub fn build(tools: &'a Tools, kernels: &'a [Kernel]) -> Result<Result<Self, Failure>> {
        Self::build_like(tools, kernels, kernels)
    }

    /// The same, but the results that it expects are those of `models`.
    pub fn build_like(tools: &'a Tools, kernels: &'a [Kernel], models: &[Kernel]) -> Result<Result<Self, Failure>> {
        let folder = tempfile::tempdir()?;
        let (path, modules) = (folder.path(), folder.path().join("modules"));
        fs::create_dir(&modules)?;
        fs::write(path.join("kernels.hip"), source(kernels))?;
        let limit = TIME_FOR_KERNEL * (kernels.len() as u32 + 1);

        let mut hipcc = Command::new(&tools.hipcc);
        hipcc.args(["-O2", "-w", "kernels.hip", "-o", "kernels", "-I"]).arg(tools.root.join("tests/random"));
        hipcc.args((kernels[0].lanes == 64).then_some("-mwavefrontsize64")).args(&tools.flags);
        hipcc.env("ROSEHIP_DUMP_DIR", &modules).env("ROSEHIP_VERIFY", "1").current_dir(path);
        if let (false, detail) = finish(&mut hipcc, path, limit)? {
            return Ok(Err(Failure { symptom: Symptom::DoesNotCompile, launch: None, detail }));
        }

        if let Some(detail) = first_invalid(tools, &modules, limit)? {
            return Ok(Err(Failure { symptom: Symptom::InvalidModule, launch: None, detail }));
        }
        let evaluations = |kernel: &Kernel| {
            let evaluations = kernel.launches.iter().map(|launch| evaluate(kernel, launch));
            evaluations.collect::<Result<_, _>>().map_err(|fault| anyhow!("seed {}: {fault:?}", kernel.seed))
        };
        let expected = models.iter().map(evaluations).collect::<Result<_>>()?;
        Ok(Ok(Program { tools, kernels, expected, folder }))
    }

    /// The indices of a kernel's launches, less those that the form does not promise to finish.
    fn launches(&self, kernel: usize, setting: &Setting) -> Vec<usize> {
        let finishes =
            |&launch: &usize| setting.form != "portable" || !self.expected[kernel][launch].needs_resident_blocks;
        (0..self.expected[kernel].len()).filter(finishes).collect()
    }

    /// A verdict for each kernel. After a crash, the program starts again with the next one.
    pub fn run(&self, setting: &Setting) -> Result<Vec<Verdict>> {
        let mut verdicts = vec![];
        while verdicts.len() < self.kernels.len() {
            let first = verdicts.len();
            let (answers, messages) = self.start(setting, first)?;
            let mut answers = answers.chunks_exact(ANSWER_BYTES);
            for kernel in first..self.kernels.len() {
                let launches = self.launches(kernel, setting);
                let own: Vec<_> = answers.by_ref().take(launches.len()).collect();
                verdicts.push(self.judge(kernel, setting, &own, &messages));
                if own.len() < launches.len() {
                    break;
                }
            }
        }
        Ok(verdicts)
    }

    /// What all the launches write to standard error.
    pub fn messages(&self, setting: &Setting) -> Result<String> {
        Ok(self.start(setting, 0)?.1)
    }

    fn start(&self, setting: &Setting, first: usize) -> Result<(Vec<u8>, String)> {
        let work = tempfile::tempdir_in(&self.folder)?;
        let (input, output) = (work.path().join("requests"), work.path().join("answers"));
        let requests = self.kernels.iter().enumerate().skip(first).flat_map(|(index, kernel)| {
            self.launches(index, setting)
                .into_iter()
                .map(move |launch| request(index, kernel, &kernel.launches[launch]))
        });
        fs::write(&input, requests.collect::<String>())?;
        let mut command = Command::new(self.tools.root.join("scripts/on"));
        command.arg(&setting.device).arg(self.folder.path().join("kernels"));
        command.env("ROSEHIP_KERNEL_FORM", &setting.form).stdin(File::open(input)?).stdout(File::create(&output)?);
        command.env("ROSEHIP_CHECK", &self.tools.checks);
        // No kernel is seen twice, so the user's caches would only fill up.
        command.env("ROSEHIP_CACHE_DIR", "").env("POCL_CACHE_DIR", work.path()).env("ROSEHIP_VERIFY", "1");
        let limit = TIME_FOR_KERNEL * (self.kernels.len() - first + 1) as u32;
        let (_, messages) = finish(&mut command, work.path(), limit)?;
        Ok((fs::read(output)?, messages))
    }

    fn judge(&self, number: usize, setting: &Setting, answers: &[&[u8]], messages: &str) -> Verdict {
        let kernel = &self.kernels[number];
        let mut refusals = 0;
        for (position, launch) in self.launches(number, setting).into_iter().enumerate() {
            let failed = |symptom, detail| Verdict::Failed(Failure { symptom, launch: Some(launch), detail });
            let Some((status, outputs)) = answers.get(position).and_then(|answer| answer.split_first_chunk()) else {
                let unrelated = |line: &&str| line.contains("asks for the native form") || line.contains("assertion");
                let lines: Vec<_> = messages.lines().filter(|line| !unrelated(line)).collect();
                return failed(Symptom::CrashesOrHangs, lines.join("\n"));
            };
            match i32::from_ne_bytes(*status) {
                status if status == 0 || TRAPPED.contains(&status) => {
                    let outputs = std::array::from_fn(|at| &outputs[at * OUTPUT_BYTES..][..OUTPUT_BYTES]);
                    if let Some(difference) = compare(kernel, status != 0, outputs, &self.expected[number][launch]) {
                        return failed(Symptom::WrongResult, difference);
                    }
                }
                REFUSED if may_refuse(kernel, setting, messages) => refusals += 1,
                status => {
                    return failed(Symptom::LaunchFails, format!("{status}: {}", message_about(kernel, messages)));
                }
            }
        }
        if refusals > 0 { Verdict::Refused } else { Verdict::Right }
    }
}

/// What `spirv-val` says of the first module in a folder that is not valid.
fn first_invalid(tools: &Tools, folder: &Path, limit: Duration) -> Result<Option<String>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    anyhow::ensure!(!files.is_empty(), "there are no modules in ROSEHIP_DUMP_DIR");
    for module in files {
        let mut validator = Command::new(tools.root.join(".deps/spirv-tools/bin/spirv-val"));
        if let (false, detail) = finish(validator.arg(module), folder.parent().unwrap_or(folder), limit)? {
            return Ok(Some(detail));
        }
    }
    Ok(None)
}

/// The native form may refuse a kernel whose threads may meet, with a message that names it.
fn may_refuse(kernel: &Kernel, setting: &Setting, messages: &str) -> bool {
    let (message, may_meet) = (message_about(kernel, messages), kernel.uses_warps() || kernel.uses_barriers());
    setting.form == "native" && (may_meet || kernel.may_poll()) && message.contains("asks for the native form")
}

fn message_about<'a>(kernel: &Kernel, messages: &'a str) -> &'a str {
    let name = format!("_seed{}(", kernel.seed);
    messages.lines().find(|line| line.contains(&name) && line.contains("cannot run")).unwrap_or_default()
}
