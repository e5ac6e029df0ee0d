//! Tests that are known to fail. They still run, so that the list cannot outlive its reasons.

use crate::Test;
use anyhow::{Context, Result, bail, ensure};
use glob::Pattern;

#[derive(Clone)]
struct Entry {
    pattern: Pattern,
    /// What the failure must say, so that no other can pass for it.
    text: String,
    reason: String,
}

/// Inverts each test that `list` names. A line of it is a pattern for test names, the text in quotes, and the reason.
pub fn apply(list: &str, tests: Vec<Test>) -> Result<Vec<Test>> {
    let mut entries = Vec::new();
    for line in list.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (pattern, rest) = line.split_once(" \"").with_context(|| format!("{line} has no text in quotes"))?;
        let (text, reason) = rest.split_once("\" ").with_context(|| format!("{line} has no reason"))?;
        let pattern = Pattern::new(pattern)?;
        ensure!(!text.trim().is_empty(), "{pattern} has an empty text");
        ensure!(tests.iter().any(|test| pattern.matches(&test.name)), "{pattern} names no test");
        entries.push(Entry { pattern, text: text.into(), reason: reason.into() });
    }
    let invert = |test: Test| match entries.iter().find(|entry| entry.pattern.matches(&test.name)).cloned() {
        None => test,
        Some(Entry { text, reason, .. }) => {
            Test::new(format!("{} (expected to fail)", test.name), move || match (test.run)() {
                Ok(()) => bail!("this passes, but expected-failures.txt says: {reason}"),
                Err(error) if format!("{error:#}").contains(&text) => Ok(()),
                Err(error) => Err(error.context(format!("this was expected to fail with {text:?}"))),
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

    fn outcomes(list: &str) -> Vec<bool> {
        apply(list, sample()).unwrap().into_iter().map(|test| (test.run)().is_ok()).collect()
    }

    #[test]
    fn listed_tests_must_fail() {
        assert_eq!(outcomes("# Comment\na::* \"no\" why\n"), [false, true, true, false]);
    }

    #[test]
    fn another_failure_does_not_count() {
        assert_eq!(outcomes("a::y \"refused\" why"), [true, false, true, false]);
    }

    #[test]
    fn an_entry_needs_a_test_a_text_and_a_reason() {
        for line in ["c::x \"no\" why", "a::x why", "a::x \"\" why", "a::x \"no\""] {
            assert!(apply(line, sample()).is_err(), "{line}");
        }
    }
}
