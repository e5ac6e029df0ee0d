//! Untyped handles on LLVM's IR, for the many passes that treat all values alike, where inkwell has a type for each.
//!
//! All of the crate's unsafety is here. Handles borrow the context, and two rules are left to the passes, as in LLVM's
//! own C++: a method named for one kind of value is called only on that kind, and an erased value is not used again.

/// Calls LLVM's C API.
macro_rules! llvm {
    ($call:expr) => {{
        // SAFETY: handles come only from live modules of the context that they borrow, under the module's two rules.
        unsafe { $call }
    }};
}

mod attribute;
mod edit;
mod global;
mod instruction;
mod module;
mod types;
mod value;

pub use attribute::{Attribute, Place};
pub use edit::Editor;
pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as IntPredicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate, LLVMTypeKind as TypeKind,
    LLVMValueKind as ValueKind,
};
pub use module::Module;
pub use types::Type;
pub use value::{Block, Value};

use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

/// The address spaces of clang's SPIR-V targets.
pub mod space {
    pub const PRIVATE: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const CONSTANT: u32 = 2;
    pub const SHARED: u32 = 3;
    pub const GENERIC: u32 = 4;
}

/// The scope of a fence that only LLVM's optimiser must heed.
pub const OPTIMISER_SCOPE: &str = "rosehip.optimiser";

unsafe extern "C" {
    /// llvm-sys declares this one with the length by value.
    #[link_name = "LLVMGetRawDataValues"]
    fn raw_data_values(value: LLVMValueRef, length: *mut usize) -> *const std::ffi::c_char;
    fn rosehip_constant_word(value: LLVMValueRef, index: u32) -> u64;
    fn rosehip_split_block(before: LLVMValueRef) -> LLVMBasicBlockRef;
    fn rosehip_strip_debug_info(function: LLVMValueRef);
    fn rosehip_clone_function(function: LLVMValueRef) -> LLVMValueRef;
    fn rosehip_move_blocks(from: LLVMValueRef, to: LLVMValueRef);
}

/// Text that LLVM owns.
fn bytes<'c>(start: *const std::ffi::c_char, length: usize) -> &'c [u8] {
    if start.is_null() { &[] } else { llvm!(std::slice::from_raw_parts(start.cast(), length)) }
}

/// Text that LLVM made for the caller.
fn message(text: *mut std::ffi::c_char) -> String {
    let copy = llvm!(std::ffi::CStr::from_ptr(text)).to_string_lossy().into_owned();
    llvm!(inkwell::llvm_sys::core::LLVMDisposeMessage(text));
    copy
}
