//! A short conformance set, for owners of hardware that the project has never run on.
//!
//! The checks are a HIP program, which is installed with this one. Each item runs in its own process, so that a
//! driver which crashes or hangs spoils only one line of the report.

use rosehip_core::runtime::Runtime;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// From the folder that holds `hipInfo`.
const PROGRAM: &str = "../libexec/rosehip/self-test";
/// The exit codes of the program.
const WRONG_RESULT: i32 = 10;
const CALL_FAILED: i32 = 11;
const NOT_OFFERED: i32 = 12;
/// Only a hang should reach this, even where a slow board builds the kernels.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const MOST_LINES: usize = 12;

/// Runs a command, and returns how it ended, unless time ran out, and all that it wrote.
fn run(command: &mut Command, folder: &Path) -> io::Result<(Option<ExitStatus>, String)> {
    let path = folder.join("output");
    let output = File::create(&path)?;
    let mut child =
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn().map_err(|error| {
            io::Error::new(error.kind(), format!("cannot run {}: {error}", command.get_program().display()))
        })?;
    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            None if started.elapsed() < TIME_LIMIT => std::thread::sleep(Duration::from_millis(10)),
            status => break status,
        }
    };
    if status.is_none() {
        // A process that is stuck in a GPU's kernel driver may never end, so nothing waits for it.
        child.kill()?;
    }
    Ok((status, String::from_utf8_lossy(&fs::read(path)?).into_owned()))
}

fn must_succeed(command: &mut Command, folder: &Path) -> io::Result<String> {
    match run(command, folder)? {
        (Some(status), output) if status.success() => Ok(output),
        (_, output) => Err(io::Error::other(format!("{} failed:\n{output}", command.get_program().display()))),
    }
}

/// Writes the results for each device, and returns how many items failed.
pub fn report(out: &mut impl Write, runtime: &Runtime) -> io::Result<usize> {
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let (version, machine) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    writeln!(out, "self-test of Rosehip {version}, on {machine} with Linux {}", kernel.trim())?;
    let folder = tempfile::Builder::new().prefix("rosehip-self-test").tempdir()?;
    let folder = folder.path();
    let program = std::env::current_exe()?.with_file_name(PROGRAM);
    let items = must_succeed(&mut Command::new(&program), folder)?;

    let mut failures = 0;
    for device in &runtime.devices {
        writeln!(out, "results for device {}: {}", device.index, device.properties().name)?;
        for item in items.lines() {
            let mut command = Command::new(&program);
            command.args([&device.index.to_string(), item]).env("ROSEHIP_CACHE_DIR", folder.join("cache"));
            let (status, output) = run(&mut command, folder)?;
            let verdict = match status.map(|status| (status.code(), status)) {
                Some((Some(0), _)) => Ok("pass"),
                Some((Some(NOT_OFFERED), _)) => Ok("not offered"),
                Some((Some(WRONG_RESULT), _)) => Err("wrong result".into()),
                Some((Some(CALL_FAILED), _)) => Err("a call failed".into()),
                Some((_, status)) => Err(status.to_string()),
                None => Err("time ran out".into()),
            };
            failures += usize::from(verdict.is_err());
            writeln!(out, "  {item:<21}{}", verdict.map_or_else(|why| format!("FAIL: {why}"), String::from))?;
            output.lines().take(MOST_LINES).try_for_each(|line| writeln!(out, "    {line}"))?;
        }
    }
    writeln!(out, "{failures} failed")?;
    Ok(failures)
}
