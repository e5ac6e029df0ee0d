//! Values of every kind, and blocks.

use super::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMVisibility, core::*, prelude::*};
use std::iter::successors;
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'c>(pub(super) LLVMValueRef, PhantomData<&'c ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'c>(pub(super) LLVMBasicBlockRef, PhantomData<&'c ()>);

/// Where on a function or a call an attribute stands.
#[derive(Clone, Copy)]
pub enum Place {
    Function,
    Result,
    Parameter(usize),
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    /// One that LLVM knows, with its number or zero.
    Known(&'a str, u64),
    Text(&'a str),
    /// A 32-bit result that is at least the first number and below the second.
    Range(u64, u64),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(at) => at as u32 + 1,
        }
    }
}

fn attribute_kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

/// What every value has.
impl<'c> Value<'c> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn optional(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    fn context(self) -> LLVMContextRef {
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

/// Functions and variables.
impl<'c> Value<'c> {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    /// The type of the function, or of the variable's contents.
    pub fn value_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    /// Also takes the definition out of its group, so that it stands or falls alone.
    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility));
        llvm!(LLVMSetLinkage(self.0, linkage));
        llvm!(inkwell::llvm_sys::comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
    }

    pub fn initializer(self) -> Option<Self> {
        Self::optional(llvm!(LLVMGetInitializer(self.0)))
    }

    pub fn is_constant_variable(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn is_set_by_host(self) -> bool {
        llvm!(LLVMIsExternallyInitialized(self.0)) != 0
    }

    pub fn parameters(self) -> Vec<Self> {
        (0..llvm!(LLVMCountParams(self.0))).map(|at| Self::new(llvm!(LLVMGetParam(self.0, at)))).collect()
    }

    pub fn blocks(self) -> Vec<Block<'c>> {
        let first = Block::optional(llvm!(LLVMGetFirstBasicBlock(self.0)));
        successors(first, |block| Block::optional(llvm!(LLVMGetNextBasicBlock(block.0)))).collect()
    }

    pub fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    pub fn add_block(self) -> Block<'c> {
        Block::new(llvm!(LLVMAppendBasicBlockInContext(self.context(), self.0, c"".as_ptr())))
    }

    /// Moves all of this function's blocks to the end of `other`.
    pub fn move_blocks_to(self, other: Self) {
        llvm!(rosehip_move_blocks(self.0, other.0));
    }

    pub fn is_kernel(self) -> bool {
        llvm!(LLVMGetFunctionCallConv(self.0)) == inkwell::llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }

    /// The number that is the first operand of the function's metadata of this kind.
    pub fn metadata_number(self, kind: &str) -> Option<u64> {
        let (kind, mut count) = (self.metadata_kind(kind), 0);
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let at = (0..count as u32).find(|&at| llvm!(LLVMValueMetadataEntriesGetKind(entries, at)) == kind);
        let node =
            at.map(|at| llvm!(LLVMMetadataAsValue(self.context(), LLVMValueMetadataEntriesGetMetadata(entries, at))));
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        Self::new(node?).operand(0).integer()
    }

    fn parameter_attribute(self, at: usize, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = llvm!(LLVMGetEnumAttributeAtIndex(self.0, Place::Parameter(at).index(), attribute_kind(name)));
        (!attribute.is_null()).then_some(attribute)
    }

    /// The type in a parameter's attribute, such as `byref`.
    pub fn parameter_type(self, at: usize, name: &str) -> Option<Type<'c>> {
        self.parameter_attribute(at, name).map(|attribute| Type::new(llvm!(LLVMGetTypeAttributeValue(attribute))))
    }

    pub fn parameter_number(self, at: usize, name: &str) -> Option<u64> {
        self.parameter_attribute(at, name).map(|attribute| llvm!(LLVMGetEnumAttributeValue(attribute)))
    }
}

/// Functions and calls.
impl Value<'_> {
    pub fn use_c_convention(self) {
        if self.is_function() {
            llvm!(LLVMSetFunctionCallConv(self.0, 0))
        } else {
            llvm!(LLVMSetInstructionCallConv(self.0, 0))
        }
    }

    pub fn add_attribute(self, place: Place, attribute: Attribute<'_>) {
        let context = self.context();
        let raw = match attribute {
            Attribute::Known(name, number) => llvm!(LLVMCreateEnumAttribute(context, attribute_kind(name), number)),
            Attribute::Text(key) => {
                llvm!(LLVMCreateStringAttribute(context, key.as_ptr().cast(), key.len() as u32, c"".as_ptr(), 0))
            }
            Attribute::Range(low, high) => {
                llvm!(LLVMCreateConstantRangeAttribute(context, attribute_kind("range"), 32, &low, &high))
            }
        };
        if self.is_function() {
            llvm!(LLVMAddAttributeAtIndex(self.0, place.index(), raw));
        } else {
            llvm!(LLVMAddCallSiteAttribute(self.0, place.index(), raw));
        }
    }

    pub fn remove_attribute(self, place: Place, name: &str) {
        let (index, text, length) = (place.index(), name.as_ptr().cast(), name.len() as u32);
        match (attribute_kind(name), self.is_function()) {
            (0, true) => llvm!(LLVMRemoveStringAttributeAtIndex(self.0, index, text, length)),
            (0, false) => llvm!(LLVMRemoveCallSiteStringAttribute(self.0, index, text, length)),
            (kind, true) => llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, index, kind)),
            (kind, false) => llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, index, kind)),
        }
    }
}

/// Instructions.
impl<'c> Value<'c> {
    pub fn block(self) -> Block<'c> {
        Block::new(llvm!(LLVMGetInstructionParent(self.0)))
    }

    pub fn next(self) -> Option<Self> {
        Self::optional(llvm!(LLVMGetNextInstruction(self.0)))
    }

    /// Moves this instruction and all after it to a new block, to which the old one then branches.
    pub fn split_block(self) -> Block<'c> {
        Block::new(llvm!(rosehip_split_block(self.0)))
    }

    /// What a call calls. Other values give nothing.
    pub fn callee(self) -> Option<Self> {
        self.is(Opcode::LLVMCall).then(|| Self::new(llvm!(LLVMGetCalledValue(self.0))))
    }

    pub fn set_callee(self, callee: Self) {
        self.set_operand(llvm!(LLVMGetNumOperands(self.0)) as usize - 1, callee);
    }

    /// The type of function that a call expects.
    pub fn signature(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    pub fn arguments(self) -> Vec<Self> {
        (0..llvm!(LLVMGetNumArgOperands(self.0)) as usize).map(|at| self.operand(at)).collect()
    }

    /// The alignment that a call promises for a pointer argument.
    pub fn argument_alignment(self, at: usize) -> u64 {
        let attribute =
            llvm!(LLVMGetCallSiteEnumAttribute(self.0, Place::Parameter(at).index(), attribute_kind("align")));
        if attribute.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(attribute)) }
    }

    pub fn incoming(self) -> Vec<(Block<'c>, Self)> {
        let edge = |at| {
            (Block::new(llvm!(LLVMGetIncomingBlock(self.0, at))), Self::new(llvm!(LLVMGetIncomingValue(self.0, at))))
        };
        (0..llvm!(LLVMCountIncoming(self.0))).map(edge).collect()
    }

    pub fn allocated_type(self) -> Type<'c> {
        Type::new(llvm!(LLVMGetAllocatedType(self.0)))
    }

    pub fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self.0)) != 0
    }

    /// Whether an `or` has no bit set in both operands.
    pub fn is_disjoint(self) -> bool {
        llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether a floating-point operation may be fused with its neighbour.
    pub fn may_contract(self) -> bool {
        llvm!(LLVMGetFastMathFlags(self.0)) & inkwell::llvm_sys::LLVMFastMathAllowContract != 0
    }

    pub fn int_predicate(self) -> IntPredicate {
        llvm!(LLVMGetICmpPredicate(self.0))
    }

    pub fn real_predicate(self) -> RealPredicate {
        llvm!(LLVMGetFCmpPredicate(self.0))
    }

    pub fn ordering(self) -> Ordering {
        if self.is(Opcode::LLVMAtomicCmpXchg) {
            llvm!(LLVMGetCmpXchgSuccessOrdering(self.0))
        } else {
            llvm!(LLVMGetOrdering(self.0))
        }
    }

    pub fn failure_ordering(self) -> Ordering {
        llvm!(LLVMGetCmpXchgFailureOrdering(self.0))
    }

    pub fn atomic_op(self) -> AtomicOp {
        llvm!(LLVMGetAtomicRMWBinOp(self.0))
    }

    pub fn has_scope(self, name: &str) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self.0) == LLVMGetSyncScopeID(self.context(), name.as_ptr().cast(), name.len()))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> &'c [u32] {
        llvm!(std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize))
    }

    /// The lanes that a `shufflevector` picks. Those that do not matter read as zero.
    pub fn picks(self) -> Vec<usize> {
        (0..llvm!(LLVMGetNumMaskElements(self.0)))
            .map(|at| llvm!(LLVMGetMaskValue(self.0, at)).max(0) as usize)
            .collect()
    }

    /// The file and line, if the program was built with `-g`.
    pub fn source_line(self) -> Option<(String, u32)> {
        let (line, mut length) = (llvm!(LLVMGetDebugLocLine(self.0)), 0);
        let file = bytes(llvm!(LLVMGetDebugLocFilename(self.0, &mut length)), length as usize);
        (line != 0).then(|| (String::from_utf8_lossy(file).into_owned(), line))
    }

    fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32))
    }

    pub fn set_note(self, kind: &str, text: &str) {
        let mut text = llvm!(LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()));
        let node = llvm!(LLVMMetadataAsValue(self.context(), LLVMMDNodeInContext2(self.context(), &mut text, 1)));
        llvm!(LLVMSetMetadata(self.0, self.metadata_kind(kind), node));
    }

    pub fn note(self, kind: &str) -> Option<String> {
        let (node, mut length) = (Self::optional(llvm!(LLVMGetMetadata(self.0, self.metadata_kind(kind))))?, 0);
        Some(
            String::from_utf8_lossy(bytes(llvm!(LLVMGetMDString(node.operand(0).0, &mut length)), length as usize))
                .into_owned(),
        )
    }
}

impl std::fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(message(llvm!(LLVMPrintValueToString(self.0))).trim())
    }
}

impl<'c> Block<'c> {
    fn new(raw: LLVMBasicBlockRef) -> Self {
        Self(raw, PhantomData)
    }

    fn optional(raw: LLVMBasicBlockRef) -> Option<Self> {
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
