//! Gives a kernel HIP's execution model, in the form that a device needs, and writes that as SPIR-V.
//!
//! A kernel arrives as one [`ssa::Function`] for a single thread. `analysis::demands` says which of the model's
//! guarantees it may depend on. The `native` form is that function as it stands, where a driver meets those demands. The
//! `block` form, for CPUs, and the `portable` form, for GPUs, are rewritings that meet them all.
//! `docs/architecture.md` explains each.

mod analysis;
mod block;
mod gang;
mod indices;
mod native;
mod needs;
mod observer;
mod passes;
mod portable;
pub mod routines;
mod spirv;
pub mod ssa;
pub mod stored;
mod target;
mod verify;
mod workarounds;
mod worker;

pub use needs::needs;
pub use observer::{Dumps, Observer, Verifying};
pub use spirv::entry_point;
pub use target::{BlockShape, Target};
pub use verify::{Stage, Violation, verify};

use analysis::Analysed;
use analysis::demands::Demands;
use rosehip_image::{Form, FormKind};
use ssa::{Function, Module, Op};

/// Differs between any two builds that could lower a kernel differently.
pub const BUILD: &str = env!("SOURCES_HASH");

pub struct Kernel {
    /// The mangled name.
    pub name: String,
    /// It must obey [`Stage::Imported`].
    pub function: Function,
    pub warp_size: u32,
    /// The size of the entry point's parameter.
    pub parameter_bytes: u32,
}

pub struct Lowered {
    pub form: Form,
    pub module: Module,
}

/// Why a kernel has no native form on a target, as a clause such as "its warps have 64 lanes".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotNative(pub String);

impl Kernel {
    /// A stack on which this can be lowered. Some passes recurse once for each branch that is nested in another.
    pub fn stack_bytes(&self) -> usize {
        (1 << 20) + (4 << 10) * self.function.block_count()
    }

    pub fn lower(&self, target: &Target, observer: &mut dyn Observer) -> Result<Lowered, NotNative> {
        let mut thread = self.prepare(target.shape, observer);
        // A work-item of the native form cannot end the launch, so its trap stays a return.
        if target.form != FormKind::Native && thread.function.any(|inst| inst.op == Op::Trap) {
            thread = thread.with(passes::traps::rejoin(&thread), "traps", observer);
        }
        let demands = Demands::new(&thread);
        observer.demands(&|| demands.describe(&thread.function));
        let (form, entry) = match target.form {
            FormKind::Native => native::lower(&thread, &demands, target).map_err(NotNative)?,
            FormKind::Block => {
                let (f, mut m) = block::lower(&thread, &[], &demands, observer);
                (f, m.functions.remove(0))
            }
            FormKind::Portable => portable::lower(&thread, &demands),
        };
        observer.function(target.form.name(), Stage::Machine, &entry);

        let mut lowered = Lowered { form, module: Module { functions: vec![entry] } };
        workarounds::with_routines(&mut lowered.module, target);
        routines::link(&mut lowered.module);
        workarounds::in_place(&mut lowered, target);
        lowered.module.functions.iter().for_each(|function| observer.function("linked", Stage::Machine, function));
        Ok(lowered)
    }

    /// The passes that come before every form.
    fn prepare(&self, shape: BlockShape, observer: &mut dyn Observer) -> Analysed {
        observer.function("imported", Stage::Imported, &self.function);
        let mut function = passes::specialise::run(&self.function, shape);
        observer.function("specialise", Stage::Imported, &function);
        passes::traps::end_blocks(&mut function);
        function.remove_dead_code();
        analysis::spaces::infer(&mut function);
        observer.function("spaces", Stage::Imported, &function);
        passes::canonical::run(&mut function);
        observer.function("canonical", Stage::Thread, &function);
        passes::locks::run(&mut function, self.warp_size, shape);
        observer.function("locks", Stage::Thread, &function);
        Analysed::new(
            function,
            analysis::Setting { warp_size: self.warp_size, parameter_bytes: self.parameter_bytes, shape },
        )
    }

    pub fn spirv(&self, lowered: &Lowered, target: &Target) -> Vec<u8> {
        spirv::write(self, lowered, target)
    }
}
