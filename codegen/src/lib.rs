//! Gives a kernel HIP's execution model, in the form that a device needs, and writes that as SPIR-V.
//!
//! A kernel arrives as one [`ssa::Function`] for a single thread. `analysis::demands` says which of the model's
//! guarantees it may depend on. The `native` form is that function as it stands, if it demands none. The
//! `block` form, for CPUs, and the `portable` form, for GPUs, are rewritings that meet them all.
//! `docs/architecture.md` explains each.

mod analysis;
mod block;
pub mod checks;
pub mod features;
mod gang;
mod indices;
mod native;
mod needs;
mod observer;
mod outline;
mod passes;
mod portable;
pub mod probe;
pub mod routines;
mod shader;
mod spirv;
pub mod ssa;
pub mod stored;
mod target;
mod verify;
mod workarounds;
mod worker;

pub use observer::{Dumps, Observer, Verifying};
pub use spirv::entry_point;
pub use target::{BlockShape, KnownTexture, Layout, Target, Textures};
pub use verify::{MAX_CALL_VALUES, Stage, Violation, verify, verify_calls};

use analysis::Analysed;
use analysis::demands::Demands;
use rosehip_image::{Dialect, Features, Form, FormKind, Workarounds};
use ssa::{Function, Module, Op};
use std::borrow::Cow;
use std::sync::OnceLock;

/// Differs between any two builds that could lower a kernel differently.
pub const BUILD: &str = env!("SOURCES_HASH");

#[derive(Clone)]
pub struct Kernel {
    /// The mangled name.
    pub name: String,
    /// The kernel's own, and then those that it calls. They must obey [`Stage::Imported`] and [`verify_calls`].
    pub functions: Vec<Function>,
    pub warp_size: u32,
    /// The size of the entry point's parameter.
    pub parameter_bytes: u32,
}

/// A kernel for one shape of block, from which any form can be made.
pub struct Prepared {
    thread: Analysed,
    callees: Vec<Function>,
    /// The same, with each path to a trap led back.
    rejoined: OnceLock<Analysed>,
    /// Those of `thread`, and of `rejoined`.
    demands: [OnceLock<Demands>; 2],
}

pub struct Lowered {
    pub form: Form,
    pub module: Module,
    /// Those of each function of a shader.
    merges: Vec<shader::Merges>,
}

impl Lowered {
    pub fn new(form: Form, entry: Function, callees: impl IntoIterator<Item = Function>) -> Self {
        Self { form, module: Module { functions: [entry].into_iter().chain(callees).collect() }, merges: Vec::new() }
    }
}

/// Why a kernel cannot be lowered for a target, as a clause such as "it uses warp operations".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(pub String);

impl Kernel {
    /// A stack on which this can be lowered. Some passes recurse once for each branch that is nested in another.
    pub fn stack_bytes(&self) -> usize {
        (1 << 20) + (4 << 10) * self.functions.iter().map(Function::block_count).max().unwrap_or(0)
    }

    pub fn lower(&self, target: &Target, observer: &mut dyn Observer) -> Result<Lowered, Refused> {
        let mut kernel = Cow::Borrowed(self);
        if passes::stacks::are_unsized(&self.functions[0]) {
            passes::stacks::size(&mut kernel.to_mut().functions[0], target.layout.stack_bytes);
        }
        let is_checked = !target.checks.is_empty();
        if is_checked {
            kernel = Cow::Owned(kernel.checked(target.checks).0);
        }
        if target.images().next().is_some() {
            passes::fetches::run(&mut kernel.to_mut().functions[0], target);
        }
        if target.textures != Textures::default() {
            passes::textures::run(&mut kernel.to_mut().functions, &target.textures);
        }
        if target.grants.iter().any(Option::is_some) {
            kernel.to_mut().functions[0] = passes::premises::fold(&kernel.functions[0], &target.grants);
        }
        if target.form != FormKind::Block && passes::arguments::are_indexed(&self.functions[0]) {
            passes::arguments::read_from_memory(&mut kernel.to_mut().functions[0]);
        }
        let extras = Extras { unrolls_arrays: target.features.contains(Features::MANY_REGISTERS), is_checked };
        kernel.prepare_as(target.shape, extras, observer).lower(target, observer)
    }

    /// The passes that come before every form. The kernel must not recurse, and if it indexes its arguments it then has
    /// only the block form.
    pub fn prepare(&self, shape: BlockShape, observer: &mut dyn Observer) -> Prepared {
        self.prepare_as(shape, Extras::default(), observer)
    }

    fn prepare_as(&self, shape: BlockShape, extras: Extras, observer: &mut dyn Observer) -> Prepared {
        observer.module("imported", Stage::Imported, &self.functions);
        let mut functions: Vec<_> = self.functions.iter().map(|own| passes::specialise::run(own, shape)).collect();
        routines::atomic::pad_shared_memory(&mut functions);
        observer.module("specialise", Stage::Imported, &functions);
        passes::calls::return_traps(&mut functions);
        passes::calls::pass_frames(&mut functions);
        functions.iter_mut().for_each(Function::remove_dead_code);
        let is_context = |op: &Op| matches!(op, Op::Parameter(_) | Op::ThreadIndex(_) | Op::BlockIndex(_) | Op::Lane);
        passes::calls::pass_context(&mut functions, is_context);
        observer.module("calls", Stage::Imported, &functions);
        analysis::spaces::infer_across_calls(&mut functions);
        observer.module("spaces", Stage::Imported, &functions);
        functions.iter_mut().for_each(passes::joins::run);
        observer.module("joins", Stage::Imported, &functions);
        functions.iter_mut().for_each(passes::canonical::run);
        observer.module("canonical", Stage::Thread, &functions);
        for function in &mut functions {
            passes::unroll::trees(function, shape);
            passes::unroll::tiles(function, shape);
        }
        if extras.unrolls_arrays {
            passes::unroll::arrays(&mut functions[0], shape);
        }
        observer.module("unroll", Stage::Thread, &functions);

        let accesses_memory = analysis::accesses_memory(&functions);
        let mut own = functions.remove(0);
        if !extras.is_checked {
            passes::locks::run(&mut own, self.warp_size, shape);
        }
        observer.function("locks", Stage::Thread, &own);
        let Self { warp_size, parameter_bytes, .. } = *self;
        let thread = Analysed::new(own, analysis::Setting { warp_size, parameter_bytes, shape, accesses_memory });
        Prepared { thread, callees: functions, rejoined: OnceLock::new(), demands: Default::default() }
    }

    pub fn spirv(&self, lowered: &Lowered, target: &Target) -> Vec<u8> {
        spirv::write(self, lowered, target)
    }
}

/// What the passes before every form must know of a target, besides its shape.
#[derive(Clone, Copy, Default)]
struct Extras {
    unrolls_arrays: bool,
    is_checked: bool,
}

impl Prepared {
    /// The target must have the shape for which this was prepared.
    pub fn lower(&self, target: &Target, observer: &mut dyn Observer) -> Result<Lowered, Refused> {
        assert_eq!(target.shape, self.thread.setting.shape);
        let is_shader = target.dialect == Dialect::Vulkan;
        if is_shader && (target.form == FormKind::Block || !matches!(target.shape, BlockShape::Exactly(_))) {
            return Err(Refused("Vulkan has only the native and portable forms, for blocks of a known size".into()));
        }
        // A work-item of the native form cannot end the launch, so its trap stays a return.
        let rejoins = target.form != FormKind::Native && self.thread.function.any(|inst| inst.op == Op::Trap);
        let thread = match rejoins {
            true => {
                self.rejoined.get_or_init(|| self.thread.with(passes::traps::rejoin(&self.thread), "traps", observer))
            }
            false => &self.thread,
        };
        let demands = self.demands[usize::from(rejoins)].get_or_init(|| Demands::new(thread));
        observer.demands(&|| demands.describe(&thread.function));
        let mut lowered = match target.form {
            FormKind::Native => native::lower(thread, self.callees.clone(), demands, target).map_err(Refused)?,
            FormKind::Block => block::lower(thread, &self.callees, demands, target, observer)?,
            FormKind::Portable => portable::lower(thread, &self.callees, demands, target, observer),
        };
        observer.module(target.form.name(), Stage::Machine, &lowered.module.functions);

        for function in &mut lowered.module.functions {
            features::small_numbers(function, target);
            features::multiply_add::settle(function, target);
        }
        workarounds::with_routines(&mut lowered.module, target);
        for function in lowered.module.functions.iter_mut().filter(|_| is_shader) {
            shader::arithmetic::call_routines(function, target)?;
        }
        // A CPU has no instruction that adds floats atomically, so its driver could do no better.
        let additions = Features::FLOAT_ADD | Features::DOUBLE_ADD;
        let atomics = if target.form == FormKind::Block { target.features - additions } else { target.features };
        routines::link(&mut lowered.module, atomics);
        // What follows must see the routines too, and may call for more.
        if target.has(Workarounds::STALE_VOLATILES) {
            workarounds::memory_model::make_volatiles_atomic(&mut lowered.module, target);
        }
        lowered.module.functions.iter_mut().try_for_each(|function| features::apply(function, target))?;
        routines::link(&mut lowered.module, atomics);
        // Vulkan's drivers inline every call.
        if !is_shader {
            outline::run(&mut lowered.module, target.form);
            observer.module("outline", Stage::Machine, &lowered.module.functions);
        }
        workarounds::in_place(&mut lowered, target);
        if is_shader {
            shader::finish(&mut lowered, target, observer);
        }
        let stage = if target.form == FormKind::Block { Stage::Machine } else { Stage::Reducible };
        observer.module("linked", stage, &lowered.module.functions);
        // A driver could crash on a bad call, and this costs little.
        verify_calls(&lowered.module.functions, Stage::Machine).expect("lowering keeps calls right");
        Ok(lowered)
    }
}
