//! What all values have, constants, and blocks.

use super::*;
use inkwell::llvm_sys::{core::*, prelude::*};
use std::iter::successors;
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'c>(pub(super) LLVMValueRef, PhantomData<&'c ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'c>(pub(super) LLVMBasicBlockRef, PhantomData<&'c ()>);

/// What every value has.
impl<'c> Value<'c> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn optional(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetValueContext(self.0))
    }

    pub fn kind(self) -> ValueKind {
        llvm!(LLVMGetValueKind(self.0))
    }

    pub fn ty(self) -> Type<'c> {
        Type::new(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        String::from_utf8_lossy(bytes(llvm!(LLVMGetValueName2(self.0, &mut length)), length)).into_owned()
    }

    pub fn rename(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// The operation of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            ValueKind::LLVMInstructionValueKind => Some(llvm!(LLVMGetInstructionOpcode(self.0))),
            ValueKind::LLVMConstantExprValueKind => Some(llvm!(LLVMGetConstOpcode(self.0))),
            _ => None,
        }
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_instruction(self) -> bool {
        self.kind() == ValueKind::LLVMInstructionValueKind
    }

    pub fn is_function(self) -> bool {
        self.kind() == ValueKind::LLVMFunctionValueKind
    }

    pub fn is_variable(self) -> bool {
        self.kind() == ValueKind::LLVMGlobalVariableValueKind
    }

    pub fn operand(self, at: usize) -> Self {
        Self::new(llvm!(LLVMGetOperand(self.0, at as u32)))
    }

    pub fn operands(self) -> Vec<Self> {
        (0..llvm!(LLVMGetNumOperands(self.0)) as usize).map(|at| self.operand(at)).collect()
    }

    pub fn set_operand(self, at: usize, value: Self) {
        llvm!(LLVMSetOperand(self.0, at as u32, value.0));
    }

    /// Each user, once for each use.
    pub fn users(self) -> Vec<Self> {
        let present = |raw: LLVMUseRef| (!raw.is_null()).then_some(raw);
        let uses = successors(present(llvm!(LLVMGetFirstUse(self.0))), |&one| present(llvm!(LLVMGetNextUse(one))));
        uses.map(|one| Self::new(llvm!(LLVMGetUser(one)))).collect()
    }

    pub fn replace_with(self, other: Self) {
        llvm!(LLVMReplaceAllUsesWith(self.0, other.0));
    }

    /// Removes an instruction, function or variable that nothing uses.
    pub fn erase(self) {
        match self.kind() {
            ValueKind::LLVMFunctionValueKind => llvm!(LLVMDeleteFunction(self.0)),
            ValueKind::LLVMGlobalVariableValueKind => llvm!(LLVMDeleteGlobal(self.0)),
            _ => llvm!(LLVMInstructionEraseFromParent(self.0)),
        }
    }

    /// The pointer behind any casts and aliases.
    pub fn without_casts(self) -> Self {
        let is_cast = self.is(Opcode::LLVMAddrSpaceCast) || self.kind() == ValueKind::LLVMGlobalAliasValueKind;
        if is_cast { self.operand(0).without_casts() } else { self }
    }

    /// The alignment of a variable or a memory instruction, or zero if it has none.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.0))
    }

    /// The type that a `getelementptr` counts in.
    pub fn indexed_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }
}

/// Constants.
impl<'c> Value<'c> {
    /// The low bits of an integer constant.
    pub fn integer(self) -> Option<u64> {
        (self.kind() == ValueKind::LLVMConstantIntValueKind && !self.ty().is_vector()).then(|| self.word(0))
    }

    /// Bits `64 * index` and up of an integer or floating-point constant.
    pub fn word(self, index: u32) -> u64 {
        llvm!(rosehip_constant_word(self.0, index))
    }

    pub fn is_zero_or_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.0) != 0 || LLVMIsNull(self.0) != 0)
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> &'c [u8] {
        let mut length = 0;
        bytes(llvm!(LLVMGetInlineAsmAsmString(self.0, &mut length)), length)
    }

    /// What inline assembly says of its operands and clobbers.
    pub fn constraints(self) -> &'c [u8] {
        let mut length = 0;
        bytes(llvm!(LLVMGetInlineAsmConstraintString(self.0, &mut length)), length)
    }

    /// Whether inline assembly is volatile.
    pub fn has_side_effects(self) -> bool {
        llvm!(LLVMGetInlineAsmHasSideEffects(self.0)) != 0
    }

    /// A member of a constant aggregate or vector.
    pub fn member(self, index: u64) -> Self {
        Self::new(llvm!(LLVMGetAggregateElement(self.0, index as u32)))
    }

    /// The bytes of a constant array of plain numbers.
    pub fn raw_data(self) -> Option<&'c [u8]> {
        let mut length = 0;
        (self.kind() == ValueKind::LLVMConstantDataArrayValueKind)
            .then(|| bytes(llvm!(raw_data_values(self.0, &mut length)), length))
    }
}

impl std::fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(message(llvm!(LLVMPrintValueToString(self.0))).trim())
    }
}

impl<'c> Block<'c> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn optional(raw: LLVMBasicBlockRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    pub fn function(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> {
        successors(Value::optional(llvm!(LLVMGetFirstInstruction(self.0))), |inst| inst.next())
    }

    pub fn terminator(self) -> Value<'c> {
        Value::new(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    pub fn successors(self) -> Vec<Self> {
        let end = self.terminator().0;
        (0..llvm!(LLVMGetNumSuccessors(end))).map(|at| Self::new(llvm!(LLVMGetSuccessor(end, at)))).collect()
    }
}
