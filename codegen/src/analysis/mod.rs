//! What the kernel forms need to know about a kernel.

pub mod cfg;
pub mod demands;
pub mod divergence;
pub mod facts;
mod linear;
mod lockstep;
mod overlap;
pub mod regions;
pub mod shape;
pub mod skeleton;
pub mod spaces;
pub mod strides;
pub mod waits;

use crate::ssa::Function;
use crate::{Kernel, Observer, Stage};
use divergence::Divergence;
use regions::Regions;
use shape::Group;
use waits::Wait;

/// A kernel in canonical form, with the analyses that hold for blocks of any shape.
pub struct Analysed {
    pub kernel: Kernel,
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
    pub fn new(kernel: Kernel) -> Self {
        let regions = Regions::new(&kernel.function);
        let divergence = Divergence::new(&kernel.function, &regions, &Group::Block);
        let partly_reached = divergence.partly_reached(&regions);
        let waits = waits::find(&kernel.function, &regions);
        Self { used: kernel.function.used(), kernel, regions, divergence, partly_reached, waits }
    }

    /// The same kernel after a pass.
    pub fn with(&self, function: Function, pass: &str, observer: &mut dyn Observer) -> Self {
        observer.function(pass, Stage::Thread, &function);
        Self::new(Kernel { function, ..self.kernel })
    }
}
