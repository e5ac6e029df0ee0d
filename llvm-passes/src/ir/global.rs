//! Functions and variables.

use super::*;
use inkwell::llvm_sys::{LLVMVisibility, core::*};
use std::iter::successors;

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

    pub fn strip_debug_info(self) {
        llvm!(rosehip_strip_debug_info(self.0));
    }

    pub fn is_kernel(self) -> bool {
        llvm!(LLVMGetFunctionCallConv(self.0)) == inkwell::llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }

    /// The metadata nodes of this kind that are attached to a function or a variable.
    pub fn metadata(self, kind: &str) -> Vec<Self> {
        let kind = self.metadata_kind(kind);
        let mut count = 0;
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let places = (0..count as u32).filter(|&at| llvm!(LLVMValueMetadataEntriesGetKind(entries, at)) == kind);
        let node = |at| llvm!(LLVMMetadataAsValue(self.context(), LLVMValueMetadataEntriesGetMetadata(entries, at)));
        let nodes = places.map(node).map(Self::new).collect();
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        nodes
    }

    /// A copy of a function, in the same module.
    pub fn duplicate(self) -> Self {
        Self::new(llvm!(rosehip_clone_function(self.0)))
    }
}
