//! The attributes of functions and calls.

use super::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, core::*, prelude::*};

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

impl<'c> Value<'c> {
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

    /// The alignment that a call promises for a pointer argument.
    pub fn argument_alignment(self, at: usize) -> u64 {
        let attribute =
            llvm!(LLVMGetCallSiteEnumAttribute(self.0, Place::Parameter(at).index(), attribute_kind("align")));
        if attribute.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(attribute)) }
    }

    /// For a function.
    pub fn has_attribute(self, name: &str) -> bool {
        let index = Place::Function.index();
        let attribute = match attribute_kind(name) {
            0 => llvm!(LLVMGetStringAttributeAtIndex(self.0, index, name.as_ptr().cast(), name.len() as u32)),
            kind => llvm!(LLVMGetEnumAttributeAtIndex(self.0, index, kind)),
        };
        !attribute.is_null()
    }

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
