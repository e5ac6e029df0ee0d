//! What is done with a kernel that has failed.

use crate::failure::Failure;
use crate::syntax::Kernel;
use crate::{Options, print, program, shrink};
use anyhow::Result;
use std::time::{Duration, Instant};

pub fn show(kernel: &Kernel) {
    kernel.launches.iter().for_each(|launch| println!("// {}", print::launch(launch)));
    println!("{}", print::kernel(kernel, &format!("seed{}", kernel.seed)));
}

/// `first_failing` finds a candidate with the symptom of the failure, which it brings up to date.
pub fn shrink_and_keep(
    options: &Options,
    kernel: &Kernel,
    mut failure: Failure,
    first_failing: impl Fn(&[Kernel], &mut Failure) -> Result<Option<usize>>,
) -> Result<()> {
    let mut kernel = Kernel { launches: vec![kernel.launches[failure.launch.unwrap_or(0)]], ..kernel.clone() };
    if options.shrink_seconds > 0 {
        let deadline = Instant::now() + Duration::from_secs(options.shrink_seconds);
        kernel =
            shrink::shrink(kernel, || Instant::now() < deadline, |candidates| first_failing(candidates, &mut failure))?;
        println!("Shrunk: {}", failure.detail.trim_end());
        show(&kernel);
    }
    if let Some(folder) = &options.keep {
        let stem = folder.join(format!("seed{}", kernel.seed));
        std::fs::create_dir_all(folder)?;
        std::fs::write(stem.with_extension("in"), program::request(0, &kernel, &kernel.launches[0]))?;
        let texts: Vec<_> = crate::lower::kernel(&kernel).functions.iter().map(ToString::to_string).collect();
        std::fs::write(stem.with_extension("ssa"), texts.join("===\n"))?;
        std::fs::write(stem.with_extension("hip"), program::source(&[kernel]))?;
    }
    Ok(())
}
