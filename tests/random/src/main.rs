//! Checks seeded random HIP kernels against a reference evaluator, in every kernel form: in the interpreter, or on
//! the test devices.

mod drivers;
mod evaluate;
mod failure;
mod generate;
mod interpret;
mod lower;
mod plant;
mod print;
mod program;
mod report;
mod scalar;
mod shrink;
mod store;
mod syntax;
#[cfg(test)]
mod tests;

use anyhow::Result;
use clap::Parser;
use clap::builder::TypedValueParser;
use rosehip_tests::devices::DEVICES;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// One seed, or a range such as 0..500 that leaves out its end
    #[arg(default_value = "0..500", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Run in the interpreter, and not on drivers
    #[arg(long)]
    interpret: bool,
    /// The width of a warp
    #[arg(long, default_value = "32", value_parser = clap::builder::PossibleValuesParser::new(["32", "64"]).try_map(|lanes| lanes.parse::<usize>()))]
    lanes: usize,
    /// The devices to run on, as scripts/on names them
    #[arg(long, value_delimiter = ',', default_values = usual_devices())]
    devices: Vec<String>,
    /// The values of ROSEHIP_KERNEL_FORM to run with [default: those that the tests force on each device]
    #[arg(long, value_delimiter = ',')]
    forms: Vec<String>,
    /// The installed tree to test [default: build/]
    #[arg(long, env = "ROSEHIP_PREFIX")]
    prefix: Option<PathBuf>,
    /// A further flag for hipcc, such as --flag=-O0
    #[arg(long = "flag")]
    flags: Vec<String>,
    /// Make only one of each kernel's three launches. Each has its own shape, and so is lowered and built anew
    #[arg(long)]
    one_launch: bool,
    /// Run with this ROSEHIP_CHECK, which must raise nothing
    #[arg(long, conflicts_with = "interpret")]
    check: Option<String>,
    /// Put this bug in each kernel, which the checks must then report
    #[arg(long, requires = "check")]
    plant: Option<plant::Bug>,
    /// How many kernels share a program
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// The most time to spend on shrinking one failure
    #[arg(long, default_value_t = 120)]
    shrink_seconds: u64,
    /// Write each failing kernel here as a whole program, with the input that launches it
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Write the kernels and their right answers to this folder instead of running them
    #[arg(long)]
    store: Option<PathBuf>,
    /// Print the kernels instead of running them
    #[arg(long)]
    print: bool,
}

impl Options {
    fn kernel(&self, seed: u64) -> syntax::Kernel {
        let mut kernel = generate::generate(seed, self.lanes);
        if self.one_launch {
            kernel.launches = vec![kernel.launches.swap_remove(seed as usize % kernel.launches.len())];
        }
        kernel
    }

    /// The kernels of the seeds, less those that a check is right to report.
    fn kernels(&self) -> impl Iterator<Item = syntax::Kernel> {
        let kernels = self.seeds.clone().map(|seed| self.kernel(seed));
        let makes = |check| self.check.as_ref().is_some_and(|list| list == "all" || list.contains(check));
        // A shuffle may read an inactive lane, and use the zero.
        let shuffles = |kernel: &syntax::Kernel| {
            kernel.statements().iter().any(|statement| matches!(statement.action, syntax::Action::Shuffle { .. }))
        };
        kernels.filter(move |kernel| !(makes("race") && kernel.races_on_purpose() || makes("sync") && shuffles(kernel)))
    }
}

fn usual_devices() -> impl Iterator<Item = &'static str> {
    DEVICES.iter().filter(|device| device.runs_everything()).map(|device| device.name)
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let seeds = match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse()?..text.parse::<u64>()?.saturating_add(1),
    };
    anyhow::ensure!(!seeds.is_empty(), "the range is empty");
    Ok(seeds)
}

/// Lowering makes many small tables, and the C library's allocator took a sixth of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.print {
        options.seeds.clone().for_each(|seed| report::show(&options.kernel(seed)));
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(folder) = &options.store {
        return store::run(&options, folder).map(|()| ExitCode::SUCCESS);
    }
    let passed = match options.plant {
        Some(bug) => plant::run(&options, bug),
        None if options.interpret => interpret::run_all(&options),
        None => drivers::run(&options),
    };
    Ok(if passed? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
