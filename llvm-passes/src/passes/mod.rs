//! The passes that inline and optimise each kernel, and leave nothing in it that is particular to AMD.

mod aliasing;
mod amdgcn;
mod argument_copies;
pub mod assembly;
mod call_graph;
mod calls;
mod indirect_calls;
mod inlining;
mod kernels;
pub mod library;
mod meetings;
mod optimise;
mod origins;
mod packets;
mod printf;
pub mod recursion;
mod retarget;
mod symbols;
#[cfg(test)]
mod tests;
mod textures;
mod unrolling;
mod variadics;
mod virtual_calls;

pub use kernels::Entry;

use crate::ir::Module;
use crate::{Error, Inspect};
use std::path::Path;

pub struct Program<'c> {
    pub module: Module<'c>,
    /// The device library's bitcode.
    library: &'c Path,
    pub warp_size: u32,
    pub entries: Vec<Entry>,
}

type Pass = fn(&mut Program<'_>) -> Result<(), Error>;

const PASSES: &[(&str, Pass)] = &[
    ("retarget", retarget::run),
    ("origins", origins::run),
    ("virtual-calls", virtual_calls::run),
    ("symbols", symbols::run),
    ("kernels", kernels::run),
    ("aliasing", aliasing::run),
    ("variadics", variadics::run),
    ("amdgcn", amdgcn::run),
    ("library", library::run),
    ("calls", calls::run),
    ("inline", optimise::inline),
    ("indirect-calls", indirect_calls::run),
    ("assembly", assembly::run),
    ("packets", packets::run),
    ("meetings", meetings::run),
    ("recursion", recursion::run),
    ("optimise", optimise::run),
    ("argument-copies", argument_copies::run),
    ("textures", textures::run),
    ("printf", printf::run),
    ("canonicalise", optimise::canonicalise),
];

impl<'c> Program<'c> {
    pub fn new(module: Module<'c>, library: &'c Path) -> Self {
        Self { module, library, warp_size: 32, entries: Vec::new() }
    }
}

pub fn run(program: &mut Program<'_>, inspect: Inspect<'_>) -> Result<(), Error> {
    for (name, pass) in PASSES {
        let started = std::time::Instant::now();
        pass(program)?;
        log::debug!("{name}: {:?}", started.elapsed());
        inspect(&format!("{name}.ll"), &program.module);
    }
    program.module.verify()
}
