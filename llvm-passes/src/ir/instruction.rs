//! Instructions.

use super::*;
use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::LLVMMetadataRef};
use std::iter::successors;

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

    /// For a load or a store.
    pub fn with_access(self, alignment: u32, is_volatile: bool) -> Self {
        llvm!(LLVMSetAlignment(self.0, alignment));
        llvm!(LLVMSetVolatile(self.0, is_volatile.into()));
        self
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

    /// The file and line, and those of the calls through which it was inlined, if the program was built with `-g`. Those
    /// in HIP's and clang's own headers are left out.
    pub fn source_lines(self) -> Vec<(String, u32)> {
        let present = |location: LLVMMetadataRef| (!location.is_null()).then_some(location);
        let innermost = present(llvm!(LLVMInstructionGetDebugLoc(self.0)));
        let chain = successors(innermost, |&location| present(llvm!(LLVMDILocationGetInlinedAt(location))));
        let read = |location| {
            let file = present(llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(location))))?;
            let mut length = 0;
            let name = bytes(llvm!(LLVMDIFileGetFilename(file, &mut length)), length as usize);
            Some((String::from_utf8_lossy(name).into_owned(), llvm!(LLVMDILocationGetLine(location))))
        };
        chain
            .filter_map(read)
            .filter(|(file, line)| *line != 0 && !file.contains("include/hip/") && !file.contains("/lib/clang/"))
            .collect()
    }

    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32))
    }

    pub fn set_note(self, kind: &str, text: &str) {
        let mut text = llvm!(LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()));
        let node = llvm!(LLVMMetadataAsValue(self.context(), LLVMMDNodeInContext2(self.context(), &mut text, 1)));
        llvm!(LLVMSetMetadata(self.0, self.metadata_kind(kind), node));
    }

    pub fn remove_metadata(self, kind: &str) {
        llvm!(LLVMSetMetadata(self.0, self.metadata_kind(kind), std::ptr::null_mut()));
    }

    pub fn note(self, kind: &str) -> Option<String> {
        let (node, mut length) = (Self::optional(llvm!(LLVMGetMetadata(self.0, self.metadata_kind(kind))))?, 0);
        Some(
            String::from_utf8_lossy(bytes(llvm!(LLVMGetMDString(node.operand(0).0, &mut length)), length as usize))
                .into_owned(),
        )
    }
}
