//! Checks kernels on drivers, in batches.

use crate::failure::Failure;
use crate::program::{Program, Setting, Tools, Verdict};
use crate::syntax::Kernel;
use crate::{Options, report};
use anyhow::{Context, Result, bail};
use rosehip_tests::devices::Device;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

/// Returns whether every seed passed.
pub fn run(options: &Options) -> Result<bool> {
    let mut campaign = Campaign::new(options)?;
    let mut kernels = options.kernels();
    loop {
        let batch: Vec<_> = kernels.by_ref().take(options.batch.into()).collect();
        let Some(last) = batch.last() else { break };
        campaign.check(&batch)?;
        println!("up to seed {}: {} failed", last.seed, campaign.failed_seeds.len());
    }
    Ok(campaign.summarise())
}

pub fn tools(options: &Options) -> Result<Tools> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let hipcc = options.prefix.clone().unwrap_or_else(|| root.join("build")).join("bin/hipcc");
    let hipcc = hipcc.canonicalize().with_context(|| format!("no {}: run make first", hipcc.display()))?;
    Ok(Tools { root, hipcc, flags: options.flags.clone(), checks: options.check.clone().unwrap_or_default() })
}

pub fn settings(options: &Options) -> Result<Vec<Setting>> {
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
    Ok(settings)
}

#[derive(Clone, Default)]
struct Tally {
    right: usize,
    refused: usize,
}

struct Campaign<'a> {
    options: &'a Options,
    tools: Tools,
    settings: Vec<Setting>,
    /// For each setting.
    tallies: Vec<Tally>,
    failed_seeds: Vec<u64>,
}

impl<'a> Campaign<'a> {
    fn new(options: &'a Options) -> Result<Self> {
        let (tools, settings) = (tools(options)?, settings(options)?);
        Ok(Campaign { tallies: vec![Tally::default(); settings.len()], options, tools, settings, failed_seeds: vec![] })
    }

    fn check(&mut self, kernels: &[Kernel]) -> Result<()> {
        let program = match Program::build(&self.tools, kernels)? {
            Ok(program) => program,
            Err(failure) if kernels.len() == 1 => return self.report(&kernels[0], None, failure),
            Err(_) => return kernels.chunks(kernels.len().div_ceil(4)).try_for_each(|part| self.check(part)),
        };
        for (setting, verdicts) in self.run_settings(&program)? {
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

    /// The verdicts by the index of their setting. Drivers differ tenfold in time, so a free core takes the next.
    fn run_settings(&self, program: &Program) -> Result<BTreeMap<usize, Result<Vec<Verdict>>>> {
        let settings = Mutex::new(self.settings.iter().enumerate());
        let next = || settings.lock().ok()?.next();
        let work = || Vec::from_iter(std::iter::from_fn(next).map(|(index, setting)| (index, program.run(setting))));
        thread::scope(|scope| {
            let cores = Vec::from_iter((0..thread::available_parallelism()?.get()).map(|_| scope.spawn(work)));
            Ok(cores.into_iter().flat_map(|core| core.join().expect("the evaluator does not panic")).collect())
        })
    }

    /// Prints a failure, with a shrunk kernel the first time that its seed fails.
    fn report(&mut self, kernel: &Kernel, setting: Option<&Setting>, failure: Failure) -> Result<()> {
        let place = setting.map(|s| format!(" in the {} form on {}", s.form, s.device)).unwrap_or_default();
        println!("FAILED seed {}{place}: {:?}\n{}", kernel.seed, failure.symptom, failure.detail.trim_end());
        if self.failed_seeds.contains(&kernel.seed) {
            return Ok(());
        }
        self.failed_seeds.push(kernel.seed);

        report::shrink_and_keep(self.options, kernel, failure, |candidates, failure| {
            self.first_failing(candidates, setting, failure)
        })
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
            // One kernel in three is written to suit every form, so a form cannot pass by refusing.
            if right + refused >= 10 && *right < (right + refused) / 5 {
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
