//! Inserts instructions.

use super::*;
use inkwell::llvm_sys::{core::*, prelude::*};
use std::marker::PhantomData;

pub struct Editor<'c>(LLVMBuilderRef, LLVMContextRef, PhantomData<&'c ()>);

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

impl<'c> Editor<'c> {
    pub fn at_end(block: Block<'c>) -> Self {
        let context = llvm!(LLVMGetValueContext(block.function().0));
        let editor = Self(llvm!(LLVMCreateBuilderInContext(context)), context, PhantomData);
        llvm!(LLVMPositionBuilderAtEnd(editor.0, block.0));
        editor
    }

    /// What it inserts takes the instruction's source line.
    pub fn before(instruction: Value<'c>) -> Self {
        let editor = Self::at_end(instruction.block());
        llvm!(LLVMPositionBuilderBefore(editor.0, instruction.0));
        llvm!(LLVMSetCurrentDebugLocation2(
            editor.0,
            inkwell::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc(instruction.0)
        ));
        editor
    }

    pub fn call(&self, function: Value<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let mut raw: Vec<_> = arguments.iter().map(|value| value.0).collect();
        Value::new(llvm!(LLVMBuildCall2(
            self.0,
            function.value_type().0,
            function.0,
            raw.as_mut_ptr(),
            raw.len() as u32,
            UNNAMED
        )))
    }

    /// Does nothing to a value that has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildCast(self.0, opcode, value.0, to.0, UNNAMED)))
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildBinOp(self.0, opcode, left.0, right.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildICmp(self.0, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildSelect(self.0, condition.0, yes.0, no.0, UNNAMED)))
    }

    /// Truncates an integer, or extends it.
    pub fn resize(&self, value: Value<'c>, to: Type<'c>, is_signed: bool) -> Value<'c> {
        Value::new(llvm!(LLVMBuildIntCast2(self.0, value.0, to.0, is_signed.into(), UNNAMED)))
    }

    pub fn insert_member(&self, aggregate: Value<'c>, index: usize, member: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInsertValue(self.0, aggregate.0, member.0, index as u32, UNNAMED)))
    }

    /// A pointer plus a number of bytes.
    pub fn offset(&self, pointer: Value<'c>, mut bytes: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildInBoundsGEP2(
            self.0,
            LLVMInt8TypeInContext(self.1),
            pointer.0,
            &mut bytes.0,
            1,
            UNNAMED
        )))
    }

    pub fn alloca(&self, ty: Type<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildAlloca(self.0, ty.0, UNNAMED)))
    }

    pub fn load(&self, ty: Type<'c>, pointer: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED)))
    }

    pub fn store(&self, pointer: Value<'c>, value: Value<'c>) -> Value<'c> {
        Value::new(llvm!(LLVMBuildStore(self.0, value.0, pointer.0)))
    }

    /// What `asm volatile("" ::: "memory")` is.
    pub fn clobber_memory(&self) {
        let signature = Type::new(llvm!(LLVMVoidTypeInContext(self.1))).function(&[]).0;
        let clobbers = "~{memory}";
        let dialect = inkwell::llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let assembly =
            llvm!(LLVMGetInlineAsm(signature, UNNAMED, 0, clobbers.as_ptr().cast(), clobbers.len(), 1, 0, dialect, 0));
        llvm!(LLVMBuildCall2(self.0, signature, assembly, std::ptr::null_mut(), 0, UNNAMED));
    }

    /// Stops LLVM from moving any access across this place, and costs nothing at run time.
    pub fn compiler_fence(&self) {
        let scope = llvm!(LLVMGetSyncScopeID(self.1, OPTIMISER_SCOPE.as_ptr().cast(), OPTIMISER_SCOPE.len()));
        llvm!(LLVMBuildFenceSyncScope(self.0, Ordering::LLVMAtomicOrderingSequentiallyConsistent, scope, UNNAMED));
    }

    pub fn jump(&self, to: Block<'c>) {
        llvm!(LLVMBuildBr(self.0, to.0));
    }

    pub fn branch(&self, condition: Value<'c>, yes: Block<'c>, no: Block<'c>) {
        llvm!(LLVMBuildCondBr(self.0, condition.0, yes.0, no.0));
    }

    /// Returns `value`, unless there is none or it is void.
    pub fn ret(&self, value: Option<Value<'c>>) {
        match value.filter(|value| !value.ty().is_void()) {
            Some(value) => llvm!(LLVMBuildRet(self.0, value.0)),
            None => llvm!(LLVMBuildRetVoid(self.0)),
        };
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.0));
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}
