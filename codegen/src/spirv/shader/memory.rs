//! A shader's pointers, and the memory that they reach.
//!
//! | Pointer | Held as |
//! |---|---|
//! | Generic | The number that a program sees |
//! | Global | The device's address, which is that number less [`Preamble::bias`] |
//! | Shared, private | An offset of 32 bits |

use super::Shader;
use crate::shader::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::spirv::function::Writer;
use crate::spirv::instruction::{NOTHING, atomic_operation};
use crate::spirv::module::Id;
use crate::ssa::{self, Access, Inst, Scope, Space, Type, Update};
use rosehip_image::Features;
use rosehip_image::launch::Preamble;
use spirv::{Capability, Decoration, MemoryAccess, MemorySemantics, Op, StorageClass};
use std::mem::offset_of;

/// An element of a uniform buffer's array is at least so large.
const UNIFORM_ELEMENT: Type = Type::I32.times(4);

impl Writer<'_> {
    /// Reads the bias, at the start of a function.
    pub fn begin_shader(&mut self) {
        self.bias = self.uniform(offset_of!(Preamble, bias) as u32, Type::I64);
        self.null = self.make(Op::SNegate, Type::I64, &[self.bias]);
    }

    /// The number that a program sees for a pointer.
    pub fn number_of(&mut self, pointer: Id, ty: Type) -> Id {
        let aperture = match ty.space() {
            Some(Space::Global) => return self.make(Op::IAdd, Type::I64, &[pointer, self.bias]),
            Some(Space::Shared) => SHARED_APERTURE,
            Some(Space::Private) => PRIVATE_APERTURE,
            _ => return pointer,
        };
        // A pointer may lie before its array.
        let operands = [self.module.constant(Type::I64, aperture), self.make(Op::SConvert, Type::I64, &[pointer])];
        self.make(Op::IAdd, Type::I64, &operands)
    }

    /// The value whose bits, as a program sees them, an integer holds.
    pub(super) fn with_bits(&mut self, bits: Id, ty: Type) -> Id {
        match ty.space() {
            Some(Space::Global) => self.make(Op::ISub, ty, &[bits, self.bias]),
            Some(_) => self.resized(bits, Type::I64, ty),
            None if ty.is_float() => self.make(Op::Bitcast, ty, &[bits]),
            None => bits,
        }
    }

    /// A pointer of type `ty` to a place in shared or private memory.
    pub(super) fn variable_at(&mut self, space: Space, ty: Type, offset: impl FnOnce(&Shader) -> u32) -> Id {
        let offset = offset(self.shader());
        let offset = self.word(offset);
        if ty == Type::PTR { self.number_of(offset, Type::pointer(space)) } else { offset }
    }

    /// An integer from the uniform buffer.
    pub(super) fn uniform(&mut self, offset: u32, ty: Type) -> Id {
        if ty == Type::I64 {
            let halves = [offset, offset + 4].map(|half| self.uniform(half, Type::I32));
            let pair = self.make(Op::CompositeConstruct, Type::I32.times(2), &halves);
            return self.make(Op::Bitcast, ty, &[pair]);
        }
        let path = [self.uniforms(), self.word(0), self.word(offset / 16), self.word(offset / 4 % 4)];
        let word = self.module.ty(Type::I32);
        let pointer = self.module.pointer_to(StorageClass::Uniform, word);
        let pointer = self.make_typed(Op::AccessChain, pointer, &path);
        let word = self.make(Op::Load, Type::I32, &[pointer]);
        if ty == Type::I32 {
            return word;
        }
        let shift = self.word(offset % 4 * 8);
        let low = self.make(Op::ShiftRightLogical, ty, &[word, shift]);
        self.wrapped(low, ty)
    }

    fn uniforms(&mut self) -> Id {
        if let Some(variable) = self.shader().uniforms {
            return variable;
        }
        let bytes = self.shader().uniform_bytes;
        let variable = self.array(StorageClass::Uniform, UNIFORM_ELEMENT, bytes, true);
        self.module.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.module.decorate(variable, Decoration::Binding, &[0]);
        *self.shader().uniforms.insert(variable)
    }

    /// A new variable that holds an array. If it `is_block`, that is its one member, and has an explicit layout.
    fn array(&mut self, storage: StorageClass, element: Type, bytes: u32, is_block: bool) -> Id {
        let operands = [self.module.stored_type(element), self.word(bytes.div_ceil(element.bytes()).max(1))];
        // The same type may not serve both with a layout and without.
        let mut ty = self.module.declare_anew(Op::TypeArray, None, &operands);
        if is_block {
            self.module.decorate(ty, Decoration::ArrayStride, &[element.bytes()]);
            ty = self.module.declare_anew(Op::TypeStruct, None, &[ty]);
            self.module.decorate(ty, Decoration::Block, &[]);
            self.module.decorations.push(Op::MemberDecorate, &[ty, 0, Decoration::Offset as u32, 0]);
        }
        let pointer = self.module.pointer_to(storage, ty);
        let variable = self.module.declare_anew(Op::Variable, Some(pointer), &[storage as u32]);
        self.module.interface.push(variable);
        variable
    }

    /// A pointer to an element of shared or private memory.
    fn element(&mut self, space: Space, offset: Id, ty: Type) -> Id {
        let Shader { features, shared_bytes, private_bytes, .. } = *self.shader();
        let (storage, bytes) = match space {
            Space::Shared => (StorageClass::Workgroup, shared_bytes),
            _ => (StorageClass::Private, private_bytes),
        };
        let is_aliased = space == Space::Shared && features.contains(Features::ALIASED_SHARED);
        let view = self.shader().views.get(&(space, ty)).copied().unwrap_or_else(|| {
            let view = self.array(storage, ty, bytes, is_aliased);
            if is_aliased {
                self.module.decorate(view, Decoration::Aliased, &[]);
                self.module.extend_with("SPV_KHR_workgroup_memory_explicit_layout");
                self.module.need(Capability::WorkgroupMemoryExplicitLayoutKHR);
                match ty {
                    Type::I8 => self.module.need(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                    Type::I16 => self.module.need(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                    _ => {}
                }
            }
            self.shader().views.insert((space, ty), view);
            view
        });
        let shift = self.word(ty.bytes().ilog2());
        let index = self.make(Op::ShiftRightLogical, Type::I32, &[offset, shift]);
        let path = if is_aliased { vec![view, self.word(0), index] } else { vec![view, index] };
        let stored = self.module.stored_type(ty);
        let pointer = self.module.pointer_to(storage, stored);
        self.make_typed(Op::AccessChain, pointer, &path)
    }

    fn in_global_memory(&mut self, address: Id, ty: Type) -> Id {
        match ty {
            Type::I8 => self.module.need(Capability::StorageBuffer8BitAccess),
            Type::I16 => self.module.need(Capability::StorageBuffer16BitAccess),
            _ => {}
        }
        let stored = self.module.stored_type(ty);
        let pointer = self.module.pointer_to(StorageClass::PhysicalStorageBuffer, stored);
        self.make_typed(Op::ConvertUToPtr, pointer, &[address])
    }

    pub(super) fn shader_access(&mut self, inst: &Inst, args: &[Id]) -> Id {
        let ty = self.function.accessed_type(inst);
        let stored = if matches!(inst.op, ssa::Op::Atomic(_)) { ty } else { Type::integer(ty.bits()) };
        let (space, address) = match self.function.accessed_space(inst) {
            Some(space) => (space, args[0]),
            None => (Space::Global, self.with_bits(args[0], Type::pointer(Space::Global))),
        };
        let pointer = match space {
            Space::Global => self.in_global_memory(address, stored),
            _ => self.element(space, address, stored),
        };
        let in_memory = self.module.stored_type(stored);
        match inst.op {
            ssa::Op::Load(access) => {
                let operands = self.access_operands(access, space, MemoryAccess::MAKE_POINTER_VISIBLE);
                let bits = self.make_typed(Op::Load, in_memory, &[&[pointer], &operands[..]].concat());
                let bits = if stored.bytes() < 4 { self.make(Op::UConvert, stored, &[bits]) } else { bits };
                self.with_bits(bits, ty)
            }
            ssa::Op::Store(access) => {
                let bits = match ty {
                    Type::I32 | Type::I64 => args[1],
                    _ => self.make_typed(if ty.is_float() { Op::Bitcast } else { Op::UConvert }, in_memory, &[args[1]]),
                };
                let operands = self.access_operands(access, space, MemoryAccess::MAKE_POINTER_AVAILABLE);
                self.push(Op::Store, &[&[pointer, bits], &operands[..]].concat());
                NOTHING
            }
            ssa::Op::Atomic(atomic) => {
                // A fence carries any order. Without `Volatile`, a loop that waits could read just once.
                let scope = self.shader_scope(if space == Space::Shared { Scope::Block } else { atomic.scope });
                let semantics = self.word(MemorySemantics::VOLATILE.bits());
                let count = 1 + usize::from(atomic.update == Update::CompareExchange);
                let operands = [&[pointer, scope], &[semantics; 2][..count], &args[1..]].concat();
                atomic_operation(self, atomic.update, ty, &operands)
            }
            _ => unreachable!("it is an access"),
        }
    }

    /// Barriers order only the accesses that are not private. A volatile one `publishes` at once.
    fn access_operands(&mut self, access: Access, space: Space, publishes: MemoryAccess) -> Vec<u32> {
        let mut flags = MemoryAccess::empty();
        flags.set(MemoryAccess::ALIGNED, space == Space::Global);
        flags.set(MemoryAccess::NON_PRIVATE_POINTER, space != Space::Private);
        let is_volatile = access.volatile && space != Space::Private;
        flags.set(MemoryAccess::VOLATILE | publishes, is_volatile);
        let scope =
            is_volatile.then(|| self.shader_scope(if space == Space::Shared { Scope::Block } else { Scope::Device }));
        [flags.bits()].into_iter().chain((space == Space::Global).then_some(access.align)).chain(scope).collect()
    }
}
