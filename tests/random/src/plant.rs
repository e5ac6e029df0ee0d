//! Plants a bug in each kernel, and demands that `ROSEHIP_CHECK` reports it.

use crate::Options;
use crate::drivers::{settings, tools};
use crate::evaluate::{Undefined, evaluate};
use crate::program::Program;
use crate::scalar::{I64, U32};
use crate::syntax::*;
use anyhow::{Result, anyhow};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Bug {
    /// A store goes to the first element past its buffer.
    Overrun,
    /// A store puts each thread's number in one element.
    Race,
}

impl Bug {
    /// How its report begins. Lanes in lockstep may make a race a note.
    fn heading(self) -> &'static str {
        match self {
            Bug::Overrun => "rosehip: memory error: out-of-bounds access",
            Bug::Race => "rosehip: race ",
        }
    }

    fn in_store(self, kernel: &Kernel, id: u32) -> Kernel {
        let mut planted = kernel.clone();
        planted.rewrite(|mut statement| {
            if let Action::Store(array) = statement.action
                && statement.id == id
            {
                let ty = kernel.arrays[array].ty;
                let end = ((OUTPUT_BYTES - OUTPUT_ORIGIN) / ty.bytes()) as i128;
                let number = Expression { ty: U32, operator: Operator::Given(Given::Id), operands: vec![] };
                match self {
                    Bug::Overrun => statement.operands[0] = Expression::constant(I64, end),
                    Bug::Race => statement.operands = vec![Expression::constant(I64, end - 1), number.cast(ty)],
                }
            }
            vec![statement]
        });
        planted
    }

    /// The kernel with the bug in one of its stores, if the evaluator meets it there.
    fn plant(self, kernel: &Kernel) -> Option<Kernel> {
        // A trap may end the launch before the bug.
        if kernel.launches.iter().any(|launch| evaluate(kernel, launch).is_ok_and(|sound| sound.trap.is_some())) {
            return None;
        }
        let to_output = |statement: &&Statement| match statement.action {
            Action::Store(array) => kernel.arrays[array].space == Space::Output,
            _ => false,
        };
        let mut stores: Vec<_> = kernel.statements().into_iter().filter(to_output).map(|store| store.id).collect();
        let first = kernel.seed as usize % stores.len().max(1);
        stores.rotate_left(first);
        stores.into_iter().find_map(|id| {
            let planted = self.in_store(kernel, id);
            let is_met = planted.launches.iter().any(|launch| evaluate(&planted, launch).err() == Some(Undefined(id)));
            is_met.then_some(planted)
        })
    }
}

/// Returns whether there were bugs to find, and every one was found.
pub fn run(options: &Options, bug: Bug) -> Result<bool> {
    let (tools, settings) = (tools(options)?, settings(options)?);
    let (sound, planted): (Vec<_>, Vec<_>) =
        options.kernels().filter_map(|kernel| bug.plant(&kernel).map(|planted| (kernel, planted))).unzip();
    let mut misses = 0;
    for (sound, planted) in sound.chunks(options.batch.into()).zip(planted.chunks(options.batch.into())) {
        let program = Program::build_like(&tools, planted, sound)?.map_err(|failure| anyhow!(failure.detail))?;
        for setting in &settings {
            let messages = program.messages(setting)?;
            for kernel in planted {
                let name = format!("_seed{}(", kernel.seed);
                if !messages.lines().any(|line| line.starts_with(bug.heading()) && line.contains(&name)) {
                    println!("MISSED seed {} in the {} form on {}", kernel.seed, setting.form, setting.device);
                    misses += 1;
                }
            }
        }
    }
    let total = planted.len() * settings.len();
    println!("{bug:?}: {} of {total} found", total - misses);
    Ok(total > 0 && misses == 0)
}
