//! Gives a kernel HIP's execution model, in each form that suits it, and writes the forms as SPIR-V.
//!
//! A kernel arrives as one [`ssa::Function`] for a single thread: scalar, reducible and in loop-closed form. The
//! `native` form is that function as it stands, where analysis proves that enough. The `block` form, for CPUs, and the
//! `portable` form, for GPUs, are rewritings that are right for every kernel. `docs/architecture.md` explains them.

mod analysis;
mod block;
mod disguise;
mod indices;
mod native;
mod portable;
mod routines;
mod spirv;
pub mod ssa;
mod worker;

use analysis::regions::Regions;
use rosehip_image::{Form, FormKind, Needs, Variant};
use ssa::{Function, Op};

pub struct Kernel {
    pub function: Function,
    pub warp_size: u32,
    /// The size of the entry point's parameter.
    pub parameter_bytes: u32,
}

pub struct Compiled {
    /// Those of each form are in order, the fastest first.
    pub variants: Vec<Variant<'static>>,
    /// Why no variant is native.
    pub not_native: Option<&'static str>,
    /// Those that show in the code itself.
    pub needs: Needs,
}

/// `inspect` is shown each form's function, with a name for it.
pub fn compile(mut kernel: Kernel, mut inspect: impl FnMut(&str, &Function)) -> Compiled {
    kernel.function.remove_dead_code();
    analysis::spaces::infer(&mut kernel.function);
    let regions = Regions::new(&kernel.function);
    kernel.function.edit(|b| disguise::last_counts(b, &regions));
    inspect("thread", &kernel.function);
    let function = &kernel.function;
    let loops = analysis::loops::Loops::new(function, &regions);

    let variant = |mut function: Function, form: Form| {
        // Every CPU rounds correctly.
        if form.kind() != FormKind::Block {
            routines::rounded::substitute(&mut function);
        }
        Variant { form, spirv: spirv::write(&function, form, kernel.parameter_bytes).into() }
    };
    let mut variants = Vec::new();
    for (function, form) in block::variants(&kernel, &regions, &loops) {
        inspect(&format!("{}-{}", if form.whole_rows { "rows" } else { "any" }, form.lanes), &function);
        variants.push(variant(function, Form::Block(form)));
    }
    let native = native::variant(&kernel, &regions, &loops);
    let not_native = native.as_ref().err().copied();
    if let Ok((function, form)) = native {
        inspect("native", &function);
        variants.push(variant(function, Form::Native(form)));
    }
    let (portable, form) = portable::variant(&kernel, &regions, &loops);
    inspect("portable", &portable);
    variants.push(variant(portable, Form::Portable(form)));
    Compiled { variants, not_native, needs: needs(function) }
}

fn needs(function: &Function) -> Needs {
    let is_atomic_64 = |inst: &ssa::Inst| {
        matches!(inst.op, Op::Atomic(_)) && inst.args.get(1).map_or(inst.ty, |&value| function[value].ty).bits() == 64
    };
    let is_double =
        |inst: &ssa::Inst| inst.ty == ssa::Type::F64 || inst.args.iter().any(|&arg| function[arg].ty == ssa::Type::F64);
    let makes_address = |inst: &ssa::Inst| match inst.op {
        Op::Cast(ssa::Cast::IntToPtr) => !matches!(function[inst.args[0]].op, Op::Parameter(_)),
        Op::Load(_) | Op::Atomic(_) => inst.ty.space().is_some(),
        _ => false,
    };
    let [double, atomics_64, loads_addresses] =
        [function.any(is_double), function.any(is_atomic_64), function.any(makes_address)];
    Needs { double, atomics_64, loads_addresses, ..Needs::default() }
}
