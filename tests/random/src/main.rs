//! Checks seeded random HIP kernels against a reference evaluator, in every kernel form and on every test device.

mod evaluate;
mod generate;
mod memory;
mod print;
mod program;
mod scalar;
mod shrink;
mod syntax;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail};
use clap::Parser;
use program::{Failure, Program, Setting, Tools, Verdict};
use rosehip_tests::devices::{DEVICES, Device};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use syntax::Kernel;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// One seed, or a range such as 0..500 that leaves out its end
    #[arg(default_value = "0..500", value_parser = parse_seeds)]
    seeds: Range<u64>,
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
    /// How many kernels share a program
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// The most time to spend on shrinking one failure
    #[arg(long, default_value_t = 120)]
    shrink_seconds: u64,
    /// Write each failing kernel here as a whole program, with the input that launches it
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Print the kernels instead of running them
    #[arg(long)]
    print: bool,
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

#[derive(Clone, Default)]
struct Tally {
    right: usize,
    refused: usize,
}

struct Campaign {
    options: Options,
    tools: Tools,
    settings: Vec<Setting>,
    /// For each setting.
    tallies: Vec<Tally>,
    failed_seeds: Vec<u64>,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let seeds: Vec<_> = options.seeds.clone().collect();
    if options.print {
        seeds.into_iter().for_each(|seed| show(&generate::generate(seed)));
        return Ok(ExitCode::SUCCESS);
    }
    let mut campaign = Campaign::new(options)?;
    for batch in seeds.chunks(campaign.options.batch.into()) {
        campaign.check(&batch.iter().copied().map(generate::generate).collect::<Vec<_>>())?;
        println!("up to seed {}: {} failed", batch[batch.len() - 1], campaign.failed_seeds.len());
    }
    Ok(if campaign.summarise() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(kernel: &Kernel) {
    kernel.launches.iter().for_each(|launch| println!("// {}", print::launch(launch)));
    println!("{}", print::kernel(kernel, &format!("seed{}", kernel.seed)));
}

impl Campaign {
    fn new(options: Options) -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let hipcc = options.prefix.clone().unwrap_or_else(|| root.join("build")).join("bin/hipcc");
        let hipcc = hipcc.canonicalize().with_context(|| format!("no {}: run make first", hipcc.display()))?;
        let tools = Tools { root, hipcc, flags: options.flags.clone() };
        let mut settings = vec![];
        for device in &options.devices {
            let chosen: Vec<_> = options.forms.iter().map(String::as_str).collect();
            let forms = match Device::named(device) {
                _ if !chosen.is_empty() => &chosen,
                Some(known) => known.forms,
                None => bail!("give --forms for {device}, which is not one of the test devices"),
            };
            settings.extend(forms.iter().map(|&form| Setting { device: device.clone(), form: form.into() }));
        }
        Ok(Campaign { tallies: vec![Tally::default(); settings.len()], options, tools, settings, failed_seeds: vec![] })
    }

    fn check(&mut self, kernels: &[Kernel]) -> Result<()> {
        let program = match Program::build(&self.tools, kernels)? {
            Ok(program) => program,
            Err(failure) if kernels.len() == 1 => return self.report(&kernels[0], None, failure),
            Err(_) => return kernels.chunks(kernels.len().div_ceil(4)).try_for_each(|part| self.check(part)),
        };
        let mut verdicts = vec![];
        for settings in self.settings.chunks(std::thread::available_parallelism()?.get()) {
            std::thread::scope(|scope| {
                let runs: Vec<_> = settings.iter().map(|setting| scope.spawn(|| program.run(setting))).collect();
                verdicts.extend(runs.into_iter().map(|run| run.join().expect("the evaluator does not panic")));
            });
        }
        for (setting, verdicts) in verdicts.into_iter().enumerate() {
            for (kernel, verdict) in kernels.iter().zip(verdicts?) {
                match verdict {
                    Verdict::Right => self.tallies[setting].right += 1,
                    Verdict::Refused => self.tallies[setting].refused += 1,
                    Verdict::Failed(failure) => self.report(kernel, Some(&self.settings[setting].clone()), failure)?,
                }
            }
        }
        Ok(())
    }

    /// Prints a failure, with a shrunk kernel the first time that its seed fails.
    fn report(&mut self, kernel: &Kernel, setting: Option<&Setting>, mut failure: Failure) -> Result<()> {
        let place = setting.map(|s| format!(" in the {} form on {}", s.form, s.device)).unwrap_or_default();
        println!("FAILED seed {}{place}: {:?}\n{}", kernel.seed, failure.symptom, failure.detail.trim_end());
        if self.failed_seeds.contains(&kernel.seed) {
            return Ok(());
        }
        self.failed_seeds.push(kernel.seed);

        let mut kernel = kernel.clone();
        kernel.launches = vec![kernel.launches[failure.launch.unwrap_or(0)]];
        if self.options.shrink_seconds > 0 {
            let deadline = Instant::now() + Duration::from_secs(self.options.shrink_seconds);
            let go_on = || Instant::now() < deadline;
            kernel = shrink::shrink(kernel, go_on, |candidates| self.first_failing(candidates, setting, &mut failure))?;
            println!("Shrunk: {}", failure.detail.trim_end());
            show(&kernel);
        }
        if let Some(folder) = &self.options.keep {
            let (stem, kernels) = (folder.join(format!("seed{}", kernel.seed)), [kernel]);
            std::fs::create_dir_all(folder)?;
            std::fs::write(stem.with_extension("hip"), program::source(&kernels))?;
            std::fs::write(stem.with_extension("in"), program::requests(&kernels, 0))?;
        }
        Ok(())
    }

    /// Finds a candidate with the symptom of `failure`, which it brings up to date.
    fn first_failing(&self, kernels: &[Kernel], at: Option<&Setting>, failure: &mut Failure) -> Result<Option<usize>> {
        let failures = match (Program::build(&self.tools, kernels)?, at) {
            (Ok(program), Some(setting)) => program.run(setting)?,
            (Ok(_), None) => vec![],
            (Err(failure), _) if kernels.len() == 1 => vec![Verdict::Failed(failure)],
            (Err(_), _) => {
                for (index, kernel) in kernels.chunks(1).enumerate() {
                    if self.first_failing(kernel, at, failure)?.is_some() {
                        return Ok(Some(index));
                    }
                }
                vec![]
            }
        };
        Ok(failures.into_iter().enumerate().find_map(|(index, verdict)| match verdict {
            Verdict::Failed(found) if found.symptom == failure.symptom => {
                *failure = found;
                Some(index)
            }
            _ => None,
        }))
    }

    /// Prints the totals, and returns whether the campaign passed.
    fn summarise(&self) -> bool {
        let mut passed = self.failed_seeds.is_empty();
        for (Setting { device, form }, Tally { right, refused }) in self.settings.iter().zip(&self.tallies) {
            println!("{form} form on {device}: {right} right, {refused} refused");
            // Two kernels in five are written to suit every form, so a form cannot pass by refusing.
            if right + refused >= 10 && *right < (right + refused) * 3 / 10 {
                println!("FAILED: the {form} form refuses too many kernels");
                passed = false;
            }
        }
        if !self.failed_seeds.is_empty() {
            println!("FAILED seeds: {:?}", self.failed_seeds);
        }
        passed
    }
}
