//! Writes a function as a SPIR-V module for OpenCL: version 1.0 with no extensions, unless it runs warps as sub-groups.

mod function;
mod instruction;
mod module;

use crate::ssa::{Function, Space, Type};
use module::{Module, text};
use rosehip_image::adapt::ALREADY_VECTORS;
use rosehip_image::launch::{ENTRY_POINT, SUB_GROUP_SIZE};
use rosehip_image::{Form, Warps};
use spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, FunctionParameterAttribute, Op,
    StorageClass,
};

pub fn write(kernel: &Function, form: Form, parameter_bytes: u32) -> Vec<u8> {
    let mut module = Module::default();
    let words = module.array_type(Type::I64, parameter_bytes / 8);
    let parameter = module.declare(Op::TypeStruct, None, &[words]);
    let mut parameters = vec![module.pointer_to(StorageClass::Function, parameter)];
    if matches!(form, Form::Native(native) if native.dynamic_shared) {
        // Drivers align local memory for the type that it is declared with.
        let widest = module.ty(Type::I64.times(16));
        parameters.push(module.pointer_to(module::storage(Space::Shared), widest));
    }
    let entry = module.id();
    let arguments = function::write(&mut module, kernel, entry, Type::VOID, &parameters, FunctionControl::NONE);
    module.decorate(arguments[0], Decoration::FuncParamAttr, &[FunctionParameterAttribute::ByVal as u32]);
    module.decorate(arguments[0], Decoration::Alignment, &[8]);

    while let Some((routine, id)) = module.unwritten_routines.pop() {
        let parameters: Vec<_> = routine.parameters().into_iter().map(|ty| module.ty(ty)).collect();
        let control = if routine.is_large() { FunctionControl::DONT_INLINE } else { FunctionControl::INLINE };
        function::write(&mut module, &routine.build(), id, routine.result(), &parameters, control);
    }

    let operands = [&[ExecutionModel::Kernel as u32, entry], &text(ENTRY_POINT)[..], &module.interface].concat();
    module.entry.push(Op::EntryPoint, &operands);
    // Whatever may be fused already is.
    module.entry.push(Op::ExecutionMode, &[entry, ExecutionMode::ContractionOff as u32]);
    if matches!(form, Form::Block(_)) {
        // These tell a driver not to vectorise across work-items.
        module.entry.push(Op::ExecutionMode, &[entry, ExecutionMode::LocalSize as u32, 1, 1, 1]);
        module.entry.push(Op::ExecutionMode, &[entry, ExecutionMode::VecTypeHint as u32, ALREADY_VECTORS]);
    }
    if matches!(form, Form::Native(native) if native.warps != Warps::Unseen) {
        module.need(Capability::Groups);
        module.need(Capability::SubgroupDispatch);
        module.entry.push(Op::ExecutionMode, &[entry, ExecutionMode::SubgroupSize as u32, SUB_GROUP_SIZE]);
    }
    module.finish()
}
