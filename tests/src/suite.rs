//! Runs every test that needs the staged tree.

#[path = "../driver/mod.rs"]
mod driver;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use rosehip_tests::workspace::{prefix, repository};
use rosehip_tests::{expectations, program};
use std::fs;
use std::path::Path;
use std::process::ExitCode;

/// How the names start of tests that have their own make target, and so run only with `--ignored`.
const APART: &[&str] = &["driver/backends::dry_"];

fn main() -> Result<ExitCode> {
    let arguments = Arguments::from_args();
    ensure!(arguments.list || prefix().join("bin/hipcc").exists(), "Rosehip is not built: run `make test`");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut tests = program::discover(scratch)?;
    tests.extend(driver::tests(scratch));

    let list = repository().join("tests/expected-failures.txt");
    let tests = expectations::apply(&fs::read_to_string(&list)?, tests).context(list.display().to_string())?;
    let trials = tests.into_iter().map(|test| {
        let is_apart = APART.iter().any(|start| test.name.starts_with(start));
        Trial::test(test.name, || Ok((test.run)().map_err(|e| format!("{e:#}"))?)).with_ignored_flag(is_apart)
    });
    Ok(libtest_mimic::run(&arguments, trials.collect()).exit_code())
}
