//! Builds the programs of a kit, and packs them with the staged runtime. The argument is the archive's name.

use anyhow::{Context, Result};
use rosehip_kit::{Excuse, Item, LIST, digest};
use rosehip_tests::directives::{self, BUNDLED_ROCM, Exit};
use rosehip_tests::workspace::{Run, prefix, repository};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FOLDER: &str = "rosehip-gpu-kit";
const SEEDS: &str = "0..40";
const SELF_TEST: &str = "libexec/rosehip/self-test";
/// The self-test's exit code.
const NOT_OFFERED: i32 = 12;
/// Only a hang should reach this, unless a program's source asks for longer.
const SECONDS: u32 = 60;
/// A measurement repeats its work, and a slow device takes seconds for one sort.
const MEASURING_SECONDS: u32 = 180;

/// The runtime's other tests must be told which driver they are on, or need more than the kit carries.
const RUNTIME_TESTS: [&str; 6] = ["copies", "event_times", "fault_waits", "streams", "texture_references", "threads"];

/// An item's name, the line of `hipInfo`'s that excuses its failure, and why.
const EXCUSES: [(&str, [&str; 2], &str); 2] = [
    ("cases/clock_times_section", ["clock", "only a counter"], "the device has no clock"),
    ("cases/grid_barrier_plain", ["kind", "CPU"], "its 64 blocks must all run at once"),
];

struct Packer {
    kit: PathBuf,
    items: Vec<Item>,
}

fn item(name: String, program: &str) -> Item {
    Item { name, program: program.into(), seconds: SECONDS, exit_code: Some(0), ..Item::default() }
}

impl Packer {
    fn copy(&self, from: &Path, to: &str) -> Result<()> {
        let to = self.kit.join(to);
        fs::create_dir_all(to.parent().context("a file has a folder")?)?;
        Command::new("llvm-strip-22").arg(from).arg("-o").arg(to).succeed().map(drop)
    }

    /// Gives the program's place in the kit.
    fn build(&self, source: &Path, name: &str, flags: &[String]) -> Result<String> {
        println!("building {name}");
        let program = format!("programs/{}", name.replace('/', "-"));
        let mut hipcc = Command::new(prefix().join("bin/hipcc"));
        hipcc.args(["-O2", "-s", "-w"]).arg(source).args(flags).arg("-o").arg(self.kit.join(&program)).succeed()?;
        Ok(program)
    }

    /// A program that lists its items when it is given no argument. Any others come before the item's name.
    fn add_listed(&mut self, group: &str, template: &Item) -> Result<()> {
        let names = Command::new(self.kit.join(&template.program)).succeed()?.stdout;
        self.items.extend(names.lines().map(|name| Item {
            name: format!("{group}/{name}"),
            arguments: [&template.arguments[..], &[name.into()]].concat(),
            ..template.clone()
        }));
        Ok(())
    }

    /// The first build of each of a folder's `wanted` programs, as its directives say, if that suits any device.
    fn add_tests(&mut self, folder: &str, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let sources = fs::read_dir(repository().join("tests").join(folder))?.map(|entry| Ok(entry?.path()));
        let mut sources = sources.collect::<Result<Vec<_>>>()?;
        sources.retain(|source| source.extension().is_some_and(|extension| extension == "hip"));
        sources.sort();
        for source in sources {
            let stem = source.file_stem().unwrap_or_default().to_string_lossy();
            let bytes = fs::read(&source)?;
            let text = String::from_utf8_lossy(&bytes);
            // hipRTC needs the compiler, which the kit does not carry.
            if !wanted(&stem) || text.contains("<hip/hiprtc.h>") {
                continue;
            }
            let mut builds = directives::parse(&text)?.into_iter();
            let is_current = |suffix: &str| !suffix.contains(".rocm-") || suffix.ends_with(BUNDLED_ROCM);
            let Some(build) =
                builds.find(|build| build.errors.is_empty() && build.device.is_none() && is_current(&build.suffix))
            else {
                continue;
            };
            let name = format!("{folder}/{stem}");
            let excuse = EXCUSES.iter().find(|excuse| excuse.0 == name).map(|(_, property, reason)| Excuse {
                property: property.map(String::from).into(),
                reason: String::from(*reason),
            });
            let program = self.build(&source, &name, &build.flags)?;
            self.items.push(Item {
                arguments: build.arguments,
                environment: build.environment,
                seconds: build.seconds,
                exit_code: match build.exit {
                    Exit::Success => Some(0),
                    Exit::Code(code) => Some(code),
                    Exit::Abort => None,
                },
                stdout: build.stdout,
                stderr: build.stderr,
                excuse,
                ..item(name, &program)
            });
        }
        Ok(())
    }

    fn add_random_kernels(&mut self, generator: &Path) -> Result<()> {
        let stored = tempfile::tempdir()?;
        let seeds =
            Command::new(generator).args([SEEDS, "--one-launch", "--store"]).arg(stored.path()).succeed()?.stdout;
        let headers = format!("-I{}/tests/random", repository().display());
        let program = self.build(&stored.path().join("kernels.hip"), "random", &[headers])?;
        for seed in seeds.lines() {
            let stdin = fs::read_to_string(stored.path().join(format!("{seed}.in")))?;
            let digest = Some(digest(&fs::read(stored.path().join(format!("{seed}.out")))?));
            self.items.push(Item { stdin, digest, ..item(format!("random/{seed}"), &program) });
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let archive = PathBuf::from(std::env::args_os().nth(1).context("usage: rosehip-kit-pack ARCHIVE")?);
    let (work, tool) = (tempfile::tempdir()?, std::env::current_exe()?);
    let mut packer = Packer { kit: work.path().join(FOLDER), items: Vec::new() };
    fs::create_dir_all(packer.kit.join("programs"))?;
    packer.copy(&tool.with_file_name("rosehip-kit-run"), "run")?;
    for file in ["bin/hipInfo", "lib/librosehip.so", SELF_TEST] {
        packer.copy(&prefix().join(file), file)?;
    }
    for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(repository().join(file), packer.kit.join(file))?;
    }
    // The programs hold rocThrust's and rocPRIM's code.
    for library in ["rocthrust", "rocprim", "hipcub"] {
        let notice = prefix().join(format!("share/doc/rosehip/LICENSE-{library}"));
        fs::copy(notice, packer.kit.join(format!("LICENSE-{library}")))?;
    }

    let self_test =
        Item { arguments: vec!["0".into()], not_offered: Some(NOT_OFFERED), ..item(String::new(), SELF_TEST) };
    packer.add_listed("self-test", &self_test)?;
    for folder in ["cases", "compiler", "device"] {
        packer.add_tests(folder, |_| true)?;
    }
    packer.add_tests("runtime", |name| RUNTIME_TESTS.contains(&name))?;
    packer.add_random_kernels(&tool.with_file_name("rosehip-random"))?;
    packer.add_tests("thrust", |_| true)?;
    for group in ["kernels", "calls"] {
        let program = packer.build(&repository().join(format!("benches/programs/{group}_alone.hip")), group, &[])?;
        packer
            .add_listed(group, &Item { measures: true, seconds: MEASURING_SECONDS, ..item(String::new(), &program) })?;
    }
    fs::write(packer.kit.join(LIST), serde_json::to_vec_pretty(&packer.items)?)?;

    fs::create_dir_all(archive.parent().context("the archive has no folder")?)?;
    let mut tar = Command::new("tar");
    tar.args(["--create", "--gzip", "--force-local", "--owner=0", "--group=0", "--file"]).arg(&archive);
    tar.arg("--directory").arg(work.path()).arg(FOLDER).succeed()?;
    println!("{}", archive.display());
    Ok(())
}
