//! Keeps a value of any type in memory. A boolean takes a byte, and a pointer is a generic address.

use super::*;

/// Vectors are aligned to cache lines.
pub const LINE: u32 = 64;

impl Slot {
    pub fn of(ty: Type) -> Self {
        Self { bytes: ty.bytes(), align: ty.bytes().min(LINE) }
    }
}

impl Builder {
    /// The address must be aligned as [`Slot::of`] says.
    pub fn spill(&mut self, address: Value, value: Value) {
        let stored = match self.ty(value) {
            ty if ty.space().is_some() => self.cast(Cast::PtrToInt, value, Type::I64),
            ty if ty.is_bool() => self.cast(Cast::SExt, value, Type::I8),
            _ => value,
        };
        self.store(address, stored, Access::aligned(Slot::of(self.ty(value)).align));
    }

    pub fn reload(&mut self, ty: Type, address: Value) -> Value {
        let access = Access::aligned(Slot::of(ty).align);
        if ty.space().is_some() {
            let number = self.load(Type::I64, address, access);
            self.cast(Cast::IntToPtr, number, ty)
        } else if ty.is_bool() {
            let bytes = self.load(Type::I8.times(ty.lanes), address, access);
            self.compare(Compare::SLt, bytes, 0)
        } else {
            self.load(ty, address, access)
        }
    }
}
