//! Runs every test that needs the staged tree.

#[path = "../driver/mod.rs"]
mod driver;

use anyhow::{Context, Result, ensure};
use glob::Pattern;
use libtest_mimic::{Arguments, Trial};
use rosehip_tests::workspace::{prefix, repository};
use rosehip_tests::{expectations, program};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

fn main() -> Result<ExitCode> {
    let arguments = Arguments::from_args();
    ensure!(arguments.list || prefix().join("bin/hipcc").exists(), "Rosehip is not built: run `make test`");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut tests = program::discover(scratch)?;
    tests.extend(driver::tests(scratch));

    let list = repository().join("tests/expected-failures.txt");
    let tests = expectations::apply(&fs::read_to_string(&list)?, tests).context(list.display().to_string())?;
    let long = fs::read_to_string(repository().join("tests/long.txt"))?;
    let patterns = |lines: Vec<&str>| lines.into_iter().map(Pattern::new).collect::<Result<Vec<_>, _>>();
    let spared = patterns(long.lines().filter_map(|line| line.strip_prefix("but ")).collect())?;
    let long = patterns(long.lines().filter(|line| !line.starts_with('#') && !line.starts_with("but ")).collect())?;
    let times = Arc::new(File::create(scratch.join("seconds.txt"))?);
    let trials = tests.into_iter().map(|test| {
        let is_among = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(&test.name));
        let (is_long, times) = (is_among(&long) && !is_among(&spared), times.clone());
        let trial = Trial::test(test.name.clone(), move || {
            let (started, result) = (Instant::now(), (test.run)());
            (&*times).write_all(format!("{:.1} {}\n", started.elapsed().as_secs_f32(), test.name).as_bytes())?;
            Ok(result.map_err(|error| format!("{error:#}"))?)
        });
        trial.with_ignored_flag(is_long)
    });
    Ok(libtest_mimic::run(&arguments, trials.collect()).exit_code())
}
