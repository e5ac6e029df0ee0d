//! Makes every call ready to inline, and tells LLVM what the primitives do.
//!
//! Runs after each link of the library, whose functions come in another address space and calling convention, and
//! which LLVM joins to a declaration of any signature without a word.

use super::Program;
use crate::Error;
use crate::error::demangle;
use crate::ir::{Attribute, Editor, Place, Value};
use rosehip_image::launch::MAX_THREADS;
use rosehip_image::primitives::{Kind, Primitive};

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    let module = &program.module;
    module.functions().into_iter().for_each(|function| describe(function, program.warp_size));
    for (call, callee) in module.calls() {
        call.use_c_convention();
        // The callee's own attributes say all that is true.
        for attribute in ["noinline", "convergent", "nobuiltin"] {
            call.remove_attribute(Place::Function, attribute);
        }
        allow_undefined(call, call.arguments().len());
        let callee = callee.without_casts();
        if !callee.is_function() {
            call.add_attribute(Place::Function, Attribute::Known("convergent", 0));
            continue;
        }
        call.set_callee(callee);
        let name = callee.name();
        if !callee.is_declaration() && call.signature() != callee.value_type() {
            let (expected, found) = (call.signature(), callee.value_type());
            return Err(Error::at(
                call,
                format!("{} is called as `{expected}`, but defined as `{found}`", demangle(&name)),
            ));
        }
        match Primitive::named(&name) {
            Some(Primitive::WarpSize) => {
                call.replace_with(call.ty().constant(program.warp_size.into()));
                call.erase();
            }
            // Even memory behind a `__restrict__` pointer may change here.
            Some(Primitive::Barrier | Primitive::WarpBarrier) => Editor::before(call).compiler_fence(),
            _ => {}
        }
    }
    Ok(())
}

/// Idle threads often hand uninitialised values to a scan or a shuffle. Told that none can, LLVM would conclude that
/// no thread is idle.
fn allow_undefined(function_or_call: Value<'_>, parameters: usize) {
    for place in (0..parameters).map(Place::Parameter).chain([Place::Result]) {
        function_or_call.remove_attribute(place, "noundef");
    }
}

fn describe(function: Value<'_>, warp_size: u32) {
    let name = function.name();
    if name.starts_with("llvm.") {
        return;
    }
    let add = |attribute, number| function.add_attribute(Place::Function, Attribute::Known(attribute, number));
    function.use_c_convention();
    allow_undefined(function, function.parameters().len());
    if !function.is_declaration() {
        // At `-O0` every function has both.
        if function.has_attribute("optnone") {
            function.remove_attribute(Place::Function, "noinline");
        }
        for attribute in ["optnone", "optsize", "minsize", "target-cpu", "target-features"] {
            function.remove_attribute(Place::Function, attribute);
        }
        // No C library stands behind these functions, so LLVM must neither assume one nor add calls to it.
        function.add_attribute(Place::Function, Attribute::Text("no-builtins"));
        add("convergent", 0);
        return;
    }

    add("nounwind", 0);
    let primitive = Primitive::named(&name);
    if primitive.map(Primitive::kind) == Some(Kind::Convergent) {
        add("convergent", 0);
        add("willreturn", 0);
        if matches!(primitive, Some(Primitive::Ballot | Primitive::Shuffle | Primitive::SyncMask)) {
            add("memory", ONLY_HIDDEN_MEMORY);
        }
        return;
    }
    function.remove_attribute(Place::Function, "convergent");
    if let Some(primitive @ (Primitive::TextureModes | Primitive::Fetch | Primitive::BriefLock)) = primitive {
        add("memory", if primitive.kind() == Kind::Marker { ONLY_HIDDEN_MEMORY } else { 0 });
        add("willreturn", 0);
    }
    let threads = u64::from(MAX_THREADS);
    let range = match primitive {
        Some(Primitive::ThreadIndex) => Attribute::Range(0, threads),
        Some(Primitive::BlockSize) => Attribute::Range(1, threads + 1),
        Some(Primitive::Lane) => Attribute::Range(0, warp_size.into()),
        Some(Primitive::BlockIndex | Primitive::GridSize) => Attribute::Range(0, u32::MAX.into()),
        _ => return,
    };
    function.add_attribute(Place::Result, range);
    function.add_attribute(Place::Result, Attribute::Known("noundef", 0));
    for attribute in ["memory", "speculatable", "willreturn"] {
        add(attribute, 0);
    }
}

/// `memory(inaccessiblemem: readwrite)`. Votes and shuffles touch no memory, but with none at all LLVM would merge two
/// that different lanes reach.
const ONLY_HIDDEN_MEMORY: u64 = 0b11 << 2;
