//! What the kernel forms need to know about a kernel.

pub mod affine;
pub mod block_uniform;
pub mod bounds;
pub mod cfg;
pub mod clamps;
pub mod counted;
pub mod demands;
pub mod divergence;
pub mod exits;
pub mod facts;
pub mod induction;
mod linear;
mod lockstep;
pub mod outside_waits;
pub mod overlap;
pub mod patterns;
mod redundant;
pub mod regions;
pub mod residues;
pub mod samples;
pub mod shape;
pub mod spaces;
pub mod strides;
pub mod waits;

use crate::ssa::{Function, Space};
use crate::{BlockShape, Observer, Stage};
use divergence::Divergence;
use regions::Regions;
use shape::Group;
use waits::Wait;

/// What stays the same through all of a kernel's passes.
#[derive(Clone)]
pub struct Setting {
    pub warp_size: u32,
    pub parameter_bytes: u32,
    pub shape: BlockShape,
    /// For each of the kernel's functions, whether it may touch any memory but the thread's own.
    pub accesses_memory: Vec<bool>,
}

/// One thread's function in canonical form, with the analyses that every form needs.
pub struct Analysed {
    pub function: Function,
    pub setting: Setting,
    pub regions: Regions,
    /// Among the threads of a block.
    pub divergence: Divergence,
    /// For each basic block, whether some threads of a block may reach it without the rest.
    pub partly_reached: Vec<bool>,
    pub waits: Vec<Wait>,
    /// For each value, whether anything takes it as an operand.
    pub used: Vec<bool>,
}

impl Analysed {
    pub fn new(function: Function, setting: Setting) -> Self {
        let regions = Regions::new(&function);
        let divergence = Divergence::new(&function, &regions, &Group::Block);
        let partly_reached = divergence.partly_reached(&regions);
        let waits = waits::find(&function, &regions);
        Self { used: function.used(), function, setting, regions, divergence, partly_reached, waits }
    }

    /// The same kernel after a pass.
    pub fn with(&self, function: Function, pass: &str, observer: &mut dyn Observer) -> Self {
        observer.function(pass, Stage::Thread, &function);
        Self::new(function, self.setting.clone())
    }
}

/// See [`Setting::accesses_memory`].
pub fn accesses_memory(functions: &[Function]) -> Vec<bool> {
    let mut found = vec![false; functions.len()];
    for (number, function) in functions.iter().enumerate().rev() {
        found[number] = function.callees().any(|callee| found[callee])
            || function.any(|inst| function.accessed_space(inst).is_some_and(|space| space != Space::Private));
    }
    found
}
