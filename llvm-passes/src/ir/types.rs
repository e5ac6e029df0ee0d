//! Types, and the constants of each.

use super::{TypeKind, Value};
use inkwell::llvm_sys::{core::*, prelude::*};
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'c>(pub(super) LLVMTypeRef, PhantomData<&'c ()>);

impl<'c> Type<'c> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    pub fn kind(self) -> TypeKind {
        llvm!(LLVMGetTypeKind(self.0))
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::LLVMVoidTypeKind
    }

    pub fn is_vector(self) -> bool {
        self.kind() == TypeKind::LLVMVectorTypeKind
    }

    pub fn is_real(self) -> bool {
        use TypeKind::*;
        matches!(self.kind(), LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind)
    }

    pub fn vector(self, length: u32) -> Self {
        Self::new(llvm!(LLVMVectorType(self.0, length)))
    }

    pub fn integer_bits(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMIntegerTypeKind).then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The address space of a pointer.
    pub fn space(self) -> Option<u32> {
        (self.kind() == TypeKind::LLVMPointerTypeKind).then(|| llvm!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// How many members an aggregate or a vector has.
    pub fn members(self) -> Option<u64> {
        match self.kind() {
            TypeKind::LLVMStructTypeKind => Some(llvm!(LLVMCountStructElementTypes(self.0)).into()),
            TypeKind::LLVMArrayTypeKind => Some(llvm!(LLVMGetArrayLength2(self.0))),
            TypeKind::LLVMVectorTypeKind => Some(llvm!(LLVMGetVectorSize(self.0)).into()),
            _ => None,
        }
    }

    pub fn member(self, index: u64) -> Self {
        Self::new(match self.kind() {
            TypeKind::LLVMStructTypeKind => llvm!(LLVMStructGetTypeAtIndex(self.0, index as u32)),
            _ => llvm!(LLVMGetElementType(self.0)),
        })
    }

    /// A vector's element type, or else the type itself.
    pub fn scalar(self) -> Self {
        if self.is_vector() { self.member(0) } else { self }
    }

    pub fn array(self, length: u64) -> Self {
        Self::new(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// The type of a function that returns this one.
    pub fn function(self, parameters: &[Self]) -> Self {
        let mut raw: Vec<_> = parameters.iter().map(|ty| ty.0).collect();
        Self::new(llvm!(LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, 0)))
    }

    /// What a function of this type returns.
    pub fn result(self) -> Self {
        Self::new(llvm!(LLVMGetReturnType(self.0)))
    }

    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self.0)) != 0
    }

    /// What a function of this type takes.
    pub fn parameters(self) -> Vec<Self> {
        let mut raw = vec![std::ptr::null_mut(); llvm!(LLVMCountParamTypes(self.0)) as usize];
        llvm!(LLVMGetParamTypes(self.0, raw.as_mut_ptr()));
        raw.into_iter().map(Self::new).collect()
    }

    pub fn real(self, value: f64) -> Value<'c> {
        Value::new(llvm!(LLVMConstReal(self.0, value)))
    }

    pub fn zero(self) -> Value<'c> {
        Value::new(llvm!(LLVMConstNull(self.0)))
    }

    /// An integer constant.
    pub fn constant(self, bits: u64) -> Value<'c> {
        let spare = 64u32.saturating_sub(self.integer_bits().expect("an integer type"));
        Value::new(llvm!(LLVMConstInt(self.0, bits & u64::MAX >> spare, 0)))
    }
}

impl std::fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&super::message(llvm!(LLVMPrintTypeToString(self.0))))
    }
}
