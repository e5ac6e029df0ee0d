//! The translation of each instruction.

use super::function::Writer;
use super::module::{Callee, Id, MATH};
use crate::ssa::{self, Access, Atomic, Binary, Cast, Compare, Inst, Order, Scope, Space, Type, Update, Value};
use rosehip_image::Shuffles;
use spirv::{BuiltIn, Capability, GroupOperation, MemoryAccess, MemorySemantics, Op};

/// What an instruction with no result gives.
pub const NOTHING: Id = 0;

impl Writer<'_> {
    pub fn instruction(&mut self, inst: &Inst) -> Id {
        let ty = inst.ty;
        let args: Vec<_> = inst.args.iter().map(|&arg| self.id(arg)).collect();
        if self.module.shader.is_some()
            && let Some(id) = self.shader_instruction(inst, &args)
        {
            return id;
        }
        match &inst.op {
            ssa::Op::Argument(at) => self.arguments[*at as usize],
            ssa::Op::Copy => self.id_as(inst.args[0], ty),
            ssa::Op::Binary(op) => self.make(binary(*op, ty), ty, &args),
            ssa::Op::Negate => self.make(Op::FNegate, ty, &args),
            ssa::Op::Compare(op) => self.make(compare(*op), ty, &args),
            ssa::Op::Select => {
                let operands = [args[0], self.id_as(inst.args[1], ty), self.id_as(inst.args[2], ty)];
                self.make(Op::Select, ty, &operands)
            }
            ssa::Op::Cast(cast @ (Cast::FromHalf | Cast::ToHalf)) => self.convert_half(*cast, args[0], ty),
            ssa::Op::Dot(signs) if ty.lanes > 1 => self.dots_by_pairs(*signs, inst, [args[0], args[1]]),
            ssa::Op::Dot(signs) => self.dot(*signs, &args),
            ssa::Op::Cast(cast) => self.cast(*cast, inst.args[0], ty),
            ssa::Op::Math(function) => self
                .math_intrinsic(*function, inst)
                .unwrap_or_else(|| self.make(Op::ExtInst, ty, &[&[MATH, *function as u32], &args[..]].concat())),
            ssa::Op::Intrinsic(ssa::Intrinsic::StreamingStore) => {
                let stored = self.function[inst.args[1]].ty;
                let pointer = self.typed_pointer(inst.args[0], stored);
                // Unless it is volatile, a driver may merge it with the plain store in the other arm of its branch.
                let flags = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL | MemoryAccess::VOLATILE;
                self.push(Op::Store, &[pointer, args[1], flags.bits(), ssa::Slot::of(stored).align]);
                NOTHING
            }
            ssa::Op::Intrinsic(intrinsic) => self.intrinsic(*intrinsic, inst),
            &ssa::Op::Sample { image, channel } => self.sample(image, channel, ty, [args[0], args[1], args[2]]),
            ssa::Op::Offset => {
                let base = self.id_as(inst.args[0], ty);
                self.make(Op::PtrAccessChain, ty, &[base, args[1]])
            }
            ssa::Op::Load(access) => {
                let operands = self.memory_operands(*access, self.function[inst.args[0]].ty);
                self.load(ty, operands, |this, stored| this.typed_pointer(inst.args[0], stored))
            }
            ssa::Op::Store(access) => {
                let address = self.function[inst.args[0]].ty;
                let pointer = self.typed_pointer(inst.args[0], self.function[inst.args[1]].ty);
                self.push(Op::Store, &[[pointer, args[1]], self.memory_operands(*access, address)].concat());
                NOTHING
            }
            ssa::Op::Atomic(atomic) => self.atomic(*atomic, inst, &args),
            ssa::Op::Fence(order, scope) => {
                let operands = [self.scope(*scope), self.semantics(*order)];
                self.push(Op::MemoryBarrier, &operands);
                NOTHING
            }
            ssa::Op::Prefetch(bytes) if self.module.has_intrinsics => {
                self.prefetch_lines(inst.args[0], *bytes);
                NOTHING
            }
            ssa::Op::Prefetch(bytes) => {
                let pointer = self.typed_pointer(inst.args[0], Type::I8);
                let count = self.module.constant(Type::I64, (*bytes).into());
                self.make(Op::ExtInst, ty, &[MATH, ssa::Math::prefetch as u32, pointer, count])
            }
            ssa::Op::Barrier => {
                let operands = [self.scope(Scope::Block), self.scope(Scope::Block), self.semantics(Order::Sequential)];
                self.push(Op::ControlBarrier, &operands);
                NOTHING
            }
            ssa::Op::Parameter(offset) => {
                let private = Type::pointer(Space::Private);
                let operands = [
                    self.make(Op::Bitcast, private, &[self.arguments[0]]),
                    self.module.constant(Type::I64, (*offset).into()),
                ];
                let field = self.make(Op::InBoundsPtrAccessChain, private, &operands);
                let operands = self.memory_operands(Access::aligned(ty.bytes()), private);
                self.load(ty, operands, |this, stored| this.retyped(field, Space::Private, stored))
            }
            ssa::Op::ParameterAddress => self.make(Op::Bitcast, ty, &[self.arguments[0]]),
            ssa::Op::DynamicShared => self.make(Op::Bitcast, ty, &[self.arguments[1]]),
            ssa::Op::Private(slot) => self.make(Op::Bitcast, ty, &[self.privates[*slot as usize]]),
            ssa::Op::Shared(slot) => self.make(Op::Bitcast, ty, &[self.shared[*slot as usize]]),
            ssa::Op::ThreadIndex(axis) => self.index(BuiltIn::LocalInvocationId, *axis),
            ssa::Op::BlockIndex(axis) => self.index(BuiltIn::WorkgroupId, *axis),
            ssa::Op::ReadClock => {
                self.module.need(Capability::ShaderClockKHR);
                let scope = self.scope(Scope::Device);
                self.make(Op::ReadClockKHR, ty, &[scope])
            }
            ssa::Op::SubGroup => self.built_in(BuiltIn::SubgroupId, ty),
            ssa::Op::Lane => self.built_in(BuiltIn::SubgroupLocalInvocationId, ty),
            ssa::Op::SubGroupReduce(update) => {
                let operands = [self.sub_group(), GroupOperation::Reduce as u32, args[0]];
                let op = match update {
                    Update::Add => Op::GroupIAdd,
                    Update::FAdd => Op::GroupFAdd,
                    _ => Op::GroupUMin,
                };
                self.make(op, ty, &operands)
            }
            ssa::Op::SubGroupAny => {
                let operands = [self.sub_group(), args[0]];
                self.make(Op::GroupAny, ty, &operands)
            }
            ssa::Op::SubGroupBroadcast => {
                let operands = [self.sub_group(), args[0], args[1]];
                self.make(Op::GroupBroadcast, ty, &operands)
            }
            ssa::Op::Shuffle if self.module.shuffles == Shuffles::Khronos => {
                self.module.need(Capability::GroupNonUniformShuffle);
                let operands = [self.sub_group(), args[0], args[1]];
                self.make(Op::GroupNonUniformShuffle, ty, &operands)
            }
            ssa::Op::Shuffle => {
                self.module.need(Capability::SubgroupShuffleINTEL);
                self.make(Op::SubgroupShuffleINTEL, ty, &args)
            }
            ssa::Op::WarpBarrier => {
                let operands = [self.sub_group(), self.sub_group(), self.semantics(Order::Sequential)];
                self.push(Op::ControlBarrier, &operands);
                NOTHING
            }
            ssa::Op::Splat => {
                let zeros = self.module.constant(ty, 0);
                let first = self.make(Op::CompositeInsert, ty, &[args[0], zeros, 0]);
                self.make(Op::VectorShuffle, ty, &[vec![first, first], vec![0; ty.lanes.into()]].concat())
            }
            ssa::Op::Gather => {
                let zeros = self.module.constant(ty, 0);
                (0..)
                    .zip(args)
                    .fold(zeros, |vector, (lane, id)| self.make(Op::CompositeInsert, ty, &[id, vector, lane]))
            }
            ssa::Op::Extract => match self.function.constant(inst.args[1]) {
                Some(lane) => self.make(Op::CompositeExtract, ty, &[args[0], lane as u32]),
                None => self.make(Op::VectorExtractDynamic, ty, &args),
            },
            ssa::Op::Permute(picks) => self.make(Op::VectorShuffle, ty, &[&args[..], picks].concat()),
            ssa::Op::Call(callee) => {
                let Callee { id, result, .. } = self.module.callees[*callee as usize];
                self.make_typed(Op::FunctionCall, result, &[&[id], &args[..]].concat())
            }
            ssa::Op::Field(at) => match self.function[inst.args[0]].op {
                ssa::Op::Call(callee) if self.module.callees[callee as usize].has_one_result => args[0],
                _ => self.make(Op::CompositeExtract, ty, &[args[0], *at]),
            },
            ssa::Op::Tuple if args.len() == 1 => args[0],
            ssa::Op::Tuple => {
                let results = self.module.results(&self.function.signature.results);
                self.make_typed(Op::CompositeConstruct, results, &args)
            }
            op => unreachable!("no kernel form keeps {op:?}"),
        }
    }

    pub fn built_in(&mut self, which: BuiltIn, ty: Type) -> Id {
        let variable = self.module.built_in(which, ty);
        self.make(Op::Load, ty, &[variable])
    }

    fn sub_group(&mut self) -> Id {
        self.module.constant(Type::I32, spirv::Scope::Subgroup as u64)
    }

    fn index(&mut self, which: BuiltIn, axis: u8) -> Id {
        let all = self.built_in(which, Type::I64.times(3));
        let wide = self.make(Op::CompositeExtract, Type::I64, &[all, axis.into()]);
        self.make(Op::UConvert, Type::I32, &[wide])
    }

    fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Id {
        let (from, mut id) = (self.function[value].ty, self.id(value));
        if from.is_bool() {
            let truth = if cast == Cast::SExt { to.ones() } else { 1 };
            let operands = [id, self.module.constant(to, truth), self.module.constant(to, 0)];
            return self.make(Op::Select, to, &operands);
        }
        if to.points_within_block() {
            let generic = self.make(Op::ConvertUToPtr, Type::PTR, &[id]);
            return self.make(Op::GenericCastToPtr, to, &[generic]);
        } else if from.points_within_block() {
            id = self.id_as(value, Type::PTR);
        }
        self.make(conversion(cast), to, &[id])
    }

    /// Reads through the pointer that `pointer_to` gives for the type in memory, which for a pointer is a number.
    fn load(&mut self, ty: Type, operands: [u32; 2], pointer_to: impl FnOnce(&mut Self, Type) -> Id) -> Id {
        let stored = if ty.space().is_some() { Type::I64 } else { ty };
        let pointer = pointer_to(self, stored);
        let value = self.make(Op::Load, stored, &[pointer, operands[0], operands[1]]);
        if stored == ty { value } else { self.make(Op::ConvertUToPtr, ty, &[value]) }
    }

    fn memory_operands(&self, access: Access, address: Type) -> [u32; 2] {
        let mut flags = MemoryAccess::ALIGNED;
        flags.set(MemoryAccess::VOLATILE, access.volatile);
        let passes_cache = access.volatile && self.module.caches_volatiles && !address.points_within_block();
        flags.set(MemoryAccess::NONTEMPORAL, passes_cache);
        [flags.bits(), access.align]
    }

    fn scope(&mut self, scope: Scope) -> Id {
        let scope = match scope {
            Scope::Block => spirv::Scope::Workgroup,
            Scope::Device => spirv::Scope::Device,
            Scope::System => spirv::Scope::CrossDevice,
        };
        self.module.constant(Type::I32, scope as u64)
    }

    fn semantics(&mut self, order: Order) -> Id {
        let order = match order {
            Order::Relaxed => return self.module.constant(Type::I32, 0),
            Order::Acquire => MemorySemantics::ACQUIRE,
            Order::Release => MemorySemantics::RELEASE,
            Order::AcquireRelease => MemorySemantics::ACQUIRE_RELEASE,
            Order::Sequential => MemorySemantics::SEQUENTIALLY_CONSISTENT,
        };
        let all = order | MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        self.module.constant(Type::I32, all.bits().into())
    }

    fn atomic(&mut self, atomic: Atomic, inst: &Inst, args: &[Id]) -> Id {
        let ty = inst.args.get(1).map_or(inst.ty, |&value| self.function[value].ty);
        let mut operands =
            vec![self.typed_pointer(inst.args[0], ty), self.scope(atomic.scope), self.semantics(atomic.order)];
        if atomic.update == Update::CompareExchange {
            // An exchange that fails only reads.
            operands.push(self.semantics(match atomic.order {
                Order::Release => Order::Relaxed,
                Order::AcquireRelease => Order::Acquire,
                order => order,
            }));
        }
        operands.extend(&args[1..]);
        atomic_operation(self, atomic.update, ty, &operands)
    }
}

pub fn atomic_operation(writer: &mut Writer, update: Update, ty: Type, operands: &[Id]) -> Id {
    if ty == Type::I64 {
        writer.module.need(Capability::Int64Atomics);
    }
    let op = match update {
        Update::Store => {
            writer.push(Op::AtomicStore, operands);
            return NOTHING;
        }
        Update::Load => Op::AtomicLoad,
        Update::Exchange => Op::AtomicExchange,
        Update::CompareExchange => Op::AtomicCompareExchange,
        Update::Add => Op::AtomicIAdd,
        Update::Sub => Op::AtomicISub,
        Update::And => Op::AtomicAnd,
        Update::Or => Op::AtomicOr,
        Update::Xor => Op::AtomicXor,
        Update::SMin => Op::AtomicSMin,
        Update::SMax => Op::AtomicSMax,
        Update::UMin => Op::AtomicUMin,
        Update::UMax => Op::AtomicUMax,
        Update::FAdd => {
            writer.module.need(if ty == Type::F32 {
                Capability::AtomicFloat32AddEXT
            } else {
                Capability::AtomicFloat64AddEXT
            });
            Op::AtomicFAddEXT
        }
        update => unreachable!("{update:?} is a routine"),
    };
    writer.make(op, ty, operands)
}

pub fn conversion(cast: Cast) -> Op {
    match cast {
        Cast::Trunc | Cast::ZExt => Op::UConvert,
        Cast::SExt => Op::SConvert,
        Cast::FloatToFloat => Op::FConvert,
        Cast::FloatToUnsigned => Op::ConvertFToU,
        Cast::FloatToSigned => Op::ConvertFToS,
        Cast::UnsignedToFloat => Op::ConvertUToF,
        Cast::SignedToFloat => Op::ConvertSToF,
        Cast::Bits => Op::Bitcast,
        Cast::PtrToInt => Op::ConvertPtrToU,
        Cast::IntToPtr => Op::ConvertUToPtr,
        Cast::FromHalf | Cast::ToHalf => unreachable!("they take several instructions"),
    }
}

pub fn binary(op: Binary, ty: Type) -> Op {
    match op {
        Binary::And if ty.is_bool() => Op::LogicalAnd,
        Binary::Or if ty.is_bool() => Op::LogicalOr,
        Binary::Xor if ty.is_bool() => Op::LogicalNotEqual,
        Binary::Add => Op::IAdd,
        Binary::Sub => Op::ISub,
        Binary::Mul => Op::IMul,
        Binary::UDiv => Op::UDiv,
        Binary::SDiv => Op::SDiv,
        Binary::URem => Op::UMod,
        Binary::SRem => Op::SRem,
        Binary::Shl => Op::ShiftLeftLogical,
        Binary::LShr => Op::ShiftRightLogical,
        Binary::AShr => Op::ShiftRightArithmetic,
        Binary::And => Op::BitwiseAnd,
        Binary::Or => Op::BitwiseOr,
        Binary::Xor => Op::BitwiseXor,
        Binary::FAdd => Op::FAdd,
        Binary::FSub => Op::FSub,
        Binary::FMul => Op::FMul,
        Binary::FDiv => Op::FDiv,
    }
}

pub fn compare(op: Compare) -> Op {
    match op {
        Compare::Eq => Op::IEqual,
        Compare::Ne => Op::INotEqual,
        Compare::ULt => Op::ULessThan,
        Compare::ULe => Op::ULessThanEqual,
        Compare::SLt => Op::SLessThan,
        Compare::SLe => Op::SLessThanEqual,
        Compare::FEq => Op::FOrdEqual,
        Compare::FNe => Op::FOrdNotEqual,
        Compare::FLt => Op::FOrdLessThan,
        Compare::FLe => Op::FOrdLessThanEqual,
    }
}
