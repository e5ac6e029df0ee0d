//! Writes a module as SPIR-V. For OpenCL that is version 1.0 with no extensions, unless the target offers more. `shader` has
//! what differs for Vulkan.

mod addresses;
mod dots;
mod function;
mod images;
mod instruction;
mod intrinsics;
mod lines;
mod module;
mod shader;
mod small_numbers;

use crate::ssa::{Function, Space, Type};
use crate::workarounds::vectoriser;
use crate::{BlockShape, Kernel, Lowered, Target};
use module::{Callee, Id, Module, text};
use rosehip_image::{Dialect, Features, Form, Workarounds};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute, Op, StorageClass};

/// Drivers keep a kernel's name in buffers of 1 KiB, with a prefix and a suffix of their own.
const LONGEST_NAME: usize = 960;
/// Vulkan's validation layer takes 256 bytes.
const LONGEST_SHADER_NAME: usize = 240;

/// The name of a kernel's entry point, which profilers and backtraces show.
///
/// A driver links the module with its own functions, so a kernel called `printf` or `get_group_id(unsigned)` would take
/// the place of one. No such name has a suffix, and demanglers pass over it.
pub fn entry_point(kernel: &str) -> String {
    format!("{}.kernel", &kernel[..kernel.floor_char_boundary(LONGEST_NAME)])
}

pub fn write(kernel: &Kernel, lowered: &Lowered, target: &Target) -> Vec<u8> {
    let mut module = Module::default();
    module.shuffles = lowered.form.sub_groups().shuffles;
    module.caches_volatiles = target.has(Workarounds::CACHED_VOLATILES);
    module.has_half = target.features.contains(Features::HALF);
    module.has_intrinsics = target.calls_intrinsics();
    module.has_avx_512 = target.features.contains(Features::AVX_512);
    module.converts_halves_by_intrinsics = target.converts_halves_by_intrinsics();
    module.lines = target.features.contains(Features::LINES).then(|| lines::Unit::new(entry_point(&kernel.name)));
    let functions = &lowered.module.functions;
    let is_shader = target.dialect == Dialect::Vulkan;
    module.shader = is_shader.then(|| shader::Shader::new(&functions[0], kernel.parameter_bytes, target));
    target.images().for_each(|(_, sampling)| module.add_image(sampling));
    for Function { signature, .. } in functions {
        let result = module.results(&signature.results);
        let callee = Callee { id: module.id(), result, has_one_result: signature.results.len() == 1 };
        module.callees.push(callee);
    }
    for (place, function) in functions.iter().enumerate() {
        if place == 0 && !is_shader && !lowered.form.is_by_address() {
            write_entry(&mut module, function, lowered.form, kernel.parameter_bytes);
        } else {
            let parameters: Vec<_> = function.signature.parameters.iter().map(|&ty| module.ty(ty)).collect();
            function::write(&mut module, function, lowered.merges.get(place), place, &parameters);
        }
    }
    let entry = module.callees[0].id;
    let longest = if is_shader { LONGEST_SHADER_NAME } else { LONGEST_NAME };
    let name = text(&entry_point(&kernel.name[..kernel.name.floor_char_boundary(longest)]));
    let model = if is_shader { ExecutionModel::GLCompute } else { ExecutionModel::Kernel };
    module.entry.push(Op::EntryPoint, &[&[model as u32, entry], &name[..], &module.interface].concat());
    let modes = if is_shader { shader::execution_modes } else { execution_modes };
    modes(&mut module, entry, lowered.form, target);
    module.finish()
}

/// An entry point that takes its parameter by value.
fn write_entry(module: &mut Module, entry: &Function, form: Form, parameter_bytes: u32) {
    let words = module.array_type(Type::I64, parameter_bytes / 8);
    let parameter = module.declare(Op::TypeStruct, None, &[words]);
    let mut parameters = vec![module.pointer_to(StorageClass::Function, parameter)];
    if form.takes_local_memory() {
        // Drivers align local memory for the type that it is declared with.
        let widest = module.ty(Type::I64.times(16));
        parameters.push(module.pointer_to(module::storage(Space::Shared), widest));
    }
    parameters.extend(module.images.iter().map(|image| image.ty));
    let arguments = function::write(module, entry, None, 0, &parameters);
    module.decorate(arguments[0], Decoration::FuncParamAttr, &[FunctionParameterAttribute::ByVal as u32]);
    module.decorate(arguments[0], Decoration::Alignment, &[8]);
}

fn execution_modes(module: &mut Module, entry: Id, form: Form, target: &Target) {
    let sub_groups = form.sub_groups();
    if sub_groups.width > 1 {
        module.need(Capability::Groups);
    }
    if sub_groups.is_required {
        module.need(Capability::SubgroupDispatch);
    }
    let mut add = |mode: ExecutionMode, operands: &[u32]| {
        module.entry.push(Op::ExecutionMode, &[&[entry, mode as u32], operands].concat());
    };
    // Whatever may be fused already is.
    add(ExecutionMode::ContractionOff, &[]);
    match (form, target.shape) {
        (Form::Block(_), _) => add(ExecutionMode::LocalSize, &[1; 3]),
        (_, BlockShape::Exactly(size)) => add(ExecutionMode::LocalSize, &form.group_size(size)),
        _ => {}
    }
    if sub_groups.is_required {
        add(ExecutionMode::SubgroupSize, &[sub_groups.width]);
    }
    if vectoriser::is_kept_out(form, target) {
        add(ExecutionMode::VecTypeHint, &[vectoriser::ALREADY_VECTORS]);
    }
}
