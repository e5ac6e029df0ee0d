//! The kit's one command. It runs each item on each device, and writes one report.

use anyhow::{Context, Result};
use rosehip_kit::{Item, LIST, digest};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};
use tempfile::TempDir;
use wait_timeout::ChildExt;

const USAGE: &str = "usage: run [START...]
Tests each device, and writes rosehip-report.txt in the current folder.
  START  runs only the items whose names start so, such as cases/ or self-test/atomics";
const REPORT: &str = "rosehip-report.txt";
const MOST_LINES: usize = 8;
const SIGABRT: i32 = 6;

struct Kit {
    folder: PathBuf,
    work: TempDir,
    report: File,
}

struct Outcome {
    /// There is none if time ran out.
    status: Option<ExitStatus>,
    stdout: Vec<u8>,
    stderr: String,
}

enum Verdict {
    Pass,
    NotOffered,
    Fail(String),
}

impl Kit {
    fn say(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.report, "{text}").and(writeln!(io::stdout(), "{text}"))
    }

    /// `device` is its entry in `HIP_VISIBLE_DEVICES`.
    fn run(&self, item: &Item, device: Option<&str>) -> Result<Outcome> {
        let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| self.work.path().join(name));
        fs::write(&stdin, &item.stdin)?;
        let others = std::env::var_os("LD_LIBRARY_PATH");
        let libraries = [self.folder.join("lib")].into_iter().chain(others.iter().flat_map(std::env::split_paths));
        let mut command = Command::new(self.folder.join(&item.program));
        command.args(&item.arguments).current_dir(&self.work).env("LD_LIBRARY_PATH", std::env::join_paths(libraries)?);
        command.env("ROSEHIP_CACHE_DIR", self.work.path().join("cache")).envs(item.environment.clone());
        command.envs(device.map(|device| ("HIP_VISIBLE_DEVICES", device)));
        command.stdin(File::open(stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut child = command.spawn().with_context(|| format!("cannot run {}", item.program))?;
        let status = child.wait_timeout(Duration::from_secs(item.seconds.into()))?;
        if status.is_none() {
            // A process that is stuck in a GPU's kernel driver may never end, so nothing waits for it.
            child.kill()?;
        }
        Ok(Outcome { status, stdout: fs::read(stdout)?, stderr: String::from_utf8_lossy(&fs::read(stderr)?).into() })
    }

    /// `description` is what `hipInfo` says of the device. Gives how many items failed.
    fn test(&mut self, items: &[Item], device: &str, description: &str) -> Result<usize> {
        let started = Instant::now();
        let has = |(name, value): &(String, String)| {
            description.lines().any(|line| line.trim().strip_prefix(name).is_some_and(|rest| rest.trim() == value))
        };
        let mut failures = 0;
        for item in items {
            let outcome = self.run(item, Some(device))?;
            let stdout = if item.digest.is_some() { "".into() } else { String::from_utf8_lossy(&outcome.stdout) };
            let mut detail = String::new();
            let verdict = match (judge(item, &outcome), item.excuse.as_ref().filter(|excuse| has(&excuse.property))) {
                (Verdict::Pass, _) if item.measures => stdout.trim().into(),
                (Verdict::Pass, _) => "pass".into(),
                (Verdict::NotOffered, _) => "not offered".into(),
                (Verdict::Fail(why), Some(excuse)) => format!("{why}, as expected: {}", excuse.reason),
                (Verdict::Fail(why), None) => {
                    failures += 1;
                    let lines = stdout.lines().take(MOST_LINES).chain(outcome.stderr.lines().take(MOST_LINES));
                    detail = lines.map(|line| format!("\n    {line:.300}")).collect();
                    format!("FAIL: {why}")
                }
            };
            self.say(&format!("  {:<48}{verdict}{detail}", item.name))?;
        }
        self.say(&format!("{failures} of {} failed, in {} s", items.len(), started.elapsed().as_secs()))?;
        Ok(failures)
    }
}

fn judge(item: &Item, outcome: &Outcome) -> Verdict {
    let Some(status) = outcome.status else { return Verdict::Fail(format!("not done in {} s", item.seconds)) };
    let stdout = String::from_utf8_lossy(&outcome.stdout);
    let lacking = |texts: &[String], output: &str| texts.iter().find(|text| !output.contains(*text)).cloned();
    if status.code().is_some() && status.code() == item.not_offered {
        Verdict::NotOffered
    } else if status.code() != item.exit_code || status.signal().is_some_and(|signal| signal != SIGABRT) {
        Verdict::Fail(status.to_string())
    } else if let Some(text) = lacking(&item.stdout, &stdout).or(lacking(&item.stderr, &outcome.stderr)) {
        Verdict::Fail(format!("its output lacks {text:?}"))
    } else if item.digest.as_ref().is_some_and(|wanted| *wanted != digest(&outcome.stdout)) {
        Verdict::Fail("wrong result".into())
    } else {
        Verdict::Pass
    }
}

fn main() -> Result<ExitCode> {
    let starts: Vec<_> = std::env::args().skip(1).collect();
    let folder = std::env::current_exe()?.parent().map(Path::to_owned).context("the kit has no folder")?;
    let mut items: Vec<Item> = serde_json::from_slice(&fs::read(folder.join(LIST)).context(LIST)?)?;
    items.retain(|item| starts.is_empty() || starts.iter().any(|start| item.name.starts_with(start)));
    if items.is_empty() {
        eprintln!("{USAGE}");
        return Ok(ExitCode::from(2));
    }
    let report = File::create(REPORT).with_context(|| format!("cannot write {REPORT}"))?;
    let mut kit = Kit { folder, work: tempfile::tempdir()?, report };
    let linux = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let (version, machine) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    kit.say(&format!("kit of Rosehip {version}, on {machine} with Linux {}", linux.trim()))?;

    let found = kit.run(&Item { program: "bin/hipInfo".into(), seconds: 60, ..Item::default() }, None)?;
    let text = format!("\n{}", String::from_utf8_lossy(&found.stdout));
    kit.say(format!("{text}{}", found.stderr).trim())?;
    // The user's own list may have hidden some, and then numbers the rest anew.
    let visible = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"].into_iter().find_map(|name| std::env::var(name).ok());
    let mut failures = usize::from(!found.status.is_some_and(|status| status.success()));
    for (index, description) in text.split("\ndevice ").skip(1).enumerate() {
        kit.say(&format!("results for device {}", description.lines().next().unwrap_or_default()))?;
        let entry = visible.as_ref().and_then(|list| list.split(',').nth(index));
        failures += kit.test(&items, &entry.map_or(index.to_string(), String::from), description)?;
    }
    println!("The report is in {REPORT}.");
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
