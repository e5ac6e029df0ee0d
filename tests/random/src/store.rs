//! Writes kernels with their right answers, so that a machine with no compiler and no evaluator can check them.

use crate::evaluate::evaluate;
use crate::{Options, program};
use anyhow::{Result, anyhow};
use std::fs;
use std::path::Path;

/// Writes `kernels.hip`, and for each seed that it prints, `SEED.in` and `SEED.out`: a run's whole input and output.
pub fn run(options: &Options, folder: &Path) -> Result<()> {
    let mut kernels = Vec::new();
    for kernel in options.seeds.clone().map(|seed| options.kernel(seed)) {
        let (mut requests, mut answers) = (String::new(), Vec::new());
        for launch in &kernel.launches {
            let expected = evaluate(&kernel, launch).map_err(|fault| anyhow!("seed {}: {fault:?}", kernel.seed))?;
            // What a trap leaves is not one fixed answer, and a GPU need not hold every block at once.
            if expected.trap.is_none() && !expected.needs_resident_blocks {
                requests += &program::request(kernels.len(), &kernel, launch);
                answers.extend(0i32.to_ne_bytes().iter().chain(&expected.outputs));
            }
        }
        if !requests.is_empty() {
            fs::write(folder.join(format!("{}.in", kernel.seed)), requests)?;
            fs::write(folder.join(format!("{}.out", kernel.seed)), answers)?;
            println!("{}", kernel.seed);
            kernels.push(kernel);
        }
    }
    Ok(fs::write(folder.join("kernels.hip"), program::source(&kernels))?)
}
