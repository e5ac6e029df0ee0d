//! The `// WORD: value` lines by which a program says how it is built and run.

use crate::devices::{DEVICES, Device};
use crate::workspace::RUN_SECONDS;
use anyhow::{Context, Result, bail, ensure};

/// The libraries that are installed with Rosehip, and so need no flag.
pub const BUNDLED_ROCM: &str = "7.2";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Exit {
    #[default]
    Success,
    Code(i32),
    Abort,
}

/// One way to build and run a program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// What tells this build from the program's others, such as `.debug.rocm-6.4`.
    pub suffix: String,
    pub before: Vec<Vec<String>>,
    pub flags: Vec<String>,
    /// If there are any, the build must fail with each of them.
    pub errors: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub arguments: Vec<String>,
    /// The only device that it runs on.
    pub device: Option<String>,
    pub forms: Vec<String>,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
    pub exit: Exit,
    pub seconds: u32,
    rocm: Vec<String>,
}

/// Directives before the first `BUILD` apply to every build, and later ones to the build above them.
pub fn parse(source: &str) -> Result<Vec<Build>> {
    let mut common = Build { seconds: RUN_SECONDS, ..Build::default() };
    let mut builds = Vec::new();
    for (index, line) in source.lines().enumerate() {
        let Some((word, value)) = line.strip_prefix("// ").and_then(|rest| rest.split_once(':')) else { continue };
        if word == "BUILD" {
            builds.push(common.clone());
        }
        let build = builds.last_mut().unwrap_or(&mut common);
        build.apply(word, value.trim()).with_context(|| format!("line {}", index + 1))?;
    }
    if builds.is_empty() {
        builds.push(common);
    }
    Ok(builds.into_iter().flat_map(Build::for_each_rocm).collect())
}

impl Build {
    fn apply(&mut self, word: &str, value: &str) -> Result<()> {
        let words = || shlex::split(value).filter(|words| !words.is_empty()).context("the value is empty or unclosed");
        match word {
            "BUILD" => {
                let mut words = words()?;
                self.suffix = format!(".{}", words.remove(0));
                self.flags.extend(words);
            }
            "BEFORE" => self.before.push(words()?),
            "FLAGS" => self.flags.extend(words()?),
            "ROCM" => self.rocm.extend(words()?),
            "ERROR" => self.errors.push(value.to_owned()),
            "ENV" => {
                for setting in words()? {
                    let (name, value) = setting.split_once('=').context("ENV takes NAME=value")?;
                    self.environment.push((name.to_owned(), value.to_owned()));
                }
            }
            "ARGS" => self.arguments.extend(words()?),
            "DEVICE" => {
                ensure!(Device::named(value).is_some(), "there is no device {value}");
                self.device = Some(value.to_owned());
            }
            "FORMS" => {
                for form in words()? {
                    ensure!(DEVICES.iter().any(|device| device.forms.contains(&&form[..])), "there is no form {form}");
                    self.forms.push(form);
                }
            }
            "STDOUT" => self.stdout.push(value.to_owned()),
            "STDERR" => self.stderr.push(value.to_owned()),
            "EXIT" if value == "abort" => self.exit = Exit::Abort,
            "EXIT" => self.exit = Exit::Code(value.parse()?),
            "TIMEOUT" => self.seconds = value.parse()?,
            // A misspelt directive would otherwise check nothing.
            _ if word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_uppercase()) => bail!("no directive {word}"),
            _ => {}
        }
        Ok(())
    }

    fn for_each_rocm(self) -> Vec<Self> {
        if self.rocm.is_empty() {
            return vec![self];
        }
        let against = |version| {
            let mut build = self.clone();
            build.suffix += &format!(".rocm-{version}");
            if version != BUNDLED_ROCM {
                build.flags.extend(["-isystem".to_owned(), format!("{{deps}}/rocm-{version}/include")]);
            }
            build
        };
        self.rocm.iter().map(against).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_belongs_to_the_build_above_it() {
        let builds =
            parse("// FLAGS: '-DA=1 2'\n// BUILD: a -g\n// ERROR: it's bad\n// BUILD: b\n// ROCM: 5 6").unwrap();
        assert_eq!(builds.iter().map(|build| &build.suffix).collect::<Vec<_>>(), [".a", ".b.rocm-5", ".b.rocm-6"]);
        assert_eq!(builds[0].flags, ["-DA=1 2", "-g"]);
        assert_eq!(builds[0].errors, ["it's bad"]);
        assert_eq!(builds[2].flags, ["-DA=1 2", "-isystem", "{deps}/rocm-6/include"]);
        assert!(builds[2].errors.is_empty());
    }

    #[test]
    fn a_misspelt_directive_is_refused_and_prose_is_not() {
        assert!(parse("// STDOUTT: x").is_err());
        assert!(parse("// FORMS: natvie").is_err());
        assert_eq!(parse("// Note: x").unwrap().len(), 1);
    }
}
