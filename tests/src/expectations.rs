//! Tests that are known to fail. They still run, so that the list cannot outlive its reasons.

use crate::Test;
use anyhow::{Context, Result, bail, ensure};
use glob::Pattern;

/// Inverts each test that `list` names. A line of it is a pattern for test names, and then the reason.
pub fn apply(list: &str, tests: Vec<Test>) -> Result<Vec<Test>> {
    let mut entries = Vec::new();
    for line in list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (pattern, reason) = line.split_once(' ').with_context(|| format!("{line} has no reason"))?;
        let pattern = Pattern::new(pattern)?;
        ensure!(tests.iter().any(|test| pattern.matches(&test.name)), "{pattern} names no test");
        entries.push((pattern, reason.trim()));
    }
    let invert = |test: Test| match entries.iter().find(|(pattern, _)| pattern.matches(&test.name)) {
        None => test,
        Some(&(_, reason)) => {
            let reason = reason.to_owned();
            Test::new(format!("{} (expected to fail)", test.name), move || match (test.run)() {
                Ok(()) => bail!("this passes, but expected-failures.txt says: {reason}"),
                Err(_) => Ok(()),
            })
        }
    };
    Ok(tests.into_iter().map(invert).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<Test> {
        let test = |name: &str, passes: bool| Test::new(name.into(), move || if passes { Ok(()) } else { bail!("no") });
        vec![test("a::x", true), test("a::y", false), test("b::x", true), test("b::y", false)]
    }

    #[test]
    fn listed_tests_must_fail() {
        let results = apply("# Comment\na::* why\n", sample()).unwrap().into_iter().map(|test| (test.run)().is_ok());
        assert_eq!(results.collect::<Vec<_>>(), [false, true, true, false]);
    }

    #[test]
    fn an_entry_needs_a_test_and_a_reason() {
        assert!(apply("c::x why", sample()).is_err());
        assert!(apply("a::x", sample()).is_err());
    }
}
