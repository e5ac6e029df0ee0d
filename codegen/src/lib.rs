//! Gives a kernel HIP's execution model, in each form that suits it, and writes the forms as SPIR-V.
//!
//! A kernel arrives as one [`ssa::Function`] for a single thread. `analysis::demands` says which of the model's
//! guarantees it may depend on. The `native` form is that function as it stands, where a driver meets those demands. The
//! `block` form, for CPUs, and the `portable` form, for GPUs, are rewritings that meet them all.
//! `docs/architecture.md` explains each.

mod analysis;
mod block;
mod disguise;
mod indices;
mod native;
mod observer;
mod passes;
mod portable;
pub mod routines;
mod spirv;
pub mod ssa;
mod verify;
mod worker;

pub use observer::{Observer, Verifying};
pub use verify::{Stage, Violation, verify};

use analysis::Analysed;
use analysis::demands::Demands;
use analysis::regions::Regions;
use rosehip_image::{Form, FormKind, Needs, Shapes};
use ssa::{Function, Op};

pub struct Kernel {
    pub function: Function,
    pub warp_size: u32,
    /// The size of the entry point's parameter.
    pub parameter_bytes: u32,
}

/// One way to run a kernel.
pub struct Variant {
    pub form: Form,
    pub shapes: Shapes,
    pub function: Function,
}

pub struct Lowered {
    /// Those of each form are in order, the fastest first.
    pub variants: Vec<Variant>,
    /// Why there is no native variant for blocks of any shape.
    pub not_native: Option<String>,
    /// Those that show in the code itself.
    pub needs: Needs,
}

/// The kernel's function must obey [`Stage::Imported`].
pub fn lower(kernel: Kernel, observer: &mut dyn Observer) -> Lowered {
    let thread = prepare(kernel, observer);
    let demands = demands_by_shape(&thread);
    observer.demands(&|| demands.iter().map(|demands| demands.describe(&thread.kernel.function)).collect());
    let (native, not_native) = native::variants(&thread, &demands, observer);
    let needs = needs(&thread.kernel.function);

    // A work-item of the native form cannot end the launch, so its trap stays a return.
    let (thread, demands) = if thread.kernel.function.any(|inst| inst.op == Op::Trap) {
        let rejoined = thread.with(passes::traps::rejoin(&thread), "traps", observer);
        let demands = demands_by_shape(&rejoined);
        (rejoined, demands)
    } else {
        (thread, demands)
    };
    let mut variants = block::variants(&thread, &demands[demands.len() - 1], observer);
    variants.extend(native);
    variants.extend(demands.iter().map(|demands| portable::variant(&thread, demands, observer)));
    // Every CPU rounds correctly.
    for variant in variants.iter_mut().filter(|variant| variant.form.kind() != FormKind::Block) {
        routines::rounded::substitute(&mut variant.function);
        observer.function("rounded", Stage::Machine, &variant.function);
    }
    Lowered { variants, not_native, needs }
}

impl Variant {
    pub fn suits(&self, block: [u32; 3]) -> bool {
        self.form.suits(block) && self.shapes.contain(block)
    }

    pub fn spirv(&self, parameter_bytes: u32) -> Vec<u8> {
        spirv::write(&self.function, self.form, parameter_bytes)
    }
}

/// The passes that come before every form.
fn prepare(mut kernel: Kernel, observer: &mut dyn Observer) -> Analysed {
    let function = &mut kernel.function;
    observer.function("imported", Stage::Imported, function);
    passes::traps::end_blocks(function);
    function.remove_dead_code();
    analysis::spaces::infer(function);
    observer.function("spaces", Stage::Imported, function);
    passes::canonical::run(function);
    observer.function("canonical", Stage::Thread, function);
    passes::locks::run(function, kernel.warp_size);
    observer.function("locks", Stage::Thread, function);
    let regions = Regions::new(function);
    function.edit(|b| disguise::last_counts(b, &regions));
    observer.function("thread", Stage::Thread, function);
    Analysed::new(kernel)
}

/// The demands for blocks of any shape come last. Before them are those for flat blocks, if they are fewer.
fn demands_by_shape(thread: &Analysed) -> Vec<Demands> {
    let any = Demands::new(thread, Shapes::Any);
    let flat = (!any.meetings.is_empty()).then(|| Demands::new(thread, Shapes::Flat));
    flat.filter(|flat| flat.meetings.len() < any.meetings.len()).into_iter().chain([any]).collect()
}

fn needs(function: &Function) -> Needs {
    let is_atomic_64 = |inst: &ssa::Inst| matches!(inst.op, Op::Atomic(_)) && function.accessed_type(inst).bits() == 64;
    let is_double =
        |inst: &ssa::Inst| inst.ty == ssa::Type::F64 || inst.args.iter().any(|&arg| function[arg].ty == ssa::Type::F64);
    let makes_address = |inst: &ssa::Inst| match inst.op {
        Op::Cast(ssa::Cast::IntToPtr) => !matches!(function[inst.args[0]].op, Op::Parameter(_)),
        Op::Load(_) | Op::Atomic(_) => inst.ty.space().is_some(),
        _ => false,
    };
    let first_use = |clause, test: &dyn Fn(&ssa::Inst) -> bool| {
        let mut uses = function.values().filter(|&value| test(&function[value]));
        let first = uses.next()?;
        let located = [first].into_iter().chain(uses).find(|&value| function.locations.get(value).is_some());
        Some(function.locations.cite(clause, located.unwrap_or(first)))
    };
    Needs {
        double: first_use("it uses double", &is_double),
        atomics_64: first_use("it uses 64-bit atomics", &is_atomic_64),
        loads_addresses: function.any(makes_address),
        ..Needs::default()
    }
}
