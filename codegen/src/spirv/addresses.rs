//! Makes the pointers through which memory is accessed, from pointers to bytes or from 64-bit numbers.

use super::function::Writer;
use super::module::{Id, storage};
use crate::ssa::{Space, Type, Value};
use spirv::Op;

impl Writer<'_> {
    pub fn typed_pointer(&mut self, address: Value, pointee: Type) -> Id {
        let space = self.function[address].ty.space();
        let bytes = if space.is_some() { self.id(address) } else { self.pointer_from_number(address, 0) };
        self.retyped(bytes, space.unwrap_or(Space::Global), pointee)
    }

    pub fn retyped(&mut self, to_bytes: Id, space: Space, pointee: Type) -> Id {
        if pointee == Type::I8 {
            return to_bytes;
        }
        let pointee = self.module.ty(pointee);
        let pointer = self.module.pointer_to(storage(space), pointee);
        self.make_typed(Op::Bitcast, pointer, &[to_bytes])
    }

    /// A global pointer to the byte that lies `ahead` of an address.
    ///
    /// Constants are added to the pointer, and not to the number, since LLVM does not look through the conversion. It
    /// would give each access in a loop an induction variable of its own, and take any two of them to overlap.
    pub fn pointer_from_number(&mut self, address: Value, ahead: u64) -> Id {
        let (address, added) = self.function.constant_term(address);
        let ahead = ahead.wrapping_add(added);
        let (ty, number) = (Type::pointer(Space::Global), self.id(address));
        let base = self.make(Op::ConvertUToPtr, ty, &[number]);
        if ahead == 0 {
            return base;
        }
        let ahead = self.module.constant(Type::I64, ahead);
        self.make(Op::PtrAccessChain, ty, &[base, ahead])
    }
}
