//! What is written differently for Vulkan: SPIR-V 1.5, with device addresses and Vulkan's memory model.
//!
//! A shader's one descriptor is a uniform buffer, which holds a [`Preamble`] and then the launch's parameter.

mod arithmetic;
mod memory;

use super::function::Writer;
use super::instruction::NOTHING;
use super::module::{Id, Module, text};
use crate::shader::lay_out_shared;
use crate::ssa::{self, Function, Inst, Order, Scalar, Space, Type, Update, lay_out};
use crate::{BlockShape, Target};
use rosehip_image::launch::Preamble;
use rosehip_image::{Features, Form};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, ExecutionMode, GroupOperation, MemorySemantics, Op, Scope};
use std::mem::offset_of;

/// Where a kernel's variables lie.
#[derive(Default)]
pub struct Shader {
    features: Features,
    shared: Vec<u32>,
    dynamic_shared: u32,
    shared_bytes: u32,
    privates: Vec<u32>,
    private_bytes: u32,
    uniform_bytes: u32,
    /// The array through which each memory is seen as elements of one type.
    views: FxHashMap<(Space, Type), Id>,
    uniforms: Option<Id>,
}

impl Shader {
    /// Callees have no variables of their own.
    pub fn new(kernel: &Function, parameter_bytes: u32, target: &Target) -> Self {
        let (shared, dynamic_shared, shared_bytes) = lay_out_shared(kernel, target);
        let (privates, private_bytes) = lay_out(0, kernel.privates.iter().copied());
        let uniform_bytes = size_of::<Preamble>() as u32 + parameter_bytes;
        let features = target.features;
        Self {
            features,
            shared,
            dynamic_shared,
            shared_bytes,
            privates,
            private_bytes,
            uniform_bytes,
            ..Self::default()
        }
    }
}

/// The type in which a shader holds a value. A narrow integer is extended with zeros.
pub fn held(ty: Type) -> Type {
    match ty.scalar {
        Scalar::I8 | Scalar::I16 | Scalar::Ptr(Space::Shared | Space::Private) => Type::I32,
        Scalar::Ptr(_) => Type::I64,
        _ => ty,
    }
}

pub fn execution_modes(module: &mut Module, entry: Id, form: Form, target: &Target) {
    let BlockShape::Exactly(block) = target.shape else { unreachable!("lowering has refused any other") };
    let has = |feature| target.features.contains(feature);
    let mut modes = vec![(ExecutionMode::LocalSize, form.group_size(block).to_vec())];
    if form.sub_groups().width > 1 {
        // That tells the backend to ask for full sub-groups of the device's width.
        module.need(Capability::GroupNonUniformBallot);
        if has(Features::RECONVERGENCE) {
            module.extend_with("SPV_KHR_subgroup_uniform_control_flow");
            modes.push((ExecutionMode::SubgroupUniformControlFlowKHR, Vec::new()));
        }
    }
    let widths = [
        (16, Features::HALF, Features::HALF, Features::HALF),
        (32, Features::empty(), Features::ROUNDING_MODE, Features::DENORMALS),
        (64, Features::DOUBLE, Features::ROUNDING_MODE, Features::DOUBLE_DENORMALS),
    ];
    for (width, _, rounding, denormals) in widths.into_iter().filter(|&(_, needed, ..)| has(needed)) {
        let controls = [
            (true, Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
            (has(rounding), Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
            (has(denormals), Capability::DenormPreserve, ExecutionMode::DenormPreserve),
        ];
        for (_, capability, mode) in controls.into_iter().filter(|control| control.0) {
            module.need(capability);
            modes.push((mode, vec![width]));
        }
    }
    for (mode, operands) in modes {
        module.entry.push(Op::ExecutionMode, &[&[entry, mode as u32], &operands[..]].concat());
    }
}

/// The words that name the instruction set, and the operands of the memory model.
pub fn environment(module: &mut Module) -> (Vec<u32>, [u32; 2]) {
    module.need(Capability::Shader);
    module.need(Capability::PhysicalStorageBufferAddresses);
    module.need(Capability::VulkanMemoryModel);
    let model = [spirv::AddressingModel::PhysicalStorageBuffer64 as u32, spirv::MemoryModel::Vulkan as u32];
    (text("GLSL.std.450"), model)
}

impl Writer<'_> {
    fn shader(&mut self) -> &mut Shader {
        self.module.shader.as_mut().expect("the module is a shader")
    }

    fn word(&mut self, bits: u32) -> Id {
        self.module.constant(Type::I32, bits.into())
    }

    /// Gives nothing for an instruction that is the same as in OpenCL.
    pub fn shader_instruction(&mut self, inst: &Inst, args: &[Id]) -> Option<Id> {
        let ty = inst.ty;
        Some(match &inst.op {
            ssa::Op::Binary(op) => self.shader_binary(*op, ty, [args[0], args[1]]),
            ssa::Op::Compare(op) => self.shader_compare(*op, self.function[inst.args[0]].ty, [args[0], args[1]]),
            ssa::Op::Cast(cast) if !self.function[inst.args[0]].ty.is_bool() => {
                self.shader_cast(*cast, args[0], self.function[inst.args[0]].ty, ty)
            }
            ssa::Op::Math(function) => self.shader_math(*function, ty, args),
            ssa::Op::Offset => {
                let operands = [self.id_as(inst.args[0], ty), self.resized(args[1], Type::I64, held(ty))];
                self.make(Op::IAdd, ty, &operands)
            }
            ssa::Op::Load(_) | ssa::Op::Store(_) | ssa::Op::Atomic(_) => self.shader_access(inst, args),
            ssa::Op::Parameter(offset) => {
                let bits = self.uniform(size_of::<Preamble>() as u32 + offset, Type::integer(ty.bits()));
                self.with_bits(bits, ty)
            }
            ssa::Op::Private(slot) => self.variable_at(Space::Private, ty, |shader| shader.privates[*slot as usize]),
            ssa::Op::Shared(slot) => self.variable_at(Space::Shared, ty, |shader| shader.shared[*slot as usize]),
            ssa::Op::DynamicShared => self.variable_at(Space::Shared, ty, |shader| shader.dynamic_shared),
            ssa::Op::ThreadIndex(axis) => self.component(BuiltIn::LocalInvocationId, *axis),
            ssa::Op::BlockIndex(axis) => {
                let first = self.uniform(offset_of!(Preamble, first_group) as u32 + 4 * u32::from(*axis), Type::I32);
                let within = self.component(BuiltIn::WorkgroupId, *axis);
                self.make(Op::IAdd, ty, &[first, within])
            }
            ssa::Op::Lane | ssa::Op::SubGroup => {
                self.module.need(Capability::GroupNonUniform);
                return None;
            }
            ssa::Op::Fence(Order::Relaxed, _) => NOTHING,
            ssa::Op::Fence(order, scope) => {
                let operands = [self.shader_scope(*scope), self.shader_semantics(*order)];
                self.push(Op::MemoryBarrier, &operands);
                NOTHING
            }
            ssa::Op::Barrier => self.shader_barrier(Scope::Workgroup),
            ssa::Op::WarpBarrier => self.shader_barrier(Scope::Subgroup),
            ssa::Op::SubGroupAny => self.across(Capability::GroupNonUniformVote, Op::GroupNonUniformAny, ty, args),
            ssa::Op::SubGroupBroadcast if self.function.constant(inst.args[1]).is_some() => {
                self.across(Capability::GroupNonUniformBallot, Op::GroupNonUniformBroadcast, ty, args)
            }
            ssa::Op::SubGroupBroadcast | ssa::Op::Shuffle => {
                self.across(Capability::GroupNonUniformShuffle, Op::GroupNonUniformShuffle, ty, args)
            }
            ssa::Op::SubGroupReduce(update) => {
                let op = match update {
                    Update::Add => Op::GroupNonUniformIAdd,
                    Update::FAdd => Op::GroupNonUniformFAdd,
                    _ => Op::GroupNonUniformUMin,
                };
                self.across(Capability::GroupNonUniformArithmetic, op, ty, &[GroupOperation::Reduce as u32, args[0]])
            }
            _ => return None,
        })
    }

    fn component(&mut self, which: BuiltIn, axis: u8) -> Id {
        let all = self.built_in(which, Type::I32.times(3));
        self.make(Op::CompositeExtract, Type::I32, &[all, axis.into()])
    }

    /// An operation of the whole sub-group.
    fn across(&mut self, capability: Capability, op: Op, ty: Type, operands: &[u32]) -> Id {
        self.module.need(capability);
        let scope = self.word(Scope::Subgroup as u32);
        self.make(op, ty, &[&[scope], operands].concat())
    }

    fn shader_barrier(&mut self, scope: Scope) -> Id {
        let scope = self.word(scope as u32);
        let semantics = self.shader_semantics(Order::AcquireRelease);
        self.push(Op::ControlBarrier, &[scope, scope, semantics]);
        NOTHING
    }

    /// All of a device's streams are of one family of queues.
    fn shader_scope(&mut self, scope: ssa::Scope) -> Id {
        self.word(if scope == ssa::Scope::Block { Scope::Workgroup } else { Scope::QueueFamily } as u32)
    }

    fn shader_semantics(&mut self, order: Order) -> Id {
        let order = match order {
            Order::Acquire => MemorySemantics::ACQUIRE | MemorySemantics::MAKE_VISIBLE,
            Order::Release => MemorySemantics::RELEASE | MemorySemantics::MAKE_AVAILABLE,
            _ => MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::MAKE_VISIBLE | MemorySemantics::MAKE_AVAILABLE,
        };
        self.word((order | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY).bits())
    }
}
